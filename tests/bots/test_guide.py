import re
import runpy

import pytest

from dealer.bots import View
from dealer.bots.loading import load_bot
from dealer.bots.sources import resolve_bot
from dealer.cli import arena as arena_command
from dealer.cli import bot, init
from dealer.cli.config import get_options
from dealer.odds.scorecard import Scorecard
from dealer.study.arena import league
from dealer.study.arena.games import summarize_game
from dealer.study.arena.grading import GradingTask, grade_batch
from harness.command import ROOT
from tests.bots.support import create_game, play_rounds

GUIDE = (ROOT / "docs/bots.md").read_text(encoding="utf-8")
ARENA = (ROOT / "docs/arena.md").read_text(encoding="utf-8")
BOTS = ("first.py", "second.py", "counting.py", "exact.py")


def extract_examples(page):
    return re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def write_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in extract_examples(GUIDE):
        (tmp_path / code.split()[1]).write_text(code)
    assert {path.name for path in tmp_path.iterdir()} == {
        *BOTS,
        "matches.py",
        "own_loop.py",
        "check_hands.py",
    }


def play_example(name, **options):
    with load_bot(resolve_bot(name)) as decide:
        return play_rounds(decide, **options)


def grade_example(name):
    game_result, total = (
        summarize_game(0, create_game(graded=True), play_example(name, rounds=150, max_wager=50)),
        Scorecard(),
    )
    for batch in game_result.batches:
        total.merge(grade_batch(GradingTask(0, game_result.game, batch)).scorecard)
    return total


def test_the_guides_bots_improve_until_they_win_and_the_last_makes_no_mistakes():
    first, second, counting, exact = map(grade_example, BOTS)
    assert first.skill < second.skill < 0 < min(counting.skill, exact.skill)
    assert counting.skill < exact.skill
    assert exact.given_up == 0 < counting.given_up


@pytest.mark.parametrize("name", BOTS)
def test_the_guides_bots_play_with_insurance_and_splits_too(name):
    rounds = 15 if name == "exact.py" else 300
    assert len(play_example(name, rules="vegas-h17", rounds=rounds)) == rounds


def test_the_guides_match_bot_wins_more_than_the_counter():
    outcome = league(["matches.py", "counter", "basic"], matches=60, rounds=10, seed=1, jobs=1)
    first, second, _ = outcome.standings.standings
    assert (first.name, first.rank_range, second.rank_range[0]) == ("matches", (1, 1), 2)


def test_the_guides_own_loop_plays_a_game(serve, monkeypatch, capsys):
    monkeypatch.setenv("DEALER_URL", serve("--seed", "1").url)
    runpy.run_path("own_loop.py")
    chips = play_example("mimic", rounds=20)[-1].players[0].chips
    assert capsys.readouterr().out == f"20 rounds: {chips} chips\n"


def test_the_guides_assertions_on_single_hands_hold():
    assert "make_view" in runpy.run_path("check_hands.py")


def test_the_arenas_example_runs(capsys):
    (code,) = extract_examples(ARENA)
    exec(code, {"__name__": "__main__"})
    assert capsys.readouterr().out == "basic True ()\n"


def test_every_option_and_every_field_of_the_view_is_documented():
    for module, page in ((init, GUIDE), (bot, GUIDE), (arena_command, ARENA)):
        for option in get_options(module.command).values():
            for flag in (*option.opts, *option.secondary_opts):
                assert f"`{flag}`" in page
    for field in View.__struct_fields__:
        assert f"`{field}`" in GUIDE
