"""Building responses: JSON, errors and downloads."""

import logging
from collections.abc import Iterable, Iterator
from wsgiref.types import StartResponse, WSGIEnvironment

import msgspec
from flask import Response
from msgspec import Struct

from dealer.errors import Refusal

log = logging.getLogger(__name__)

NO_STORE_HEADERS = [("Cache-Control", "no-store"), ("X-Content-Type-Options", "nosniff")]
STATUS_BY_CODE = {
    "invalid_request": 400,
    "bad_name": 400,
    "unauthorized": 401,
    "wrong_code": 403,
    "teams_only": 403,
    "advice_off": 403,
    "unknown_team": 404,
    "unknown_tournament": 404,
    "unknown_player": 404,
    "unknown_table": 404,
    "unknown_round": 404,
    "too_large": 413,
    "rate_limited": 429,
    "too_many_waiting": 429,
    "practice_full": 429,
    "journal_failed": 503,
    "solver_failed": 503,
}
"""Every other refusal conflicts with the state of play, and is 409."""

_encode = msgspec.json.Encoder().encode


class ErrorBody(Struct):
    """`error` says what to do. `code` is a stable identifier for programs."""

    error: str
    code: str


class _JsonResponse(Response):
    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Skips Werkzeug's handling of redirects, ranges and streams, which cannot occur here."""
        start_response(self.status, self.headers.to_wsgi_list())
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [self.get_data()]


def create_json_response(content: object, status: int = 200) -> Response:
    """`content` is encoded, unless it is bytes already."""
    body = content if isinstance(content, bytes) else _encode(content)
    return _JsonResponse(body, status, NO_STORE_HEADERS, content_type="application/json")


def send_json(content: object, start_response: StartResponse) -> list[bytes]:
    """Respond with 200 as `create_json_response` would, without building a `Response`."""
    body = _encode(content)
    headers = [*NO_STORE_HEADERS, ("Content-Type", "application/json")]
    start_response("200 OK", [*headers, ("Content-Length", str(len(body)))])
    return [body]


def create_error_response(refusal: Refusal) -> Response:
    status = STATUS_BY_CODE.get(refusal.code, 409)
    response = create_json_response(ErrorBody(refusal.reason, refusal.code), status)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    elif status in (429, 503):
        response.headers["Retry-After"] = "1"
    return response


def create_fault_response(error: Exception, route: object) -> Response:
    """Logs the route's pattern and not the URL, which may hold a player's token."""
    log.error("Unhandled exception in %s", route, exc_info=error)
    return create_json_response(ErrorBody("the server failed: its log has the cause", "fault"), 500)


def create_download(content: bytes | Iterator[bytes], filename: str, media_type: str) -> Response:
    response = Response(content, headers=NO_STORE_HEADERS, mimetype=media_type)
    response.headers.set("Content-Disposition", "attachment", filename=filename)
    return response
