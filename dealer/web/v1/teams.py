"""What the host calls to manage teams."""

from typing import Annotated

from msgspec import Meta, Struct

from dealer.tournament.team_csv import parse_roster
from dealer.tournament.teams import MAX_TEAMS, TeamStatus, TeamToken
from dealer.web.decoding import create_invalid_request_error
from dealer.web.state import get_state
from dealer.web.v1.operation import api

MAX_ROSTER_BYTES = 1 << 20


class TeamsRequest(Struct, forbid_unknown_fields=True):
    """Give either `names`, or as `csv` the text of a roster that a spreadsheet has saved."""

    names: Annotated[list[str], Meta(max_length=MAX_TEAMS, examples=[["ada", "grace"]])] = []
    csv: str | None = None


class TeamTokens(Struct):
    teams: list[TeamToken]


class TeamList(Struct):
    teams: list[TeamStatus]


@api.route(
    "POST /v1/teams",
    status=201,
    host_only=True,
    max_body_bytes=MAX_ROSTER_BYTES,
    example='{"names": ["ada", "grace"]}',
)
def add_teams(body: TeamsRequest) -> TeamTokens:
    """Add teams, all or none, and get their tokens."""
    if bool(body.names) == (body.csv is not None):
        raise create_invalid_request_error("give either names, with at least one, or csv")
    entries = [(f"name {index}", name) for index, name in enumerate(body.names, 1)]
    entries = entries or parse_roster(body.csv or "")
    return TeamTokens(get_state().service.teams.add_teams(entries))


@api.route("GET /v1/teams", host_only=True)
def list_teams() -> TeamList:
    """See who is connected, and when each team was last seen."""
    return TeamList(get_state().service.teams.list_teams())


@api.route("POST /v1/teams/<name:name>/token", host_only=True)
def reissue_team_token(name: str) -> TeamToken:
    """Replace a team's token. The old one stops working."""
    return get_state().service.teams.reissue_token(name)


@api.route("DELETE /v1/teams/<name:name>", host_only=True)
def remove_team(name: str) -> TeamList:
    """Remove a team, from its unfinished tournaments too."""
    return TeamList(get_state().service.teams.remove_team(name))
