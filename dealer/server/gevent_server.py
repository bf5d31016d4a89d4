"""Serving on gevent alone, where gunicorn cannot run."""

import signal
import socket

from dealer.server.config import ServerConfig
from dealer.server.launch import launch_app


def serve_on_gevent(config: ServerConfig, sockets: list[socket.socket]) -> None:
    from gevent import monkey

    monkey.patch_all()

    import gevent
    from gevent.event import Event

    from dealer.server.http_server import serve_http

    stop = Event()
    stop_signals = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        stop_signals.append(signal.SIGHUP)
    for number in stop_signals:
        gevent.signal_handler(number, stop.set)
    listeners = [socket.socket(fileno=unpatched.detach()) for unpatched in sockets]
    serve_http(launch_app(config), listeners, lambda: not stop.is_set())
