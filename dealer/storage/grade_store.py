"""The grade store: a file derived from the journal, and validated against it on every read."""

import sqlite3
import zlib
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path

import msgspec
from msgspec import Struct, field

from dealer.odds.batches import BatchedSum
from dealer.odds.par import ParFit
from dealer.odds.scorecard import Scorecard
from dealer.storage.journal import JournalReader
from dealer.storage.records import RoundCursor, TournamentRecord
from dealer.storage.sqlite import (
    begin_transaction,
    connect,
    enable_wal,
    get_sidecar_path,
    get_user_version,
)

VERSION = 5
"""Raise it whenever grading or this file's contents change, so that old files are rebuilt."""
DECIMAL_PLACES = 4
"""Of every published figure that comes from grading."""

_SCHEMA = f"""
BEGIN;
CREATE TABLE summaries (tournament TEXT PRIMARY KEY, content BLOB, checksum INTEGER);
CREATE TABLE details (
    tournament TEXT, entrant INTEGER, content BLOB, PRIMARY KEY (tournament, entrant));
PRAGMA user_version = {VERSION};
COMMIT;
"""


class StaleGradesError(Exception):
    """An entrant's stored grades are not those that the summary covers."""


def round_figure[T: (float, float | None)](figure: T) -> T:
    """Round to DECIMAL_PLACES. The result is never a negative zero."""
    return figure if figure is None else round(figure, DECIMAL_PLACES) + 0


class Score(Struct, frozen=True, gc=False):
    """The figures of a scorecard that the standings need."""

    skill: float = 0
    luck: float = 0
    skill_margin: float | None = None
    best_share: float | None = None
    given_up_per_100: float | None = None
    given_up_per_100_margin: float | None = None
    fit: ParFit | None = None
    """Set if the tournament is ranked by skill."""


class GradeSummary(Struct):
    """The scores, by entrant id, over a tournament's sampled rounds up to `cursor`."""

    cursor: RoundCursor = RoundCursor()
    scores: dict[int, Score] = {}
    detail_checksums: dict[int, int] = {}


class GradeDetail(Struct):
    """One entrant's scorecard, and their skill after some of their rounds."""

    scorecard: Scorecard = field(default_factory=Scorecard)
    skill_by_round: dict[int, float] = {}
    """Empty in a league or a ladder, whose matches repeat round numbers."""
    pars: BatchedSum = field(default_factory=BatchedSum)
    """Sums of `create_par_columns`."""


class GradeStore:
    """Each call opens the file anew, since it may be deleted or replaced at any time."""

    def __init__(self, journal_path: Path) -> None:
        self.path = get_sidecar_path(journal_path, "grades")

    def read_grades(
        self, journal: JournalReader, record: TournamentRecord, entrant_id: int | None = None
    ) -> tuple[GradeSummary, GradeDetail]:
        """Return the summary and one entrant's detail. Both are empty unless they are valid."""
        with (
            suppress(sqlite3.Error, StaleGradesError),
            closing(connect(self.path, readonly=True)) as db,
        ):
            db.execute("BEGIN")
            if get_user_version(db) == VERSION:
                summary = _read_summary(db, journal, record)
                return summary, _read_detail(db, record, summary, entrant_id)
        return GradeSummary(), GradeDetail()

    def update_grades(
        self,
        record: TournamentRecord,
        summary: GradeSummary,
        entrant_ids: Iterable[int],
        update_detail: Callable[[int, GradeDetail], Score],
    ) -> None:
        """Update these entrants' details and their scores in `summary`, then store both.

        Raises:
            StaleGradesError: The store has lost what `summary` was built on.
            sqlite3.Error, OSError: The file is damaged or cannot be written.
        """
        with closing(connect(self.path)) as db:
            enable_wal(db)
            if get_user_version(db) != VERSION:
                db.executescript(_SCHEMA)
            with begin_transaction(db):
                for id in entrant_ids:
                    detail = _read_detail(db, record, summary, id)
                    summary.scores[id] = update_detail(id, detail)
                    content = msgspec.json.encode(detail)
                    summary.detail_checksums[id] = zlib.crc32(content)
                    db.execute("REPLACE INTO details VALUES (?, ?, ?)", (record.id, id, content))
                content = msgspec.json.encode(summary)
                row = record.id, content, zlib.crc32(content)
                db.execute("REPLACE INTO summaries VALUES (?, ?, ?)", row)

    def delete_grades(self, tournament_ids: Iterable[str]) -> None:
        """A store that is missing or damaged has nothing worth deleting."""
        if self.path.exists():
            with suppress(sqlite3.Error, OSError), closing(connect(self.path)) as db:
                rows = [(id,) for id in tournament_ids]
                with begin_transaction(db):
                    for table in ("summaries", "details"):
                        db.executemany(f"DELETE FROM {table} WHERE tournament = ?", rows)

    def delete_files(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)


def _read_summary(
    db: sqlite3.Connection, journal: JournalReader, record: TournamentRecord
) -> GradeSummary:
    sql = "SELECT CAST(content AS BLOB), checksum FROM summaries WHERE tournament = ?"
    content, checksum = db.execute(sql, (record.id,)).fetchone() or (None, None)
    if not content or zlib.crc32(content) != checksum:
        return GradeSummary()
    summary = msgspec.json.decode(content, type=GradeSummary)
    journal_cursor = journal.find_last_cursor(record.number, limit=summary.cursor.sequence)
    return summary if journal_cursor == summary.cursor else GradeSummary()


def _read_detail(
    db: sqlite3.Connection, record: TournamentRecord, summary: GradeSummary, entrant_id: int | None
) -> GradeDetail:
    if entrant_id not in summary.detail_checksums:
        return GradeDetail()
    sql = "SELECT CAST(content AS BLOB) FROM details WHERE tournament = ? AND entrant = ?"
    (content,) = db.execute(sql, (record.id, entrant_id)).fetchone() or (None,)
    if not content or zlib.crc32(content) != summary.detail_checksums[entrant_id]:
        raise StaleGradesError
    return msgspec.json.decode(content, type=GradeDetail)
