"""A finished tournament's whole record, as JSON Lines."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import batched
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from dealer.bots.house import HouseBotName
from dealer.errors import DealerError
from dealer.game.records import Step
from dealer.storage import statements
from dealer.storage.journal import JournalError, JournalReader, RoundRow
from dealer.storage.records import ExportSeal, SeatRecord, TableRound
from dealer.storage.round_codec import parse_round
from dealer.storage.sqlite import connect
from dealer.tournament.snapshots import TournamentSummary, summarize_tournament
from dealer.tournament.standings import Standings
from dealer.tournament.tournament import Tournament

FORMAT = 2
PAGE_ROUNDS = 200
PAGE_MATCHES = 200

_encode_lines = msgspec.json.Encoder().encode_lines


class ExportedEntrant(Struct, frozen=True, omit_defaults=True):
    id: int
    name: str
    house: HouseBotName | None
    removed: bool = False


class Header(Struct, frozen=True, tag="tournament", rename="camel"):
    """The first line. `tables` has each table's names, in seat order."""

    format: int
    tournament: TournamentSummary
    tables: list[list[str]]
    entrants: list[ExportedEntrant] = []
    """Empty in format 1."""
    legacy_order: bool = False
    """The tournament finished under format 1, and keeps its order."""


class MatchLine(Struct, frozen=True, tag="match"):
    """In a league or a ladder, each match's seats come before its rounds."""

    table: int
    seats: tuple[SeatRecord, ...]


class VoidRound(Struct, frozen=True, tag="void"):
    """The steps of a round that the host's ending cut short."""

    table: int
    steps: tuple[Step, ...]


class Footer(Standings, frozen=True, tag="standings"):
    """The last line."""


type ExportLine = Header | MatchLine | TableRound | VoidRound | Footer


def seal_export(tournament: Tournament) -> ExportSeal:
    """Return a finished tournament's seal, which the first call builds and stores.

    Every download is then the same, whatever becomes of the grades. If grading has not finished,
    the seal has no grades at all. The caller holds the service's lock.

    Raises:
        JournalError: The journal cannot be read.
    """
    journal = tournament.journal
    if seal := journal.find_seal(tournament.number):
        return seal
    seal = ExportSeal(_encode_head(tournament), _encode_tail(tournament))
    with suppress(JournalError):  # A full disk must not prevent a download.
        journal.write([statements.save_seal(tournament.number, seal)])
    return seal


def _encode_head(tournament: Tournament) -> bytes:
    record, matches = tournament.record, tournament.matches.values()
    tables = [[seat.name for seat in match.stored.record.seats] for match in matches]
    entrants = [
        ExportedEntrant(each.id, each.name, each.house, each.record.removed)
        for each in tournament.roster
    ]
    summary = summarize_tournament(record)
    return _encode_lines([Header(FORMAT, summary, tables, entrants, record.has_legacy_order)])


def _encode_tail(tournament: Tournament) -> bytes:
    unfinished = ((m.number, m.stored.progress.steps) for m in tournament.matches.values())
    voids = [VoidRound(number, steps) for number, steps in unfinished if steps]
    # A ladder's grades include matches that have been pruned, so its record cannot support them.
    with_grades = tournament.is_graded and tournament.settings.format != "ladder"
    standings = tournament.get_standings(with_grades=with_grades)
    return _encode_lines([*voids, Footer(**asdict(standings))])


def generate_export(journal: JournalReader, tournament: int, seal: ExportSeal) -> Iterator[bytes]:
    """Yield whole lines, a page at a time.

    Raises:
        JournalError: The journal cannot be read.
    """
    yield seal.head
    header = msgspec.json.decode(seal.head, type=Header)
    if header.tournament.settings.format == "table":
        sequence = 0
        while rows := journal.list_rounds(tournament, sequence, PAGE_ROUNDS):
            sequence = rows[-1].sequence
            yield _join_rounds(rows)
    else:
        lines = _generate_match_lines(journal, tournament)
        yield from map(b"".join, batched(lines, PAGE_ROUNDS, strict=False))
    yield seal.tail


def _generate_match_lines(journal: JournalReader, tournament: int) -> Iterator[bytes]:
    rows = _generate_rounds_by_match(journal, tournament)
    row, number = next(rows, None), 0
    while records := journal.list_match_page(tournament, number, PAGE_MATCHES):
        number = records[-1].number
        for record in records:
            yield _encode_lines([MatchLine(record.number, record.seats)])
            while row and row.match.number == record.number:
                yield row.json + b"\n"
                row = next(rows, None)
            is_void = record.results is None
            if is_void and (steps := journal.read_match(tournament, record).progress.steps):
                yield _encode_lines([VoidRound(record.number, steps)])


def _generate_rounds_by_match(journal: JournalReader, tournament: int) -> Iterator[RoundRow]:
    after = 0, 0
    while rows := journal.list_rounds_by_match(tournament, after, PAGE_ROUNDS):
        yield from rows
        after = rows[-1].match.number, parse_round(rows[-1].json).round


def _join_rounds(rows: list[RoundRow]) -> bytes:
    return b"\n".join([*[row.json for row in rows], b""])


def hash_export(journal_path: Path, tournament: int) -> str:
    """Return the SHA-256 of a sealed export. It reads every round, so a worker process runs it.

    Raises:
        DealerError: The journal cannot be read, or holds no seal for `tournament`.
    """
    digest = hashlib.sha256()
    try:
        with closing(connect(journal_path, readonly=True)) as db:
            journal = JournalReader(db)
            if not (seal := journal.find_seal(tournament)):
                raise DealerError("the export's seal could not be written to the journal")
            for page in generate_export(journal, tournament, seal):
                digest.update(page)
    except sqlite3.Error as error:
        raise DealerError(f"cannot read {journal_path}: {error}") from None
    return digest.hexdigest()
