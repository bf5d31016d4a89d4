"""Creating the app in the process that will serve it."""

import io
import json
import logging
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from wsgiref.types import StartResponse, WSGIEnvironment

from dealer.errors import DealerError
from dealer.server.config import ServerConfig

if TYPE_CHECKING:
    from flask import Flask


def launch_app(config: ServerConfig) -> Flask:
    """Set up logging, create the app and print the banner. Flask is imported only now, after
    gevent has patched the standard library.
    """
    from dealer.server.banner import format_banner
    from dealer.web.app import create_app

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console may lack a name's script.
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    logger = logging.getLogger("dealer")
    logger.addHandler(handler)
    app = create_app(config)
    banner = (config.on_ready or format_banner)(app.extensions["dealer"])
    with suppress(OSError):  # The terminal may have closed since the first worker started.
        print(banner, flush=True)
    if config.ready_file:
        _write_ready_file(config.ready_file, config.url, app.extensions["dealer"].host_token)
    logger.setLevel(logging.INFO)
    return app


def _write_ready_file(path: Path, url: str, host_token: str) -> None:
    """Write the file atomically, so that a reader never sees part of it."""
    try:
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            json.dump({"url": url, "hostToken": host_token}, file)
        Path(file.name).replace(path)
    except OSError as error:
        raise DealerError(f"cannot write --ready-file {path}: {error.strerror}") from None


class DeferredApplication:
    """Creates the app in the process that serves it: threads and locks do not survive a fork."""

    def __init__(self, create_app: Callable[[], Flask]) -> None:
        self._create_app = create_app
        self._app: Flask | None = None
        self._lock = threading.Lock()

    def load(self) -> Flask:
        with self._lock:
            self._app = self._app or self._create_app()
        return self._app

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self.load()(environ, start_response)
