import itertools
import sys

import pytest

from dealer.bots import Move
from dealer.bots.errors import BotError
from dealer.bots.house import house_bot
from dealer.study.arena.games import summarize_game
from tests.bots.support import create_game, play_rounds


def create_standing_bot(wager):
    return lambda view: Move.wager(wager(view)) if "wager" in view.legal else Move.stand()


def test_a_bot_that_goes_broke_gets_a_new_stack_and_the_same_cards_as_one_that_does_not():
    max_wager_records = play_rounds(create_standing_bot(lambda view: view.max_wager), rounds=100)
    min_wager_records = play_rounds(create_standing_bot(lambda view: 5), rounds=100)
    assert [(r.round, r.cards) for r in max_wager_records] == [
        (r.round, r.cards) for r in min_wager_records
    ]
    results = [record.players[0] for record in max_wager_records]
    after_broke = [after.wager for before, after in itertools.pairwise(results) if before.chips < 5]
    assert len(after_broke) > 20
    assert set(after_broke) == {1000}
    game_result = summarize_game(0, create_game(), max_wager_records)
    assert game_result.rebuy_count == sum(result.chips < 5 for result in results)
    assert sum(game_result.tenths_by_shoe.values()) == 10 * sum(result.net for result in results)
    assert sum(game_result.rounds_by_shoe.values()) == 100


def test_bots_that_draw_differently_still_start_each_shoe_alike():
    def get_first_cards(name):
        records = play_rounds(house_bot(name), rounds=60)
        return {record.shoe: record.cards[:4] for record in reversed(records)}

    mimic, random = get_first_cards("mimic"), get_first_cards("random")
    assert all(mimic[shoe] == random[shoe] for shoe in range(8))


@pytest.mark.parametrize(
    ("move", "summary"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (sys.exit, "raised SystemExit"),
        (Move.split, "returned Move.split(), which is illegal: these rules have no split"),
        (lambda: None, "returned None, which is illegal: return a move, such as"),
    ],
    ids=range(4),
)
def test_a_bot_error_names_the_hand_that_caused_it(move, summary):
    with pytest.raises(BotError) as error:
        play_rounds(lambda view: Move.wager(5) if "wager" in view.legal else move())
    assert error.value.summary.startswith(summary)
    assert error.value.details[:2] == (
        "Round 1, with 1000 chips: JC 2C (hard 12) v KD, wager 5",
        "Legal: hit, stand, double, surrender",
    )
