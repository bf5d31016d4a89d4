"""The classic routes. Old bots throw on anything but 200, so errors are 200 too."""

import functools
import math
import re
from collections.abc import Callable

import msgspec
from flask import Blueprint, Response, request

from dealer.errors import Refusal
from dealer.game.moves import Action, Move
from dealer.storage.settings import TournamentSettings
from dealer.tournament.classic import CLASSIC_CARDS
from dealer.tournament.service.core import PlayerKey
from dealer.web.auth import is_direct_and_local
from dealer.web.context import RequestContext
from dealer.web.decoding import convert_fields, parse_form, parse_json
from dealer.web.responses import create_json_response

blueprint = Blueprint("classic", __name__)

SUCCESS = {"success": True}
JOIN_TIMEOUT = 30
_NOT_ALLOWED = "you're not allowed to do that right now"
_NOT_YOUR_TURN = "it isn't your turn!"
_MESSAGES = {
    "not_your_turn": _NOT_YOUR_TURN,
    "too_many_waiting": _NOT_YOUR_TURN,
    "paused": _NOT_YOUR_TURN,
    "wrong_phase": _NOT_ALLOWED,
    "not_in_rules": _NOT_ALLOWED,
    "not_enough_chips": "you can't wager more than you have",
    "already_started": "games have already started",
    "finished": "games have already started",
    "no_players": "no games yet",
    "wrong_state": "already started",
    "host_only": "only the host can do that",
}
"""The classic protocol's text for these error codes."""
_ACTIONS: dict[str, Action] = {
    "setWager": "wager",
    "hit": "hit",
    "stand": "stand",
    "doubleDown": "double",
    "surrender": "surrender",
}

type Handler = Callable[..., object]


class _JoinBody(msgspec.Struct):
    name: str | None = None


def register_route(
    path: str, method: str = "GET", *, mutates: bool = False
) -> Callable[[Handler], Handler]:
    """Serve a handler at `path`, and again under `/c/<code>`. HEAD never `mutates`."""

    def register_handler(handler: Handler) -> Handler:
        def handle_request(code: str | None = None, **path_parameters: str) -> Response:
            context = RequestContext.from_flask()
            try:
                if mutates and request.method == "HEAD":
                    return create_json_response({"error": "use GET"})
                return create_json_response(handler(context, **path_parameters))
            except Refusal as refusal:
                context.count_refusal(refusal)
                return create_json_response({"error": _MESSAGES.get(refusal.code, refusal.reason)})

        for prefix in ("", "/c/<code>"):
            blueprint.add_url_rule(prefix + path, path, handle_request, methods=[method])
        return handler

    return register_handler


def _create_error(text: str) -> Refusal:
    return Refusal("bad_parameter", text)


def _authenticate_player(context: RequestContext, token: str | None) -> PlayerKey:
    if not token:
        raise _create_error("parameter playerId is required")
    if player := context.authenticate_player(token):
        return player
    raise _create_error(f"unknown playerId: {token}")


@register_route("/player", "POST")
def join_tournament(context: RequestContext) -> object:
    context.charge_address(timeout=JOIN_TIMEOUT)
    name, players = _read_name(context.body), context.state.service.players
    code = (request.view_args or {}).get("code") or request.args.get("code")
    try:
        token = players.join("current", name, code, is_classic=True).token
    except Refusal as refusal:
        is_missing = refusal.code == "bad_name" and not name
        raise _create_error("parameter name is required") if is_missing else refusal from None
    player = _authenticate_player(context, token)
    return {
        "player": players.get_classic_player(player),
        "game": players.get_classic_game(player),
        "playerId": token,
        "location": f"/player/{token}",
    }


def _read_name(body: bytes) -> str:
    """The name from the query string, a form or a JSON object, whatever the Content-Type."""
    name = parse_form(request.query_string).get("name")
    if not name and request.mimetype == "multipart/form-data":
        name = request.form.get("name")
    elif not name and re.match(rb"[\w%]+=", body):
        name = parse_form(body).get("name")
    elif not name:
        name = convert_fields(parse_json(body, '{"name": "ada"}'), _JoinBody).name
    return (name or "").strip()


@register_route("/players")
def list_players(context: RequestContext) -> object:
    context.defer()
    return context.state.service.spectators.list_classic_players()


@register_route("/games")
def list_games(context: RequestContext) -> object:
    context.defer()
    return context.state.service.spectators.list_classic_games()


@register_route("/player/<token>")
def get_player(context: RequestContext, token: str) -> object:
    player = _authenticate_player(context, token)
    context.charge_player(player, timeout=math.inf)
    return context.state.service.players.get_classic_player(player)


@register_route("/game/<id>")
def get_game(context: RequestContext, id: str) -> object:
    if game := context.state.service.spectators.find_classic_game(id):
        return game
    raise _create_error(f"unknown gameId: {id}")


def _authorize_host_action(context: RequestContext) -> bool:
    """Return whether the request has the host token. Without it, only a local one goes on."""
    has_token = context.is_host()
    if not (has_token or is_direct_and_local(request)):
        raise Refusal("host_only", "the request has no host token")
    return has_token


@register_route("/start", mutates=True)
def start_tournament(context: RequestContext) -> object:
    context.state.service.host.start_current(_authorize_host_action(context))
    return SUCCESS


@register_route("/reset", mutates=True)
def reset_tournament(context: RequestContext) -> object:
    context.state.service.host.reset_current(_authorize_host_action(context))
    return SUCCESS


@register_route("/myTurn")
def check_turn(context: RequestContext) -> object:
    player = _authenticate_player(context, request.args.get("playerId"))
    context.charge_player(player, timeout=math.inf)
    return {"myTurn": context.state.service.players.is_to_move(player)}


def _play_move(action: Action, context: RequestContext) -> object:
    player = _authenticate_player(context, request.args.get("playerId"))
    players = context.state.service.players

    def create_move(settings: TournamentSettings) -> Move:
        return Move(action, _read_wager(settings) if action == "wager" else None)

    try:
        step = players.play_current_turn(player, action, create_move)
    except Refusal as refusal:
        verb = "double down" if action == "double" else action
        minimum = players.get_settings(player).min_wager
        move_messages = {
            "not_first_move": f"you can't {verb} after hitting",
            "wager_too_low": f"wager must be greater than the minimum bet of {minimum}",
        }
        text = (_MESSAGES | move_messages).get(refusal.code, refusal.reason)
        query = f"?wager={request.args.get('wager', '')}" if action == "wager" else ""
        description = f"GET /{request.path.rpartition('/')[2]}{query}"
        players.record_refusal(player, description, refusal.code, text)
        context.charge_player(player, timeout=math.inf)
        raise _create_error(text) from None
    return CLASSIC_CARDS[step.card] if step.card else SUCCESS


def _read_wager(settings: TournamentSettings) -> int:
    """The number that was sent, rounded down and lowered to the table's maximum."""
    if not (text := request.args.get("wager")):
        raise _create_error("parameter wager is required")
    try:
        amount = math.floor(float(text))
    except ValueError, OverflowError:
        raise _create_error("wager must be a number") from None
    return min(amount, settings.max_wager or amount)


for _path, _action in _ACTIONS.items():
    register_route(f"/{_path}", mutates=True)(functools.partial(_play_move, _action))
