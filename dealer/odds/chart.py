"""A strategy chart: a move for each kind of hand against each up card."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from itertools import groupby

from msgspec import Struct

from dealer.errors import DealerError
from dealer.game.cards import format_value, parse_value
from dealer.game.hand import compute_total
from dealer.game.moves import Action

UP_CARDS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 1)
ROWS = (
    *(f"hard {total}" for total in range(4, 22)),
    *(f"soft {total}" for total in range(12, 22)),
    *(f"pair {format_value(value)}" for value in range(1, 11)),
)
HEADER = ("hand", *map(format_value, UP_CARDS))
MOVES: dict[str, Action] = {
    "H": "hit",
    "S": "stand",
    "D": "double",
    "P": "split",
    "X": "surrender",
}
LETTERS = {move: letter for letter, move in MOVES.items()}

_TOTAL_CELL_PATTERN = re.compile("X?D?[HS]")
_PAIR_CELL_PATTERN = re.compile("X?D?(P|P?[HS])")


def get_total_row(cards: Sequence[int]) -> str:
    total, soft = compute_total(cards)
    return f"{'soft' if soft else 'hard'} {total}"


def get_row(cards: Sequence[int]) -> str:
    """The row that a hand falls in, such as `hard 16`, `soft 18` or `pair A`."""
    if len(cards) == 2 and cards[0] == cards[1]:
        return f"pair {format_value(cards[0])}"
    return get_total_row(cards)


def get_pair_total_row(pair_row: str) -> str:
    """The row of a pair's total: `hard 16` for `pair 8`."""
    return get_total_row([parse_value(pair_row.split()[1])] * 2)


class Span(Struct, frozen=True):
    """Adjacent rows that have the same cell against one up card."""

    label: str
    """Such as `hard 13-16`."""
    cell: str
    rows: tuple[str, ...]


class Chart(Struct, frozen=True):
    """`cells` has each of ROWS, in the order of UP_CARDS. A cell's first legal letter is its move.

    Raises:
        DealerError: A row is unknown or missing, or a cell is invalid.
    """

    cells: dict[str, tuple[str, ...]]

    def __post_init__(self) -> None:
        for row in self.cells.keys() - set(ROWS):
            raise DealerError(f"a chart has no row {row!r}")
        for row in ROWS:
            if len(self.cells.get(row, ())) != len(UP_CARDS):
                raise DealerError(f"the chart needs a row {row!r} with a move for each up card")
            pattern = _PAIR_CELL_PATTERN if row.startswith("pair") else _TOTAL_CELL_PATTERN
            for up, cell in zip(UP_CARDS, self.cells[row], strict=True):
                if not pattern.fullmatch(cell):
                    raise DealerError(
                        f"{row} against {format_value(up)} is {cell!r}: use H or S,"
                        " or P for a pair, alone or after X or D, as in DH and XS"
                    )

    def get_cell(self, row: str, up: int) -> str:
        return self.cells[row][UP_CARDS.index(up)]

    def select_row(self, cards: Sequence[int], up: int, legal: Collection[Action]) -> str:
        """Return the row that applies: the total's, for a pair whose row has no legal move."""
        row = get_row(cards)
        if any(MOVES[letter] in legal for letter in self.get_cell(row, up)):
            return row
        return get_total_row(cards)

    def move(self, cards: Sequence[int], up: int, legal: Collection[Action]) -> Action:
        """Return the chart's move for these card values. It always declines insurance."""
        if "decline" in legal:
            return "decline"
        cell = self.get_cell(self.select_row(cards, up, legal), up)
        return next((MOVES[letter] for letter in cell if MOVES[letter] in legal), "stand")

    def get_spans(self, up: int) -> list[Span]:
        """Return one up card's cells, with equal adjacent cells merged."""
        spans = []
        for (_, cell), group in groupby(ROWS, lambda row: (row.split()[0], self.get_cell(row, up))):
            rows = tuple(group)
            label = rows[0] if len(rows) == 1 else f"{rows[0]}-{rows[-1].split()[1]}"
            spans.append(Span(label, cell, rows))
        return spans

    def to_csv(self, up: int | None = None) -> str:
        """The whole chart, or one up card's merged column."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        if up is None:
            writer.writerows([HEADER, *((row, *self.cells[row]) for row in ROWS)])
        else:
            writer.writerow(("hand", format_value(up)))
            writer.writerows((span.label, span.cell) for span in self.get_spans(up))
        return text.getvalue()


def describe_cell(cell: str) -> str:
    """A cell in words: `DH` is "Double, else hit"."""
    return ", else ".join(MOVES[letter] for letter in cell).capitalize()
