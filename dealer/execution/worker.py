"""The main loop of a `ProcessPool` worker, which exchanges pickles over its standard streams."""

import os
import pickle
import queue
import signal
import threading
import traceback
from contextlib import suppress
from typing import BinaryIO

from dealer.errors import DealerError
from dealer.odds import progress


class TaskError(Exception):
    """A function raised an exception other than `DealerError` in a worker process.

    The original stays pickled, because loading it may import a large library.
    """

    def __init__(self, formatted_traceback: str, pickled_error: bytes) -> None:
        super().__init__(formatted_traceback, pickled_error)
        self.formatted_traceback = formatted_traceback
        self._pickled_error = pickled_error

    def __str__(self) -> str:
        return self.formatted_traceback

    def load_original(self) -> Exception:
        """Return the original exception, or this one if the original cannot be unpickled."""
        with suppress(Exception):
            original: Exception = pickle.loads(self._pickled_error)
            original.add_note(f"In a worker process:\n{self.formatted_traceback}")
            return original
        return self


def serve_requests(niceness: int) -> None:
    """Answer each request with `(result, error, has_compiled)`, until the parent exits."""
    request_pipe, response_pipe = detach_pipes()
    progress.silence()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(niceness)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read_requests, args=(request_pipe, requests), daemon=True).start()
    try:
        with suppress(BrokenPipeError):
            while True:
                response_pipe.write(_handle_request(requests.get()))
                response_pipe.flush()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)  # A normal exit would wait for any thread that a function has started.


def detach_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes to private descriptors, so that `input` and `print` cannot corrupt them."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as null:  # noqa: PTH123
        os.dup2(null.fileno(), 0)
    os.dup2(2, 1)
    return pipes


def _read_requests(pipe: BinaryIO, requests: queue.SimpleQueue[bytes]) -> None:
    """Exit the process when the parent's end of `pipe` closes, even during a call."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _handle_request(request: bytes) -> bytes:
    try:
        function, args, kwargs = pickle.loads(request)
        return pickle.dumps((function(*args, **kwargs), None, progress.saved))
    except DealerError as error:
        return pickle.dumps((None, error, progress.saved))
    except Exception as error:
        pickled_error = b""
        with suppress(Exception):
            pickled_error = pickle.dumps(error)
        task_error = TaskError(traceback.format_exc().rstrip(), pickled_error)
        return pickle.dumps((None, task_error, progress.saved))
