import random

import pytest
from msgspec.structs import replace

from dealer import Rules
from dealer.odds import dealer_totals, edge, price
from tests.odds import reference_solver


def generate_rules(rng, **overrides):
    peek = rng.choice([True, False])
    boolean_fields = ("hit_soft_17", "double_after_split", "insurance", "stand_on_21")
    rules = Rules(
        decks=8,
        peek=peek,
        surrender=rng.choice(["none", "late" if peek else "early"]),
        blackjack_pays=rng.choice(["3:2", "6:5", "1:1"]),
        double_on=rng.choice(["any", "any", "9-11", "10-11"]),
        resplit_aces=rng.choice([True, False]),
        **{name: rng.choice([True, False]) for name in boolean_fields},
    )
    return replace(rules, **overrides)


def count_values(cards):
    return tuple(cards.count(value) for value in range(1, 11))


def generate_hand(rng):
    while True:
        cards = rng.choices(range(1, 11), k=rng.choice([2, 2, 3, 4]))
        if sum(cards) <= 21:
            return cards


@pytest.mark.parametrize("sizes", [range(1, 5), range(5, 14)], ids=["running out", "small"])
def test_hands_are_priced_as_by_dealing_out_every_card(sizes):
    rng = random.Random(1)
    for _ in range(100):
        rules, hand, up = (
            generate_rules(rng),
            generate_hand(rng),
            rng.choice([1, 10, *range(1, 11)]),
        )
        unseen = count_values([5, *rng.choices([*range(1, 11), 10], k=rng.choice(sizes) - 1)])
        reference = reference_solver.ReferenceSolver(rules, up)
        assert price(rules, hand, up, unseen) == pytest.approx(
            reference.price_hand(hand, unseen), abs=1e-11
        )
        outcomes = dict.fromkeys([17, 18, 19, 20, 21, 99, 22], 0)
        for weight, hole, stock in reference.list_scenarios(unseen):
            for outcome, chance in reference.compute_dealer_outcomes(
                reference_solver.add_card([up], hole), stock
            ).items():
                outcomes[outcome] += weight * chance
        totals = dealer_totals(rules, up, unseen)
        assert list(totals.values()) == pytest.approx(list(outcomes.values()), abs=1e-11)


def test_splits_are_priced_as_by_playing_each_hand_in_turn():
    rng = random.Random(2)
    for _ in range(40):
        rules = generate_rules(rng, max_hands=rng.choice([2, 3, 4, 4]))
        pair, up = rng.choice([1, 3, 5, 6, 7, 8, 9, 10]), rng.choice([1, 10, *range(1, 11)])
        others = rng.choices(rng.sample(range(1, 10), 2), k=4)
        unseen = count_values([10] * 11 + [9, *others] + [pair] * rng.randrange(5))
        reference = reference_solver.ReferenceSolver(rules, up).price_hand([pair, pair], unseen)
        assert price(rules, [pair, pair], up, unseen) == pytest.approx(reference, abs=1e-11)


@pytest.mark.parametrize(("pair", "up"), [(8, 6), (1, 6), (1, 10)])
@pytest.mark.parametrize(("hands", "waiting"), [(2, 0), (2, 1), (3, 0), (3, 2)])
def test_resplitting_accounts_for_the_resplits_that_waiting_hands_lose(hands, waiting, pair, up):
    rules = replace(Rules.preset("vegas"), resplit_aces=True)
    unseen = count_values([pair] * 5 + [10] * 10 + [3] * 2)
    reference, resplit_limit = reference_solver.ReferenceSolver(rules, up), rules.max_hands - hands
    with_split = reference.price_split(pair, unseen, waiting + 2, resplit_limit - 1)
    without = reference.price_split(pair, unseen, waiting, resplit_limit) if waiting else 0
    values = price(rules, [pair, pair], up, unseen, hands=hands, waiting=waiting)
    assert values["split"] == pytest.approx(with_split - without, abs=1e-11)


def test_the_edge_is_the_mean_of_every_deal():
    rng = random.Random(3)
    for _ in range(10):
        rules = generate_rules(rng)
        shoe = count_values([1, 10, *rng.choices([*range(1, 11), 10, 10], k=rng.randrange(2, 9))])
        assert edge(rules, shoe) == pytest.approx(
            reference_solver.compute_edge(rules, shoe), abs=1e-11
        )
    for _ in range(6):
        rules = generate_rules(rng, max_hands=rng.choice([2, 3, 4]))
        shoe = count_values([1] * 2 + [10] * 13 + [rng.choice([6, 7, 8, 9])] * 5)
        assert edge(rules, shoe) == pytest.approx(
            reference_solver.compute_edge(rules, shoe), abs=1e-11
        )
