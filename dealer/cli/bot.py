"""`dealer bot`: run a bot against a server."""

import os
import subprocess
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import click
from click.core import ParameterSource

from dealer.bots.errors import BotError
from dealer.bots.house import HOUSE_BOT_NAMES
from dealer.bots.loading import hide_host_token
from dealer.bots.sources import CommandBot, resolve_bot
from dealer.bots.starter_files import find_starter_files
from dealer.bots.transports.base import BotOptions
from dealer.cli.batch import CHIPS_TYPE, CountType, concurrency_option, unwind_on_termination
from dealer.cli.conflicts import refuse_unused, select_exclusive
from dealer.cli.options import json_option, rules_option, tournament_option, url_option
from dealer.cli.tournament_options import BotsType
from dealer.errors import DealerError
from dealer.game.rules import MAX_SEATS

TOURNAMENT_ONLY = ("tournament", "rejoin")
PRACTICE_ONLY = ("rules", "rounds", "opponents", "chips", "min_wager", "max_wager")
RELAYED_OPTIONS = (*PRACTICE_ONLY, "rejoin", "as_json")
"""With one of these flags, `dealer bot` holds the seat of an HTTP command and relays its turns."""


def _validate_opponents(
    _: click.Context, __: click.Parameter, value: tuple[str, ...] | None
) -> list[str]:
    names = list(value or ())
    if len(names) >= MAX_SEATS:
        raise click.BadParameter(
            f"a table has room for {MAX_SEATS - 1} opponents, got {len(names)}"
        )
    return names


@click.command()
@click.argument("bot", required=False)
@url_option()
@click.option("--name", show_default="the file's", help="The player's name.")
@click.option("--code", help="The join code, if the host has set one.")
@click.option("--token", help="A team's token: stay connected, and play all of its tournaments.")
@concurrency_option
@tournament_option("A tournament's id.")
@click.option("--rejoin/--no-rejoin", default=True, help="Take up a seat that this bot has left.")
@click.option("--practice", is_flag=True, help="Play at once, at a table of your own.")
@rules_option(None)
@click.option("--rounds", type=CountType(), help="Rounds to practise.")
@click.option("--chips", type=CHIPS_TYPE, help="The starting stack in practice.")
@click.option("--min-wager", type=CHIPS_TYPE, help="The smallest wager in practice.")
@click.option("--max-wager", type=CHIPS_TYPE, help="The largest wager in practice.")
@click.option(
    "--opponents",
    type=BotsType(),
    callback=_validate_opponents,
    help=f"House bots to practise beside: {', '.join(HOUSE_BOT_NAMES)}.",
)
@click.option("--seed", help="Seed the bot's random numbers, and the shoes in practice.")
@json_option
def command(bot: str | None, **options: Any) -> None:
    """Play BOT on a server, and print its result.

    BOT is a Python, Java or Go file, a house bot or a command. Left out, it is the file from
    `dealer init`.
    """
    from dealer.bots.transport import normalize_url
    from dealer.cli.bot_session import run_session

    argument = _find_only_starter() if bot is None else bot
    try:
        source = resolve_bot(argument)
    except BotError as error:
        raise DealerError(error.format_report(argument)) from None
    options["url"] = normalize_url(options["url"])
    options["name"] = source.name[:40] if options["name"] is None else options["name"]
    if options["token"] is not None:
        options["token"] = _validate_token(options["token"])
    if options["practice"]:
        refuse_unused((*TOURNAMENT_ONLY, "concurrency"), "with --practice")
        options["code"] = options[select_exclusive("code", "token") or "code"]
        options["token"] = None
        options["table"] = _get_table_options(options)
    else:
        refuse_unused(PRACTICE_ONLY, "without --practice")
    if options["token"]:
        refuse_unused((*TOURNAMENT_ONLY, "code", "name"), "with a team's token")
    if isinstance(source, CommandBot) and not _needs_relay(options):
        raise click.exceptions.Exit(_run_command_bot(source, options))
    with unwind_on_termination():
        raise click.exceptions.Exit(run_session(source, options))


def _get_table_options(options: dict[str, Any]) -> dict[str, Any]:
    """DEALER_SEED may hold a host's secret seed, so it is never sent to a server."""
    source = click.get_current_context().get_parameter_source("seed")
    seed = None if source is ParameterSource.ENVIRONMENT else options["seed"]
    return {name: options[name] for name in PRACTICE_ONLY} | {"seed": seed}


def _validate_token(token: str) -> str:
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise DealerError("--token must be printable ASCII: copy it again from the host's list")
    return token


def _find_only_starter() -> str:
    first, *others = find_starter_files()
    if others:
        raise DealerError(
            f"BOT is required, since there are several starters: {', '.join([first, *others])}"
        )
    return first


def _needs_relay(options: dict[str, Any]) -> bool:
    """Return whether the run needs more than any command can do: join and use /v1/turn."""
    from dealer.bots.client import Client

    ctx = click.get_current_context()
    sources = map(ctx.get_parameter_source, RELAYED_OPTIONS)
    if options["token"] or ParameterSource.COMMANDLINE in sources:
        return True
    if options["practice"]:
        return options["table"]["seed"] is not None
    with suppress(DealerError), Client(options["url"], retry_timeout=0) as client:
        detail = client.get(f"/v1/tournaments/{quote(options['tournament'], safe='')}", dict)
        return bool(detail.get("settings", {}).get("format", "table") != "table")
    return False


def _run_command_bot(bot: CommandBot, options: dict[str, Any]) -> int:
    from dealer.bots.transport import is_local_url
    from dealer.bots.transports.http import get_proxy_exemption

    values = {name: options[name] or "" for name in ("url", "name", "code", "tournament", "token")}
    values["concurrency"] = str(options["concurrency"])
    values["practice"] = "1" if options["practice"] else ""
    variables = {f"DEALER_{name.upper()}": value for name, value in values.items()}
    variables |= BotOptions(options["seed"]).get_variables()
    if is_local_url(options["url"]):
        variables |= get_proxy_exemption(options["url"])
    try:
        with hide_host_token():
            return subprocess.call(bot.argv, env=os.environ | variables)
    except OSError as error:
        raise DealerError(f"cannot run {bot.argument}: {error.strerror}") from None
