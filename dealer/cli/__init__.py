"""The `dealer` command. Each subcommand is the `command` of the module with its name."""

import importlib
import sys
from collections.abc import Sequence

import click

from dealer import __version__
from dealer.cli.config import add_option_sources, get_options
from dealer.cli.conflicts import StrictGroup
from dealer.cli.streams import configure_streams
from dealer.errors import DealerError

COMMANDS = (
    "serve",
    "demo",
    "host",
    "verify",
    "init",
    "bot",
    "arena",
    "judge",
    "advise",
    "chart",
    "study",
    "play",
)


def _import_command(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"dealer.cli.{name}").command
    return command


def _list_serve_keys() -> list[str]:
    return list(get_options(_import_command("serve")))


class LazyGroup(StrictGroup):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS and cmd_name not in self.commands:
            # One config file describes a tournament to both `serve` and `host`.
            get_extra_keys = _list_serve_keys if cmd_name == "host" else tuple
            command = add_option_sources(_import_command(cmd_name), get_extra_keys)
            self.add_command(command, cmd_name)
        return self.commands.get(cmd_name)


@click.group(
    cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(__version__)
def dealer() -> None:
    """A blackjack dealer for bot tournaments.

    Options come from flags, then DEALER_* variables, then --config FILE.
    """


def main(args: Sequence[str] | None = None) -> None:
    """Run a command. A usage error is one line on standard error and a non-zero exit."""
    configure_streams()
    try:
        sys.exit(dealer.main(args, prog_name="dealer", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _exit_with_error(error.format_message(), error.exit_code)
    except DealerError as error:
        _exit_with_error(str(error), 1)
    except click.Abort:
        sys.exit(130)


def _exit_with_error(message: str, status: int) -> None:
    click.echo(f"dealer: {' '.join(message.split())}", err=True)
    sys.exit(status)
