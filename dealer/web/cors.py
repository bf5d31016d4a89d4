"""WSGI middleware that lets pages from the configured origins call the server."""

from collections.abc import Collection, Iterable
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from dealer.errors import DealerError

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}
_PREFLIGHT_HEADERS = [
    ("Access-Control-Allow-Methods", "GET, POST, PATCH, DELETE"),
    ("Access-Control-Allow-Headers", "Authorization, *"),
    ("Access-Control-Allow-Private-Network", "true"),
    ("Access-Control-Max-Age", "7200"),
]


def normalize_origin(text: str) -> str:
    """Return an origin as browsers send it. `*` is any origin, and `null` a local file's.

    Raises:
        DealerError: `text` is not a scheme and a host with an optional port.
    """
    origin = text.strip().lower().rstrip("/")
    if origin in ("*", "null"):
        return origin
    try:
        parts = urlsplit(origin)
        if parts.hostname and origin == f"{parts.scheme}://{parts.netloc}":
            return origin.removesuffix(_DEFAULT_PORTS.get(parts.scheme, ""))
    except ValueError:
        pass
    raise DealerError(f"--cors-origin must be an origin such as http://localhost:3000, got {text}")


class CorsMiddleware:
    def __init__(self, application: WSGIApplication, origins: Collection[str]) -> None:
        self._application = application
        self._origins = origins

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        origin = environ.get("HTTP_ORIGIN")
        if not origin or not (origin in self._origins or "*" in self._origins):
            return self._application(environ, start_response)
        cors_headers = [
            ("Access-Control-Allow-Origin", "*" if "*" in self._origins else origin),
            ("Access-Control-Expose-Headers", "Retry-After, Content-Disposition"),
            ("Vary", "Origin"),
        ]
        is_preflight = "HTTP_ACCESS_CONTROL_REQUEST_METHOD" in environ
        if is_preflight and environ["REQUEST_METHOD"] == "OPTIONS":
            start_response("204 No Content", cors_headers + _PREFLIGHT_HEADERS)
            return []

        def start_with_headers(status: str, headers: list[tuple[str, str]], *args: Any) -> Any:
            return start_response(status, headers + cors_headers, *args)

        return self._application(environ, start_with_headers)
