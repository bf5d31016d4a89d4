"""Colours, text styles, and the Unicode and ASCII glyph sets."""

from msgspec import Struct
from textual.content import Content

TABLE_BACKGROUND = "#0a5a2e"
PANEL_BACKGROUND = "#1c1c1c"
SCREEN_BACKGROUND = "#121212"
CARD_BACKGROUND = "#fdfaf2"

TEXT = "#eeeeee"
MUTED_TEXT = "#9e9e9e"
FAINT_TEXT = "#585858"
GOLD = "#ffd75f"
POSITIVE = "#87ff87"
NEGATIVE = "#ff8787"
TABLE_MARKING = "#6fb585"
"""The rules and outlines printed on the table."""
TABLE_TEXT = "#d0ecd8"


class Glyphs(Struct, frozen=True):
    ascii: bool
    suits: str
    """Clubs, diamonds, hearts, spades."""
    top: str
    """Like `bottom`, a card's edge: its left end, its middle and its right end."""
    bottom: str
    sides: str
    back: str
    outline: tuple[str, str, str]
    """An empty card slot: top, sides and bottom, each as `top` is."""
    pointer: str
    chip: str
    dot: str
    rule: str
    gauge: tuple[str, str, str]
    """Cards to deal, cards behind the cut, and cards dealt."""
    levels: str
    arrows: str
    ellipsis: str

    def sanitize_text(self, text: str, width: int) -> Content:
        """Return untrusted `text` as printable plain text, truncated to `width`."""
        text = "".join(char if char.isprintable() else "?" for char in text)
        content = Content(text.encode("ascii", "replace").decode() if self.ascii else text)
        return (
            content if content.cell_length <= width else content.truncate(width - 1) + self.ellipsis
        )


UNICODE = Glyphs(
    ascii=False,
    suits="♣♦♥♠",
    top="▄▄▄",
    bottom="▀▀▀",
    sides="▏ ",
    back="▒",
    outline=("╭─╮", "│ │", "╰─╯"),
    pointer="▸",
    chip="● ",
    dot="·",
    rule="─",
    gauge=("━", "━", "─"),
    levels="▁▂▃▄▅▆▇█",
    arrows="←→↑↓",
    ellipsis="…",
)
ASCII = Glyphs(
    ascii=True,
    suits="cdhs",
    top=".-.",
    bottom="'-'",
    sides="||",
    back="#",
    outline=(".-.", ": :", "'-'"),
    pointer=">",
    chip="bet ",
    dot="|",
    rule="-",
    gauge=("#", "=", "."),
    levels="_.-~^",
    arrows="-/+",
    ellipsis="~",
)

style_text = Content.styled


def render_signed(amount: float) -> Content:
    return (
        style_text(f"{amount:+,}", POSITIVE if amount > 0 else NEGATIVE)
        if amount
        else style_text("0", TEXT)
    )


def render_badge(text: str, colour: str) -> Content:
    return style_text(f" {text} ", f"bold {SCREEN_BACKGROUND} on {colour}")
