"""Rendering cards at the largest size that fits."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import batched
from typing import NamedTuple

from textual.content import Content

from dealer.game.cards import SUITS, VALUE, Card
from dealer.terminal.layout import Block, centre_horizontally, create_blank_lines
from dealer.terminal.scene import FACE_DOWN, FLIPPING
from dealer.terminal.theme import CARD_BACKGROUND, TABLE_MARKING, Glyphs, style_text

EMPTY_SLOT: Card = "empty"
BLACK = f"bold #121212 on {CARD_BACKGROUND}"
RED = f"bold #d70000 on {CARD_BACKGROUND}"
EDGE = f"#8a8a8a on {CARD_BACKGROUND}"
BACK = "#d75f5f on #870000"
CORNER_WIDTH = 3
"""The columns of a card that show its rank and suit."""


class Size(NamedTuple):
    width: int
    height: int


LARGE = Size(13, 9)
SIZES = {LARGE: (4,), Size(9, 7): (4, 3), Size(7, 5): (4, 3), Size(4, 5): (3, 2)}
"""For each size, the column offsets at which cards may overlap."""
MIN_HEIGHT = min(size.height for size in SIZES)

_PIPS = {
    "A": ("   ", "   ", " x ", "   ", "   "),
    "2": (" x ", "   ", "   ", "   ", " x "),
    "3": (" x ", "   ", " x ", "   ", " x "),
    "4": ("x x", "   ", "   ", "   ", "x x"),
    "5": ("x x", "   ", " x ", "   ", "x x"),
    "6": ("x x", "   ", "x x", "   ", "x x"),
    "7": ("x x", " x ", "x x", "   ", "x x"),
    "8": ("x x", " x ", "x x", " x ", "x x"),
    "9": ("x x", "x x", " x ", "x x", "x x"),
    "T": ("x x", "x x", "x x", "x x", "x x"),
}


def _get_card_symbols(card: Card, glyphs: Glyphs) -> tuple[str, str, str]:
    """Return a card's rank label, suit symbol and text style."""
    rank, suit = card[0], card[1]
    symbol = glyphs.suits[list(SUITS).index(suit)]
    return "10" if rank == "T" else rank, symbol, RED if suit in "DH" else BLACK


def _stretch_border(ends: str, width: int) -> str:
    return ends[0] + ends[1] * (width - 2) + ends[2]


def _render_centre(card: Card, suit: str, glyphs: Glyphs) -> Sequence[str]:
    """The middle of a large card: its pips, or a frame for a court card."""
    if pips := _PIPS.get(card[0]):
        return [" ".join(row).replace("x", suit) for row in pips]
    top, sides, bottom = glyphs.outline
    portrait = (sides.replace(" ", row) for row in (f"{suit}  ", f" {card[0]} ", f"  {suit}"))
    return [_stretch_border(top, 5), *portrait, _stretch_border(bottom, 5)]


def _render_face(card: Card, size: Size, glyphs: Glyphs) -> Block:
    rank, suit, style = _get_card_symbols(card, glyphs)
    width, height = size.width - 2, size.height - 2
    grid = [[" "] * width for _ in range(height)]

    def write_text(row: int, column: int, text: str) -> None:
        grid[row][column : column + len(text)] = text

    if size == LARGE:
        write_text(0, 0, rank + suit)
        write_text(-1, width - len(rank) - 1, rank + suit)
        for row, text in enumerate(_render_centre(card, suit, glyphs), 1):
            write_text(row, 3, text)
    else:
        write_text(0, 0, rank)
        write_text(1, 0, suit)
        if width > 2:
            write_text(-2, width - 1, suit)
            write_text(-1, width - len(rank), rank)
        if height > 3:
            write_text(height // 2, width // 2, suit)
    return [style_text("".join(row), style) for row in grid]


@cache
def render_card(card: Card, size: Size, glyphs: Glyphs, covering: bool = False) -> Block:
    width, height = size
    if card == EMPTY_SLOT:
        top, side, bottom = (_stretch_border(ends, width) for ends in glyphs.outline)
        return [style_text(line, TABLE_MARKING) for line in (top, *[side] * (height - 2), bottom)]
    if card == FLIPPING:
        return centre_horizontally(render_card(FACE_DOWN, Size(3, height), glyphs), width)
    back = [style_text(glyphs.back * (width - 2), BACK)] * (height - 2)
    left, right = (style_text(side, EDGE) for side in glyphs.sides)
    left = left if covering else right
    border_style = EDGE if glyphs.ascii else CARD_BACKGROUND
    return [
        style_text(_stretch_border(glyphs.top, width), border_style),
        *(
            left + line + right
            for line in (back if card == FACE_DOWN else _render_face(card, size, glyphs))
        ),
        style_text(_stretch_border(glyphs.bottom, width), border_style),
    ]


def render_inline_card(card: Card, glyphs: Glyphs) -> Content:
    """A card on a single line."""
    if card in (FACE_DOWN, FLIPPING, EMPTY_SLOT):
        return (
            style_text(" " * CORNER_WIDTH)
            if card == EMPTY_SLOT
            else style_text(" ") + style_text(glyphs.back * 2, BACK)
        )
    rank, suit, style = _get_card_symbols(card, glyphs)
    return style_text(
        f"{rank}{suit}".rjust(CORNER_WIDTH),
        f"bold {'#ffafaf' if style == RED else CARD_BACKGROUND}",
    )


def render_inline_cards(cards: Sequence[Card], glyphs: Glyphs) -> Content:
    return Content(" ").join(render_inline_card(card, glyphs) for card in cards)


def render_ranks(cards: Sequence[Card]) -> Content:
    """Render each card as its rank alone."""
    return style_text(
        "".join(card[0] if card in VALUE else "?" for card in cards), f"bold {CARD_BACKGROUND}"
    )


def _render_fan(cards: Sequence[Card], size: Size, step: int, glyphs: Glyphs) -> Block:
    """Each card lies `step` columns to the right of the one before, or more to show a 10."""
    overlapping = step < size.width
    if overlapping:  # Nothing may show through a card that covers another.
        cards = [
            FACE_DOWN if card == FLIPPING else card for card in cards if card != EMPTY_SLOT
        ] or [EMPTY_SLOT]
    rendered_cards = [
        render_card(card, size, glyphs, overlapping and index > 0)
        for index, card in enumerate(cards)
    ]
    visible_widths = [
        max(step, CORNER_WIDTH) if card[0] == "T" else step for card in cards[:-1]
    ] + [size.width]
    return [
        Content().join(
            line.truncate(width, pad=True) for line, width in zip(row, visible_widths, strict=True)
        )
        for row in zip(*rendered_cards, strict=True)
    ]


def iter_hand_layouts(
    hands: Sequence[Sequence[Card]], rows: int, glyphs: Glyphs
) -> Iterator[list[Block]]:
    """Yield renderings of `hands` that fit in `rows` rows, from widest to narrowest."""
    for size, steps in SIZES.items():
        if size.height <= rows:
            spread = [size.width + 1] if len(hands) == 1 else []
            for step in (*spread, *steps):
                padding = create_blank_lines(rows - size.height)
                yield [padding + _render_fan(cards, size, step, glyphs) for cards in hands]
    for cards_per_row in range(max(map(len, hands)), 0, -1):
        yield [_render_grid(cards, cards_per_row, rows, glyphs) for cards in hands]


def _render_grid(cards: Sequence[Card], cards_per_row: int, rows: int, glyphs: Glyphs) -> Block:
    cards_per_row = min(len(cards), max(cards_per_row, math.ceil(len(cards) / rows)))
    lines = [
        render_inline_cards(row, glyphs) for row in batched(cards, cards_per_row, strict=False)
    ]
    lines[-1] = lines[-1].truncate(lines[0].cell_length, pad=True)
    return create_blank_lines(rows - len(lines)) + lines
