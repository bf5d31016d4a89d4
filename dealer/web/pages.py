"""The pages. Each is a frame that its script fills from /v1, so no page holds a secret."""

import mimetypes
from typing import Any

import msgspec
from flask import Blueprint, Response, render_template

from dealer.bots.house import HOUSE_BOT_NAMES
from dealer.errors import Refusal
from dealer.game.rules import PRESETS
from dealer.tournament.options import TournamentOptions
from dealer.tournament.service.spectators import SpectatorService
from dealer.web.responses import NO_STORE_HEADERS, STATUS_BY_CODE
from dealer.web.state import get_state

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
HEADERS = [
    *NO_STORE_HEADERS,
    ("Content-Security-Policy", POLICY),
    ("X-Frame-Options", "DENY"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Referrer-Policy", "no-referrer"),
]

blueprint = Blueprint("pages", __name__)

# Browsers refuse a module of any other type, and Windows' registry often says text/plain.
mimetypes.add_type("text/javascript", ".js")


def _render_page(page: str, status: int = 200, **facts: Any) -> Response:
    """The template gets `facts` by name, and its script gets them as JSON."""
    facts = msgspec.to_builtins(facts)
    html = render_template(f"{page}.html", page=page, facts=facts, **facts)
    return Response(html, status, HEADERS)


def _get_service() -> SpectatorService:
    return get_state().service.spectators


@blueprint.errorhandler(Refusal)
def _render_refusal(refusal: Refusal) -> Response:
    reason = refusal.reason.rpartition(": ")[0] or refusal.reason
    return _render_page("missing", STATUS_BY_CODE.get(refusal.code, 404), reason=reason)


@blueprint.get("/")
def show_featured_leaderboard() -> Response:
    return _render_page("board", id="featured", hosted=get_state().service.hosted)


@blueprint.get("/t/<id>")
def show_leaderboard(id: str) -> Response:
    id = _get_service().get_summary(id).id
    return _render_page("board", id=id, hosted=get_state().service.hosted)


@blueprint.get("/t/<id>/tables/<int:number>")
def show_table(id: str, number: int) -> Response:
    service = _get_service()
    summary = service.get_summary(id)
    service.get_table(summary.id, number)
    return _render_page("table", tournament=summary, table=number, tables=service.count_tables(id))


@blueprint.get("/t/<id>/tables/<int:number>/rounds/<int:round>")
def show_replay(id: str, number: int, round: int) -> Response:
    service = _get_service()
    summary = service.get_summary(id)
    service.get_round(summary.id, number, round)
    played = service.count_rounds(summary.id, number)
    return _render_page("replay", tournament=summary, table=number, round=round, played=played)


@blueprint.get("/t/<id>/players/<name:name>")
def show_player(id: str, name: str) -> Response:
    service = _get_service()
    summary = service.get_summary(id)
    return _render_page("player", tournament=summary, name=service.get_player_name(id, name))


@blueprint.get("/host")
def show_host_console() -> Response:
    """The form takes its limits and hints from the types that validate it."""
    _, schemas = msgspec.json.schema_components([TournamentOptions])
    fields = schemas["TournamentOptions"]["properties"] | schemas["Rules"]["properties"]
    return _render_page("host", fields=fields, presets=PRESETS, bots=HOUSE_BOT_NAMES)


@blueprint.get("/play")
def show_play_page() -> Response:
    hosted = get_state().service.hosted
    return _render_page("play", presets=PRESETS, bots=HOUSE_BOT_NAMES, hosted=hosted)
