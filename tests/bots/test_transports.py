import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from dealer.bots import Move
from dealer.bots.errors import BotError
from dealer.bots.launcher import open_bot
from dealer.bots.moves import parse_move_line
from dealer.bots.sources import COMPILERS, resolve_bot
from dealer.bots.starter_files import STARTERS, write_starter
from dealer.bots.transports.base import BotOptions
from dealer.game.moves import IllegalMoveError
from dealer.game.shuffle import create_shuffle
from dealer.game.table import Table
from dealer.game.view import create_view
from dealer.study.arena.games import GameRunner
from tests.bots.support import create_game, write_bot


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def play_bot(argument, rounds=25, timeout=10, **options):
    game = create_game(rules="vegas", rounds=rounds)
    with open_bot(resolve_bot(argument), BotOptions("1", timeout), **options) as bot:
        return GameRunner(game).play_game(bot.decide)


def create_views(count, names=("bot",)):
    settings = create_game().settings
    table = Table.create(settings.rules, settings.limits, create_shuffle("1"), names)
    return [create_view(table, table.seats[0], match=f"1-{number}") for number in range(count)]


def write_script(text):
    Path("bot.sh").write_text(text)
    return "stdio:bot.sh"


@pytest.mark.parametrize("language", STARTERS)
@pytest.mark.requires("node", "curl", "jq")
def test_each_starter_makes_the_moves_of_the_python_one(language):
    path = Path(STARTERS[language])
    if (compiler := COMPILERS.get(path.suffix)) and not shutil.which(compiler):
        pytest.skip(f"needs {compiler}, which .ci/run installs")
    write_starter(language, path)
    write_starter("python", Path("reference.py"))
    rounds = 5 if language == "shell" else 60
    with open_bot(resolve_bot(str(path)), isolate=True) as bot:
        records = GameRunner(create_game(rules="vegas", rounds=rounds)).play_game(bot.decide)
        (view,) = create_views(1, ["bot", 'a "b" \\ é\x01'])
        assert bot.decide(view) == Move.wager(5)
    assert records == play_bot("reference.py", rounds)


@pytest.mark.requires("go")
def test_a_failed_build_shows_the_compilers_message():
    Path("bot.go").write_text("package main\nfunc main() { missing() }")
    with pytest.raises(BotError, match="failed to build") as error:
        play_bot("bot.go")
    assert "undefined: missing" in "".join(error.value.details)


@pytest.mark.parametrize(
    "line",
    [b"wager 10", b" WAGER  10.0\r", json.dumps({"action": "wager", "amount": 10}).encode()],
)
def test_every_spelling_of_a_move_is_read(line):
    assert parse_move_line(line) == Move.wager(10)


@pytest.mark.parametrize("line", [b"", b"fly", b"wager ten", b"wager 1.5", b"{", b"\xff", b"[1]"])
def test_any_other_line_is_illegal(line):
    with pytest.raises(IllegalMoveError):
        parse_move_line(line)


@pytest.mark.parametrize(
    ("script", "summary"),
    [
        ("exit 3", "exited with status 3"),
        ("sleep 30 & exit 4", "exited with status 4"),
        ("echo hello; sleep 30", "answered 'hello', which is illegal"),
        ("read -r; echo wager 5; sleep 30", "took more than 0.2 s (--timeout)"),
        ("head -c 100000 /dev/zero; sleep 30", "printed a line of more than 65,536 bytes"),
        ("cat <<< $'wager 5\\nhit'; sleep 30", "printed more lines than it was sent views"),
    ],
    ids=["exits", "leaves a child", "logs to stdout", "hangs", "long line", "extra line"],
)
def test_a_program_that_breaks_the_protocol_is_told_how(script, summary):
    with pytest.raises(BotError) as error:
        play_bot(write_script(script), timeout=0.2)
    assert error.value.summary.startswith(summary)


def test_a_program_is_sent_more_views_than_its_pipe_holds_before_it_answers():
    code = "for _ in [input() for _ in range(256)]: print('wager 5')"
    views = create_views(256)
    with open_bot(resolve_bot(f"stdio:{shlex.join([sys.executable, '-c', code])}")) as bot:
        bot.send_views(views)
        assert bot.receive_moves() == [(view, Move.wager(5)) for view in views]


@pytest.mark.parametrize("isolate", [False, True])
def test_alternating_matches_have_their_own_globals_modules_and_random_numbers(isolate):
    Path("memory.py").write_text("calls = []")
    body = "import memory\nmemory.calls.append(1)\n"
    body += "return Move.wager(len(memory.calls) * 1000 + random.randrange(1000))"
    source = resolve_bot(write_bot("bot.py", body, "import random"))
    first, second = create_views(2)

    def collect_wagers(views):
        with open_bot(source, BotOptions("1"), isolate=isolate) as bot:
            bot.send_views(views)
            moves = bot.receive_moves()
            bot.end_match(first.match)
            bot.send_views([first])
            return [move.amount for view, move in moves + bot.receive_moves() if view == first]

    wagers = collect_wagers([first, second] * 3)
    assert wagers == collect_wagers([first] * 3)
    assert [wager // 1000 for wager in wagers] == [1, 2, 3, 1]
