import statistics

import numpy as np
import pytest

from dealer import Rules
from dealer.odds.counting import HI_LO
from dealer.study.simulation.cases import Case
from dealer.study.simulation.chunk import ChunkResult, Payoffs
from dealer.study.simulation.statistics import CaseTotals
from dealer.study.simulation.strategies import load_strategies


def create_totals(rounds, bankroll=100):
    """Each round is its true count, its wager, then its stake and net in tenths for each unit."""
    counts = HI_LO.counts
    round_counts = np.zeros((len(counts), 1, len(rounds)), np.int64)
    units = np.ones((len(counts), 1, 1), np.int64)
    for ending, (count, wager, *_) in enumerate(rounds):
        round_counts[counts.index(count), 0, ending] = 1
        units[counts.index(count)] = wager
    stakes, nets = np.array(rounds).T[2:, None]
    totals = CaseTotals(Payoffs(counts, units, stakes, nets), bankroll)
    totals.add_rounds(ChunkResult(0, round_counts, np.zeros((0, 2))))
    return totals


def compute_result(totals):
    return totals.compute_result(Case(*load_strategies(["mimic"]), "mine", Rules(), None), "seed")


def test_a_round_that_is_sat_out_counts_towards_score_but_not_towards_the_edge():
    rounds = [(-1, 0, 10, -10), (-1, 0, 10, -10), (1, 2, 10, -10), (1, 2, 20, 20)]
    result = compute_result(create_totals(rounds, bankroll=19))
    variance = statistics.variance([0, 0, -2, 4])
    assert (result.played_rate, result.average_wager, result.win_rate) == (0.5, 2, 0.5)
    assert (result.edge, result.win_per_100) == (0.5, 50)
    assert result.n0 == pytest.approx(variance / 0.5**2)
    assert result.score == pytest.approx(1e6 * 0.5**2 / variance)
    assert result.kelly_bankroll == pytest.approx(variance / 0.5)
    assert result.lifetime_ruin == pytest.approx(np.exp(-3))
    assert (result.by_count[0].wager, result.by_count[0].edge) == (0, -1)


def test_a_player_who_never_wagers_has_no_edge_and_no_score():
    result = compute_result(create_totals([(0, 0, 10, 10)] * 2))
    assert (result.edge, result.stderr, result.played_rate, result.score) == (0, None, 0, None)


def test_edges_and_rates_are_those_worked_out_by_hand():
    rounds = [(0, 1, 10, -10), (0, 1, 10, 15), (0, 1, 10, 0), (2, 4, 20, 20)]
    result = compute_result(create_totals(rounds))
    assert result.rounds == 4
    assert result.edge == pytest.approx(8.5 / 7)
    assert result.edge_on_staked == pytest.approx(8.5 / 11)
    assert result.average_wager == 1.75
    assert result.deviation == pytest.approx(statistics.stdev([-1, 1.5, 0, 8]))
    assert (result.win_rate, result.push_rate, result.loss_rate) == (0.5, 0.25, 0.25)
    level, high = result.by_count
    assert (level.true_count, level.rounds, level.wager) == (0, 3, 1)
    assert level.stderr == pytest.approx(statistics.stdev([-1, 1.5, 0]) / 3**0.5)
    assert (high.true_count, high.wager, high.edge, high.stderr) == (2, 4, 2, None)


def test_a_session_is_ruined_at_its_lowest_point_even_if_it_ends_ahead():
    totals = create_totals([(0, 1, 10, 10)] * 4, bankroll=5)
    for sessions in ([[30, -50], [-45, -45]], [[0, -20], [-70, -80]]):
        totals.add_sessions(ChunkResult(0, None, np.array(sessions)))
    sessions = compute_result(totals).sessions
    assert (sessions.count, sessions.risk_of_ruin, sessions.ahead) == (4, 0.5, 0.25)
    assert (sessions.worst, sessions.mean, sessions.best) == (-7, -2.125, 3)
    assert sessions.percentiles == {5: -7, 25: -7, 50: -4.5, 75: 0, 95: 3}
    assert sessions.histogram.start == -7
    assert sessions.histogram.counts == (1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1)
