"""Upgrading a journal to the current format, in one transaction."""

import sqlite3
from collections.abc import Callable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dealer.bots.house import HouseBotName
from dealer.game.records import Checkpoint, Step
from dealer.storage import schema, statements
from dealer.storage.records import (
    EntrantRecord,
    MatchProgress,
    MatchRecord,
    RoundCursor,
    SeatRecord,
    StoredMatch,
    TournamentRecord,
    TurnState,
)
from dealer.storage.round_codec import parse_round
from dealer.storage.sqlite import begin_transaction, get_user_version


def migrate_journal(db: sqlite3.Connection) -> None:
    """Apply each pending migration. After a failure or a kill, the file is as it was.

    Raises:
        sqlite3.Error, ValueError, LookupError: The file cannot be written, or is damaged.
    """
    with begin_transaction(db):
        for version in range(get_user_version(db), schema.FORMAT):
            MIGRATIONS[version](db)
            db.execute(f"PRAGMA user_version = {version + 1}")


class _Format1Player(Struct):
    name: str
    table: int
    token_hash: str
    house: HouseBotName | None
    withdrawn: bool = False


class _Format1Progress(Struct):
    steps: tuple[Step, ...]
    accounts: tuple[TurnState, ...]


def _migrate_format_1(db: sqlite3.Connection) -> None:
    """Separate entrants from seats, and compress the rounds."""
    db.execute("ALTER TABLE rounds RENAME TO format_1_rounds")
    schema.create_tables(db)
    for tournament, record_text in db.execute("SELECT number, record FROM tournaments").fetchall():
        _preserve_order(db, msgspec.json.decode(record_text, type=TournamentRecord))
        matches = _convert_tables(db, tournament, _convert_players(db, tournament))
        cursor = RoundCursor()
        sql = "SELECT record FROM format_1_rounds WHERE tournament = ? ORDER BY place"
        for (text,) in db.execute(sql, (tournament,)):
            record = parse_round(text)
            statement, cursor = statements.insert_round(
                tournament, cursor, matches[record.table], record, sampled=True
            )
            db.execute(*statement)
    for table in ("players", "tables", "moves", "format_1_rounds"):
        db.execute(f"DROP TABLE {table}")


def _preserve_order(db: sqlite3.Connection, record: TournamentRecord) -> None:
    """Mark a finished tournament as ranked by format 1, and note whether it ended early."""
    if record.state != "finished":
        return
    rows = db.execute("SELECT checkpoint FROM tables WHERE tournament = ?", (record.number,))
    ended_early = not record.practice and any(
        checkpoint.played < record.settings.rounds and not all(s.out for s in checkpoint.seats)
        for checkpoint in [msgspec.json.decode(text, type=Checkpoint) for (text,) in rows]
    )
    record = replace(record, has_legacy_order=True, ended_early=ended_early)
    db.execute(*statements.save_tournament(record))


def _convert_players(db: sqlite3.Connection, tournament: int) -> dict[int, list[EntrantRecord]]:
    """Store the entrants, and return them by table number in seat order."""
    entrants_by_table: dict[int, list[EntrantRecord]] = {}
    sql = "SELECT place, record FROM players WHERE tournament = ? ORDER BY place"
    for index, text in db.execute(sql, (tournament,)):
        player = msgspec.json.decode(text, type=_Format1Player)
        entrant = EntrantRecord(
            id=index + 1,
            name=player.name,
            token_hash=player.token_hash,
            house=player.house,
            withdrawn_from=player.table if player.withdrawn else None,
            pinned=not player.house,
        )
        db.execute(*statements.save_entrant(tournament, entrant))
        entrants_by_table.setdefault(player.table, []).append(entrant)
    return entrants_by_table


def _convert_tables(
    db: sqlite3.Connection, tournament: int, entrants_by_table: dict[int, list[EntrantRecord]]
) -> dict[int, MatchRecord]:
    """Store each table as a match. Format 1 kept a seat for an entrant who had withdrawn."""
    matches = {}
    sql = """SELECT id, number, checkpoint, progress FROM tables LEFT JOIN moves
             ON moves.tournament = tables.tournament AND table_number = number
             WHERE tables.tournament = ?"""
    for id, number, checkpoint_text, progress_text in db.execute(sql, (tournament,)):
        checkpoint = msgspec.json.decode(checkpoint_text, type=Checkpoint)
        progress = msgspec.json.decode(progress_text or "", type=_Format1Progress)
        entrants = entrants_by_table[number]
        kept = [index for index, entrant in enumerate(entrants) if not entrant.withdrawn_from]
        seats = tuple(SeatRecord(entrants[index].id, entrants[index].name) for index in kept)
        matches[number] = MatchRecord(id, number, seats)
        stored = StoredMatch(
            matches[number],
            replace(
                checkpoint,
                first=sum(index < checkpoint.first for index in kept),
                seats=tuple(checkpoint.seats[index] for index in kept),
            ),
            MatchProgress(progress.steps, tuple(progress.accounts[index] for index in kept)),
        )
        for statement in statements.save_stored_match(tournament, stored):
            db.execute(*statement)
    return matches


MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {1: _migrate_format_1}
"""By the format that each upgrades from."""
