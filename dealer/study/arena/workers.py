"""The processes of an arena run. Each Python file has its own, so it can affect no other bot."""

import os
import secrets
import threading
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from typing import Any

from msgspec import Struct

from dealer.errors import DealerError
from dealer.execution.chunks import INTERRUPTED, run_chunks
from dealer.execution.executor import WorkersLostError
from dealer.execution.pool import ProcessPool, WorkerExitError
from dealer.execution.worker import TaskError
from dealer.study.arena.programs import close_programs

CLUSTER_IDLE_SECONDS = 30
PROCESSES_PER_CORE = 4
"""Bounds the processes of all bots together, though each may have two."""


class Task(Struct, frozen=True):
    """A call of `function(argument)` in a worker process."""

    function: Callable[[Any], Any]
    argument: Any
    bot_index: int | None = None
    """The bot whose code it runs. Without one, it runs in a process that no bot's file enters."""


class TaskFailure(Struct, frozen=True):
    """The result of a task whose bot ended or broke its process."""

    task: Task
    details: tuple[str, ...]


class _WorkerPools:
    def __init__(self, core_count: int, bot_count: int) -> None:
        size = min(core_count, max(2, PROCESSES_PER_CORE * core_count // max(bot_count, 1)))
        self._shared_pool = ProcessPool(core_count, niceness=0)
        self._create_pool = partial(ProcessPool, size, niceness=0)
        self._bot_pools: dict[int, ProcessPool] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def execute_task(self, task: Task) -> Any:
        try:
            return self._get_pool(task.bot_index).execute(task.function, task.argument)
        except (WorkerExitError, TaskError) as error:
            if task.bot_index is not None:
                return TaskFailure(task, tuple(str(error).splitlines()))
            if isinstance(error, TaskError):
                raise error.load_original() from None
            raise WorkersLostError("a worker process died") from None

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for pool in (self._shared_pool, *self._bot_pools.values()):
            pool.close()

    def _get_pool(self, bot_index: int | None) -> ProcessPool:
        with self._lock:
            if bot_index is None or self._is_closed:
                return self._shared_pool
            if bot_index not in self._bot_pools:
                self._bot_pools[bot_index] = self._create_pool()
            return self._bot_pools[bot_index]


class _ClusterRun:
    """A run's processes on a Dask worker, which is not told when the run ends."""

    def __init__(self, bot_count: int) -> None:
        self.pools = _WorkerPools(os.process_cpu_count() or 1, bot_count)
        self.started_count = self.finished_count = 0


_cluster_runs: dict[str, _ClusterRun] = {}
_cluster_lock = threading.Lock()


def _execute_on_cluster(run_id: str, bot_count: int, task: Task) -> Any:
    with _cluster_lock:
        if not (run := _cluster_runs.get(run_id)):
            run = _cluster_runs[run_id] = _ClusterRun(bot_count)
            threading.Thread(target=_close_when_idle, args=(run_id, run), daemon=True).start()
        run.started_count += 1
    try:
        return run.pools.execute_task(task)
    finally:
        with _cluster_lock:
            run.finished_count += 1


def _close_when_idle(run_id: str, run: _ClusterRun) -> None:
    while True:
        finished_count = run.finished_count
        threading.Event().wait(CLUSTER_IDLE_SECONDS)
        with _cluster_lock:
            if run.started_count == finished_count:
                del _cluster_runs[run_id]
                break
    run.pools.close()


class Workers(Struct, frozen=True):
    """Where tasks run: on `jobs` local cores, on a `cluster`, or with `debug` in this process."""

    jobs: int | None = None
    cluster: str | None = None
    debug: bool = False

    def __post_init__(self) -> None:
        if self.debug and self.cluster:
            raise DealerError("debug needs this process, so it cannot use a cluster")

    def run_tasks(
        self, tasks: Iterable[Task], on_result: Callable[[Any], object], bot_count: int
    ) -> str | None:
        """Pass each result to `on_result`, in order, and return why the run stopped early, if so.

        With `debug`, only tasks with a `bot_index` leave this process.

        Args:
            bot_count: How many bots need processes of their own.
        """
        try:
            if self.cluster:
                execute = partial(_execute_on_cluster, secrets.token_hex(8), bot_count)
                return run_chunks(execute, tasks, on_result, cluster=self.cluster)
            core_count = self.jobs or os.process_cpu_count() or 1
            with closing(_WorkerPools(max(core_count, 1), bot_count)) as pools:
                if self.debug:
                    return _run_in_this_process(tasks, on_result, pools)
                return run_chunks(
                    pools.execute_task,
                    tasks,
                    on_result,
                    jobs=self.jobs,
                    threads=True,
                    cancel=pools.close,
                )
        except WorkersLostError as error:
            return str(error)


def _run_in_this_process(
    tasks: Iterable[Task], on_result: Callable[[Any], object], pools: _WorkerPools
) -> str | None:
    try:
        for task in tasks:
            is_local = task.bot_index is None
            on_result(task.function(task.argument) if is_local else pools.execute_task(task))
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        close_programs()
    return None
