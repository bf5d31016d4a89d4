"""Child processes and temporary directories that end with this process, even if it is killed."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import dealer

POLL_SECONDS = 0.02

type Stream = IO[bytes] | int | None


def sleep_unless_cancelled(cancelled: threading.Event, seconds: float = POLL_SECONDS) -> None:
    """Sleep between polls of a child, or raise `CancelledError` once `cancelled` is set."""
    if cancelled.wait(seconds):
        raise CancelledError


def get_python_path() -> dict[str, str]:
    """Return the variable with which a child process imports this copy of the package."""
    root = str(Path(dealer.__file__).parent.parent)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))}


@contextmanager
def run_child_process(
    argv: Sequence[str],
    env: Mapping[str, str],
    output: Stream,
    cwd: Path | None = None,
    *,
    piped: bool = False,
) -> Iterator[subprocess.Popen[bytes]]:
    """Run `argv` without the user's DEALER_* variables, and kill its process group on exit.

    Args:
        output: Receives standard error, and standard output unless `piped`.
        piped: Whether standard input and output are pipes.

    Raises:
        OSError: The program cannot be started.
    """
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith("DEALER_")
    }
    with subprocess.Popen(
        argv,
        bufsize=0,
        stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
        stdout=subprocess.PIPE if piped else output,
        stderr=output,
        cwd=cwd,
        env=inherited | dict(env),
        start_new_session=True,
    ) as process:
        try:
            with _run_if_orphaned('kill -s KILL -- "-$1"', str(process.pid)):
                yield process
        finally:
            kill_process_group(process)


def kill_process_group(process: subprocess.Popen[bytes]) -> None:
    """Kill a process from `run_child_process`, with its descendants."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def describe_exit(status: int) -> str:
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


@contextmanager
def create_temporary_directory(prefix: str) -> Iterator[Path]:
    # The delay lets the processes that write to the directory be killed first.
    with (
        tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as name,
        _run_if_orphaned('sleep 1; rm -rf -- "$1"', name),
    ):
        yield Path(name).resolve()


@contextmanager
def _run_if_orphaned(script: str, argument: str) -> Iterator[None]:
    """Have a shell run `script` if this process dies inside the block, which closes its pipe."""
    if sys.platform == "win32":
        yield
        return
    with subprocess.Popen(
        ["/bin/sh", "-c", f"read -r _; {script}", "watchdog", argument],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watchdog:
        try:
            yield
        finally:
            watchdog.kill()
