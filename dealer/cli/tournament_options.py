"""The options of `serve`, `demo` and `host new`, generated from `TournamentOptions`."""

from collections.abc import Callable, Iterator
from typing import Any

import click
import msgspec
from msgspec import inspect

from dealer.bots.house import HOUSE_BOT_NAMES
from dealer.cli.options import CommaSeparatedType, Decorator, RulesType
from dealer.tournament.options import TournamentOptions

_FIELDS = msgspec.structs.fields(TournamentOptions)
OPTION_NAMES = tuple(field.name for field in _FIELDS)
_DEFAULTS = TournamentOptions()


class BotsType(CommaSeparatedType[tuple[str, ...]]):
    name = "names"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[str, ...]:
        names = value.replace(",", " ").split() if isinstance(value, str) else value
        choice = click.Choice(HOUSE_BOT_NAMES, case_sensitive=False)
        return tuple(choice.convert(name, param, ctx) for name in names)


def _unwrap_type(field_type: inspect.Type) -> Iterator[inspect.Type]:
    """A field's type, then what it wraps: its description comes first and its limits last."""
    yield field_type
    if isinstance(field_type, inspect.Metadata):
        yield from _unwrap_type(field_type.type)
    elif isinstance(field_type, inspect.UnionType):
        yield from _unwrap_type(field_type.types[0])


def _create_option(field: msgspec.structs.FieldInfo, default: object) -> Decorator:
    metadata, *_, inner = _unwrap_type(inspect.type_info(field.type))
    assert isinstance(metadata, inspect.Metadata) and metadata.extra_json_schema
    attributes: dict[str, Any] = {
        "help": metadata.extra_json_schema["description"],
        "default": None,
    }
    if default:
        shown = ", ".join(default) if isinstance(default, tuple) else default
        attributes["help"] += f"  [default: {shown}]"
    match field.name, inner:
        case "rules", _:
            attributes["type"] = RulesType()
        case "bots", _:
            attributes["type"] = BotsType()
        case _, inspect.IntType():
            attributes |= {"type": click.IntRange(inner.ge, inner.le), "metavar": "INTEGER"}
        case _, inspect.FloatType():
            attributes |= {"type": click.FloatRange(inner.ge, inner.le), "metavar": "SECONDS"}
        case _, inspect.LiteralType():
            attributes["type"] = click.Choice(inner.values, case_sensitive=False)
        case _, inspect.BoolType():
            attributes["is_flag"] = True
    return click.option(f"--{field.name.rstrip('_').replace('_', '-')}", field.name, **attributes)


def add_tournament_options(
    function: Callable[..., Any], defaults: TournamentOptions = _DEFAULTS
) -> Callable[..., Any]:
    for field in reversed(_FIELDS):
        function = _create_option(field, getattr(defaults, field.name))(function)
    return function


def get_option_changes(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, as the API names them."""
    given = (field for field in _FIELDS if options[field.name] is not None)
    return {field.encode_name: msgspec.to_builtins(options[field.name]) for field in given}
