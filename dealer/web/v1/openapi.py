"""The OpenAPI document, from the routes' own signatures and models."""

import functools
import inspect
import re
from typing import Any

import msgspec

from dealer import __version__
from dealer.web.responses import ErrorBody
from dealer.web.v1.operation import Operation
from dealer.web.v1.routes import api

type Json = dict[str, Any]

_JSON = "application/json"
_PATH_PARAMETER = re.compile(r"<(?:(\w+):)?(\w+)>")
_PATH_SCHEMAS = {
    "id": {"type": "string", "minLength": 1, "examples": ["current"]},
    "name": {"type": "string", "minLength": 1},
    "table": {"type": "integer", "minimum": 1},
    "round": {"type": "integer", "minimum": 1},
}
_ERRORS = {
    400: "The request is malformed.",
    401: "The token is missing or wrong.",
    403: "A join code is needed, or advice is off.",
    404: "There is no such thing.",
    409: "The state of play does not allow this.",
    413: "The body is too large.",
    429: "A limit is reached: wait, then try again.",
    503: "The journal or the solver failed, and nothing changed: try again.",
}
_TAGS = {
    "players": "Join, and play one table.",
    "turns": "Play many matches at once, as a league or a ladder needs.",
    "advice": "The exact value of each move.",
    "tournaments": "Watch tournaments, tables and standings.",
    "contests": "Stages, overall standings and matches.",
    "history": "Past rounds, replays and the export.",
    "host": "Run tournaments. These need the host token.",
    "teams": "Manage teams. These need the host token.",
}
_INTRODUCTION = """\
Blackjack for bots. One request makes a move and waits for the next turn.

To play a first move from this page, use **Try it out** and the examples as they are:

1. Execute `POST /v1/practice`, and copy the `token` from its response. On a hosted server with a
   join code or teams, add that code or your team's token to the body as `code`.
2. Press **Authorize**, and paste the token under `player`.
3. Execute `POST /v1/turn`. Its response is the view, with your cards.
4. Send the view's `turn` with one of its `legal` actions, such as `{"turn": 2, "action": "stand"}`.

`POST /v1/players` joins a tournament in the same way. An error has a stable `code`, and an `error`
that says what to do. [Back to the leaderboard](/).
"""


@functools.cache
def build_document(min_wager: int) -> bytes:
    """The example of a wager is `min_wager`, so that this server accepts it."""
    models = list({model: None for operation in api.operations for model in _list_types(operation)})
    references, components = msgspec.json.schema_components(
        [ErrorBody, *models], ref_template="#/components/schemas/{name}"
    )
    schemas = dict(zip([ErrorBody, *models], references, strict=True))
    paths: Json = {}
    for operation in api.operations:
        path = paths.setdefault(_PATH_PARAMETER.sub(r"{\2}", operation.path), {})
        path[operation.method.lower()] = _describe_operation(operation, schemas, components)
    move = paths["/v1/turn"]["post"]["requestBody"]["content"][_JSON]["example"]
    move["amount"] = min_wager
    bearer = {"type": "http", "scheme": "bearer"}
    return msgspec.json.encode(
        {
            "openapi": "3.1.0",
            "info": {"title": "dealer", "version": __version__, "description": _INTRODUCTION},
            "tags": [{"name": name, "description": text} for name, text in _TAGS.items()],
            "paths": paths,
            "components": {
                "schemas": components,
                "securitySchemes": {"player": bearer, "host": bearer},
            },
        }
    )


def _get_response_types(operation: Operation) -> dict[str, Any]:
    """The type of a successful response, by media type."""
    documented = {media: model for media, model in operation.documented.items() if "/" in media}
    return documented or {_JSON: operation.types["return"]}


def _get_input_type(operation: Operation, name: str) -> Any:
    return (operation.types | operation.documented).get(name)


def _list_types(operation: Operation) -> list[Any]:
    inputs = (_get_input_type(operation, name) for name in ("query", "body"))
    return [*filter(None, inputs), *_get_response_types(operation).values()]


def _describe_operation(operation: Operation, schemas: dict[Any, Json], components: Json) -> Json:
    summary, _, details = (inspect.getdoc(operation.handler) or "").partition("\n\n")
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": _PATH_SCHEMAS[name]}
        for _, name in _PATH_PARAMETER.findall(operation.path)
    ]
    if query := _get_input_type(operation, "query"):
        model = components[query.__name__]
        parameters += [
            {"name": name, "in": "query", "required": name in model["required"], "schema": schema}
            for name, schema in model["properties"].items()
        ]
    content = {
        media: {"schema": schemas[model]} for media, model in _get_response_types(operation).items()
    }
    description_object: Json = {
        "operationId": operation.handler.__name__,
        "tags": [operation.handler.__module__.rpartition(".")[2]],
        "summary": summary,
        "description": details,
        "parameters": parameters,
        "responses": {operation.status: {"description": "Done.", "content": content}}
        | {
            status: {"description": meaning, "content": {_JSON: {"schema": schemas[ErrorBody]}}}
            for status, meaning in _ERRORS.items()
        },
    }
    if body := _get_input_type(operation, "body"):
        required = bool(components[body.__name__]["required"])
        description_object["requestBody"] = {
            "required": required,
            "content": {
                _JSON: {"schema": schemas[body], "example": msgspec.json.decode(operation.example)}
            },
        }
    if operation.host_only or "player" in operation.types:
        description_object["security"] = [{"host" if operation.host_only else "player": []}]
    return description_object
