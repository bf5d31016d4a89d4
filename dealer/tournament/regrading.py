"""Grading an export's rounds again, and comparing the standings that follow with those stated."""

import math
import os
from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from msgspec.structs import replace

from dealer.storage.grade_store import DECIMAL_PLACES, GradeDetail, Score
from dealer.storage.records import SeatRecord, TableRound
from dealer.storage.settings import TournamentSettings
from dealer.tournament.round_grading import EntrantRound, add_round, create_score, grade_entrants
from dealer.tournament.standings import Standing

GRADED_FIELDS = (
    "skill",
    "luck",
    "skill_margin",
    "best_share",
    "given_up_per_100",
    "given_up_per_100_margin",
)
_ABSOLUTE_TOLERANCE = 1.5 * 10**-DECIMAL_PLACES
"""Another CPU's last bits can move a rounded figure by one unit of its last place."""
_RELATIVE_TOLERANCE = 1e-12


class Regrader:
    """Grades rounds on every core, and adds them up in the order given.

    Args:
        exact_edge: Price each shoe exactly, as the grader of format 1 did.
    """

    def __init__(self, settings: TournamentSettings, exact_edge: bool) -> None:
        self._settings = settings
        self._exact_edge = exact_edge
        self._thread_count = os.process_cpu_count() or 1
        self._pool = ThreadPoolExecutor(self._thread_count)
        self._pending: deque[Future[list[EntrantRound]]] = deque()
        self._details: defaultdict[int, GradeDetail] = defaultdict(GradeDetail)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def submit_round(self, seats: Sequence[SeatRecord], record: TableRound) -> None:
        """Queue a round that has passed its replay."""
        self._pending.append(
            self._pool.submit(
                grade_entrants, self._settings, seats, record, exact_edge=self._exact_edge
            )
        )
        self._collect_rounds(keep_count=2 * self._thread_count)

    def compute_scores(self) -> dict[int, Score]:
        """Wait for the queued rounds, and return the scores by entrant id."""
        self._collect_rounds(keep_count=0)
        return {id: create_score(detail) for id, detail in self._details.items()}

    def _collect_rounds(self, keep_count: int) -> None:
        while len(self._pending) > keep_count:
            for entry in self._pending.popleft().result():
                add_round(self._details[entry.entrant_id], entry)


def absorb_rounding(row: Standing, stated: Standing, fields: Sequence[str]) -> Standing:
    """Return `row`, with `stated`'s value in each of `fields` that differs only by rounding."""
    changes = {}
    for name in fields:
        value, stated_value = getattr(row, name), getattr(stated, name)
        if None not in (value, stated_value) and math.isclose(
            value, stated_value, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE
        ):
            changes[name] = stated_value
    return replace(row, **changes)
