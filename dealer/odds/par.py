"""Adjusted skill: skill with the luck of the shoes removed, by a control variate.

Par is a round's skill for a perfect bot, and shortfall is par less the player's skill. The slope
of shortfall on par is 1 - β, so the field's mean par less the shortfall that the regression
predicts at that par equals `mean skill - β * (mean par - the field's mean par)`.
"""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from dealer.odds.batches import MIN_BATCH_COUNT, compute_margin, sum_products
from dealer.odds.scorecard import Grade

EDGE_TOLERANCE = 1e-4
"""The grader's edge is within this of the exact one, so the sign of a smaller edge is unknown."""
SIT_OUT_LOSS = 0.5
"""A round without a wager scores as the loss of this many minimum wagers, like a surrender."""
MIN_SHORTFALL_SHARE = 0.5
"""The adjustment leaves at least this share of a player's mean shortfall.

Far from the player's own mean par, a regression gives outlying rounds a negative weight, so a
deliberate mistake in one of them would otherwise lift the player above a perfect bot.
"""
SHOES_PER_DEGREE = 8
"""Most of a player's shortfall comes from a few rich shoes, so its variance is known less well than
the number of shoes suggests. This many count as one degree of freedom."""
_MIN_PAR_VARIANCE = 1e-12


class Estimate(Struct, frozen=True, gc=False):
    """A figure, and half the width of its 95% interval if that is known."""

    value: float
    margin: float | None


class ParFit(Struct, frozen=True, gc=False, array_like=True):
    """The least-squares line of one player's shortfall on their par, per round."""

    rounds: int
    batch_count: int
    mean_par: float
    mean_shortfall: float
    slope: float
    mean_variance: float
    """This and the next two are sandwich estimates over batches, for the mean and the slope."""
    covariance: float
    slope_variance: float
    batches_per_degree: int = SHOES_PER_DEGREE

    def predict_shortfall(self, par: float) -> Estimate:
        distance = par - self.mean_par
        variance = (
            self.mean_variance + 2 * distance * self.covariance + distance**2 * self.slope_variance
        )
        extra_count = (self.batch_count - MIN_BATCH_COUNT) // self.batches_per_degree
        margin = compute_margin(variance, MIN_BATCH_COUNT + extra_count)
        return Estimate(self.mean_shortfall + self.slope * distance, margin)


def get_par_wager(edge: float, min_wager: int, max_wager: int) -> int:
    return max_wager if edge > 0 else min_wager


def compute_par(grade: Grade, min_wager: int, max_wager: int, is_edge_known: bool = True) -> float:
    """Return the round's par. Where the sign of the edge is unknown, every wager is par."""
    wager = grade.wager
    if is_edge_known and abs(grade.edge) >= EDGE_TOLERANCE:
        wager = get_par_wager(grade.edge, min_wager, max_wager)
    return wager * (grade.edge + grade.seen / grade.wager)


def create_par_columns(par: float, skill: float) -> tuple[float, float, float, float]:
    """Return what one round adds to the sums that `fit_par` takes, after the count of rounds."""
    shortfall = par - skill
    return par, shortfall, par * par, par * shortfall


def fit_par(totals: Sequence[float], products: Sequence[float], batch_count: int) -> ParFit:
    """Fit the line to sums of `create_par_columns`, as a `BatchedSum` holds them."""
    rounds, par, shortfall, par_squares, par_shortfalls = totals
    mean_par, mean_shortfall = par / rounds, shortfall / rounds
    variation = par_squares - par * mean_par
    inverse = 1 / variation if variation > _MIN_PAR_VARIANCE * (rounds + par_squares) else 0
    slope = (par_shortfalls - par * mean_shortfall) * inverse
    intercept = mean_shortfall - slope * mean_par
    residual = (-intercept, -slope, 1, 0, 0)
    par_residual = (0, -intercept, 0, -slope, 1)
    mean_error = [weight / rounds for weight in residual]
    slope_error = [
        (second - mean_par * first) * inverse
        for first, second in zip(residual, par_residual, strict=True)
    ]
    return ParFit(
        int(rounds),
        batch_count,
        mean_par,
        mean_shortfall,
        slope,
        sum_products(products, mean_error, mean_error),
        sum_products(products, mean_error, slope_error),
        sum_products(products, slope_error, slope_error),
    )


def adjust_skills(fits: Mapping[int, ParFit], has_par: bool = True) -> dict[int, Estimate]:
    """Return each player's adjusted skill per 100 rounds. None is above the field's par.

    A margin leaves out the error of the field's par, which every player shares.

    Args:
        has_par: False where no maximum wager bounds skill, and every par was given as 0.
    """
    ordered = sorted(fits.items())
    round_count = sum(fit.rounds for _, fit in ordered)
    field_par = sum(fit.mean_par * fit.rounds / round_count for _, fit in ordered)
    estimates = {}
    for key, fit in ordered:
        predicted = fit.predict_shortfall(field_par)
        shortfall, margin = predicted.value, predicted.margin
        if has_par:
            shortfall = max(shortfall, MIN_SHORTFALL_SHARE * fit.mean_shortfall, 0)
        estimates[key] = Estimate(100 * (field_par - shortfall), margin and 100 * margin)
    return estimates
