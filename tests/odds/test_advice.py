import msgspec
import pytest

from dealer import Rules
from dealer.errors import DealerError
from dealer.odds import price
from dealer.odds.advice import Advice, advise

H17 = Rules.preset("vegas-h17")


@pytest.mark.parametrize(
    ("hand", "up", "best", "cause"),
    [
        ([10, 6], 10, "surrender", "Standing wins 23% of the time and a hit busts 61%"),
        ([10, 6], 6, "stand", "The dealer busts 44% of the time and a hit busts 61%"),
        ([10, 2], 9, "hit", "The dealer is already ahead 85% of the time and a hit busts 31%"),
        ([6, 5], 6, "double", "one more card cannot bust you"),
        ([8, 8], 6, "split", "standing on 16 wins 44%"),
    ],
)
def test_the_reason_is_written_from_the_values(hand, up, best, cause):
    advice = advise(H17, hand, up)
    assert advice.best == best
    assert advice.values == price(H17, hand, up)
    first, second = sorted(advice.values.values(), reverse=True)[:2]
    assert list(advice.values.values())[:2] == [first, second]
    assert cause in advice.reason
    assert f"worth {first:+.3f} of your wager against {second:+.3f}" in advice.reason
    assert msgspec.json.decode(msgspec.json.encode(advice), type=Advice) == advice


def test_advice_is_limited_to_the_given_moves():
    advice = advise(H17, [10, 6], 10, legal=["hit", "stand", "split"])
    assert list(advice.values) == ["hit", "stand"]


def test_a_finished_hand_can_only_stand():
    assert "the only move, is worth +1.500" in advise(H17, [1, 10], 5).reason


def test_insurance_is_advised_before_the_peek():
    insurance_moves = ["insure", "decline"]
    assert advise(H17, [10, 6], 1, legal=insurance_moves).best == "decline"
    certain = advise(H17, [10, 6], 1, [0] * 9 + [5], legal=insurance_moves)
    assert (certain.best, certain.insurance, certain.chances.lose) == ("insure", 1, 1)
    assert advise(H17, [10, 6], 10).insurance is None
    with pytest.raises(DealerError, match="not offered"):
        advise(H17, [10, 6], 10, legal=insurance_moves)
