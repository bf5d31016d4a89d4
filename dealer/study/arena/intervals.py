"""Totals with 95% intervals, for each bot and for the gap between any two.

Bots that draw different cards soon play different rounds of a shoe, but each shoe starts alike
for all of them. So shoes are the paired samples, and are assumed to be independent. That misses
what a stack carries from shoe to shoe, so games replace shoes as samples once there are enough.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from dealer.odds.batches import compute_margin
from dealer.odds.par import ParFit, fit_par

MIN_GAME_SAMPLES = 20
COLUMN_COUNT = 8
DEALT, ROUNDS, WON, SKILL, PAR = range(5)
_FIT_COLUMNS = [ROUNDS, *range(PAR, COLUMN_COUNT)]
_METRIC_WEIGHTS = {"won": {WON: 1}, "skill": {SKILL: 1}, "luck": {WON: 1, SKILL: -1}}

type Metric = Literal["won", "skill", "luck", "adjusted"]
"""`adjusted` is skill less β times par, which has the same error as adjusted skill."""
type ShoeTotals = Mapping[int, Sequence[float]]
"""A bot's game: for each shoe, the rounds, the chips won and, if graded, the skill and par sums."""


class IntervalEstimator:
    """Keeps the sums of products of every two columns, so its size does not grow with the run."""

    def __init__(self, bot_count: int) -> None:
        self._game_count = 0
        self._totals = np.zeros((bot_count, COLUMN_COUNT))
        self._by_shoe = np.zeros((self._totals.size, self._totals.size))
        self._by_game = np.zeros_like(self._by_shoe)

    def add_game(self, bots: Mapping[int, ShoeTotals]) -> None:
        shoes = np.zeros((1 + max(map(max, bots.values())), *self._totals.shape))
        for bot_index, shoe_totals in bots.items():
            shoes[list(shoe_totals), bot_index, DEALT] = 1
            values = np.array(list(shoe_totals.values()))
            shoes[list(shoe_totals), bot_index, ROUNDS : ROUNDS + values.shape[1]] = values
        game = shoes.sum(axis=0)
        game[:, DEALT] = 1
        rows = shoes.reshape(len(shoes), -1)
        self._by_shoe += np.einsum("si,sj->ij", rows, rows)
        self._by_game += np.outer(game, game)
        self._totals += game
        self._game_count += 1

    def get_total(self, metric: Metric, bot_index: int) -> float:
        return float(
            sum(
                weight * self._totals[bot_index, column]
                for column, weight in self._get_weights(metric, bot_index).items()
            )
        )

    def fit_par(self, bot_index: int) -> ParFit:
        first_column, products = bot_index * COLUMN_COUNT, self._get_products()
        columns = [first_column + column for column in _FIT_COLUMNS]
        fit = fit_par(
            self._totals[bot_index, _FIT_COLUMNS].tolist(),
            products[np.ix_(columns, columns)].ravel().tolist(),
            int(products[first_column + DEALT, first_column + DEALT]),
        )
        return replace(fit, batches_per_degree=1) if products is self._by_game else fit

    def compute_margin(
        self, metric: Metric, bot_index: int, baseline_index: int | None = None
    ) -> float | None:
        """Return the margin of a bot's total, minus the total of `baseline_index` if given."""
        products = self._get_products()
        weights, own_column = (
            self._get_residual_weights(metric, bot_index),
            bot_index * COLUMN_COUNT + DEALT,
        )
        batches = products[own_column, own_column]
        if baseline_index is not None:
            baseline_column = baseline_index * COLUMN_COUNT + DEALT
            weights -= self._get_residual_weights(metric, baseline_index)
            batches += (
                products[baseline_column, baseline_column] - products[own_column, baseline_column]
            )
        sum_of_squares = float(weights @ products @ weights)
        return compute_margin(sum_of_squares, int(batches))

    def _get_products(self) -> NDArray[np.float64]:
        return self._by_game if self._game_count >= MIN_GAME_SAMPLES else self._by_shoe

    def _get_weights(self, metric: Metric, bot_index: int) -> Mapping[int, float]:
        if metric == "adjusted":
            return {SKILL: 1, PAR: self.fit_par(bot_index).slope - 1}
        return _METRIC_WEIGHTS[metric]

    def _get_residual_weights(self, metric: Metric, bot_index: int) -> NDArray[np.float64]:
        """Return weights that map a sample's columns to its metric minus its expected value."""
        weights = np.zeros_like(self._totals)
        for column, weight in self._get_weights(metric, bot_index).items():
            weights[bot_index, column] = weight
        weights[bot_index, ROUNDS] = (
            -self.get_total(metric, bot_index) / self._totals[bot_index, ROUNDS]
        )
        return weights.ravel()
