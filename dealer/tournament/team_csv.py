"""Reading a roster as spreadsheets save it, and writing teams' tokens for one."""

import csv
import io
import re
from collections.abc import Iterable

from dealer.errors import Refusal
from dealer.files import escape_csv_cell
from dealer.tournament.teams import TeamToken

_HEADINGS = (
    r"team ?name|name of (the |your )?team",
    r"teams?",
    r"(group|bot) ?name|name of (the |your )?group|groups?",
    r"names?|(full|student|player|entrant|participant) ?name|students?|players?|entrants?",
)
"""Headings of the column of names. Where a row has several, an earlier pattern is chosen."""
MAX_TITLE_ROWS = 10

type Row = tuple[int, list[str]]


def parse_roster(text: str) -> list[tuple[str, str]]:
    """Return each team's row label and name.

    The names are the column headed `team` or `name`, or the only column.

    Raises:
        Refusal: `invalid_request`, naming the row at fault.
    """
    text = re.sub(r"(?m)^```\w*", "", text.removeprefix("\ufeff")).replace("\xa0", " ")
    declared = re.match(r'"?sep=(.)"?\r?\n', text)
    text = f"\n{text[declared.end() :]}" if declared else text
    tables, first_error = [], None
    for delimiter in declared[1] if declared else ",;\t|":
        try:
            tables.append(_read_rows(text, delimiter))
        except Refusal as error:
            first_error = first_error or error
    headed = [(rows, *heading) for rows in tables if (heading := _find_heading(rows))]
    if headed:
        rows, index, column = max(headed, key=lambda entry: len(entry[0][entry[1]][1]))
        return _read_column(rows[index + 1 :], column, len(rows[index][1]))
    if first_error and (not tables or _count_cells(tables[0]) == len(tables[0])):
        raise first_error
    rows = max(tables, key=_count_cells)
    columns = {index for _, cells in rows for index, cell in enumerate(cells) if cell}
    if len(columns) > 1:
        number = next((number for number, cells in rows if sum(map(bool, cells)) > 1), rows[0][0])
        raise _create_error(
            f"row {number} has several columns and none is headed team or name: add that heading"
        )
    return _read_column(rows, min(columns, default=0), len(text))


def _create_error(cause: str) -> Refusal:
    return Refusal("invalid_request", f"{cause}; no team was added")


def _count_cells(rows: list[Row]) -> int:
    return sum(len(cells) for _, cells in rows)


def _read_rows(text: str, delimiter: str) -> list[Row]:
    """Return the rows that are not blank, each with its number and its trimmed cells."""
    file = io.StringIO(text, newline="")
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [(number, [cell.strip() for cell in row]) for number, row in enumerate(reader, 1)]
    except csv.Error as error:
        raise _create_error(f"line {reader.line_num} is not valid CSV ({error})") from None
    return [(number, cells) for number, cells in rows if any(cells)]


def _find_heading(rows: list[Row]) -> tuple[int, int] | None:
    """Return the indexes of the heading row and of the column of names."""
    for index, (_, cells) in enumerate(rows[:MAX_TITLE_ROWS]):
        labels = [re.sub(r"[\W_]+", " ", cell).strip().casefold() for cell in cells]
        for pattern in _HEADINGS:
            columns = [column for column, each in enumerate(labels) if re.fullmatch(pattern, each)]
            if len(columns) > 1:
                raise _create_error(f"row {rows[index][0]} has two headings for names: remove one")
            is_title = index + 1 < len(rows) and _find_heading(rows[index + 1 : index + 2])
            if columns and not (is_title and sum(map(bool, cells)) == 1):
                return index, columns[0]
    return None


def _read_column(rows: list[Row], column: int, width: int) -> list[tuple[str, str]]:
    entries = []
    for number, cells in rows:
        if any(cells[width:]):
            raise _create_error(f"row {number} has more cells than the heading: quote its name")
        if column >= len(cells) or not cells[column]:
            raise _create_error(f"row {number} has no team name")
        entries.append((f"row {number}", cells[column]))
    if not entries:
        raise _create_error("the roster has no names")
    return entries


def format_tokens_csv(teams: Iterable[TeamToken]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["name", "token"])
    writer.writerows([escape_csv_cell(team.name), team.token] for team in teams)
    return text.getvalue()
