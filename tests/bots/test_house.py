import subprocess
import sys

import pytest

from dealer.bots import Move
from dealer.bots.house import HOUSE_BOT_NAMES, house_bot
from dealer.game.view import create_view
from tests.bots.support import play_rounds
from tests.support import create_stacked_table, play_moves


def get_house_move(name, ranks, rules="challenge"):
    table = play_moves(create_stacked_table(ranks, rules), 5)
    return house_bot(name)(create_view(table, table.actor))


@pytest.mark.parametrize("rules", ["challenge", "vegas-h17"])
@pytest.mark.parametrize("name", HOUSE_BOT_NAMES)
def test_house_bots_play_legally_on_a_short_stack_and_only_the_counter_raises(name, rules):
    records = play_rounds(house_bot(name), rules=rules, rounds=200, chips=30)
    wagers = {record.players[0].wager for record in records}
    assert min(wagers) == 5
    assert (max(wagers) > 5) == (name == "counter")


def test_the_counter_wagers_by_the_system_that_it_is_given():
    table = play_moves(create_stacked_table("7 7 7 7 8"), 5, "stand")
    view = create_view(table, table.actor)
    wagers = [house_bot("counter", count=count)(view).amount for count in ("hi-lo", "ko")]
    assert wagers == [5, 40]


def test_mimic_follows_the_dealers_rule_for_soft_17():
    assert get_house_move("mimic", "A 9 6 5") == Move.hit()
    assert get_house_move("mimic", "A 9 6 5", "vegas") == Move.stand()


def test_basic_follows_the_chart_for_the_tables_rules():
    assert get_house_move("basic", "T 9 6 T") == Move.surrender()
    assert get_house_move("basic", "8 9 8 6", "vegas-h17") == Move.split()


def test_perfect_goes_by_the_cards_and_basic_by_their_total():
    assert get_house_move("basic", "T 9 2 4") == Move.stand()
    assert get_house_move("perfect", "T 9 2 4") == Move.hit()


def test_random_tries_every_move_and_repeats_with_the_seed():
    records = play_rounds(house_bot("random"), rounds=100)
    assert records == play_rounds(house_bot("random"), rounds=100)
    made = {step.action for record in records for step in record.steps}
    assert made == {"wager", "hit", "stand", "double", "surrender"}


def test_what_the_server_imports_loads_no_heavy_library():
    code = (
        "import sys, dealer.bots.house, dealer.cli.bot;"
        "print(*{'numba', 'numpy', 'requests'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
