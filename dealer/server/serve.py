"""Listening on a port, and serving on gunicorn or, where that cannot run, on gevent's server."""

import errno
import socket
from dataclasses import replace

from dealer.errors import DealerError
from dealer.server.config import BACKLOG, ServerConfig


def run_server(config: ServerConfig) -> None:
    """Serve until a signal stops the process. Raises DealerError if the port cannot be used."""
    sockets = create_listeners(config.host, config.port)
    config = replace(config, port=sockets[0].getsockname()[1])
    try:
        from dealer.server.gunicorn_worker import serve_on_gunicorn
    except ImportError:
        from dealer.server.gevent_server import serve_on_gevent

        serve_on_gevent(config, sockets)
    else:
        serve_on_gunicorn(config, sockets)


def create_listeners(host: str, port: int) -> list[socket.socket]:
    """Loopback means both 127.0.0.1 and ::1, since old bots call `localhost`."""
    ipv6_equivalents = {"127.0.0.1": "::1", "0.0.0.0": "::"}
    host = "127.0.0.1" if host == "localhost" else host
    sockets: list[socket.socket] = []
    for address in filter(None, (host, ipv6_equivalents.get(host))):
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        try:
            sockets.append(socket.create_server((address, port), family=family, backlog=BACKLOG))
            port = sockets[0].getsockname()[1]
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                airplay = "; on macOS, AirPlay Receiver takes 5000" if port == 5000 else ""
                raise DealerError(
                    f"port {port} is busy: choose another with --port{airplay}"
                ) from None
            if not sockets:
                cause = error.strerror or error
                raise DealerError(
                    f"cannot listen on {host} port {port} ({cause}): check --host and --port"
                ) from None
    return sockets
