"""What the tests of bots, the arena and their commands share."""

import os
import textwrap
from functools import partial
from pathlib import Path

import pytest

from dealer.bots.transports.in_process import call_bot
from dealer.cli import main
from dealer.study.arena.games import Game, GameRunner
from dealer.tournament.options import TournamentOptions
from harness.command import create_environment

STAND_STATEMENT = 'return Move.wager(view.min_wager) if "wager" in view.legal else Move.stand()'


def write_bot(path, body="", top=""):
    """A bot that runs `body`, and otherwise wagers the minimum and stands."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = textwrap.indent(f"{textwrap.dedent(body)}\n{STAND_STATEMENT}", "    ")
    path.write_text(f"from dealer.bots import Move\n{top}\ndef decide(view):\n{lines}\n")
    return str(path)


def create_game(seed="1", graded=False, **options):
    return Game(1, seed, TournamentOptions(rebuy="broke", **options).resolve_settings(), graded)


def play_rounds(decide, seed="1", **options):
    return GameRunner(create_game(seed, **options)).play_game(partial(call_bot, decide))


def create_command_runner(tmp_path, monkeypatch, capsys):
    """Return a function that runs `dealer` in-process in `tmp_path`, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    for name in os.environ.keys() - create_environment().keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("PYTHONHASHSEED", "0")

    def run(*args, status=0):
        with pytest.raises(SystemExit) as exit:
            main(list(map(str, args)))
        output = capsys.readouterr()
        assert (exit.value.code or 0) == status, output.err
        return output

    return run
