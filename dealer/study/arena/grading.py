"""The task that grades one batch of a game's rounds."""

import msgspec
from msgspec import Struct

from dealer.bots.errors import BotError
from dealer.errors import DealerError
from dealer.game.records import Round
from dealer.odds.batches import add_vectors
from dealer.odds.par import compute_par, create_par_columns
from dealer.odds.scorecard import Mark, Scorecard
from dealer.study.arena.examples import Examples, collect_examples
from dealer.study.arena.games import Game


class GradingTask(Struct, frozen=True):
    bot_index: int
    game: Game
    batch: bytes
    """One of `GameResult.batches`."""


class GradingResult(Struct, frozen=True):
    bot_index: int
    game: Game
    scorecard: Scorecard
    sums_by_shoe: dict[int, list[float]]
    """Skill, then the columns of `create_par_columns`. Par is 0 with no maximum wager."""
    examples: Examples = {}
    error: BotError | None = None


def grade_batch(task: GradingTask) -> GradingResult:
    """A batch that is not valid play is returned as the bot's `error`."""
    try:
        return _grade_rounds(task)
    except (DealerError, msgspec.DecodeError) as cause:
        error = BotError("changed the engine, so that its rounds cannot be graded", [str(cause)])
        return GradingResult(task.bot_index, task.game, Scorecard(), {}, error=error)


def _grade_rounds(task: GradingTask) -> GradingResult:
    from dealer.odds.grading import grade_round

    settings = task.game.settings
    rules, min_wager, max_wager = settings.rules, settings.min_wager, settings.max_wager
    scorecard = Scorecard()
    sums_by_shoe: dict[int, list[float]] = {}
    marks: list[Mark] = []
    for record in msgspec.msgpack.decode(task.batch, type=list[Round]):
        for grade in grade_round(rules, record):
            scorecard.add(grade)
            marks += grade.marks
            par = compute_par(grade, min_wager, max_wager) if max_wager else 0
            row = grade.skill, *create_par_columns(par, grade.skill)
            sums_by_shoe[record.shoe] = add_vectors(sums_by_shoe.get(record.shoe, ()), row)
    examples = collect_examples(task.game, marks)
    return GradingResult(task.bot_index, task.game, scorecard, sums_by_shoe, examples)
