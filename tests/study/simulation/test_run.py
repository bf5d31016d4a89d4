import signal
import statistics
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest

from dealer import Rules
from dealer.errors import DealerError
from dealer.study import study
from dealer.study.simulation import runner
from dealer.study.simulation.strategies import CHART_FACTORIES
from harness.command import ROOT

CHART = ROOT / "tests/data/chart_vegas_h17.csv"


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(runner, "CHUNK_ROUNDS", 10_000)


def edges_increase_significantly(results):
    return all(b.edge - a.edge > 2 * (a.stderr + b.stderr) for a, b in pairwise(results))


# Edges from Hugues Hoppe's notebook (github.com/hhoppe/blackjack); the deviation from FreeBJ.
@pytest.mark.parametrize(("rules", "edge"), [("vegas", -0.00427), ("vegas-h17", -0.00556)])
def test_basic_strategy_has_the_published_edge(rules, edge):
    (result,) = study("basic", rules, rounds=50_000_000, seed=1)
    assert result.stderr < 0.0002
    assert result.edge == pytest.approx(edge, abs=3 * result.stderr)
    if rules == "vegas":
        assert result.deviation == pytest.approx(1.154, abs=0.001)


def test_each_built_in_strategy_beats_the_one_before():
    outcome = study(rounds=4_000_000, seed=1)
    assert [result.strategy for result in outcome] == list(CHART_FACTORIES)
    assert edges_increase_significantly(outcome)
    assert outcome[-2].edge < 0 < outcome[-1].edge


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("mimic", ["hit", "hit", "stand", "hit", "hit"]),
        ("hit-stand", ["stand", "hit", "stand", "stand", "hit"]),
        ("doubles", ["stand", "double", "stand", "stand", "hit"]),
        ("soft", ["stand", "double", "double", "stand", "hit"]),
        ("basic", ["stand", "double", "double", "split", "surrender"]),
    ],
)
def test_basic_strategy_is_built_up_in_steps(name, moves):
    chart = CHART_FACTORIES[name](Rules.preset("vegas-h17"))
    hands = [([10, 3], 6), ([6, 5], 6), ([1, 7], 6), ([8, 8], 6), ([10, 6], 10)]
    legal = ("hit", "stand", "double", "surrender", "split")
    assert [chart.move(cards, up, legal) for cards, up in hands] == moves


def test_the_counters_edge_grows_with_penetration_and_shrinks_with_decks():
    outcome = study("hi-lo", decks=[6, 2, 1], penetration=[0.6, 0.85], rounds=8_000_000, seed=1)
    assert [(result.decks, result.penetration) for result in outcome[:2]] == [(6, 0.6), (6, 0.85)]
    assert all(result.edge > 0 for result in outcome)
    assert all(edges_increase_significantly(outcome[first : first + 2]) for first in (0, 2, 4))
    assert edges_increase_significantly(outcome[0::2])
    assert edges_increase_significantly(outcome[1::2])
    bands = outcome[-1].by_count
    assert sum(band.rounds for band in bands) == 8_000_000
    assert edges_increase_significantly(bands[::10])


def test_the_standard_error_is_the_spread_of_independent_runs():
    (result,) = study("hi-lo", ramp=[1], rounds=1000, sessions=4000, seed=1)
    assert result.sessions.deviation / 1000 / 4000**0.5 == pytest.approx(result.stderr, rel=0.04)
    assert result.sessions.mean == pytest.approx(1000 * result.edge)


def test_the_risk_of_ruin_is_that_of_a_random_walk():
    (result,) = study("basic", rounds=1000, sessions=4000, bankroll=40, seed=1)
    walk = statistics.NormalDist(-4.27, 1.154 * 1000**0.5)
    mirrored = np.exp(2 * 4.27 * 40 / walk.variance) * (1 - walk.cdf(40))
    assert result.sessions.risk_of_ruin == pytest.approx(walk.cdf(-40) + mirrored, abs=0.03)


@pytest.mark.parametrize("size", [{"rounds": 123_457}, {"rounds": 77, "sessions": 1001}])
def test_a_seed_gives_the_same_result_for_any_jobs_and_any_other_strategies(small_chunks, size):
    (alone,) = study("hi-lo", seed="s", jobs=1, **size)
    assert alone.rounds == size["rounds"] * size.get("sessions", 1)
    assert study(["mimic", "hi-lo"], seed="s", jobs=5, **size)[1] == alone


def test_a_study_without_a_seed_reports_the_one_that_repeats_it():
    (first,), (second,) = study("mimic", rounds=9999), study("mimic", rounds=9999)
    assert first.by_count != second.by_count
    assert study("mimic", rounds=9999, seed=first.seed)[0] == first


def test_a_users_chart_plays_like_the_same_chart_built_in(tmp_path):
    rules = Rules.preset("vegas")
    path = tmp_path / "basic.csv"
    path.write_text(CHART_FACTORIES["basic"](rules).to_csv())
    built_in, from_file = study(["basic", path], rules, rounds=100_000, seed=1)
    assert from_file.strategy == "basic (2)"
    assert (from_file.edge, from_file.by_count) == (built_in.edge, built_in.by_count)


def test_ctrl_c_gives_results_so_far_that_a_shorter_study_repeats(small_chunks):
    def progress(done, total_rounds):
        assert total_rounds == 2 * 10**12
        if done == 50_000:
            signal.raise_signal(signal.SIGINT)

    outcome = study(["mimic", CHART], rounds=10**12, seed=1, progress=progress)
    assert outcome.stopped == "interrupted"
    assert [result.rounds for result in outcome] == [30_000, 20_000]
    assert outcome[1] == study(CHART, rounds=20_000, seed=1)[0]
    assert "Stopped early" in repr(outcome)


def test_memory_does_not_grow_with_rounds(small_chunks):
    held = []

    def progress(done, _):
        if done == 10_000:
            tracemalloc.start()
        held.append(tracemalloc.get_traced_memory()[0])

    try:
        study("mimic", rounds=10, sessions=500_000, jobs=1, seed=1, progress=progress)
    finally:
        tracemalloc.stop()
    assert len(held) == 500
    assert max(held) < 1_000_000  # The sessions alone would take 8 MB, and the tallies 20 MB.


def test_sweeps_take_numpy_arrays_and_rounds_take_floats():
    outcome = study("mimic", decks=np.arange(1, 3), penetration=np.float64(0.5), rounds=1e3)
    assert [(row["decks"], row["rounds"]) for row in outcome.rows()] == [(1, 1000), (2, 1000)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"strategies": "hilo"}, "did you mean hi-lo"),
        ({"strategies": []}, "1 to 500 combinations"),
        ({"decks": range(1, 9), "penetration": np.linspace(0.1, 1, 11)}, "got 528"),
        ({"rounds": 0}, "rounds must be a whole number"),
        ({"rounds": 1.5}, "rounds must be a whole number"),
        ({"rounds": 10**8, "sessions": 2}, "the rounds in each session"),
        ({"bankroll": float("nan")}, "bankroll"),
        ({"decks": [9]}, "decks must be"),
        ({"penetration": 75}, "penetration must be"),
        ({"ramp": [0]}, "ramp"),
    ],
)
def test_an_invalid_argument_is_refused_with_its_reason(arguments, message):
    with pytest.raises(DealerError, match=message):
        study(**arguments)


@pytest.mark.parametrize(
    ("arguments", "titles"),
    [
        ({"strategies": "mimic"}, ["mimic: edge by true count"]),
        ({"decks": [1, 2], "strategies": "mimic"}, ["Edge against decks"]),
        (
            {"penetration": [0.5, 0.7], "strategies": "mimic"},
            ["mimic: edge against penetration"],
        ),
        (
            {"strategies": ["mimic", CHART], "sessions": 5},
            ["Strategies compared", "Sessions of 1 round, bankroll 100"],
        ),
    ],
)
def test_the_plots_suit_what_the_study_varied(arguments, titles):
    figure = study(**arguments, rounds=1, seed=1).plot()
    assert [axes.get_title() for axes in figure.axes] == titles
