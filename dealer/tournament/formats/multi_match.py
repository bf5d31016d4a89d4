"""What leagues and ladders share: many short matches, each with a fresh stack."""

import logging
import uuid
from abc import abstractmethod
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from dealer.bots.house import HouseBotName
from dealer.errors import Refusal
from dealer.storage import statements
from dealer.storage.journal import JournalError
from dealer.storage.records import EntrantRecord, MatchRecord, SeatRecord
from dealer.storage.statements import Statement
from dealer.tournament.match import Entrant, Match, SeatAssignment, create_stored_match
from dealer.tournament.match_history import MatchHistory
from dealer.tournament.match_scoring import collect_seat_results
from dealer.tournament.names import generate_substitute_names
from dealer.tournament.standings import EntrantResult
from dealer.tournament.steps import StepBatch
from dealer.tournament.tournament import Tournament, Transition

log = logging.getLogger(__name__)

SUBSTITUTE_BOT: HouseBotName = "chaser"
HOUSE_CONCURRENCY = 32
PACED_HOUSE_CONCURRENCY = 4
MAX_SHOWN_MATCHES = 12

type Lineup = Sequence[tuple[Entrant | None, bool]]
"""For each seat: its entrant or None, and whether a substitute plays it."""


class MultiMatchTournament(Tournament):
    """Only the matches in play are in memory. A subclass decides when each one starts."""

    def _load_matches(self) -> None:
        self.history = MatchHistory(self.settings)
        self.roster.get_house_session(SUBSTITUTE_BOT)
        records = self.journal.list_matches(self.number)
        for record in records:
            if record.results is not None:
                self.history.add_match(record)
            elif self.record.state != "finished":
                self._load_match(self.journal.read_match(self.number, record))
        self._restore_schedule([record.number for record in records])

    @abstractmethod
    def _restore_schedule(self, started_numbers: list[int]) -> None:
        """Set up scheduling, given the numbers of the stored matches."""

    @abstractmethod
    def list_match_numbers(self, entrant: Entrant) -> list[int]:
        """Return the numbers of the entrant's matches, including any that have not started."""

    def list_entrant_matches(self, entrant: Entrant) -> list[MatchRecord]:
        return self.journal.list_matches(self.number, self.list_match_numbers(entrant))

    def get_seat(self, entrant: Entrant) -> SeatAssignment:
        reason = f"{self} is a {self.settings.format}, which is played at POST /v1/turns"
        raise Refusal("wrong_format", reason)

    def get_match(self, number: int) -> Match:
        """A match that is not in play is read from the journal, and is not kept."""
        if number not in self.matches:
            for record in self.journal.list_matches(self.number, [number]):
                stored = self.journal.read_match(self.number, record)
                return Match(self.context, stored, self._resolve_entrants(record))
        return super().get_match(number)

    def list_shown_matches(self) -> list[Match]:
        return list(islice(self.matches.values(), MAX_SHOWN_MATCHES))

    def collect_results(self) -> list[EntrantResult]:
        records = [entrant.record for entrant in self.roster]
        return self.history.collect_results(records, self.record.state == "finished")

    def change_state(self, transition: Transition) -> None:
        """Matches that are in play at the end are void."""
        super().change_state(transition)
        while self.matches and self.record.state == "finished":
            self.matches.popitem()[1].detach()

    def _admit_entrant(self, record: EntrantRecord) -> Entrant:
        self._save_entrant(record)
        log.info("%s joined %s", record.name, self)
        return self.roster.add_entrant(record)

    def _withdraw_entrant(self, entrant: Entrant) -> None:
        record = replace(entrant.record, withdrawn_from=0)
        self._save_entrant(record)
        self.roster.withdraw_entrant(entrant, record)
        entrant.session.notify()

    def _remove_from_play(self, entrant: Entrant) -> None:
        """The entrant loses the matches in play, and forfeits the rest."""
        if entrant.record.removed:
            raise Refusal("wrong_state", f"{entrant.name} has already been removed")
        batch, record = StepBatch(), replace(entrant.record, removed=True)
        for seat in entrant.seats.values():
            if not (seat.is_done or seat.game_seat.leaving):
                batch.remove_player(seat)
        # The commit can finish a match and schedule the next, which must see the removal.
        previous, entrant.record = entrant.record, record
        try:
            self.commit_steps(batch, statements.save_entrant(self.number, record))
        except JournalError:
            entrant.record = previous
            raise
        entrant.session.notify()
        log.info("%s was removed from %s", entrant.name, self)

    def _is_available(self, entrant: Entrant, now: float) -> bool:
        return bool(entrant.house) or now < entrant.session.available_until

    def _has_capacity(self, entrant: Entrant, now: float) -> bool:
        if entrant.house:
            limit = PACED_HOUSE_CONCURRENCY if self.settings.pace else HOUSE_CONCURRENCY
            return len(entrant.seats) < limit
        session = entrant.session
        return now < session.available_until and session.match_count < session.concurrency

    def _start_match(self, number: int, lineup: Lineup) -> None:
        free_names = generate_substitute_names(
            entrant.name for entrant, is_substitute in lineup if entrant and not is_substitute
        )
        seats = tuple(
            SeatRecord(entrant.id, entrant.name)
            if entrant and not is_substitute
            else SeatRecord(entrant.id if entrant else 0, next(free_names), substitute=True)
            for entrant, is_substitute in lineup
        )
        stored = create_stored_match(self.settings, MatchRecord(str(uuid.uuid4()), number, seats))
        self.journal.write(statements.save_stored_match(self.number, stored))
        self._load_match(stored)
        self.version += 1

    def _resolve_entrants(self, record: MatchRecord) -> list[Entrant]:
        session = self.roster.get_house_session(SUBSTITUTE_BOT)
        return [
            Entrant(
                EntrantRecord(id=0, name=seat.name, token_hash="", house=SUBSTITUTE_BOT), session
            )
            if seat.substitute
            else self.roster.by_id[seat.entrant]
            for seat in record.seats
        ]

    def _create_finish_statements(self, match: Match) -> list[Statement]:
        record = replace(match.stored.record, results=collect_seat_results(match.game))
        match.stored = replace(match.stored, record=record)
        return [statements.save_match(self.number, record)]

    def _handle_finished_match(self, match: Match) -> None:
        match.detach()
        del self.matches[match.number]
        self.history.add_match(match.stored.record)

    def _handle_missed_clock(self, seat: SeatAssignment) -> None:
        """No new match starts for the entrant until it sends another request."""
        session = seat.entrant.session
        session.problems.append(seat.turn_state.misses[-1])
        if not session.poll_count:
            session.available_until = 0

    def _log_departures(self, batch: StepBatch) -> None:
        """Going out of one short match is routine."""
