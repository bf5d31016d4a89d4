"""Playing many matches in one request."""

import math
import time
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from dealer.errors import Refusal
from dealer.game.moves import IllegalMoveError, Move
from dealer.game.view import View
from dealer.tournament import turns
from dealer.tournament.client_request import is_request_cancelled
from dealer.tournament.enrollment import list_team_entries
from dealer.tournament.match import Entrant, PlayerSession
from dealer.tournament.service.core import PlayerKey, ServiceCore
from dealer.tournament.steps import StepBatch
from dealer.tournament.tournament import Tournament, commit_batches

AVAILABLE_SECONDS = 5
"""After a response, new matches may start for the client for this long."""

type Entries = list[tuple[Tournament, Entrant]]
BatchStatus = Literal["playing", "waiting", "finished"]


class BatchedMove(Struct, frozen=True, gc=False):
    match: str
    turn: int
    move: Move


class MoveError(Struct, frozen=True, gc=False):
    match: str
    code: str
    error: str


class TurnBatch(Struct, frozen=True, gc=False):
    """`turns` are all that are pending. `tournaments` and `matches` name those in play."""

    status: BatchStatus
    turns: list[View]
    errors: list[MoveError]
    tournaments: list[str]
    matches: list[str]


class BatchedTurnService:
    def __init__(self, core: ServiceCore) -> None:
        self._core = core

    def play_moves(
        self, key: PlayerKey, moves: Sequence[BatchedMove]
    ) -> tuple[int, list[MoveError]]:
        """Store the moves in one transaction. Return how many were new, and those refused."""
        errors, played_count = [], 0
        with self._core.lock:
            _, entries = self._find_entries(key)
            batches = {tournament: StepBatch(len(moves)) for tournament, _ in entries}
            by_prefix = {str(t.number): (t, entrant, batches[t]) for t, entrant in entries}
            for each in moves:
                prefix, _, suffix = each.match.partition("-")
                number = int(suffix) if suffix.isdecimal() and len(suffix) < 10 else 0
                try:
                    entry = by_prefix.get(prefix)
                    if entry and (seat := entry[1].seats.get(number)):
                        played_count += turns.stage_turn(entry[2], seat, each.turn, each.move)
                    else:
                        self._check_repeat_of_final_move(key, prefix, number, each)
                except Refusal as refusal:
                    errors.append(MoveError(each.match, refusal.code, refusal.reason))
            commit_batches(self._core.journal, batches)
            now = time.monotonic()
            for tournament, entrant in entries:
                if batches[tournament].originals:
                    entrant.last_move_at = now
        return played_count, errors

    def wait_for_turns(
        self, key: PlayerKey, concurrency: int, timeout: float, errors: list[MoveError]
    ) -> TurnBatch:
        """Return once a turn is pending, the tournaments in play change, or `timeout` passes."""
        with self._core.lock:
            session, entries = self._find_entries(key)
            now = time.monotonic()
            deadline = now if errors else now + timeout
            was_idle = now >= session.available_until or concurrency != session.concurrency
            session.concurrency = concurrency
            session.available_until = deadline + AVAILABLE_SECONDS
            if was_idle or not session.match_count:
                for tournament, entrant in entries:
                    tournament.handle_availability(entrant, now)
            try:
                initial = batch = self._describe_turns(key, session, entries, errors)
                while not (batch.turns or batch.status == "finished") and (
                    batch.tournaments == initial.tournaments
                ):
                    if not turns.wait_for_any_turn(session, deadline, now):
                        break
                    now = time.monotonic()
                    session, entries = self._find_entries(key)
                    batch = self._describe_turns(key, session, entries, errors)
            finally:
                if not session.poll_count:
                    has_left = is_request_cancelled()
                    session.available_until = (
                        0 if has_left else time.monotonic() + AVAILABLE_SECONDS
                    )
            return batch

    def _find_entries(self, key: PlayerKey) -> tuple[PlayerSession, Entries]:
        if team := self._core.teams.by_token_hash.get(key):
            return team.session, list_team_entries(self._core.catalog, team)
        tournament, entrant = self._core.find_entrant(key)
        return entrant.session, [(tournament, entrant)]

    def _describe_turns(
        self, key: PlayerKey, session: PlayerSession, entries: Entries, errors: list[MoveError]
    ) -> TurnBatch:
        now, is_team = time.monotonic(), key in self._core.teams.by_token_hash
        seats = [
            seat
            for seat in turns.list_open_turns(session, math.inf)
            if is_team or seat.entrant is entries[0][1]
        ]
        turns.start_clocks_on_response(session, seats)
        views = [seat.create_view(now) for seat in seats]
        remaining = [t for t, entrant in entries if t.has_play_left(entrant)]
        playing = [tournament.id for tournament in remaining if tournament.record.state != "open"]
        status: BatchStatus = "playing" if playing else "waiting"
        if is_team:
            contest = self._core.contest
            if contest.is_finished and all(
                t.is_placeholder and contest.is_newer_than(t) for t, _ in entries
            ):
                status = "finished"
        elif not remaining:
            status = "finished"
        matches = [seat.match.key for _, entrant in entries for seat in entrant.seats.values()]
        return TurnBatch(status, views, errors, playing, matches)

    def _check_repeat_of_final_move(
        self, key: PlayerKey, prefix: str, number: int, batched: BatchedMove
    ) -> None:
        """A match that is over accepts only a repeat of the last move, which changes nothing."""
        core, team = self._core, self._core.teams.by_token_hash.get(key)
        if team:
            record = core.journal.find_tournament(prefix) if prefix.isdecimal() else None
            tournament = core.catalog.load(record) if record else None
            entrant = tournament.roster.by_team_id.get(team.record.id) if tournament else None
        else:
            tournament, entrant = core.find_entrant(key)
        if tournament and entrant and prefix == str(tournament.number):
            for match in core.journal.list_matches(tournament.number, [number]):
                states = core.journal.read_match(tournament.number, match).progress.turn_states
                for seat, state in zip(match.seats, states, strict=True):
                    if seat.entrant == entrant.id and not seat.substitute:
                        if (state.last_turn, state.last_move) == (batched.turn, batched.move):
                            return
                        raise IllegalMoveError("not_your_turn", "that match is over")
        raise Refusal("unknown_match", f"you have no match {batched.match[:40]!r}")
