"""The stdio transport: one view a line to a program, and one move a line from it."""

import math
import os
import select
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from dealer.bots.errors import BotError
from dealer.bots.moves import parse_move_line
from dealer.bots.processes import describe_exit, get_python_path, run_child_process
from dealer.bots.transports.base import EXIT_GRACE_SECONDS, BotOptions, BotProtocol, Decision
from dealer.execution.environment import FIXED_HASH_SEED
from dealer.game.moves import IllegalMoveError, Move
from dealer.game.view import View

STDIO_VARIABLES = {"DEALER_STDIO": "1"}
"""Tells a program that also speaks HTTP which transport to use."""
MAX_LINE_BYTES = 1 << 16
END_MATCH_PREFIX = b"end "
FAILURE_PREFIX = b"failure "
"""With `END_MATCH_PREFIX`, the lines that only `python_host` reads and writes."""
_MAX_POLL_SECONDS = 1
_LOG_ADVICE = "Standard output is for moves alone: print anything else to standard error."
_encoder = msgspec.json.Encoder()


class HostFailure(Struct):
    """The `BotError` of a bot in `python_host`."""

    summary: str
    details: tuple[str, ...]
    view: View | None


class StdioBot(BotProtocol):
    """Runs `argv`. Its pipes never block, so a program that stops reading only times out.

    Raises:
        BotError: The program cannot be started.
    """

    def __init__(self, argv: Sequence[str], options: BotOptions, cwd: Path | None = None) -> None:
        super().__init__(options)
        env = self._get_variables()
        try:
            self.process = self._resources.enter_context(
                run_child_process(argv, env, options.log, cwd, piped=True)
            )
        except OSError as error:
            raise BotError(f"could not be started: {error.strerror}") from None
        self._resources.callback(self._wait_for_exit)
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin.fileno(), self.process.stdout.fileno()
        os.set_blocking(self._input, False)
        os.set_blocking(self._output, False)
        self._unsent = bytearray()
        self._partial_line = b""

    def send_views(self, views: Sequence[View]) -> None:
        super().send_views(views)
        self._unsent += _encoder.encode_lines(views)
        self._write_input()

    def receive_moves(self, max_wait: float = math.inf) -> list[Decision]:
        decisions: list[Decision] = []
        now = answered_at = time.monotonic()
        return_at = now + max_wait
        while self.pending and not (decisions and now >= return_at):
            timeout = self._get_timeout()
            deadline = min(answered_at + timeout, return_at if decisions else math.inf)
            self._wait_for_pipes(deadline - now)
            self._write_input()
            lines, now = self._read_lines(), time.monotonic()
            for line in lines:
                move = self._parse_line(line)
                decisions.append((self.pending.popleft(), move))
                answered_at, self._has_answered = now, True
            if now - answered_at >= timeout:
                limit = "(--timeout)" if timeout == self.options.timeout else "for its first move"
                raise self._create_error(
                    f"took more than {timeout:g} s {limit}",
                    *() if self._has_answered else ["It must flush its output after each line."],
                )
        return decisions

    def _get_variables(self) -> dict[str, str]:
        variables = self.options.get_variables() | STDIO_VARIABLES
        return variables | FIXED_HASH_SEED | {"PYTHONUNBUFFERED": "1"}

    def _wait_for_pipes(self, seconds: float) -> None:
        if sys.platform == "win32":  # Pipes cannot be polled there.
            time.sleep(0.001)
            return
        poller = select.poll()
        poller.register(self._output, select.POLLIN)
        if self._unsent:
            poller.register(self._input, select.POLLOUT)
        poller.poll(1000 * min(max(seconds, 0), _MAX_POLL_SECONDS))

    def _write_input(self) -> None:
        if not self._unsent:
            return
        try:
            del self._unsent[: os.write(self._input, self._unsent)]
        except BlockingIOError:
            pass
        except OSError:  # The program has closed its input. Its output or its exit says why.
            self._unsent.clear()

    def _read_lines(self) -> list[bytes]:
        try:
            data = os.read(self._output, MAX_LINE_BYTES)
        except BlockingIOError:
            if (status := self.process.poll()) is not None:  # A descendant holds the pipe open.
                raise self._create_error(describe_exit(status)) from None
            return []
        if not data:
            status = self._wait_for_exit()
            raise self._create_error(
                "closed its standard output" if status is None else describe_exit(status)
            )
        *lines, self._partial_line = (self._partial_line + data).split(b"\n")
        if len(self._partial_line) > MAX_LINE_BYTES:
            summary = f"printed a line of more than {MAX_LINE_BYTES:,} bytes"
            raise self._create_error(summary, _LOG_ADVICE)
        return lines

    def _parse_line(self, line: bytes) -> Move:
        if not self.pending:
            raise BotError("printed more lines than it was sent views", [_LOG_ADVICE])
        try:
            return parse_move_line(line)
        except IllegalMoveError as error:
            text = line[:80].decode(errors="replace")
            summary = f"answered {text!r}, which is illegal: {error.reason}"
            raise self._create_error(summary, _LOG_ADVICE) from None

    def _wait_for_exit(self) -> int | None:
        """Close the program's input, which asks it to exit, and return its status if it does."""
        assert self.process.stdin
        self.process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            return self.process.wait(EXIT_GRACE_SECONDS)
        return None


def get_python_host_argv(path: Path) -> list[str]:
    """Return the command that plays the Python bot at `path` over stdio."""
    return [sys.executable, "-P", "-m", "dealer.bots.python_host", str(path)]


class HostedPythonBot(StdioBot):
    """A Python bot in a process of its own. `argv` runs `get_python_host_argv`."""

    def end_match(self, match: str) -> None:
        self._unsent += END_MATCH_PREFIX + match.encode() + b"\n"

    def _get_variables(self) -> dict[str, str]:
        return super()._get_variables() | get_python_path() | {"OPENBLAS_NUM_THREADS": "1"}

    def _parse_line(self, line: bytes) -> Move:
        if line.startswith(FAILURE_PREFIX):
            with suppress(msgspec.DecodeError, UnicodeError):
                failure = msgspec.json.decode(line[len(FAILURE_PREFIX) :], type=HostFailure)
                raise BotError(failure.summary, failure.details, failure.view)
        return super()._parse_line(line)
