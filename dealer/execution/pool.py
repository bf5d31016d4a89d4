"""The process pool of the server, the terminal and the arena."""

import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from dealer.errors import Refusal
from dealer.execution import worker
from dealer.execution.environment import FIXED_HASH_SEED, HOST_TOKEN_VARIABLE

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())

IDLE_SECONDS = 120

type _Process = subprocess.Popen[bytes]


class WorkerExitError(Exception):
    """A worker process exited before it returned a result, or its pool is closed."""


class ProcessPool:
    """A bounded pool whose processes start on demand and exit with their parent.

    Unlike `ProcessPoolExecutor`, it works under gevent's monkey patching, releases idle
    processes, and survives the loss of one.

    Args:
        size: The maximum number of processes.
        quiet: Discard the workers' output, which otherwise goes to standard error.
        lean: Replace a process that has compiled, since only that frees the compiler's memory.
        niceness: How far to lower the workers' scheduling priority.
    """

    def __init__(
        self, size: int, quiet: bool = False, lean: bool = False, niceness: int = 10
    ) -> None:
        self._lean = lean
        self._niceness = niceness
        self._stderr = subprocess.DEVNULL if quiet else None
        self._slots = threading.Semaphore(size)
        self._idle_processes: queue.LifoQueue[_Process] = queue.LifoQueue()
        self._processes: set[_Process] = set()
        self._last_used_at = time.monotonic()
        self._is_closed = False
        self._last_traceback = ""

    def call[**P, R](self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """Call `function` as `execute` does, but log a failure and report it as a refusal.

        Raises:
            Refusal: With code `solver_failed`, if the worker exits or raises unexpectedly.
            DealerError: `function` raised it.
        """
        try:
            return self.execute(function, *args, **kwargs)
        except WorkerExitError as error:
            if not self._is_closed:
                log.error("%s failed: %s", function.__name__, error)
            raise Refusal("solver_failed", f"{error}: try again") from None
        except worker.TaskError as error:
            if error.formatted_traceback != self._last_traceback:
                log.error("%s failed in a worker process:\n%s", function.__name__, error)
            self._last_traceback = error.formatted_traceback
            reason = "the solver failed: the server's log has the cause"
            raise Refusal("solver_failed", reason) from None

    def execute[**P, R](self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """Call a module-level function in a worker process, and return its result.

        Raises:
            WorkerExitError: The worker exited, or the pool is closed.
            DealerError: `function` raised it.
            TaskError: `function` raised any other exception.
        """
        # The outer pickle frames the request, so that the worker reads it without importing.
        request = pickle.dumps(pickle.dumps((function, args, kwargs)))
        with self._slots:
            process = self._acquire_process()
            assert process.stdin and process.stdout
            try:
                process.stdin.write(request)
                process.stdin.flush()
                result, error, has_compiled = pickle.load(process.stdout)
            except OSError, EOFError, ValueError, pickle.UnpicklingError:
                self._kill_process(process)
                raise WorkerExitError(
                    f"worker process {process.pid} exited with status {process.returncode}"
                ) from None
            except BaseException:  # A cancelled call leaves its response in the pipe.
                self._kill_process(process)
                raise
            self._last_used_at = time.monotonic()
            if has_compiled and self._lean:
                self._kill_process(process)
            else:
                self._idle_processes.put(process)
            if self._is_closed:
                self._kill_idle_processes()
        if error is not None:
            raise error
        return cast(R, result)

    def release_idle(self) -> None:
        """Kill the idle processes if no call has finished in the last `IDLE_SECONDS`."""
        if time.monotonic() - self._last_used_at > IDLE_SECONDS:
            self._kill_idle_processes()

    def close(self) -> None:
        """Kill every process. Calls in progress and later calls fail."""
        self._is_closed = True
        for process in list(self._processes):
            process.kill()
        self._kill_idle_processes()

    def _acquire_process(self) -> _Process:
        if self._is_closed:
            raise WorkerExitError("the process pool is closed")
        with suppress(queue.Empty):
            return self._idle_processes.get_nowait()
        environment = os.environ | FIXED_HASH_SEED
        environment |= {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
        environment.pop(HOST_TOKEN_VARIABLE, None)
        code = f"import {worker.__name__} as worker; worker.serve_requests({self._niceness})"
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", code],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            env=environment,
        )
        self._processes.add(process)
        if self._is_closed:  # Another thread closed the pool while the process was starting.
            process.kill()
        return process

    def _kill_process(self, process: _Process) -> None:
        self._processes.discard(process)
        with suppress(OSError), process:
            process.kill()

    def _kill_idle_processes(self) -> None:
        with suppress(queue.Empty):
            while True:
                self._kill_process(self._idle_processes.get_nowait())
