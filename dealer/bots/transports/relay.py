"""A loopback HTTP server with the join and turn routes of /v1, for one command bot."""

import secrets
import threading
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

import msgspec
from msgspec.structs import replace

from dealer.bots.moves import parse_move_fields
from dealer.bots.transports.base import Decision
from dealer.errors import Refusal
from dealer.game.view import View

MAX_WAIT = 25
MAX_BODY_BYTES = 1 << 20
_SHUTDOWN_POLL_SECONDS = 0.05
_STATUS_BY_CODE = {"unauthorized": 401, "not_found": 404, "stale_turn": 409, "full": 409}
_JOIN_ROUTES = ("POST /v1/players", "POST /v1/practice")
_SEAT_ROUTES = ("GET /v1/me", "GET /v1/turn", "POST /v1/turn", "POST /v1/turns")


class Relay:
    """Holds the views that await a move. `/v1/turn` gives them out one at a time, oldest first.

    Args:
        view: The first view.
        server_url: Where other routes are redirected, if anywhere.
    """

    def __init__(self, view: View, server_url: str | None) -> None:
        self.server_url = server_url
        self._last_view = view
        self._open_views: list[View] = []
        self._matches: set[str] = set()
        self._decisions: list[Decision] = []
        self._is_finished = False
        self._token: str | None = None
        self._name = "bot"
        self._changed = threading.Condition()
        self._server = _RelayServer(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        serve = self._server.serve_forever
        threading.Thread(target=serve, args=(_SHUTDOWN_POLL_SECONDS,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.finish(None)
        self._server.shutdown()
        self._server.server_close()

    def offer_views(self, views: Sequence[View]) -> None:
        with self._changed:
            self._open_views += views
            self._matches.update(view.match for view in views)
            self._last_view = views[-1]
            self._changed.notify_all()

    def end_match(self, match: str) -> None:
        with self._changed:
            self._matches.discard(match)

    def take_decisions(self, timeout: float) -> list[Decision]:
        """Return the moves received since the last call, waiting up to `timeout` for one."""
        with self._changed:
            self._changed.wait_for(lambda: self._decisions, timeout)
            decisions, self._decisions = self._decisions, []
        return decisions

    def finish(self, view: View | None) -> None:
        """Tell the command that play is over. `view` is the final one, if there is one."""
        with self._changed:
            self._is_finished, self._open_views = True, []
            self._last_view = view or self._last_view
            self._changed.notify_all()

    def handle_request(self, route: str, token: str, body: dict[str, Any], wait: float) -> object:
        """Return the body of the response.

        Raises:
            Refusal: The route is not served, or the request is invalid.
        """
        with self._changed:
            if route in _JOIN_ROUTES:
                return self._issue_ticket(body)
            if route not in _SEAT_ROUTES:
                routes = ", ".join(_JOIN_ROUTES + _SEAT_ROUTES)
                raise Refusal("not_found", f"this relay serves only {routes}")
            if not (self._token and secrets.compare_digest(token.encode(), self._token.encode())):
                raise Refusal("unauthorized", "send the token from POST /v1/players")
            if route == "GET /v1/me":
                view = self._get_current_view()
                return {"name": self._name, "status": view.status, "chips": view.chips}
            if route == "POST /v1/turns":
                return self._exchange_turns(body.get("moves") or [], wait)
            if route == "POST /v1/turn":
                self._accept_move(body, self._open_views[:1])
            self._wait_for_view(wait)
            return self._get_current_view()

    def _issue_ticket(self, body: dict[str, Any]) -> object:
        if self._token:
            raise Refusal("full", "this relay has one seat, which is taken")
        self._token, self._name = secrets.token_urlsafe(), str(body.get("name", self._name))
        seat = {"tournament": "current", "table": 1, "rules": self._last_view.rules}
        return {"token": self._token, "name": self._name} | seat

    def _exchange_turns(self, moves: list[dict[str, Any]], wait: float) -> object:
        errors = []
        for move in moves:
            match = move.get("match")
            try:
                self._accept_move(move, [v for v in self._open_views if v.match == match])
            except Refusal as error:
                errors.append({"match": match, "code": error.code, "error": error.reason})
        self._wait_for_view(0 if errors else wait)
        status = "finished" if self._is_finished else "playing"
        in_play = {"tournaments": [], "matches": sorted(self._matches)}
        return {"status": status, "turns": self._open_views[:], "errors": errors} | in_play

    def _accept_move(self, fields: dict[str, Any], candidates: list[View]) -> None:
        view = next((view for view in candidates if view.turn == fields.get("turn")), None)
        if view is None:
            raise Refusal("stale_turn", "turn must be that of a view that awaits a move")
        self._decisions.append((view, parse_move_fields(fields)))
        self._open_views.remove(view)
        self._changed.notify_all()

    def _wait_for_view(self, wait: float) -> None:
        self._changed.wait_for(lambda: self._open_views or self._is_finished, wait)

    def _get_current_view(self) -> View:
        if self._open_views:
            return self._open_views[0]
        if self._last_view.status == "out":
            return self._last_view
        status = "finished" if self._is_finished else "waiting"
        return replace(self._last_view, status=status, legal=())


class _RelayServer(ThreadingHTTPServer):
    def __init__(self, relay: Relay) -> None:
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.relay = relay

    def handle_error(self, request: object, client_address: object) -> None:
        """A command that is killed resets its connection, which needs no traceback."""


class _RequestHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1
    server: _RelayServer

    def do_POST(self) -> None:
        relay, url = self.server.relay, urlsplit(self.path)
        token = self.headers.get("Authorization", "").rpartition(" ")[2]
        try:
            wait = min(float(parse_qs(url.query).get("wait", [MAX_WAIT])[0]), MAX_WAIT)
            body = msgspec.json.decode(self._read_body() or b"{}", type=dict[str, Any])
            self._respond(
                200, relay.handle_request(f"{self.command} {url.path}", token, body, wait)
            )
        except Refusal as error:
            is_redirect = error.code == "not_found" and relay.server_url
            status = 307 if is_redirect else _STATUS_BY_CODE.get(error.code, 400)
            self._respond(status, {"code": error.code, "error": error.reason})
        except (ValueError, TypeError, AttributeError) as error:
            self.close_connection = True
            self._respond(400, {"code": "invalid_request", "error": f"invalid request: {error}"})

    do_GET = do_DELETE = do_POST

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""

    def _read_body(self) -> bytes:
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self._read_bytes(int(self.headers.get("Content-Length", 0)), MAX_BODY_BYTES)
        body = b""
        while size := int(self.rfile.readline(64).partition(b";")[0], 16):
            body += self._read_bytes(size, MAX_BODY_BYTES - len(body))
            self.rfile.readline(64)
        self.rfile.readline(64)
        return body

    def _read_bytes(self, size: int, limit: int) -> bytes:
        if not 0 <= size <= limit:
            raise ValueError(f"the body must have at most {MAX_BODY_BYTES:,} bytes")
        return self.rfile.read(size)

    def _respond(self, status: int, body: object) -> None:
        content = msgspec.json.encode(body)
        self.send_response(status)
        if status == 307:
            self.send_header("Location", f"{self.server.relay.server_url}{self.path}")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
