"""gunicorn, configured with one gevent worker, which holds all the state."""

import logging
import os
import signal
import socket
import sys
import traceback
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.sock import ssl_context
from gunicorn.workers.ggevent import GeventWorker

from dealer.errors import DealerError
from dealer.server.config import BACKLOG, ServerConfig
from dealer.server.launch import DeferredApplication, launch_app
from dealer.web.config import DEFAULT_PORT


def _keep_one_worker(arbiter: Arbiter, count: int, _: int | None) -> None:
    if count > 1:
        arbiter.num_workers = 1


def _configure_arbiter(arbiter: Arbiter) -> None:
    """Reload and re-exec start a second worker, which cannot lock the journal: disable both.

    SIGHUP stops the server instead, unless it was ignored at launch, as under nohup.
    """
    ignores_hangup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN or arbiter.cfg.daemon
    arbiter.handle_hup = arbiter.wakeup if ignores_hangup else arbiter.handle_term
    arbiter.handle_usr2 = arbiter.wakeup
    arbiter.log.error_log.addFilter(_is_new_information)


def _is_new_information(record: logging.LogRecord) -> bool:
    """False for the arbiter's lines about a boot failure, whose cause the worker has printed."""
    boot_failure = f"exited with code {Arbiter.WORKER_BOOT_ERROR}."
    message = record.getMessage()
    return not message.endswith((boot_failure, "Shutting down: Master", "failed to boot."))


def get_bind_address(environment: Mapping[str, str]) -> str:
    """With PORT set, every interface, as is gunicorn's default. DEALER_* variables override it."""
    host = environment.get("DEALER_HOST") or ("0.0.0.0" if environment.get("PORT") else "localhost")
    port = environment.get("DEALER_PORT", "")
    port = port if port and "://" not in port else environment.get("PORT") or str(DEFAULT_PORT)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


SETTINGS = {
    "on_starting": _configure_arbiter,
    "worker_class": f"{__name__}.Worker",
    "workers": 1,
    "nworkers_changed": _keep_one_worker,
    "backlog": BACKLOG,
    "timeout": 120,
    "graceful_timeout": 1,
    "control_socket_disable": True,
    "loglevel": "warning",
}


class Worker(GeventWorker):  # type: ignore[misc]
    alive: bool
    wsgi: Any

    def init_signals(self) -> None:
        super().init_signals()
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # The arbiter decides whether to stop.

    def load_wsgi(self) -> None:
        """Tell the app where it listens, and whether it takes over from a worker that died."""
        if isinstance(address := self.sockets[0].getsockname(), tuple):
            os.environ.update(DEALER_HOST=address[0], DEALER_PORT=str(address[1]))
        if self.age > 1:
            os.environ["DEALER_RESUME"] = "1"
        try:
            super().load_wsgi()
            if isinstance(self.wsgi, DeferredApplication):
                self.wsgi = self.wsgi.load()
        except Exception as error:
            message = (
                f"dealer: {error}" if isinstance(error, DealerError) else traceback.format_exc()
            )
            print(message, file=sys.stderr, flush=True)
            os._exit(Arbiter.WORKER_BOOT_ERROR)

    def run(self) -> None:
        """Serve with our own HTTP server, in place of gunicorn's parser and request loop."""
        from dealer.server.http_server import serve_http

        tls_context = ssl_context(self.cfg) if self.cfg.is_ssl else None
        serve_http(self.wsgi, self.sockets, self._send_heartbeat, tls_context)
        os._exit(0)

    def _send_heartbeat(self) -> bool:
        """Tell the arbiter that the worker is alive, and return whether it should go on."""
        self.tmp.notify()
        return self.alive and os.getppid() == self.ppid

    def handle_quit(self, *_: object) -> None:
        self.alive = False


def serve_on_gunicorn(config: ServerConfig, sockets: list[socket.socket]) -> None:
    class Application(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in (SETTINGS | {"bind": addresses}).items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            resume = config.resume or os.environ.get("DEALER_RESUME") == "1"
            return launch_app(replace(config, resume=resume))

    addresses = [f"fd://{listener.detach()}" for listener in sockets]
    Application().run()
