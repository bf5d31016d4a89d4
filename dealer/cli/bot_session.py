"""What `dealer bot` does at the server: take a seat or a team's, play, and print the result."""

import math
import sys
from contextlib import closing, nullcontext, redirect_stdout, suppress
from typing import Any

import click

from dealer.bots import runner
from dealer.bots.client import DEFAULT_RETRY_TIMEOUT, Client, TurnBatch
from dealer.bots.errors import BotError
from dealer.bots.launcher import open_bot
from dealer.bots.matches import play_matches
from dealer.bots.sources import BotSource, CompiledBot, FileBot
from dealer.bots.transports.base import BotOptions, BotProtocol
from dealer.cli.options import print_json
from dealer.errors import DealerError, Refusal
from dealer.game.view import View

MAX_MISTAKE_ROWS = 5
HINTS_BY_CODE = {
    "wrong_code": ", and pass --code",
    "teams_only": ", and pass it as --token",
    "already_started": ", or pass --practice for a table of your own",
    "finished": ", or pass --practice for a table of your own",
}


def run_session(source: BotSource, options: dict[str, Any]) -> int:
    """Play `source` with the options of `dealer bot`, and return the exit status."""
    token, as_json = options["token"], options["as_json"]
    retry_timeout = math.inf if token else DEFAULT_RETRY_TIMEOUT
    with Client(options["url"], token=token, retry_timeout=retry_timeout) as client:
        client.on_retry = lambda cause: _log_retry(cause, is_team=bool(token))
        tournament = None
        try:
            with (
                redirect_stdout(sys.stderr) if as_json else nullcontext(),
                open_bot(source, BotOptions(options["seed"]), server_url=client.url) as bot,
            ):
                if token:
                    tournament = _play_as_team(client, bot, options["concurrency"])
                elif options["practice"]:
                    _play_practice(client, bot, options)
                else:
                    _play_tournament(client, source, bot, options)
        except BotError as error:
            is_seated = client.ticket and not options["practice"]
            advice = " before its clock runs out, to take up its seat" if is_seated else ""
            next_step = f"Fix it, and run this again{advice}."
            _log_line(f"dealer: {error.format_report(options['name'], next_step)}")
            return 1
        client.retry_timeout = DEFAULT_RETRY_TIMEOUT
        row = runner.fetch_result(client, tournament or "current" if token else None)
        if options["practice"]:
            row |= runner.fetch_review(client, row["name"], MAX_MISTAKE_ROWS)
    if as_json:
        print_json(row)
    else:
        click.echo(runner.format_result(row))
        if options["practice"]:
            click.echo(runner.format_review(row))
    return int(row["reason"] in ("idle", "removed"))


def _play_as_team(client: Client, bot: BotProtocol, concurrency: int) -> str | None:
    """Play until the contest is over, and return the id of the last tournament played."""
    try:
        name = client.get("/v1/me")["name"]
    except Refusal as refusal:
        if refusal.code != "unauthorized":
            raise
        raise DealerError("the server has no team with this --token: ask the host") from None
    _log_line(f"{name} is connected to {client.url}, and plays every tournament of the team.")
    playing: list[str] = []
    last_id = None

    def log_changes(batch: TurnBatch) -> None:
        nonlocal playing, last_id
        if batch.tournaments == playing:
            return
        for tournament in (each for each in playing if each not in batch.tournaments):
            with suppress(Refusal):  # A result that cannot be shown must not stop play.
                row = runner.fetch_result(client, tournament, wait=False)
                _log_line(f"Tournament {tournament}: {runner.format_result(row).splitlines()[0]}")
        for last_id in (each for each in batch.tournaments if each not in playing):
            _log_line(f"{name} is playing in tournament {last_id}.")
        playing = batch.tournaments

    play_matches(client, bot, concurrency, log_changes)
    bot.finish()
    return last_id


def _play_practice(client: Client, bot: BotProtocol, options: dict[str, Any]) -> None:
    arguments = options["table"] | {"code": options["code"]}
    try:
        ticket = client.practice(options["name"], **arguments)
    except Refusal as refusal:
        if refusal.code != "guessable_seed":
            raise
        _log_line("The server is hosted, so --seed seeds only the bot, and the shoes are random.")
        ticket = client.practice(options["name"], **arguments | {"seed": None})
    _log_line(f"{ticket.name} is at a practice table, with {ticket.rules.name} rules.")
    bot.finish(runner.play_game(client, bot.decide, _log_progress))


def _play_tournament(
    client: Client, source: BotSource, bot: BotProtocol, options: dict[str, Any]
) -> None:
    name, tournament = options["name"], options["tournament"]
    identity = source.path if isinstance(source, FileBot | CompiledBot) else source.argument
    owner = f"{client.url} {name} {identity}"
    seat = runner.rejoin_seat(client, owner, tournament, _log_line) if options["rejoin"] else None
    if ticket := client.ticket:
        _log_line(f"{ticket.name} is back in its seat {_describe_table(ticket.table)}.")
    else:
        try:
            ticket = client.join(name, code=options["code"], tournament=tournament)
        except Refusal as refusal:
            raise DealerError(refusal.reason + HINTS_BY_CODE.get(refusal.code, "")) from None
        seat = runner.save_seat(owner, ticket, _log_line)
        _log_line(
            f"{ticket.name} has joined {_describe_table(ticket.table)}, "
            f"with {ticket.rules.name} rules. "
            f"It plays once the host runs `dealer host start --url {client.url}`."
        )
    with closing(seat) if seat else nullcontext():
        try:
            if ticket.table:
                bot.finish(runner.play_game(client, bot.decide, _log_progress))
            else:
                play_matches(client, bot, options["concurrency"])
                bot.finish()
        except KeyboardInterrupt:
            _log_line("Stopped. Run this again before its clock runs out, to take up its seat.")
            raise
        if seat:
            seat.delete()


def _describe_table(table: int) -> str:
    return f"at table {table}" if table else "for many matches"


def _log_progress(view: View) -> None:
    played = view.round - 1
    if "wager" in view.legal and played and played % max(100, view.rounds // 10) == 0:
        _log_line(f"{view.chips:,} chips after {played:,} of {view.rounds:,} rounds")


def _log_retry(cause: str | None, is_team: bool) -> None:
    duration = "until it is stopped" if is_team else "for a few minutes"
    _log_line(f"Trying again {duration}: {cause}." if cause else "The server responds again.")


def _log_line(text: str) -> None:
    click.echo(text, err=True)
