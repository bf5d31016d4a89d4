"""Card counting systems, from face-up cards only."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from msgspec import Struct

from dealer.errors import DealerError
from dealer.game.cards import DECK, get_full_counts

MAX_TAG = 10
MAX_TRUE_COUNT = 10
"""The largest Hi-Lo true count that is told apart from higher ones."""
MAX_COUNT = 120
"""The same limit for any system."""
_RUNNING_COUNT_FACTOR = 4
"""How much wider a running count ranges than a true count."""


class CountingSystem(Struct, frozen=True, dict=True):
    """A system's count is its true count if it is balanced, and otherwise its running count."""

    name: str
    tags: tuple[float, ...]
    """What each card adds to the running count when it is seen, aces first."""

    @cached_property
    def imbalance(self) -> float:
        """The sum of one deck's tags."""
        return self.sum_tags(get_full_counts(1))

    @property
    def is_balanced(self) -> bool:
        return not self.imbalance

    @property
    def step(self) -> float:
        """The resolution of the running count."""
        return 1 if all(tag.is_integer() for tag in self.tags) else 0.5

    @property
    def count_label(self) -> str:
        return "true count" if self.is_balanced else "running count"

    @property
    def tag_variance(self) -> float:
        return compute_covariance(self.tags, self.tags)

    @property
    def scale(self) -> float:
        """The standard deviation of the tags, relative to Hi-Lo's."""
        return math.sqrt(self.tag_variance / HI_LO.tag_variance)

    @property
    def counts(self) -> range:
        """The counts that are told apart. The first and the last stand for all beyond them."""
        limit = MAX_TRUE_COUNT * max(1, round(self.scale))
        limit = min(limit if self.is_balanced else limit * _RUNNING_COUNT_FACTOR, MAX_COUNT)
        return range(-limit, limit + 1)

    def sum_tags(self, card_counts: Sequence[int]) -> float:
        return sum(tag * count for tag, count in zip(self.tags, card_counts, strict=True))

    def compute_running_count(self, unseen: Sequence[int]) -> float:
        """The running count starts where it will end at `imbalance`: KO's at 4 - 4 x decks."""
        return self.imbalance - self.sum_tags(unseen)

    def normalize_count(self, running_count: Any, unseen_count: Any) -> Any:
        """Return the count, rounded down. The arguments are numbers or NumPy arrays."""
        return running_count * len(DECK) // (unseen_count if self.is_balanced else len(DECK))

    def compute_count(self, unseen: Sequence[int]) -> int:
        """Return the count that ramps and indices go by."""
        return int(self.normalize_count(self.compute_running_count(unseen), sum(unseen)))

    def compute_excess(self, running_count: float, unseen_count: float) -> float:
        """Return how far the running count is above its mean at this depth, per unseen deck."""
        return (running_count - self.imbalance) * len(DECK) / unseen_count + self.imbalance


SYSTEMS = {
    system.name: system
    for system in (
        CountingSystem("hi-lo", (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1)),
        CountingSystem("ko", (-1, 1, 1, 1, 1, 1, 1, 0, 0, -1)),
        CountingSystem("hi-opt-2", (0, 1, 1, 2, 2, 1, 1, 0, 0, -2)),
        CountingSystem("omega-2", (0, 1, 1, 2, 2, 2, 1, 0, -1, -2)),
        CountingSystem("zen", (-1, 1, 1, 2, 2, 2, 1, 0, 0, -2)),
        CountingSystem("halves", (-1, 0.5, 1, 1, 1.5, 1, 0.5, 0, -0.5, -1)),
    )
}
HI_LO = SYSTEMS["hi-lo"]

type CountSource = CountingSystem | str | Sequence[float]


def compute_covariance(first: Sequence[float], second: Sequence[float]) -> float:
    """Return the covariance, over a deck's cards, of two numbers for each card value."""
    shares = [count / len(DECK) for count in get_full_counts(1)]
    products = [a * b for a, b in zip(first, second, strict=True)]
    mean_product = math.sumprod(shares, products)
    return mean_product - math.sumprod(shares, first) * math.sumprod(shares, second)


def parse_system(source: CountSource) -> CountingSystem:
    """Return the system with this name or these ten tags, which may be comma-separated text.

    Raises:
        DealerError: The name is unknown, or the tags are invalid.
    """
    if isinstance(source, CountingSystem):
        return source
    text = source if isinstance(source, str) else ",".join(map(str, source))
    for name, system in SYSTEMS.items():
        if _normalize_name(name) == _normalize_name(text):
            return system
    items = re.split(r"\s*,\s*|\s+", text.replace("\N{MINUS SIGN}", "-").strip("[] "))
    try:
        tags = [Fraction(item) for item in items]
    except ValueError, ZeroDivisionError:
        raise DealerError(
            f"unknown count {text!r}: use {', '.join(SYSTEMS)}, or ten tags from ace to ten"
        ) from None
    _validate_tags(tags, text)
    values = tuple(int(tag) if tag.is_integer() else float(tag) for tag in tags)
    custom = CountingSystem(f"[{','.join(map(str, values))}]", values)
    return next((system for system in SYSTEMS.values() if system.tags == values), custom)


def _normalize_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower()).replace("ii", "2")


def _validate_tags(tags: Sequence[Fraction], text: str) -> None:
    if len(tags) != len(HI_LO.tags):
        raise DealerError(f"a count needs ten tags, from ace to ten, got {len(tags)} in {text!r}")
    if any(abs(tag) > MAX_TAG or tag.denominator > 2 for tag in tags):
        raise DealerError(
            f"each tag must be a multiple of 0.5 from -{MAX_TAG} to {MAX_TAG}, got {text!r}"
        )
    if len(set(tags)) == 1:
        raise DealerError(f"a count's tags must not all be equal, got {text!r}")
    ace, *_, nine, ten = tags
    if nine < 0 < ace and nine <= ten <= 0:
        raise DealerError(f"the tags {text!r} seem to run from 2 to ace: give the ace's tag first")
