import json

import numpy as np
import pytest
from msgspec.structs import replace

from dealer import Rules
from dealer.errors import DealerError
from dealer.odds import chances, dealer_totals, edge, insurance, price, shoe_without
from harness.command import ROOT

CHALLENGE, VEGAS, H17 = map(Rules.preset, ("challenge", "vegas", "vegas-h17"))
TENS = [0] * 9 + [8]


def test_every_reference_hand_agrees():
    cases = json.loads((ROOT / "tests/data/hand_values.json").read_text())
    assert len(cases) == 400
    for case in cases:
        values = price(Rules(**case["rules"]), case["hand"], case["up"], case["unseen"])
        assert values.pop("surrender", -0.5) == -0.5
        if "split_range" in case:
            low, high = case["split_range"]
            assert low - 1e-9 <= values.pop("split") <= high + 1e-9, case
        assert values == pytest.approx(case["values"], abs=1e-9), case


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (CHALLENGE, 0.000903188),
        (VEGAS, -0.004028702),
        (replace(VEGAS, max_hands=1), -0.009714136),
        (H17, -0.005271915),
        (replace(H17, decks=4), -0.004751074),
    ],
)
def test_a_fresh_shoe_has_the_known_edge(rules, expected):
    assert edge(rules) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"double_on": "9-11"}, -0.006331343),
        ({"double_on": "10-11"}, -0.007276893),
        ({"resplit_aces": True}, -0.004590014),
    ],
)
def test_rule_variants_have_the_known_edge(change, expected):
    """The edges are from Eric Farmer's analyser, github.com/possibly-wrong/blackjack."""
    assert edge(replace(H17, **change)) == pytest.approx(expected, abs=2e-5)


def test_a_shoe_too_short_to_deal_from_has_a_fresh_shoes_edge():
    assert edge(VEGAS, [0] * 9 + [3]) == edge(VEGAS)


def test_unseen_defaults_to_a_full_shoe_less_the_cards_given():
    unseen = np.array([24, 24, 24, 24, 24, 23, 24, 24, 24, 94])
    assert price(VEGAS, [10, 6], 10) == price(VEGAS, np.array([6, 10]), np.int64(10), unseen)


@pytest.mark.parametrize(
    ("rules", "hand", "hands", "moves"),
    [
        (H17, [8, 8], 1, "hit stand double surrender split"),
        (H17, [8, 8], 3, "hit stand double split"),
        (H17, [8, 8], 4, "hit stand double"),
        (replace(H17, double_after_split=False), [8, 3], 2, "hit stand"),
        (H17, [1, 1], 2, "stand"),
        (H17, [8, 1], 2, "hit stand double"),
        (H17, [8, 2, 3], 1, "hit stand"),
        (H17, [1, 10], 1, "stand"),
        (CHALLENGE, [1, 10], 1, "hit stand double surrender"),
    ],
)
def test_only_legal_moves_are_priced(rules, hand, hands, moves):
    assert list(price(rules, hand, 6, hands=hands)) == moves.split()


def test_a_split_hand_is_never_a_natural():
    assert price(VEGAS, [10, 1], 9, TENS) == {"stand": 1.5}
    assert price(VEGAS, [10, 1], 9, TENS, hands=2) == {"stand": 1}


def test_insurance_pays_only_when_over_a_third_of_the_cards_are_tens():
    assert insurance(VEGAS, [10, 10]) == pytest.approx(94 / 309 - 215 / 309 / 2)
    assert insurance(VEGAS, unseen=[0] * 8 + [2, 1]) == 0
    assert insurance(VEGAS, unseen=TENS) == 1


def test_chances_are_conditional_on_the_peek():
    unseen = [0, 0, 0, 0, 1, 0, 0, 0, 1, 2]
    peeked, unpeeked = chances(VEGAS, [10, 6], 1, unseen), chances(CHALLENGE, [10, 6], 1, unseen)
    assert (peeked.bust, peeked.dealer_ahead) == pytest.approx((5 / 6, 1 / 2))
    assert (unpeeked.bust, unpeeked.dealer_ahead) == pytest.approx((3 / 4, 3 / 4))
    assert dealer_totals(CHALLENGE, 1, unseen)["blackjack"] == pytest.approx(1 / 2)


@pytest.mark.parametrize("rules", [CHALLENGE, VEGAS])
@pytest.mark.parametrize("hand", [[10, 4], [10, 8], [7, 7, 7]])
def test_the_chances_on_standing_add_up_to_its_value(rules, hand):
    hand_chances = chances(rules, hand, 10)
    assert hand_chances.win + hand_chances.push + hand_chances.lose == pytest.approx(1)
    assert hand_chances.win - hand_chances.lose == pytest.approx(price(rules, hand, 10)["stand"])


@pytest.mark.parametrize(
    ("arguments", "options", "expected_message"),
    [
        (([10, 10, 5], 6), {}, "bust at 25"),
        (([10], 6), {}, "at least two cards"),
        (([11, 2], 6), {}, "from 1"),
        (([9, 2], 0), {}, "from 1"),
        ((["A", 2], 6), {}, "whole numbers"),
        (([9, 2], 6.5), {}, "whole numbers"),
        (([9, 2], 6, [4] * 9), {}, "ten counts"),
        (([9, 2], 6, [4] * 9 + [-1]), {}, "ten counts"),
        (([9, 2], 6, dict.fromkeys(range(1, 11), 4)), {}, "must be a list, got a dict"),
        (([9, 2], 6, [0] * 10), {}, "at least one card"),
        (([9, 2], 6, [10**30] * 10), {}, "8 decks"),
        (([9, 2], 1, TENS), {}, "the peek ends the round"),
        (([9, 2], 6), {"hands": 5}, "from 1 to 4"),
        (([9, 9], 6), {"hands": 2, "waiting": 2}, "waiting"),
        (([9, 2], 6), {"legal": ["split"]}, "can only"),
    ],
)
def test_invalid_arguments_are_rejected_with_the_reason(arguments, options, expected_message):
    with pytest.raises(DealerError, match=expected_message):
        price(VEGAS, *arguments, **options)


def test_removing_more_cards_than_the_shoe_holds_is_rejected():
    with pytest.raises(DealerError, match="5 cards of value A, but a 1-deck shoe holds 4"):
        shoe_without(CHALLENGE, [1] * 5)


def test_rules_are_not_given_by_name():
    with pytest.raises(DealerError, match=r"Rules\.preset"):
        edge("vegas")
