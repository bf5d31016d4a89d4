"""What every tournament format shares: its state, its roster, and storing each step."""

import logging
import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Literal

from msgspec.structs import replace

from dealer.errors import Refusal
from dealer.game.money import Chips
from dealer.storage import statements
from dealer.storage.grade_store import GradeSummary
from dealer.storage.journal import Journal, JournalError
from dealer.storage.records import (
    EntrantRecord,
    MatchRecord,
    RoundCursor,
    StoredMatch,
    TournamentRecord,
    TournamentState,
)
from dealer.storage.round_codec import parse_round
from dealer.storage.statements import Statement
from dealer.tournament.match import Entrant, Match, PlayerSession, SeatAssignment, TournamentContext
from dealer.tournament.ranking import rank_entrants
from dealer.tournament.roster import Roster
from dealer.tournament.standings import EntrantResult, RankingState, Standings
from dealer.tournament.steps import StepBatch
from dealer.tournament.teams import TeamRegistry
from dealer.tournament.times import get_timestamp

log = logging.getLogger(__name__)

type Cursors = tuple[RoundCursor, RoundCursor]
"""The last round, and the last sampled round."""
Transition = Literal["start", "pause", "resume", "end"]
_TRANSITIONS: dict[Transition, tuple[tuple[TournamentState, ...], TournamentState]] = {
    "start": (("open",), "running"),
    "pause": (("running",), "paused"),
    "resume": (("paused",), "running"),
    "end": (("open", "running", "paused"), "finished"),
}


class Tournament(ABC):
    """A format is a subclass that decides who is seated in which match.

    Callers hold the service's lock. Each change is written to the journal before it takes effect,
    or is rolled back; a method that changes anything can raise JournalError.
    """

    needs_entrants_to_start = True

    def __init__(
        self,
        context: TournamentContext,
        journal: Journal,
        lock: threading.RLock,
        teams: TeamRegistry,
    ) -> None:
        record = context.record
        self.context = context
        self.id = record.id
        self.number = record.number
        self.settings = record.settings
        self.journal = journal
        self.last_request_at = time.monotonic()
        self.roster = Roster(lock, teams)
        for entrant_record in journal.list_entrants(self.number):
            self.roster.add_entrant(entrant_record)
        self.matches: dict[int, Match] = {}
        """The matches in memory, by number."""
        self.version = 0
        """Increases with every change, for those who cache what they show."""
        self.cursor = journal.find_last_cursor(self.number)
        self.sampled_cursor = journal.find_last_cursor(self.number, sampled=True)
        self.grades = GradeSummary()
        self.grades_changed = threading.Condition(lock)
        self._chips_by_round: dict[tuple[int, int], dict[str, Chips]] = {}
        self._next_clock_check_at = 0.0
        self._load_matches()

    def __str__(self) -> str:
        return f"{'practice table' if self.record.practice else 'tournament'} {self.number}"

    @property
    def record(self) -> TournamentRecord:
        return self.context.record

    @property
    def is_graded(self) -> bool:
        return self.grades.cursor == self.sampled_cursor

    @property
    def graded_share(self) -> float:
        total = self.sampled_cursor.sequence
        return min(1, self.grades.cursor.sequence / total) if total else 1

    @property
    def is_placeholder(self) -> bool:
        """The server opened it from its launch options, and no player has joined it."""
        is_waiting = self.record.automatic and self.record.state == "open"
        return is_waiting and not any(self.roster.iter_joined())

    @property
    def balances_tables(self) -> bool:
        """Whether entrants may be moved at the start, so that tables differ by one seat at most."""
        return self.settings.rank_by == "skill" or bool(self.roster.by_team_id)

    @property
    def has_result(self) -> bool:
        """Whether it is over, and graded if skill decides it."""
        is_decided = self.settings.rank_by != "skill" or self.is_graded
        return self.record.state == "finished" and is_decided

    # What a format decides

    @abstractmethod
    def _load_matches(self) -> None:
        """Read the stored matches that belong in memory."""

    @abstractmethod
    def _remove_from_play(self, entrant: Entrant) -> None:
        """Remove an entrant after the start."""

    @abstractmethod
    def list_entrant_matches(self, entrant: Entrant) -> list[MatchRecord]:
        """Return the stored matches that the entrant is assigned to, by number."""

    @abstractmethod
    def _admit_entrant(self, record: EntrantRecord) -> Entrant:
        """Store the new entrant with `_save_entrant`, and add them to the roster."""

    @abstractmethod
    def _withdraw_entrant(self, entrant: Entrant) -> None:
        """Remove an entrant before the start."""

    @abstractmethod
    def get_seat(self, entrant: Entrant) -> SeatAssignment:
        """Return the entrant's only seat, for the routes that play one match."""

    @abstractmethod
    def is_complete(self) -> bool:
        """Whether nothing is left to play."""

    @abstractmethod
    def collect_results(self) -> list[EntrantResult]:
        """Return the input of the ranking."""

    def list_shown_matches(self) -> list[Match]:
        """Return the matches that spectators see as the tournament's tables."""
        return list(self.matches.values())

    def count_scheduled_matches(self) -> int | None:
        """Return how many matches there will be, if the format fixes that."""
        return None

    def schedule_matches(self, now: float) -> None:  # noqa: B027
        """Start whatever matches are due. The monitor calls this on every tick."""

    def handle_availability(self, entrant: Entrant, now: float) -> None:  # noqa: B027
        """The entrant may now be able to play more matches."""

    def _has_play_scheduled(self) -> bool:
        return not self.is_complete()

    def _begin_play(self) -> None:
        self.update_record(state="running", featured_at=get_timestamp())

    def _is_sampled(self, match: Match) -> bool:
        """Whether the match's rounds are graded."""
        return True

    def _create_finish_statements(self, match: Match) -> list[Statement]:
        """Return what is stored together with a match's last step."""
        return []

    def _handle_finished_match(self, match: Match) -> None:  # noqa: B027
        """The match's last step has been stored."""

    def _handle_missed_clock(self, seat: SeatAssignment) -> None:  # noqa: B027
        """The seat's missed clock has been stored."""

    # Entrants

    def has_play_left(self, entrant: Entrant) -> bool:
        record = entrant.record
        is_entered = record.withdrawn_from is None and not record.removed
        return is_entered and self.record.state != "finished"

    def can_remove(self, entrant: Entrant) -> bool:
        return self.has_play_left(entrant)

    def check_open(self) -> None:
        if self.record.state == "finished":
            raise Refusal("finished", "the tournament is over: wait for the host to open another")
        if self.record.state != "open":
            raise Refusal("already_started", "the tournament has started: wait for the next one")

    def add_entrant(self, name: str, **fields: Any) -> tuple[Entrant, str]:
        """Return the new entrant, and the token that only they will know.

        `fields` are those of `EntrantRecord`.
        """
        self.check_open()
        record, token = self.roster.create_record(name, **fields)
        for excess in self.roster.list_excess_withdrawn():
            self.journal.write([statements.delete_entrant(self.number, excess.id)])
            self.roster.forget_entrant(excess)
        return self._admit_entrant(record), token

    def remove_entrant(self, entrant: Entrant) -> None:
        if self.record.state == "finished":
            raise Refusal("wrong_state", "the tournament is over, so its standings are final")
        if self.record.state == "open":
            self._withdraw_entrant(entrant)
            log.info("%s was removed from %s", entrant.name, self)
        else:
            self._remove_from_play(entrant)

    def _save_entrant(self, record: EntrantRecord, *others: Statement) -> None:
        entrant_count = self.record.entrants + (1 if record.withdrawn_from is None else -1)
        statement = statements.save_entrant(self.number, record)
        self.update_record(statement, *others, entrants=entrant_count)

    # State

    def update_record(self, *others: Statement, **changes: Any) -> None:
        """Store changed fields of the record, in one transaction with other statements."""
        record = replace(self.record, **changes)
        self.journal.write([statements.save_tournament(record), *others])
        self.context.record = record
        self.version += 1

    def change_state(self, transition: Transition) -> None:
        """Raises the Refusal `wrong_state` or `no_players`."""
        sources, state = _TRANSITIONS[transition]
        if self.record.state not in sources:
            reason = f"cannot {transition} a tournament that is {self.record.state}"
            raise Refusal("wrong_state", reason)
        if transition == "start" and self.needs_entrants_to_start and not self.record.entrants:
            raise Refusal("no_players", "nobody has joined yet: start once somebody has")
        if transition == "start":
            self._begin_play()
        else:
            is_cut_short = transition == "end" and self._has_play_scheduled()
            self.update_record(state=state, ended_early=is_cut_short)
        log.info("%s is %s", str(self).capitalize(), state)
        now = time.monotonic()
        for match in self.matches.values():
            match.opens_at = now
            match.update_match_counts(is_attached=True)
            if state == "finished":
                match.game.close()
            match.publish_change()
        for session in self._list_sessions():
            session.notify()

    def finish_if_complete(self) -> None:
        if self.record.state in ("running", "paused") and self.is_complete():
            with suppress(JournalError):  # The monitor tries again.
                self.change_state("end")

    def cancel_polls(self) -> None:
        """Cancel pending long polls and stop house-bot tasks."""
        team_sessions = {entrant.session for entrant in self.roster.by_team_id.values()}
        for session in self._list_sessions():
            session.notify()
            session.is_closed |= session not in team_sessions

    def _list_sessions(self) -> set[PlayerSession]:
        sessions = {entrant.session for entrant in self.roster.by_id.values()}
        return sessions | {*self.roster.house_sessions.values()}

    # Matches

    def get_match(self, number: int) -> Match:
        """Raises the Refusal `unknown_table`."""
        if match := self.matches.get(number):
            return match
        raise Refusal("unknown_table", f"there is no table {number}: see the tournament")

    def _load_match(self, stored: StoredMatch) -> Match:
        """Put a stored match in play, in place of any with its number."""
        if previous := self.matches.get(stored.record.number):
            previous.detach()
        entrants = self._resolve_entrants(stored.record)
        match = self.matches[stored.record.number] = Match(self.context, stored, entrants)
        match.version += previous.version if previous else 0
        match.attach()
        return match

    def _resolve_entrants(self, record: MatchRecord) -> list[Entrant]:
        return [self.roster.by_id[seat.entrant] for seat in record.seats]

    def commit_steps(self, batch: StepBatch, *others: Statement) -> None:
        """Store the steps with the rounds that they finish, then publish them."""
        commit_batches(self.journal, {self: batch}, *others)

    def prepare_commit(self, batch: StepBatch, writes: list[Statement]) -> Cursors:
        """Append the batch's statements to `writes`, and return the cursors after them."""
        cursor, sampled_cursor = self.cursor, self.sampled_cursor
        for match, record in batch.rounds:
            is_sampled = self._is_sampled(match)
            statement, cursor = statements.insert_round(
                self.number, cursor, match.stored.record, record, is_sampled
            )
            sampled_cursor = cursor if is_sampled else sampled_cursor
            writes.append(statement)
        for match, original in batch.originals.items():
            if match.stored.checkpoint is not original.checkpoint:
                writes.append(statements.save_checkpoint(self.number, match.stored))
                if match.game.phase == "over":
                    writes += self._create_finish_statements(match)
            writes.append(statements.save_progress(self.number, match.stored))
        return cursor, sampled_cursor

    def publish_commit(self, batch: StepBatch, cursors: Cursors) -> None:
        self.cursor, self.sampled_cursor = cursors
        self.version += 1
        for match in batch.originals:
            match.publish_change()
        if batch.rounds or batch.departures:
            self._log_departures(batch)
            finished = [match for match in batch.originals if match.game.phase == "over"]
            for match in finished:
                self._handle_finished_match(match)
            if finished or self.record.practice:
                self.finish_if_complete()

    def _log_departures(self, batch: StepBatch) -> None:
        for step in batch.departures:
            log.info("%s is out of %s: %s", step.name, self, step.reason)
        for _, record in batch.rounds:
            for result in record.players:
                if result.out == "broke":
                    log.info("%s is out of %s: broke", result.name, self)

    def expire_clocks(self, now: float, stall_seconds: float) -> None:
        """Apply each expired clock, after giving back time in which the server was stalled."""
        if now < self._next_clock_check_at and not stall_seconds:
            return
        batch, missed = StepBatch(), []
        # No clock that starts later can expire sooner, unless a time bank shortens it.
        shortest = 0 if self.settings.time_bank else self.settings.timeout or math.inf
        for match in self.matches.values():
            if stall_seconds and match.opens_at < now:
                match.opens_at = min(now, match.clock_started_at + stall_seconds)
            if match.actor and (time_left := match.get_time_left(now)) is not None:
                shortest = min(shortest, time_left)
                if not time_left:
                    missed.append(match.actor)
                    batch.miss_turn(match.actor)
        self._next_clock_check_at = now + shortest - 0.001
        self.commit_steps(batch)
        for seat in missed:
            self._handle_missed_clock(seat)

    def get_standings(self, with_grades: bool = True) -> Standings:
        state = RankingState(
            is_finished=self.record.state == "finished",
            is_graded=with_grades and self.is_graded,
            ended_early=self.record.ended_early,
            has_legacy_order=self.record.has_legacy_order,
        )
        results, scores = self.collect_results(), self.grades.scores if with_grades else {}
        return rank_entrants(
            results, scores, self.settings, state, read_chips=self._read_scored_chips
        )

    def read_chips(self, table: int, numbers: Iterable[int]) -> dict[int, dict[str, Chips]]:
        """Return each player's chips net of rebuys, by name, after these rounds of a table."""
        stack = self.settings.chips
        rows = self.journal.list_match_rounds(self.number, table, numbers)
        return {
            record.round: {player.name: player.get_net_chips(stack) for player in record.players}
            for record in (parse_round(row.json) for row in rows)
        }

    def _read_scored_chips(self, result: EntrantResult, number: int) -> Chips:
        """A reinstated player may have sat round `number` out, and then had an earlier stack."""
        for earlier in range(number, 0, -1):
            if (key := (result.table, earlier)) not in self._chips_by_round:
                self._chips_by_round[key] = self.read_chips(result.table, [earlier])[earlier]
            if result.name in self._chips_by_round[key]:
                return self._chips_by_round[key][result.name]
        return self.settings.chips


def commit_batches(
    journal: Journal, batches: Mapping[Tournament, StepBatch], *others: Statement
) -> None:
    """Store steps of any tournaments in one transaction, or roll them all back.

    Raises:
        JournalError: Nothing was stored.
    """
    writes = [*others]
    prepared = [
        (tournament, batch, tournament.prepare_commit(batch, writes))
        for tournament, batch in batches.items()
        if batch.originals
    ]
    if not writes:
        return
    try:
        journal.write(writes)
    except JournalError:
        for batch in batches.values():
            batch.roll_back()
        raise
    for tournament, batch, cursors in prepared:
        tournament.publish_commit(batch, cursors)
