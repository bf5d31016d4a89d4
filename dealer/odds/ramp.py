"""Bet ramps: the units to wager at each count."""

import math
import re
from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct

from dealer.errors import DealerError
from dealer.game.cards import DECK
from dealer.game.rules import Rules
from dealer.odds.counting import HI_LO, MAX_COUNT, CountingSystem, compute_covariance

MAX_UNITS = 1000
_STEP_PATTERN = re.compile(r"(?:([+-]?\d{1,3})\s*:\s*)?(\d{1,4})")


class Ramp(Struct, frozen=True):
    """Units at the count `start` or less, `start + 1` and so on. The last holds for the rest.

    A wager of 0 sits the round out.
    """

    units: tuple[int, ...]
    start: int = 0

    def get_units(self, count: int) -> int:
        return self.units[min(max(count - self.start, 0), len(self.units) - 1)]

    def __str__(self) -> str:
        """The shorter of the two forms that `parse_ramp` reads."""
        steps = [
            next(group)
            for _, group in groupby(enumerate(self.units, self.start), lambda step: step[1])
        ]
        listed = (f"{self.start}:" if self.start else "") + ",".join(map(str, self.units))
        return min(listed, ",".join(f"{count}:{units}" for count, units in steps), key=len)


HI_LO_RAMP = Ramp((1, 2, 4, 8, 10))
FLAT_RAMP = Ramp((1,))

type RampSource = Ramp | str | Sequence[int]


def create_ramp(units: Sequence[int], counts: range) -> Ramp:
    """Return the shortest ramp that wagers `units` at `counts`."""
    changes = [index for index in range(1, len(units)) if units[index] != units[index - 1]]
    if not changes:
        return Ramp((units[0],))
    return Ramp(tuple(units[changes[0] - 1 : changes[-1] + 1]), counts[changes[0] - 1])


def create_default_ramp(system: CountingSystem, rules: Rules) -> Ramp:
    """Return `HI_LO_RAMP` at the counts of `system` that mean the same, halfway to the cut."""
    slope = compute_covariance(system.tags, HI_LO.tags) / system.tag_variance
    unseen_count = rules.decks * len(DECK) - rules.cut / 2

    def convert_count(count: int) -> int:
        excess = count + 0.5 if system.is_balanced else system.compute_excess(count, unseen_count)
        return math.floor(slope * excess)

    counts = system.counts
    return create_ramp([HI_LO_RAMP.get_units(convert_count(count)) for count in counts], counts)


def parse_ramp(source: RampSource) -> Ramp:
    """Parse wagers such as `1,2,4`, from a count of 0. `-2:0,1,3:8` names some of the counts.

    Raises:
        DealerError: A wager or a count is invalid, the counts do not rise, or every wager is 0.
    """
    if isinstance(source, Ramp):
        return source
    text = source if isinstance(source, str) else ",".join(map(str, source))
    start, units = 0, list[int]()
    for item in text.split(","):
        match = _STEP_PATTERN.fullmatch(item.strip())
        if not match or int(match[2]) > MAX_UNITS:
            raise DealerError(
                f"each wager in a ramp must be an integer from 0 to {MAX_UNITS}, "
                f"alone or after its count as in 3:8, got {item!r} in {text!r}"
            )
        if match[1] and not units:
            start = int(match[1])
        elif match[1]:
            gap = int(match[1]) - start - len(units)
            if gap < 0:
                raise DealerError(f"the counts in a ramp must rise, got {text!r}")
            units += units[-1:] * gap
        units.append(int(match[2]))
    if start < -MAX_COUNT or start + len(units) - 1 > MAX_COUNT:
        raise DealerError(f"a ramp's counts must be from -{MAX_COUNT} to {MAX_COUNT}, got {text!r}")
    if not any(units):
        raise DealerError(f"the ramp {text!r} sits every round out: give a wager above 0")
    return Ramp(tuple(units), start)
