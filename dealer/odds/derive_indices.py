"""Index plays for any count and rules.

Each hand is priced on the mean shoe of several excesses (see `CountingSystem.compute_excess`).
Its gains are then averaged over the depths and running counts that give each count.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from dealer.game.cards import DECK, get_full_counts
from dealer.game.moves import HAND_ACTIONS, Action
from dealer.game.rules import MAX_DECKS, Rules
from dealer.odds.chart import LETTERS, UP_CARDS, get_row, get_total_row
from dealer.odds.counting import HI_LO, CountingSystem
from dealer.odds.derive import Cards, derive_chart, iter_reachable_hands
from dealer.odds.indices import HI_LO_INSURANCE, INDEXED_MOVES, INSURANCE, IndexPlay
from dealer.odds.query import compute_play_probability, shoe_without
from dealer.odds.ramp import create_default_ramp
from dealer.odds.values import insurance, price

type Floats = NDArray[np.float64]

MIN_GAIN = 1e-4
"""A play that wins fewer units in 100 rounds is left out."""
_MIN_PROBABILITY = 5e-4
"""Against one up card, a less probable hand of three or more cards is not priced."""
_PRICED_EXCESSES = np.array([-14, -7, -3, 0, 3, 7, 14])
_EXCESSES = np.linspace(-14, 14, 281)
"""Both are in Hi-Lo true counts. Values are interpolated from the first to the second."""
_DEPTH_COUNT = 40
_DEALT_FACE_UP = 3
_MAX_PRICED_CARDS = 4 * len(DECK)


@lru_cache(maxsize=64)
def derive_indices(rules: Rules, system: CountingSystem = HI_LO) -> tuple[IndexPlay, ...]:
    """Return the index plays, most valuable first, for a player with the default ramp."""
    model, chart = _CountModel(rules, system), derive_chart(rules)
    plays = [_derive_insurance(model)]
    for up in UP_CARDS:
        for (row, move), gains in _sum_gains(model, up).items():
            is_basic = LETTERS[move] in chart.get_cell(row, up)
            plays.append(model.select_play(row, up, move, gains, is_basic))
    return tuple(sorted(filter(None, plays), key=lambda play: -play.gain))


def get_default_plays(rules: Rules, system: CountingSystem) -> tuple[IndexPlay, ...]:
    """Return the play of a counter who has no other indices: insurance, if it ever pays."""
    play = HI_LO_INSURANCE if system == HI_LO else _derive_insurance(_CountModel(rules, system))
    return (play,) if play else ()


class _CountModel:
    """The distribution of the count, and the cards that it leaves."""

    def __init__(self, rules: Rules, system: CountingSystem) -> None:
        self.rules, self.system = rules, system
        shoe_size = rules.decks * len(DECK)
        self._priced_size = min(shoe_size - rules.cut / 2, 0.75 * shoe_size, _MAX_PRICED_CARDS)
        ramp = create_default_ramp(system, rules)
        units = np.array([ramp.get_units(count) for count in system.counts])
        self._weights = 100 * units[:, None] * self._compute_distribution(shoe_size)

    def _compute_distribution(self, shoe_size: int) -> Floats:
        """[count, excess]: the share of decisions, with a normal running count at each depth."""
        system, counts = self.system, self.system.counts
        shares = np.zeros((len(counts), len(_EXCESSES)))
        last_seen = min(self.rules.cut + _DEALT_FACE_UP, shoe_size - _DEALT_FACE_UP)
        for seen in np.linspace(_DEALT_FACE_UP, last_seen, _DEPTH_COUNT).round():
            unseen = shoe_size - seen
            mean = system.imbalance * (1 - unseen / len(DECK))
            deviation = np.sqrt(system.tag_variance * seen * unseen / (shoe_size - 1))
            running = np.arange(np.floor(mean - 6 * deviation), mean + 6 * deviation, system.step)
            density = np.exp(-(((running - mean) / deviation) ** 2) / 2)
            excesses = np.array([system.compute_excess(count, unseen) for count in running])
            columns = np.interp(excesses / system.scale, _EXCESSES, range(len(_EXCESSES)))
            rows = np.clip(system.normalize_count(running, unseen), counts[0], counts[-1])
            cells = (rows - counts[0]).astype(int), columns.round().astype(int)
            np.add.at(shares, cells, density / density.sum() / _DEPTH_COUNT)
        return shares

    def _compute_mean_shoes(self, visible: Cards) -> Floats:
        """[priced excess, value]: the unseen cards, by linear regression on their tags' sum."""
        pool, tags = np.array(shoe_without(self.rules, visible)), np.array(self.system.tags)
        shares = pool / pool.sum()
        centered = tags - shares @ tags
        mean_tags = (self.system.imbalance - self.system.scale * _PRICED_EXCESSES) / len(DECK)
        variance = shares @ centered**2
        tilts = np.outer(mean_tags - shares @ tags, centered / variance if variance else centered)
        shoes = self._priced_size * shares * (1 + tilts)
        return np.asarray(np.clip(shoes, 0, np.array(get_full_counts(MAX_DECKS)) - 1))

    def compute_curves(
        self, visible: Cards, evaluate: Callable[[list[int]], Sequence[float]]
    ) -> Floats:
        """[result of `evaluate`, excess].

        The solver takes whole cards, so each shoe is rounded, and the values are corrected for
        the rounding by the effect of adding one card of each value.
        """
        shoes = self._compute_mean_shoes(visible)
        rounded = shoes.round().astype(int)
        values = np.array([evaluate(shoe) for shoe in rounded.tolist()])
        middle = len(rounded) // 2
        neighbors = rounded[middle] + np.eye(rounded.shape[1], dtype=int)
        effects = np.array([evaluate(shoe) for shoe in neighbors.tolist()]) - values[middle]
        values += (shoes - rounded) @ effects
        return np.array([np.interp(_EXCESSES, _PRICED_EXCESSES, curve) for curve in values.T])

    def select_play(
        self, hand: str, up: int, move: Action, gains: Floats, is_basic: bool
    ) -> IndexPlay | None:
        """Return the best index, given what `move` gains in a round at each excess.

        Return None if always or never making the move does nearly as well.
        """
        by_count = self._weights @ gains
        below = np.cumsum(by_count)[:-1]
        total = by_count.sum()
        when: Literal[">=", "<"] = ">=" if (total - below).max() >= below.max() else "<"
        totals = total - below if when == ">=" else below
        if totals.max() - max(total, 0) < MIN_GAIN:
            return None
        index = self.system.counts[1 + int(totals.argmax())]
        gain = float(totals.max() - (total if is_basic else 0))
        return IndexPlay(hand, up, move, when, index, gain)


def _get_up_probability(up: int) -> float:
    return get_full_counts(1)[up - 1] / len(DECK)


def _derive_insurance(model: _CountModel) -> IndexPlay | None:
    if not model.rules.insurance:
        return None
    (curve,) = model.compute_curves((1,), lambda shoe: [insurance(model.rules, unseen=shoe)])
    return model.select_play(INSURANCE, 1, "insure", _get_up_probability(1) * curve, False)


def _sum_gains(model: _CountModel, up: int) -> dict[tuple[str, Action], Floats]:
    """By row and move, what the move gains in a round at each excess."""
    rules = model.rules
    share = _get_up_probability(up) * compute_play_probability(rules, up, shoe_without(rules, [up]))
    gains: dict[tuple[str, Action], Floats] = defaultdict(lambda: np.zeros(len(_EXCESSES)))
    for cards, probability, values in iter_reachable_hands(rules, up, HAND_ACTIONS):
        if "hit" in values and (len(cards) == 2 or probability >= _MIN_PROBABILITY):
            curves = model.compute_curves((*cards, up), partial(_list_values, rules, cards, up))
            for move, gain in _iter_move_gains(dict(zip(values, curves, strict=True))):
                is_pair_move = "split" in values and move in ("surrender", "split")
                row = get_row(cards) if is_pair_move else get_total_row(cards)
                gains[row, move] += share * probability * gain
    return gains


def _list_values(rules: Rules, cards: Cards, up: int, unseen: list[int]) -> list[float]:
    return list(price(rules, cards, up, unseen).values())


def _iter_move_gains(curves: dict[Action, Floats]) -> Iterator[tuple[Action, Floats]]:
    """Each move's gain over the best that comes after it, and 0 where an earlier one is made."""
    moves: list[Action] = [move for move in INDEXED_MOVES if move in curves]
    is_undecided = np.ones(len(_EXCESSES), bool)
    for position, move in enumerate(moves, 1):
        later = [curves["hit"], *(curves[other] for other in moves[position:])]
        gain = curves[move] - np.max(later, axis=0)
        yield move, gain * is_undecided
        is_undecided &= gain <= 0
