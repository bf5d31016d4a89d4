"""Advice on one decision: each move's value, the probabilities, and an explanation."""

from collections.abc import Collection, Sequence

from msgspec import Struct, structs

from dealer.errors import DealerError
from dealer.game.moves import Action
from dealer.game.rules import Rules
from dealer.odds.cover import apply_cover
from dealer.odds.query import HandQuery, compute_natural_probability, validate_query
from dealer.odds.values import (
    Chances,
    best_move,
    chances,
    dealer_totals,
    insurance,
    price_insurance,
    price_query,
)

_GERUNDS: dict[Action, str] = {
    "hit": "hitting",
    "stand": "standing",
    "double": "doubling",
    "split": "splitting",
    "surrender": "surrendering",
    "insure": "insuring",
    "decline": "declining",
}


class Advice(Struct, frozen=True, rename="camel"):
    best: Action
    values: dict[Action, float]
    """Each legal move's, in initial wagers, best first."""
    reason: str
    total: int
    soft: bool
    chances: Chances
    dealer_totals: dict[str, float]
    """The chances of "17" to "21", "blackjack" and "bust"."""
    insurance: float | None
    """What insuring is worth, for a first two cards against an ace where the rules offer it."""


def advise(
    rules: Rules,
    hand: Sequence[int],
    up: int,
    unseen: Sequence[int] | None = None,
    *,
    hands: int = 1,
    waiting: int = 0,
    legal: Collection[Action] | None = None,
    cover: float = 1,
) -> Advice:
    """Return advice for a hand. The other parameters are those of `price`.

    Args:
        legal: The moves to compare. If it has `insure`, the decision is insurance, before the peek.
        cover: The fraction of a double's second wager that the player can afford.

    Raises:
        DealerError: An argument is invalid, or `legal` has `insure` where it is not offered.
    """
    is_insurance = legal is not None and "insure" in legal
    if is_insurance and rules.peek:
        rules = structs.replace(rules, peek=False, surrender="none")
    query = validate_query(rules, hand, up, unseen, hands)
    is_offered = rules.insurance and query.up == 1 and len(query.cards) == 2 and hands == 1
    insurance_value = insurance(rules, unseen=query.unseen) if is_offered else None
    values: dict[Action, float]
    if not is_insurance:
        values = price_query(query, waiting, legal)
    elif insurance_value is None:
        raise DealerError(
            "legal includes insure, but insurance is not offered for this hand and up card"
        )
    else:
        values = price_insurance(rules, query.unseen)
    values = apply_cover(values, cover)
    best = best_move(values)
    values = dict(sorted(values.items(), key=lambda item: (item[0] != best, -item[1])))
    hand_chances = chances(rules, query.cards, up, query.unseen, hands=hands)
    totals = dealer_totals(rules, up, query.unseen)
    cause = _describe_chances(query, best, hand_chances, totals["bust"])
    reason = f"{cause}, {_describe_values(values, cover)}."
    return Advice(
        best, values, reason, query.total, query.soft, hand_chances, totals, insurance_value
    )


def _format_percent(chance: float) -> str:
    """Format a probability, without rounding it to 0% or 100%."""
    rounded = round(chance * 100, 6)
    return "under 1%" if 0 < rounded < 1 else "over 99%" if 99 < rounded < 100 else f"{chance:.0%}"


def _describe_chances(
    query: HandQuery, best: Action, hand_chances: Chances, dealer_bust: float
) -> str:
    win_text = f"Standing wins {_format_percent(hand_chances.win)} of the time"
    bust_text = (
        f"a hit busts {_format_percent(hand_chances.bust)}"
        if hand_chances.bust
        else "one more card cannot bust you"
    )
    dealer_text = f"The dealer busts {_format_percent(dealer_bust)} of the time"
    match best:
        case "insure" | "decline":
            natural = _format_percent(compute_natural_probability(1, query.unseen))
            return (
                f"The dealer has a natural {natural} of the time and insurance needs one in three"
            )
        case "stand" if query.total < 17:
            return f"{dealer_text} and {bust_text}"
        case "stand" if not hand_chances.bust:
            return win_text
        case "hit" if hand_chances.dealer_ahead > 0.5:
            ahead = _format_percent(hand_chances.dealer_ahead)
            return f"The dealer is already ahead {ahead} of the time and {bust_text}"
        case "double":
            return f"{dealer_text} and {bust_text}"
        case "split":
            win_percent = _format_percent(hand_chances.win)
            return f"{dealer_text} and standing on {query.total} wins {win_percent}"
    return f"{win_text} and {bust_text}"


def _describe_values(values: dict[Action, float], cover: float) -> str:
    gerunds = _GERUNDS if cover == 1 else _GERUNDS | {"double": "doubling for less"}
    (best, best_value), *others = values.items()
    if not others:
        return f"and {gerunds[best]}, the only move, is worth {best_value:+.3f} of your wager"
    second, second_value = others[0]
    precision = next(
        (
            digits
            for digits in range(3, 7)
            if round(best_value, digits) != round(second_value, digits)
        ),
        3,
    )
    return (
        f"which makes {gerunds[best]} worth {best_value:+.{precision}f} of your wager"
        f" against {second_value:+.{precision}f} for {gerunds[second]}"
    )
