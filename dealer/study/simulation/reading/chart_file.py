"""Reads a user's chart, and supplies what charts conventionally leave out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dealer.errors import DealerError
from dealer.game.cards import format_value
from dealer.game.rules import Rules
from dealer.odds.chart import ROWS, UP_CARDS, Chart, get_pair_total_row
from dealer.study.simulation.reading.codes import IF_DAS, NO, YES, parse_code, parse_key
from dealer.study.simulation.reading.labels import format_cell_name, parse_hands, split_kind
from dealer.study.simulation.reading.layouts import (
    Entry,
    is_header,
    iter_json_entries,
    list_entries,
)
from dealer.study.simulation.reading.lines import (
    parse_json,
    prefix_errors,
    read_table_text,
    split_lines,
)

type Position = tuple[str, int]
"""A row and an up card."""

_OBVIOUS_CELLS = (
    {f"hard {total}": "H" for total in range(4, 9)}
    | {f"hard {total}": "S" for total in range(17, 22)}
    | {"soft 12": "H", "soft 19": "S", "soft 20": "S", "soft 21": "S"}
    | {"pair 4": NO, "pair 5": NO, "pair 10": NO}
)
"""What a row means by its absence."""


@dataclass(frozen=True, eq=False)
class ChartFile:
    """A chart as written. Some of its cells depend on the rules."""

    path: Path
    cells: dict[Position, str]
    surrenders: frozenset[Position]
    """The cells of a separate surrender table."""

    def create_chart(self, rules: Rules) -> Chart:
        """Return the chart to play under `rules`.

        Raises:
            DealerError: A row is missing, or a cell is invalid.
        """
        with prefix_errors(self.path):
            return Chart(
                {row: tuple(self._get_cell(row, up, rules) for up in UP_CARDS) for row in ROWS}
            )

    def _get_cell(self, row: str, up: int, rules: Rules) -> str:
        cell = self.cells.get((row, up)) or self._get_omitted_cell(row, up, rules)
        if IF_DAS in cell:
            cell = cell.replace(f"P{IF_DAS}", "P" if rules.double_after_split else "") or NO
            cell = "P" if cell.startswith("PD") else cell
        if row.startswith("pair") and cell in (YES, NO, "X"):
            splits = cell == YES or (cell, row) == ("X", "pair 8")
            fallback = "P" if splits else self._get_cell(get_pair_total_row(row), up, rules)
            cell = "X" + fallback.removeprefix("X") if cell == "X" else fallback
        elif cell == "X":
            cell += "S" if row.startswith("hard") and int(row.split()[1]) >= 17 else "H"
        elif cell.endswith("D"):
            cell += "H"
        is_unsplit_pair = row.startswith("pair") and "P" not in cell
        surrenders = (row, up) in self.surrenders or (
            is_unsplit_pair and (get_pair_total_row(row), up) in self.surrenders
        )
        return "X" + cell.removeprefix("X") if surrenders else cell

    def _get_omitted_cell(self, row: str, up: int, rules: Rules) -> str:
        rows = {given_row for given_row, _ in self.cells}
        if row in rows:
            raise DealerError(f"{row!r} has no move against {format_value(up)}")
        kind = row.split()[0]
        if not any(given_row.startswith(kind) for given_row in rows):
            if kind == "pair" and rules.max_hands == 1:
                return NO
            raise DealerError(f"the chart has no {kind} hands, such as {row!r}: add their rows")
        if row not in _OBVIOUS_CELLS:
            raise DealerError(f"the chart needs a row {row!r} with a move for each up card")
        return _OBVIOUS_CELLS[row]


def is_chart_file(path: Path) -> bool:
    """Whether it has the header of a chart or of indices, whatever may be wrong below that."""
    try:
        return path.is_file() and bool(split_lines(read_table_text(path), is_header))
    except DealerError:
        return False


def read_chart(path: Path) -> ChartFile:
    """Parse a chart from a delimited text file, or from a `.json` file.

    Raises:
        DealerError: The file is unreadable, or a label or a cell is invalid or ambiguous.
    """
    text = read_table_text(path)
    with prefix_errors(path):
        if path.suffix.lower() == ".json":
            entries, key = list(iter_json_entries(parse_json(text))), {}
        else:
            lines = split_lines(text, is_header)
            entries, key = list_entries(lines), parse_key(lines)
        return _collect_cells(path, entries, key)


def _collect_cells(path: Path, entries: Sequence[Entry], key: dict[str, str]) -> ChartFile:
    cells: dict[Position, str] = {}
    surrenders = set()
    kinds = [split_kind(entry.label, entry.section) for entry in entries]
    has_pair_totals = any(
        kind == "pair" and re.fullmatch("1[2468]|20", text) for kind, text in kinds
    )
    for entry, (kind, _) in zip(entries, kinds, strict=True):
        with prefix_errors(entry.location):
            is_surrender_table = "surrender" in (kind, entry.section)
            letters = _parse_letters(entry, key, is_surrender_table)
            for row in _parse_rows(entry, has_pair_totals):
                row = "pair A" if row == "soft 12" and "P" in letters else row
                if is_surrender_table:
                    if letters[0] in (YES, "X"):
                        surrenders.add((row, entry.up))
                elif cells.setdefault((row, entry.up), letters) != letters:
                    raise DealerError(
                        f"{row} is given twice, with different moves against "
                        f"{format_value(entry.up)}: if one is another kind of hand, put a title "
                        "such as Soft or Pairs above it"
                    )
    _check_split_code(entries, key, cells)
    return ChartFile(path, cells, frozenset(surrenders))


def _parse_rows(entry: Entry, has_pair_totals: bool) -> list[str]:
    rows = parse_hands(entry.label, entry.section, has_pair_totals)
    if rows is None:
        raise DealerError(
            f"unknown hand {entry.label!r}: use a total from 4 to 21, a soft hand such as "
            "A7 or soft 18, or a pair such as 8,8 or pair 8"
        )
    return rows


def _parse_letters(entry: Entry, key: dict[str, str], is_surrender_table: bool) -> str:
    if not entry.code:
        if is_surrender_table:
            return NO
        raise DealerError(f"{entry.label!r} has no move against {format_value(entry.up)}")
    if letters := key.get(entry.code.lower()) or parse_code(entry.code):
        return letters
    raise DealerError(
        f"{format_cell_name(entry.label, entry.up)} is {entry.code!r}, which is no known move: "
        f"use H, S, D, Ds, P or R, or define it on a line such as '{entry.code} = double/stand'"
    )


def _check_split_code(
    entries: Sequence[Entry], key: dict[str, str], cells: dict[Position, str]
) -> None:
    """Refuse a chart in which `S` seems to mean split."""
    codes = {entry.code.lower() for entry in entries}
    always_stands = all(cells.get(("pair A", up)) == "S" for up in UP_CARDS)
    if "s" in codes - key.keys() and ("st" in codes or always_stands):
        raise DealerError("S may mean stand or split here: write P for split, or add 'S = stand'")
