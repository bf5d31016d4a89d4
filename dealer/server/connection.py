"""One client's connection: reading its requests, and writing the app's responses."""

import functools
import logging
import socket
import time
from collections.abc import Hashable, Iterable
from contextlib import suppress
from email.utils import formatdate
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

import gevent
from gevent.event import Event

from dealer.errors import Refusal
from dealer.server.admission import AdmissionControl
from dealer.server.channel import Channel
from dealer.server.request_parser import MalformedRequestError, RequestParser
from dealer.server.scheduler import GreenletPool
from dealer.tournament.client_request import ClientRequest, current_request
from dealer.web.auth import normalize_address
from dealer.web.context import DEFER_KEY
from dealer.web.responses import create_error_response

log = logging.getLogger(__name__)

READ_BYTES = 64 * 1024
ANONYMOUS_READ_BYTES = 2048
"""Bounds the parsing that an anonymous connection causes in one iteration of the loop."""
MAX_DISCARDED_BYTES = 8 << 20
MAX_COPIED_BYTES = 16 * 1024
"""A larger chunk is sent apart from its framing, so that streams keep sharing its memory."""
_MALFORMED = Refusal("invalid_request", "the request is malformed or too long")
_READ, _WRITE = 1, 2


@functools.lru_cache(maxsize=1)
def _format_date(timestamp: int) -> str:
    return formatdate(timestamp, usegmt=True)


class Connection:
    """Reads in the hub's callbacks, and has a greenlet only while it serves a request.

    It also reads during a request, so that a closed long poll or stream ends at once.
    """

    def __init__(
        self,
        channel: Channel,
        base_environ: WSGIEnvironment,
        application: WSGIApplication,
        admission: AdmissionControl,
        pool: GreenletPool,
    ) -> None:
        self._channel = channel
        self._application = application
        self._admission = admission
        self._quotas = admission.quotas
        self._pool = pool
        self._loop = gevent.get_hub().loop
        self._parser = RequestParser(base_environ, admission.get_body_limit)
        self.address = normalize_address(base_environ["REMOTE_ADDR"])
        self.owner: str | None = None
        self.lane: Hashable = None
        self.is_busy = False
        self.active_at = time.monotonic()
        """When a response last ended or made progress, or else when the connection opened."""
        self.writable: Event | None = None
        """Present while a response waits for the client to read."""
        self._is_closed = self._has_eof = self._keeps_alive = False
        self._discarded_count: int | None = None
        self._environ: WSGIEnvironment = {}
        self._request = ClientRequest(0)
        self._reader: Any = self._loop.io(channel.socket.fileno(), _READ)
        self._writer: Any = None
        self._reader.start(self._read)
        self._quotas.add_connection(self)

    def close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        for watcher in filter(None, (self._reader, self._writer)):
            watcher.stop()
            watcher.close()
        self._channel.socket.close()
        self._parser.close()
        self._quotas.remove_connection(self)
        self._admission.queue.remove_job(self.lane, self)
        self._environ = {}
        self._cancel_request()
        if self.writable:
            self.writable.set()

    def _cancel_request(self) -> None:
        self._request.is_cancelled = True
        if self._request.condition:
            self._loop.run_callback(self._pool.run_job, self._request.wake)

    # Reading

    def _read(self) -> None:
        is_parsing = self._discarded_count is None
        try:
            data = self._channel.receive(
                ANONYMOUS_READ_BYTES if is_parsing and not self.owner else READ_BYTES
            )
        except BlockingIOError:
            return
        except OSError:
            self.close()
            return
        if self._discarded_count is not None:
            self._discarded_count += len(data)
            if not data or self._discarded_count > MAX_DISCARDED_BYTES:
                self.close()
            return
        self._parser.unparsed += data
        if not data:
            self._has_eof = True
            self._cancel_request()
        if not data or (self.is_busy and len(self._parser.unparsed) >= ANONYMOUS_READ_BYTES):
            self._reader.stop()
        if not self.is_busy:
            self._take_request()

    def _take_request(self) -> None:
        """Pass the next request to admission control, if it is complete. Runs in the hub."""
        parser = self._parser
        try:
            parser.parse_next()
        except MalformedRequestError:
            self.is_busy, self._environ = True, {"REQUEST_METHOD": "GET"}
            self._quotas.regroup(self)
            self.start_request(create_error_response(_MALFORMED))
            return
        if parser.requests:
            self.is_busy = True
            self._environ, self._keeps_alive = parser.requests.pop(0)
            # A pipelined request has not waited for the server until the one before it ends.
            received_at = max(self._channel.received_at, self.active_at)
            self._request = ClientRequest(received_at, self._has_eof)
            self._pool.run_job(self._admit_request)
        elif self._has_eof:
            self.close()
        else:
            if parser.expects_continue:
                parser.expects_continue = False
                with suppress(OSError):
                    self._channel.socket.send(
                        self._channel.encode(b"HTTP/1.1 100 Continue\r\n\r\n")
                    )
            self._quotas.hold_buffer(self, parser, parser.partial_size)

    # Serving

    def start_request(self, application: WSGIApplication | None = None) -> None:
        self._keeps_alive &= application is None
        self._pool.run_job(functools.partial(self._serve, application or self._application))

    def _admit_request(self) -> None:
        try:
            is_immediate = self._admission.admit_request(self, self._environ)
        except Exception:
            log.exception("Admitting a request failed")
            self.close()
        else:
            if is_immediate:
                self._environ[DEFER_KEY] = self._defer
                self._quotas.release_buffer(self)
                self._serve(self._application)

    def _serve(self, application: WSGIApplication) -> None:
        environ, self._environ = self._environ, {}
        current_request.set(self._request)
        try:
            self._send_response(application, environ)
        except Exception as error:
            if not isinstance(error, OSError):  # No URL is logged, since it may hold a token.
                log.exception("A response failed")
            self.close()
        finally:
            current_request.set(None)
            self._request.on_response = None
        if not self._is_closed:
            self._finish_request()

    def _defer(self) -> None:
        self._admission.queue.wait_for_turn(self.lane)

    def _finish_request(self) -> None:
        self.active_at = time.monotonic()
        self._quotas.release_buffer(self)
        if not self._keeps_alive:
            self._begin_closing()
        elif self._parser.requests or self._parser.unparsed or self._has_eof:
            # Or a connection that is never idle would starve all the others.
            timer = self._loop.timer(0)
            timer.start(self._resume_pipeline, timer)
        else:
            self._become_idle()

    def _resume_pipeline(self, timer: Any) -> None:
        timer.close()
        if not self._is_closed:
            self._become_idle()
            self._take_request()

    def _become_idle(self) -> None:
        self.is_busy = False
        if not self.owner:
            self._quotas.regroup(self)
        has_room = len(self._parser.unparsed) < ANONYMOUS_READ_BYTES or not self._keeps_alive
        if has_room and not (self._reader.active or self._has_eof):
            self._reader.start(self._read)

    def _begin_closing(self) -> None:
        """Closing with unread input resets the connection, which can destroy the response."""
        try:
            self._channel.socket.shutdown(socket.SHUT_WR)
        except OSError:
            self._has_eof = True
        if self._has_eof:
            self.close()
        else:
            self._discarded_count = 0
            self._quotas.set_owner(self, None)
            self._become_idle()

    # Writing

    def _send_response(self, application: WSGIApplication, environ: WSGIEnvironment) -> None:
        lines: list[str] = []

        def start_response(status: str, headers: list[tuple[str, str]], _: Any = None) -> Any:
            lines[:] = [f"HTTP/1.1 {status}", *map(": ".join, headers)]

        body = application(environ, start_response)
        try:
            head = "\r\n".join(lines)
            has_body = environ["REQUEST_METHOD"] != "HEAD" and head[9:12] not in ("204", "304")
            is_stream = has_body and "\nContent-Length: " not in head
            if environ.get("SERVER_PROTOCOL") == "HTTP/1.0":
                self._keeps_alive &= not is_stream
                is_chunked = False
            elif is_chunked := is_stream:
                head += "\r\nTransfer-Encoding: chunked"
            persistence = "keep-alive" if self._keeps_alive else "close"
            head += (
                f"\r\nDate: {_format_date(int(time.time()))}\r\nConnection: {persistence}\r\n\r\n"
            )
            content = b"".join(body) if has_body and not is_stream else b""
            if self._request.on_response:
                self._request.on_response()
            self._send(head.encode("latin-1") + content)
            if is_stream:
                self._send_stream(body, is_chunked)
        finally:
            if hasattr(body, "close"):
                body.close()

    def _send_stream(self, body: Iterable[bytes], is_chunked: bool) -> None:
        """Each chunk is background work, whoever receives it."""
        for chunk in filter(None, body):
            self._defer()
            if not is_chunked:
                self._send(chunk)
            elif len(chunk) <= MAX_COPIED_BYTES:
                self._send(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            else:
                for part in (b"%x\r\n" % len(chunk), chunk, b"\r\n"):
                    self._send(part)
        if is_chunked:
            self._send(b"0\r\n\r\n")

    def _send(self, data: bytes) -> None:
        """Raises OSError if the connection closes before the kernel has taken all of `data`."""
        data = self._channel.encode(data)
        if (sent_count := self._send_some(data)) == len(data):
            return
        self._quotas.hold_buffer(self, data, len(data))
        self._writer = self._writer or self._loop.io(self._channel.socket.fileno(), _WRITE)
        while sent_count < len(data):
            self.active_at, self.writable = time.monotonic(), Event()
            self._writer.start(self._handle_writable)
            self.writable.wait()
            self.writable = None
            sent_count += self._send_some(memoryview(data)[sent_count:])
        self._quotas.release_buffer(self)

    def _handle_writable(self) -> None:
        self._writer.stop()
        if self.writable:
            self.writable.set()

    def _send_some(self, data: bytes | memoryview) -> int:
        try:
            return self._channel.socket.send(data)
        except BlockingIOError:
            return 0
