import numpy as np
import pytest
from msgspec.structs import replace

from dealer import Rules
from dealer.odds.ramp import Ramp, parse_ramp
from dealer.study import study
from dealer.study.simulation.optimal_ramp import fit_ramp


def test_a_ramp_applies_to_every_chart_unless_hi_lo_is_among_them():
    basic, mimic = study(["basic", "mimic"], ramp=[1, 5], rounds=10_000, seed=1)
    flat, hi_lo = study(["basic", "hi-lo"], ramp=[1, 5], rounds=10_000, seed=1)
    assert [result.ramp for result in (basic, mimic, flat)] == ["1,5", "1,5", None]
    assert replace(hi_lo, strategy="basic") == basic


def test_sitting_out_changes_no_card():
    seated, watching = study("basic", ramp=[[1, 1, 4], [0, 0, 4]], rounds=100_000, seed=1)
    assert [band.edge for band in watching.by_count] == [band.edge for band in seated.by_count]
    played = sum(band.rounds for band in seated.by_count if band.true_count >= 2)
    assert (watching.played_rate, watching.average_wager) == (played / 100_000, 4)


def test_derived_indices_raise_the_score():
    plain, indexed = study(indices=["none", "derived"], rounds=20_000_000, seed=1)
    assert indexed.win_per_100 - plain.win_per_100 > 2 * plain.stderr_per_100
    assert indexed.score > 1.2 * plain.score


def test_rules_are_named_after_their_presets():
    outcome = study(
        "mimic", ["vegas", Rules(decks=2), Rules(peek=True, surrender="none")], rounds=9
    )
    assert [result.rules_name for result in outcome] == ["vegas", "challenge", "custom"]


def test_the_optimal_ramp_scores_more_than_a_slowly_rising_one_of_the_same_spread():
    slow, optimal = study(ramp="1,1,2,2,3,3,12", optimal_ramp=True, spread=12, rounds=2e7, seed=1)
    units = parse_ramp(optimal.ramp).units
    assert (optimal.ramp_name, units[0], units[-1]) == ("optimal", 1, 12)
    assert optimal.score > slow.score


@pytest.mark.parametrize(
    ("spread", "bankroll", "expected"),
    [
        ((1, 50), 1000, Ramp((1, 10, 25, 25, 40), -1)),
        ((0, 12), 1000, Ramp((0, 10, 12), -1)),
        ((1, 50), 10, Ramp((1,))),
    ],
)
def test_wagers_are_kellys_within_the_spread_and_never_fall(spread, bankroll, expected):
    profits, squares = [0, -10, 10, 30, 20, 40, 0], [0, *[1000] * 5, 0]
    assert (
        fit_ramp(range(-2, 5), np.array([profits, squares], float), spread, bankroll, True)
        == expected
    )
