"""A player's HTTP client for the /v1 API."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, Self
from urllib.parse import quote, urlencode

from msgspec import Struct

from dealer.bots.connections import Response
from dealer.bots.moves import normalize_move
from dealer.bots.transport import GATEWAY_STATUSES, DisconnectedError, Transport, UnreachableError
from dealer.errors import DealerError, Refusal
from dealer.game.moves import IllegalMoveError, Move
from dealer.game.rules import Rules
from dealer.game.view import View

DEFAULT_WAIT = 25
DEFAULT_RETRY_TIMEOUT = 300
RESPONSE_TIMEOUT = 30
"""Seconds that a response may take, in addition to the request's `wait`."""
RETRY_DELAY = 0.25
STALE_VIEW_CODES = ("paused", "stale_turn", "not_your_turn")
_BUSY_STATUSES = (429, 503)
_MAX_AMOUNT = 2**53


class Ticket(Struct, frozen=True):
    """The credentials of a seat. Any client with its `token` can play it."""

    token: str
    name: str
    tournament: str
    table: int
    rules: Rules


class MoveError(Struct, frozen=True):
    """A move of a batch that the server refused."""

    match: str
    code: str
    error: str


class TurnBatch(Struct, frozen=True):
    """`turns` are all that are pending. `tournaments` and `matches` are those in play."""

    status: Literal["playing", "waiting", "finished"]
    turns: list[View]
    errors: list[MoveError]
    tournaments: list[str]
    matches: list[str]


class Client:
    """A player's connection to a server.

    Any request raises `Refusal` if the server rejects it, and `UnreachableError` if there is no
    response. A request to a busy server is retried; with a token, so is one that got no response.

    Args:
        ticket: The seat to play, if the player has already joined.
        token: A team's token, for `turns`, in place of a ticket.
        retry_timeout: Seconds for which a request is retried.
        on_retry: Called with the cause when retries begin, and with None when one succeeds.
    """

    def __init__(
        self,
        url: str,
        ticket: Ticket | None = None,
        *,
        token: str | None = None,
        retry_timeout: float = DEFAULT_RETRY_TIMEOUT,
        on_retry: Callable[[str | None], object] = lambda _: None,
    ) -> None:
        self._transport = Transport(url)
        self.url = self._transport.url
        self.ticket = ticket
        self._team_token = token
        self.retry_timeout = retry_timeout
        self.on_retry = on_retry
        self._closed = threading.Event()

    def close(self) -> None:
        """Close the connection, and cancel any retries in other threads."""
        self._closed.set()
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def join(self, name: str, *, code: str | None = None, tournament: str = "current") -> Ticket:
        """Join a tournament, with its join `code` if it has one, and store the ticket."""
        return self._request_ticket(
            "/v1/players", {"name": name, "code": code, "tournament": tournament}
        )

    def practice(
        self,
        name: str,
        *,
        rules: Rules | str | None = None,
        rounds: int | None = None,
        opponents: Sequence[str] = (),
        code: str | None = None,
        chips: int | None = None,
        min_wager: int | None = None,
        max_wager: int | None = None,
        seed: str | int | None = None,
    ) -> Ticket:
        """Start a private table. Omitted options take the server's defaults.

        A hosted server may need `code`: its join code, or a team's token if the client has none.

        Raises:
            Refusal: `code` is wrong, the limits contradict each other,
                or the server is hosted and `seed` is set.
        """
        body = {"name": name, "rules": rules, "rounds": rounds, "opponents": opponents}
        body |= {"chips": chips, "minWager": min_wager, "maxWager": max_wager, "code": code}
        body["seed"] = None if seed is None else str(seed)
        given = {key: value for key, value in body.items() if value is not None}
        return self._request_ticket("/v1/practice", given)

    def turn(self, wait: float = DEFAULT_WAIT) -> View:
        """Return the view once it is this player's turn, play is over, or `wait` seconds pass."""
        return self._request_json("GET", f"/v1/turn?wait={wait}", View, wait=wait)

    def move(self, turn: int, move: Move, wait: float = DEFAULT_WAIT) -> View:
        """Play `move` at most once for the decision numbered `turn`, then wait for the next view.

        If play is paused or `turn` is stale, nothing is played and the current view is returned.

        Raises:
            IllegalMoveError: `move` is malformed or illegal.
        """
        move = normalize_move(move)
        body = {"turn": turn, "action": move.action, "amount": move.amount}
        try:
            return self._request_json("POST", f"/v1/turn?wait={wait}", View, body, wait)
        except Refusal as refusal:
            if refusal.code in STALE_VIEW_CODES:
                return self.turn(wait)
            if refusal.code in ("unauthorized", "rate_limited", "journal_failed"):
                raise
            raise IllegalMoveError(refusal.code, refusal.reason) from None

    def turns(
        self,
        moves: Iterable[tuple[View, Move]] = (),
        concurrency: int = 1,
        wait: float = DEFAULT_WAIT,
    ) -> TurnBatch:
        """Play each move at most once for its view, then wait for a turn in any match.

        A move that the server refuses is listed in the result's `errors`.

        Args:
            concurrency: How many matches to play at once.

        Raises:
            IllegalMoveError: A move is malformed.
        """
        items = [_encode_batched_move(view, normalize_move(move)) for view, move in moves]
        body = {"moves": items, "concurrency": concurrency}
        return self._request_json("POST", f"/v1/turns?wait={wait}", TurnBatch, body, wait)

    def leave(self) -> None:
        """Give up the seat permanently."""
        self._request_json("DELETE", "/v1/me", dict)

    def get(self, path: str, body_type: Any = Any, /, **query: object) -> Any:
        """Fetch a JSON route, as built-in types or as the msgspec type `body_type`."""
        parameters = {name: value for name, value in query.items() if value is not None}
        return self._request_json(
            "GET", f"{path}?{urlencode(parameters)}" if parameters else path, body_type
        )

    @property
    def tournament_path(self) -> str:
        """The route of this player's tournament, or of the current one before joining."""
        return f"/v1/tournaments/{quote(self.ticket.tournament) if self.ticket else 'current'}"

    def standings(self, body_type: Any = Any) -> Any:
        return self.get(f"{self.tournament_path}/standings", body_type)

    def _request_ticket(self, path: str, body: object) -> Ticket:
        self.ticket = None  # Without a ticket a lost request is not retried, so none joins twice.
        self.ticket = ticket = self._request_json("POST", path, Ticket, body)
        return ticket

    def _request_json[T](
        self, method: str, path: str, body_type: type[T], body: object = None, wait: float = 0
    ) -> T:
        response = self._send_with_retries(method, path, body, float(wait) + RESPONSE_TIMEOUT)
        return self._transport.decode_response(response, body_type)

    def _send_with_retries(self, method: str, path: str, body: object, timeout: float) -> Response:
        token, deadline = self.ticket.token if self.ticket else self._team_token, None
        while True:
            error: DealerError
            delay, may_retry = RETRY_DELAY, token is not None
            try:
                response = self._transport.send_request(method, path, token, body, timeout)
            except UnreachableError as transport_error:
                error = transport_error
            else:
                if response.status_code < 300:
                    if deadline is not None:
                        self.on_retry(None)
                    return response
                error = self._transport.parse_error(response)
                if response.status_code in _BUSY_STATUSES:
                    retry_after = response.headers.get("Retry-After", "")
                    delay, may_retry = float(retry_after) if retry_after.isdecimal() else 1, True
                elif response.status_code not in GATEWAY_STATUSES:
                    raise error
            if may_retry and deadline is None:
                deadline = time.monotonic() + self.retry_timeout
                is_disconnected = isinstance(error, DisconnectedError)
                self.on_retry(
                    f"the server at {self.url} does not answer" if is_disconnected else str(error)
                )
            if not may_retry or time.monotonic() + delay > (deadline or 0):
                raise error
            if self._closed.wait(delay):
                raise error


def _encode_batched_move(view: View, move: Move) -> dict[str, object]:
    fields: dict[str, object] = {"match": view.match, "turn": view.turn, "action": move.action}
    if move.action == "wager" and move.amount is not None:
        # The server must be able to read the batch, to refuse this move alone.
        fields["amount"] = max(-_MAX_AMOUNT, min(move.amount, _MAX_AMOUNT))
    return fields
