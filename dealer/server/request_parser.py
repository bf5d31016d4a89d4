"""Parsing a connection's bytes into WSGI environments, within limits on size."""

import io
from collections.abc import Callable
from urllib.parse import quote_from_bytes, unquote_to_bytes, urlsplit
from wsgiref.types import WSGIEnvironment

import httptools

MAX_URL_BYTES = 8190
MAX_HEAD_BYTES = 64 * 1024
"""Browsers send the cookies of every port of localhost."""
MAX_HEADER_COUNT = 100
MAX_FRAMING_FACTOR = 8
"""A chunked body may take this many times its limit, with its framing."""
_MIN_SLICE_BYTES = 512
_MAX_CACHED_KEYS = 500
_environ_keys = {b"Content-Length": "CONTENT_LENGTH", b"Content-Type": "CONTENT_TYPE"}


class MalformedRequestError(Exception):
    """The bytes are not HTTP/1, or the request's head is too long."""


def _create_environ_key(name: bytes) -> str:
    """Return "" for a name with an underscore, which could pose as another header."""
    key = name.decode("latin-1").upper().replace("-", "_")
    key = (
        "" if b"_" in name else key if key in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{key}"
    )
    if len(_environ_keys) < _MAX_CACHED_KEYS and len(name) < 50:
        _environ_keys[name] = key
    return key


def _escape_request_line(data: bytes) -> bytes:
    """The parser refuses raw UTF-8 in a URL, which curl and some classic bots send."""
    line, separator, rest = data.lstrip(b"\r\n").partition(b"\r\n")
    return quote_from_bytes(line, bytes(range(128))).encode() + separator + rest


class RequestParser:
    """A request is complete only with its whole body, so no handler waits for a slow client.

    One whose body is too large is delivered cut off, for the app to refuse, and is the last.

    Args:
        base_environ: The keys that every request of the connection has.
        get_body_limit: Returns the most bytes that the body of a request may have.
    """

    def __init__(
        self, base_environ: WSGIEnvironment, get_body_limit: Callable[[WSGIEnvironment], int]
    ) -> None:
        self._base_environ = base_environ
        self._get_body_limit = get_body_limit
        self._parser = httptools.HttpRequestParser(self)
        self.unparsed = b""
        self.requests: list[tuple[WSGIEnvironment, bool]] = []
        """Complete requests, each with whether the connection stays open after it."""
        self.partial_size = 0
        """How many bytes of an incomplete request have been parsed."""
        self.expects_continue = False
        self._is_replaying_head = False
        self._environ: WSGIEnvironment
        self._url: bytes
        self._body: bytearray
        self._has_head: bool
        self._header_count: int
        self._begin_request()

    def close(self) -> None:
        del self._parser  # It refers to this object.

    def parse_next(self) -> None:
        """Parse until a request is complete, and leave most pipelined ones in `unparsed`.

        Raises:
            MalformedRequestError: The connection is unusable.
        """
        while self.unparsed and not self.requests:
            data, self.unparsed = self.unparsed, b""
            if (end := data.find(b"\r\n\r\n", _MIN_SLICE_BYTES)) > 0:
                data, self.unparsed = data[: end + 4], data[end + 4 :]
            if not (data.isascii() or self._header_count or self._has_head):
                data = _escape_request_line(data)
            self.partial_size += len(data)
            try:
                self._parser.feed_data(data)
            except httptools.HttpParserUpgrade as upgrade:
                self._decline_upgrade(data[upgrade.args[0] :])
            except httptools.HttpParserError:
                if not self.requests:
                    raise MalformedRequestError from None
                self.requests[-1] = self.requests[-1][0], False
            if self.partial_size:
                self._check_partial_request()

    def _check_partial_request(self) -> None:
        if not self._has_head:
            if self.partial_size > MAX_HEAD_BYTES or len(self._url) > MAX_URL_BYTES:
                raise MalformedRequestError
            return
        limit = self._get_body_limit(self._environ)
        if max(len(self._body), int(self._environ.get("CONTENT_LENGTH", 0))) > limit:
            self._keeps_alive = False
            self.on_message_complete()
        elif self.partial_size > MAX_HEAD_BYTES + MAX_FRAMING_FACTOR * limit:
            raise MalformedRequestError

    def _decline_upgrade(self, remainder: bytes) -> None:
        """The parser skips the body of a request with `Upgrade`, which Java's client sends.

        A new parser reads that body, after a head that has only the request's framing.
        """
        (self._environ, self._keeps_alive), self._has_head = self.requests.pop(), True
        framing = f"Content-Length: {self._environ.get('CONTENT_LENGTH', 0)}"
        if "HTTP_TRANSFER_ENCODING" in self._environ:
            framing = "Transfer-Encoding: chunked"
        self._is_replaying_head = True
        self._parser = httptools.HttpRequestParser(self)
        self.unparsed = f"POST / HTTP/1.1\r\n{framing}\r\n\r\n".encode() + remainder + self.unparsed

    def _begin_request(self) -> None:
        self._environ = self._base_environ.copy()
        self._url = b""
        self._body = bytearray()
        self._header_count = 0
        self._has_head = self._keeps_alive = False

    # The callbacks of httptools

    def on_url(self, part: bytes) -> None:
        self._url += part

    def on_header(self, name: bytes, value: bytes) -> None:
        self._header_count += 1
        key = _environ_keys.get(name) or _create_environ_key(name)
        if key and not self._has_head:  # After the head come only trailers, which are ignored.
            text, environ = value.decode("latin-1").rstrip(" \t"), self._environ
            separator = "; " if key == "HTTP_COOKIE" else ","
            environ[key] = environ[key] + separator + text if key in environ else text
        if self._header_count > MAX_HEADER_COUNT:
            raise MalformedRequestError

    def on_headers_complete(self) -> None:
        if self._is_replaying_head:
            self._is_replaying_head = False
            return
        parser, environ = self._parser, self._environ
        version = parser.get_http_version()
        if len(self._url) > MAX_URL_BYTES or version[0] != "1":
            raise MalformedRequestError
        path, _, query = self._url.partition(b"#")[0].partition(b"?")
        if not path.startswith(b"/"):
            path = urlsplit(path).path
        environ["REQUEST_METHOD"] = parser.get_method().decode()
        environ["PATH_INFO"] = (unquote_to_bytes(path) if b"%" in path else path).decode("latin-1")
        environ["QUERY_STRING"] = query.decode("latin-1")
        environ["SERVER_PROTOCOL"] = f"HTTP/{version}"
        self._has_head, self._keeps_alive = True, parser.should_keep_alive()
        if "HTTP_EXPECT" in environ:
            self.expects_continue = version == "1.1"

    def on_body(self, part: bytes) -> None:
        self._body += part

    def on_message_complete(self) -> None:
        self._environ["wsgi.input"] = io.BytesIO(self._body)
        self.requests.append((self._environ, self._keeps_alive))
        self.partial_size, self.expects_continue = 0, False
        self._begin_request()
