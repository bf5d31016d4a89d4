"""The ramp that grows a bankroll fastest, by Kelly's criterion."""

import re
from collections.abc import Sequence

import numpy as np

from dealer.errors import DealerError
from dealer.odds.ramp import MAX_UNITS, Ramp, create_ramp
from dealer.study.simulation.kernel import Array

type Spread = tuple[int, int]
"""The smallest and the largest wager, in units."""

_CANDIDATE_BANKROLLS = np.geomspace(1, 1e6, 1000)


def parse_spread(source: int | str | Sequence[int]) -> Spread:
    """Parse `1-12`, `1:12`, `(1, 12)`, or `12` for the same.

    Raises:
        DealerError: `source` is not two rising wagers from 0 to `MAX_UNITS`.
    """
    text = "-".join(map(str, source)) if isinstance(source, list | tuple) else str(source)
    if match := re.fullmatch(r"(?:(\d{1,4})\s*(?:[-:,]|to)\s*)?(\d{1,4})", text.strip()):
        minimum, maximum = int(match[1] or 1), int(match[2])
        if minimum < maximum <= MAX_UNITS:
            return minimum, maximum
    raise DealerError(
        f"spread must be two rising wagers from 0 to {MAX_UNITS}, such as 1-12, got {text!r}"
    )


def fit_ramp(
    counts: range, sums: Array, spread: Spread, bankroll: float | None, is_rising: bool
) -> Ramp:
    """Return the monotonic ramp that maximizes mean profit - mean squared profit / 2 bankrolls.

    Args:
        sums: [2, count]: the sums of a one-unit wager's profits, and of their squares.
        bankroll: In units. If None, use the one whose ramp has the highest SCORE.
        is_rising: Whether the edge rises with the count.
    """
    direction = 1 if is_rising else -1
    fractions = _fit_rising_ratios(*sums[:, ::direction])[::direction]
    bankrolls = _CANDIDATE_BANKROLLS if bankroll is None else [bankroll]
    candidates = np.clip(np.outer(bankrolls, fractions).round(), *spread)
    profits, squares = candidates @ sums[0], candidates**2 @ sums[1]
    best = np.argmax(profits / np.sqrt(np.maximum(squares, 1)))
    return create_ramp(candidates[best].astype(int).tolist(), counts)


def _fit_rising_ratios(numerators: Array, denominators: Array) -> Array:
    """Isotonic regression: pool adjacent ratios that fall, or that have no data."""
    pools: list[Array] = []
    for numerator, denominator in zip(numerators, denominators, strict=True):
        pool = np.array([numerator, denominator, 1])
        while pools and pools[-1][0] * pool[1] >= pool[0] * pools[-1][1]:
            pool += pools.pop()
        pools.append(pool)
    totals, weights, lengths = np.transpose(pools)
    return np.repeat(totals / weights, lengths.astype(int))
