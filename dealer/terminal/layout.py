"""Aligning and joining blocks of styled lines."""

from collections.abc import Iterable, Sequence

from textual.content import Content

type Block = list[Content]
"""Consecutive lines."""


def justify_line(left: Content, right: Content, width: int) -> Content:
    """Align `left` and `right` with the two ends of a line."""
    return left.pad_right(max(1, width - left.cell_length - right.cell_length)) + right


def measure_width(block: Iterable[Content]) -> int:
    return max((line.cell_length for line in block), default=0)


def centre_horizontally(block: Sequence[Content], width: int) -> Block:
    """Centre each line in `width` columns. `Content.center` would strip a card's blank edge."""
    paddings = (max(0, width - line.cell_length) for line in block)
    return [
        line.pad(padding // 2, padding - padding // 2)
        for line, padding in zip(block, paddings, strict=True)
    ]


def join_horizontally(blocks: Sequence[Block], gap: int) -> Block:
    """Join blocks of equal height from left to right, `gap` columns apart."""
    columns = [centre_horizontally(block, measure_width(block)) for block in blocks]
    return [Content(" " * gap).join(row) for row in zip(*columns, strict=True)]


def create_blank_lines(row_count: int) -> Block:
    return [Content()] * row_count


def centre_vertically(block: Block, row_count: int) -> Block:
    padding = row_count - len(block)
    return create_blank_lines(padding // 2) + block + create_blank_lines(padding - padding // 2)
