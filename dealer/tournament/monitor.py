"""The background task that runs the clocks, retires finished tournaments and logs results."""

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from dealer.storage.journal import JournalError
from dealer.storage.syncing import JournalSyncer
from dealer.tournament.catalog import TournamentCatalog
from dealer.tournament.standings_text import format_standings_table
from dealer.tournament.times import get_timestamp
from dealer.tournament.tournament import Tournament

log = logging.getLogger(__name__)

TICK_SECONDS = 0.05
STALL_SECONDS = 0.1
"""A tick or a sync that takes longer means that the server stalled, which is no player's fault."""
ABANDONED_SECONDS = 15 * 60
GRADING_GRACE_SECONDS = 0.5


class Monitor:
    def __init__(
        self,
        catalog: TournamentCatalog,
        lock: threading.RLock,
        syncer: JournalSyncer,
        on_tick: Callable[[float], object],
    ) -> None:
        self._catalog = catalog
        self._lock = lock
        self._syncer = syncer
        self._on_tick = on_tick
        self._stopped = threading.Event()
        self._unannounced: dict[Tournament, float] = {}
        """Finished tournaments, and until when their standings wait for the grader."""

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def close(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        previous = time.monotonic()
        while not self._stopped.wait(TICK_SECONDS):
            with self._lock:
                now = time.monotonic()
                if not self._stopped.is_set():
                    try:
                        self.tick(now, self._measure_stall(previous, now))
                    except Exception:
                        log.exception("The monitor failed, and will try again")
                previous = now

    def _measure_stall(self, previous: float, now: float) -> float:
        """Return for how much of the time since the previous tick no response could be sent."""
        sync_stalled_at = (self._syncer.started_at or now) + STALL_SECONDS
        return max(0, now - previous - STALL_SECONDS, now - max(previous, sync_stalled_at))

    def tick(self, now: float, stall_seconds: float = 0) -> None:
        for tournament in list(self._catalog.active.values()):
            with suppress(JournalError):
                if tournament.record.state == "running":
                    tournament.expire_clocks(now, stall_seconds)
                _follow_timetable(tournament)
                tournament.schedule_matches(now)
                tournament.finish_if_complete()
                _end_if_abandoned(tournament, now)
            if tournament.record.state == "finished":
                self._catalog.retire(tournament)
                if tournament.cursor.sequence and not tournament.record.practice:
                    self._unannounced[tournament] = now + GRADING_GRACE_SECONDS
        self._log_final_standings(now)
        self._on_tick(now)

    def _log_final_standings(self, now: float) -> None:
        """If grading takes long and does not decide the order, the standings are logged twice."""
        for tournament, deadline in list(self._unannounced.items()):
            if tournament.is_graded:
                del self._unannounced[tournament]
            elif now > deadline:
                self._unannounced[tournament] = math.inf
                if tournament.settings.rank_by == "skill":
                    log.info("Grading the last rounds of %s to find the winner", tournament)
                    continue
            else:
                continue
            table = format_standings_table(tournament.get_standings(), tournament.settings.rank_by)
            log.info("Final standings of %s:\n%s", tournament, table)


def _follow_timetable(tournament: Tournament) -> None:
    settings, record = tournament.settings, tournament.record
    if record.state == "finished" or not (settings.start_at or settings.end_at):
        return
    timestamp, can_start = (
        get_timestamp(),
        record.entrants or not tournament.needs_entrants_to_start,
    )
    if settings.end_at and settings.end_at <= timestamp:
        tournament.change_state("end")
    elif (
        record.state == "open"
        and settings.start_at
        and settings.start_at <= timestamp
        and can_start
    ):
        tournament.change_state("start")


def _end_if_abandoned(tournament: Tournament, now: float) -> None:
    is_abandoned = now - tournament.last_request_at > ABANDONED_SECONDS
    if tournament.record.practice and is_abandoned and tournament.record.state != "finished":
        tournament.change_state("end")
