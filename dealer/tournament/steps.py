"""Applying steps to matches, and storing them in one transaction or rolling them back."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from dealer.game.moves import Move
from dealer.game.records import Step
from dealer.storage.records import MatchProgress, StoredMatch, TableRound, TurnState
from dealer.tournament.client_request import current_request
from dealer.tournament.match import Match, SeatAssignment
from dealer.tournament.session import MAX_PROBLEMS


class StepBatch:
    """Steps that the engines have applied and the journal does not yet hold.

    The service's lock is held from the first step to the commit, so no request sees them.
    """

    __slots__ = ("_move_count", "_received_at", "departures", "originals", "rounds")

    def __init__(self, move_count: int = 1) -> None:
        """The time that a client took is divided among the `move_count` moves of its request."""
        self._move_count = move_count
        request = current_request.get()
        self._received_at = request.received_at if request else time.monotonic()
        self.originals: dict[Match, StoredMatch] = {}
        self.rounds: list[tuple[Match, TableRound]] = []
        self.departures: list[Step] = []

    def play_move(self, seat: SeatAssignment, move: Move) -> Step:
        """Raises IllegalMoveError and changes nothing if the engine refuses the move."""
        match, state, game_seat = seat.match, seat.turn_state, seat.game_seat
        elapsed = max(0, self._received_at - match.clock_started_at) / self._move_count
        seat.entrant.session.response_times.append(elapsed)
        elapsed *= match.context.has_clock
        state = TurnState(
            round(1e6 * (state.spent + elapsed)) / 1e6, game_seat.turn, move, state.misses
        )
        return self._apply(seat, lambda: match.game.play_move(game_seat, move), state)

    def miss_turn(self, seat: SeatAssignment) -> None:
        """Charge a strike for an expired clock, or put the player out for a spent time bank."""
        game, settings, state = seat.match.game, seat.match.settings, seat.turn_state
        timeout = settings.timeout
        is_bank_spent = not timeout or seat.bank_left <= timeout
        if is_bank_spent:
            code, cause = "time_bank", f"the time bank of {settings.time_bank:g} s is spent"
        else:
            strike = f"strike {seat.game_seat.strikes + 1} of {settings.strikes}"
            code, cause = "missed_clock", f"no move came within {timeout:g} s ({strike})"
        problem = seat.create_problem(None, code, f"{cause}; you could {' or '.join(game.legal)}")
        state = replace(
            state,
            spent=settings.time_bank if is_bank_spent else state.spent + timeout,
            misses=(*state.misses, problem)[-MAX_PROBLEMS:],
        )
        if is_bank_spent:
            self._apply(seat, lambda: game.remove_seat(seat.game_seat, "idle"), state)
        else:
            self._apply(seat, lambda: game.miss_turn(seat.game_seat), state)

    def remove_player(self, seat: SeatAssignment) -> None:
        game = seat.match.game
        self._apply(seat, lambda: game.remove_seat(seat.game_seat, "removed"), seat.turn_state)

    def reinstate_player(self, seat: SeatAssignment) -> None:
        """The player gets a full time bank again."""
        match, state = seat.match, replace(seat.turn_state, spent=0)
        was_over = match.game.phase == "over"
        self._apply(seat, lambda: match.game.reinstate_seat(seat.game_seat), state)
        if was_over:
            match.opens_at = time.monotonic()

    def roll_back(self) -> None:
        for match, stored in self.originals.items():
            match.restore(stored)

    def _apply(self, seat: SeatAssignment, act: Callable[[], Step], state: TurnState) -> Step:
        match = seat.match
        game, before = match.game, match.stored
        was_actor, played = game.actor is seat.game_seat, game.finished_round_count
        step = act()
        self.originals.setdefault(match, before)
        states = list(before.progress.turn_states)
        states[seat.index] = state
        if game.finished_round_count > played and game.last_round:
            self.rounds.append((match, TableRound.from_round(game.last_round, match.number)))
            checkpoint, steps = game.create_checkpoint(), ()
            match.stored = StoredMatch(before.record, checkpoint, MatchProgress(steps, (*states,)))
        else:
            progress = MatchProgress((*before.progress.steps, step), (*states,))
            match.stored = StoredMatch(before.record, before.checkpoint, progress)
        if was_actor:
            match.opens_at = time.monotonic() + match.settings.pace
        if step.action == "leave":
            self.departures.append(step)
        return step
