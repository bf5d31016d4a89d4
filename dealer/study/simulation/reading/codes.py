"""The codes and words that charts use for moves."""

import re
from collections.abc import Iterable

from dealer.study.simulation.reading.lines import Line

YES, NO = "Y", "N"
IF_DAS = "?"
"""After `P`: split only where the rules allow doubling after a split."""

_WORDS = {
    word: letters
    for letters, words in {
        "H": "h hit draw",
        "S": "s st std stand stay stick",
        "D": "d dd db dbl double doubledown",
        "P": "p sp spl split",
        "X": "x r u sr su sur surr surrender",
        YES: "y yes true",
        NO: "n no false",
    }.items()
    for word in words.split()
}
_FILLER_PATTERN = re.compile(
    r"\b(down|if|when|is|allowed|possible|permitted|able|not|else|or|otherwise|then|the|pair)\b"
)
_DAS_PATTERN = re.compile(r"\b(das|doubl\w+ after (a )?split\w*)\b")
_PREFIXES = {"d": "D", "r": "X", "x": "X", "u": "X", "p": f"P{IF_DAS}", "q": f"P{IF_DAS}"}
_JOINED_PATTERN = re.compile(
    "(double|dbl?|surrender|sur?|sr|split)(?:or|else)?(hit|stand|split|[hsp])"
)
_KEY_PATTERN = re.compile(r"(?:^|(?<=[\s,;(]))([\w/]{1,3}) ?(?:=|:| - ) ?")
_NEGATION_PATTERN = re.compile(r"-|(no|don.?t|do not)[ _]?(split|surrender)( the pair)?")


def parse_code(cell: str) -> str | None:
    """Return a cell's moves as a chart's letters, `YES` or `NO`, or None if it is no move."""
    text = cell.lower()
    if _NEGATION_PATTERN.fullmatch(text):
        return NO
    if text in ("y/n", "p/h"):
        return f"P{IF_DAS}" + ("H" if text == "p/h" else "")
    text, das_count = _DAS_PATTERN.subn(" ", text)
    words = re.findall(r"[^\W_]+", _FILLER_PATTERN.sub(" ", text.replace("_", " ")))
    parts = [_parse_word(word) for word in words]
    if not parts or None in parts:
        return None
    letters = "".join(dict.fromkeys(filter(None, parts)))
    if re.fullmatch("[HS][DPX]", letters):  # The fallback comes first in `H/R`.
        letters = letters[::-1].replace("P", f"P{IF_DAS}")
    return letters.replace("P", f"P{IF_DAS}") if das_count else letters


def _parse_word(word: str) -> str | None:
    """Parse a word, or a first choice that is joined to its fallback, as in `Dh` or `Rs`."""
    if word in _WORDS:
        return _WORDS[word]
    if joined := _JOINED_PATTERN.fullmatch(word):
        return _WORDS[joined[1]] + _WORDS[joined[2]]
    if len(word) > 3 or word[0] not in _PREFIXES or not (fallback := _parse_word(word[1:] or "-")):
        return None
    return None if fallback in (YES, NO) else _PREFIXES[word[0]] + fallback


def parse_key(lines: Iterable[Line]) -> dict[str, str]:
    """Return, by lower-case code, the letters that a key such as `B = double/stand` gives it."""
    key = {}
    for _, cells in lines:
        filled = list(filter(None, cells))
        parts = _KEY_PATTERN.split(", ".join(filled))[1:]
        if not parts and len(filled) in (2, 3) and len(filled[0]) <= 3 < len(filled[1]):
            parts = [filled[0], " ".join(filled[1:])]
        for code, meaning in zip(parts[::2], parts[1::2], strict=True):
            if letters := parse_code(meaning.strip(",; ")):
                usual = parse_code(code) or ""
                # `Ds = double` abbreviates the usual meaning, and does not replace it.
                key[code.lower()] = usual if usual.startswith(letters) else letters
    return key
