"""Grading one decision. Tournaments, the arena and the terminal's trainer all use this."""

from functools import lru_cache

from msgspec import Struct

from dealer.errors import DealerError
from dealer.game.cards import Counts, format_value
from dealer.game.moves import Action
from dealer.game.rules import Rules
from dealer.odds.chart import get_row, get_total_row
from dealer.odds.cover import apply_cover
from dealer.odds.query import create_query
from dealer.odds.values import TIE, best_move, price_insurance, price_query

CARDS_TO_FINISH = 4
"""The hole card, one for the player and two for the dealer."""


class DecisionContext(Struct, frozen=True):
    """A move, and all that the player knew when they made it."""

    rules: Rules
    action: Action
    legal: tuple[Action, ...]
    cards: list[int]
    up: int
    unseen: Counts
    hand_count: int
    waiting_count: int
    cover: float
    """The fraction of a second wager that the player could afford."""


class Assessment(Struct, frozen=True):
    """A move compared with the best one. `values` are in initial wagers."""

    situation: str
    values: dict[Action, float]
    best: Action
    loss: float
    """The value of `best` less that of the move as played, in initial wagers. 0 for a tie."""

    def is_optimal(self, action: Action) -> bool:
        """Whether `action` has the highest value, to within rounding."""
        return self.values[action] >= max(self.values.values()) - TIE

    def find_best_alternative(self, action: Action) -> Action:
        """Return the best move other than `action`."""
        return best_move({move: value for move, value in self.values.items() if move != action})


def price_decision(context: DecisionContext) -> dict[Action, float]:
    """Return each legal move's value, as if the player could cover it.

    Raises:
        DealerError: `context` is not a playable position.
    """
    if "insure" in context.legal:
        return price_insurance(context.rules, context.unseen)
    if min(context.unseen) < 0:
        raise DealerError(f"unseen must have no negative count, got {context.unseen}")
    query = create_query(
        context.rules, tuple(context.cards), context.up, context.unseen, context.hand_count
    )
    return price_query(query, context.waiting_count, context.legal)


def grade_decision(
    context: DecisionContext, *, charge_shortfall: bool, seats_after: int = 0
) -> Assessment | None:
    """Compare a move with the best one. Return None if the shoe may run out first.

    Args:
        charge_shortfall: Compare with a fully covered double, so that a lack of chips is a loss.
            Otherwise, compare with the double that the player can afford.
        seats_after: The number of seats that have yet to play.

    Raises:
        DealerError: `context` is not a playable position.
    """
    is_insurance = "insure" in context.legal
    if (
        not is_insurance
        and sum(context.unseen) < CARDS_TO_FINISH + seats_after + 2 * context.waiting_count
    ):
        return None
    full_values = price_decision(context)
    affordable_values = apply_cover(full_values, context.cover)
    values = full_values if charge_shortfall else affordable_values
    best = best_move(values)
    loss = values[best] - affordable_values[context.action]
    if abs(loss) <= TIE:
        best, loss = context.action, 0.0
    situation = (
        "insurance"
        if is_insurance
        else _describe_situation(tuple(context.cards), context.up, "split" in values)
    )
    return Assessment(situation, values, best, loss)


@lru_cache(maxsize=4096)
def _describe_situation(cards: tuple[int, ...], up: int, may_split: bool) -> str:
    return f"{get_row(cards) if may_split else get_total_row(cards)} v {format_value(up)}"
