"""What anybody may call: tournaments, tables and standings."""

from typing import Annotated, Literal

from flask import Response
from msgspec import UNSET, Meta, Struct, UnsetType

from dealer.tournament.service.spectators import Frame, TournamentList
from dealer.tournament.snapshots import TableDetail, TournamentDetail
from dealer.tournament.standings import Standings
from dealer.tournament.standings_text import format_standings_csv
from dealer.web.context import RequestContext
from dealer.web.responses import NO_STORE_HEADERS, create_download
from dealer.web.sse import compress_events
from dealer.web.state import get_state
from dealer.web.v1.operation import PositiveInt, api


class Health(Struct):
    status: Literal["ok"]
    hosted: bool


class ListQuery(Struct):
    limit: Annotated[int, Meta(ge=1, le=1000)] = 200
    before: Annotated[PositiveInt | UnsetType, Meta(description="Only lower numbers.")] = UNSET


class FormatQuery(Struct):
    format: Literal["json", "csv"] = "json"


class StreamQuery(Struct):
    table: Annotated[PositiveInt | UnsetType, Meta(description="One table, in detail.")] = UNSET
    gzip: Annotated[bool, Meta(description="Compress the stream, for a shared network.")] = False


@api.route("GET /healthz")
def check_health() -> Health:
    """See that the server is up."""
    return Health("ok", get_state().service.hosted)


@api.route("GET /v1/tournaments", is_bulk=True)
def list_tournaments(query: ListQuery) -> TournamentList:
    """List the tournaments."""
    return get_state().service.spectators.list_tournaments(query.limit, query.before or None)


@api.route("GET /v1/tournaments/<id>", is_bulk=True)
def get_tournament(id: str) -> TournamentDetail:
    """A tournament's settings, state, tables and commitment, and its seed once it is finished."""
    return get_state().service.spectators.get_detail(id)


@api.route("GET /v1/tournaments/<id>/tables/<int:table>")
def get_table(id: str, table: int) -> TableDetail:
    """One table, as a spectator sees it."""
    return get_state().service.spectators.get_table(id, table)


@api.route(
    "GET /v1/tournaments/<id>/standings",
    is_bulk=True,
    documented={"application/json": Standings, "text/csv": str},
)
def get_standings(id: str, query: FormatQuery) -> Standings | Response:
    """The standings."""
    service = get_state().service.spectators
    standings = service.get_standings(id)
    if query.format == "json":
        return standings
    content = format_standings_csv(standings).encode("utf-8-sig")
    filename = f"tournament-{service.get_summary(id).number}-standings.csv"
    return create_download(content, filename, "text/csv")


@api.route(
    "GET /v1/tournaments/<id>/stream", address_cost=1, documented={"text/event-stream": Frame}
)
def stream_tournament(context: RequestContext, id: str, query: StreamQuery) -> Response:
    """Watch as server-sent events: a `state` event with everything, then `change` events.

    A stream of `current` or `featured` sends a new `state` when that becomes another tournament.
    """
    state = get_state()
    canonical_id = state.service.spectators.get_summary(id).id
    if query.table:
        state.service.spectators.get_table(canonical_id, query.table)
    key = alias if (alias := id.strip().lower()) in ("current", "featured") else canonical_id
    events = state.feeds.subscribe(
        (key, query.table or None), context.identify_client(), context.address
    )
    headers = [*NO_STORE_HEADERS, ("X-Accel-Buffering", "no")]
    if query.gzip:
        headers.append(("Content-Encoding", "gzip"))
    body = compress_events(events) if query.gzip else events
    return Response(body, headers=headers, mimetype="text/event-stream")
