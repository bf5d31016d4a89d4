"""Options and exit handling of the batch commands, such as `study` and `arena`."""

import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

import click

from dealer.bots.api import DEFAULT_CONCURRENCY, MAX_CONCURRENCY
from dealer.cli.options import Decorator
from dealer.storage.settings import MAX_CHIPS

MAX_COUNT = 10**13

CHIPS_TYPE = click.IntRange(1, MAX_CHIPS)


class CountType(click.ParamType[int]):
    """A large whole number as people type it: 1000000, 1,000,000, 1_000_000 or 1e6."""

    name = "count"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            number = Decimal(re.sub(r",(?=\d{3}\b)", "", str(value)))
            is_valid = 1 <= number <= MAX_COUNT and number == int(number)
        except InvalidOperation:
            is_valid = False
        if not is_valid:
            self.fail(f"{value!r} is not a whole number from 1 to 1e13", param, ctx)
        return int(number)


jobs_option: Decorator = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    show_default="all cores",
    help="How many cores of this machine to use.",
)

cluster_option: Decorator = click.option(
    "--cluster",
    metavar="ADDRESS",
    help="Run on the Dask scheduler at this address, such as tcp://HOST:8786.",
)


concurrency_option: Decorator = click.option(
    "--concurrency",
    type=click.IntRange(1, MAX_CONCURRENCY),
    default=DEFAULT_CONCURRENCY,
    help="How many of a league's matches a bot plays at once.",
)

csv_option: Decorator = click.option(
    "--csv",
    "csv_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a row for each bot to this file.",
)


@contextmanager
def unwind_on_termination() -> Iterator[None]:
    """Raise `SystemExit` on SIGTERM and SIGHUP, so that child processes are cleaned up."""
    signals = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handled_signals = [number for number in signals if signal.getsignal(number) == signal.SIG_DFL]
    for number in handled_signals:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in handled_signals:
            signal.signal(number, signal.SIG_DFL)


def exit_if_stopped(reason: str | None, has_results: bool) -> None:
    """If the run stopped early, print `reason` and exit with a non-zero status."""
    from dealer.execution.chunks import INTERRUPTED

    if reason:
        suffix = "these are the results so far" if has_results else "there were no results yet"
        click.echo(f"dealer: {reason}; {suffix}", err=True)
        raise click.exceptions.Exit(130 if reason == INTERRUPTED else 1)
