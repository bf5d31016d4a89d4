"""The `league` format: every entrant plays the same number of matches, paired by the seed."""

import logging
import math
import time
from collections import deque
from contextlib import suppress
from functools import cached_property

from dealer.storage.journal import JournalError
from dealer.tournament.formats.multi_match import MultiMatchTournament
from dealer.tournament.match import Entrant, Match
from dealer.tournament.schedule import LeagueSchedule

log = logging.getLogger(__name__)

MAX_FAILED_TRIES = 16
"""How many of an entrant's matches are tried when it frees a slot. The sweep tries the rest."""
MAX_STARTS = 64
SWEEP_TRIES = 100
IDLE_SWEEP_TRIES = 2000
RECONNECT_SECONDS = 10
"""After a restart, clients get this long to reconnect before the grace period starts."""


class LeagueTournament(MultiMatchTournament):
    """A match starts once all its entrants are connected and have a free slot.

    Its cards depend only on its number, so the order in which matches are played changes no score.
    """

    def _restore_schedule(self, started_numbers: list[int]) -> None:
        self._stored_numbers = started_numbers
        self._queues: dict[int, deque[int]] = {}
        self._sweep_position = 0
        self._failed_tries = 0
        """Tries of the sweep since a match last started."""
        self._forfeiting: set[Entrant] = set()
        is_restart = self.record.state != "open"
        self._busy_at = time.monotonic() + RECONNECT_SECONDS * is_restart

    @cached_property
    def _entrants(self) -> list[Entrant]:
        """Like the schedule, it is read only after the start, when the roster is fixed."""
        return list(self.roster)

    @cached_property
    def _indexes(self) -> dict[Entrant, int]:
        return {entrant: index for index, entrant in enumerate(self._entrants)}

    @cached_property
    def schedule(self) -> LeagueSchedule:
        settings, count = self.settings, max(1, len(self._entrants))
        return LeagueSchedule(self.record.seed, count, settings.seats, settings.matches)

    @cached_property
    def _started(self) -> bytearray:
        """By match number."""
        flags = bytearray(self.schedule.match_count + 1)
        for number in (0, *self._stored_numbers):
            flags[number] = 1
        return flags

    def count_scheduled_matches(self) -> int | None:
        count, size = self.record.entrants, min(self.settings.seats, self.record.entrants)
        return math.ceil(count * self.settings.matches / size) if count else 0

    def list_match_numbers(self, entrant: Entrant) -> list[int]:
        is_open = self.record.state == "open"
        return [] if is_open else self.schedule.list_matches(self._indexes[entrant])

    def is_complete(self) -> bool:
        return self.record.state != "open" and self.history.match_count == self.schedule.match_count

    def _is_sampled(self, match: Match) -> bool:
        return self.schedule.is_sampled(match.number, self.settings.rank_by)

    def handle_availability(self, entrant: Entrant, now: float) -> None:
        self._forfeiting.discard(entrant)
        if self.record.state != "running" or entrant.record.removed:
            return
        if (queue := self._queues.get(entrant.id)) is None:
            queue = self._queues[entrant.id] = deque(self.list_match_numbers(entrant))
        started, failures_left, starts_left = self._started, MAX_FAILED_TRIES, MAX_STARTS
        with suppress(JournalError):  # The sweep tries again.
            while queue and failures_left and starts_left and self._has_capacity(entrant, now):
                if started[number := queue.popleft()]:
                    continue
                if self._try_to_start(number, now):
                    starts_left -= 1
                else:
                    queue.append(number)
                    failures_left = min(failures_left, len(queue)) - 1

    def _handle_finished_match(self, match: Match) -> None:
        super()._handle_finished_match(match)
        now = time.monotonic()
        for seat in match.seats:
            if seat.entrant.id:
                self.handle_availability(seat.entrant, now)

    def schedule_matches(self, now: float) -> None:
        if self.record.state != "running" or self.matches or not self.context.has_clock:
            self._busy_at = max(self._busy_at, now)
        if self.record.state != "running":
            return
        self._sweep(now)
        waiting_count = self.schedule.match_count - self.history.match_count
        is_stalled = not self.matches and self._failed_tries >= waiting_count
        if is_stalled and now - self._busy_at >= self.settings.grace:
            self._begin_forfeits(now)

    def _sweep(self, now: float) -> None:
        """Try the next few matches that have not started, in a cycle through the schedule."""
        starts_left = MAX_STARTS
        for _ in range(SWEEP_TRIES if self.matches else IDLE_SWEEP_TRIES):
            number = self._started.find(0, self._sweep_position + 1)
            self._sweep_position = max(number, 0)
            if number < 0 or not starts_left:
                return
            if self._try_to_start(number, now):
                starts_left -= 1
            else:
                self._failed_tries += 1

    def _try_to_start(self, number: int, now: float) -> bool:
        lineup: list[tuple[Entrant | None, bool]] = []
        for index in self.schedule.get_seats(number):
            entrant = None if index is None else self._entrants[index]
            if entrant is None or entrant.record.removed or entrant in self._forfeiting:
                lineup.append((entrant, True))
            elif self._has_capacity(entrant, now):
                lineup.append((entrant, False))
            else:
                return False
        self._start_match(number, lineup)
        self._started[number] = 1
        self._failed_tries = 0
        return True

    def _begin_forfeits(self, now: float) -> None:
        """If every client has gone at once, a network failure is likely, so the league waits."""
        totals, match_count = self.history.totals, self.settings.matches
        clients = [each for each in self._entrants if not (each.house or each.record.removed)]
        absent = [entrant for entrant in clients if not self._is_available(entrant, now)]
        unfinished = [entrant for entrant in absent if totals[entrant.id].count < match_count]
        if len(absent) == len(clients) and len(unfinished) > max(1, len(clients) // 2):
            return
        for entrant in unfinished:
            if entrant not in self._forfeiting:
                log.info("%s is absent from %s, and forfeits its matches", entrant.name, self)
                self._forfeiting.add(entrant)
