"""The journal: each change is written here atomically before any response reflects it."""

import json
import logging
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from dealer.errors import DealerError, Refusal
from dealer.execution.runtime import Runtime
from dealer.game.records import Checkpoint
from dealer.storage.database import acquire_lock, open_database
from dealer.storage.records import (
    ContestRecord,
    EntrantRecord,
    ExportSeal,
    MatchProgress,
    MatchRecord,
    RoundCursor,
    StoredMatch,
    TeamRecord,
    TournamentRecord,
)
from dealer.storage.round_codec import decompress_round, encode_seat_names
from dealer.storage.sqlite import begin_transaction
from dealer.storage.statements import Statement
from dealer.storage.syncing import JournalSyncer

log = logging.getLogger(__name__)

_IN_LIST = "IN (SELECT value FROM json_each(?))"


class JournalError(Refusal):
    """The journal could not be written or read."""


class RoundRow(NamedTuple):
    sequence: int
    checksum: int
    match: MatchRecord
    json: bytes
    """A `TableRound`."""


def _create_read_error(cause: Exception) -> JournalError:
    return JournalError("journal_failed", f"the journal cannot be read: {cause}")


def _decode_record[T](text: str, model: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=model)
    except (ValueError, TypeError) as error:
        raise _create_read_error(error) from None


class JournalReader:
    """The journal's queries. `tournament` is a tournament's number. Each raises JournalError."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def _query(self, sql: str, *args: object) -> list[Any]:
        try:
            return self._db.execute(sql, args).fetchall()
        except sqlite3.Error as error:
            raise _create_read_error(error) from None

    def _query_records[T](self, model: type[T], sql: str, *args: object) -> list[T]:
        return [
            _decode_record(text, model)
            for (text,) in self._query(f"SELECT record FROM {sql}", *args)
        ]

    def find_tournament(self, key: str | int) -> TournamentRecord | None:
        """Find by id. A tournament, unlike a practice table, is also found by its number."""
        sql = "tournaments WHERE id = ?1 OR (number = ?1 AND practice = 0)"
        return next(iter(self._query_records(TournamentRecord, sql, key)), None)

    def list_unfinished(self) -> list[TournamentRecord]:
        sql = "tournaments WHERE finished = 0 ORDER BY number"
        return self._query_records(TournamentRecord, sql)

    def list_tournaments(self, limit: int, before: int | None = None) -> list[TournamentRecord]:
        """Newest first, without practice tables."""
        sql = "tournaments WHERE practice = 0 AND number < ? ORDER BY number DESC LIMIT ?"
        return self._query_records(TournamentRecord, sql, before or 1 << 62, limit)

    def find_featured(self) -> TournamentRecord | None:
        sql = """tournaments WHERE json_extract(record, '$.featured_at') IS NOT NULL
            ORDER BY json_extract(record, '$.featured_at') DESC, number DESC LIMIT 1"""
        return next(iter(self._query_records(TournamentRecord, sql)), None)

    def find_owner_id(self, key: str) -> str | None:
        """Return the id of the tournament that has this token hash or game id."""
        sql = """SELECT id FROM tournaments WHERE number IN (
                 SELECT tournament FROM entrants WHERE token_hash = ?1 OR game_id = ?1
                 UNION ALL SELECT tournament FROM matches WHERE id = ?1)"""
        return next((str(id) for (id,) in self._query(sql, key)), None)

    def is_seed_used(self, seed: str, excluded_id: str = "") -> bool:
        """Whether `seed` is the seed, or the public id, of any other tournament."""
        sql = """SELECT 1 FROM tournaments WHERE (seed = ?1 AND id != ?2) OR id = ?1
                 UNION ALL SELECT 1 FROM retired_seeds WHERE seed = ?1 LIMIT 1"""
        return bool(self._query(sql, seed, excluded_id))

    def list_old_practice(self, table_limit: int, round_limit: int) -> list[TournamentRecord]:
        """Finished practice tables other than the newest that fit in both limits, oldest first.

        The very newest is always kept, and so is any that was not played on a hosted server.
        """
        sql = """(SELECT number, record, row_number() OVER newest AS position, total((
                    SELECT max(sequence) FROM rounds WHERE tournament = tournaments.number
                  )) OVER newest AS round_count
                  FROM tournaments WHERE practice = 1 AND finished = 1
                  AND json_extract(record, '$.hosted')
                  WINDOW newest AS (ORDER BY number DESC))
                 WHERE position > ? OR (position > 1 AND round_count > ?) ORDER BY number"""
        return self._query_records(TournamentRecord, sql, table_limit, round_limit)

    def get_next_number(self) -> int:
        rows = self._query("SELECT seq FROM sqlite_sequence WHERE name = 'tournaments'")
        return int(rows[0][0]) + 1 if rows else 1

    def list_teams(self) -> list[TeamRecord]:
        return self._query_records(TeamRecord, "teams ORDER BY id")

    def find_last_contest(self) -> ContestRecord | None:
        records = self._query_records(ContestRecord, "contests ORDER BY number DESC LIMIT 1")
        return next(iter(records), None)

    def list_entrants(self, tournament: int) -> list[EntrantRecord]:
        sql = "entrants WHERE tournament = ? ORDER BY id"
        return self._query_records(EntrantRecord, sql, tournament)

    def list_matches(
        self, tournament: int, numbers: Iterable[int] | None = None
    ) -> list[MatchRecord]:
        """The matches with these numbers, or all of them."""
        if numbers is None:
            sql = "matches WHERE tournament = ? ORDER BY number"
            return self._query_records(MatchRecord, sql, tournament)
        sql = f"matches WHERE tournament = ? AND number {_IN_LIST} ORDER BY number"
        return self._query_records(MatchRecord, sql, tournament, json.dumps([*numbers]))

    def list_match_page(self, tournament: int, after: int, limit: int) -> list[MatchRecord]:
        sql = "matches WHERE tournament = ? AND number > ? ORDER BY number LIMIT ?"
        return self._query_records(MatchRecord, sql, tournament, after, limit)

    def read_match(self, tournament: int, record: MatchRecord) -> StoredMatch:
        sql = """SELECT checkpoints.record, progress.record FROM checkpoints
                 JOIN progress USING (tournament, match) WHERE tournament = ? AND match = ?"""
        for checkpoint, progress in self._query(sql, tournament, record.number):
            return StoredMatch(
                record,
                _decode_record(checkpoint, Checkpoint),
                _decode_record(progress, MatchProgress),
            )
        raise _create_read_error(LookupError(f"table {record.number} has no checkpoint"))

    def find_seal(self, tournament: int) -> ExportSeal | None:
        rows = self._query("SELECT head, tail FROM seals WHERE tournament = ?", tournament)
        return ExportSeal(*rows[0]) if rows else None

    def find_last_cursor(
        self, tournament: int, *, sampled: bool = False, limit: int = 1 << 62
    ) -> RoundCursor:
        """Return the cursor of the last round, or last sampled round, up to sequence `limit`."""
        sql = f"""SELECT sequence, checksum FROM rounds WHERE tournament = ? AND sequence <= ?
                  {"AND sampled = 1" * sampled} ORDER BY sequence DESC LIMIT 1"""
        return RoundCursor(*next(iter(self._query(sql, tournament, limit)), ()))

    def count_sampled_rounds(self, tournament: int, after: int) -> int:
        sql = "SELECT count(*) FROM rounds WHERE tournament = ? AND sequence > ? AND sampled = 1"
        return int(self._query(sql, tournament, after)[0][0])

    def list_rounds(
        self, tournament: int, after: int, limit: int, *, sampled: bool = False
    ) -> list[RoundRow]:
        """Rounds with a sequence above `after`, in finishing order; or only the sampled ones."""
        condition = f"sequence > ? {'AND sampled = 1' * sampled} ORDER BY sequence LIMIT ?"
        return self._query_rounds(tournament, condition, after, limit)

    def list_match_rounds(
        self, tournament: int, match: int, numbers: Iterable[int]
    ) -> list[RoundRow]:
        condition = f"match = ? AND round {_IN_LIST} ORDER BY round"
        return self._query_rounds(tournament, condition, match, json.dumps([*numbers]))

    def list_rounds_by_match(
        self, tournament: int, after: tuple[int, int], limit: int
    ) -> list[RoundRow]:
        """Rounds in the order of their match and round numbers, above that pair in `after`."""
        condition = "(match, round) > (?, ?) ORDER BY match, round LIMIT ?"
        return self._query_rounds(tournament, condition, *after, limit)

    def _query_rounds(self, tournament: int, condition: str, *args: object) -> list[RoundRow]:
        sql = "SELECT sequence, checksum, match, content FROM rounds WHERE tournament = ? AND "
        rows = self._query(sql + condition, tournament, *args)
        records = self.list_matches(tournament, {row[2] for row in rows})
        matches = {record.number: record for record in records}
        names = {record.number: encode_seat_names(record.seats) for record in records}
        try:
            return [
                RoundRow(sequence, checksum, matches[key], decompress_round(content, names[key]))
                for sequence, checksum, key, content in rows
            ]
        except (ValueError, KeyError) as error:
            raise _create_read_error(error) from None


class Journal(JournalReader):
    def __init__(self, path: Path, runtime: Runtime | None = None) -> None:
        """Lock and open the journal at `path`, creating or migrating it if need be.

        Raises:
            DealerError: The file is in use, damaged, unwritable or not a journal.
        """
        self.path = path.resolve()
        self._is_failing = False
        self.syncer = JournalSyncer(self.path, runtime or Runtime())
        with ExitStack() as stack:
            stack.callback(self.syncer.close)
            try:
                stack.callback(acquire_lock(self.path).release)
                super().__init__(stack.enter_context(closing(open_database(self.path))))
            except (OSError, sqlite3.Error) as error:
                raise DealerError(f"cannot use {path} ({error}): pass another --db") from None
            self.close = stack.pop_all().close

    def write(self, statements: Sequence[Statement]) -> None:
        """Execute the statements in one transaction.

        Raises:
            JournalError: Nothing was written.
        """
        if self.syncer.failure:
            raise self._create_sync_error()
        try:
            if len(statements) == 1:
                self._db.execute(*statements[0])
            else:
                with begin_transaction(self._db):
                    for statement in statements:
                        self._db.execute(*statement)
        except sqlite3.Error as error:
            if not self._is_failing:
                log.error("The journal cannot be written (%s): moves are refused for now", error)
            self._is_failing = True
            reason = f"the journal cannot be written ({error}), so nothing changed: try again"
            raise JournalError("journal_failed", reason) from None
        self._is_failing = False
        self.syncer.commit_count += 1

    def wait_until_durable(self) -> None:
        """Return once every write so far would survive a power cut. The caller holds no lock.

        Raises:
            JournalError: A sync has failed.
        """
        if not self.syncer.wait_until_synced():
            raise self._create_sync_error()

    def _create_sync_error(self) -> JournalError:
        reason = f"the journal cannot be synced ({self.syncer.failure}): retry after a restart"
        return JournalError("journal_failed", reason)
