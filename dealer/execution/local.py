"""Task executors that use this machine's cores."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial

from dealer.execution.executor import PendingTask, TaskExecutor, WorkersLostError
from dealer.execution.pool import ProcessPool, WorkerExitError
from dealer.execution.worker import TaskError


class _LocalTask[Result]:
    def __init__(self, future: Future[Result]) -> None:
        self._future = future

    def wait(self, timeout: float) -> bool:
        return bool(wait([self._future], timeout).done)

    def get_result(self) -> Result:
        return self._future.result()


class ThreadExecutor(TaskExecutor):
    """Runs tasks in threads, for functions that release the GIL."""

    def __init__(self, worker_count: int) -> None:
        self._worker_count = worker_count
        self._threads = ThreadPoolExecutor(worker_count)

    def count_workers(self) -> int:
        return self._worker_count

    def submit[Argument, Result](
        self, function: Callable[[Argument], Result], argument: Argument
    ) -> PendingTask[Result]:
        return _LocalTask(self._threads.submit(function, argument))

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)


class ProcessExecutor(ThreadExecutor):
    """Runs tasks in a `ProcessPool`, with one thread to wait for each process."""

    def __init__(self, worker_count: int) -> None:
        super().__init__(worker_count)
        self._pool = ProcessPool(worker_count, niceness=0)

    def submit[Argument, Result](
        self, function: Callable[[Argument], Result], argument: Argument
    ) -> PendingTask[Result]:
        return super().submit(partial(self._execute_in_pool, function), argument)

    def close(self) -> None:
        self._pool.close()
        super().close()

    def _execute_in_pool[Argument, Result](
        self, function: Callable[[Argument], Result], argument: Argument
    ) -> Result:
        try:
            return self._pool.execute(function, argument)
        except WorkerExitError:
            raise WorkersLostError("a worker process died") from None
        except TaskError as error:
            raise error.load_original() from None
