"""The labels of a chart's rows and columns: hands, up cards and section titles."""

import re
from typing import Literal

from dealer.game.cards import RANKS, format_value
from dealer.odds.chart import ROWS, UP_CARDS

type Section = Literal["hard", "soft", "pair", "surrender"]

UP_COLUMN = r"(dealer|bank|house|up|vs|versus|against)\b.*|.*\b(dealer|upcard)\b.*"
"""Matches the name of a column that holds up cards, as `MOVE_COLUMN` does one of moves."""
MOVE_COLUMN = r"(\w+ )?(action|move|decision|play|strategy)"

_RANK_WORDS = (
    dict(
        zip(
            ("two", "three", "four", "five", "six", "seven", "eight", "nine"),
            "23456789",
            strict=True,
        )
    )
    | {"ten": "10", "jack": "10", "queen": "10", "king": "10", "face": "10"}
    | {"deuce": "2", "ace": "a"}
)
_CARD_VALUES = {rank.lower(): value for rank, value in RANKS.items()} | {"10": 10, "1": 1, "11": 1}
_CARD = r"(1[01]?|[2-9atjqk])"
_SECTION_WORDS: dict[str, Section] = {
    "hard": "hard",
    "soft": "soft",
    "pair": "pair",
    "split": "pair",
    "splitting": "pair",
    "surrender": "surrender",
}
_TITLE_WORDS = {
    "player",
    "s",
    "your",
    "total",
    "hand",
    "strategy",
    "table",
    "chart",
    "late",
    "early",
}
_KIND_PATTERN = re.compile(
    r"(hard|soft|pairs?(?: of)?|splits?|surrender|[hsp](?![a-z]{2}))[ :-]*(.+)"
)
_KIND_SUFFIX_PATTERN = re.compile(r"(.+?) ?\(?(hard|soft|pair|(?<=\d)[hp]|(?<=1[2-9]|2[01])s)\)?")
_KIND_LETTERS: dict[str, Section] = {"h": "hard", "s": "soft", "p": "pair"}
_OR_MORE = re.compile(
    r"(?:>=|≥) ?(.+)|(.+?) ?(?:\+|(?:or|and|&) (?:more|up|higher|greater|above|over))"
)
_OR_LESS = re.compile(
    r"(?:<=|≤|up to) ?(.+)|(.+?) ?(?:-|(?:or|and|&) (?:less|fewer|lower|below|under))"
)
_TOTALS = {"hard": range(22), "soft": range(11, 22), "pair": range(2, 12)}
"""The numbers that a label may have. Those below hard 4 and soft 12 are no row, and are ignored."""


def _normalize_label(label: str) -> str:
    text = " ".join(re.sub(r"['\N{RIGHT SINGLE QUOTATION MARK}]|\.0+\b", "", label).lower().split())
    text = re.sub(r"[a-z]+", lambda word: _replace_rank_word(word[0]), text.replace("_", " "))
    return text.strip("[]:# ").removeprefix("player").strip()


def _replace_rank_word(word: str) -> str:
    singular = "six" if word == "sixes" else word.removesuffix("s")
    if singular not in _RANK_WORDS:
        return word
    return _RANK_WORDS[singular] + ("" if singular == word else "s")


def parse_up_cards(label: str) -> list[int]:
    """Return the up cards that a label such as `A`, `11`, `vs 5`, `2-6` or `10/J/Q/K` names."""
    text = re.sub(r"^(dealer|vs?\.?|up|[dx](?=.)) ?| ?\(\w+\)$", "", _normalize_label(label))
    if match := re.fullmatch(rf"{_CARD} ?(?:-|to) ?{_CARD}", text):
        first, last = (UP_CARDS.index(_CARD_VALUES[card]) for card in match.groups())
        return list(UP_CARDS[first : last + 1])
    values = {_CARD_VALUES.get(card.strip(), 0) for card in re.split("[/,]", text)}
    return [] if 0 in values else sorted(values)


def parse_section(title: str) -> Section | None:
    """Return the section that a title such as `Soft totals` or `Pairs (DAS)` begins."""
    words = re.findall(
        r"\w+", re.sub(r"\(.*\)|[\\/] ?dealer.*", "", title.lower().replace("_", " "))
    )
    names = {word.removesuffix("s") or word for word in words} - _TITLE_WORDS
    sections = {_SECTION_WORDS.get(name) for name in names}
    return sections.pop() if len(sections) == 1 else None


def split_kind(label: str, section: Section | None) -> tuple[Section | None, str]:
    """Return the label's own kind of hand, or else `section`, and the rest of the label."""
    text = _normalize_label(re.sub(r"(?i)\btotal\b ?|(?<=\w) ?\([\dA ,+-]+\)$", "", label))
    if match := _KIND_PATTERN.fullmatch(text):
        word, text = match.groups()
    elif match := _KIND_SUFFIX_PATTERN.fullmatch(text):
        text, word = match.groups()
    else:
        return section, text
    return _KIND_LETTERS.get(word) or parse_section(word.split()[0]), text


def parse_hands(
    label: str, section: Section | None = None, has_pair_totals: bool = False
) -> list[str] | None:
    """Return the chart's rows that a label stands for, or None if it is not a hand.

    Args:
        section: The kind of hand that a bare number is. By default it is a hard total.
        has_pair_totals: Whether `pair 8` is two fours.
    """
    kind, text = split_kind(label, section)
    hands = _parse_range(text, "hard" if kind in (None, "surrender") else kind, has_pair_totals)
    if not hands:
        return None
    names = (
        f"{kind} {'A' if (kind, number) == ('pair', 11) else number}" for kind, number in hands
    )
    return [name for name in names if name in ROWS]


type _Hand = tuple[str, int]
"""A kind and a total, or `pair` and a card's value with the ace as 11."""


def _parse_range(text: str, kind: str, has_pair_totals: bool) -> list[_Hand]:
    def parse_one(part: str) -> _Hand | None:
        return _parse_hand(part.strip(), kind, has_pair_totals)

    if hand := parse_one(text):
        return [hand]
    if text in ("22+", "bust"):
        return [("hard", 0)]
    text = re.sub("thru|through", "to", text)
    if match := re.fullmatch(r"([<>]) ?(\d\d?)", text):
        text = f"{match[1]}={int(match[2]) + (1 if match[1] == '>' else -1)}"
    for pattern, direction in ((_OR_MORE, 1), (_OR_LESS, -1)):
        if (match := pattern.fullmatch(text)) and (hand := parse_one(match[1] or match[2])):
            return [(hand[0], n) for n in _TOTALS[hand[0]] if (n - hand[1]) * direction >= 0]
    for separator in re.finditer(r"-|to|\.\.|[,/&]|and|or| ", text):
        before, after = text[: separator.start()], text[separator.end() :]
        if not (first := parse_one(before)):
            continue
        if separator[0] in ("-", "to", ".."):
            # The end of `A2-5` is a card too.
            last = parse_one(f"a{after.strip()}" if before[0] == "a" else "") or parse_one(after)
            if last and last[0] == first[0]:
                low, high = sorted((first[1], last[1]))
                # `10-6` and `11-7` may be a hand's two cards.
                if first[1] < last[1] or first[1] > 11 or first[0] != "hard":
                    return [(first[0], number) for number in range(low, high + 1)]
        elif first[0] != "hard" or first[1] > 10:
            others = _parse_range(after.strip(), kind, has_pair_totals)
            if others and others[0][0] == first[0]:
                return [first, *others]
    return []


def _parse_hand(text: str, kind: str, has_pair_totals: bool) -> _Hand | None:
    if text in ("bj", "blackjack", "natural"):
        return "soft", 21
    if re.fullmatch(r"\d\d?", text):
        number = int(text)
        if kind == "pair" and has_pair_totals and number <= 22:
            return None if number % 2 else ("pair", 11 if number == 2 else number // 2)
        if number in _TOTALS[kind]:
            return kind, number
    if match := re.fullmatch(r"(\d\d?)d(s?)", text):  # Doubles, by total: `16D`, and `12DS`.
        return _parse_hand("2" if match[2] else match[1], "pair", True)
    if (match := re.fullmatch(rf"{_CARD}(s?)", text)) and (match[2] or kind == "pair"):
        return "pair", _get_high_value(match[1])
    if match := re.fullmatch(rf"\(?{_CARD} ?[-,/+&: ]? ?{_CARD}\)?", text):
        low, high = sorted(map(_get_high_value, match.groups()))
        if set(match.groups()) == {"a", "1"}:
            return "soft", 12
        if low == high:
            return "pair", low
        if "a" in match.groups() or (high == 11 and "," in text):
            return "soft", low + high
    return None


def _get_high_value(card: str) -> int:
    return 11 if _CARD_VALUES[card] == 1 else _CARD_VALUES[card]


def format_cell_name(row: str, up: int) -> str:
    return f"{row} against {format_value(up)}"
