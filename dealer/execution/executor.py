"""The interface of a backend that runs tasks: local threads, local processes or a Dask cluster."""

from collections.abc import Callable
from typing import Protocol

from dealer.errors import DealerError


class WorkersLostError(DealerError):
    """The workers became unavailable while tasks were pending."""


class PendingTask[Result](Protocol):
    """A submitted task. Either method may raise `WorkersLostError`."""

    def wait(self, timeout: float) -> bool:
        """Return whether the task has finished, after waiting for up to `timeout` seconds."""

    def get_result(self) -> Result:
        """Return the finished task's result, or raise its exception."""


class TaskExecutor(Protocol):
    """Runs tasks concurrently. Any method but `close` may raise `WorkersLostError`."""

    def count_workers(self) -> int:
        """Return how many tasks can run at once, which is at least 1."""

    def submit[Argument, Result](
        self, function: Callable[[Argument], Result], argument: Argument
    ) -> PendingTask[Result]:
        """Schedule `function(argument)`. `function` must be defined at module level."""

    def close(self) -> None:
        """Cancel pending tasks and release the workers."""
