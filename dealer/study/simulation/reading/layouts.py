"""Finds a chart's cells in grids, transposed grids, lists with a line for each cell, and JSON."""

from collections.abc import Iterator
from itertools import groupby, pairwise, zip_longest
from typing import Any, NamedTuple

from dealer.errors import DealerError
from dealer.game.cards import format_value
from dealer.odds.chart import HEADER, MOVES, UP_CARDS
from dealer.study.simulation.reading.codes import parse_code
from dealer.study.simulation.reading.labels import (
    MOVE_COLUMN,
    UP_COLUMN,
    Section,
    parse_hands,
    parse_section,
    parse_up_cards,
)
from dealer.study.simulation.reading.lines import Line, find_column, get_cell, prefix_errors

_MAJORITY = len(UP_CARDS) // 2 + 1
_TRUE_WORDS = ("true", "yes", "y", "1")
_EMPTY_WORDS = ("", "na", "nan", "null", "none")


class Entry(NamedTuple):
    """One cell, as it was written."""

    location: str
    section: Section | None
    label: str
    up: int
    code: str


class _Grid:
    """The columns under one run of up cards, and the section that its lines have reached."""

    def __init__(self, header: list[str], label_start: int, columns: range) -> None:
        self.label_start, self.columns = label_start, columns
        self.ups = [parse_up_cards(header[column]) for column in columns]
        self.section: Section | None = None


def is_header(cells: list[str]) -> bool:
    """Whether a line heads a chart in any layout."""
    return bool(_find_up_runs(cells)) or _is_list_header(cells) or _has_hands_across(cells)


def list_entries(lines: list[Line]) -> list[Entry]:
    """Return the cells of a chart in any layout.

    Raises:
        DealerError: There is no header, or a line does not fit its header.
    """
    if not lines:
        raise DealerError(
            f"found no header line that names the up cards, such as {','.join(HEADER)}"
        )
    if any(_has_hands_across(cells) for _, cells in lines):
        return list(_iter_grid_entries(list(_transpose_grids(lines)), "the grid on line"))
    if runs := next(filter(None, (_find_up_runs(cells) for _, cells in lines)), None):
        return list(_iter_grid_entries(_move_labels_left(lines, runs[0]), "line"))
    return list(_iter_list_entries(lines))


def _find_up_runs(cells: list[str]) -> list[range]:
    """Return each run of adjacent columns that names most of the up cards."""
    runs = []
    ups = list(map(parse_up_cards, cells))
    for is_run, group in groupby(range(len(cells)), lambda column: bool(ups[column])):
        columns = list(group)
        named = {up for column in columns for up in ups[column]}
        # A row of a chart that has numbers for moves repeats most of them.
        is_varied = len(columns) > 1 and len(named) >= max(_MAJORITY, len(columns) - 4)
        if is_run and is_varied:
            runs.append(range(columns[0], columns[-1] + 1))
    return runs


def _move_labels_left(lines: list[Line], run: range) -> list[Line]:
    """Return the lines with their hands in the first column, if these follow the moves."""
    hand_count = sum(bool(parse_hands(get_cell(cells, run.stop))) for _, cells in lines)
    if run.start or hand_count < _MAJORITY:
        return lines
    return [(number, [get_cell(cells, run.stop), *cells[: run.stop]]) for number, cells in lines]


def _count_hands(cells: list[str]) -> int:
    return 0 if any(map(parse_code, cells[1:])) else sum(bool(parse_hands(cell)) for cell in cells)


def _has_hands_across(cells: list[str]) -> bool:
    return _count_hands([cell for cell in cells if not parse_up_cards(cell)]) >= _MAJORITY


def _transpose_grids(lines: list[Line]) -> Iterator[Line]:
    """Turn each grid that has a line for each up card. A line of titles becomes a column."""
    starts = [index for index, (_, cells) in enumerate(lines) if _count_hands(cells) > 2]
    starts = [start for start in starts if not _is_numeric_row(lines[start][1])]
    for start, stop in pairwise([*starts, len(lines)]):
        number, header = lines[start]
        above = lines[start - 1][1] if start else []
        titles = [cell if parse_section(cell) else "" for cell in above]
        body = [cells for _, cells in lines[start + 1 : stop] if sum(map(bool, cells)) > 2]
        body = [cells for cells in body if any(map(parse_up_cards, cells[:2]))]
        if body and len(header) == len(body[0]) - 1:
            header = ["", *header]
        if get_cell(titles, 0):
            header = ["", *header[1:]]
        for cells in zip_longest(titles, header, *body, fillvalue=""):
            yield number, list(cells)


def _is_numeric_row(cells: list[str]) -> bool:
    return len(set(cells)) < len(cells) / 2 and all(len(cell) == 1 for cell in cells[1:] if cell)


def _iter_grid_entries(lines: list[Line], noun: str) -> Iterator[Entry]:
    grids: list[_Grid] = []
    header: list[str] = []
    titles: list[str] = []
    for number, cells in lines:
        location = f"{noun} {number}"
        with prefix_errors(location):
            if _find_up_runs(cells):
                header, grids = _read_header(cells, titles)
                continue
            entries = [
                entry for grid in grids for entry in _read_row(grid, cells, header, location)
            ]
            titles = [] if entries else cells if any(map(parse_section, cells)) else titles
            yield from entries


def _read_header(cells: list[str], titles: list[str]) -> tuple[list[str], list[_Grid]]:
    """Return the header, with a column for the hands if it had none, and its grids."""
    header = _trim_cells(["", *cells] if _find_up_runs(cells)[0].start == 0 else cells)
    runs = _find_up_runs(header)
    starts = [0, *(run.stop for run in runs[:-1])]
    grids = [_Grid(header, start, run) for start, run in zip(starts, runs, strict=True)]
    for grid in grids:
        for up in UP_CARDS:
            if not any(up in ups for ups in grid.ups):
                raise DealerError(f"the header needs one column for the up card {format_value(up)}")
        own_title = " ".join(header[grid.label_start : grid.columns.start])
        above = titles[grid.label_start : grid.columns.stop]
        sections = map(parse_section, [own_title, " ".join(above), *above])
        grid.section = next(filter(None, sections), None)
    return header, grids


def _trim_cells(cells: list[str]) -> list[str]:
    return cells[: max((column + 1 for column, cell in enumerate(cells) if cell), default=0)]


def _align_row(grid: _Grid, cells: list[str], header: list[str]) -> int:
    """Return how far right of the header a row's moves are, where delimiters split its label."""
    start = grid.columns.start
    shift = len(_trim_cells(cells)) - len(header)
    if grid.label_start or grid.columns.stop != len(header):
        return 0
    if shift > 0 and not any(map(parse_code, cells[start : start + shift])):
        return shift if parse_hands(" ".join(cells[: start + shift]), grid.section) else 0
    is_label_shorter = 0 < start + shift < start and all(map(parse_code, cells[start + shift :]))
    return shift if is_label_shorter else 0


def _read_row(grid: _Grid, cells: list[str], header: list[str], location: str) -> list[Entry]:
    shift = _align_row(grid, cells, header)
    codes = [get_cell(cells, column + shift) for column in grid.columns]
    parts = list(filter(None, cells[grid.label_start : grid.columns.start + shift]))
    if not any(map(parse_code, codes)) and (title := parse_section(" ".join(parts + codes))):
        grid.section = title
        return []
    if len(parts) > 1 and (title := parse_section(parts[0])):
        grid.section, parts = title, parts[1:]
    label = " ".join(parts)
    if not _is_hand(label, grid.section) and parts and _is_hand(parts[-1], grid.section):
        label = parts[-1]  # After a row number, or a title along the side.
    if _is_note(label, codes, grid.section):
        return []
    if grid.columns.stop == len(header) and parse_code(get_cell(cells, len(header) + shift)):
        raise DealerError(f"{label!r} has more cells than the header has columns")
    return [
        Entry(location, grid.section, label, up, code)
        for ups, code in zip(grid.ups, codes, strict=True)
        for up in ups
    ]


def _is_hand(label: str, section: Section | None) -> bool:
    return any(parse_hands(label, section, flag) is not None for flag in (False, True))


def _is_note(label: str, codes: list[str], section: Section | None) -> bool:
    """Whether a line is blank, a remark or part of a key, such as `2,double`."""
    code_count = sum(map(bool, codes))
    is_prose = len({code for code in codes if len(code) > 1 and not parse_code(code)}) > len(MOVES)
    if _is_hand(label, section) and not (is_prose and len(label) == 1):
        return len(label) == 1 and code_count == 1 and len(codes) > len(MOVES)
    is_key = "=" in "".join(codes) or (parse_code(label) and len(set(codes)) > len(MOVES))
    return code_count <= len(MOVES) or bool(is_key) or not any(map(_is_code, codes))


def _is_code(cell: str) -> bool:
    return len(cell) == 1 or bool(parse_code(cell))


def _is_list_header(cells: list[str]) -> bool:
    columns = {find_column(cells, pattern) for pattern in (UP_COLUMN, MOVE_COLUMN)}
    return len(cells) > 2 and len(columns - {None}) == 2 and all(len(cell) < 25 for cell in cells)


def _iter_list_entries(lines: list[Line]) -> Iterator[Entry]:
    start = next(index for index, (_, cells) in enumerate(lines) if _is_list_header(cells))
    header = lines[start][1]
    up_column, move_column = find_column(header, UP_COLUMN), find_column(header, MOVE_COLUMN)
    others = [
        "" if column in (up_column, move_column) else name for column, name in enumerate(header)
    ]
    kind_column = find_column(others, r".*\b(type|kind|group|category|section|table)")
    others = ["" if column == kind_column else name for column, name in enumerate(others)]
    hand_columns = [
        find_column(others, pattern)
        for pattern in (r"(\w+ )?(hand|total|value|score|sum|cards?)", "player.*", r"pair \w+")
    ]
    flag_columns: dict[Section, int | None] = {
        "pair": find_column(others, "(is )?pair"),
        "soft": find_column(others, "(is )?soft|(usable|has) ace"),
    }
    hard_column = find_column(others, "(is )?hard")
    for number, cells in lines[start + 1 :]:
        if sum(map(bool, cells)) < 3 or cells == header:
            continue
        section = parse_section(get_cell(cells, kind_column))
        if get_cell(cells, hard_column).lower() not in ("", *_TRUE_WORDS):
            section = "soft"
        for kind, column in reversed(flag_columns.items()):
            section = kind if get_cell(cells, column).lower() in _TRUE_WORDS else section
        labels = (get_cell(cells, column) for column in hand_columns)
        label = next((label for label in labels if label.lower() not in _EMPTY_WORDS), "")
        location, code = f"line {number}", get_cell(cells, move_column)
        for up in _require_up_cards(get_cell(cells, up_column), location):
            yield Entry(location, section, label, up, code)


def _require_up_cards(label: str, location: str) -> list[int]:
    if ups := parse_up_cards(label):
        return ups
    raise DealerError(f"{location}: unknown up card {label!r}: use 2-10 or A")


def iter_json_entries(document: Any, section: Section | None = None) -> Iterator[Entry]:
    """Read `{hand: {up card: move}}`, which may be inside `{section: ...}`.

    Raises:
        DealerError: `document` has another shape.
    """
    if not isinstance(document, dict) or not all(isinstance(v, dict) for v in document.values()):
        raise DealerError('a chart in JSON must have the form {"hard 16": {"10": "H", ...}, ...}')
    for label, cells in document.items():
        if not section and (title := parse_section(label)):
            yield from iter_json_entries(cells, title)
            continue
        location = f"key {label!r}"
        for up_label, code in cells.items():
            for up in _require_up_cards(up_label, location):
                yield Entry(location, section, label, up, str(code))
