"""`dealer study`: what does this strategy earn under these rules?"""

import os
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import click

from dealer.cli.batch import CountType, cluster_option, exit_if_stopped, jobs_option
from dealer.cli.conflicts import refuse_unused
from dealer.cli.options import CommaSeparatedType, VectorType, count_option, json_option, print_json
from dealer.errors import DealerError
from dealer.odds.ramp import HI_LO_RAMP, parse_ramp
from dealer.study.progress import show_progress_bar
from dealer.study.simulation.results import DEFAULT_BANKROLL
from dealer.study.simulation.run import (
    BUILT_IN_STRATEGIES,
    DEFAULT_ROUNDS,
    DEFAULT_SESSION_ROUNDS,
    DEFAULT_SPREAD,
    resolve_strategy,
    study,
)


class ListType[Item](CommaSeparatedType[list[Item]]):
    name = "list"

    def __init__(self, parse: Callable[[str], Item], example: str) -> None:
        self.parse = parse
        self.example = example

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> list[Item]:
        try:
            return [self.parse(item.strip()) for item in value.split(",")]
        except ValueError, ArithmeticError:
            self.fail(f"{value!r} is not a list such as {self.example}", param, ctx)


class SourceType(click.ParamType[Any]):
    """A name or a path, which `study` loads so that it can name the results after it."""

    name = "source"
    envvar_list_splitter = ";"


def _parse_fraction(text: str) -> float:
    return float(Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1))


OUTPUT_PATH_TYPE = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command()
@click.option(
    "--strategy",
    "strategies",
    metavar="NAME",
    multiple=True,
    show_default="all built in",
    help=f"{', '.join(BUILT_IN_STRATEGIES)}, or a chart in a file. Repeat it to compare.",
)
@click.option(
    "--rounds",
    type=CountType(),
    show_default=f"{DEFAULT_ROUNDS:,}, or {DEFAULT_SESSION_ROUNDS:,} a session",
    help="Rounds for each strategy, such as 1e9. With --sessions, the rounds in each.",
)
@click.option("--sessions", type=CountType(), help="Play this many, for their spread and ruin.")
@click.option(
    "--bankroll",
    type=float,
    show_default=f"{DEFAULT_BANKROLL} a session, or else Kelly's",
    help="Units that the player can lose.",
)
@click.option(
    "--rules",
    type=SourceType(),
    metavar="RULES",
    multiple=True,
    default=["vegas"],
    help="challenge, vegas, vegas-h17, or a TOML file of rules. Repeat it to compare.",
)
@click.option(
    "--decks", type=ListType(int, "1,2,6"), multiple=True, help="Decks to sweep, such as 1,2,6."
)
@click.option(
    "--penetration",
    type=ListType(_parse_fraction, "0.5,0.75"),
    multiple=True,
    help="Shares of the shoe to deal, such as 0.5,0.75 or 50%,75%.",
)
@count_option("Counts to compare", multiple=True)
@click.option(
    "--indices",
    type=SourceType(),
    metavar="derived|none|FILE",
    multiple=True,
    help="Index plays, as dealer chart --indices prints them. Repeat it to compare.",
)
@click.option(
    "--ramp",
    type=VectorType("ramp", parse_ramp),
    multiple=True,
    show_default=f"{HI_LO_RAMP} for hi-lo",
    help="Units to wager at a count of 0 or less, 1, 2 and so on; 0 sits out. "
    "-2:0,1,3:8 names counts. Repeat it to compare.",
)
@click.option(
    "--optimal-ramp", is_flag=True, help="Find the best ramp for --spread and --bankroll."
)
@click.option(
    "--spread",
    default=DEFAULT_SPREAD,
    metavar="MIN-MAX",
    help="The optimal ramp's smallest and largest wagers. From 0, it may sit out.",
)
@click.option("--seed", show_default="random", help="Any text. The same seed, the same results.")
@jobs_option
@cluster_option
@click.option("--by-count", is_flag=True, help="Also show the edge at each count.")
@click.option(
    "--plot", type=OUTPUT_PATH_TYPE, help="Draw the results in a .png, .svg or .pdf file."
)
@click.option("--csv", type=OUTPUT_PATH_TYPE, help="Write the results to a CSV file.")
@json_option
def command(
    strategies: tuple[str, ...],
    decks: tuple[list[int], ...],
    penetration: tuple[list[float], ...],
    by_count: bool,
    plot: Path | None,
    csv: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Simulate strategies, and compare what they earn.

    Ctrl-C gives the results so far.
    """
    from rich.console import Console

    from dealer.study.simulation.report import format_tables, render_tables

    names = [resolve_strategy(name) for name in _split_sources(strategies)]
    for key in ("rules", "indices"):
        settings[key] = _split_sources(settings[key])
    counts_cards = any(settings[key] for key in ("count", "indices", "ramp", "optimal_ramp"))
    if settings["sessions"] is None and not counts_cards and "hi-lo" not in names:
        refuse_unused(["bankroll"], "without --sessions or a count")
    if not settings["optimal_ramp"]:
        refuse_unused(["spread"], "without --optimal-ramp")
    if settings["cluster"]:
        refuse_unused(["jobs"], "with --cluster")
    _check_outputs(plot, csv)
    with show_progress_bar("Dealing") as progress:
        results = study(
            names or None,
            decks=chain(*decks),
            penetration=chain(*penetration),
            progress=progress,
            **settings,
        )
    if as_json:
        print_json(results.results)
    elif (console := Console()).is_terminal:
        console.print(render_tables(results, by_count))
    else:
        click.echo(format_tables(results, by_count))
    if results and csv:
        results.write_csv(csv)
    if results and plot:
        results.plot(plot)
    exit_if_stopped(results.stopped, bool(results.results))


def _split_sources(arguments: Iterable[Any]) -> list[Any]:
    """Split each argument at its commas, unless it is a file's name or a table of rules."""
    return [
        source
        for argument in arguments
        for source in (
            map(str.strip, argument.split(","))
            if isinstance(argument, str) and not os.path.isfile(argument)  # noqa: PTH113
            else [argument]
        )
    ]


def _check_outputs(plot: Path | None, csv: Path | None) -> None:
    """Validate the output paths before the run starts."""
    from dealer.study.simulation.reading.chart_file import is_chart_file

    if plot:
        from dealer.study.simulation.plots import check_plot_format

        check_plot_format(plot)
    for path in filter(None, (plot, csv)):
        if not path.parent.is_dir():
            raise DealerError(f"cannot write {path}: there is no directory {path.parent}")
    if csv and (str(csv) == "-" or csv.suffix == ".toml" or csv == plot):
        raise DealerError(f"--csv needs a file of its own, not {csv}")
    if csv and is_chart_file(csv):
        raise DealerError(f"{csv} is a chart or a list of indices: give --csv another file")
