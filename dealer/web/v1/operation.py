"""How a /v1 route is declared. Its signature both validates requests and defines its spec."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, get_type_hints

from flask import Blueprint, Response
from msgspec import Meta
from werkzeug.wsgi import get_path_info

from dealer.errors import DealerError, Refusal
from dealer.tournament.service.core import PlayerKey
from dealer.web.auth import create_unauthorized_error
from dealer.web.context import MAX_BODY_BYTES, RequestContext
from dealer.web.decoding import create_invalid_request_error, decode_body, decode_query
from dealer.web.responses import create_error_response, create_json_response

type Handler = Callable[..., Any]
PositiveInt = Annotated[int, Meta(ge=1, le=2**40)]


@dataclass(frozen=True, kw_only=True)
class Operation:
    """A handler gets `context`, `player`, `query` and `body` by naming them as parameters."""

    method: str
    path: str
    handler: Handler
    types: dict[str, Any]
    status: int = 200
    host_only: bool = False
    is_bulk: bool = False
    """Its response grows with the event, so it waits as background work."""
    uses_solver: bool = False
    address_cost: int = 0
    """What a request takes from its address's rate limit. A player's solver calls take nothing."""
    is_move: bool = False
    """It takes from the player's rate limit only if it is refused."""
    fast_path: bool = False
    """Served by `FastPathMiddleware`, so the handler cannot use Flask's globals."""
    max_body_bytes: int = MAX_BODY_BYTES
    example: str = "{}"
    """A valid request body, for error messages."""
    documented: dict[str, Any] = field(default_factory=dict)
    """Types for the spec that the signature cannot give: `body`, or responses by media type."""

    def handle_flask_request(self, **path_parameters: Any) -> Response:
        result = self.handle_request(RequestContext.from_flask(), path_parameters)
        return result if isinstance(result, Response) else create_json_response(result, self.status)

    def handle_request(self, context: RequestContext, path_parameters: dict[str, Any]) -> object:
        """Return a `Response`, or what to send as JSON."""
        player = None
        try:
            player = self._authenticate(context)
            self._apply_rate_limits(context, player)
            arguments = path_parameters | self._decode_arguments(context, player)
            if self.is_bulk:
                context.defer()
            return self.handler(**arguments)
        except DealerError as error:
            refusal = error if isinstance(error, Refusal) else create_invalid_request_error(error)
        refusal = self._record_refusal(context, player, refusal)
        context.count_refusal(refusal)
        return create_error_response(refusal)

    def _authenticate(self, context: RequestContext) -> PlayerKey | None:
        if self.host_only:
            if not context.is_host():
                raise create_unauthorized_error(context.environ, "the host token")
            return None
        player = context.authenticate_player(context.token) if context.token else None
        if not player and "player" in self.types:
            raise create_unauthorized_error(context.environ, "your token")
        return player

    def _apply_rate_limits(self, context: RequestContext, player: PlayerKey | None) -> None:
        if player and not self.is_move:
            context.charge_player(player)
        if self.address_cost and not (player and self.uses_solver):
            context.charge_address(self.address_cost)

    def _decode_arguments(
        self, context: RequestContext, player: PlayerKey | None
    ) -> dict[str, Any]:
        types = self.types
        arguments: dict[str, Any] = {}
        if "context" in types:
            arguments["context"] = context
        if "player" in types:
            arguments["player"] = player
        if "query" in types:
            query_string = context.environ.get("QUERY_STRING", "").encode("latin-1")
            arguments["query"] = decode_query(query_string, types["query"])
        if "body" in types:
            context.max_body_bytes = self.max_body_bytes
            arguments["body"] = decode_body(context.body, types["body"], self.example)
        return arguments

    def _record_refusal(
        self, context: RequestContext, player: PlayerKey | None, refusal: Refusal
    ) -> Refusal:
        """Keep it for the player's `/v1/me`, and return the refusal to send."""
        if not player:
            return refusal
        body = vars(context).get("body", b"").decode(errors="replace") if self.is_move else ""
        description = f"{self.method} {get_path_info(context.environ)} {body}".strip()
        try:
            players = context.state.service.players
            players.record_refusal(player, description, refusal.code, refusal.reason)
            if self.is_move:
                context.charge_player(player)
        except Refusal as later_refusal:
            return later_refusal
        return refusal


class Api:
    def __init__(self) -> None:
        self.blueprint = Blueprint("v1", __name__)
        self.operations: list[Operation] = []

    def route[H: Handler](self, request_line: str, **options: Any) -> Callable[[H], H]:
        """`request_line` is a method and a path, and `options` are fields of `Operation`."""
        method, path = request_line.split()

        def register_handler(handler: H) -> H:
            types = get_type_hints(handler, include_extras=True)
            operation = Operation(method=method, path=path, handler=handler, types=types, **options)
            self.operations.append(operation)
            view = operation.handle_flask_request
            self.blueprint.add_url_rule(path, request_line, view, methods=[method])
            return handler

        return register_handler


api = Api()
