"""A player who lacks the chips for the best move."""

import pytest
from rich.console import Console

from dealer import Rules
from dealer.bots.house import best_move
from dealer.errors import DealerError
from dealer.game.view import create_view
from dealer.odds.advice import advise
from dealer.odds.grading import grade_round
from dealer.odds.scorecard import Scorecard
from dealer.study.arena import arena
from dealer.study.arena.report import render_report
from tests.bots.support import write_bot
from tests.support import create_stacked_table, find_seed_dealing, play_moves

RULES = Rules.preset("vegas-h17")


@pytest.mark.parametrize(("chips", "expected"), [(100, "hit"), (150, "hit"), (190, "double")])
def test_the_perfect_bot_prices_a_double_for_the_chips_that_it_adds(chips, expected):
    table = play_moves(create_stacked_table("7 T 3 9", RULES, chips=chips), 100)
    assert best_move(create_view(table, table.actor)).action == expected


def test_the_advice_route_takes_the_cover(serve):
    server = serve()
    advice = server.get("/v1/advice", up="9", hand="7,3", rules="vegas-h17", cover=0)
    assert advice["best"] == "hit"
    assert advice["reason"].endswith("+0.117 of your wager against +0.073 for doubling for less.")
    for cover in ("-1", "1.5", "nan"):
        assert server.request("GET", f"/v1/advice?up=9&hand=7,3&cover={cover}").status_code == 400


@pytest.mark.parametrize("cover", [-0.1, 2, float("nan")])
def test_a_cover_out_of_range_is_refused(cover):
    with pytest.raises(DealerError, match="cover must be from 0 to 1"):
        advise(RULES, [7, 3], 9, cover=cover)


def test_an_uncovered_move_is_a_separate_mistake_group():
    scorecard = Scorecard()
    for chips in (10, 10, 1000):
        table = play_moves(
            create_stacked_table("7 T 3 9 T", RULES, chips=chips), 10, "hit", "stand"
        )
        scorecard.add(*grade_round(RULES, table.last_round))
    assert [(group.count, group.uncovered) for group in scorecard.mistake_groups] == [
        (2, True),
        (1, False),
    ]


@pytest.mark.parametrize(("ranks", "best"), [("7 T 3 9", "double"), ("8 T 8 6", "split")])
def test_the_arena_report_says_that_the_bot_lacked_the_chips(tmp_path, ranks, best):
    body = 'if "wager" in view.legal: return Move.wager(view.max_wager)'
    bot, seed = write_bot(tmp_path / "bold.py", body), find_seed_dealing(ranks, "vegas-h17")
    console = Console(width=80)
    with console.capture() as output:
        console.print(render_report(arena(bot, RULES, rounds=1, chips=10, seed=seed, jobs=1)))
    assert f"{best} (lacked the chips)" in output.get()
