"""The HTTP/1.1 server that both launchers run. Import it only after gevent has patched sockets."""

import errno
import logging
import socket
import ssl
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from typing import Any, cast

import gevent
from flask import Flask
from gevent.monkey import get_original

from dealer.server.admission import AdmissionControl
from dealer.server.channel import Channel, TlsChannel, enable_timestamps
from dealer.server.connection import Connection
from dealer.server.scheduler import GreenletPool, IdleQueue
from dealer.storage.settings import MAX_TIMEOUT
from dealer.web.state import get_state

log = logging.getLogger(__name__)

MAX_CONNECTIONS = 20_000
RESERVED_FILES = 128
"""For the journal, the worker processes' pipes and the static files being read."""
RECOMMENDED_FILES = 8192
ACCEPTS_PER_ITERATION = 64
SEND_BUFFER_BYTES = 128 * 1024
IDLE_SECONDS = MAX_TIMEOUT + 300
SEND_TIMEOUT = 30
SWEEP_SECONDS = 5
POLL_SECONDS = 0.05

_NativeSocket = get_original("socket", "socket")


def serve_http(
    app: Flask,
    listeners: Iterable[socket.socket],
    should_continue: Callable[[], bool],
    tls_context: ssl.SSLContext | None = None,
) -> None:
    """Serve until `should_continue`, which is polled, returns False. Then close the app."""
    with closing(get_state(app)), closing(HttpServer(app, tls_context)) as server:
        for listener in listeners:
            server.add_listener(listener)
        while should_continue():
            gevent.sleep(POLL_SECONDS)
            server.close_inactive_connections()


def _raise_file_limit() -> int:
    """Raise the limit on open files as far as is allowed and useful, and return it."""
    limit = MAX_CONNECTIONS + RESERVED_FILES
    if sys.platform != "win32":
        import resource

        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
        for candidate in (limit, hard_limit, RECOMMENDED_FILES):
            if candidate > soft_limit:
                with suppress(ValueError, OSError):
                    resource.setrlimit(resource.RLIMIT_NOFILE, (candidate, hard_limit))
                    soft_limit = candidate
        limit = min(limit, soft_limit)
    return limit


class HttpServer:
    def __init__(self, app: Flask, tls_context: ssl.SSLContext | None) -> None:
        self._app = app
        self._tls_context = tls_context
        self._hub = gevent.get_hub()
        self._pool = GreenletPool()
        self._listeners: dict[socket.socket, Any] = {}
        self._swept_at = time.monotonic()
        state, file_limit = get_state(app), _raise_file_limit()
        capacity = max(file_limit - RESERVED_FILES, file_limit // 2)
        if file_limit < RECOMMENDED_FILES:
            log.warning(
                "The limit on open files is %d, which allows %d connections: "
                "for a large event, launch after `ulimit -n %d`",
                *(file_limit, capacity, RECOMMENDED_FILES),
            )
        self._admission = AdmissionControl(state, capacity)
        runtime = state.service.runtime
        runtime.defer = self._admission.queue.wait_for_turn
        runtime.wait_for_idle = IdleQueue().wait_for_idle
        runtime.run_blocking = self._hub.threadpool.apply

    def close(self) -> None:
        for listener, watcher in self._listeners.items():
            watcher.stop()
            listener.close()

    def add_listener(self, listener: socket.socket) -> None:
        listener.setblocking(False)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
        enable_timestamps(listener)
        host, port = "localhost", 80
        if isinstance(address := listener.getsockname(), tuple):
            host, port = address[:2]
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        environ = {
            "SCRIPT_NAME": "",
            "SERVER_NAME": host,
            "SERVER_PORT": str(port),
            "wsgi.version": (1, 0),
            "wsgi.url_scheme": "https" if self._tls_context else "http",
            "wsgi.errors": sys.stderr,
            "wsgi.input_terminated": True,
            "wsgi.multithread": True,
            "wsgi.multiprocess": False,
            "wsgi.run_once": False,
        }
        watcher = self._listeners[listener] = self._hub.loop.io(listener.fileno(), 1)
        watcher.start(self._accept_connections, listener, environ)

    def close_inactive_connections(self) -> None:
        if (now := time.monotonic()) - self._swept_at < SWEEP_SECONDS:
            return
        self._swept_at, quotas = now, self._admission.quotas
        for connection in cast(list[Connection], list(quotas.group_keys)):
            if connection.writable and now - connection.active_at > SEND_TIMEOUT:
                quotas.shed(connection, "slow_connections")
            elif not connection.is_busy and now - connection.active_at > IDLE_SECONDS:
                connection.close()

    def _accept_connections(self, listener: socket.socket, environ: dict[str, Any]) -> None:
        for _ in range(ACCEPTS_PER_ITERATION):
            try:
                accepted, peer = listener.accept()
            except OSError as error:
                if error.errno in (errno.EMFILE, errno.ENFILE):
                    self._admission.quotas.shed_anonymous()
                return
            client = _NativeSocket(accepted.family, accepted.type, 0, accepted.detach())
            client.setblocking(False)
            context = self._tls_context
            channel = TlsChannel(client, context) if context else Channel(client)
            peer_environ = environ | {"REMOTE_ADDR": peer[0] if isinstance(peer, tuple) else ""}
            Connection(channel, peer_environ, self._app, self._admission, self._pool)
