"""Validating and comparing players' names."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator

from dealer.errors import Refusal

MAX_NAME_LENGTH = 40
_CONTROLS = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2060-\u206f\u2800"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffc\U0001bca0-\U0001bca3\U0001d159"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
"""Unicode's default-ignorable code points, and symbols whose glyph is blank."""


def get_name_key(name: str) -> str:
    """Names with the same key count as the same name."""
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", name)).casefold().split())


def has_control_characters(text: str) -> bool:
    return any(
        unicodedata.category(char) in _CONTROLS or unicodedata.bidirectional(char) in _REORDERING
        for char in text
    )


def validate_name(text: str) -> str:
    """Return the trimmed name, or raise the Refusal `bad_name`."""
    name = text.strip()
    if not 1 <= len(name) <= MAX_NAME_LENGTH:
        raise Refusal("bad_name", f"a name must have 1 to {MAX_NAME_LENGTH} characters")
    if has_control_characters(name):
        raise Refusal("bad_name", "a name must have no control characters")
    if all(unicodedata.category(char)[0] in "MZ" for char in _INVISIBLE.sub("", name)):
        raise Refusal("bad_name", "a name must have at least one visible character")
    if name in (".", ".."):
        raise Refusal("bad_name", f"a name must not be {name!r}, which a URL cannot contain")
    return name


def make_unique_name(name: str, taken: Container[str], copies: Counter[str]) -> str:
    """The name, or else `name (2)`, `name (3)`… `copies` holds each name's last suffix."""
    key, candidate = get_name_key(name), name
    while get_name_key(candidate) in taken:
        copies[key] += 1
        suffix = f" ({copies[key] + 1})"
        candidate = name[: MAX_NAME_LENGTH - len(suffix)] + suffix
    return candidate


def generate_substitute_names(taken: Iterable[str]) -> Iterator[str]:
    """Yield names for the house bots that fill seats beside the players with the names `taken`."""
    taken_keys = set(map(get_name_key, taken))
    numbered = (f"substitute {index}" for index in itertools.count(1))
    return (name for name in numbered if name not in taken_keys)
