"""The shuffle: repeatable from a seed in any language, and unpredictable without it."""

import hashlib
import operator
import struct
from collections.abc import Callable, Sequence

from dealer.game.cards import Card

type Shuffle = Callable[[int, Sequence[Card]], list[Card]]
"""Given a shoe's number and its cards, the order in which they are dealt."""


def create_shuffle(seed: str, table: int = 1) -> Shuffle:
    """Return a Fisher-Yates shuffle, in its original form, driven by SHAKE-256.

    Args:
        table: The table's number, which gives each table different shoes from one seed.
    """

    def shuffle(shoe_number: int, cards: Sequence[Card]) -> list[Card]:
        card_count = len(cards)
        stream = hashlib.shake_256(f"{table}:{shoe_number}:{seed}".encode()).digest(8 * card_count)
        random_numbers = struct.unpack(f">{card_count}Q", stream)
        indices = map(operator.mod, random_numbers, range(card_count, 0, -1), strict=True)
        return list(map(list(cards).pop, indices))

    return shuffle


def compute_commitment(seed: str) -> str:
    """Return the hash that a server publishes before the deal to commit to `seed`."""
    return hashlib.sha256(seed.encode()).hexdigest()
