"""No bot can affect another's result."""

import subprocess
import sys
from pathlib import Path

import pytest

from dealer.study.arena import arena, league
from tests.bots.support import write_bot
from tests.execution import support

start_dask = support.start_dask

LEAGUE_OPTIONS = {"matches": 40, "rounds": 3, "seed": 1}


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_bots_that_change_the_api_or_cannot_load_leave_the_others_results_alone():
    doubler = write_bot("doubler.py", 'if "double" in view.legal: return Move.double()')
    Path("syntax.py").write_text("def decide(:")
    Path("empty.py").touch()
    bots = [
        write_bot("patcher.py", top="Move.double = Move.stand"),
        write_bot("value.py", top="from dealer.bots import VALUE\nVALUE['AS'] = 11"),
        write_bot("engine.py", top="from dealer.game.cards import VALUE\nVALUE.clear()"),
        write_bot("exits.py", "os._exit(1)", "import os"),
        write_bot("stops.py", "breakpoint()"),
        "syntax.py",
        "empty.py",
        doubler,
    ]
    options = {"rounds": 40, "length": 20, "seed": 1, "grade": False, "jobs": 1}
    outcome, (alone,) = arena(bots, **options), arena(doubler, **options).results
    results = {result.name: (result.won, result.wagered) for result in outcome.results}
    assert results["doubler"] == (alone.won, alone.wagered) != results["patcher"]
    assert {failure.name: failure.error.summary[:24] for failure in outcome.failures} == {
        "value": "raised TypeError while i",
        "engine": "ended or broke the proce",
        "exits": "ended or broke the proce",
        "stops": "called breakpoint(), whi",
        "syntax": "has a syntax error: synt",
        "empty": "has no function decide(v",
    }


def test_a_bot_unpickles_its_own_class_and_is_told_how_to_open_a_file_beside_it():
    top = """import pathlib, pickle
class Model: wager = 7
path = pathlib.Path(__file__).parent / "model.pickle"
if __name__ == "__main__": path.write_bytes(pickle.dumps(Model()))
model = pickle.loads(path.read_bytes())"""
    trained = write_bot(
        "mine/bot.py", 'if "wager" in view.legal: return Move.wager(model.wager)', top
    )
    subprocess.run([sys.executable, trained], check=True)
    relative = write_bot("mine/relative.py", top="open('model.pickle')")
    outcome = arena([trained, relative], rounds=2, grade=False, jobs=1)
    assert outcome.results[0].wagered == 14
    assert "Path(__file__).parent / 'model.pickle'" in outcome.failures[0].error.details[-1]


def test_a_bot_that_fails_late_in_a_league_is_replaced_by_chaser_in_every_match():
    late = write_bot("late.py", "assert not view.match.endswith('-35')")
    outcome = league(["mimic", late, "random"], **LEAGUE_OPTIONS, jobs=1)
    (failure,) = outcome.failures
    assert (failure.name, failure.match) == ("late", 35)
    assert (
        outcome.matches == league(["mimic", "chaser", "random"], **LEAGUE_OPTIONS, jobs=1).matches
    )
    assert [row.matches for row in outcome.standings.standings] == [40, 40]


def test_a_league_is_the_same_on_one_core_and_on_a_cluster(start_dask, tmp_path):
    body = 'if "wager" in view.legal: return Move.wager(random.randint(5, 99))'
    bots = [write_bot("bot.py", body, "import random"), "mimic", "random"]
    _, address = support.start_scheduler(start_dask, tmp_path / "scheduler.json")
    start_dask("worker", address, "--nthreads", "2", "--no-nanny")
    local = league(bots, **LEAGUE_OPTIONS, jobs=1, concurrency=1)
    assert sum(row.wins for row in local.standings.standings) == pytest.approx(40)
    assert league(bots, **LEAGUE_OPTIONS, cluster=address) == local
