"""WSGI middleware that holds a hosted server's responses until the journal is synced."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wsgi import ClosingIterator

from dealer.errors import Refusal
from dealer.web.responses import create_error_response

_STATELESS_PATHS = ("/static/", "/docs", "/openapi.json")


class DurabilityMiddleware:
    """Any response may show a commit, such as another player's card, so each waits for all of them.

    Args:
        wait_until_durable: Returns once every commit so far is on disk, or raises Refusal.
    """

    def __init__(self, application: WSGIApplication, wait_until_durable: Callable[[], None]):
        self._application = application
        self._wait_until_durable = wait_until_durable

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("PATH_INFO", "").startswith(_STATELESS_PATHS):
            return self._application(environ, start_response)
        head: list[Any] = []

        def store_head(*arguments: Any) -> Any:
            head[:] = arguments

        body = self._application(environ, store_head)
        close_body = getattr(body, "close", lambda: None)
        try:
            self._wait_until_durable()
        except Refusal as refusal:
            close_body()
            return create_error_response(refusal)(environ, start_response)
        start_response(*head)
        if isinstance(body, list) or any(name == "Content-Length" for name, _ in head[1]):
            return body
        return ClosingIterator(self._hold_chunks(body), close_body)

    def _hold_chunks(self, body: Iterable[bytes]) -> Iterator[bytes]:
        """A stream's chunks are built after its head. A failed sync aborts the response."""
        for chunk in body:
            try:
                self._wait_until_durable()
            except Refusal as refusal:
                raise ConnectionAbortedError(refusal.reason) from None
            yield chunk
