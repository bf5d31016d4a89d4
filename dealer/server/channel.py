"""Non-blocking reads and writes on a client's socket, with or without TLS."""

import socket
import ssl
import struct
import sys
import time
from contextlib import suppress

_SO_TIMESTAMPNS = 35
_TIMESPEC = struct.Struct("ll")
_HAS_TIMESTAMPS = sys.platform == "linux"


def enable_timestamps(listener: socket.socket) -> None:
    """Have the kernel record when data arrives. Accepted sockets inherit the option."""
    if _HAS_TIMESTAMPS:
        with suppress(OSError):
            listener.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)


class Channel:
    def __init__(self, client: socket.socket) -> None:
        self.socket = client
        self.received_at = 0.0
        """When the last data read had reached this machine, on the clock of `time.monotonic`."""

    def receive(self, size: int) -> bytes:
        """Return b"" at the end of the stream. Raises BlockingIOError if there is no data yet."""
        if not _HAS_TIMESTAMPS:
            self.received_at = time.monotonic()
            return self.socket.recv(size)
        data, ancillary, _, _ = self.socket.recvmsg(size, 32)
        self.received_at = time.monotonic()
        if ancillary:
            seconds, nanoseconds = _TIMESPEC.unpack(ancillary[0][2])
            self.received_at -= max(0, time.time() - seconds - nanoseconds / 1e9)
        return data

    def encode(self, data: bytes) -> bytes:
        """Return what to write to the socket so that the client reads `data`."""
        return data


class TlsChannel(Channel):
    """For gunicorn's `--certfile`."""

    def __init__(self, client: socket.socket, context: ssl.SSLContext) -> None:
        super().__init__(client)
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side=True)

    def receive(self, size: int) -> bytes:
        if not (encrypted := super().receive(size)):
            return b""
        self._incoming.write(encrypted)
        data = b""
        try:
            while part := self._tls.read(65536):
                data += part
        except ssl.SSLWantReadError:
            if handshake := self._outgoing.read():
                self.socket.send(handshake)  # It fits the buffer, which is empty at this point.
            if not data:
                raise BlockingIOError from None
        return data

    def encode(self, data: bytes) -> bytes:
        self._tls.write(data)
        return self._outgoing.read()
