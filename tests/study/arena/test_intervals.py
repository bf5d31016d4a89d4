import numpy as np
import pytest

from dealer.odds.batches import BatchedSum
from dealer.study.arena.intervals import MIN_GAME_SAMPLES, IntervalEstimator

TRIALS = 400


def create_correlated_shoes(generator, shoes=30):
    """Two equal bots. One plays 5 rounds a shoe and the other 6, so it ends sooner."""
    luck = generator.normal(0, 3, shoes)
    return {
        bot_index: {
            shoe: (rounds, rounds * 2 + luck[shoe] + generator.normal(), 0)
            for shoe in range(shoes * 5 // rounds)
        }
        for bot_index, rounds in enumerate((5, 6))
    }


def test_intervals_have_95_percent_coverage_and_pairing_narrows_them():
    generator, own, gaps, narrower = np.random.default_rng(1), [], [], []
    for _ in range(TRIALS):
        estimator = IntervalEstimator(2)
        estimator.add_game(create_correlated_shoes(generator))
        estimator.add_game(create_correlated_shoes(generator))
        gap, margin = (
            estimator.get_total("won", 0) - estimator.get_total("won", 1),
            estimator.compute_margin("won", 0, baseline_index=1),
        )
        own.append(abs(estimator.get_total("won", 0) - 600) < estimator.compute_margin("won", 0))
        gaps.append(abs(gap) < margin)
        narrower.append(
            margin
            / np.hypot(estimator.compute_margin("won", 0), estimator.compute_margin("won", 1))
        )
    assert np.mean(own) == pytest.approx(0.95, abs=0.03)
    assert np.mean(gaps) == pytest.approx(0.95, abs=0.03)
    assert np.mean(narrower) < 0.5


def test_with_enough_games_what_carries_from_shoe_to_shoe_is_counted():
    generator, held = np.random.default_rng(1), []
    for _ in range(TRIALS):
        estimator = IntervalEstimator(1)
        for level in generator.normal(size=MIN_GAME_SAMPLES):
            estimator.add_game({0: dict.fromkeys(range(10), (5, 0, level))})
        held.append(abs(estimator.get_total("skill", 0)) < estimator.compute_margin("skill", 0))
    assert np.mean(held) == pytest.approx(0.95, abs=0.03)


def test_one_games_margins_are_those_of_the_standings():
    shoes = {0: (2, 5, 1.5), 1: (1, -5, 0.25), 2: (3, 10, -2), 4: (1, 0, 1)}
    estimator, luck = IntervalEstimator(1), BatchedSum()
    estimator.add_game({0: shoes})
    for shoe, (rounds, won, skill) in shoes.items():
        for _ in range(rounds):
            luck.add((won - skill) / rounds, batch=shoe)
    assert estimator.get_total("luck", 0) == pytest.approx(luck.total)
    assert estimator.compute_margin("luck", 0) == pytest.approx(luck.margin)


def test_two_shoes_are_too_few_for_a_margin():
    estimator = IntervalEstimator(2)
    estimator.add_game({bot_index: {0: (5, bot_index, 0), 1: (5, 2, 0)} for bot_index in range(2)})
    assert (
        estimator.compute_margin("won", 0)
        is estimator.compute_margin("won", 0, baseline_index=1)
        is None
    )
