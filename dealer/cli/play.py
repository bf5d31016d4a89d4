"""dealer play: a blackjack table in the terminal."""

import secrets
import sys

import click
from click.core import ParameterSource
from msgspec.structs import replace

from dealer.cli.options import count_option, rules_option, url_option
from dealer.errors import DealerError
from dealer.game.rules import MAX_DECKS, Rules, TableLimits
from dealer.game.shuffle import create_shuffle
from dealer.odds.counting import CountingSystem

MAX_BANKROLL = 1_000_000
LOCAL_OPTIONS = ("bankroll", "rules", "decks", "seed")


@click.command("play")
@click.option(
    "--bankroll",
    type=click.IntRange(TableLimits().min_wager, MAX_BANKROLL),
    default=500,
    metavar="CHIPS",
    help="The chips that you start with.",
)
@rules_option("vegas")
@click.option("--decks", type=click.IntRange(1, MAX_DECKS), help="Decks, in place of the rules'.")
@click.option("--seed", help="Any text. The same seed deals the same shoes.")
@click.option("--ascii", "ascii_only", is_flag=True, help="Draw nothing but ASCII.")
@click.option("--no-trainer", is_flag=True, help="Start with the trainer hidden.")
@count_option("The count that the trainer shows")
@click.option("--chart", is_flag=True, help="Start with the chart showing.")
@click.option("--no-animation", is_flag=True, help="Start with cards dealt all at once.")
@url_option(None)
@click.option("--name", default="guest", help="With --url: your name at the table.")
@click.option("--code", help="With --url: the tournament's join code.")
def command(
    bankroll: int,
    rules: Rules,
    decks: int | None,
    seed: str | None,
    ascii_only: bool,
    no_trainer: bool,
    count: CountingSystem,
    chart: bool,
    no_animation: bool,
    url: str | None,
    name: str,
    code: str | None,
) -> None:
    """Play blackjack in the terminal, with a trainer.

    The table is your own and needs no server, unless --url seats you on a running server.
    """
    url = _resolve_url(url)
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise DealerError("play needs a terminal: run it with no pipe or redirection")

    from dealer.terminal.app import run_app
    from dealer.terminal.local import LocalGame
    from dealer.terminal.scene import Game
    from dealer.terminal.session import DisplayOptions

    game: Game
    if url:
        from dealer.terminal.remote import RemoteGame

        game = RemoteGame(url, name, code)
    else:
        shuffle = create_shuffle(secrets.token_hex() if seed is None else seed)
        game = LocalGame(replace(rules, decks=decks or rules.decks), bankroll, shuffle)
    options = DisplayOptions(
        trainer=not no_trainer,
        counting=click.get_current_context().get_parameter_source("count")
        is not ParameterSource.DEFAULT,
        system=count,
        chart=chart,
        animation=not no_animation,
        ascii=ascii_only,
    )
    app = run_app(game, options)
    if app.return_code:
        sys.exit(app.return_code)
    click.echo(app.session.format_summary())


def _resolve_url(url: str | None) -> str | None:
    """Return the server's URL. A local-table flag overrides one from a variable or a file."""
    context = click.get_current_context()

    def select_given_flags(*names: str) -> list[str]:
        return [
            name
            for name in names
            if context.get_parameter_source(name) is ParameterSource.COMMANDLINE
        ]

    local_flags = select_given_flags(*LOCAL_OPTIONS)
    if local_flags and select_given_flags("url"):
        raise DealerError(
            f"--{local_flags[0]} does not go with --url: the server's host chooses it"
        )
    if (local_flags or not url) and (remote_flags := select_given_flags("name", "code")):
        raise DealerError(f"--{remote_flags[0]} is for a seat on a running server: give --url too")
    return None if local_flags else url
