"""Waiting for a turn, and making a move exactly once."""

import math
import time
from collections.abc import Sequence

from dealer.errors import Refusal
from dealer.game.moves import Action, IllegalMoveError, Move
from dealer.game.records import Step
from dealer.tournament.client_request import (
    current_request,
    is_request_cancelled,
    wait_unless_cancelled,
)
from dealer.tournament.match import Entrant, PlayerSession, SeatAssignment
from dealer.tournament.steps import StepBatch
from dealer.tournament.tournament import Tournament

MAX_WAIT = 30
MAX_POLLS = 4


def wait_for_turn(tournament: Tournament, entrant: Entrant, timeout: float) -> SeatAssignment:
    """Return the entrant's seat once it is their turn, they are done, or `timeout` has passed."""
    deadline = time.monotonic() + timeout
    while True:
        seat = tournament.get_seat(entrant)
        if seat.is_to_move(time.monotonic()):
            start_clocks_on_response(entrant.session, [seat])
            return seat
        if seat.is_done or not wait_for_change(entrant.session, deadline, seat.match.opens_at):
            return seat


def start_clocks_on_response(session: PlayerSession, seats: Sequence[SeatAssignment]) -> None:
    """The current request's response shows these turns: charge none for the server's delay.

    Each turn is refunded once, so polling cannot stop a clock. A batch of moves restarts every
    clock of its entrant, so those are refunded again.
    """
    if (request := current_request.get()) is None:
        return

    def refund_delay() -> None:
        with session.condition:
            now, received_at = time.monotonic(), request.received_at
            for seat in seats:
                match = seat.match
                if match.actor is seat and (
                    not match.is_turn_sent or seat.entrant.last_move_at >= received_at
                ):
                    match.is_turn_sent = True
                    match.refund_delay(received_at, now)

    request.on_response = refund_delay


def list_open_turns(session: PlayerSession, limit: float) -> list[SeatAssignment]:
    """Return up to `limit` of the turns that the session can play now, oldest first."""
    now, seats = time.monotonic(), []
    for match, seat in session.pending.items():
        if match.is_open(now):
            seats.append(seat)
            if len(seats) == limit:
                break
    return seats


def wait_for_any_turn(session: PlayerSession, deadline: float, checked_at: float) -> bool:
    """Sleep as `wait_for_change` does, at most until a turn opens after `checked_at`."""
    openings = (match.opens_at for match in session.pending if match.opens_at > checked_at)
    opens_at = min(openings, default=math.inf)
    return opens_at <= time.monotonic() or wait_for_change(session, deadline, opens_at)


def wait_for_change(session: PlayerSession, deadline: float, opens_at: float) -> bool:
    """Sleep until notified, or until a future `opens_at`. Return False if no time is left.

    Raises:
        Refusal: `too_many_waiting`.
    """
    now = time.monotonic()
    if now >= deadline or session.is_closed or is_request_cancelled():
        return False
    if session.poll_count >= MAX_POLLS:
        advice = "send one at a time, and give it longer than `wait` to answer"
        raise Refusal("too_many_waiting", f"{MAX_POLLS} of your requests are waiting: {advice}")
    wake_at = min(deadline, now + MAX_WAIT, opens_at if opens_at > now else math.inf)
    session.poll_count += 1
    try:
        wait_unless_cancelled(session.condition, wake_at - now)
    finally:
        session.poll_count -= 1
        session.last_seen_at = time.monotonic()
    return True


def wait_until_playable(seat: SeatAssignment, action: Action) -> None:
    """Hold a move that has no turn number through any pause, as long as its turn lasts."""
    turn = seat.game_seat.turn
    while not _check_playable(seat, action, math.inf):
        if seat.game_seat.turn != turn:
            raise IllegalMoveError("not_your_turn", "that turn has been played")


def play_turn(
    tournament: Tournament, seat: SeatAssignment, turn: int, move: Move, timeout: float
) -> bool:
    """Make the move for `turn`. Return False if it had been made already, as on a retry."""
    deadline = time.monotonic() + timeout
    while not _is_repeat(seat, turn, move):
        if _check_playable(seat, move.action, deadline):
            play_move(tournament, seat, move)
            return True
    return False


def play_move(tournament: Tournament, seat: SeatAssignment, move: Move) -> Step:
    """Make a move in a match that is open. It is in the journal when this returns."""
    batch = StepBatch()
    step = batch.play_move(seat, move)
    tournament.commit_steps(batch)
    return step


def stage_turn(batch: StepBatch, seat: SeatAssignment, turn: int, move: Move) -> bool:
    """As `play_turn`, but without waiting, and the caller commits `batch`."""
    match = seat.match
    if not (
        match.actor is seat and turn == seat.game_seat.turn and match.is_open(time.monotonic())
    ):
        if _is_repeat(seat, turn, move):
            return False
        _check_playable(seat, move.action, deadline=0)
    batch.play_move(seat, move)
    return True


def _check_playable(seat: SeatAssignment, action: Action, deadline: float) -> bool:
    """Refuse a move that is not the player's to make. In a pause, sleep and return False."""
    match, game_seat = seat.match, seat.game_seat
    if match.context.record.state == "open":
        raise IllegalMoveError(
            "not_your_turn", "the tournament has not started: wait for your turn"
        )
    if game_seat.out or match.game.phase == "over":
        cause = f"you are out as {game_seat.out}" if game_seat.out else "your table is done"
        raise IllegalMoveError("not_your_turn", f"{cause}: there are no more moves to make")
    match.game.check_action(game_seat, action)
    if match.is_open(time.monotonic()):
        return True
    if not wait_for_change(seat.entrant.session, deadline, match.opens_at):
        raise Refusal("paused", "the table is paused, so that was not played: send it again")
    return False


def _is_repeat(seat: SeatAssignment, turn: int, move: Move) -> bool:
    state, expected = seat.turn_state, seat.game_seat.turn
    if turn == state.last_turn and move == state.last_move:
        return True
    if turn != expected:
        raise Refusal("stale_turn", f"turn {turn} is not your turn {expected}: get /v1/turn again")
    return False
