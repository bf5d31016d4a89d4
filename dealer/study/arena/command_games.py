"""The games of HTTP commands. Each has a private server, so that the classic routes work too."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import IO, Any

from msgspec import Struct
from msgspec.structs import asdict

from dealer.bots.errors import BotError, format_seat
from dealer.bots.processes import run_child_process, sleep_unless_cancelled
from dealer.bots.sources import CommandBot
from dealer.bots.transports.base import EXIT_GRACE_SECONDS, START_TIMEOUT, BotOptions
from dealer.bots.transports.http import get_command_variables
from dealer.game.records import Round
from dealer.study.arena.games import Game, GameResult, summarize_game
from dealer.study.arena.output import read_output_tail
from dealer.study.private_server import HostClient, run_private_server
from dealer.tournament.snapshots import TableState, TournamentSummary

CURRENT_TOURNAMENT_PATH = "/v1/tournaments/current"
TABLE_POLL_SECONDS = 0.1

type RoundsCallback = Callable[[int, int], object]
"""Called with a bot's index and the number of rounds that it has played since the last call."""


class _RoundsPage(Struct):
    rounds: list[Round]
    next: str | None


def play_command_games(
    bots: Mapping[int, CommandBot],
    games: Iterable[Game],
    jobs: int | None,
    on_rounds: RoundsCallback,
) -> list[GameResult]:
    """Play each bot's games, up to its first error.

    Args:
        bots: The command bots, by index.
        jobs: The number of cores to use. A game needs two: one for the bot, one for its server.
    """
    pending = ((bot_index, game) for game in games for bot_index in bots)
    failed: set[int] = set()
    results: list[GameResult] = []
    cancelled, lock = threading.Event(), threading.Lock()

    def play_pending_games() -> None:
        while len(failed) < len(bots):
            with lock:
                pairing = next((pairing for pairing in pending if pairing[0] not in failed), None)
            if pairing is None:
                return
            result = _CommandGameRunner(
                bots[pairing[0]], *pairing, cancelled, on_rounds
            ).play_game()
            results.append(result)
            if result.error:
                failed.add(result.bot_index)

    thread_count = max(1, (jobs or os.process_cpu_count() or 1) // 2)
    with ThreadPoolExecutor(thread_count) as pool:
        try:
            for future in [pool.submit(play_pending_games) for _ in range(thread_count)]:
                future.result()
        finally:
            cancelled.set()
    return results


def _get_server_options(game: Game) -> dict[str, Any]:
    """The game's settings are the server's defaults, so that they survive a bot's /reset."""
    settings = game.settings
    options = {"seats": 1, "timeout": settings.timeout, "seed": game.seed}
    return asdict(settings.limits) | options | {"rules": asdict(settings.rules)}


class _CommandGameRunner:
    def __init__(
        self,
        bot: CommandBot,
        bot_index: int,
        game: Game,
        cancelled: threading.Event,
        on_rounds: RoundsCallback,
    ) -> None:
        self._bot = bot
        self._bot_index = bot_index
        self._game = game
        self._cancelled = cancelled
        self._on_rounds = on_rounds
        self._reported_rounds = 0

    def play_game(self) -> GameResult:
        game = self._game
        with (
            tempfile.TemporaryFile() as output,
            run_private_server(_get_server_options(game), self._cancelled) as server,
        ):
            try:
                result = summarize_game(self._bot_index, game, self._run_command(server, output))
            except BotError as error:
                result = GameResult(self._bot_index, game, error=error)
            result.output = read_output_tail(output.fileno())
        return result

    def _run_command(self, server: HostClient, output: IO[bytes]) -> list[Round]:
        env = get_command_variables(server.url, BotOptions(self._game.seed))
        with ExitStack() as stack:
            try:
                process = stack.enter_context(run_child_process(self._bot.argv, env, output))
            except OSError as error:
                raise BotError(f"could not be started: {error.strerror}") from None
            path = self._start_when_joined(server, process)
            self._wait_for_game_end(server, process, path)
            with suppress(subprocess.TimeoutExpired):
                process.wait(EXIT_GRACE_SECONDS)
        return self._fetch_rounds(server, path)

    def _start_when_joined(self, server: HostClient, process: subprocess.Popen[bytes]) -> str:
        """Start the tournament once the bot has joined, and return its path."""
        timeout = max(START_TIMEOUT, self._game.settings.timeout)
        deadline = time.monotonic() + timeout
        advice = ["It must join the server at $DEALER_URL, with POST /v1/players or POST /player."]
        while True:
            status = process.poll()
            summary = server.get(CURRENT_TOURNAMENT_PATH, TournamentSummary)
            if summary.entrants:
                path = f"/v1/tournaments/{summary.id}"
                server.start_tournament(path)
                return path
            if status is not None:
                raise BotError(f"exited with status {status} before it joined", advice)
            if time.monotonic() > deadline:
                raise BotError(f"did not join within {timeout:g} s", advice)
            sleep_unless_cancelled(self._cancelled)

    def _wait_for_game_end(
        self, server: HostClient, process: subprocess.Popen[bytes], path: str
    ) -> None:
        details: list[str] = []
        while True:
            status = process.poll()
            table = server.get(f"{path}/tables/1", TableState)
            seat = table.seats[0]
            if seat.out == "idle":
                timeout = self._game.settings.timeout
                raise BotError(f"made no legal move for {timeout:g} s (--timeout)", details)
            self._report_progress(table.round - (table.phase != "over"))
            if table.phase == "over":
                return
            details = [
                format_seat(table.round, seat.chips, seat.hands, seat.active_hand, table.dealer)
            ]
            if status is not None:
                raise BotError(f"exited with status {status} before its game was over", details)
            sleep_unless_cancelled(self._cancelled, TABLE_POLL_SECONDS)

    def _report_progress(self, rounds: int) -> None:
        self._on_rounds(self._bot_index, rounds - self._reported_rounds)
        self._reported_rounds = rounds

    def _fetch_rounds(self, server: HostClient, path: str) -> list[Round]:
        records: list[Round] = []
        next_path: str | None = f"{path}/rounds?table=1&limit=1000"
        while next_path:
            page = server.get(next_path, _RoundsPage)
            records += page.rounds
            next_path = page.next
        if len(records) < self._game.settings.rounds:
            raise BotError(f"ended its own game after {len(records)} rounds, by calling /reset")
        return records
