import signal

import psutil
import pytest

from dealer.cli import main
from harness.server import wait_until
from harness.terminal import TerminalProcess

ENTER_ALTERNATE_SCREEN, LEAVE_ALTERNATE_SCREEN, SHOW_CURSOR = (
    b"\x1b[?1049h",
    b"\x1b[?1049l",
    b"\x1b[?25h",
)


def assert_restored(terminal):
    _, after = terminal.output.split(LEAVE_ALTERNATE_SCREEN)
    assert ENTER_ALTERNATE_SCREEN not in after
    assert SHOW_CURSOR in after
    assert terminal.modes == terminal.initial_modes


def test_a_round_is_played_and_graded_in_a_real_terminal_in_ascii():
    options = ["--seed", "3", "--bankroll", "80", "--ascii", "--chart", "--no-animation"]
    with TerminalProcess(*options, size=(100, 30)) as terminal:
        terminal.wait_for_text("Place your wager")
        terminal.send_keys("\rs")
        terminal.wait_for_text("of 1 call right")
        (solver,) = psutil.Process(terminal.process.pid).children()
        terminal.send_keys("q")
        assert terminal.wait_for_exit() == 0
        assert_restored(terminal)
    assert b"Chart against 10" in terminal.output
    assert terminal.output.isascii()
    assert b"You leave with 70 chips: -10 over 1 round.\r\nTrainer: 0 of 1" in terminal.output
    wait_until(lambda: not solver.is_running() or solver.status() == psutil.STATUS_ZOMBIE, 10)


@pytest.mark.parametrize("signal_or_key", [signal.SIGTERM, signal.SIGINT, "\x03"])
def test_the_terminal_is_restored_however_play_ends(signal_or_key):
    with TerminalProcess("--no-trainer", "--rules", "challenge", "--decks", "2") as terminal:
        terminal.wait_for_text("2 decks")
        terminal.wait_for_text("Place your wager")
        terminal.send_keys("\r")
        terminal.wait_for_text("finish the deal")
        assert terminal.modes != terminal.initial_modes
        assert not psutil.Process(terminal.process.pid).children()
        if isinstance(signal_or_key, str):
            terminal.send_keys(signal_or_key)
        else:
            terminal.process.send_signal(signal_or_key)
        assert terminal.wait_for_exit() == (
            0 if isinstance(signal_or_key, str) else 128 + signal_or_key
        )
        assert_restored(terminal)


def test_url_takes_a_seat_and_a_refusal_is_one_line(serve):
    server = serve("--code", "sesame")
    with TerminalProcess("--url", server.url) as terminal:
        assert terminal.wait_for_exit() == 1
        assert terminal.output.count(b"\n") == 1
    with TerminalProcess(
        "--name", "ann", "--code", "sesame", "--no-trainer", DEALER_URL=server.url
    ) as terminal:
        terminal.wait_for_text("Waiting for the host to start")
        assert list(server.standings()) == ["ann"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "play needs a terminal"),
        (["--bankroll", "4"], "--bankroll"),
        (["--decks", "9"], "--decks"),
        (["--rules", "reno"], "neither a preset"),
        (["--seed", "1", "--url", "not an address"], "--seed does not go with --url"),
        (["--name", "ann"], "give --url too"),
    ],
)
def test_an_error_is_one_line(options, message, capsys, monkeypatch):
    monkeypatch.delenv("DEALER_URL", raising=False)
    with pytest.raises(SystemExit) as exit_info:
        main(["play", *options])
    (line,) = capsys.readouterr().err.splitlines()
    assert exit_info.value.code
    assert message in line


def test_count_starts_the_trainer_on_that_system():
    with TerminalProcess("--count", "halves", size=(100, 30)) as terminal:
        terminal.wait_for_text("True count")
    assert b"Halves" in terminal.output
