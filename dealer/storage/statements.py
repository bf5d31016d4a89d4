"""The SQL statements that change the journal. `tournament` is a tournament's number."""

import zlib
from collections.abc import Sequence
from typing import Any

import msgspec

from dealer.storage.records import (
    ContestRecord,
    EntrantRecord,
    ExportSeal,
    MatchRecord,
    RoundCursor,
    StoredMatch,
    TableRound,
    TeamRecord,
    TournamentRecord,
)
from dealer.storage.round_codec import compress_round, encode_seat_names

type Statement = tuple[str, Sequence[Any]]

_UPSERT = "INSERT INTO {} VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record"
_SAVE_CHECKPOINT, _SAVE_PROGRESS = _UPSERT.format("checkpoints"), _UPSERT.format("progress")
_encode = msgspec.json.Encoder().encode


def _encode_text(value: object) -> str:
    return _encode(value).decode()


def save_tournament(record: TournamentRecord) -> Statement:
    is_finished = record.state == "finished"
    row = record.number, record.id, record.practice, is_finished, record.seed, _encode_text(record)
    return "REPLACE INTO tournaments VALUES (?, ?, ?, ?, ?, ?)", row


def delete_tournament(tournament: int) -> list[Statement]:
    tables = ("entrants", "matches", "checkpoints", "progress", "rounds", "seals")
    return [
        ("DELETE FROM tournaments WHERE number = ?", (tournament,)),
        *((f"DELETE FROM {table} WHERE tournament = ?", (tournament,)) for table in tables),
    ]


def retire_seed(record: TournamentRecord) -> Statement:
    """Keep the seed and the public id of a deleted tournament, so that neither is a seed again."""
    return "INSERT OR IGNORE INTO retired_seeds VALUES (?), (?)", (record.seed, record.id)


def delete_rounds(tournament: int, after: int) -> Statement:
    return "DELETE FROM rounds WHERE tournament = ? AND sequence > ?", (tournament, after)


def delete_entrant(tournament: int, entrant_id: int) -> Statement:
    return "DELETE FROM entrants WHERE tournament = ? AND id = ?", (tournament, entrant_id)


def delete_matches(tournament: int, numbers: Sequence[int]) -> list[Statement]:
    columns = {"matches": "number", "checkpoints": "match", "progress": "match", "rounds": "match"}
    sql = "DELETE FROM {} WHERE tournament = ? AND {} IN (SELECT value FROM json_each(?))"
    row = tournament, _encode_text(numbers)
    return [(sql.format(table, column), row) for table, column in columns.items()]


def save_team(record: TeamRecord) -> Statement:
    return "REPLACE INTO teams VALUES (?, ?)", (record.id, _encode_text(record))


def save_contest(record: ContestRecord) -> Statement:
    return "REPLACE INTO contests VALUES (?, ?)", (record.number, _encode_text(record))


def save_entrant(tournament: int, record: EntrantRecord) -> Statement:
    row = tournament, record.id, record.token_hash, record.game_id, _encode_text(record)
    return "REPLACE INTO entrants VALUES (?, ?, ?, ?, ?)", row


def save_match(tournament: int, record: MatchRecord) -> Statement:
    row = tournament, record.number, record.id, _encode_text(record)
    return "REPLACE INTO matches VALUES (?, ?, ?, ?)", row


def save_checkpoint(tournament: int, match: StoredMatch) -> Statement:
    return _SAVE_CHECKPOINT, (tournament, match.record.number, _encode_text(match.checkpoint))


def save_progress(tournament: int, match: StoredMatch) -> Statement:
    return _SAVE_PROGRESS, (tournament, match.record.number, _encode_text(match.progress))


def save_stored_match(tournament: int, match: StoredMatch) -> list[Statement]:
    return [
        save_match(tournament, match.record),
        save_checkpoint(tournament, match),
        save_progress(tournament, match),
    ]


def save_seal(tournament: int, seal: ExportSeal) -> Statement:
    return "INSERT INTO seals VALUES (?, ?, ?)", (tournament, seal.head, seal.tail)


def insert_round(
    tournament: int, previous: RoundCursor, match: MatchRecord, record: TableRound, sampled: bool
) -> tuple[Statement, RoundCursor]:
    """Return the statement and the new round's cursor. Only `sampled` rounds are graded."""
    content = compress_round(record, encode_seat_names(match.seats))
    cursor = RoundCursor(previous.sequence + 1, zlib.crc32(content, previous.checksum))
    row = tournament, cursor.sequence, match.number, record.round, sampled, cursor.checksum, content
    return ("INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?, ?)", row), cursor
