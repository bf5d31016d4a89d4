"""`dealer demo`: a contest of house bots, on a temporary journal."""

import os
import secrets
import sys
import tempfile
import threading
import webbrowser
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dealer.bots.house import HOUSE_BOT_NAMES
from dealer.cli.tournament_options import add_tournament_options, get_option_changes
from dealer.errors import DealerError
from dealer.server.config import ServerConfig
from dealer.tournament.contest_plan import ContestPlan
from dealer.tournament.options import TournamentOptions
from dealer.web.config import is_loopback

if TYPE_CHECKING:
    from dealer.web.state import AppState

DEMO = TournamentOptions(
    title="House bots",
    min_wager=20,
    pace=0.2,
    allow_advice=True,
    bots=(*HOUSE_BOT_NAMES, *HOUSE_BOT_NAMES),
)
MATCH_ROUNDS = 8
STAGES: tuple[dict[str, Any], ...] = (
    {"title": "Qualifying", "format": "league", "matches": 16},
    {"title": "Final", "format": "league", "matches": 24, "top": 4},
)
SINGLE_TOURNAMENT_KEYS = {"format", "top", "from", "startAt", "endAt"}


@click.command()
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    envvar=["DEALER_PORT", "PORT"],
    help="The port; 0 picks a free one.",
)
@click.option("--browser/--no-browser", default=True, help="Open the leaderboard in a browser.")
@partial(add_tournament_options, defaults=DEMO)
def command(host: str, port: int, browser: bool, **options: Any) -> None:
    """Watch house bots play a small contest, or with --format one tournament. Nothing is kept."""
    from dealer.server.serve import run_server

    changes, contest = get_option_changes(options), None
    demo_options = DEMO.apply_changes(changes)
    if SINGLE_TOURNAMENT_KEYS.isdisjoint(changes):
        shared = {key: value for key, value in changes.items() if key not in ("title", "bots")}
        stages = (demo_options.derive({"rounds": MATCH_ROUNDS} | each | shared) for each in STAGES)
        contest = ContestPlan(demo_options.title, tuple(stages))
    if not demo_options.bots:
        raise DealerError("a demo needs house bots: name some with --bots")
    with tempfile.TemporaryDirectory(
        prefix="dealer-demo-", ignore_cleanup_errors=True
    ) as directory:
        config = ServerConfig(
            host=host,
            port=port,
            hosted=not is_loopback(host),
            db=Path(directory, "demo.sqlite"),
            host_token=secrets.token_urlsafe(24),
            options=demo_options,
            contest=contest,
            on_ready=partial(_start_demo, browser=browser),
        )
        run_server(config)


def _start_demo(state: AppState, browser: bool) -> str:
    url = state.config.url
    if state.service.spectators.get_summary("current").state == "open":
        state.service.host.change_state("current", "start")
    if browser and _has_desktop():
        # Some browsers' commands do not return until their window closes.
        threading.Thread(target=webbrowser.open, args=(f"{url}/",), daemon=True).start()
    return (
        f"dealer is listening on {url} (demo). Ctrl-C stops it.\n"
        f"  Watch        {url}/\n"
        f"  Play         {url}/play\n"
        f"  Host sign-in {url}/host#token={state.host_token}\n"
        "  Journal      temporary\n"
        "On a new install, the bots wait while the solver is compiled."
    )


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, variables))
