"""What anybody may call about a contest and its matches."""

from typing import Annotated

from flask import Response
from msgspec import UNSET, Meta, Struct, UnsetType

from dealer.tournament.contest_standings import Contest, format_contest_csv
from dealer.tournament.service.contests import MatchList
from dealer.web.responses import create_download
from dealer.web.state import get_state
from dealer.web.v1.operation import PositiveInt, api
from dealer.web.v1.tournaments import FormatQuery


class MatchesQuery(Struct):
    player: Annotated[str, Meta(description="An entrant's name.", examples=["ada"])]
    before: Annotated[PositiveInt | UnsetType, Meta(description="Only lower numbers.")] = UNSET
    limit: Annotated[int, Meta(ge=1, le=200)] = 50


@api.route(
    "GET /v1/contest", is_bulk=True, documented={"application/json": Contest, "text/csv": str}
)
def get_contest(query: FormatQuery) -> Contest | Response:
    """The stages, the overall standings and the champion."""
    contest = get_state().service.contests.get_contest()
    if query.format == "json":
        return contest
    content = format_contest_csv(contest).encode("utf-8-sig")
    return create_download(content, "overall-standings.csv", "text/csv")


@api.route("GET /v1/tournaments/<id>/matches", is_bulk=True)
def list_matches(id: str, query: MatchesQuery) -> MatchList:
    """An entrant's matches in a league or a ladder, and their record against each opponent."""
    service = get_state().service.contests
    return service.list_matches(id, query.player, query.before or None, query.limit)
