"""Generates the tasks of bots that each play alone, in order, and collects their results."""

from collections import deque
from collections.abc import Iterator
from typing import Self

from msgspec.structs import replace

from dealer.bots.errors import BotError
from dealer.bots.sources import CommandBot, FileBot
from dealer.game.records import Round
from dealer.study.arena.entries import Entries
from dealer.study.arena.examples import ExampleCollector
from dealer.study.arena.game_task import GameTask, play_game_task
from dealer.study.arena.games import Game, GameResult
from dealer.study.arena.grading import GradingResult, GradingTask, grade_batch
from dealer.study.arena.workers import Task, TaskFailure
from dealer.study.progress import ProgressCallback


def create_game_task(task: GameTask) -> Task:
    contestant = task.contestant
    needs_process = isinstance(contestant.source, FileBot) and not contestant.is_debugged
    return Task(play_game_task, task, contestant.index if needs_process else None)


def convert_task_failure(failure: TaskFailure) -> GameResult:
    task: GameTask = failure.task.argument
    error = BotError("ended or broke the process that it runs in", failure.details)
    return GameResult(task.contestant.index, task.game, error=error)


class TaskScheduler:
    """An iterator over the tasks that are ready. Once exhausted, `add_result` may give it more."""

    def __init__(
        self, entries: Entries, first_game: Game, rounds: int, progress: ProgressCallback | None
    ) -> None:
        from dealer.study.arena.aggregator import ResultAggregator

        self._entries = entries
        self._first_game = first_game
        self._rounds = rounds
        self._progress = progress
        self.aggregator = ResultAggregator(entries.names, first_game.graded)
        self.examples = ExampleCollector()
        self.replays: dict[str, Round] = {}
        for bot_index in entries.failures:
            self.aggregator.remove_bot(bot_index)
        self._pending_games = (
            (bot_index, game)
            for game in self._generate_games()
            for bot_index in range(len(entries.names))
        )
        self._grading_tasks: deque[GradingTask] = deque()
        self._commands = {
            index: contestant.source
            for index, contestant in entries.contestants.items()
            if isinstance(contestant.source, CommandBot)
        }
        self._command_results: dict[tuple[int, int], GameResult] = {}
        self._round_counts = [0] * len(entries.names)
        """Rounds by bot. A graded command bot's are counted twice: when played and when graded."""

    def _generate_games(self) -> Iterator[Game]:
        first_game = self._first_game
        length = first_game.settings.rounds
        for number, remaining in enumerate(range(self._rounds, 0, -length), 1):
            settings = replace(first_game.settings, rounds=min(length, remaining))
            seed = first_game.seed if number == 1 else f"{first_game.seed}/{number}"
            yield replace(first_game, number=number, seed=seed, settings=settings)

    def play_command_games(self, jobs: int | None) -> None:
        """Play every game of the HTTP commands on this machine. Workers grade them later."""
        if self._commands:
            from dealer.study.arena.command_games import play_command_games

            for result in play_command_games(
                self._commands, self._generate_games(), jobs, self._report_progress
            ):
                self._command_results[result.bot_index, result.game.number] = result

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Task:
        while not self._grading_tasks:
            if not self._entries.contestants:
                raise StopIteration
            bot_index, game = next(self._pending_games)
            if not (contestant := self._entries.contestants.get(bot_index)):
                continue
            if bot_index not in self._commands:
                return create_game_task(GameTask(contestant, game))
            self._add_game_result(self._command_results.pop((bot_index, game.number)))
        return Task(grade_batch, self._grading_tasks.popleft())

    def add_result(self, result: GameResult | GradingResult | TaskFailure) -> None:
        if isinstance(result, TaskFailure):
            result = convert_task_failure(result)
        if result.bot_index in self._entries.failures:
            return
        if isinstance(result, GameResult):
            self._add_game_result(result)
            self._report_progress(
                result.bot_index, 0 if result.game.graded else sum(result.rounds_by_shoe.values())
            )
        elif result.error:
            self._add_failure(result.bot_index, result.game, result.error)
        else:
            self.aggregator.add_grading_result(result)
            self.examples.add_examples(self._entries.names[result.bot_index], result.examples)
            self._report_progress(result.bot_index, result.scorecard.rounds)

    def _add_game_result(self, result: GameResult) -> None:
        bot_index, game = result.bot_index, result.game
        self._entries.print_output(bot_index, result.output)
        if result.replay:
            self.replays[self._entries.names[bot_index]] = result.replay
        if result.error:
            self._add_failure(bot_index, game, result.error)
        else:
            self._grading_tasks.extend(
                GradingTask(bot_index, game, batch) for batch in result.batches
            )
            self.aggregator.add_game_result(result)

    def _add_failure(self, bot_index: int, game: Game, error: BotError) -> None:
        self._entries.add_failure(bot_index, error, game.seed, game.settings.rounds)
        self._grading_tasks = deque(
            task for task in self._grading_tasks if task.bot_index != bot_index
        )
        self.aggregator.remove_bot(bot_index)

    def _report_progress(self, bot_index: int, rounds: int) -> None:
        self._round_counts[bot_index] += rounds
        if self._progress:
            active_bots, graded = list(self._entries.contestants), self._first_game.graded
            completed = sum(
                self._round_counts[index] // (2 if graded and index in self._commands else 1)
                for index in active_bots
            )
            self._progress(completed, self._rounds * len(active_bots))
