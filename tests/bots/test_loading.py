import sys
from pathlib import Path

import numpy as np
import pytest

from dealer.bots import Move
from dealer.bots.errors import BotError
from dealer.bots.loading import imports_solver, load_bot
from dealer.bots.moves import normalize_move
from dealer.bots.sources import CommandBot, HouseBot, resolve_bot
from dealer.errors import DealerError
from dealer.game.moves import IllegalMoveError
from tests.bots.support import play_rounds, write_bot


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def collect_wagers(path, seed="1"):
    with load_bot(resolve_bot(path), seed) as decide:
        return [record.players[0].wager for record in play_rounds(decide, rounds=5)]


def test_a_bot_is_a_house_name_a_file_or_a_command():
    Path("my bot.sh").touch()
    Path("built").touch(mode=0o700)
    assert resolve_bot("basic") == HouseBot("basic")
    assert resolve_bot(write_bot("basic.py")).name == "basic"
    assert resolve_bot("my bot.sh").argv == ("bash", str(Path("my bot.sh").resolve()))
    assert resolve_bot("built").argv == (str(Path("built").resolve()),)
    command = resolve_bot("sh -e 'my bot.sh' fast")
    assert command == CommandBot(command.argument, ("sh", "-e", "my bot.sh", "fast"))
    assert command.name == "my bot"


@pytest.mark.parametrize(
    ("argument", "content", "message"),
    [
        ("basci", None, "did you mean basic"),
        ("gone.py", None, "`dealer init` writes"),
        ("", None, "is not a file"),
        ("x" * 5000, None, "is not a file"),
        ("sh", None, "put it in quotes with its arguments"),
        ("sh 'open", None, "No closing quotation"),
        ("bot.rb", b"", 'as in "ruby bot.rb"'),
        ("bot.py", b"\ndef decide(:", "bot.py, line 2: "),
        ("bot.py", b"# \xe9", "not UTF-8"),
        ("bot.py", b"raise SystemExit", 'give it as a command, in quotes: "python bot.py"'),
    ],
    ids=range(10),
)
def test_an_invalid_bot_argument_is_refused_with_a_hint(argument, content, message):
    if content is not None:
        Path(argument).write_bytes(content)
    with pytest.raises(DealerError, match=message):
        resolve_bot(argument)


def test_globals_and_sibling_files_keep_state_within_a_load_and_none_between_loads():
    for directory, start in (("a", 10), ("b", 20)):
        body = "if 'wager' in view.legal: return Move.wager(next(steps.state.up) + next(own))"
        top = "import itertools, steps.state\nown = itertools.count()"
        write_bot(f"{directory}/bot.py", body, top)
        Path(directory, "steps").mkdir()
        Path(directory, "steps/state.py").write_text(
            f"import itertools\nup = itertools.count({start})"
        )
    path = sys.path[:]
    assert collect_wagers("a/bot.py") == collect_wagers("a/bot.py") == [10, 12, 14, 16, 18]
    assert collect_wagers("b/bot.py") == [20, 22, 24, 26, 28]
    assert sys.path == path


def test_a_library_installed_under_the_bots_directory_is_loaded_once(monkeypatch):
    library = Path(".venv/site-packages").resolve()
    library.mkdir(parents=True)
    (library / "bots_library.py").touch()
    monkeypatch.syspath_prepend(library)
    collect_wagers(write_bot("bot.py", top="import bots_library"))
    assert sys.modules.pop("bots_library")


@pytest.mark.parametrize("generator", ["random", "numpy.random"])
def test_the_seed_repeats_a_bots_random_numbers_unless_it_sets_its_own(generator):
    body = f"if 'wager' in view.legal: return Move.wager({generator}.randint(5, 100))"
    path = write_bot("bot.py", body, f"import {generator}")
    assert collect_wagers(path) == collect_wagers(path) != collect_wagers(path, seed="2")
    path = write_bot("own.py", body, f"import {generator}\n{generator}.seed(7)")
    assert collect_wagers(path) == collect_wagers(path, seed="2")


def test_a_file_may_use_dataclasses_and_its_main_block_does_not_run():
    top = "import dataclasses\n@dataclasses.dataclass\nclass Memory: cards: 'list'"
    assert (
        collect_wagers(write_bot("bot.py", top=f"{top}\nif __name__ == '__main__': 1 / 0"))
        == [5] * 5
    )


def test_an_error_while_loading_shows_the_bots_own_lines_only():
    with pytest.raises(BotError, match="raised ModuleNotFoundError while its file was") as error:
        collect_wagers(write_bot("bot.py", top="import nothing_at_all"))
    (frame,) = [line for line in error.value.details if "File" in line]
    assert 'bot.py", line 2' in frame


@pytest.mark.parametrize("amount", [10, 10.0, np.int64(10), np.float32(10)])
def test_any_whole_number_is_a_wager(amount):
    assert repr(normalize_move(Move.wager(amount))) == repr(Move.wager(10))


@pytest.mark.parametrize(
    "answer",
    [None, "hit", Move.hit, Move("fly"), *map(Move.wager, [7.5, "5", True, float("inf")])],
    ids=range(8),
)
def test_a_malformed_move_is_illegal(answer):
    with pytest.raises(IllegalMoveError):
        normalize_move(answer)


@pytest.mark.parametrize(
    ("helper_source", "expected"),
    [
        ("from dealer.bots.house import house_bot", False),
        ("from dealer.odds import edge", True),
        ("from dealer import odds", True),
    ],
)
def test_a_solver_import_is_detected_in_a_bots_local_modules(helper_source, expected):
    Path("helper.py").write_text(helper_source)
    bot = resolve_bot(write_bot("bot.py", top="import helper"))
    with load_bot(bot):
        assert imports_solver(bot) is expected
