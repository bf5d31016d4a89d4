"""Exact values and chances. An ace is 1, and `unseen` counts aces to tens, with the hole card."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from dealer.errors import DealerError
from dealer.game.cards import Counts, get_full_counts
from dealer.game.hand import add_card, compute_total, determine_outcome
from dealer.game.money import INSURANCE_COST, INSURANCE_PAYOUT, TENTHS_PER_CHIP
from dealer.game.moves import Action
from dealer.game.rules import Rules
from dealer.odds.query import (
    HandQuery,
    compute_hole_probabilities,
    compute_natural_probability,
    compute_play_probability,
    resolve_unseen,
    validate_card_values,
    validate_query,
)

if TYPE_CHECKING:
    from dealer.odds.solver import Solver

CARDS_PER_DEAL = 4
TIE = 1e-12
"""Values this close differ only by rounding."""
_DEALER_OUTCOMES = {
    **{str(total): (total, False) for total in range(17, 22)},
    "blackjack": (21, True),
    "bust": (22, False),
}


class Chances(Struct, frozen=True, gc=False, rename="camel"):
    bust: float
    """That one more card busts the hand."""
    dealer_ahead: float
    """That the dealer's two cards already make more than the hand."""
    win: float
    """On standing now, as are `push` and `lose`."""
    push: float
    lose: float


@lru_cache(maxsize=256)
def get_solver(rules: Rules) -> Solver:
    """Return the solver for `rules`. The first call imports Numba."""
    from dealer.odds.solver import Solver

    return Solver(rules)


def price(
    rules: Rules,
    hand: Sequence[int],
    up: int,
    unseen: Sequence[int] | None = None,
    *,
    hands: int = 1,
    waiting: int = 0,
    legal: Collection[Action] | None = None,
) -> dict[Action, float]:
    """Return each legal move's value in initial wagers, with best play afterwards.

    Args:
        hand: Card values. After a split, the split card comes first.
        up: The value of the dealer's up card.
        unseen: Ten counts, with the hole card. By default, a full shoe less `hand` and `up`.
        hands: The number of hands that the player holds.
        waiting: How many of those have yet to get a second card.
        legal: Price only these moves.

    Raises:
        DealerError: An argument is invalid, the hand is bust, or `legal` has no legal move.
    """
    return price_query(validate_query(rules, hand, up, unseen, hands), waiting, legal)


def price_query(
    query: HandQuery, waiting: int = 0, legal: Collection[Action] | None = None
) -> dict[Action, float]:
    """As `price`, for a hand that is already validated."""
    if type(waiting) is not int or not 0 <= waiting < query.hand_count:
        raise DealerError(f"waiting must be from 0 to {query.hand_count - 1}, got {waiting!r}")
    moves = [move for move in query.get_legal_actions() if legal is None or move in legal]
    if not moves:
        choices = " or ".join(query.get_legal_actions())
        raise DealerError(f"this hand can only {choices}, got legal={legal!r}")
    rules, up, unseen = query.rules, query.up, query.unseen
    solver = get_solver(rules)
    stand, hit, double = solver.price_hand(query.total, query.soft, up, unseen)
    if query.is_natural:
        stand = solver.rule_constants.natural_payout * (1 - compute_natural_probability(up, unseen))
    unnormalized_values = {"stand": stand, "hit": hit, "double": double}
    if "split" in moves:
        unnormalized_values["split"] = solver.price_split(
            query.cards[0], up, unseen, query.hand_count, waiting
        )
    return {
        move: solver.rule_constants.surrender_payout
        if move == "surrender"
        else unnormalized_values[move] / query.play_probability
        for move in moves
    }


def best_move(values: dict[Action, float]) -> Action:
    """Return the move with the highest value: the first, in a tie."""
    threshold = max(values.values()) - TIE
    for move, value in values.items():
        if value >= threshold:
            return move
    raise DealerError(f"values must be numbers, got {values}")


def edge(rules: Rules, unseen: Sequence[int] | None = None) -> float:
    """Return the expected profit for each chip wagered, before the deal and with best play.

    Raises:
        DealerError: `rules` or `unseen` is invalid.
    """
    shoe = resolve_unseen(rules, unseen)
    return _compute_cached_edge(
        rules, shoe if sum(shoe) >= CARDS_PER_DEAL else get_full_counts(rules.decks)
    )


@lru_cache(maxsize=4096)
def _compute_cached_edge(rules: Rules, unseen: Counts) -> float:
    return get_solver(rules).compute_edge(unseen)


def insurance(rules: Rules, hand: Sequence[int] = (), unseen: Sequence[int] | None = None) -> float:
    """Return the value, in initial wagers, of insuring against an ace. Declining is worth 0.

    Args:
        hand: Cards to remove from a full shoe when `unseen` is None.

    Raises:
        DealerError: An argument is invalid.
    """
    shoe = resolve_unseen(rules, unseen, (*validate_card_values(hand), 1))
    return (
        INSURANCE_COST
        / TENTHS_PER_CHIP
        * (compute_natural_probability(1, shoe) * (INSURANCE_PAYOUT + 1) - 1)
    )


def price_insurance(rules: Rules, unseen: Sequence[int]) -> dict[Action, float]:
    """Declining comes first, so `best_move` chooses it in a tie."""
    return {"decline": 0.0, "insure": insurance(rules, unseen=unseen)}


def dealer_totals(rules: Rules, up: int, unseen: Sequence[int] | None = None) -> dict[str, float]:
    """The chances of "17" to "21", "blackjack" and "bust", if the dealer plays the hand out.

    Raises:
        DealerError: An argument is invalid, or the peek is certain to end the round.
    """
    (up,) = validate_card_values((up,))
    shoe = resolve_unseen(rules, unseen, (up,))
    play_probability = compute_play_probability(rules, up, shoe)
    totals = dict(
        zip(_DEALER_OUTCOMES, get_solver(rules).compute_dealer_outcomes(up, shoe), strict=True)
    )
    if rules.peek:
        totals["blackjack"] = 0.0
    return {outcome: probability / play_probability for outcome, probability in totals.items()}


def chances(
    rules: Rules,
    hand: Sequence[int],
    up: int,
    unseen: Sequence[int] | None = None,
    *,
    hands: int = 1,
) -> Chances:
    """Return a hand's probabilities. The parameters are those of `price`.

    Raises:
        DealerError: An argument is invalid, or the hand is bust.
    """
    query = validate_query(rules, hand, up, unseen, hands)
    outcome_probabilities = {"blackjack": 0.0, "win": 0.0, "push": 0.0, "lose": 0.0}
    for outcome, probability in dealer_totals(rules, up, query.unseen).items():
        outcome_probabilities[
            determine_outcome(query.total, query.is_natural, *_DEALER_OUTCOMES[outcome])
        ] += probability
    hole_probabilities = compute_hole_probabilities(rules, up, query.unseen)
    ahead = sum(
        hole_probabilities[value]
        for value in hole_probabilities
        if compute_total((up, value))[0] > query.total
    )
    win = outcome_probabilities["win"] + outcome_probabilities["blackjack"]
    return Chances(
        _compute_bust_probability(query, hole_probabilities),
        float(ahead),
        win,
        outcome_probabilities["push"],
        outcome_probabilities["lose"],
    )


def _compute_bust_probability(query: HandQuery, hole_probabilities: dict[int, float]) -> float:
    stock = [
        count - hole_probabilities.get(value, 0) for value, count in enumerate(query.unseen, 1)
    ]
    if sum(query.unseen) == 1:
        stock = list(get_full_counts(1))
    busts = (add_card(query.total, query.soft, value)[0] > 21 for value in range(1, 11))
    return sum(count for count, bust in zip(stock, busts, strict=True) if bust) / sum(stock)
