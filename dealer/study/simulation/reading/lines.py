"""Splits a table's text into lines of cells."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unicodedata import normalize

from dealer.errors import DealerError
from dealer.files import read_text

type Line = tuple[int, list[str]]
"""A line's number and its cells, trimmed."""

MAX_BYTES = 1_000_000
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
DELIMITERS = "\t;|, "


def read_table_text(path: Path) -> str:
    """Return the text of a file of at most 1 MB.

    Raises:
        DealerError: The file is a workbook, too large or unreadable.
    """
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        raise DealerError(f"{path} is a workbook: save the sheet as CSV")
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise DealerError(f"{path} is too large for a chart or indices: the limit is 1 MB")
    return read_text(path)


def parse_json(text: str) -> Any:
    """Parse a JSON document.

    Raises:
        DealerError: `text` is not JSON.
    """
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DealerError(f"invalid JSON: {error}") from None


def split_lines(text: str, is_header: Callable[[list[str]], bool]) -> list[Line]:
    """Return all lines, split by the first delimiter that gives a header, or else nothing."""
    text = normalize("NFKC", text).replace("\N{BOX DRAWINGS LIGHT VERTICAL}", "|")
    for delimiter in DELIMITERS:
        source = text.replace("\t", " ") if delimiter == " " else text
        reader = csv.reader(io.StringIO(source), delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(reader.line_num, list(map(_clean_cell, cells))) for cells in reader]
        except csv.Error:
            continue
        lines = _drop_spacer_columns([line for line in lines if not _is_rule(line[1])])
        if any(is_header(cells) for _, cells in lines):
            return lines
    return []


def _is_rule(cells: list[str]) -> bool:
    """Whether a line is blank, or draws a table's border."""
    return bool(re.fullmatch(r"[-=+|:\s\u2500-\u257f]*", "".join(cells)))


def _drop_spacer_columns(lines: list[Line]) -> list[Line]:
    """Remove each empty column that comes before a mostly filled one."""
    sizes = Counter(column for _, cells in lines for column, cell in enumerate(cells) if cell)
    spacers = {c - 1 for c, size in sizes.items() if not sizes[c - 1] and size > len(lines) / 2}
    return [
        (number, [cell for column, cell in enumerate(cells) if column not in spacers])
        for number, cells in lines
    ]


def _clean_cell(cell: str) -> str:
    """Remove Markdown's emphasis, footnote marks and quotes, and use ASCII's spaces and dashes."""
    text = re.sub("[\N{HYPHEN}-\N{EM DASH}\N{MINUS SIGN}]", "-", " ".join(cell.split()))
    return text.strip("*`'\N{DAGGER}\N{ZERO WIDTH SPACE} ")


def get_cell(cells: list[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def find_column(header: list[str], *patterns: str) -> int | None:
    """Return the first column whose name's words match a pattern, trying the patterns in order."""
    names = [" ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower() for name in header]
    columns = (
        column
        for pattern in patterns
        for column, name in enumerate(names)
        if re.fullmatch(pattern, name)
    )
    return next(columns, None)


@contextmanager
def prefix_errors(location: object) -> Iterator[None]:
    """Put a file or a line before the message of any `DealerError`."""
    try:
        yield
    except DealerError as error:
        raise DealerError(f"{location}: {error}") from None
