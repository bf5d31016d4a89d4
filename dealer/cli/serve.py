"""`dealer serve`: run the server."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any
from wsgiref.types import WSGIApplication

import click

from dealer.cli.config import ContestCommand, add_option_sources
from dealer.cli.tournament_options import add_tournament_options, get_option_changes
from dealer.errors import DealerError
from dealer.server.config import ServerConfig
from dealer.tournament.options import TournamentOptions
from dealer.web.config import DEFAULT_PORT, is_loopback, parse_proxy_network
from dealer.web.cors import normalize_origin

if TYPE_CHECKING:
    from flask import Flask


def _add_address_options(function: Callable[..., Any]) -> Callable[..., Any]:
    host = click.option("--host", default="127.0.0.1", help="The address to listen on.")
    port = click.option(
        "--port",
        type=click.IntRange(0, 65535),
        default=DEFAULT_PORT,
        envvar=["DEALER_PORT", "PORT"],
        help="The port; 0 picks a free one.",
    )
    return host(port(function))


@click.command(cls=ContestCommand)
@_add_address_options
@click.option("--hosted", is_flag=True, help="Use hosted mode on loopback too.")
@click.option(
    "--db",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The journal.  [default: one file a port, in your data directory]",
)
@click.option("--resume", is_flag=True, help="Resume the last tournament.")
@click.option(
    "--cors-origin",
    metavar="ORIGIN",
    multiple=True,
    help="Let pages from this origin, such as http://localhost:3000, call the API. Repeatable.",
)
@click.option(
    "--trusted-proxy",
    metavar="ADDRESS",
    multiple=True,
    help="Believe X-Forwarded-For from this IP address or network. Repeatable.",
)
@click.option(
    "--ready-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Once ready, write the URL and the host token to this JSON file.",
)
@add_tournament_options
def command(**_: Any) -> None:
    """Start the server."""
    from dealer.server.serve import run_server

    run_server(_create_config(click.get_current_context()))


def _create_config(context: click.Context) -> ServerConfig:
    options = context.params
    changes = get_option_changes(options)
    create_defaults = (
        TournamentOptions().apply_changes
        if "stages" in context.meta
        else TournamentOptions().derive
    )
    defaults = create_defaults(changes)
    contest = None
    if "stages" in context.meta:  # The import adds 6 MB to gunicorn's arbiter.
        from dealer.cli.stages import read_contest_plan

        contest = read_contest_plan(context, defaults)
    token = os.environ.get("DEALER_HOST_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise DealerError("DEALER_HOST_TOKEN must be plain ASCII, since it goes in a header")
    return ServerConfig(
        host=options["host"],
        port=options["port"],
        hosted=bool(options["hosted"] or token or not is_loopback(options["host"])),
        db=options["db"],
        resume=bool(options["resume"]),
        cors_origins=tuple(map(normalize_origin, _split_values(options["cors_origin"]))),
        trusted_proxies=tuple(map(parse_proxy_network, _split_values(options["trusted_proxy"]))),
        ready_file=options["ready_file"],
        host_token=token or None,
        options=defaults,
        contest=contest,
    )


def _split_values(values: tuple[str, ...]) -> list[str]:
    return " ".join(values).replace(",", " ").split()


def create_wsgi_application() -> WSGIApplication:
    """A hosted server, with the options of `dealer serve` taken from its variables."""
    from dealer.server.launch import DeferredApplication, launch_app

    def create_app() -> Flask:
        try:
            context = add_option_sources(command).make_context("serve", ["--hosted"])
        except click.ClickException as error:
            raise DealerError(error.format_message()) from None
        return launch_app(_create_config(context))

    may_fork = not {"gunicorn.arbiter", "uwsgi"}.isdisjoint(sys.modules)
    return DeferredApplication(create_app) if may_fork else create_app()
