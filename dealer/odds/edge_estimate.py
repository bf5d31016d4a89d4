"""The edge that the grader uses: `joint_kernel`'s where that is accurate, or else the exact one."""

import operator

from dealer.game.cards import Counts, get_full_counts
from dealer.game.rules import Rules
from dealer.odds.query import resolve_unseen
from dealer.odds.values import edge, get_solver

MIN_CARD_COUNT = 20
MIN_PIP_COUNT = 88
"""More than a hand (21), a dealer who still hits (16) and five more cards of a split pair (50) can
hold, so the shoe cannot run out."""
MIN_MEAN_VALUE = 5
MAX_VALUE_SHARE = 0.25
MAX_MISSING_VALUES = 2
"""Limits for rules with splits. A shoe of low cards makes long split hands likely. One of few
values makes moves tie, and rounding would then choose another plan for the split hands."""


def estimate_edge(rules: Rules, unseen: Counts) -> float:
    """Return `edge(rules, unseen)` to within 1e-4. The result depends on the arguments alone.

    Raises:
        DealerError: `rules` or `unseen` is invalid.
    """
    shoe = resolve_unseen(rules, unseen)
    if shoe == get_full_counts(rules.decks) or not _is_estimate_accurate(rules, shoe):
        return edge(rules, shoe)
    return get_solver(rules).estimate_edge(shoe)


def _is_estimate_accurate(rules: Rules, shoe: Counts) -> bool:
    card_count = sum(shoe)
    pip_count = sum(map(operator.mul, shoe, range(1, 11), strict=True))
    if card_count < MIN_CARD_COUNT or pip_count < MIN_PIP_COUNT:
        return False
    return rules.max_hands == 1 or (
        pip_count >= MIN_MEAN_VALUE * card_count
        and max(shoe[:9]) <= MAX_VALUE_SHARE * card_count
        and shoe.count(0) <= MAX_MISSING_VALUES
    )
