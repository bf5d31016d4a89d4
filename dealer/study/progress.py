"""The progress bar of a long run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

type ProgressCallback = Callable[[int, int], object]
"""Called with the number of rounds completed and the total."""


@contextmanager
def show_progress_bar(label: str, unit: str = "rounds") -> Iterator[ProgressCallback]:
    """A bar on standard error, drawn only on a terminal and gone once the run ends."""
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeRemainingColumn,
    )

    from dealer.odds import silence

    silence()  # The solver's own spinner would draw over the bar.
    console = Console(stderr=True)
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn(f"{{task.completed:,}} {unit}"),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=5,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task("Preparing (a first run compiles)", total=None)
        yield lambda done, total: bar.update(task, description=label, completed=done, total=total)
