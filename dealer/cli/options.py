"""Options and output that several commands share."""

import json
from collections.abc import Callable
from typing import Any, cast

import click
import msgspec

from dealer.files import load_rules, match_choice
from dealer.game.rules import Rules
from dealer.odds.counting import HI_LO, SYSTEMS, parse_system

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

DEFAULT_URL = "http://127.0.0.1:5000"


class CommaSeparatedType[T](click.ParamType[T]):
    """A type whose value is a comma-separated list, or an array in a TOML file."""


class VectorType[T](CommaSeparatedType[T]):
    """Text that `parse` reads. Even if the option repeats, an array of numbers is one value."""

    envvar_list_splitter = ";"

    def __init__(self, name: str, parse: Callable[[str], T]) -> None:
        self.name = name
        self.parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> T:
        return self.parse(value) if isinstance(value, str) else cast(T, value)


class RulesType(click.ParamType[Rules]):
    name = "rules"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Rules:
        return value if isinstance(value, Rules) else load_rules(value)


def rules_option(default: str | None) -> Decorator:
    return click.option(
        "--rules",
        type=RulesType(),
        default=default,
        help="challenge, vegas, vegas-h17, or a TOML file of rules.",
    )


def count_option(purpose: str, multiple: bool = False) -> Decorator:
    return click.option(
        "--count",
        type=VectorType("count", parse_system),
        multiple=multiple,
        default=None if multiple else HI_LO.name,
        help=f"{purpose}: {', '.join(SYSTEMS)}, or ten tags from ace to ten.",
    )


def url_option(default: str | None = DEFAULT_URL) -> Decorator:
    return click.option("--url", default=default, help="The server's address.")


def tournament_option(description: str) -> Decorator:
    return click.option(
        "--tournament",
        default="current",
        callback=lambda _ctx, _param, value: match_choice(value, ["current"]) or value,
        help=description,
    )


json_option: Decorator = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def format_json(report: object) -> str:
    """Return ASCII with escapes, which is the same JSON in every output encoding."""
    return json.dumps(json.loads(msgspec.json.encode(report)), indent=2)


def print_json(report: object) -> None:
    click.echo(format_json(report))
