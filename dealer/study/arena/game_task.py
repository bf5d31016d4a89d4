"""The task that plays one game of a house bot, a Python file or a stdio program."""

import tempfile
from functools import partial

from msgspec import Struct

from dealer.bots.api import Bot
from dealer.bots.errors import BotError, BotTimeoutError, create_crash_error
from dealer.bots.launcher import open_bot
from dealer.bots.loading import refuse_breakpoints
from dealer.bots.sources import FileBot
from dealer.bots.transports.base import BotOptions
from dealer.bots.transports.in_process import InProcessBot
from dealer.game.moves import Move
from dealer.game.records import Round
from dealer.game.view import View
from dealer.study.arena.bundle import extract_bundle
from dealer.study.arena.games import Game, GameResult, GameRunner, summarize_game
from dealer.study.arena.output import capture_output, read_output_tail
from dealer.study.arena.programs import Contestant, prepare_source
from dealer.study.arena.timeout import enforce_timeout


class GameTask(Struct, frozen=True):
    contestant: Contestant
    game: Game


def play_game_task(task: GameTask) -> GameResult:
    """Play the task's game. A bot's failure is returned in the result's `error`."""
    contestant = task.contestant
    if contestant.is_debugged:
        return _summarize_task(task, None)
    if isinstance(contestant.source, FileBot):
        refuse_breakpoints()
        with capture_output() as read_output:
            result = _summarize_task(task, None)
            result.output = read_output()
        return result
    with tempfile.TemporaryFile() as log:
        result = _summarize_task(task, log.fileno())
        result.output = read_output_tail(log.fileno())
    return result


def _summarize_task(task: GameTask, log: int | None) -> GameResult:
    index, game, runner = task.contestant.index, task.game, GameRunner(task.game)
    try:
        return summarize_game(index, game, _play_rounds(task, runner, log))
    except BotError as error:
        return GameResult(index, game, error=error)
    except BotTimeoutError as error:
        return GameResult(index, game, error=create_crash_error(error, runner.view))


def _play_rounds(task: GameTask, runner: GameRunner, log: int | None) -> list[Round]:
    contestant = task.contestant
    source, is_debugged = contestant.source, contestant.is_debugged
    options = BotOptions(task.game.seed, 0 if is_debugged else task.game.settings.timeout, log)
    if not isinstance(source, FileBot):
        with open_bot(prepare_source(contestant), options) as program:
            return runner.play_game(program.decide)
    with (
        extract_bundle(source, contestant.bundle) as extracted,
        enforce_timeout(runner, options.timeout),
        InProcessBot(extracted, options) as bot,
    ):
        if is_debugged and task.game.replay_round:
            bot.wrap_decide(partial(_debug_round, task.game.replay_round))
        return runner.play_game(bot.decide)


def _debug_round(round_number: int, decide: Bot, view: View) -> Move:
    import pdb

    if view.round != round_number:
        return decide(view)
    if (move := pdb.runcall(decide, view)) is None:  # The user has quit the debugger.
        raise KeyboardInterrupt
    return move
