"""`dealer host teams`: the teams and their tokens."""

from codecs import BOM_UTF8
from pathlib import Path

import click
import msgspec

from dealer.cli.conflicts import StrictGroup
from dealer.cli.options import json_option, print_json, url_option
from dealer.files import read_text
from dealer.tournament.team_csv import format_tokens_csv
from dealer.tournament.teams import TeamStatus, TeamToken


class _TeamTokens(msgspec.Struct):
    teams: list[TeamToken]


class _TeamList(msgspec.Struct):
    teams: list[TeamStatus]


@click.group("teams", cls=StrictGroup)
def command() -> None:
    """Manage teams: names and tokens that last across tournaments."""


def _call_api[T](url: str, method: str, *segments: str, model: type[T], body: object = None) -> T:
    from dealer.cli.host_api import call_host_api

    content = call_host_api(url, method, ("teams", *segments), model, body)
    return msgspec.json.decode(content, type=model)


def fetch_teams(url: str) -> list[TeamStatus]:
    return _call_api(url, "GET", model=_TeamList).teams


def format_response_time(team: TeamStatus) -> str:
    """Return the text that follows the team's name, which is empty before its first move."""
    if team.response_ms is None:
        return ""
    return f" ({team.response_ms:,.1f} ms a move, slowest {team.slowest_response_ms:,.1f} ms)"


def _print_tokens(teams: list[TeamToken], as_json: bool) -> None:
    if as_json:
        print_json(teams)
    else:
        text = format_tokens_csv(teams)
        # Excel needs a byte order mark for non-ASCII names, and scripts are simpler without one.
        click.echo((b"" if text.isascii() else BOM_UTF8) + text.encode(), nl=False)


@command.command("add")
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@url_option()
@json_option
def add_teams(names: tuple[str, ...], url: str, as_json: bool) -> None:
    """Add teams, and print their tokens as CSV. A token is shown only this once."""
    _print_tokens(_call_api(url, "POST", model=_TeamTokens, body={"names": names}).teams, as_json)


@command.command("import")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@url_option()
@json_option
def import_teams(file: Path, url: str, as_json: bool) -> None:
    """Add the teams of a CSV roster, all or none, and print their tokens as CSV."""
    body = {"csv": read_text(file)}
    _print_tokens(_call_api(url, "POST", model=_TeamTokens, body=body).teams, as_json)


@command.command("list")
@url_option()
@json_option
def list_teams(url: str, as_json: bool) -> None:
    """Show who is connected, when each team was last seen, and its response time."""
    teams = fetch_teams(url)
    if as_json:
        print_json(teams)
        return
    for team in teams:
        seen = f"seen {team.last_seen[:19]}Z" if team.last_seen else "never seen"
        presence = "connected" if team.connected else seen
        click.echo(f"{presence:<26} {team.name}{format_response_time(team)}")
    click.echo(f"{sum(team.connected for team in teams)} of {len(teams)} teams are connected.")


@command.command("reissue")
@click.argument("name")
@url_option()
@json_option
def reissue_token(name: str, url: str, as_json: bool) -> None:
    """Replace a team's token. The old one stops working."""
    _print_tokens([_call_api(url, "POST", name, "token", model=TeamToken)], as_json)


@command.command("remove")
@click.argument("name")
@url_option()
def remove_team(name: str, url: str) -> None:
    """Remove a team, from its unfinished tournaments too."""
    remaining = _call_api(url, "DELETE", name, model=_TeamList).teams
    click.echo(f"Removed {name}. Teams left: {len(remaining)}.")
