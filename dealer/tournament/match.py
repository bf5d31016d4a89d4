"""A match in play: the engine's table, its clock, and the entrants assigned to its seats."""

import math
import time
from dataclasses import dataclass

from dealer.game.seat import Seat
from dealer.game.shuffle import create_shuffle
from dealer.game.table import Table, create_initial_checkpoint
from dealer.game.view import View, create_view
from dealer.storage.records import (
    EntrantRecord,
    MatchProgress,
    MatchRecord,
    Problem,
    StoredMatch,
    TournamentRecord,
    TurnState,
)
from dealer.storage.settings import TournamentSettings
from dealer.tournament.session import Session
from dealer.tournament.times import get_timestamp


def create_stored_match(settings: TournamentSettings, record: MatchRecord) -> StoredMatch:
    """Return a match before its first round."""
    checkpoint = create_initial_checkpoint(settings.limits, [seat.name for seat in record.seats])
    return StoredMatch(record, checkpoint, MatchProgress((), (TurnState(),) * len(record.seats)))


@dataclass(slots=True)
class TournamentContext:
    """What a tournament shares with its matches."""

    record: TournamentRecord
    has_clock: bool
    """False while the server listens on an address that the players cannot reach."""


class Entrant:
    def __init__(self, record: EntrantRecord, session: PlayerSession) -> None:
        self.record = record
        self.id = record.id
        self.name = record.name
        self.house = record.house
        self.session = session
        self.seats: dict[int, SeatAssignment] = {}
        """By match number."""
        self.last_move_at = -math.inf
        """When its last batch of moves was accepted."""


class SeatAssignment:
    """An entrant's seat in one match."""

    __slots__ = ("entrant", "index", "match")

    def __init__(self, match: Match, index: int, entrant: Entrant) -> None:
        self.match = match
        self.index = index
        self.entrant = entrant

    @property
    def game_seat(self) -> Seat:
        return self.match.game.seats[self.index]

    @property
    def turn_state(self) -> TurnState:
        return self.match.stored.progress.turn_states[self.index]

    @property
    def is_done(self) -> bool:
        """Whether the player is out or the match is over."""
        return bool(self.game_seat.out) or self.match.game.phase == "over"

    @property
    def bank_left(self) -> float:
        bank = self.match.settings.time_bank
        return bank - self.turn_state.spent if bank else math.inf

    def is_to_move(self, now: float) -> bool:
        return self.match.actor is self and self.match.is_open(now)

    def create_view(self, now: float) -> View:
        match = self.match
        time_left = match.get_time_left(now) if match.actor is self else None
        return create_view(match.game, self.game_seat, time_left, not match.is_open(now), match.key)

    def create_problem(self, request: str | None, code: str, error: str) -> Problem:
        return Problem(get_timestamp(), self.match.game.round, request, code, error)


class Match:
    def __init__(
        self, context: TournamentContext, stored: StoredMatch, entrants: list[Entrant]
    ) -> None:
        """`entrants` are those of `stored.record.seats`, in that order."""
        self.context = context
        self.settings = context.record.settings
        self.number = stored.record.number
        self.key = f"{context.record.number}-{self.number}"
        self.seats = [SeatAssignment(self, index, each) for index, each in enumerate(entrants)]
        self.actor: SeatAssignment | None = None
        self.version = 0
        """Increases with every change, for those who cache what they show."""
        self._uses_concurrency = False
        self.restore(stored)

    def restore(self, stored: StoredMatch) -> None:
        """Rebuild the engine from what the journal holds, with a full clock for the actor."""
        record, settings = self.context.record, self.settings
        self.stored = stored
        shuffle = create_shuffle(record.seed, self.number)
        self.game = Table(settings.rules, settings.limits, shuffle, stored.checkpoint)
        for step in stored.progress.steps:
            self.game.replay_step(step)
        if record.state == "finished":
            self.game.close()
        self.opens_at = time.monotonic()
        """When the pending decision may be made, and its clock starts."""
        self.publish_change()

    def attach(self) -> None:
        """Make this match one of its entrants' current ones."""
        for seat in self.seats:
            seat.entrant.seats[self.number] = seat
        self.update_match_counts(is_attached=True)

    def detach(self) -> None:
        for seat in self.seats:
            seat.entrant.seats.pop(self.number, None)
            seat.entrant.session.pending.pop(self, None)
        self.update_match_counts(is_attached=False)

    def update_match_counts(self, is_attached: bool) -> None:
        """A paused match uses no `concurrency`, or it would block a team's other tournaments."""
        is_running = is_attached and self.context.record.state == "running"
        uses_concurrency = is_running and self.settings.format != "table"
        for seat in self.seats:
            seat.entrant.session.match_count += uses_concurrency - self._uses_concurrency
        self._uses_concurrency = uses_concurrency

    @property
    def clock_started_at(self) -> float:
        """An entrant with several turns pending is timed on one decision at a time."""
        return max(self.opens_at, self.actor.entrant.last_move_at) if self.actor else self.opens_at

    def refund_delay(self, received_at: float, now: float) -> None:
        """Stop the actor's clock from when their request arrived until its response, `now`."""
        started_at = self.clock_started_at
        if started_at < now:
            self.opens_at = started_at + now - max(started_at, received_at)

    def is_open(self, now: float) -> bool:
        """False before the start, in a pause, and in the gap that `pace` leaves after a move."""
        return self.context.record.state == "running" and now >= self.opens_at

    def get_time_left(self, now: float) -> float | None:
        """Return the seconds left for the pending decision, or None if no clock runs."""
        actor = self.actor
        if not actor or actor.entrant.house or not (self.context.has_clock and self.is_open(now)):
            return None
        allowed = self.settings.timeout or math.inf
        if self.settings.time_bank:
            allowed = min(allowed, actor.bank_left)
        if allowed == math.inf:
            return None
        milliseconds = round(1000 * (self.clock_started_at + allowed - now))
        return milliseconds / 1000 if milliseconds > 0 else 0

    def publish_change(self) -> None:
        """Queue the pending turn, and wake the long polls that now have an answer."""
        self.version += 1
        self.is_turn_sent = False
        """Whether a response has told the actor of the pending turn."""
        if self.actor:
            self.actor.entrant.session.pending.pop(self, None)
        self.actor = None
        game_actor = self.game.actor
        for seat, game_seat in zip(self.seats, self.game.seats, strict=True):
            if game_seat is game_actor:
                self.actor = seat.entrant.session.pending[self] = seat
                seat.entrant.session.notify()
            elif game_seat.out or game_actor is None:
                seat.entrant.session.notify()


PlayerSession = Session[Match, SeatAssignment]
