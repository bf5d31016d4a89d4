"""Players' chips over time, sampled from the journal for charts."""

from collections.abc import Sequence

from msgspec import Struct

from dealer.game.money import Chips
from dealer.tournament.standings import Standing
from dealer.tournament.tournament import Tournament

LEADER_COUNT = 8
MAX_POINTS = 128

type ChipsByRound = dict[int, dict[str, Chips]]


class ChipSeries(Struct, frozen=True):
    """`chips` are those at the start, then after every `every` rounds."""

    name: str
    every: int
    chips: tuple[Chips, ...]


def get_stride(round_count: int) -> int:
    """A power of two, so that a longer game's sample is a subset of a shorter one's."""
    return 1 << (round_count // MAX_POINTS).bit_length()


def sample_rounds(round_count: int) -> list[int]:
    """Evenly spaced round numbers, and the last one."""
    stride = get_stride(round_count)
    return [*range(stride, round_count, stride), round_count]


class LeaderChart:
    """Caches the leaders' tables, because the chart is redrawn several times a second."""

    def __init__(self) -> None:
        self._tables: dict[tuple[str, int], ChipsByRound] = {}

    def build_series(self, tournament: Tournament, rows: Sequence[Standing]) -> list[ChipSeries]:
        leaders = rows[:LEADER_COUNT]
        keys = [(tournament.id, row.table) for row in leaders]
        self._tables = {key: self._tables.get(key, {}) for key in keys}
        return [self._build_one(tournament, row) for row in leaders]

    def _build_one(self, tournament: Tournament, row: Standing) -> ChipSeries:
        stride = get_stride(tournament.get_match(row.table).game.finished_round_count)
        cached = self._tables[tournament.id, row.table]
        numbers = range(stride, row.rounds + 1, stride)
        if missing := [number for number in numbers if number not in cached]:
            cached |= tournament.read_chips(row.table, missing)
        chips: list[Chips] = [tournament.settings.chips]
        for number in numbers:  # A reinstated player is missing from the rounds that they sat out.
            chips.append(cached[number].get(row.name, chips[-1]))
        return ChipSeries(row.name, stride, tuple(chips))
