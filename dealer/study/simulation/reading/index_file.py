"""Reads index plays: those that `dealer chart --indices` writes, and published lists."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from dealer.errors import DealerError
from dealer.game.moves import Action
from dealer.odds.chart import MOVES
from dealer.odds.counting import MAX_COUNT, CountingSystem, parse_system
from dealer.odds.indices import INDEXED_MOVES, INSURANCE, IndexPlay
from dealer.study.simulation.reading.codes import parse_code
from dealer.study.simulation.reading.labels import (
    MOVE_COLUMN,
    UP_COLUMN,
    format_cell_name,
    parse_hands,
    parse_up_cards,
)
from dealer.study.simulation.reading.lines import (
    Line,
    find_column,
    get_cell,
    parse_json,
    prefix_errors,
    read_table_text,
    split_lines,
)

type Fields = dict[str, str]
type Condition = tuple[Literal[">=", "<"] | None, int]

_COLUMN_PATTERNS = {
    "index": ("index", r".*\b(index|threshold|tc|rc|(true|running) count)\b.*", "count"),
    "system": ("count|(count(ing)? )?system",),
    "when": ("when|direction|comparison|condition|op(erator)?",),
    "up": (UP_COLUMN,),
    "basic": (r"(basic|otherwise|else|instead|default|normal)\b.*",),
    "hand": (r"(\w+ )?(hand|total|situation)|player.*", "play"),
    "move": (r"move|deviation.*", MOVE_COLUMN),
}
"""Each column goes to the first field that matches it."""
_COMPARISONS = {
    word: operator
    for operator, words in {
        ">=": ">=,≥,+,at or above,at least,or more,or higher,or above,and above,and up",
        ">": ">,above,over",
        "<=": "<=,≤,-,at or below,at most,or less,or lower,or below,and below",
        "<": "<,below,under",
    }.items()
    for word in words.split(",")
}
_PRIORITY = (*INDEXED_MOVES, "hit")


class IndexFile(Struct, frozen=True):
    plays: tuple[IndexPlay, ...]
    system: CountingSystem | None
    """The count that the file names, if it does."""


def read_indices(path: Path) -> IndexFile:
    """Parse index plays from a delimited text file, or from a `.json` file.

    Raises:
        DealerError: The file is unreadable, or a play is invalid, ambiguous or given twice.
    """
    text = read_table_text(path)
    plays: dict[tuple[str, int, Action], IndexPlay] = {}
    systems = set()
    with prefix_errors(path):
        is_json = path.suffix.lower() == ".json"
        lines = _list_json_lines(text) if is_json else split_lines(text, _is_header)
        for number, fields in _iter_fields(lines):
            with prefix_errors(f"{'play' if is_json else 'line'} {number}"):
                if fields["system"]:
                    systems.add(parse_system(fields["system"]))
                for play in _parse_plays(fields):
                    if plays.setdefault((play.hand, play.up, play.move), play) != play:
                        name = format_cell_name(play.hand, play.up)
                        raise DealerError(f"{name} has two indices for {play.move}")
        if len(systems) > 1:
            raise DealerError("the plays are for several counts: give each count its own file")
        if not plays:
            raise DealerError(
                "found no index play under a header with the columns hand, move and index"
            )
    return IndexFile(tuple(plays.values()), next(iter(systems), None))


def _list_json_lines(text: str) -> list[Line]:
    document = parse_json(text)
    if not isinstance(document, list) or not all(isinstance(play, dict) for play in document):
        raise DealerError("indices in JSON must be a list of objects")
    keys = list({key: None for play in document for key in play})
    rows = ([str(play.get(key, "")) for key in keys] for play in document)
    return list(enumerate([keys, *rows]))


def _find_columns(header: list[str]) -> dict[str, int | None]:
    names, columns = list(header), {}
    for field, patterns in _COLUMN_PATTERNS.items():
        columns[field] = column = find_column(names, *patterns)
        if column is not None:
            names[column] = ""
    return columns


def _is_header(cells: list[str]) -> bool:
    columns = _find_columns(cells)
    return all(columns[field] is not None for field in ("hand", "move", "index"))


def _iter_fields(lines: list[Line]) -> Iterator[tuple[int, Fields]]:
    columns: dict[str, int | None] = {}
    width = 0
    for number, cells in lines:
        if _is_header(cells):
            columns, width = _find_columns(cells), len(cells)
        elif columns:
            hand_column = columns["hand"] or 0
            if any(cells[width:]) and parse_hands(get_cell(cells, hand_column)) != []:
                # An unquoted comma, as in `10,10`.
                label = slice(hand_column, hand_column + 2)
                if _split_hand(",".join(cells[label]))[1] is not None:
                    cells[label] = [",".join(cells[label])]
            fields = {field: get_cell(cells, column) for field, column in columns.items()}
            is_play = sum(map(bool, cells)) > 2 or _split_hand(fields["hand"])[1]
            if is_play:
                yield number, fields


def _split_hand(text: str) -> tuple[str, list[str] | None]:
    """Return the up card and the rows of `16 vs 10`. The up card may be missing."""
    if re.match(r"(take )?ins", text.lower()):
        return "A", [INSURANCE]
    label, *up = re.split(
        r"(?i)\s*(?:(?<![a-su-z])vs?\.?|versus|against)\s*(?=\w)(?!e)", text, maxsplit=1
    )
    return "".join(up), parse_hands(label)


def _parse_plays(fields: Fields) -> Iterator[IndexPlay]:
    up_label, rows = _split_hand(fields["hand"])
    when, index = _parse_condition(fields["when"], fields["index"])
    if rows == [INSURANCE] or re.match(r"(take )?ins", fields["move"].lower()):
        is_declined = re.match(r"n|decline|don", fields["move"].lower())
        when = (">=" if when == "<" else "<") if is_declined and when else when
        yield IndexPlay(INSURANCE, 1, "insure", when or ">=", index)
        return
    if not rows:
        raise DealerError(f"unknown hand {fields['hand']!r}: use 16, soft 18, 8,8 or insurance")
    up_label = fields["up"] or up_label
    if not (ups := parse_up_cards(up_label)):
        raise DealerError(f"unknown up card {up_label!r} for {fields['hand']!r}: use 2-10 or A")
    move = _parse_move(fields["move"])
    for row in rows:
        for up in ups:
            other = _parse_move(fields["basic"]) if fields["basic"] else _get_rival(row, up, move)
            if other == move:
                raise DealerError(f"{move} is both the index play and the move that it replaces")
            indexed = min(move, other, key=_PRIORITY.index)
            if indexed == "split" and not row.startswith("pair"):
                raise DealerError(f"{row} cannot split: write a pair as 10,10 or pair 10")
            # `hit < 0` is `stand >= 0`. Without a comparison, the bolder move is for high counts.
            is_rising = when is None or (when == ">=") == (indexed == move)
            yield IndexPlay(row, up, indexed, ">=" if is_rising else "<", index)


def _parse_move(text: str) -> Action:
    if (letter := (parse_code(text) or " ")[0]) not in MOVES:
        raise DealerError(f"unknown move {text!r}: use {', '.join(MOVES.values())} or insure")
    return MOVES[letter]


def _get_rival(row: str, up: int, move: Action) -> Action:
    """Return the move that an index play replaces, where the file does not say."""
    kind, name = row.split()
    if move not in ("hit", "stand"):
        return "hit"
    if kind == "pair" and name != "5" and (name, up) != ("7", 10):
        return "split"
    if kind == "soft":
        can_double = name != "18" or 2 <= up <= 8
    else:
        can_double = row == "pair 5" or (kind == "hard" and int(name) <= 11)
    return "double" if can_double else "stand" if move == "hit" else "hit"


def _parse_condition(when: str, index: str) -> Condition:
    """Return the comparison, if there is one, and its index. A count is a whole number."""
    match = re.fullmatch(r"(?:tc|rc)? ?(\D*?) ?([+-]?\d{1,9}(?:[.,]\d+)?) ?(\D*)", index.lower())
    words = {word.strip() for word in (when.lower(), *(match.group(1, 3) if match else ()))} - {""}
    if not match or abs(number := float(match[2].replace(",", "."))) > MAX_COUNT:
        raise DealerError(f"index must be a number from -{MAX_COUNT} to {MAX_COUNT}, got {index!r}")
    if number != math.floor(number):
        raise DealerError(
            f"index must be a whole number, as counts are rounded down, got {index!r}"
        )
    operators = {_COMPARISONS.get(word, "") for word in words}
    if len(operators) > 1 or "" in operators:
        raise DealerError(f"unknown comparison {' '.join(sorted(words))!r}: use >=, >, <= or <")
    if not operators:
        return None, int(number)
    operator = operators.pop()
    return ">=" if operator[0] == ">" else "<", int(number) + (operator in (">", "<="))
