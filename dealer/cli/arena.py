"""`dealer arena`: how good is this bot, and where does it go wrong?"""

import os
import subprocess
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

import click

from dealer.bots.house import SOLVER_BOT_NAMES, load_solver
from dealer.bots.processes import get_python_path
from dealer.bots.starter_files import find_starter_files
from dealer.cli.batch import (
    CHIPS_TYPE,
    CountType,
    cluster_option,
    concurrency_option,
    csv_option,
    exit_if_stopped,
    jobs_option,
    unwind_on_termination,
)
from dealer.cli.conflicts import refuse_unused
from dealer.cli.options import json_option, print_json
from dealer.execution.environment import FIXED_HASH_SEED
from dealer.files import load_rules
from dealer.game.rules import MAX_SEATS, Rules, TableLimits
from dealer.storage.settings import MAX_TIMEOUT
from dealer.tournament.options import TournamentOptions

BASELINE_BOTS = {"table": ("basic",), "league": ("chaser", "counter", "basic")}
FORMAT_OPTIONS = {"table": ("length", "grade"), "league": ("matches", "seats", "concurrency")}
_DEFAULT_LIMITS = TableLimits()


@click.command()
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(FORMAT_OPTIONS), case_sensitive=False),
    default="table",
    help="Each bot alone on the same shoes, or short matches against each other.",
)
@click.option(
    "--rounds",
    type=CountType(),
    show_default=f"{_DEFAULT_LIMITS.rounds}; 30 in a league",
    help="Rounds for each bot, such as 1e5. In a league, for each match.",
)
@click.option("--matches", type=CountType(), show_default="500", help="Matches for each bot.")
@click.option(
    "--seats", type=click.IntRange(2, MAX_SEATS), show_default="4", help="Bots in a match."
)
@concurrency_option
@click.option(
    "--rules",
    metavar="RULES",
    type=click.UNPROCESSED,
    default="challenge",
    help="challenge, vegas, vegas-h17, or a TOML file of rules.",
)
@click.option("--seed", show_default="random", help="Any text. The same seed, the same shoes.")
@click.option("--grade/--no-grade", default=True, help="Chips alone are far faster than skill.")
@click.option(
    "--length",
    type=CountType(),
    default=_DEFAULT_LIMITS.rounds,
    help="Rounds a game. Each starts afresh.",
)
@click.option(
    "--chips", type=CHIPS_TYPE, default=_DEFAULT_LIMITS.chips, help="What a bot starts a game with."
)
@click.option(
    "--min-wager", type=CHIPS_TYPE, default=_DEFAULT_LIMITS.min_wager, help="The smallest wager."
)
@click.option(
    "--max-wager", type=CHIPS_TYPE, help="The largest wager. In a league, half the chips."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, MAX_TIMEOUT),
    default=TournamentOptions().timeout,
    help="Seconds for a decision; 0 for no clock.",
)
@jobs_option
@cluster_option
@click.option("--debug", is_flag=True, help="Run your first bot in this process, for breakpoint().")
@click.option(
    "--replay",
    type=CountType(),
    metavar="NUMBER",
    help="Show each decision of this round. In a league, play only this match.",
)
@json_option
@csv_option
def command(
    bots: tuple[str, ...], format_name: str, as_json: bool, csv_path: Path | None, **options: Any
) -> None:
    """Play bots on the same shoes and compare their skill, or play them in a league.

    BOT is a Python, Java or Go file, a house bot, or a command in quotes. With none, the file from
    `dealer init` plays beside house bots.
    """
    from dealer.cli.arena_output import list_rows, print_failures, print_report
    from dealer.study.arena import arena, league
    from dealer.study.progress import show_progress_bar
    from dealer.study.rows import check_writable, write_csv

    options = _select_options(format_name, options)
    is_league, is_debugging = format_name == "league", options["debug"]
    if is_debugging:
        _ensure_fixed_hash_seed()
    if csv_path:
        check_writable(csv_path)
    bots = bots or (*find_starter_files(), *BASELINE_BOTS[format_name])
    is_graded = options.get("grade", False)
    if (is_graded or set(bots) & set(SOLVER_BOT_NAMES)) and not options.get("cluster"):
        load_solver(edge=is_graded)  # Compile once, with a progress display.
    progress_bar = show_progress_bar("Dealing", "matches" if is_league else "rounds")
    with (
        unwind_on_termination(),
        nullcontext() if is_debugging else progress_bar as progress,
        redirect_stdout(sys.stderr) if is_debugging and as_json else nullcontext(),
    ):
        outcome = (league if is_league else arena)(bots, progress=progress, **options)
    rows = list_rows(outcome)
    if as_json:
        print_json(rows)
    else:
        print_report(outcome)
    if csv_path:
        write_csv(csv_path, rows, omitted=["mistakes"])
    print_failures(outcome, bots)
    exit_if_stopped(outcome.stopped, len(rows) > len(outcome.failures))
    if outcome.failures:
        raise click.exceptions.Exit(1)


def _select_options(format_name: str, options: dict[str, Any]) -> dict[str, Any]:
    """Return the keyword arguments of the format's function."""
    unused = [name for key, names in FORMAT_OPTIONS.items() if key != format_name for name in names]
    refuse_unused(unused, f"with --format {format_name}")
    if options["debug"]:
        refuse_unused(["jobs", "cluster"], "with --debug")
        unused += ["jobs", "cluster"]
    if options["replay"] and format_name == "table":
        refuse_unused(["as_json", "csv_path"], "with --replay")
    rules = options["rules"]
    options = options | {"rules": rules if isinstance(rules, Rules) else load_rules(rules)}
    return {key: value for key, value in options.items() if key not in unused and value is not None}


def _ensure_fixed_hash_seed() -> None:
    """Restart with the workers' hash seed, so that a debugged bot makes the same moves."""
    if FIXED_HASH_SEED.items() <= os.environ.items():
        return
    argv = [sys.executable, "-P", "-m", "dealer", *sys.argv[1:]]
    environment = os.environ | FIXED_HASH_SEED | get_python_path()
    if sys.platform == "win32":
        raise click.exceptions.Exit(subprocess.call(argv, env=environment))
    os.execve(sys.executable, argv, environment)
