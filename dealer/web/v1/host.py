"""What the host calls."""

from typing import Annotated, Any, get_args

from flask import Response
from msgspec import Meta, Struct
from msgspec.structs import asdict

from dealer.bots.house import HouseBotName
from dealer.storage.settings import TournamentSettings
from dealer.tournament.options import MAX_BOTS, TournamentOptions
from dealer.tournament.service.host import HostInfo
from dealer.tournament.snapshots import TournamentDetail
from dealer.tournament.tournament import Transition
from dealer.web.decoding import normalize_fields
from dealer.web.load import Load
from dealer.web.responses import create_json_response
from dealer.web.state import get_state
from dealer.web.v1.operation import api


class BotsRequest(Struct, forbid_unknown_fields=True):
    bots: Annotated[tuple[HouseBotName, ...], Meta(max_length=MAX_BOTS)]


class HostStatus(HostInfo, frozen=True, rename="camel"):
    """`shed` counts closed connections and refused requests since the launch, by cause.

    `gradingBacklog` is the number of finished rounds that wait to be graded.
    """

    load: Load
    shed: dict[str, int]
    grading_backlog: int


@api.route("GET /v1/host", host_only=True, documented={"application/json": HostStatus})
def get_host_info() -> Response:
    """Check the host token, and see the server's defaults, the join codes and the load."""
    state = get_state()
    status = HostStatus(
        **asdict(state.service.host.get_info()),
        load=state.meter.get_load(state.feeds.count_streams()),
        shed=dict(state.meter.shed),
        grading_backlog=state.service.host.count_ungraded_rounds(),
    )
    state.host_cookie.add_to(response := create_json_response(status))
    return response


@api.route(
    "POST /v1/tournaments",
    status=201,
    host_only=True,
    documented={"body": TournamentOptions},
    example='{"rounds": 100}',
)
def open_tournament(body: dict[str, Any]) -> TournamentDetail:
    """Open a tournament, which becomes the current one."""
    return get_state().service.host.open_tournament(normalize_fields(body, TournamentOptions))


@api.route(
    "PATCH /v1/tournaments/<id>",
    host_only=True,
    documented={"body": TournamentOptions},
    example='{"rounds": 100}',
)
def edit_tournament(id: str, body: dict[str, Any]) -> TournamentDetail:
    """Change settings before the start. Those left out stay as they are."""
    return get_state().service.host.edit_tournament(id, normalize_fields(body, TournamentOptions))


@api.route(
    "POST /v1/settings",
    host_only=True,
    documented={"body": TournamentOptions},
    example='{"format": "league"}',
)
def preview_settings(body: dict[str, Any]) -> TournamentSettings:
    """See the settings that a new tournament would have, without opening it."""
    return get_state().service.host.preview_settings(normalize_fields(body, TournamentOptions))


@api.route("POST /v1/tournaments/<id>/feature", host_only=True)
def feature_tournament(id: str) -> TournamentDetail:
    """Show a tournament on the home page."""
    return get_state().service.host.feature_tournament(id)


@api.route("POST /v1/tournaments/<id>/players/<name:name>/reinstate", host_only=True)
def reinstate_player(id: str, name: str) -> TournamentDetail:
    """Bring back a player who went out as idle, from the next round."""
    return get_state().service.host.reinstate_player(id, name)


def _add_transition_route(transition: Transition) -> None:
    def change_state(id: str) -> TournamentDetail:
        return get_state().service.host.change_state(id, transition)

    change_state.__name__ = f"{transition}_tournament"
    change_state.__doc__ = f"{transition.capitalize()} a tournament."
    api.route(f"POST /v1/tournaments/<id>/{transition}", host_only=True)(change_state)


for _transition in get_args(Transition):
    _add_transition_route(_transition)


@api.route("POST /v1/tournaments/<id>/bots", host_only=True, example='{"bots": ["basic"]}')
def add_house_bots(id: str, body: BotsRequest) -> TournamentDetail:
    """Seat house bots before the start."""
    return get_state().service.host.add_house_bots(id, body.bots)


@api.route("DELETE /v1/tournaments/<id>/players/<name:name>", host_only=True)
def remove_player(id: str, name: str) -> TournamentDetail:
    """Remove a player. A wager that they have on the table is settled first."""
    return get_state().service.host.remove_player(id, name)
