"""What the grading process runs. It only reads the journal, so it delays no move."""

import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import takewhile
from pathlib import Path

from dealer.errors import DealerError
from dealer.storage.grade_store import (
    GradeDetail,
    GradeStore,
    GradeSummary,
    Score,
    StaleGradesError,
)
from dealer.storage.journal import JournalReader, RoundRow
from dealer.storage.records import RoundCursor, TournamentRecord
from dealer.storage.round_codec import parse_round
from dealer.storage.sqlite import connect
from dealer.tournament.chip_history import sample_rounds
from dealer.tournament.round_grading import EntrantRound, add_round, create_score, grade_entrants

BATCH_ROUNDS = 1000
BATCH_SECONDS = 0.25


def grade_batch(journal_path: Path, record: TournamentRecord, restart: bool) -> GradeSummary:
    """Grade the next rounds, or with `restart` the first. A damaged store is replaced.

    Raises:
        DealerError: The journal cannot be read, or the store cannot be written.
    """
    store = GradeStore(journal_path)
    try:
        with closing(connect(journal_path, readonly=True)) as db:
            journal = JournalReader(db)
            summary = GradeSummary() if restart else store.read_grades(journal, record)[0]
            try:
                return _extend_summary(store, journal, record, summary)
            except StaleGradesError:
                pass
            except sqlite3.DatabaseError:
                store.delete_files()
            return _extend_summary(store, journal, record, GradeSummary())
    except (sqlite3.Error, OSError) as error:
        raise DealerError(f"cannot write {store.path}: {error}") from None


def _extend_summary(
    store: GradeStore, journal: JournalReader, record: TournamentRecord, summary: GradeSummary
) -> GradeSummary:
    entries_by_entrant: defaultdict[int, list[EntrantRound]] = defaultdict(list)
    rows = journal.list_rounds(record.number, summary.cursor.sequence, BATCH_ROUNDS, sampled=True)
    for row, entries in _grade_rounds(record, rows):
        for entry in entries:
            entries_by_entrant[entry.entrant_id].append(entry)
        summary.cursor = RoundCursor(row.sequence, row.checksum)

    def update_detail(entrant_id: int, detail: GradeDetail) -> Score:
        skills, entries = dict(detail.skill_by_round), entries_by_entrant[entrant_id]
        for entry in entries:
            add_round(detail, entry)
            skills[entry.round] = detail.scorecard.skill
        if record.settings.format == "table":
            numbers = sample_rounds(entries[-1].round)
            detail.skill_by_round = {n: skills[n] for n in numbers if n in skills}
        return create_score(detail)

    store.update_grades(record, summary, entries_by_entrant, update_detail)
    return summary


def _grade_rounds(
    record: TournamentRecord, rows: list[RoundRow]
) -> Iterator[tuple[RoundRow, list[EntrantRound]]]:
    """Grade rounds for BATCH_SECONDS. One core is left to the server while play continues."""

    def grade_row(row: RoundRow) -> tuple[RoundRow, list[EntrantRound]]:
        return row, grade_entrants(record.settings, row.match.seats, parse_round(row.json))

    thread_count = max(1, (os.process_cpu_count() or 1) - (record.state != "finished"))
    deadline = time.monotonic() + BATCH_SECONDS
    timely_rows = takewhile(lambda _: time.monotonic() < deadline, rows)
    with ThreadPoolExecutor(thread_count) as pool:
        yield from pool.map(grade_row, timely_rows, buffersize=2 * thread_count)
