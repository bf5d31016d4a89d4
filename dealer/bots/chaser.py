"""The wagers of the house bot `chaser`, which plays to win a short match."""

import math

from dealer.game.view import View

CHASE_ROUNDS = 8


def choose_chasing_wager(view: View) -> int:
    """The minimum, except in the last rounds when behind: then enough to pass the leader."""
    if view.rounds - view.round >= CHASE_ROUNDS:
        return view.min_wager
    target = max(
        (
            other.chips + (other.hands[0].wager if other.hands else view.min_wager)
            for other in view.others
        ),
        default=0,
    )
    shortfall = math.floor(target - view.chips) + 1
    return min(max(shortfall, view.min_wager), view.max_wager)
