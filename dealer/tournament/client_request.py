"""What the HTTP server knows about the request being handled, for clocks and long polls."""

import threading
from collections.abc import Callable
from contextvars import ContextVar


class ClientRequest:
    """Args:
    received_at: When the request reached this machine, on the clock of `time.monotonic`.
    is_cancelled: Whether the client has closed its connection.
    """

    __slots__ = ("condition", "is_cancelled", "on_response", "received_at")

    def __init__(self, received_at: float, is_cancelled: bool = False) -> None:
        self.received_at = received_at
        self.is_cancelled = is_cancelled
        self.condition: threading.Condition | None = None
        """What the request waits on now, if anything."""
        self.on_response: Callable[[], object] | None = None
        """The HTTP server calls this as it sends the response."""

    def wake(self) -> None:
        """End the request's current wait, so that it notices `is_cancelled`."""
        if condition := self.condition:
            with condition:
                condition.notify_all()


current_request: ContextVar[ClientRequest | None] = ContextVar("current_request", default=None)
"""None in a background task, and under a WSGI server other than ours."""


def is_request_cancelled() -> bool:
    request = current_request.get()
    return request is not None and request.is_cancelled


def wait_unless_cancelled(condition: threading.Condition, timeout: float) -> None:
    """As `condition.wait`, but it also returns when the client closes its connection."""
    if (request := current_request.get()) is None:
        condition.wait(timeout)
    elif not request.is_cancelled:
        request.condition = condition
        try:
            condition.wait(timeout)
        finally:
            request.condition = None
