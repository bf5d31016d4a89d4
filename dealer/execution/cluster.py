"""The task executor for a Dask cluster, whose scheduler reassigns a lost worker's tasks."""

import asyncio
import importlib.metadata
import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import Any, cast

import distributed
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError
from distributed.core import rpc
from distributed.security import Security

from dealer.errors import DealerError
from dealer.execution.executor import PendingTask, TaskExecutor, WorkersLostError

DISTRIBUTION = "blackjack-dealer"
CONNECT_TIMEOUT = 5
NO_WORKER_TIMEOUT = 60
RECOUNT_SECONDS = 1
LOG = logging.getLogger("distributed.client")


def _drop_log_record(_: logging.LogRecord) -> bool:
    """The client logs tracebacks of failures that it recovers from, or that are reported anyway."""
    return False


def _check_address(address: str) -> None:
    """Dask's client can hang on a service that is not a scheduler, so identify the peer first."""

    async def fetch_peer_type() -> Any:
        security = Security().get_connection_args("client")  # type: ignore[no-untyped-call]
        peer: Any = rpc(address, connection_args=security)  # type: ignore[no-untyped-call]
        async with peer, asyncio.timeout(CONNECT_TIMEOUT):
            return (await peer.identity())["type"]

    try:
        with ThreadPoolExecutor(1) as thread:  # A notebook's own thread has a loop running.
            peer_type = thread.submit(asyncio.run, fetch_peer_type()).result()
    except Exception:  # Another service's response can fail in any way.
        peer_type = None
    if peer_type != "Scheduler":
        raise DealerError(
            f"no Dask scheduler answers at {address}: "
            "give the address that `dask scheduler` prints, such as tcp://HOST:8786"
        )


class DaskExecutor(TaskExecutor):
    """Runs tasks on the cluster whose scheduler is at `address`.

    Raises:
        DealerError: No scheduler responds, or the cluster has another version of this package.
    """

    def __init__(self, address: str) -> None:
        self._address = address
        _check_address(address)
        self._client: Any = distributed.Client(  # type: ignore[no-untyped-call]
            address, timeout=CONNECT_TIMEOUT, set_as_default=False
        )
        LOG.addFilter(_drop_log_record)
        self._thread_count = 0
        self._counted_at = -float(RECOUNT_SECONDS)
        self._worker_seen_at = time.monotonic()
        try:
            self._check_versions()
        except BaseException:
            self.close()
            raise

    def _check_versions(self) -> None:
        """The same seed gives the same result only from the same code."""
        version = importlib.metadata.version
        expected = version(DISTRIBUTION)
        try:
            installed = self._client.run(version, DISTRIBUTION)
            installed[self._address] = self._client.run_on_scheduler(version, DISTRIBUTION)
        except importlib.metadata.PackageNotFoundError:
            installed = {self._address: None}
        if set(installed.values()) != {expected}:
            raise DealerError(
                f"install {DISTRIBUTION} {expected} on the scheduler at {self._address} "
                "and on each of its workers"
            )

    def count_workers(self) -> int:
        """Return the cluster's thread count, refreshed every `RECOUNT_SECONDS`."""
        now = time.monotonic()
        if now - self._counted_at >= RECOUNT_SECONDS:
            with self.translate_errors():
                self._thread_count = sum(self._client.nthreads().values())
            self._counted_at = now
        if self._thread_count:
            self._worker_seen_at = now
        elif now - self._worker_seen_at > NO_WORKER_TIMEOUT:
            raise WorkersLostError(
                f"the cluster has had no worker for {NO_WORKER_TIMEOUT} seconds: "
                f"start one with `dask worker {self._address}`"
            )
        return max(1, self._thread_count)

    def submit[Argument, Result](
        self, function: Callable[[Argument], Result], argument: Argument
    ) -> PendingTask[Result]:
        with self.translate_errors():
            return _DaskTask(self, self._client.submit(function, argument, pure=False))

    def close(self) -> None:
        self._client.close()
        LOG.removeFilter(_drop_log_record)

    @contextmanager
    def translate_errors(self) -> Iterator[None]:
        """Raise `WorkersLostError` in place of Dask's errors for a lost scheduler or worker."""
        try:
            if self._client.status != "running":
                raise CommClosedError
            yield
        except distributed.KilledWorker:
            raise WorkersLostError("one task killed every worker that ran it") from None
        except OSError, CancelledError, ClosedClientError:
            raise WorkersLostError(f"the scheduler at {self._address} was lost") from None


class _DaskTask[Result]:
    def __init__(self, executor: DaskExecutor, future: Any) -> None:
        self._executor = executor
        self._future = future

    def wait(self, timeout: float) -> bool:
        with self._executor.translate_errors():
            try:
                self._future.exception(timeout=timeout)
            except TimeoutError:
                return False
        return True

    def get_result(self) -> Result:
        future = self._future
        function_raised = future.status == "error" and not isinstance(
            future.exception(), distributed.KilledWorker
        )
        with nullcontext() if function_raised else self._executor.translate_errors():
            return cast(Result, future.result())
