"""Basic strategy for any rules: each cell takes the move that is best over the hands in it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import combinations_with_replacement

from msgspec import structs

from dealer.errors import DealerError
from dealer.game.hand import compute_total
from dealer.game.moves import HAND_ACTIONS, Action
from dealer.game.rules import Rules
from dealer.odds.chart import LETTERS, ROWS, UP_CARDS, Chart, get_row, get_total_row
from dealer.odds.query import shoe_without
from dealer.odds.values import best_move, price

type Cards = tuple[int, ...]
type Values = dict[Action, float]

_MIN_PROBABILITY = 1e-5
"""Less probable hands are not expanded. It is also the weight of a pair in its total's row."""


def derive_chart(rules: Rules, without: Collection[Action] = ()) -> Chart:
    """Derive basic strategy for a player who never makes the moves in `without`.

    Raises:
        DealerError: `without` has a move other than surrender, double or split.
    """
    if not set(without) <= {"surrender", "double", "split"}:
        raise DealerError(
            f"without may contain only surrender, double and split, got {list(without)}"
        )
    if "double" in without:
        rules = structs.replace(rules, double_after_split=False)
    return _derive_cached_chart(rules, tuple(move for move in HAND_ACTIONS if move not in without))


@lru_cache(maxsize=64)
def _derive_cached_chart(rules: Rules, allowed: tuple[Action, ...]) -> Chart:
    columns = [_derive_column(rules, up, allowed) for up in UP_CARDS]
    return Chart({row: tuple(column[row] for column in columns) for row in ROWS})


def _derive_column(rules: Rules, up: int, allowed: tuple[Action, ...]) -> dict[str, str]:
    """By row, weigh what each move gains over the better of hitting and standing."""
    gains: dict[str, Values] = defaultdict(lambda: defaultdict(float))
    for cards, probability, values in iter_reachable_hands(rules, up, allowed):
        baseline = max(values["stand"], values.get("hit", values["stand"]))
        for move, value in values.items():
            gains[get_row(cards)][move] += probability * (value - baseline)
            if get_row(cards) != get_total_row(cards) and move != "split":
                gains[get_total_row(cards)][move] += (
                    _MIN_PROBABILITY * probability * (value - baseline)
                )
    return {row: _choose_cell(gains[row]) for row in ROWS}


def iter_reachable_hands(
    rules: Rules, up: int, allowed: tuple[Action, ...]
) -> Iterator[tuple[Cards, float, Values]]:
    """Each hand that play reaches, with its chance and the values of its moves."""
    shoe = shoe_without(rules, [up])

    def get_draw_probability(cards: Cards, value: int) -> float:
        return (shoe[value - 1] - cards.count(value)) / (sum(shoe) - len(cards))

    reached: dict[Cards, float] = {
        (low, high): get_draw_probability((), low)
        * get_draw_probability((low,), high)
        * (1 if low == high else 2)
        for low, high in combinations_with_replacement(range(1, 11), 2)
    }
    while reached:
        hands, reached = reached, defaultdict(float)
        for cards, probability in hands.items():
            values = price(rules, cards, up, legal=allowed)
            yield cards, probability, values
            if probability > _MIN_PROBABILITY and best_move(values) == "hit":
                for value in range(1, 11):
                    next_cards = tuple(sorted((*cards, value)))
                    if compute_total(next_cards)[0] <= 21 and get_draw_probability(cards, value):
                        reached[next_cards] += probability * get_draw_probability(cards, value)


def _choose_cell(gains: Values) -> str:
    """Return the best move's letter, followed by a fallback if that move is not always legal."""
    ranked = sorted(gains, key=gains.__getitem__, reverse=True)
    fallback: Action = next(
        (move for move in ranked if move not in ("double", "surrender")), "stand"
    )
    preferred = ranked[0] if ranked and gains[ranked[0]] > 0 else fallback
    return LETTERS[fallback] if preferred == fallback else LETTERS[preferred] + LETTERS[fallback]
