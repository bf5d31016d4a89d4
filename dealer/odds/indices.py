"""Index plays: moves that depend on the count, and the chart that they give at each count."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Literal

from msgspec import Struct

from dealer.game.moves import Action
from dealer.odds.chart import LETTERS, UP_CARDS, Chart, get_pair_total_row

INSURANCE = "insurance"
INDEXED_MOVES: tuple[Action, ...] = ("surrender", "split", "double", "stand")
"""In the order in which a player considers them. One who makes none of them hits."""

type Overrides = dict[str, bool]
"""By letter, whether one cell's move is made."""


class IndexPlay(Struct, frozen=True):
    """Make `move` when the count compares with `index` as `when` says, and not otherwise."""

    hand: str
    """A chart's row, or `INSURANCE`."""
    up: int
    move: Action
    """One of `INDEXED_MOVES`, or `insure`."""
    when: Literal[">=", "<"]
    index: int
    gain: float = 0.0
    """Units that a derived play wins in 100 rounds, over basic strategy."""

    def is_active(self, count: int) -> bool:
        return (count >= self.index) == (self.when == ">=")


HI_LO_INSURANCE = IndexPlay(INSURANCE, 1, "insure", ">=", 3)


def should_insure(plays: Collection[IndexPlay], count: int) -> bool:
    return any(play.hand == INSURANCE and play.is_active(count) for play in plays)


def list_level_counts(plays: Collection[IndexPlay]) -> list[int]:
    """Return a count from each level, in rising order. A level is a range that plays alike."""
    indices = sorted({play.index for play in plays})
    return [indices[0] - 1, *indices] if indices else [0]


def apply_indices(chart: Chart, plays: Sequence[IndexPlay], count: int) -> Chart:
    """Return the chart to play at `count`. A pair that is not split takes its total's plays."""
    overrides: dict[tuple[str, int], Overrides] = defaultdict(dict)
    for play in plays:
        if play.hand != INSURANCE:
            overrides[play.hand, play.up][LETTERS[play.move]] = play.is_active(count)
    if not overrides:
        return chart

    def compute_cell(row: str, up: int) -> str:
        cell, own = chart.get_cell(row, up), overrides[row, up]
        if not row.startswith("pair"):
            return _override_cell(cell, own)
        if own.get("P", "P" in cell):
            return _override_cell(cell if "P" in cell else cell.rstrip("DHS") + "P", own)
        total_row = get_pair_total_row(row)
        total_cell = chart.get_cell(total_row, up)
        cell = total_cell if cell.endswith("P") else cell.replace("P", "")
        inherited = {
            letter: is_active
            for letter, is_active in overrides[total_row, up].items()
            if (letter in cell) == (letter in total_cell)
        }
        return _override_cell(cell, inherited | own)

    return Chart({row: tuple(compute_cell(row, up) for up in UP_CARDS) for row in chart.cells})


def _override_cell(cell: str, overrides: Overrides) -> str:
    letters = "".join(letter for letter in "XDPS" if overrides.get(letter, letter in cell))
    is_complete = letters.endswith("S") or (cell.endswith("P") and "S" not in overrides)
    return letters if is_complete else letters + "H"
