"""Options that would otherwise be ignored: repeated, conflicting or inapplicable ones."""

from collections import Counter
from collections.abc import Collection

import click
from click.core import ParameterSource

from dealer.errors import DealerError


class StrictGroup(click.Group):
    """Refuses a repeated single-value option of a subcommand, where click keeps the last value."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, remaining_args = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            parser = command.make_parser(click.Context(command, ctx, resilient_parsing=True))
            *_, occurrences = parser.parse_args(list(remaining_args))
            for option, count in Counter(occurrences).items():
                if count > 1 and isinstance(option, click.Option) and _has_one_value(option):
                    flags = "/".join([*option.opts, *option.secondary_opts])
                    raise click.UsageError(f"{flags} is given {count} times: give it only once")
        return name, command, remaining_args


def _has_one_value(option: click.Option) -> bool:
    """Repeating a flag that has no negative form discards nothing."""
    return not option.multiple and (not option.is_flag or bool(option.secondary_opts))


def refuse_unused(names: Collection[str], condition: str) -> None:
    """Refuse these parameters as flags. A variable or a file may be meant for another run."""
    ctx = click.get_current_context()
    for option in ctx.command.params:
        source = ctx.get_parameter_source(option.name or "")
        if option.name in names and source is ParameterSource.COMMANDLINE:
            raise DealerError(f"{option.opts[0]} has no effect {condition}")


def select_exclusive(*names: str) -> str | None:
    """Return which of these parameters is set by the source with the highest precedence."""
    ctx = click.get_current_context()
    for source in (
        ParameterSource.COMMANDLINE,
        ParameterSource.ENVIRONMENT,
        ParameterSource.DEFAULT_MAP,
    ):
        options = [
            option
            for option in ctx.command.params
            if option.name in names
            and ctx.params[option.name]
            and ctx.get_parameter_source(option.name) is source
        ]
        if len(options) > 1:
            flags = " and ".join(option.opts[0] for option in options)
            raise click.UsageError(f"{flags} conflict: give only one of them")
        if options:
            return options[0].name
    return None
