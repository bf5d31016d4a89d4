"""Where options come from when no flag gives them: DEALER_* variables, then a TOML file."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from dealer.cli.options import CommaSeparatedType, VectorType
from dealer.errors import DealerError
from dealer.files import check_keys, parse_rules, read_toml
from dealer.game.rules import PRESETS, Rules

type KeySource = Callable[[], Iterable[str]]


class ContestCommand(click.Command):
    """A command whose config file may have `[[stages]]`."""


def get_option_key(option: click.Option) -> str:
    """An option's name in a TOML file: its long flag, with underscores."""
    return max(option.opts, key=len).removeprefix("--").replace("-", "_")


def get_options(command: click.Command) -> dict[str, click.Option]:
    return {
        get_option_key(param): param for param in command.params if isinstance(param, click.Option)
    }


def add_option_sources(command: click.Command, get_extra_keys: KeySource = tuple) -> click.Command:
    """Give a command `--config`, and each of its options an environment variable.

    Args:
        get_extra_keys: Returns keys that a config file may have and that the command ignores.
    """
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            add_option_sources(subcommand, get_extra_keys)
    elif "config" not in get_options(command):
        command.params.append(
            click.Option(
                ["--config"],
                type=click.Path(dir_okay=False, path_type=Path),
                is_eager=True,
                expose_value=False,
                callback=partial(_read_config, get_extra_keys),
                help="A TOML file of options.",
            )
        )
        for key, option in get_options(command).items():
            option.envvar = _select_variables(option.envvar or f"DEALER_{key.upper()}")
    return command


def _select_variables(names: str | Sequence[str]) -> list[str]:
    """Omit DEALER_PORT=tcp://HOST:PORT, which Kubernetes sets for a service named `dealer`."""
    return [
        name
        for name in ([names] if isinstance(names, str) else names)
        if not (name == "DEALER_PORT" and re.match("(tcp|udp|sctp)://", os.environ.get(name, "")))
    ]


def _normalize_keys(values: dict[str, Any], source: object) -> dict[str, Any]:
    """Return a table's values by key, with underscores for hyphens."""
    spellings: dict[str, str] = {}
    for spelling in values:
        first = spellings.setdefault(spelling.replace("-", "_"), spelling)
        if first != spelling:
            raise DealerError(f"{source}: {first!r} and {spelling!r} are the same key: remove one")
    return {key: values[spelling] for key, spelling in spellings.items()}


def _read_config(
    get_extra_keys: KeySource, ctx: click.Context, _: click.Parameter, path: Path | None
) -> None:
    """A command that runs contests finds the file's stages in `ctx.meta`."""
    if path is None:
        return
    options, extra_keys = get_options(ctx.command), [*get_extra_keys()]
    del options["config"]
    if extra_keys or isinstance(ctx.command, ContestCommand):
        extra_keys.append("stages")
    values = read_toml(path)
    ctx.meta["config_paths"] = [path]
    ctx.default_map = convert_table(ctx, path, str(path), options, values, extra_keys)
    if "stages" in values:
        ctx.meta["stages"] = path, values["stages"]


def convert_table(
    ctx: click.Context,
    path: Path,
    source: str,
    options: dict[str, click.Option],
    table: dict[str, Any],
    extra_keys: Sequence[str] = (),
) -> dict[str, Any]:
    """Return a TOML table's values by parameter name, as they would be typed after their flags.

    Raises:
        DealerError: A key or a value is invalid. The message starts with `source`.
    """
    values = _normalize_keys(table, source)
    check_keys(values, dict.fromkeys([*options, *extra_keys]), source)
    return {
        option.name: _to_flag_value(ctx, path, source, option, values[key])
        for key, option in options.items()
        if key in values and option.name
    }


def _to_flag_value(
    ctx: click.Context, path: Path, source: str, option: click.Option, value: Any
) -> Any:
    key = get_option_key(option)
    if key == "rules":
        rules = [_resolve_rules(item, path, source) for item in _to_list(value)]
        if option.multiple or isinstance(value, dict):
            return rules if option.multiple else rules[0]
        value = rules
    try:
        items = _format_items(option, value)
        flag_value = items if option.multiple else ",".join(items)
        option.type_cast_value(ctx, flag_value)
    except click.BadParameter as error:
        raise DealerError(f"{source}: {key}: {error.message}") from None
    return flag_value


def _resolve_rules(value: Any, config_path: Path, source: str) -> Rules | str:
    """Parse a table of rules. A file's name is relative to the config file, if it is there."""
    if isinstance(value, dict):
        return parse_rules(value, source)
    path = config_path.parent / str(value)
    return str(path if value not in list(PRESETS) and path.is_file() else value)


def _to_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _format_items(option: click.Option, value: Any) -> list[str]:
    """Refuse a TOML value that `str` would turn into something else, such as 1.10 or a table."""
    items = _to_list(value)
    if isinstance(option.type, VectorType):
        vectors = [items] if any(isinstance(item, int | float) for item in items) else items
        items = [",".join(map(str, _to_list(vector))) for vector in vectors]
    if len(items) != 1 and not (option.multiple or isinstance(option.type, CommaSeparatedType)):
        raise click.BadParameter(f"expected one value, not an array of {len(items)}")
    is_text = option.type is click.STRING or isinstance(option.type, click.Path)
    for item in items:
        if is_text and isinstance(item, bool | float | list | dict):
            raise click.BadParameter(f"expected a string in quotes, not {item!r}")
    return [str(item) for item in items]
