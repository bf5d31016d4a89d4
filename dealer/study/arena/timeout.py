"""The decision timeout of a Python bot. It uses a timer signal, so it adds no cost per move."""

import faulthandler
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from sys import monitoring
from types import FrameType

from dealer.bots.errors import BotTimeoutError
from dealer.bots.loading import BOT_MODULE_NAME
from dealer.bots.transports.base import START_TIMEOUT
from dealer.study.arena.games import GameRunner

TICKS_PER_TIMEOUT = 10
_MONITORING_TOOL_ID = 4
"""An id that `sys.monitoring` does not reserve."""


@contextmanager
def enforce_timeout(runner: GameRunner, seconds: float) -> Iterator[None]:
    """Raise `BotTimeoutError` in a bot that spends more than `seconds` on one view. 0 disables."""
    if not seconds or not hasattr(signal, "setitimer"):
        yield
        return
    interval, last_view, ticks = seconds / TICKS_PER_TIMEOUT, runner.view, 0

    def restart_watchdog() -> None:
        """End the process if ticks stop, as they do in a call that never returns to Python."""
        faulthandler.dump_traceback_later(seconds + START_TIMEOUT, exit=True, file=2)

    def handle_tick(_: int, frame: FrameType | None) -> None:
        nonlocal last_view, ticks
        restart_watchdog()
        ticks = ticks + 1 if runner.view is last_view and not _is_compiling() else 0
        last_view = runner.view
        timeout = seconds if last_view else max(seconds, START_TIMEOUT)
        if ticks * interval >= timeout:
            ticks = 0
            error = BotTimeoutError(
                f"took more than {timeout:g} s{' (--timeout)' if last_view else ''}"
            )
            _raise_on_every_line(error, frame)
            raise error

    with ExitStack() as stack:
        monitoring.use_tool_id(_MONITORING_TOOL_ID, "dealer")
        stack.callback(monitoring.free_tool_id, _MONITORING_TOOL_ID)
        stack.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, handle_tick))
        stack.callback(signal.setitimer, signal.ITIMER_REAL, 0)
        stack.callback(faulthandler.cancel_dump_traceback_later)
        restart_watchdog()
        signal.setitimer(signal.ITIMER_REAL, interval, interval)
        yield


def _raise_on_every_line(error: BotTimeoutError, interrupted_frame: FrameType | None) -> None:
    """Raise `error` at each further line of the bot, so that a bare `except` cannot continue."""

    def raise_error(*_: object) -> None:
        raise error

    events = monitoring.events
    for event in (events.LINE, events.PY_RETURN):
        monitoring.register_callback(_MONITORING_TOOL_ID, event, raise_error)
    for frame, _ in traceback.walk_stack(interrupted_frame):
        if frame.f_globals.get("__name__") == BOT_MODULE_NAME:
            monitoring.set_local_events(
                _MONITORING_TOOL_ID, frame.f_code, events.LINE | events.PY_RETURN
            )


def _is_compiling() -> bool:
    """Return whether Numba is compiling, which does not count toward the timeout."""
    lock = getattr(sys.modules.get("numba.core.compiler_lock"), "global_compiler_lock", None)
    return bool(lock and lock.is_locked())
