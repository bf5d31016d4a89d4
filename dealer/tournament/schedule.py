"""A league's pairings, as a pure function of its seed.

Entrants are put in a circle in an order drawn from the seed. A block of matches picks one offset
for each seat, and has one match for each rotation of the circle. So in a block every entrant plays
once in each seat. Offsets are chosen to even out how often each pair of entrants meets.
"""

import hashlib
import itertools
import math
from collections import Counter
from collections.abc import Iterator

SAMPLED_MATCHES = 8
CANDIDATE_COUNT = 24
"""How many random offsets are compared for each seat."""


def _generate_numbers(seed: str) -> Iterator[int]:
    """Unlike `random`, this gives the same numbers in every release of Python."""
    for index in itertools.count():
        block = hashlib.shake_256(f"pairings:{index}:{seed}".encode()).digest(1024)
        yield from (int.from_bytes(block[start : start + 8]) for start in range(0, 1024, 8))


class LeagueSchedule:
    """Entrants are identified by their index in joining order, and matches count from 1."""

    def __init__(self, seed: str, entrant_count: int, seats: int, matches_each: int) -> None:
        """Tables have `seats` seats, or `entrant_count` if that is fewer."""
        self.entrant_count = entrant_count
        self.table_size = size = min(seats, entrant_count)
        numbers = _generate_numbers(seed)
        self._circle = sorted(range(entrant_count), key=lambda _: next(numbers))
        self._positions = {entrant: index for index, entrant in enumerate(self._circle)}
        block_count, self._extra_passes = divmod(matches_each, size)
        meetings: Counter[int] = Counter()
        self._blocks = [self._choose_offsets(numbers, meetings) for _ in range(block_count)]
        self._block_matches = block_count * entrant_count
        extra_matches = math.ceil(self._extra_passes * entrant_count / size)
        self.match_count = self._block_matches + extra_matches

    def get_seats(self, number: int) -> tuple[int | None, ...]:
        """Return the match's entrants in seat order. Only the last match can have a vacant seat."""
        circle, count, size = self._circle, self.entrant_count, self.table_size
        if number <= self._block_matches:
            block, rotation = divmod(number - 1, count)
            return tuple([circle[(rotation + offset) % count] for offset in self._blocks[block]])
        first = (number - 1 - self._block_matches) * size
        end = self._extra_passes * count
        return tuple(circle[i % count] if i < end else None for i in range(first, first + size))

    def is_sampled(self, number: int, rank_by: str) -> bool:
        """Whether a match is graded: all are under skill, else each entrant's first few."""
        block_count = math.ceil(SAMPLED_MATCHES / self.table_size)
        return rank_by == "skill" or number <= block_count * self.entrant_count

    def list_matches(self, entrant: int) -> list[int]:
        """Return the numbers of the entrant's matches, in order."""
        position, count = self._positions[entrant], self.entrant_count
        numbers = [
            block * count + (position - offset) % count + 1
            for block, offsets in enumerate(self._blocks)
            for offset in offsets
        ]
        for extra_pass in range(self._extra_passes):
            index = (extra_pass * count + position) // self.table_size
            numbers.append(self._block_matches + index + 1)
        return sorted(numbers)

    def _choose_offsets(self, numbers: Iterator[int], meetings: Counter[int]) -> list[int]:
        """`meetings` counts how often entrants meet, by their distance around the circle."""
        count, offsets = self.entrant_count, [0]

        def count_meetings(candidate: int) -> int:
            return sum([meetings[(candidate - offset) % count] for offset in offsets])

        while len(offsets) < self.table_size:
            drawn = (next(numbers) % count for _ in range(CANDIDATE_COUNT))
            if candidates := [offset for offset in drawn if offset not in offsets]:
                chosen = min(candidates, key=count_meetings)
                for offset in offsets:
                    meetings.update([(chosen - offset) % count, (offset - chosen) % count])
                offsets.append(chosen)
        return offsets
