import pytest

from dealer.bots import Move
from dealer.bots.house import house_bot
from dealer.errors import DealerError
from dealer.testing import make_view


def test_view_has_the_chosen_hand_its_legal_moves_and_the_unseen_cards():
    view = make_view(hand="TH 6S", up="TD", seen="5 5,5", wager=20)
    (hand,) = view.hands
    assert (hand.cards, hand.total, hand.wager, view.dealer) == (("TH", "6S"), 16, 20, ("TD",))
    assert view.legal == ("hit", "stand", "double", "surrender")
    assert view.shoe.unseen == (4, 4, 4, 4, 1, 3, 4, 4, 4, 14)
    assert house_bot("mimic")(view) == Move.hit()


@pytest.mark.parametrize(
    ("arguments", "legal"),
    [
        ({}, ("wager",)),
        ({"hand": "2, 3, 10", "up": "a"}, ("hit", "stand")),
        ({"hand": "8 8", "up": "A", "rules": "vegas"}, ("hit", "stand", "double", "split")),
        ({"hand": "8 8", "up": "6", "rules": "vegas", "chips": 5}, ("hit", "stand", "double")),
        (
            {"hand": "8 8", "up": "A", "rules": "vegas", "offer_insurance": True},
            ("insure", "decline"),
        ),
        (
            {"hand": "8 3", "up": "K", "rules": "vegas-h17", "after_split": True},
            ("hit", "stand", "double"),
        ),
    ],
)
def test_legal_moves_come_from_the_engine(arguments, legal):
    assert make_view(**arguments).legal == legal


def test_other_fields_can_be_set():
    view = make_view(round=28, rounds=30, max_wager=500)
    assert (view.round, view.rounds, view.max_wager) == (28, 30, 500)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hand": "TH TH", "up": "5"}, "no further TH"),
        ({"hand": "TH ZZ", "up": "5"}, "ZZ"),
        ({"hand": "TH 6S"}, "one up card"),
        ({"hand": "K Q 5", "up": "5"}, "ends by itself"),
        ({"hand": "A K", "up": "5", "rules": "vegas"}, "ends by itself"),
        ({"hand": "5 6", "up": "5", "offer_insurance": True}, "insurance needs"),
        ({"hand": "5 6", "up": "5", "after_split": True}, "no split"),
        ({"ruls": "vegas"}, "no field 'ruls'"),
    ],
)
def test_impossible_view_is_refused(arguments, message):
    with pytest.raises(DealerError, match=message):
        make_view(**arguments)
