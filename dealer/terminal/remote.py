"""A seat on a server. One background thread makes every request, so input never blocks."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from dealer.bots.client import Client, Ticket
from dealer.errors import DealerError
from dealer.game.moves import IllegalMoveError, Move
from dealer.game.records import PlayerResult
from dealer.game.view import View
from dealer.terminal.scene import DisplayedPlayer, GameUpdate, Scene, order_as_dealt, sum_chips
from dealer.tournament.snapshots import Showdown, TableDetail, describe_total

POLL_SECONDS = 0.2
LEAVE_TIMEOUT_SECONDS = 2
STATUS_POLL_SECONDS = 2
"""The tournament's detail lists every table, so it is polled less often."""
NOTICES = {"open": "Waiting for the host to start", "paused": "The host has paused the game"}


class _TournamentStatus(Struct):
    state: str
    advice: bool


class RemoteGame:
    """Joins the current tournament at `url` as `name`, with the join code `code`.

    Raises:
        DealerError: The server is unreachable or refuses the player.
    """

    is_remote = True

    def __init__(self, url: str, name: str, code: str | None) -> None:
        self._client = Client(url)
        self._moves: queue.SimpleQueue[tuple[int, Move]] = queue.SimpleQueue()
        self._is_closed = False
        self._scene: Scene | None = None
        self._last_settled_round = 0
        """The last round whose settlement has been published."""
        self._status = _TournamentStatus("open", advice=False)
        self._status_cache_key: object = None
        try:
            ticket = self._client.join(name, code=code)
            self.name, self._table = ticket.name, ticket.table
            self.initial_update = self._last_update = self._fetch_update(self._client.turn(0))
        except DealerError:
            self.close()
            raise

    def subscribe(self, listener: Callable[[GameUpdate], object]) -> None:
        threading.Thread(target=self._poll_server, args=(listener,), daemon=True).start()

    def submit_move(self, turn: int, move: Move) -> None:
        self._moves.put((turn, move))

    def close(self) -> None:
        """Give up the seat, so that the table does not wait for it."""
        self._is_closed = True
        self._client.close()
        if ticket := self._client.ticket:
            leave_thread = threading.Thread(
                target=_leave_table, args=(self._client.url, ticket), daemon=True
            )
            leave_thread.start()
            leave_thread.join(LEAVE_TIMEOUT_SECONDS)

    def _poll_server(self, listener: Callable[[GameUpdate], object]) -> None:
        def publish_notice(notice: str | None) -> None:
            if notice:
                view = replace(self._last_update.view, legal=(), time_left=None)
                self._last_update = GameUpdate(view, notice=notice, advice=self._last_update.advice)
                listener(self._last_update)

        self._client.on_retry = publish_notice
        try:
            while not self._is_closed and self._last_update.view.status in ("your_turn", "waiting"):
                if (update := self._wait_for_update()) != self._last_update:
                    self._last_update = update
                    listener(update)
        except DealerError as error:
            publish_notice(f"the seat is lost: {error}")

    def _wait_for_update(self) -> GameUpdate:
        """Send a queued move, or wait briefly for the table to change."""
        view = self._last_update.view
        with suppress(queue.Empty):
            return self._send_move(*self._moves.get(timeout=POLL_SECONDS if view.legal else 0))
        update = self._fetch_update(self._client.turn(POLL_SECONDS))
        missed = update.view.turn > view.turn and not update.view.reason
        return replace(update, refusal="your clock ran down") if missed else update

    def _send_move(self, turn: int, move: Move) -> GameUpdate:
        try:
            view = self._client.move(turn, move, 0)
        except IllegalMoveError as error:
            return replace(self._fetch_update(self._client.turn(0)), refusal=error.reason)
        unplayed = view.turn == turn
        return replace(self._fetch_update(view), refusal="that was not played" if unplayed else "")

    def _fetch_update(self, view: View) -> GameUpdate:
        client = self._client
        table = client.get(f"{client.tournament_path}/tables/{self._table}", TableDetail)
        if all(seat.out for seat in table.seats if seat.name == self.name):
            view = client.turn(0)
        cache_key = (view.status, view.turn, time.monotonic() // STATUS_POLL_SECONDS)
        if cache_key != self._status_cache_key:
            self._status, self._status_cache_key = (
                client.get(client.tournament_path, _TournamentStatus),
                cache_key,
            )
        scenes = [scene for scene in self._build_scenes(view, table) if scene != self._scene]
        if scenes:
            self._scene = scenes[-1]
        is_finished = view.status in ("out", "finished")
        return GameUpdate(
            view,
            tuple(scenes),
            notice="" if is_finished else NOTICES.get(self._status.state, ""),
            clock=None if is_finished else table.time_left,
            advice=self._status.advice,
        )

    def _build_scenes(self, view: View, table: TableDetail) -> list[Scene]:
        """A finished round stays displayed until the player wagers again or cards are dealt."""
        last_round = self._get_final_round(view, table) if view.reason else table.last_round
        wagered = any(seat.hands for seat in table.seats if seat.name == self.name)
        has_next_round_started = not view.reason and bool(wagered or table.dealer)
        scenes = []
        is_showing_result = (
            self._scene is not None and self._scene.settled and not has_next_round_started
        )
        if last_round and (last_round.round > self._last_settled_round or is_showing_result):
            self._last_settled_round = last_round.round
            scenes.append(
                _create_settled_scene(last_round, table, None if view.reason else table.actor)
            )
        if has_next_round_started or not (scenes or view.reason):
            scenes.append(_create_live_scene(table))
        return scenes

    def _get_final_round(self, view: View, table: TableDetail) -> Showdown | None:
        """The last round of a player who is out. Bots may have played many more since."""
        own_round, latest = view.last_round, table.last_round
        if own_round is None or (latest and latest.round == own_round.round):
            return latest if own_round else None
        if own_round.round <= self._last_settled_round:
            return None
        wager = min((hand.wager for hand in own_round.hands), default=0)
        insurance = sum_chips(own_round.net, *(-hand.net for hand in own_round.hands))
        result = PlayerResult(
            self.name, wager, own_round.hands, insurance, own_round.net, view.chips, view.reason
        )
        return Showdown(
            own_round.round, own_round.dealer, describe_total(own_round.dealer), (result,)
        )


def _leave_table(url: str, ticket: Ticket) -> None:
    with suppress(DealerError), Client(url, ticket, retry_timeout=0) as client:
        client.leave()


def _get_seat_names(table: TableDetail) -> Sequence[str]:
    return [seat.name for seat in table.seats]


def _create_settled_scene(last_round: Showdown, table: TableDetail, actor: str | None) -> Scene:
    names = _get_seat_names(table)
    players = tuple(
        DisplayedPlayer.from_result(result, names.index(result.name))
        for result in last_round.players
    )
    return Scene(
        last_round.round,
        players,
        order_as_dealt(last_round.dealer),
        table.shoe,
        actor,
        settled=True,
    )


def _create_live_scene(table: TableDetail) -> Scene:
    last_round = table.last_round
    first_index = _get_seat_names(table).index(last_round.players[0].name) + 1 if last_round else 0
    seats = list(enumerate(table.seats))
    players = tuple(
        DisplayedPlayer.from_hands(
            seat.name, index, seat.chips, seat.hands, seat.active_hand, seat.insurance
        )
        for index, seat in seats[first_index:] + seats[:first_index]
        if not seat.out
    )
    is_insurance_phase = table.phase == "insurance"
    return Scene(
        table.round,
        players,
        order_as_dealt(table.dealer),
        table.shoe,
        table.actor,
        is_insurance_phase,
    )
