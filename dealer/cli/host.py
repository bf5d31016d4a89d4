"""`dealer host`: run tournaments on a server."""

from codecs import BOM_UTF8
from collections.abc import Callable
from typing import Any, get_args

import click
import msgspec

from dealer.cli.conflicts import StrictGroup, select_exclusive
from dealer.cli.host_status import command as status_command
from dealer.cli.host_teams import command as teams_command
from dealer.cli.options import json_option, print_json, tournament_option, url_option
from dealer.cli.tournament_options import BotsType, add_tournament_options, get_option_changes
from dealer.errors import DealerError
from dealer.tournament.contest_standings import Contest, format_contest_csv, format_contest_table
from dealer.tournament.snapshots import TournamentSummary
from dealer.tournament.standings import Standings
from dealer.tournament.standings_text import format_standings_table
from dealer.tournament.times import resolve_time
from dealer.tournament.tournament import Transition

_HELP: dict[Transition, str] = {
    "start": "Start play.",
    "pause": "Stop play and every clock.",
    "resume": "Continue after a pause, with fresh clocks.",
    "end": "End the tournament. A round in progress is void.",
}


class _TournamentList(msgspec.Struct):
    tournaments: list[TournamentSummary]


class _Lobby(msgspec.Struct):
    number: int
    joined: int


class _HostInfo(msgspec.Struct):
    lobbies: dict[str, _Lobby] = {}


@click.group(cls=StrictGroup)
def command() -> None:
    """Run tournaments on a server.

    The host token comes from DEALER_HOST_TOKEN, or the file that a local server left.
    """


def _add_target_options(function: Callable[..., Any]) -> Callable[..., Any]:
    return url_option()(tournament_option("Its number or id.")(function))


def _call_api(
    url: str,
    method: str,
    *segments: str,
    body_type: Any = TournamentSummary,
    body: object = None,
    query: str = "",
) -> bytes:
    from dealer.cli.host_api import call_host_api

    return call_host_api(url, method, ("tournaments", *segments), body_type, body, query)


def _decode_summary(content: bytes) -> TournamentSummary:
    return msgspec.json.decode(content, type=TournamentSummary)


def _format_headline(summary: TournamentSummary) -> str:
    return f"Tournament {summary.number} is {summary.state}, with {summary.entrants} entered."


def _print_tournament(content: bytes, as_json: bool) -> None:
    if as_json:
        print_json(msgspec.json.decode(content))
        return
    summary = _decode_summary(content)
    click.echo(_format_headline(summary))
    click.echo(f"  id          {summary.id}\n  commitment  {summary.commitment}")
    if summary.seed:
        click.echo(f"  seed        {summary.seed}")


@command.command("new")
@url_option()
@add_tournament_options
@json_option
def open_tournament(url: str, as_json: bool, **options: Any) -> None:
    """Open a tournament. Settings that are left out are the server's own."""
    content = _call_api(url, "POST", body=_get_changes(options))
    _print_tournament(content, as_json)
    _warn_of_waiting_players(url, _decode_summary(content).id)


def _warn_of_waiting_players(url: str, opened_id: str) -> None:
    from dealer.cli.host_api import call_host_api

    content = call_host_api(url, "GET", ("host",), _HostInfo, None, "")
    for id, lobby in msgspec.json.decode(content, type=_HostInfo).lobbies.items():
        if lobby.joined and id != opened_id:
            click.echo(
                f"Players who are waiting in tournament {lobby.number}: {lobby.joined}. They stay "
                f"there. To keep them, end this one and run `dealer host edit --tournament "
                f"{lobby.number}` with these settings.",
                err=True,
            )


@command.command("edit")
@_add_target_options
@add_tournament_options
@json_option
def edit_tournament(url: str, tournament: str, as_json: bool, **options: Any) -> None:
    """Change settings before the start. Those left out stay as they are."""
    _print_tournament(_call_api(url, "PATCH", tournament, body=_get_changes(options)), as_json)


def _get_changes(options: dict[str, Any]) -> dict[str, Any]:
    """A local time is resolved here, because the server may be in another time zone."""
    if "stages" in click.get_current_context().meta:
        raise DealerError("a config file with stages is run by `dealer serve --config FILE`")
    for name in ("start_at", "end_at"):
        if options[name] and not options[name].startswith("+"):
            options[name] = resolve_time(name, options[name])
    return get_option_changes(options)


def _add_transition_command(name: Transition) -> None:
    @command.command(name, help=_HELP[name])
    @_add_target_options
    @json_option
    def change_state(url: str, tournament: str, as_json: bool) -> None:
        _print_tournament(_call_api(url, "POST", tournament, name), as_json)


for _name in get_args(Transition):
    _add_transition_command(_name)


@command.command("add")
@click.argument("bots", type=BotsType())
@_add_target_options
@json_option
def add_house_bots(bots: tuple[str, ...], url: str, tournament: str, as_json: bool) -> None:
    """Seat house bots, such as basic,counter."""
    _print_tournament(_call_api(url, "POST", tournament, "bots", body={"bots": bots}), as_json)


@command.command("remove")
@click.argument("name")
@_add_target_options
@json_option
def remove_player(name: str, url: str, tournament: str, as_json: bool) -> None:
    """Remove a player. A wager that they have on the table is settled first."""
    # The server trims names. The space keeps a stored name such as ".." from being a path.
    _print_tournament(_call_api(url, "DELETE", tournament, "players", f" {name}"), as_json)


@command.command("reinstate")
@click.argument("name")
@_add_target_options
@json_option
def reinstate_player(name: str, url: str, tournament: str, as_json: bool) -> None:
    """Bring back a player who went out as idle, from the next round."""
    _print_tournament(_call_api(url, "POST", tournament, "players", name, "reinstate"), as_json)


command.add_command(status_command)
command.add_command(teams_command)


@command.command("list")
@url_option()
@json_option
def list_tournaments(url: str, as_json: bool) -> None:
    """List the tournaments, newest first."""
    summaries = msgspec.json.decode(_call_api(url, "GET", body_type=_TournamentList))["tournaments"]
    if as_json:
        print_json(summaries)
        return
    for summary in msgspec.convert(summaries, list[TournamentSummary]):
        line = (
            f"{summary.number:>4}  {summary.id}  {summary.state:<8} {summary.entrants:>4} entered"
        )
        click.echo(f"{line}  {summary.created[:10]}  {summary.settings.title}".rstrip())


@command.command("standings")
@_add_target_options
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, in UTF-8 with a BOM for Excel.")
@click.option("--overall", is_flag=True, help="One row for each team, over all the stages.")
@json_option
def show_standings(url: str, tournament: str, overall: bool, as_csv: bool, as_json: bool) -> None:
    """Show the standings."""
    output_option = select_exclusive("as_csv", "as_json")
    if overall:
        select_exclusive("overall", "tournament")
        _show_overall_standings(url, output_option)
        return
    summary = _decode_summary(_call_api(url, "GET", tournament))
    if output_option == "as_csv":
        table = _call_api(url, "GET", summary.id, "standings", body_type=None, query="?format=csv")
        click.echo(BOM_UTF8 + table.removeprefix(BOM_UTF8), nl=False)
        return
    content = _call_api(url, "GET", summary.id, "standings", body_type=Standings)
    if output_option == "as_json":
        print_json(msgspec.json.decode(content))
    else:
        click.echo(_format_headline(summary))
        standings = msgspec.json.decode(content, type=Standings)
        click.echo(format_standings_table(standings, summary.settings.rank_by))
        if summary.record_sha256:
            click.echo(f"The record's SHA-256: {summary.record_sha256}")


def _show_overall_standings(url: str, output_option: str | None) -> None:
    from dealer.cli.host_api import call_host_api

    contest = msgspec.json.decode(
        call_host_api(url, "GET", ("contest",), Contest, None), type=Contest
    )
    if output_option == "as_csv":
        click.echo(format_contest_csv(contest).encode("utf-8-sig"), nl=False)
    elif output_option == "as_json":
        print_json(contest)
    else:
        click.echo(format_contest_table(contest))


@command.command("export")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@_add_target_options
def export_record(file: str, url: str, tournament: str) -> None:
    """Write a finished tournament's record to FILE or standard output, for `dealer verify`."""
    summary = _decode_summary(_call_api(url, "GET", tournament))
    record = _call_api(url, "GET", summary.id, "export", body_type=None)
    try:
        with click.open_file(file, "wb") as output:
            output.write(record)
    except OSError as error:
        raise click.FileError(file, error.strerror) from None
    if file != "-":
        click.echo(f"Wrote the record of tournament {summary.number} to {file}.")
