import os
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from dealer.bots.starter_files import write_starter
from dealer.study.arena import arena, command_games
from harness.command import DEALER, ROOT, create_environment
from harness.server import wait_until

JOIN = 'curl -s -o /dev/null -X POST "$DEALER_URL/player?name=me"'


@pytest.fixture(autouse=True)
def assert_no_leftovers(tmp_path, monkeypatch):
    """Every process of the run has this test's directory in its environment."""
    temporary_directory = tmp_path / "scratch"
    temporary_directory.mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary_directory))
    for name in ("TMPDIR", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(temporary_directory))
    monkeypatch.setenv("DEALER_HOST_TOKEN", "must not reach the private server")
    yield
    wait_until(lambda: not list_processes(temporary_directory), 10)
    assert not list(temporary_directory.iterdir())


def list_processes(temporary_directory):
    return [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get("TMPDIR", "").startswith(str(temporary_directory))
    ]


def write_script(text):
    Path("bot.sh").write_text(text)
    return "bot.sh"


@pytest.mark.requires("node", "curl", "jq")
def test_a_command_gets_the_shoes_and_the_grades_of_a_python_bot():
    write_starter("python", Path("bot.py"))
    write_starter("node", Path("bot.mjs"))
    Path("rules.toml").write_text("insurance = true\nmax_hands = 2\npenetration = 0.3")
    outcome = arena(["bot.py", "bot.mjs"], "rules.toml", rounds=24, length=12, seed='"é', jobs=1)
    python, node = outcome.results
    assert (python.name, node.name) == ("bot.py", "bot.mjs")
    assert (node.rounds, node.won, node.mistakes) == (24, python.won, python.mistakes)
    assert (python.lead.by, python.lead.margin) == (0, 0)


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("sleep 600 & exit 3", "exited with status 3 before it joined"),
        ("sleep 600", "did not join within 2 s"),
        (f"{JOIN}; exit 4", "exited with status 4 before its game was over"),
        (
            f'curl -s "$DEALER_URL/reset"; {JOIN}; sleep 600',
            "made no legal move for 2 s (--timeout)",
        ),
    ],
    ids=["exits", "never joins", "leaves", "hangs"],
)
@pytest.mark.requires("curl")
def test_a_command_that_fails_is_reported_with_what_it_printed(text, summary, monkeypatch, capsys):
    monkeypatch.setattr(command_games, "START_TIMEOUT", 0)
    outcome = arena(write_script(f"echo last words >&2; {text}"), rounds=5000, timeout=2)
    (failure,) = outcome.failures
    assert (failure.error.summary, outcome.results) == (summary, ())
    assert failure.error.details[0].startswith("Round 1" if JOIN in text else "It must join")
    assert capsys.readouterr().err.startswith("last words\n")


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_arena_that_is_stopped_ends_its_server_and_the_command(signal_number):
    argv = [*DEALER, "arena", write_script(f"{JOIN}; touch joined; sleep 600"), "--no-grade"]
    with subprocess.Popen(argv, env=create_environment()) as process:
        wait_until(Path("joined").exists)
        assert len(list_processes(os.environ["TMPDIR"])) >= 4
        process.send_signal(signal_number)
        assert process.wait(30) == (-9 if signal_number == signal.SIGKILL else 128 + signal_number)


def test_a_classic_bot_rebuys_in_one_process(capsys):
    classic = shlex.join([sys.executable, str(ROOT / "examples/classic_bot.py")])
    (result,) = arena(classic, rounds=8, chips=5, seed=1, grade=False).results
    assert (result.name, result.rounds) == ("classic_bot", 8)
    assert result.broke >= 2
    assert capsys.readouterr().err.count("example has joined") == 1


@pytest.mark.requires("node", "curl", "jq")
def test_a_command_that_goes_broke_keeps_the_shoes_of_a_python_bot():
    write_starter("python", Path("bot.py"))
    write_starter("node", Path("bot.mjs"))
    python, node = arena(["bot.py", "bot.mjs"], rounds=40, chips=5, seed=1, grade=False).results
    assert (node.won, node.broke) == (python.won, python.broke)
    assert node.broke >= 2
