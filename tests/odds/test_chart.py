import pickle

import pytest

from dealer import Rules
from dealer.errors import DealerError
from dealer.odds.chart import Chart
from dealer.odds.derive import derive_chart

H17 = Rules.preset("vegas-h17")
ALL_ACTIONS = ("hit", "stand", "double", "surrender", "split")


@pytest.mark.parametrize(
    ("cards", "up", "legal", "move"),
    [
        ([8, 8], 1, ALL_ACTIONS, "surrender"),
        ([8, 8], 1, ("hit", "stand", "split"), "split"),
        ([8, 8], 1, ("hit", "stand"), "hit"),
        ([8, 8], 6, ("hit", "stand"), "stand"),
        ([1, 1], 6, ("hit", "stand", "double"), "double"),
        ([1, 7], 6, ALL_ACTIONS, "double"),
        ([1, 4, 3], 6, ("hit", "stand"), "stand"),
        ([5, 1, 1, 5], 2, ("hit", "stand"), "hit"),
        ([10, 10], 1, ("insure", "decline"), "decline"),
    ],
)
def test_a_chart_gives_its_first_legal_move(cards, up, legal, move):
    assert pickle.loads(pickle.dumps(derive_chart(H17))).move(cards, up, legal) == move


def test_a_single_deck_chart_has_the_published_exceptions():
    chart = derive_chart(Rules(hit_soft_17=False, peek=True, surrender="none", max_hands=4))
    assert chart.get_cell("pair 7", 10) == "S"
    assert chart.get_cell("hard 8", 6) == "DH"
    assert chart.get_cell("soft 18", 1) == "S"


def test_an_excluded_move_is_neither_charted_nor_used_in_pricing():
    chart = derive_chart(H17, without=["surrender", "double"])
    assert {cell for row in chart.cells.values() for cell in row} == {"H", "S", "P"}
    assert (derive_chart(H17).get_cell("pair 4", 5), chart.get_cell("pair 4", 5)) == ("P", "H")
    with pytest.raises(DealerError, match="only surrender, double and split"):
        derive_chart(H17, without=["hit"])


@pytest.mark.parametrize(
    ("change", "expected_message"),
    [
        ({"hard 3": ("H",) * 10}, "no row 'hard 3'"),
        ({"hard 9": ("H",) * 9}, "needs a row 'hard 9'"),
        ({"hard 9": ("P",) * 10}, "hard 9 against 2 is 'P'"),
        ({"pair 5": ("D",) * 10}, "pair 5 against 2 is 'D'"),
    ],
)
def test_a_chart_that_could_leave_a_hand_without_a_move_is_refused(change, expected_message):
    with pytest.raises(DealerError, match=expected_message):
        Chart(derive_chart(H17).cells | change)
