"""Results as rows for JSON and CSV, in which a bot that failed has an `error`."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from dealer.errors import DealerError
from dealer.files import escape_csv_cell
from dealer.tournament.standings_text import format_rank_range

type Row = dict[str, Any]


def create_error_row(fields: Iterable[str], name: str, error: str) -> Row:
    """Return the row of a bot with no result: each of `fields` is None."""
    return dict.fromkeys(fields) | {"name": name, "error": error}


def check_writable(path: Path) -> None:
    """Raise `DealerError` now if `path` cannot be written, so that no run is wasted."""
    existed = path.exists()
    try:
        path.open("a").close()
    except OSError as error:
        raise DealerError(f"cannot write {path}: {error.strerror}") from None
    if not existed:
        path.unlink()


def write_csv(path: Path, rows: Sequence[Row], omitted: Sequence[str] = ()) -> None:
    """Write `rows` for a spreadsheet, without the `omitted` keys. An object becomes columns.

    Raises:
        DealerError: `path` cannot be written.
    """
    objects = {key for row in rows for key, value in row.items() if isinstance(value, dict)}
    flat_rows = [_flatten_row(row, omitted) for row in rows]
    columns = list({column: None for row in flat_rows for column in row})
    columns = [column for column in columns if column not in objects]
    try:
        with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
            writer = csv.DictWriter(file, columns, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(flat_rows)
    except OSError as error:
        raise DealerError(f"cannot write {path}: {error.strerror}") from None


def _flatten_row(row: Mapping[str, Any], omitted: Sequence[str]) -> Row:
    cells: Row = {}
    for key, value in row.items():
        if key in omitted:
            continue
        if isinstance(value, dict):
            cells |= {f"{key}{name.title()}": item for name, item in value.items()}
        else:
            cells[key] = format_rank_range(value) if key == "rankRange" else value
    return {
        key: str(cell).lower() if isinstance(cell, bool) else escape_csv_cell(cell)
        for key, cell in cells.items()
    }
