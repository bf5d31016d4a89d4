"""The `[[stages]]` of a config file, as a contest."""

from pathlib import Path
from typing import Any

import click
import msgspec

from dealer.cli.config import convert_table, get_options
from dealer.cli.tournament_options import OPTION_NAMES, get_option_changes
from dealer.errors import DealerError
from dealer.tournament.contest_plan import ContestPlan
from dealer.tournament.options import TournamentOptions


def read_contest_plan(context: click.Context, defaults: TournamentOptions) -> ContestPlan | None:
    """Return the config file's contest, if it has one. Each stage starts from `defaults`.

    Raises:
        DealerError: A stage has a mistake, which the message names.
    """
    if "stages" not in context.meta:
        return None
    path, tables = context.meta["stages"]
    if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise DealerError(f"{path}: stages must be tables, each headed [[stages]]")
    if defaults.top or defaults.from_ or defaults.start_at or defaults.end_at:
        raise DealerError(f"{path}: top, from, start_at and end_at belong in a stage")
    stages = [
        _read_stage(context, path, f"stage {number}", table, defaults)
        for number, table in enumerate(tables, 1)
    ]
    return ContestPlan(defaults.title, tuple(stages))


def _read_stage(
    context: click.Context,
    path: Path,
    label: str,
    table: dict[str, Any],
    defaults: TournamentOptions,
) -> TournamentOptions:
    options = {k: v for k, v in get_options(context.command).items() if v.name in OPTION_NAMES}
    values = convert_table(context, path, f"{path}: {label}", options, table)
    by_name = {option.name: option for option in options.values()}
    typed = {name: by_name[name].type_cast_value(context, value) for name, value in values.items()}
    changes = get_option_changes(dict.fromkeys(OPTION_NAMES) | typed)
    try:
        return msgspec.structs.replace(defaults, title=label.capitalize()).derive(changes)
    except DealerError as error:
        raise DealerError(f"{path}: {label}: {error}") from None
