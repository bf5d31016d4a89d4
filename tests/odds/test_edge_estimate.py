import random
import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from dealer import Rules
from dealer.game.moves import Move
from dealer.game.rules import PRESETS, TableLimits
from dealer.game.shuffle import create_shuffle
from dealer.game.table import Table
from dealer.odds import edge
from dealer.odds.edge_estimate import estimate_edge
from tests.odds.test_against_brute_force import count_values, generate_rules


def sample_played_shoes(rules, rng, shoe_count):
    """Return unseen counts from before the deal, at a table that plays random moves."""
    limits = TableLimits(chips=10**6, rounds=300)
    table = Table.create(rules, limits, create_shuffle(str(rng.random())), "ab")
    shoes = {}
    while seat := table.actor:
        is_wager = table.phase == "wager"
        if is_wager:
            shoes[tuple(table.shoe.unseen)] = None
        table.play_move(seat, Move.wager(5) if is_wager else Move(rng.choice(table.legal)))
    return rng.sample(list(shoes), shoe_count)


def generate_deeply_dealt_rules(rng):
    return generate_rules(
        rng,
        decks=rng.choice([1, 1, 2, 2, 4, 8]),
        max_hands=rng.choice([1, 2, 3, 4, 4]),
        penetration=rng.choice([0.7, 0.9, 1]),
    )


def compute_errors(rules, shoes):
    return [abs(estimate_edge(rules, shoe) - edge(rules, shoe)) for shoe in shoes]


@pytest.mark.parametrize("seed", [*PRESETS, *range(10)])
def test_error_on_played_shoes_is_within_bounds(seed):
    rng = random.Random(seed)
    rules = PRESETS.get(seed) or generate_deeply_dealt_rules(rng)
    errors = compute_errors(rules, sample_played_shoes(rules, rng, 15))
    assert 0 < max(errors) < 1e-4
    assert statistics.fmean(errors) < 1e-5


def test_error_on_skewed_shoes_is_within_bounds():
    rng = random.Random("skewed")
    for _ in range(100):
        rules, weights = generate_deeply_dealt_rules(rng), [rng.random() ** 2 for _ in range(10)]
        shoe = count_values(rng.choices(range(1, 11), weights, k=rng.randint(15, 32)))
        assert estimate_edge(rules, shoe) == pytest.approx(edge(rules, shoe), abs=1e-4), shoe


@pytest.mark.parametrize("shoe", [(24,) * 9 + (96,), (1,) * 9 + (10,), (12, 12, 6) + (0,) * 7])
def test_fresh_shoe_and_shoes_that_may_run_out_are_exact(shoe):
    assert estimate_edge(PRESETS["vegas"], shoe) == edge(PRESETS["vegas"], shoe)


def test_estimate_does_not_depend_on_earlier_or_concurrent_calls():
    rules = Rules.preset("vegas-h17")
    shoes = sample_played_shoes(rules, random.Random("order"), 20)
    expected = [estimate_edge(rules, shoe) for shoe in shoes]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(partial(estimate_edge, rules), shoes[::-1])) == expected[::-1]
