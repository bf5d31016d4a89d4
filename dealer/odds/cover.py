"""A double for less. `cover` is the fraction of its second wager that the player can afford."""

from dealer.errors import DealerError
from dealer.game.money import TENTHS_PER_CHIP, to_tenths
from dealer.game.moves import Action
from dealer.game.view import View


def compute_cover(available_tenths: int, wager: int) -> float:
    """A double adds only whole chips from `available_tenths`, up to `wager`."""
    return min(wager, available_tenths // TENTHS_PER_CHIP) / wager


def compute_view_cover(view: View) -> float:
    """Return the active hand's cover."""
    wagered = TENTHS_PER_CHIP * sum(hand.wager for hand in view.hands)
    available_tenths = max(0, to_tenths(view.chips) - to_tenths(view.insurance) - wagered)
    return compute_cover(available_tenths, view.hands[view.active_hand].wager)


def apply_cover(values: dict[Action, float], cover: float) -> dict[Action, float]:
    """Return a copy of `values`, with a double priced for the chips that it adds.

    Raises:
        DealerError: `cover` is not between 0 and 1.
    """
    if not 0 <= cover <= 1:
        raise DealerError(f"cover must be from 0 to 1, got {cover}")
    scale = (1 + cover) / 2
    return {move: value * scale if move == "double" else value for move, value in values.items()}
