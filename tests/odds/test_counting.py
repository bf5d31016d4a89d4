import pytest

from dealer import Rules
from dealer.errors import DealerError
from dealer.odds import shoe_without
from dealer.odds.counting import HI_LO, SYSTEMS, parse_system
from dealer.odds.ramp import HI_LO_RAMP, Ramp, create_default_ramp, parse_ramp
from dealer.odds.removal import compute_betting_correlation

VEGAS = Rules.preset("vegas")


def count_unseen(decks, *values):
    return shoe_without(Rules(decks=decks), values)


@pytest.mark.parametrize(
    ("seen", "count"), [((), 0), ((2, 3, 4, 5, 6), 5), ((7, 8, 9), 0), ((1, 10, 10), -3)]
)
def test_low_cards_raise_the_running_count_and_aces_and_tens_lower_it(seen, count):
    assert HI_LO.compute_running_count(count_unseen(6, *seen)) == count


def test_the_true_count_is_for_each_unseen_deck_and_rounds_down():
    assert HI_LO.compute_count(count_unseen(2, 2, 3, 4, 5, 6)) == 2  # 5 over 1.9 decks.
    assert HI_LO.compute_count(count_unseen(6, 10)) == -1
    assert SYSTEMS["halves"].compute_count(count_unseen(1, 5)) == 1  # 1.5 over 0.98 decks.


def test_an_unbalanced_system_goes_by_a_running_count_that_starts_below_zero():
    ko = SYSTEMS["ko"]
    assert [ko.compute_count(count_unseen(decks)) for decks in (1, 2, 6)] == [0, -4, -20]
    assert ko.compute_count(count_unseen(6, 7, 7, 10)) == -19
    assert [name for name, system in SYSTEMS.items() if not system.is_balanced] == ["ko"]


def test_betting_correlation_favours_finer_tags_and_counting_aces():
    correlations = {name: compute_betting_correlation(s, VEGAS) for name, s in SYSTEMS.items()}
    ranked = sorted(correlations, key=correlations.get)
    assert (ranked[:2], ranked[-1]) == (["hi-opt-2", "omega-2"], "halves")
    assert correlations["hi-lo"] == pytest.approx(0.965, abs=0.01)
    negated = parse_system([-tag / 2 for tag in HI_LO.tags])
    assert compute_betting_correlation(negated, VEGAS) == pytest.approx(-correlations["hi-lo"])


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("HiLo", "hi-lo"),
        ("Hi-Opt II", "hi-opt-2"),
        ("-1 +1 +1 +1 +1 +1 +1 0 0 -1", "ko"),
        ("-1,1/2,1,1,1.5,1,.5,0,-0.5,-1", "halves"),
        ([-1, 0, 0, 0, 1.0, 0, 0, 0, 0, 0], "[-1,0,0,0,1,0,0,0,0,0]"),
    ],
)
def test_a_system_is_a_name_or_ten_tags(source, name):
    assert parse_system(source).name == name
    assert parse_system(name) == parse_system(source)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("red-7", "unknown count"),
        ("1,2,3", "ten tags"),
        ("0,0,0,0,0,0,0,0,0,0", "all be equal"),
        ("-1,0.3,1,1,1,1,0,0,0,-1", "multiple of 0.5"),
        ("1,1,1,1,1,0,0,0,-1,-1", "ace's tag first"),
    ],
)
def test_invalid_tags_are_refused(source, message):
    with pytest.raises(DealerError, match=message):
        parse_system(source)


def test_a_ramp_starts_at_a_count_of_zero_and_holds_at_both_ends():
    assert list(map(parse_ramp([0, 3, 7]).get_units, (-9, 0, 1, 2, 30))) == [0, 0, 3, 7, 7]


@pytest.mark.parametrize("text", ["-2:0,1,3:8", "-2:0,1,1,1,1,8", "-2:0, -1:1, +3:8"])
def test_a_ramp_may_name_its_counts(text):
    assert parse_ramp(text) == parse_ramp(str(parse_ramp(text))) == Ramp((0, 1, 1, 1, 1, 8), -2)


@pytest.mark.parametrize("ramp", [[], [0, 0], [1, 2.5], [1, 1001], [-1], "2:1,1:2", "1,999:2"])
def test_a_ramp_that_cannot_be_wagered_is_refused(ramp):
    with pytest.raises(DealerError, match="ramp"):
        parse_ramp(ramp)


def test_the_default_ramp_follows_the_scale_of_the_system():
    assert create_default_ramp(HI_LO, VEGAS) == HI_LO_RAMP
    doubled = create_default_ramp(parse_system([2 * tag for tag in HI_LO.tags]), VEGAS)
    assert tuple(map(doubled.get_units, (0, 2, 4, 6, 8))) == HI_LO_RAMP.units
