"""Generates the tasks of a league with no server, and ranks their results as a server does."""

from collections import deque
from collections.abc import Iterable
from typing import Self

from dealer.bots.sources import HouseBot
from dealer.storage.records import EntrantRecord, MatchRecord, SeatRecord, SeatResult
from dealer.storage.settings import TournamentSettings
from dealer.study.arena.entries import Entries
from dealer.study.arena.league_task import (
    LeagueTask,
    LeagueTaskResult,
    Pairing,
    play_league_task,
)
from dealer.study.arena.programs import Contestant
from dealer.study.arena.workers import Task
from dealer.study.progress import ProgressCallback
from dealer.tournament.formats.multi_match import SUBSTITUTE_BOT
from dealer.tournament.match_history import MatchHistory
from dealer.tournament.names import generate_substitute_names
from dealer.tournament.ranking import rank_entrants
from dealer.tournament.schedule import LeagueSchedule
from dealer.tournament.standings import RankingState, Standings

SUBSTITUTE = Contestant(-1, HouseBot(SUBSTITUTE_BOT))
"""Plays a seat that is vacant, or whose bot has failed."""
MATCHES_PER_BOT_IN_TASK = 8
MIN_TASK_MATCHES = 32
MAX_TASK_MATCHES = 128


class LeagueScheduler:
    """An iterator over the tasks that are ready. Once exhausted, `add_result` may give it more.

    A bot that fails is treated as absent throughout: its matches are played again by
    `SUBSTITUTE`, so the others' results do not depend on when it failed.
    """

    def __init__(
        self,
        entries: Entries,
        settings: TournamentSettings,
        schedule: LeagueSchedule,
        numbers: Iterable[int],
        seed: str,
        concurrency: int,
        progress: ProgressCallback | None,
    ) -> None:
        self._entries = entries
        self._settings = settings
        self._schedule = schedule
        self._seed = seed
        self._concurrency = concurrency
        self._progress = progress
        self._queue = deque(numbers)
        self._total_count = len(self._queue)
        task_size = MATCHES_PER_BOT_IN_TASK * schedule.entrant_count
        self._task_size = min(max(task_size, MIN_TASK_MATCHES), MAX_TASK_MATCHES)
        self.results: dict[int, tuple[SeatResult, ...]] = {}
        """By match number, in seat order."""

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Task:
        queue, contestants = self._queue, dict(self._entries.contestants)
        if not (queue and contestants):
            raise StopIteration
        numbers = [queue.popleft() for _ in range(min(self._task_size, len(queue)))]
        pairings = list(map(self.get_pairing, numbers))
        contestants[SUBSTITUTE.index] = SUBSTITUTE
        attempt = 1 + len(self._entries.failures)
        task = LeagueTask(
            self._settings, self._seed, contestants, pairings, self._concurrency, attempt
        )
        return Task(play_league_task, task)

    def get_pairing(self, number: int) -> Pairing:
        entries = self._entries
        seats = tuple(
            index if index is not None and index in entries.contestants else SUBSTITUTE.index
            for index in self._schedule.get_seats(number)
        )
        names = [entries.names[index] if index in entries.contestants else "" for index in seats]
        free_names = generate_substitute_names(names)
        return Pairing(number, seats, tuple(name or next(free_names) for name in names))

    def add_result(self, result: LeagueTaskResult) -> None:
        entries = self._entries
        for index, output in result.output.items():
            if index not in entries.failures:
                entries.print_output(index, output)
        for index, (error, number) in result.errors.items():
            if index not in entries.failures:
                entries.add_failure(index, error, self._seed, self._settings.rounds, number)
                matches = self._schedule.list_matches(index)
                self._queue.extend([n for n in matches if self.results.pop(n, None)])
        for pairing in result.pairings:
            if pairing.number in result.results and entries.failures.keys().isdisjoint(
                pairing.seats
            ):
                self.results[pairing.number] = result.results[pairing.number]
            else:
                self._queue.append(pairing.number)
        if self._progress:
            self._progress(len(self.results), self._total_count)

    def rank_bots(self) -> Standings:
        """Return the standings of the bots that have not failed, over the finished matches."""
        history = MatchHistory(self._settings)
        for number, results in self.results.items():
            pairing = self.get_pairing(number)
            # Entrant ids count from 1, which leaves 0 for the substitute.
            seats = tuple(
                map(SeatRecord, [index + 1 for index in pairing.seats], pairing.names, strict=True)
            )
            history.add_match(MatchRecord("", number, seats, results=results))
        entrants = [
            EntrantRecord(id=index + 1, name=self._entries.names[index], token_hash="")
            for index in self._entries.contestants
            if history.totals[index + 1].count
        ]
        is_partial = len(self.results) < self._total_count
        state = RankingState(is_finished=True, ended_early=is_partial)
        return rank_entrants(history.collect_results(entrants, True), {}, self._settings, state)
