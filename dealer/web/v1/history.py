"""What anybody may look back on: rounds, players' reports, replays and the export."""

from typing import Annotated
from urllib.parse import urlencode

from flask import Response, request
from msgspec import UNSET, Meta, Struct, UnsetType

from dealer.storage.records import TableRound
from dealer.tournament.replay import Replay, build_replay
from dealer.tournament.service.spectators import PlayerReport
from dealer.web.context import RequestContext
from dealer.web.responses import create_download, create_json_response
from dealer.web.state import get_state
from dealer.web.v1.operation import PositiveInt, api

EXPORT_COST = 10


class RoundsQuery(Struct):
    after: Annotated[int, Meta(ge=0, le=2**40, description="How many rounds to skip.")] = 0
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100
    table: PositiveInt | UnsetType = UNSET
    player: Annotated[str, Meta(description="A player's name.")] = ""


class RoundList(Struct):
    """Oldest first. `next` is the next page's path, or null on the last."""

    rounds: list[TableRound]
    next: str | None


@api.route(
    "GET /v1/tournaments/<id>/rounds", is_bulk=True, documented={"application/json": RoundList}
)
def list_rounds(id: str, query: RoundsQuery) -> Response:
    """Finished rounds, with every card and move."""
    service = get_state().service.spectators
    page = service.list_rounds(id, query.after, query.limit, query.table or None, query.player)
    next_query = urlencode(request.args.to_dict() | {"after": str(page.next_offset)})
    next_path = f"{request.path}?{next_query}" if page.next_offset else None
    return create_json_response({"rounds": page.rounds, "next": next_path})


@api.route(
    "GET /v1/tournaments/<id>/tables/<int:table>/rounds/<int:round>",
    uses_solver=True,
    address_cost=1,
)
def get_replay(context: RequestContext, id: str, table: int, round: int) -> Replay:
    """One finished round, move by move, with each decision graded."""
    return context.solve(
        build_replay, *context.state.service.spectators.get_round(id, table, round)
    )


@api.route("GET /v1/tournaments/<id>/players/<name:name>", is_bulk=True)
def get_player_report(id: str, name: str) -> PlayerReport:
    """A player's standing, their chips and skill over time, and their costliest mistakes."""
    return get_state().service.spectators.get_player_report(id, name)


@api.route(
    "GET /v1/tournaments/<id>/export",
    address_cost=EXPORT_COST,
    documented={"application/jsonl": str},
)
def export_tournament(id: str) -> Response:
    """The whole record as JSON Lines, with the seed, for `dealer verify`."""
    state = get_state()
    summary = state.service.spectators.get_summary(id)
    pages = state.service.spectators.open_export(summary.id)
    return create_download(pages, f"tournament-{summary.number}-record.jsonl", "application/jsonl")
