"""What a player does."""

import time
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from dealer.errors import Refusal
from dealer.game.money import Chips
from dealer.game.moves import Action, Move
from dealer.game.records import ExitReason, Step
from dealer.game.rules import Rules
from dealer.game.view import Status, View
from dealer.storage.journal import JournalError
from dealer.storage.records import Problem
from dealer.storage.settings import TournamentSettings
from dealer.tournament import turns
from dealer.tournament.classic import ClassicGame, ClassicPlayer, describe_game, describe_player
from dealer.tournament.credentials import hash_token
from dealer.tournament.match import Entrant
from dealer.tournament.options import TournamentOptions
from dealer.tournament.service.core import PlayerKey, ServiceCore
from dealer.tournament.service.joining import join_tournament
from dealer.tournament.times import get_timestamp
from dealer.tournament.tournament import Tournament

_REMOVAL_CAUSE = "you gave up your seat, or the host removed you"


class Ticket(Struct, frozen=True):
    """`token` is the player's secret, and is never shown again. In a league, `table` is 0."""

    token: str
    name: str
    tournament: str
    table: int
    rules: Rules


class PlayerStatus(Struct, frozen=True, rename="camel"):
    """`why` says why the player is out. `problems` are newest first."""

    name: str
    tournament: str
    table: int
    status: Status
    reason: ExitReason | None
    why: str | None
    chips: Chips
    strikes: int
    time_bank_left: float | None
    problems: list[Problem]


class PlayerService:
    def __init__(self, core: ServiceCore) -> None:
        self._core = core
        self._lock = core.lock
        self._find_entrant = core.find_entrant

    def authenticate(self, token: str) -> PlayerKey | None:
        """Return the key of the player or team that has `token`, or None."""
        key, now = PlayerKey(hash_token(token)), time.monotonic()
        with self._lock:
            if team := self._core.teams.by_token_hash.get(key):
                team.session.last_seen_at = now
                return key
            tournament = self._core.catalog.find_owner(key)
            if not (tournament and (entrant := tournament.roster.by_token_hash.get(key))):
                return None
            tournament.last_request_at = entrant.session.last_seen_at = now
        return key

    def find_seated(self, token: str) -> PlayerKey | None:
        """As `authenticate`, but only for a team or an entrant of an unfinished tournament."""
        key = PlayerKey(hash_token(token))
        with self._lock, suppress(JournalError):
            if team := self._core.teams.by_token_hash.get(key):
                session = team.session
            elif entry := self._core.catalog.find_seated(key):
                session = entry[1].session
            else:
                return None
            session.last_seen_at = time.monotonic()
            return key
        return None

    def join(self, key: str, name: str, code: str | None, *, is_classic: bool = False) -> Ticket:
        """Enter a tournament, or take over a team's entry. See `join_tournament`."""
        with self._lock:
            return _create_ticket(*join_tournament(self._core, key, name, code, is_classic))

    def open_practice_table(
        self,
        name: str,
        changes: dict[str, object],
        code: str | None = None,
        address: str | None = None,
    ) -> Ticket:
        """Start a table with no clock. `changes` override the launch's rules and table limits.

        `code` and `address` are as in `PracticeTables.open_table`.
        """
        with self._lock:
            settings = self._core.factory.defaults.resolve_settings()
            limits = {
                field: getattr(settings, field) for field in settings.limits.__struct_fields__
            }
            options = TournamentOptions(**limits, rules=settings.rules, timeout=0)
            options = options.apply_changes(changes)
            return _create_ticket(*self._core.practice.open_table(name, options, code, address))

    def wait_for_turn(self, key: PlayerKey, timeout: float) -> View:
        """Return the view once it is the player's turn, they are done, or `timeout` has passed."""
        with self._lock:
            seat = turns.wait_for_turn(*self._find_entrant(key), timeout)
            return seat.create_view(time.monotonic())

    def play_turn(
        self, key: PlayerKey, turn: int, move: Move, timeout: float, on_repeat: Callable[[], object]
    ) -> View:
        """Make the move for `turn` at most once, then wait as `wait_for_turn` does.

        `on_repeat` is called if the move had been made already, and may raise Refusal.
        """
        with self._lock:
            tournament, entrant = self._find_entrant(key)
            if not turns.play_turn(tournament, tournament.get_seat(entrant), turn, move, timeout):
                on_repeat()
            if entrant.session.poll_count >= turns.MAX_POLLS:
                timeout = 0
            return turns.wait_for_turn(tournament, entrant, timeout).create_view(time.monotonic())

    def play_current_turn(
        self, key: PlayerKey, action: Action, create_move: Callable[[TournamentSettings], Move]
    ) -> Step:
        """Make a move that has no turn number. It is created once `action` is known to be legal."""
        with self._lock:
            tournament, entrant = self._find_entrant(key)
            seat = tournament.get_seat(entrant)
            turns.wait_until_playable(seat, action)
            return turns.play_move(tournament, seat, create_move(tournament.settings))

    def is_to_move(self, key: PlayerKey) -> bool:
        with self._lock:
            tournament, entrant = self._find_entrant(key)
            return turns.wait_for_turn(tournament, entrant, 0).is_to_move(time.monotonic())

    def get_classic_player(self, key: PlayerKey) -> ClassicPlayer:
        with self._lock:
            tournament, entrant = self._find_entrant(key)
            return describe_player(tournament.get_seat(entrant).game_seat)

    def get_classic_game(self, key: PlayerKey) -> ClassicGame:
        with self._lock:
            tournament, entrant = self._find_entrant(key)
            return describe_game(tournament.get_seat(entrant).match, entrant.record.game_id)

    def get_settings(self, key: PlayerKey) -> TournamentSettings:
        with self._lock:
            return self._find_entrant(key)[0].settings

    def record_refusal(self, key: PlayerKey, request: str, code: str, error: str) -> None:
        """Keep a refused request for `get_status`."""
        with self._lock, suppress(Refusal):
            tournament, entrant = self._find_entrant(key)
            is_table = tournament.settings.format == "table"
            round = tournament.get_seat(entrant).match.game.round if is_table else 0
            problem = Problem(get_timestamp(), round, request[:200], code, error[:300])
            entrant.session.problems.append(problem)

    def get_status(self, key: PlayerKey) -> PlayerStatus:
        with self._lock:
            try:
                return _describe_status(*self._find_entrant(key))
            except Refusal as refusal:
                if refusal.code != "not_entered":
                    raise
            name = self._core.teams.by_token_hash[key].record.name
            return PlayerStatus(name, "", 0, "waiting", None, None, 0, 0, None, [])

    def leave(self, key: PlayerKey) -> PlayerStatus:
        """Give up the entry. Repeating it changes nothing."""
        with self._lock:
            tournament, entrant = self._find_entrant(key)
            if tournament.can_remove(entrant):
                tournament.remove_entrant(entrant)
            return _describe_status(tournament, entrant)


def _create_ticket(tournament: Tournament, entrant: Entrant, token: str) -> Ticket:
    is_table = tournament.settings.format == "table"
    table = tournament.get_seat(entrant).match.number if is_table else 0
    return Ticket(token, entrant.name, tournament.id, table, tournament.settings.rules)


def _list_problems(*problems: Problem) -> list[Problem]:
    return sorted(problems, key=lambda problem: problem.at)[::-1]


def _describe_status(tournament: Tournament, entrant: Entrant) -> PlayerStatus:
    if tournament.settings.format != "table":
        return _describe_league_status(tournament, entrant)
    seat = tournament.get_seat(entrant)
    view, misses = seat.create_view(time.monotonic()), seat.turn_state.misses
    causes: dict[ExitReason | None, str] = {
        "idle": misses[-1].error if misses else "",
        "broke": f"{view.chips} chips do not cover the minimum wager of {view.min_wager}",
        "removed": _REMOVAL_CAUSE,
    }
    return PlayerStatus(
        name=entrant.name,
        tournament=tournament.id,
        table=seat.match.number,
        status=view.status,
        reason=view.reason,
        why=causes.get(view.reason),
        chips=view.chips,
        strikes=seat.game_seat.strikes + (view.reason == "idle"),
        time_bank_left=max(0, round(seat.bank_left, 3)) if tournament.settings.time_bank else None,
        problems=_list_problems(*misses, *entrant.session.problems),
    )


def _describe_league_status(tournament: Tournament, entrant: Entrant) -> PlayerStatus:
    """Chips, strikes and the time bank start anew in each match."""
    is_removed = entrant.record.removed or entrant.record.withdrawn_from is not None
    status: Status = "waiting" if tournament.has_play_left(entrant) else "finished"
    if any(seat.is_to_move(time.monotonic()) for seat in entrant.seats.values()):
        status = "your_turn"
    return PlayerStatus(
        name=entrant.name,
        tournament=tournament.id,
        table=0,
        status="out" if is_removed else status,
        reason="removed" if is_removed else None,
        why=_REMOVAL_CAUSE if is_removed else None,
        chips=tournament.settings.chips,
        strikes=0,
        time_bank_left=None,
        problems=_list_problems(*entrant.session.problems),
    )
