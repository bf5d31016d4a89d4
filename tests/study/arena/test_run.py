import shutil
import signal
from pathlib import Path

import pytest

from dealer.bots.house import house_bot
from dealer.errors import DealerError
from dealer.execution.chunks import INTERRUPTED
from dealer.odds.grading import grade_round
from dealer.study.arena import arena
from tests.bots.support import play_rounds, write_bot
from tests.execution import support

start_dask = support.start_dask

STATEFUL_BOT = """
    memory.turns += 1
    if view.round == 1 and "wager" in view.legal:
        print("turn", memory.turns)
        logging.warning("logged")
    if "wager" in view.legal:
        return Move.wager(min(random.randint(5, 9) + memory.turns % 3, view.max_wager))
"""


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_stateful_bot():
    """It keeps state in a sibling file, calls `random`, prints and logs."""
    path = write_bot("mine/stateful.py", STATEFUL_BOT, "import logging, random\nimport memory")
    Path("mine/memory.py").write_text("turns = 0")
    return path


def test_results_are_the_engines_and_the_graders_game_by_game():
    seen = []
    outcome = arena(
        ["random", "mimic", "mimic"],
        rounds=130,
        length=60,
        seed="s",
        jobs=1,
        progress=lambda *counts: seen.append(counts),
    )
    mimic, twin, random = outcome.results
    games = ("s", 60), ("s/2", 60), ("s/3", 10)
    records = [
        r for seed, size in games for r in play_rounds(house_bot("mimic"), seed, rounds=size)
    ]
    grades = [grade for record in records for grade in grade_round(outcome.settings.rules, record)]
    assert (mimic.rounds, mimic.games, mimic.wagered) == (130, 3, 650)
    assert mimic.chips - 1000 == mimic.won == sum(record.players[0].net for record in records)
    assert mimic.skill == pytest.approx(sum(grade.skill for grade in grades), abs=1e-3)
    assert mimic.skill + mimic.luck == pytest.approx(mimic.won, abs=1e-3)
    worst = mimic.mistakes[0]
    costs = [
        mark.given_up
        for grade in grades
        for mark in grade.marks
        if (mark.situation, mark.action, mark.best) == (worst.situation, worst.action, worst.best)
    ]
    assert (worst.count, worst.given_up) == (len(costs), pytest.approx(sum(costs), abs=1e-3))
    assert [(result.rank, result.name) for result in outcome.results] == [
        (1, "mimic"),
        (1, "mimic (2)"),
        (3, "random"),
    ]
    assert mimic.score == pytest.approx(mimic.skill / 1.3, abs=1e-3)
    assert (mimic.rank_range, random.rank_range) == ((1, 2), (3, 3))
    assert (mimic.lead.by, mimic.lead.margin, mimic.lead.real) == (0, 0, False)
    assert (twin.lead.over, twin.lead.real, random.lead) == ("random", True, None)
    assert seen == sorted(seen)
    assert seen[-1] == (390, 390)


def test_results_and_output_do_not_depend_on_the_jobs(capsys):
    bots = [write_stateful_bot(), "random"]
    runs = [arena(bots, rounds=400, length=50, seed=1, grade=False, jobs=jobs) for jobs in (1, 3)]
    assert runs[0] == runs[1]
    assert runs[0].results[0].skill is None
    output = capsys.readouterr()
    assert not output.out
    assert output.err == "stateful: turn 1\nstateful: WARNING:root:logged\n" * 16


def test_bots_that_fail_are_reported_with_their_first_error_and_change_nothing_for_others():
    late = write_bot("late.py", "assert view.round < 30 or view.rounds == 50")
    stuck = write_bot(
        "stuck.py", "while True:\n    try: time.sleep(9)\n    except: pass", "import time"
    )
    settings = {"rounds": 140, "length": 50, "seed": 1, "grade": False, "jobs": 1}
    outcome = arena([late, "mimic", stuck], timeout=0.3, **settings)
    assert outcome.results == arena("mimic", **settings).results
    late, stuck = outcome.failures
    assert (late.seed, late.rounds, late.error.summary) == ("1/3", 40, "raised AssertionError")
    assert late.error.details[0].startswith("Round 30, ")
    assert stuck.error.summary == "took more than 0.3 s (--timeout)"
    assert "time.sleep(9)" in "".join(stuck.error.details)


def test_a_bot_that_catches_its_timeout_fails_and_a_copy_that_is_on_time_does_not():
    once = "if not os.path.exists('slept'):\n    os.mkdir('slept')\n"
    slow = write_bot(
        "slow.py", once + "    try: time.sleep(9)\n    except: pass", "import os, time"
    )
    outcome = arena([slow, slow], rounds=5, timeout=0.3, grade=False, jobs=1)
    assert [failure.name for failure in outcome.failures] == ["slow"]
    assert [result.name for result in outcome.results] == ["slow (2)"]


def test_ctrl_c_keeps_the_games_that_every_bot_has_finished():
    def interrupt(done, _):
        if done == 50:
            signal.raise_signal(signal.SIGINT)

    outcome = arena(
        ["mimic", "random"], rounds=10**9, length=10, grade=False, jobs=1, progress=interrupt
    )
    assert outcome.stopped == INTERRUPTED
    assert [result.rounds for result in outcome.results] == [20, 20]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bots": []}, "number of bots"),
        ({"rounds": 0}, "rounds must be"),
        ({"length": 10**6}, "length must be"),
        ({"seed": ""}, "seed must be"),
        ({"chips": 3}, "minimum wager must not be above"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(DealerError, match=message):
        arena(**{"bots": "mimic"} | settings)


def test_a_cluster_without_the_bots_files_gives_the_local_result_though_a_worker_is_killed(
    start_dask, tmp_path
):
    settings = {"bots": [write_stateful_bot(), "mimic"], "rounds": 600, "length": 20, "seed": 1}
    settings["grade"] = False
    local = arena(**settings, jobs=1)
    _, address = support.start_scheduler(start_dask, tmp_path / "scheduler.json")
    workers = [start_dask("worker", address, "--nthreads", "2", "--no-nanny") for _ in range(2)]

    def kill_worker(done, _):
        if done == 200:
            shutil.rmtree("mine")
            workers[0].kill()

    assert arena(**settings, cluster=address, progress=kill_worker) == local
    assert not Path("mine").exists()
