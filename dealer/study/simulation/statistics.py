"""Accumulates chunk results as integers, and computes statistics from the totals."""

import math
from collections import Counter

import numpy as np

from dealer.game.money import TENTHS_PER_CHIP
from dealer.odds.removal import compute_betting_correlation
from dealer.study.simulation.cases import Case
from dealer.study.simulation.chunk import ChunkResult, Payoffs
from dealer.study.simulation.kernel import Array
from dealer.study.simulation.results import (
    DEFAULT_BANKROLL,
    CountResult,
    Histogram,
    Result,
    Sessions,
)

PERCENTILES = (5, 25, 50, 75, 95)
HISTOGRAM_BINS = 60
SCORE_SCALE = 1e6
"""SCORE is what 100 rounds win with a bankroll of 10,000 and wagers scaled to Kelly's."""


class CaseTotals:
    """The totals of one strategy under one set of rules, in constant memory."""

    def __init__(self, payoffs: Payoffs, bankroll: float | None) -> None:
        self._payoffs = payoffs
        self._given_bankroll = bankroll
        self._bankroll = bankroll or DEFAULT_BANKROLL
        self._round_counts = np.zeros((len(payoffs.counts), *payoffs.nets.shape), np.int64)
        self._session_nets: Counter[int] = Counter()
        self._ruin_count = 0

    @property
    def rounds(self) -> int:
        return int(self._round_counts.sum())

    def add_rounds(self, chunk_result: ChunkResult) -> None:
        self._round_counts += chunk_result.round_counts

    def add_sessions(self, chunk_result: ChunkResult) -> None:
        nets, lowest = chunk_result.sessions.T
        self._session_nets.update(nets.tolist())
        self._ruin_count += int(np.count_nonzero(-lowest / TENTHS_PER_CHIP >= self._bankroll))

    def sum_unit_profits(self) -> Array:
        """[2, band]: the sums of a one-unit wager's profits, and of their squares."""
        nets = self._payoffs.nets / TENTHS_PER_CHIP
        return np.array([np.tensordot(self._round_counts, nets**power) for power in (1, 2)])

    def compute_result(self, case: Case, seed: str) -> Result:
        round_counts, payoffs, counting = (
            self._round_counts.astype(float),
            self._payoffs,
            case.counting,
        )
        nets = payoffs.units * payoffs.nets / TENTHS_PER_CHIP
        stakes = payoffs.units * payoffs.stakes / TENTHS_PER_CHIP
        played_counts = round_counts * (payoffs.units > 0)
        edge, stderr = _compute_ratio(round_counts, nets, payoffs.units)
        edge_on_staked, stderr_on_staked = _compute_ratio(round_counts, nets, stakes)
        mean, deviation = _compute_mean(round_counts, nets), _compute_deviation(round_counts, nets)
        n0 = score = kelly_bankroll = lifetime_ruin = None
        if mean > 0 and deviation:
            n0, kelly_bankroll = (deviation / mean) ** 2, deviation**2 / mean
            score = SCORE_SCALE / n0
        if self._given_bankroll:
            lifetime_ruin = (
                math.exp(-2 * self._given_bankroll / kelly_bankroll) if kelly_bankroll else 1.0
            )
        return Result(
            strategy=case.strategy.name,
            rounds=self.rounds,
            edge=edge,
            stderr=stderr,
            edge_on_staked=edge_on_staked,
            stderr_on_staked=stderr_on_staked,
            deviation=deviation,
            average_wager=_compute_mean(played_counts, payoffs.units),
            win_rate=_compute_mean(played_counts, nets > 0),
            push_rate=_compute_mean(played_counts, nets == 0),
            loss_rate=_compute_mean(played_counts, nets < 0),
            decks=case.rules.decks,
            penetration=case.rules.penetration,
            seed=seed,
            rules=case.rules,
            by_count=self._summarize_counts(),
            sessions=self._summarize_sessions() if self._session_nets else None,
            rules_name=case.rules_name,
            count=case.system.name if counting else None,
            indices=counting.indices.name if counting else None,
            ramp=str(case.ramp) if counting else None,
            betting_correlation=(
                compute_betting_correlation(case.system, case.rules) if counting else None
            ),
            ramp_name=counting.ramp_name if counting else None,
            played_rate=float(played_counts.sum() / self.rounds),
            win_per_100=100 * mean,
            stderr_per_100=None if deviation is None else 100 * deviation / math.sqrt(self.rounds),
            n0=n0,
            score=score,
            kelly_bankroll=kelly_bankroll,
            lifetime_ruin=lifetime_ruin,
        )

    def _summarize_counts(self) -> tuple[CountResult, ...]:
        payoffs = self._payoffs
        bands = zip(payoffs.counts, self._round_counts, payoffs.units, strict=True)
        return tuple(
            CountResult(
                count,
                int(round_counts.sum()),
                units.item(),
                *_compute_ratio(round_counts, payoffs.nets, np.array(TENTHS_PER_CHIP)),
            )
            for count, round_counts, units in bands
            if round_counts.any()
        )

    def _summarize_sessions(self) -> Sessions:
        tenths, counts = np.array(sorted(self._session_nets.items())).T
        nets, count = tenths / TENTHS_PER_CHIP, int(counts.sum())
        percentiles = np.percentile(nets, PERCENTILES, weights=counts, method="inverted_cdf")
        return Sessions(
            count=count,
            rounds=self.rounds // count,
            mean=_compute_mean(counts, nets),
            deviation=_compute_deviation(counts, nets),
            ahead=_compute_mean(counts, nets > 0),
            worst=float(nets[0]),
            percentiles=dict(zip(PERCENTILES, percentiles.tolist(), strict=True)),
            best=float(nets[-1]),
            bankroll=self._bankroll,
            risk_of_ruin=self._ruin_count / count,
            histogram=_compute_histogram(counts, nets),
        )


def _compute_mean(counts: Array, values: Array) -> float:
    """Return the mean of `values`, which are broadcast to `counts`, or 0 if there are none."""
    return float((counts * values).sum() / max(counts.sum(), 1))


def _compute_deviation(counts: Array, values: Array) -> float | None:
    size = int(counts.sum())
    if size < 2:
        return None
    return math.sqrt(
        _compute_mean(counts, (values - _compute_mean(counts, values)) ** 2) * size / (size - 1)
    )


def _compute_ratio(counts: Array, nets: Array, outlays: Array) -> tuple[float, float | None]:
    """Profit over outlay, and its standard error by the delta method."""
    outlay = _compute_mean(counts, outlays)
    if not outlay:
        return 0.0, None
    edge = _compute_mean(counts, nets) / outlay
    deviation = _compute_deviation(counts, nets - edge * outlays)
    return edge, None if deviation is None else deviation / outlay / math.sqrt(counts.sum())


def _compute_histogram(counts: Array, nets: Array) -> Histogram:
    """Bins are whole units wide, so that each holds as many possible results as the next."""
    start = math.floor(nets[0])
    width = int(nets[-1] - start) // HISTOGRAM_BINS + 1
    bins = np.bincount(((nets - start) // width).astype(int), weights=counts)
    return Histogram(start, width, tuple(bins.astype(int).tolist()))
