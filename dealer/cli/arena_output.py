"""What `dealer arena` prints: its reports, its rows, and the commands that replay a run."""

import shlex
from collections.abc import Sequence

import click
import msgspec

from dealer.bots.house import HOUSE_BOT_NAMES
from dealer.game.rules import Rules, TableLimits
from dealer.odds.scorecard import MistakeGroup
from dealer.study.arena.examples import MistakeExample, get_mistake_key
from dealer.study.arena.results import Arena, Failure, League, Result
from dealer.study.rows import Row, create_error_row
from dealer.tournament.standings_text import format_standings_table

LEAGUE_FIELDS = ("rank", "name", "score", "scoreMargin", "rankRange", "matches", "wins", "chips")
_SHARED_OPTIONS = ("rules", "chips", "min_wager", "max_wager", "timeout")
_LEAGUE_OPTIONS = (*_SHARED_OPTIONS, "matches", "rounds", "seats", "concurrency")


def list_rows(outcome: Arena | League) -> list[Row]:
    """Return a row for each bot, best first, and then those of the bots that failed."""
    fields: Sequence[str]
    if isinstance(outcome, League):
        fields, seed = LEAGUE_FIELDS, {"seed": outcome.seed}
        standings = msgspec.to_builtins(outcome.standings.standings)
        rows = [{field: row[field] for field in fields} | seed for row in standings]
    else:
        fields = Result.__struct_encode_fields__
        rows = [_create_row(outcome, result) for result in outcome.results]
    return [row | {"error": None} for row in rows] + [
        create_error_row(fields, failure.name, failure.error.summary) | {"seed": failure.seed}
        for failure in outcome.failures
    ]


def _create_row(outcome: Arena, result: Result) -> Row:
    row: Row = msgspec.to_builtins(result)
    for mistake, group in zip(row["mistakes"], result.mistakes, strict=True):
        example, command = _describe_example(outcome, result, group)
        mistake |= {"cards": example.cards, "up": example.up, "replay": command}
    return row


def _describe_example(
    outcome: Arena, result: Result, group: MistakeGroup
) -> tuple[MistakeExample, str]:
    example = outcome.examples[result.name][get_mistake_key(group)]
    argv = _list_game_arguments(outcome.arguments[result.name], example.seed, example.rounds)
    return example, _format_command([*argv, "--replay", str(example.round)], _SHARED_OPTIONS)


def print_report(outcome: Arena | League) -> None:
    if isinstance(outcome, League):
        _print_league(outcome)
    elif outcome.replays:
        from dealer.study.arena.replay import format_round

        for name, record in outcome.replays.items():
            click.echo(format_round(name, outcome.settings.rules, record))
    elif outcome.results:
        _print_arena(outcome)


def _print_league(outcome: League) -> None:
    if outcome.standings.standings:
        settings, count = outcome.settings, len(outcome.matches)
        click.echo(
            f"{settings.rules.name} rules, {count:,} match{'es' if count > 1 else ''} "
            f"of {settings.rounds:,} rounds, seed {outcome.seed}\n"
        )
        omitted = ("skill", "luck", "forfeits", "status")
        click.echo(format_standings_table(outcome.standings, settings.rank_by, omitted))


def _print_arena(outcome: Arena) -> None:
    from rich.console import Console

    from dealer.study.arena.report import MAX_MISTAKE_ROWS, render_report

    Console().print(render_report(outcome))
    results = [r for r in outcome.results if outcome.arguments[r.name] not in HOUSE_BOT_NAMES]
    for result in results:
        if result.mistakes:
            click.echo(f"\nTo replay the costliest case of each of {result.name}'s mistakes:")
        for group in result.mistakes[:MAX_MISTAKE_ROWS]:
            example, command = _describe_example(outcome, result, group)
            hand = f"{' '.join(example.cards)} v {example.up}, {group.action}:"
            click.echo(f"  {hand:<24} {command}")
    if results and not outcome.failures:
        seed, bot = results[0].seed, outcome.arguments[results[0].name]
        click.echo(
            f"\nNext: edit it, and add {shlex.join(['--seed', seed])} to get the same shoes again."
            f"\nTo play on a server: {shlex.join(['dealer', 'bot', bot, '--practice'])}"
        )


def print_failures(outcome: Arena | League, bots: Sequence[str]) -> None:
    for failure in outcome.failures:
        if isinstance(outcome, League):
            command = _format_match_command(failure, bots) if failure.match else None
        else:
            argv = _list_game_arguments(failure.argument, failure.seed, failure.rounds)
            command = _format_command([*argv, "--no-grade", "--debug"], _SHARED_OPTIONS)
        advice = [f"To repeat it: {command}"] if command else []
        click.echo(f"dealer: {failure.error.format_report(failure.name, *advice)}", err=True)


def _format_match_command(failure: Failure, bots: Sequence[str]) -> str:
    argv = [*bots, "--format", "league", "--seed", failure.seed, "--replay", str(failure.match)]
    if failure.argument == next((bot for bot in bots if bot not in HOUSE_BOT_NAMES), None):
        argv.append("--debug")
    return _format_command(argv, _LEAGUE_OPTIONS)


def _list_game_arguments(bot: str, seed: str, rounds: int) -> list[str]:
    """Return the arguments that play only the game with this `seed` and length."""
    default_rounds = TableLimits().rounds
    argv = [bot, "--seed", seed]
    if rounds != default_rounds:
        argv += ["--rounds", str(rounds)]
    return [*argv, "--length", str(rounds)] if rounds > default_rounds else argv


def _format_command(arguments: Sequence[str], repeated_options: Sequence[str]) -> str:
    """Return `dealer arena` with `arguments`, and with those of the options that this run has."""
    ctx = click.get_current_context()
    argv = ["dealer", "arena", *arguments]
    for option in ctx.command.params:
        value = ctx.params.get(option.name or "")
        is_set = ctx.get_parameter_source(option.name or "") != click.core.ParameterSource.DEFAULT
        if option.name in repeated_options and is_set and isinstance(value, str | int | float):
            argv += [option.opts[0], str(value)]
    if isinstance(ctx.params["rules"], Rules):
        return f"{shlex.join(argv)}, with the same --config"
    return shlex.join(argv)
