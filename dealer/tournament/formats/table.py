"""The `table` format: each entrant plays one match, at the table that they get on joining."""

import logging

from msgspec.structs import replace

from dealer.storage import statements
from dealer.storage.records import EntrantRecord, MatchRecord, SeatRecord, StoredMatch
from dealer.tournament.match import (
    Entrant,
    Match,
    SeatAssignment,
    create_stored_match,
)
from dealer.tournament.ranking import collect_table_results
from dealer.tournament.seating import balance_tables, create_table
from dealer.tournament.standings import EntrantResult
from dealer.tournament.steps import StepBatch
from dealer.tournament.times import get_timestamp
from dealer.tournament.tournament import Tournament

log = logging.getLogger(__name__)


class TableTournament(Tournament):
    def _load_matches(self) -> None:
        self._numbers_by_id: dict[str, int] = {}
        for record in self.journal.list_matches(self.number):
            self._load_match(self.journal.read_match(self.number, record))

    def _begin_play(self) -> None:
        tables = [match.stored.record for match in self.matches.values()]
        changed = []
        if self.balances_tables:
            entrants = [entrant.record for entrant in self.roster]
            balanced = balance_tables(tables, entrants, self.settings.seats)
            pairs = zip(tables, balanced, strict=True)
            changed = [create_stored_match(self.settings, new) for old, new in pairs if new != old]
        writes = [w for each in changed for w in statements.save_stored_match(self.number, each)]
        self.update_record(*writes, state="running", featured_at=get_timestamp())
        for stored in changed:
            self._load_match(stored)

    def _load_match(self, stored: StoredMatch) -> Match:
        self._numbers_by_id[stored.record.id] = stored.record.number
        return super()._load_match(stored)

    def find_table_by_id(self, id: str) -> Match | None:
        return self.matches.get(self._numbers_by_id.get(id, 0))

    def list_entrant_matches(self, entrant: Entrant) -> list[MatchRecord]:
        return [seat.match.stored.record for seat in entrant.seats.values()]

    def has_play_left(self, entrant: Entrant) -> bool:
        return not self.get_seat(entrant).is_done

    def can_remove(self, entrant: Entrant) -> bool:
        return self.has_play_left(entrant) and not self.get_seat(entrant).game_seat.leaving

    def _remove_from_play(self, entrant: Entrant) -> None:
        batch = StepBatch()
        batch.remove_player(self.get_seat(entrant))
        self.commit_steps(batch)

    def get_seat(self, entrant: Entrant) -> SeatAssignment:
        for seat in entrant.seats.values():
            return seat
        return self._create_vacated_seat(entrant)

    def is_complete(self) -> bool:
        """A practice table also ends once its player is out."""
        if self.record.practice and all(e.house or self.get_seat(e).is_done for e in self.roster):
            return True
        return all(match.game.phase == "over" for match in self.matches.values())

    def collect_results(self) -> list[EntrantResult]:
        return [
            result
            for match in self.matches.values()
            for result in collect_table_results(match.stored.record, match.game)
        ]

    def _admit_entrant(self, record: EntrantRecord) -> Entrant:
        table = self._find_table_with_room()
        table = replace(table, seats=(*table.seats, SeatRecord(record.id, record.name)))
        stored = create_stored_match(self.settings, table)
        self._save_entrant(record, *statements.save_stored_match(self.number, stored))
        entrant = self.roster.add_entrant(record)
        self._load_match(stored)
        log.info("%s joined %s at table %d", record.name, self, table.number)
        return entrant

    def _find_table_with_room(self) -> MatchRecord:
        """Return the first table with a free seat, or a new one."""
        table_count, size = len(self.matches), self.settings.seats
        last_table = self.matches.get(table_count)
        last_size = len(last_table.seats) if last_table else size
        has_gaps = self.record.entrants < (table_count - 1) * size + last_size
        for number in range(1 if has_gaps else max(1, table_count), table_count + 1):
            if len(self.matches[number].seats) < size:
                return self.matches[number].stored.record
        return create_table(table_count + 1)

    def _withdraw_entrant(self, entrant: Entrant) -> None:
        table = self.get_seat(entrant).match.stored.record
        table = replace(table, seats=tuple(s for s in table.seats if s.entrant != entrant.id))
        stored = create_stored_match(self.settings, table)
        record = replace(entrant.record, withdrawn_from=table.number)
        self._save_entrant(record, *statements.save_stored_match(self.number, stored))
        self.roster.withdraw_entrant(entrant, record)
        self._load_match(stored)
        entrant.session.notify()

    def _create_vacated_seat(self, entrant: Entrant) -> SeatAssignment:
        """Return a seat outside the tournament, which shows a withdrawn entrant as removed."""
        seats = (SeatRecord(entrant.id, entrant.name),)
        table = MatchRecord("", entrant.record.withdrawn_from or 1, seats)
        stored = create_stored_match(self.settings, table)
        removed = (replace(stored.checkpoint.seats[0], out="removed"),)
        stored = replace(stored, checkpoint=replace(stored.checkpoint, seats=removed))
        return Match(self.context, stored, [entrant]).seats[0]
