"""One request, with the app's state: its credentials, its body and its rate limits."""

import io
import time
from collections.abc import Callable
from functools import cached_property
from wsgiref.types import WSGIEnvironment

import flask
from werkzeug.wsgi import get_content_length

from dealer.errors import Refusal
from dealer.tournament.client_request import current_request
from dealer.tournament.credentials import are_secrets_equal
from dealer.tournament.service.core import PlayerKey
from dealer.web.auth import HOST, find_classic_token, get_bearer_token, get_client_address
from dealer.web.responses import STATUS_BY_CODE
from dealer.web.state import AppState, get_state

MAX_BODY_BYTES = 16 * 1024
DEFER_KEY = "dealer.defer"
"""In the environment: a function that returns when the request may do background work."""
_CLIENT_KEY = "dealer.client"


class RequestContext:
    def __init__(self, state: AppState, environ: WSGIEnvironment) -> None:
        self.state = state
        self.environ = environ
        self.token = get_bearer_token(environ)
        self.max_body_bytes = MAX_BODY_BYTES

    @classmethod
    def from_flask(cls) -> RequestContext:
        return cls(get_state(), flask.request.environ)

    @property
    def address(self) -> str:
        return get_client_address(self.environ, self.state.config.trusted_proxies)

    def is_host(self) -> bool:
        return are_secrets_equal(self.token, self.state.host_token)

    def identify_client(self) -> str | None:
        """Return HOST, the key of a team or a seated player, or None for anybody else.

        This decides priority and quotas, and authorizes nothing.
        """
        environ = self.environ
        if _CLIENT_KEY not in environ:
            client: str | None = None
            if token := self.token or find_classic_token(environ):
                client = HOST if self.is_host() else self.state.service.players.find_seated(token)
            if not client and self.state.host_cookie.is_in(environ.get("HTTP_COOKIE", "")):
                client = HOST
            environ[_CLIENT_KEY] = client
        return environ[_CLIENT_KEY]  # type: ignore[no-any-return]

    def authenticate_player(self, token: str) -> PlayerKey | None:
        """`token` is the request's bearer token or, on a classic route, its `playerId`."""
        client = self.environ.get(_CLIENT_KEY)
        if client and client != HOST and token == self.token:
            return PlayerKey(client)
        return self.state.service.players.authenticate(token)

    def defer(self) -> None:
        """Let players go first. Call it before building a response that grows with the event."""
        if defer := self.environ.get(DEFER_KEY):
            defer()

    def charge_player(self, player: PlayerKey, timeout: float = 0, cost: int = 1) -> None:
        """Time for which the rate limit holds a request is the player's own, on their clock."""
        limiter = self.state.limits.players
        if (
            limiter
            and limiter.acquire(player, cost, timeout)
            and (request := current_request.get())
        ):
            request.received_at = time.monotonic()

    def charge_address(self, cost: int = 1, timeout: float = 0) -> None:
        """The host is never charged."""
        limiter = self.state.limits.addresses
        if limiter and self.identify_client() != HOST:
            limiter.acquire(self.address, cost, timeout)

    def solve[**P, R](self, function: Callable[P, R], /, *args: P.args, **named: P.kwargs) -> R:
        """Call `function` in a solver process, within the client's quota."""
        with self.state.limits.acquire_solver(None if self.identify_client() else self.address):
            return self.state.service.solve(function, *args, **named)

    def count_refusal(self, refusal: Refusal) -> None:
        """Count a refusal for the host's summary, if a limit caused it."""
        if STATUS_BY_CODE.get(refusal.code) in (413, 429):
            self.state.meter.shed[refusal.code] += 1

    @cached_property
    def body(self) -> bytes:
        """Werkzeug's own limit would truncate a chunked body silently."""
        environ, limit = self.environ, self.max_body_bytes
        size = get_content_length(environ)
        if size is None:
            size = limit + 1 if environ.get("wsgi.input_terminated") else 0
        elif size > limit:
            raise _create_too_large_error(limit)
        try:
            body: bytes = environ["wsgi.input"].read(size)
        except Exception:  # Each WSGI server has its own errors for broken framing.
            raise Refusal("invalid_request", "the request's body is malformed") from None
        if len(body) > limit:
            raise _create_too_large_error(limit)
        environ["wsgi.input"] = io.BytesIO(body)
        return body


def _create_too_large_error(limit: int) -> Refusal:
    return Refusal("too_large", f"a request body may have {limit // 1024} KiB at most")
