"""Keep-alive connections for plain HTTP with no proxy, at a fraction of the CPU of `requests`."""

import base64
import http.client
import socket
import time
from collections.abc import Mapping
from urllib.parse import quote, unquote, urlsplit

import httptools
from msgspec import Struct

CONNECT_TIMEOUT = 5
STALE_CHECK_SECONDS = 0.02
"""A connection that has been idle for this long is checked before it is reused."""
_URL_CHARACTERS = "!$%&'()*+,/:;=?@[]~"


class Response(Struct, frozen=True, gc=False):
    """The keys of `headers` are in title case, as in `Retry-After`."""

    status_code: int
    headers: Mapping[str, str]
    content: bytes


class ConnectTimeoutError(TimeoutError):
    """No connection was established within CONNECT_TIMEOUT."""


class _ResponseReader:
    """Receives the callbacks of `httptools` for one response."""

    def __init__(self) -> None:
        self.headers: dict[str, str] = {}
        self.parts: list[bytes] = []
        self.on_body = self.parts.append
        self.status_code = 0
        self.is_complete = self.keeps_alive = False
        self._parser = httptools.HttpResponseParser(self)

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers[name.decode("latin-1").title()] = value.decode("latin-1")

    def on_headers_complete(self) -> None:
        self.status_code = self._parser.get_status_code()
        self.keeps_alive = self._parser.should_keep_alive()

    def on_message_complete(self) -> None:
        self.is_complete = self.status_code >= 200

    def read_response(self, connection: socket.socket) -> Response:
        try:
            while not self.is_complete:
                if not (data := connection.recv(65536)):
                    self._check_end_of_stream()
                    break
                self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            raise http.client.HTTPException(error) from None
        finally:
            del self._parser  # It refers to this object.
        return Response(self.status_code, self.headers, b"".join(self.parts))

    def _check_end_of_stream(self) -> None:
        """Only a body with no declared length may end with the connection."""
        if not self.status_code or self.headers.keys() & {"Content-Length", "Transfer-Encoding"}:
            raise ConnectionError("the connection closed before the response was complete")


class ConnectionPool:
    """Sends requests to one `http://` base URL. Each concurrent request has its own connection."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self._address = parts.hostname or "", parts.port or 80
        self._base_path = parts.path
        self._host = parts.netloc.rpartition("@")[2]
        credentials = unquote(f"{parts.username}:{parts.password or ''}").encode()
        self._basic_auth = parts.username and f"Basic {base64.b64encode(credentials).decode()}"
        self._last_head: tuple[object, bytes] = None, b""
        self._idle: list[tuple[socket.socket, float]] = []
        self._is_closed = False

    def close(self) -> None:
        """Close the idle connections, and each of the others once its request ends."""
        self._is_closed = True
        idle, self._idle = self._idle, []
        for connection, _ in idle:
            connection.close()

    def __del__(self) -> None:
        self.close()

    def send_request(
        self, method: str, path: str, token: str | None, content: bytes, timeout: float
    ) -> Response:
        """Raises OSError, HTTPException, or ValueError for a token that no header can hold."""
        key, head = self._last_head
        if key != (method, path, token):
            head = self._encode_head(method, path, token)
            self._last_head = (method, path, token), head
        connection, reader = self._acquire_connection(), _ResponseReader()
        try:
            if connection.gettimeout() != timeout:
                connection.settimeout(timeout)
            connection.sendall(b"%b%d\r\n\r\n%b" % (head, len(content), content))
            return reader.read_response(connection)
        finally:
            if reader.is_complete and reader.keeps_alive and not self._is_closed:
                self._idle.append((connection, time.monotonic()))
            else:
                connection.close()

    def _encode_head(self, method: str, path: str, token: str | None) -> bytes:
        """Return the request's head, up to the value of Content-Length."""
        if token and not (token.isascii() and token.isprintable()):
            raise ValueError("the token must be printable ASCII")
        authorization = f"Bearer {token}" if token else self._basic_auth
        host = self._host if self._host.isascii() else self._host.encode("idna").decode()
        lines = [
            f"{method} {quote(self._base_path + path, _URL_CHARACTERS)} HTTP/1.1",
            f"Host: {host}",
            *([f"Authorization: {authorization}"] if authorization else []),
            "Content-Type: application/json",
            "Content-Length: ",
        ]
        return "\r\n".join(lines).encode()

    def _acquire_connection(self) -> socket.socket:
        while True:
            try:
                connection, idle_since = self._idle.pop()
            except IndexError:
                break
            if time.monotonic() - idle_since < STALE_CHECK_SECONDS or _is_reusable(connection):
                return connection
            connection.close()
        try:
            connection = socket.create_connection(self._address, CONNECT_TIMEOUT)
        except TimeoutError:
            raise ConnectTimeoutError from None
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection


def _is_reusable(connection: socket.socket) -> bool:
    """An idle connection has nothing to read unless the server has closed it."""
    connection.setblocking(False)
    try:
        connection.recv(1)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
