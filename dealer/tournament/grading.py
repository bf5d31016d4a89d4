"""The background task that keeps grades up with the journal, then hashes each final record."""

import logging
import random
import threading
import time
from functools import partial

from dealer.bots.house import Solve, call_locally
from dealer.errors import DealerError
from dealer.execution.pool import ProcessPool
from dealer.execution.runtime import Runtime
from dealer.storage.grade_store import GradeDetail, GradeStore
from dealer.storage.journal import Journal
from dealer.tournament.export import hash_export, seal_export
from dealer.tournament.grading_task import grade_batch
from dealer.tournament.tournament import Tournament

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1
RETRY_SECONDS = 2


class GradingScheduler:
    def __init__(self, journal: Journal, runtime: Runtime) -> None:
        self._runtime = runtime
        self._discarded_ids: set[str] = set()
        self._journal = journal
        self._store = GradeStore(journal.path)
        self._pool = ProcessPool(1, lean=True)
        self._tournaments: dict[str, Tournament] = {}
        self._failures: dict[str, tuple[str, float]] = {}
        """By tournament id: the last error, and when to retry."""
        self._stopped = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def close(self) -> None:
        self._stopped.set()
        self._pool.close()

    def load_grades(self, tournament: Tournament, entrant_id: int | None = None) -> GradeDetail:
        """Refresh the tournament's scores from the store, and return one entrant's detail.

        Whatever the store lacks is graded in the background. The caller holds the service's lock.
        """
        record = tournament.record
        tournament.grades, detail = self._store.read_grades(self._journal, record, entrant_id)
        self._tournaments[tournament.id] = tournament
        return detail

    def discard_grades(self, tournament_id: str) -> None:
        """Stop grading a tournament that is being deleted, and delete its grades."""
        self._tournaments.pop(tournament_id, None)
        self._failures.pop(tournament_id, None)
        self._discarded_ids.add(tournament_id)

    def count_backlog(self) -> int:
        """Return how many rounds wait to be graded. The caller holds the service's lock."""
        return sum(
            self._journal.count_sampled_rounds(each.number, after=each.grades.cursor.sequence)
            for each in list(self._tournaments.values())
            if not each.is_graded
        )

    def _run(self) -> None:
        has_backlog = False
        while not self._stopped.wait(0 if has_backlog else POLL_SECONDS):
            has_backlog = False
            for tournament in self._select_tournaments():
                has_backlog |= self._process_tournament(tournament)
            if self._discarded_ids:
                ids, self._discarded_ids = self._discarded_ids, set()
                self._runtime.run_blocking(partial(self._store.delete_grades, ids))
            self._pool.release_idle()

    def _select_tournaments(self) -> list[Tournament]:
        """Each tournament that is not graded or not hashed, and one such practice table."""
        pending, now = [], time.monotonic()
        for id, tournament in list(self._tournaments.items()):
            if not tournament.is_graded or _needs_hash(tournament):
                if id not in self._failures or self._failures[id][1] <= now:
                    pending.append(tournament)
            elif tournament.record.export_sha256:
                del self._tournaments[id]
        practice = [tournament for tournament in pending if tournament.record.practice]
        selected = [tournament for tournament in pending if not tournament.record.practice]
        return selected + random.sample(practice, min(1, len(practice)))

    def _process_tournament(self, tournament: Tournament) -> bool:
        """Return whether rounds that were finished before this call remain ungraded."""
        target = tournament.sampled_cursor
        try:
            if not tournament.is_graded:
                self._grade_batch(tournament)
            if _needs_hash(tournament):
                self._publish_hash(tournament)
        except (DealerError, OSError) as error:
            previous_error, _ = self._failures.get(tournament.id, ("", 0))
            if str(error) != previous_error and not self._stopped.is_set():
                log.error("Grading of %s failed and will be retried: %s", tournament, error)
            self._failures[tournament.id] = str(error), time.monotonic() + RETRY_SECONDS
            return False
        self._failures.pop(tournament.id, None)
        return tournament.grades.cursor.sequence < target.sequence

    def _grade_batch(self, tournament: Tournament) -> None:
        restart = not tournament.grades.cursor.sequence
        summary = self._pool.call(grade_batch, self._journal.path, tournament.record, restart)
        with tournament.grades_changed:
            tournament.grades = summary
            tournament.grades_changed.notify_all()

    def _publish_hash(self, tournament: Tournament) -> None:
        """Seal the export once it is graded, and store the hash of a sealed one."""
        with tournament.grades_changed:
            if not self._is_stored(tournament):
                self._tournaments.pop(tournament.id, None)
                return
            if not (tournament.is_graded or self._journal.find_seal(tournament.number)):
                return
            seal_export(tournament)
        # With no rounds there is nothing to read, and no reason to start the worker.
        call: Solve = self._pool.call if tournament.cursor.sequence else call_locally
        digest = call(hash_export, self._journal.path, tournament.number)
        with tournament.grades_changed:
            if self._is_stored(tournament):
                # The catalog may have evicted the tournament and loaded it again meanwhile.
                loaded = self._tournaments.get(tournament.id, tournament)
                loaded.update_record(export_sha256=digest)
                loaded.grades_changed.notify_all()

    def _is_stored(self, tournament: Tournament) -> bool:
        """False once the server is stopping, or if the tournament has been deleted."""
        return not self._stopped.is_set() and bool(self._journal.find_tournament(tournament.id))


def _needs_hash(tournament: Tournament) -> bool:
    return tournament.record.state == "finished" and not tournament.record.export_sha256
