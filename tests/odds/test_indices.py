import pytest

from dealer import Rules
from dealer.odds.counting import HI_LO, parse_system
from dealer.odds.derive import derive_chart
from dealer.odds.derive_indices import derive_indices, get_default_plays
from dealer.odds.indices import IndexPlay, apply_indices

VEGAS = Rules.preset("vegas")
# Don Schlesinger's Illustrious 18, as listed in github.com/TimMarder/illustrious-18-trainer.
ILLUSTRIOUS_18 = {
    ("insurance", 1, "insure"): 3,
    ("hard 16", 10, "stand"): 0,
    ("hard 15", 10, "stand"): 4,
    ("pair 10", 5, "split"): 5,
    ("pair 10", 6, "split"): 4,
    ("hard 10", 10, "double"): 4,
    ("hard 12", 3, "stand"): 2,
    ("hard 12", 2, "stand"): 3,
    ("hard 11", 1, "double"): 1,
    ("hard 9", 2, "double"): 1,
    ("hard 10", 1, "double"): 4,
    ("hard 9", 7, "double"): 3,
    ("hard 16", 9, "stand"): 5,
    ("hard 13", 2, "stand"): -1,
    ("hard 12", 4, "stand"): 0,
    ("hard 12", 5, "stand"): -1,
    ("hard 12", 6, "stand"): -1,
    ("hard 13", 3, "stand"): -2,
}


def test_hi_lo_indices_are_within_one_of_the_illustrious_18():
    plays = derive_indices(VEGAS, HI_LO)
    indices = {(play.hand, play.up, play.move): play.index for play in plays if play.when == ">="}
    assert {cell: indices[cell] for cell in ILLUSTRIOUS_18} == pytest.approx(ILLUSTRIOUS_18, abs=1)
    assert list(indices)[:2] == list(ILLUSTRIOUS_18)[:2]
    assert [play.gain for play in plays] == sorted((play.gain for play in plays), reverse=True)


def test_negated_tags_insure_at_low_counts():
    (play,) = get_default_plays(VEGAS, parse_system([-tag for tag in HI_LO.tags]))
    assert play.when == "<"
    assert play.index in (-3, -2)


@pytest.mark.parametrize(
    ("play", "row", "below", "above"),
    [
        (("hard 16", 10, "stand"), "hard 16", "XH", "XS"),
        (("hard 16", 10, "surrender"), "hard 16", "H", "XH"),
        (("hard 16", 10, "surrender"), "pair 8", "P", "P"),
        (("hard 10", 10, "double"), "pair 5", "H", "DH"),
        (("soft 19", 6, "double"), "soft 19", "S", "DS"),
        (("pair 10", 6, "split"), "pair 10", "S", "P"),
        (("pair 9", 2, "split"), "pair 9", "S", "P"),
        (("pair 8", 1, "surrender"), "pair 8", "P", "XP"),
    ],
)
def test_an_index_switches_one_move_of_a_cell(play, row, below, above):
    chart, plays = derive_chart(Rules.preset("vegas-h17")), [IndexPlay(*play, ">=", 2)]
    cells = [apply_indices(chart, plays, count).get_cell(row, play[1]) for count in (1, 2)]
    assert cells == [below, above]
