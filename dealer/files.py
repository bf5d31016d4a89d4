"""Reading and validating user-supplied files, and escaping CSV output."""

import difflib
import os
import tomllib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO, get_args
from unicodedata import normalize

from dealer.errors import DealerError
from dealer.game.rules import PRESETS, Rules, Surrender


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a UTF-8 file, skipping any byte order mark.

    Raises:
        DealerError: The file cannot be read or decoded.
    """
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise DealerError(f"{path} is not UTF-8 text: save it again as UTF-8") from None
    except OSError as error:
        raise DealerError(f"cannot read {path}: {error.strerror}") from None


@contextmanager
def translate_write_errors(path: Path) -> Iterator[None]:
    """Wrap code that writes to `path`.

    Raises:
        DealerError: That code raised an `OSError`.
    """
    try:
        yield
    except OSError as error:
        raise DealerError(f"cannot write {path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    """Return a UTF-8 file's contents.

    Raises:
        DealerError: The file cannot be read or decoded.
    """
    with open_text(path) as file:
        return file.read()


def read_toml(path: Path) -> dict[str, Any]:
    """Parse a TOML file.

    Raises:
        DealerError: The file cannot be read or is not valid TOML.
    """
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise DealerError(f"{path} is not valid TOML: {error}") from None


def check_keys(keys: Iterable[str], known_keys: Collection[str], source: object) -> None:
    """Check that each of `keys` is in `known_keys`.

    Args:
        source: The file or section to name in the error message.

    Raises:
        DealerError: A key is unknown. The message suggests the closest known key.
    """
    for key in keys:
        if key not in known_keys:
            matches = difflib.get_close_matches(key.lower(), known_keys, n=1)
            hint = f"did you mean {matches[0]!r}?" if matches else f"use {', '.join(known_keys)}"
            raise DealerError(f"{source}: unknown key {key!r}; {hint}")


def match_choice[T: str](value: object, choices: Iterable[T]) -> T | None:
    """Return the choice that `value` spells in any letter case."""
    return next((choice for choice in choices if choice == str(value).lower()), None)


def resolve_builtin[T: str](value: str, names: Collection[T]) -> T | None:
    """Return the built-in name that `value` means. In another letter case, a file comes first."""
    is_file = value not in names and os.path.isfile(value)  # noqa: PTH113
    return None if is_file else match_choice(value, names)


def parse_rules(fields: dict[str, Any], source: object) -> Rules:
    """Build rules from a mapping of `Rules` fields.

    Args:
        source: The file or section to name in the error message.

    Raises:
        DealerError: `fields` is empty, or has an unknown key or an invalid value.
    """
    if not fields:
        raise DealerError(
            f"{source}: the rules are empty: set a field, such as decks = 6, "
            f"or use a preset ({', '.join(PRESETS)})"
        )
    check_keys(fields, Rules.__struct_fields__, source)
    if surrender := match_choice(fields.get("surrender", ""), get_args(Surrender)):
        fields = fields | {"surrender": surrender}
    try:
        return Rules(**fields)
    except DealerError as error:
        raise DealerError(f"{source}: {error}") from None


def load_rules(name: str) -> Rules:
    """Load a preset by name, or a flat TOML file of `Rules` fields by path.

    Raises:
        DealerError: `name` is neither a preset nor a valid rules file.
    """
    if preset := resolve_builtin(name, PRESETS):
        return PRESETS[preset]
    if not name or not Path(name).exists():
        raise DealerError(f"{name!r} is neither a preset ({', '.join(PRESETS)}) nor a file")
    return parse_rules(read_toml(Path(name)), name)


def escape_csv_cell(cell: object) -> object:
    """Quote a cell that a spreadsheet would otherwise evaluate as a formula."""
    is_formula = isinstance(cell, str) and normalize("NFKC", cell).startswith(tuple("=+-@\t\r"))
    return f"'{cell}" if is_formula else cell
