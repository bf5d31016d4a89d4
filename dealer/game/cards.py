"""A card is its rank and suit, such as `AS` or `TH`. Its value runs from 1, an ace, to 10."""

from dealer.errors import DealerError

type Card = str
type Counts = tuple[int, ...]
"""How many cards there are of each value, aces first."""

RANKS = {"A": 1, **{str(pips): pips for pips in range(2, 10)}, "T": 10, "J": 10, "Q": 10, "K": 10}
SUITS = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
VALUE: dict[Card, int] = {rank + suit: RANKS[rank] for suit in SUITS for rank in RANKS}
DECK: tuple[Card, ...] = tuple(VALUE)


def get_full_counts(decks: int) -> Counts:
    """Return the counts of a full shoe of `decks` decks."""
    return (4 * decks,) * 9 + (16 * decks,)


def parse_value(text: str) -> int:
    """Return the value of a rank such as `k` or `10`, with or without a suit.

    Raises:
        DealerError: `text` is not a rank or a card.
    """
    normalized = text.strip().upper().replace("10", "T")
    if value := RANKS.get(normalized) or VALUE.get(normalized):
        return value
    raise DealerError(f"unknown card {text!r}: use A, 2-10, T, J, Q or K")


def format_value(value: int) -> str:
    return "A" if value == 1 else str(value)
