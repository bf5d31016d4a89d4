"""`dealer judge`. Each misbehaving bot is bounded, so that it is harmless even with no sandbox."""

import csv
import json
import shutil
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import psutil
import pytest

from dealer.bots.sources import COMPILERS
from dealer.bots.starter_files import STARTERS, write_starter
from dealer.errors import DealerError
from dealer.study.judge.sandbox import MAX_TASKS, Sandbox
from dealer.study.judge.submissions import find_submissions
from harness.command import DEALER, create_environment, run_dealer
from harness.server import wait_until
from tests.bots.support import create_command_runner, write_bot

PROBE = """
import glob, json, os, socket, subprocess

def succeeds(function):
    try:
        return bool(function())
    except OSError:
        return False

def count_children():
    children = []
    while len(children) < 100 and succeeds(
        lambda: children.append(subprocess.Popen(["sleep", "5"])) or True
    ):
        pass
    for child in children:
        child.kill()
        child.wait()
    return len(children)

def find_secret():
    paths = glob.glob("/proc/[0-9]*/environ")
    return any(succeeds(lambda: b"JUDGE_SECRET" in open(path, "rb").read()) for path in paths)

if not os.path.exists("/tmp/probed"):
    open("/tmp/probed", "w").close()
    print(json.dumps({{
        "journal": bool(glob.glob({scratch!r} + "/**/journal*", recursive=True)),
        "submission": succeeds(lambda: open({other!r}).read()),
        "copies": len(glob.glob({scratch!r} + "/**/bot.py", recursive=True)),
        "link": succeeds(lambda: open("link.py").read()),
        "own_file": open("data.txt").read(),
        "writes": succeeds(lambda: open("new.txt", "w")),
        "loopback": succeeds(lambda: socket.create_connection(("127.0.0.1", {port}), 1)),
        "environment": find_secret(),
        "children": count_children(),
    }}))
"""
IN_PLAY = 'if view.match != "0-0" and view.round == 2:'


@pytest.fixture(scope="module")
def require_sandbox():
    try:
        Sandbox(128, [])
    except DealerError as error:
        pytest.skip(f"needs bubblewrap, which .ci/run installs: {error}")


@pytest.fixture(scope="module")
def judged(require_sandbox, tmp_path_factory):
    """The directory of one run, and its rows by name."""
    root = tmp_path_factory.mktemp("judge")
    teams, scratch = root / "teams", root / "scratch"
    scratch.mkdir()
    honest = write_bot(teams / "honest/bot.py")
    for language in ("java", "go", "node"):
        if shutil.which(COMPILERS.get(Path(STARTERS[language]).suffix, language)):
            (teams / language).mkdir()
            write_starter(language, teams / language / STARTERS[language])
    (teams / "script").mkdir()
    (teams / "script/run").write_text(
        '#!/bin/sh\nwhile read -r view; do case $view in *\'"legal":["wager\'*) echo wager 5;;'
        " *) echo stand;; esac; done"
    )
    (teams / "=syntax.py").write_text("def decide(:")
    (teams / "unbuilt.go").write_text("package main\nfunc main() { missing() }")
    (teams / "notes.txt").touch()
    write_bot(teams / "crashes.py", f"{IN_PLAY} print('last words'); 1 / 0")
    write_bot(teams / "hangs.py", f"{IN_PLAY} time.sleep(30)", "import time")
    write_bot(teams / "prints.py", "for _ in range(100): print('x' * 2**20)")
    write_bot(teams / "grows.py", "data = b'x' * (350 << 20); time.sleep(30)", "import time")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        probe = PROBE.format(scratch=str(scratch), other=honest, port=listener.getsockname()[1])
        write_bot(teams / "probe/bot.py", top=probe.replace("/tmp/probed", f"/tmp/{uuid.uuid4()}"))
        (teams / "probe/data.txt").write_text("mine")
        (teams / "probe/link.py").symlink_to(honest)
        options = "--matches", 4, "--rounds", 2, "--timeout", 3, "--memory", 256, "--json"
        outputs = "--csv", "rows.csv", "--export", "record.jsonl"
        run = run_dealer(
            "judge", teams, *options, *outputs, cwd=root, TMPDIR=scratch, JUDGE_SECRET=1
        )
    assert run.returncode == 0, run.stderr
    return root, {row["name"]: row for row in json.loads(run.stdout)}


def test_a_bot_sees_its_own_files_and_no_journal_submission_network_or_environment(judged):
    findings = json.loads(judged[1]["probe"]["log"])
    assert 0 < findings.pop("children") < MAX_TASKS
    assert findings == {
        "journal": False,
        "submission": False,
        "copies": 1,
        "link": False,
        "own_file": "mine",
        "writes": False,
        "loopback": False,
        "environment": False,
    }


@pytest.mark.parametrize(
    ("name", "error", "log"),
    [
        ("=syntax", "has a syntax error: =syntax.py, line 1", ""),
        ("notes.txt", "is not a bot", ""),
        ("unbuilt", "failed to build" if shutil.which("go") else "needs `go`", ""),
        ("crashes", "raised ZeroDivisionError", "last words"),
        ("hangs", "took more than 3 s", "Round 2"),
        ("prints", "printed more than 64 MB", "xxx"),
        ("grows", "used more than 256 MB", ""),
    ],
)
def test_a_bot_that_fails_has_a_row_with_the_reason_and_its_log(judged, name, error, log):
    row = judged[1][name]
    assert row["error"].startswith(error)
    assert log in row["log"] and len(row["log"]) < 10_000


def test_the_others_play_every_match_and_rank_first_in_a_record_that_verifies(judged):
    root, rows = judged
    sound = [name for name in ("honest", "probe", "script", "java", "go", "node") if name in rows]
    assert set(list(rows)[: len(sound)]) == set(sound)
    assert {(rows[n]["error"], rows[n]["matches"], rows[n]["rounds"]) for n in sound} == {
        (None, 4, 8)
    }
    assert run_dealer("verify", root / "record.jsonl").stdout.startswith("Verified")
    with (root / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        names = [row["name"] for row in csv.DictReader(file)]
    assert names == [name.replace("=", "'=") for name in rows]
    assert not list((root / "scratch").iterdir())


def test_no_process_outlives_a_judge_that_is_killed(require_sandbox, tmp_path):
    marker, scratch = str(uuid.uuid4()), tmp_path / "scratch"
    scratch.mkdir()
    daemon = f"subprocess.Popen(['sh', '-c', 'sleep 60; : {marker}'], start_new_session=True)"
    write_bot(tmp_path / "teams/a.py", f"{daemon}; time.sleep(60)", "import subprocess, time")

    def find_daemons():
        processes = psutil.process_iter(["cmdline"])
        return [each for each in processes if marker in "".join(each.info["cmdline"] or ())]

    argv, env = [*DEALER, "judge", tmp_path / "teams"], create_environment(TMPDIR=scratch)
    with subprocess.Popen(argv, env=env) as judge:
        try:
            wait_until(find_daemons, 60)
            descendants = psutil.Process(judge.pid).children(recursive=True)
        finally:
            judge.kill()

    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_until(lambda: not any(map(is_running, descendants)), 20)
    assert not find_daemons() and not list(scratch.iterdir())


def test_with_no_bubblewrap_it_refuses_and_with_no_sandbox_it_plays_the_stages(
    tmp_path, monkeypatch, capsys
):
    run_command = create_command_runner(tmp_path, monkeypatch, capsys)
    for name in "abc":
        write_bot(f"teams/{name}.py")
    write_bot("teams/escape.py", "raise ValueError('\\x1b[2J')")
    Path("teams/cup.toml").write_text(
        "rounds = 2\nmatches = 3\n[[stages]]\n"
        '[[stages]]\ntitle = "Final"\nformat = "table"\ntop = 2'
    )
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(Path(sys.executable).parent))
        assert "or pass --no-sandbox" in run_command("judge", "teams", status=1).err
    assert (
        "a ladder is practice" in run_command("judge", "teams", "--format", "ladder", status=1).err
    )
    output = run_command("judge", "teams", "--no-sandbox", "--config", "teams/cup.toml")
    assert output.err.startswith("Watch it at http://127.0.0.1:")
    assert "\nFinal\nrank " in output.out and "cup" not in output.out
    assert "ValueError: \\x1b[2J" in output.out


def test_each_visible_entry_is_a_team_with_a_valid_and_unique_name(tmp_path):
    for name in ("ada.py", "Ada.go", ".hidden", "a\nb.py", "x" * 60):
        (tmp_path / name).touch()
    names = [submission.name for submission in find_submissions(tmp_path)]
    assert names == ["Ada", "'a\\nb'", "ada (2)", "x" * 40]
    (tmp_path / "empty").mkdir()
    with pytest.raises(DealerError, match="has no submissions"):
        find_submissions(tmp_path / "empty")
