"""A temporary server on loopback, for the arena's HTTP commands and for the judge."""

import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from dealer.bots.client import Client
from dealer.bots.processes import (
    create_temporary_directory,
    get_python_path,
    run_child_process,
    sleep_unless_cancelled,
)
from dealer.errors import DealerError

_CONFIG_FILE, _READY_FILE, _LOG_FILE = "dealer.toml", "ready.json", "log"


class _ReadyFile(Struct, rename="camel"):
    url: str
    host_token: str


class HostClient(Client):
    """A client that has the server's host token, and never retries."""

    def __init__(self, url: str, host_token: str) -> None:
        super().__init__(url, token=host_token, retry_timeout=0)
        self._host_token = host_token

    def call(self, method: str, path: str, body: object = None) -> Any:
        """Send a request as the host and return its JSON, or raise the server's `Refusal`."""
        response = self._transport.send_request(method, path, self._host_token, body)
        return self._transport.decode_response(response, object)

    def download(self, path: str) -> bytes:
        """Return a route's body, or raise the server's `Refusal`."""
        response = self._transport.send_request("GET", path, self._host_token)
        self._transport.check_status(response)
        return response.content

    def start_tournament(self, path: str) -> None:
        """Start the tournament at `path`, unless it has started, as by a bot's /start."""
        self._change_state(f"{path}/start")

    def end_tournament(self, path: str) -> None:
        """End the tournament at `path`, unless it is over."""
        self._change_state(f"{path}/end")

    def _change_state(self, path: str) -> None:
        response = self._transport.send_request("POST", path, self._host_token, {})
        if response.status_code != 409:
            self._transport.check_status(response)


@contextmanager
def run_private_server(
    options: Mapping[str, Any], cancelled: threading.Event
) -> Iterator[HostClient]:
    """Run `dealer serve`, with all its files in a temporary directory.

    Args:
        options: The contents of its config file.

    Raises:
        DealerError: The server exits before it is ready.
        CancelledError: `cancelled` is set before it is ready.
    """
    with create_temporary_directory("dealer-server-") as directory:
        config = _format_toml_fields({"port": 0, "db": "journal.sqlite", **options})
        (directory / _CONFIG_FILE).write_text("\n".join(config), encoding="utf-8")
        argv = [sys.executable, "-m", "dealer", "serve", "--config", _CONFIG_FILE]
        argv += ["--ready-file", str(directory / _READY_FILE)]
        names = ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA", "TMPDIR")
        env = dict.fromkeys(names, str(directory)) | get_python_path() | {"PORT": ""}
        with (
            (directory / _LOG_FILE).open("wb") as log,
            run_child_process(argv, env, log, directory) as process,
            _connect_when_ready(process, directory, cancelled) as client,
        ):
            yield client


def _format_toml_fields(values: Mapping[str, Any]) -> list[str]:
    return [
        f"{key} = {_format_toml_value(value)}" for key, value in values.items() if value is not None
    ]


def _format_toml_value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{{', '.join(_format_toml_fields(value))}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_format_toml_value, value))}]"
    return msgspec.json.encode(value).decode()


def _connect_when_ready(
    process: subprocess.Popen[bytes], directory: Path, cancelled: threading.Event
) -> HostClient:
    ready_path = directory / _READY_FILE
    while not ready_path.exists():
        if process.poll() is not None:
            log = (directory / _LOG_FILE).read_text(errors="replace")
            raise DealerError(f"the private server did not start: {log[-500:]}")
        sleep_unless_cancelled(cancelled)
    ready = msgspec.json.decode(ready_path.read_bytes(), type=_ReadyFile)
    return HostClient(ready.url, ready.host_token)
