import msgspec
import pytest

from dealer import Rules
from dealer.errors import DealerError


def test_an_omitted_field_has_its_challenge_value():
    assert Rules() == Rules.preset("challenge")
    assert (Rules(decks=2).surrender, Rules(decks=2).name) == ("early", "custom")


def test_json_has_the_newer_rules_only_when_they_are_set():
    fields = msgspec.to_builtins(msgspec.json.decode(b'{"double_on": "any"}', type=Rules))
    assert set(Rules.__struct_fields__) - set(fields) == {"double_on", "resplit_aces"}
    assert "double_on" not in msgspec.to_builtins(Rules(double_on="ANY".lower()))
    variant = Rules(double_on="9-11", resplit_aces=True)
    assert msgspec.json.decode(msgspec.json.encode(variant), type=Rules) == variant


def test_the_cut_is_a_whole_number_of_cards():
    assert (Rules().cut, Rules.preset("vegas").cut) == (33, 234)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"peek": True}, "early surrender goes with no peek"),
        ({"surrender": "late"}, "late surrender comes after the peek"),
        ({"decks": 9}, "decks must be"),
        ({"decks": 1.5}, "decks must be"),
        ({"max_hands": 0}, "max_hands must be"),
        ({"penetration": 75}, "penetration must be between 0 and 1, got 75"),
        ({"penetration": float("nan")}, "penetration must be"),
        ({"blackjack_pays": "2:1"}, "3:2, 6:5, 1:1"),
        ({"double_on": "11"}, "double_on must be one of any, 9-11, 10-11"),
        ({"insurance": "no"}, "insurance must be true or false, got 'no'"),
    ],
)
def test_invalid_rules_are_rejected_with_the_reason(fields, reason):
    with pytest.raises(DealerError, match=reason):
        Rules(**fields)


def test_an_unknown_preset_lists_the_known_ones():
    with pytest.raises(DealerError, match="challenge, vegas, vegas-h17"):
        Rules.preset("reno")
