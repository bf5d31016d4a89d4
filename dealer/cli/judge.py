"""`dealer judge`: rank a directory of submissions, each in a sandbox."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dealer.cli.batch import concurrency_option, csv_option, exit_if_stopped, unwind_on_termination
from dealer.cli.config import ContestCommand
from dealer.cli.options import json_option, print_json
from dealer.cli.tournament_options import add_tournament_options, get_option_changes
from dealer.tournament.options import TournamentOptions

if TYPE_CHECKING:
    from dealer.study.judge.run import Judgement
    from dealer.tournament.contest_plan import ContestPlan

DEFAULT_OPTIONS = TournamentOptions(format="league")
MAX_LOG_LINES = 12
_FILE_TYPE = click.Path(dir_okay=False, path_type=Path)


@click.command(cls=ContestCommand)
@click.argument("directory", type=click.Path(exists=True, file_okay=False, path_type=Path))
@json_option
@csv_option
@click.option("--export", type=_FILE_TYPE, help="Write the record here, for `dealer verify`.")
@click.option(
    "--sandbox/--no-sandbox", default=True, help="Without it, a bot can do all that you can."
)
@click.option(
    "--memory", type=click.IntRange(128, 1 << 20), default=1024, help="Megabytes for each bot."
)
@concurrency_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    help="The server's port, for watching; 0 picks a free one.",
)
@partial(add_tournament_options, defaults=DEFAULT_OPTIONS)
def command(directory: Path, as_json: bool, csv_path: Path | None, **options: Any) -> None:
    """Play the bots in DIRECTORY against each other, and rank them.

    Each file or subdirectory is a team: bot.py, Bot.java, bot.go, bot.mjs, or an executable `run`
    that speaks stdio.
    """
    from dealer.bots.house import load_solver
    from dealer.study.judge.run import JudgeOptions, list_export_paths, run_judge
    from dealer.study.judge.submissions import find_submissions
    from dealer.study.progress import show_progress_bar
    from dealer.study.rows import check_writable, write_csv

    context = click.get_current_context()
    plan = _read_plan(context, options)
    outputs = [csv_path] if csv_path else []
    if options["export"]:
        outputs += list_export_paths(options["export"], len(plan.stages))
    for path in outputs:
        check_writable(path)
    submissions = find_submissions(directory, [*outputs, *context.meta.get("config_paths", ())])
    judge_options = JudgeOptions(
        use_sandbox=options["sandbox"],
        memory_mb=options["memory"],
        concurrency=options["concurrency"],
        port=options["port"],
        export_path=options["export"],
    )
    load_solver(edge=True)  # Compile once, for the bots and for the server.
    with unwind_on_termination(), show_progress_bar("Judging", "matches") as progress:
        judgement = run_judge(submissions, plan, judge_options, _print_address, progress)
    if as_json:
        print_json(judgement.rows)
    else:
        _print_report(judgement)
    if csv_path:
        write_csv(csv_path, judgement.rows)
    exit_if_stopped(judgement.stopped, has_results=True)
    if judgement.contest is None:
        raise click.ClickException("no submission has a bot that starts")


def _read_plan(context: click.Context, options: dict[str, Any]) -> ContestPlan:
    from dealer.cli.stages import read_contest_plan
    from dealer.tournament.contest_plan import ContestPlan

    changes = get_option_changes(options)
    if plan := read_contest_plan(context, DEFAULT_OPTIONS.apply_changes(changes)):
        return plan
    stage = DEFAULT_OPTIONS.derive(changes)
    return ContestPlan(stage.title, (stage,))


def _print_address(url: str) -> None:
    # The progress bar replaces `sys.stderr`, so that a line appears above it.
    print(f"Watch it at {url}", file=sys.stderr, flush=True)


def _print_report(judgement: Judgement) -> None:
    from dealer.tournament.contest_standings import format_contest_table
    from dealer.tournament.standings_text import format_standings_table

    sections = []
    if contest := judgement.contest:
        has_stages = len(contest.stages) > 1
        for stage, standings in zip(contest.stages, judgement.standings, strict=False):
            title = f"{stage.title}\n" if has_stages else ""
            sections.append(title + format_standings_table(standings, stage.rank_by))
        if has_stages:
            sections.append(format_contest_table(contest))
    for row in judgement.rows:
        if row["error"]:
            log = row["log"].splitlines()
            if len(log) > MAX_LOG_LINES:
                log[MAX_LOG_LINES // 2 : -MAX_LOG_LINES // 2] = ["..."]
            lines = [f"{row['name']} {row['error']}", *log]
            sections.append("\n  ".join(map(_escape_controls, lines)))
    click.echo("\n\n".join(sections))


def _escape_controls(line: str) -> str:
    """A bot's output must not drive the terminal."""
    text = line[:200].expandtabs()
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
