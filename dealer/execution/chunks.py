"""Runs a stream of chunks on any task executor, with results in submission order."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice

from dealer.errors import DealerError
from dealer.execution.executor import PendingTask, TaskExecutor, WorkersLostError
from dealer.execution.local import ProcessExecutor, ThreadExecutor

INTERRUPTED = "interrupted"
MAX_JOBS = 1024
CHUNKS_PER_WORKER = 3
"""Chunks in flight: enough that no worker idles, few enough that memory use is constant."""
POLL_SECONDS = 0.1


def run_chunks[Chunk, Result](
    function: Callable[[Chunk], Result],
    chunks: Iterable[Chunk],
    on_result: Callable[[Result], object],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    threads: bool = False,
    cancel: Callable[[], object] = tuple,
) -> str | None:
    """Call `on_result(function(chunk))` for each chunk, in order.

    Args:
        function: A module-level function that depends only on its chunk. It runs in a worker.
        on_result: Runs in the calling thread. Ctrl-C never interrupts it.
        jobs: The number of local workers. Defaults to the number of cores.
        cluster: The address of a Dask scheduler to use instead of local workers.
        threads: Use local threads instead of processes, if `function` releases the GIL.
        cancel: Called at the end, before any wait for threads, to make running chunks return.

    Returns:
        None if every chunk ran, `INTERRUPTED` after Ctrl-C, or how the workers were lost.

    Raises:
        WorkersLostError: The workers were lost before the first result.
        DealerError: `jobs` is out of range, or `cluster` is unusable.
    """
    chunks = iter(chunks)
    pending: deque[PendingTask[Result]] = deque()
    has_results = False
    with (
        closing(_create_executor(jobs, cluster, threads)) as executor,
        _defer_interrupt() as interrupted,
    ):
        try:
            while True:
                capacity = max(0, CHUNKS_PER_WORKER * executor.count_workers() - len(pending))
                pending.extend(executor.submit(function, c) for c in islice(chunks, capacity))
                if not pending:
                    return None
                if interrupted.is_set():
                    return INTERRUPTED
                if pending[0].wait(POLL_SECONDS):
                    on_result(pending.popleft().get_result())
                    has_results = True
        except WorkersLostError as error:
            if interrupted.is_set():
                return INTERRUPTED
            if not has_results:
                raise
            return str(error)
        finally:
            cancel()


def _create_executor(jobs: int | None, cluster: str | None, threads: bool) -> TaskExecutor:
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise DealerError(f"jobs must be from 1 to {MAX_JOBS}, got {jobs}")
    if not cluster:
        worker_count = jobs or os.process_cpu_count() or 1
        return ThreadExecutor(worker_count) if threads else ProcessExecutor(worker_count)
    try:
        from dealer.execution.cluster import DaskExecutor
    except ModuleNotFoundError:
        raise DealerError("a cluster needs Dask: pip install 'blackjack-dealer[cluster]'") from None
    return DaskExecutor(cluster)


@contextmanager
def _defer_interrupt() -> Iterator[threading.Event]:
    """Set an event on the first SIGINT instead of raising. Only the main thread gets signals."""
    interrupted = threading.Event()

    def handle_interrupt(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, previous_handler)

    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return
    previous_handler = signal.signal(signal.SIGINT, handle_interrupt)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, previous_handler)
