"""`dealer host status`: the server's load."""

import click
import msgspec

from dealer.cli.host_teams import fetch_teams, format_response_time
from dealer.cli.options import json_option, print_json, url_option
from dealer.web.load import Load, format_shed

SLOWEST_TEAM_COUNT = 5


class _Status(msgspec.Struct, rename="camel"):
    load: Load
    shed: dict[str, int]
    grading_backlog: int


@click.command("status")
@url_option()
@json_option
def command(url: str, as_json: bool) -> None:
    """Show the load, what was shed, the grading backlog and the slowest teams."""
    from dealer.cli.host_api import call_host_api

    status = msgspec.json.decode(call_host_api(url, "GET", ("host",), _Status, None), type=_Status)
    teams = sorted(fetch_teams(url), key=lambda team: -(team.response_ms or 0))
    if as_json:
        print_json(msgspec.to_builtins(status) | {"teams": teams})
        return
    load = status.load
    limit = f" of {load.connection_limit:,}" if load.connection_limit else ""
    rows = [
        ("CPU", f"{load.cpu:.0%} of one core, with a lag of up to {load.lag_ms:,.0f} ms"),
        ("Requests", f"{load.requests_per_second:,.0f} a second, {load.queued_requests:,} queued"),
        ("Connections", f"{load.connections:,}{limit}, including {load.streams:,} streams"),
        ("Shed or refused", format_shed(status.shed) or "nothing"),
        ("Grading backlog", f"{status.grading_backlog:,} rounds"),
    ]
    slowest = [team for team in teams if team.response_ms is not None][:SLOWEST_TEAM_COUNT]
    for index, team in enumerate(slowest):
        rows.append(("" if index else "Slowest teams", team.name + format_response_time(team)))
    for label, text in rows:
        click.echo(f"{label:<17}{text}")
