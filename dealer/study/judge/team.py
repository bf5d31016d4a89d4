"""One submission's bot, from its build to its last move."""

import hashlib
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from dealer.bots.building import build_bot
from dealer.bots.client import Client
from dealer.bots.errors import BotError
from dealer.bots.matches import play_matches
from dealer.bots.sources import COMPILERS, INTERPRETERS, CompiledBot
from dealer.bots.transports.base import START_TIMEOUT, BotOptions
from dealer.bots.transports.stdio import (
    STDIO_VARIABLES,
    HostedPythonBot,
    StdioBot,
    get_python_host_argv,
)
from dealer.game.shuffle import create_shuffle
from dealer.game.table import Table
from dealer.game.view import create_view
from dealer.storage.settings import TournamentSettings
from dealer.study.judge.sandbox import Sandbox
from dealer.study.judge.submissions import Submission, copy_submission
from dealer.study.judge.supervisor import Supervisor

TRIAL_MATCH = "0-0"
POLL_WAIT = 2
"""Seconds for each long poll, which is also how long a cancelled run may take to stop."""


class JudgedTeam:
    """A failure of the bot is kept in `error`. `directory` is the team's own, and is new."""

    def __init__(
        self, submission: Submission, directory: Path, sandbox: Sandbox | None, memory_mb: int
    ) -> None:
        self.name = submission.name
        self.error: BotError | None = None
        self.supervisor = Supervisor(memory_mb)
        self._submission = submission
        self._directory = directory
        self._sandbox = sandbox
        self._bot: StdioBot | None = None
        self._resources = ExitStack()
        self._resources.callback(self.supervisor.close)
        self._closing = threading.Lock()

    def start_bot(self, settings: TournamentSettings, timeout: float, seed: str | None) -> None:
        """Build and start the bot, and have it answer one view before any clock runs."""
        # A bot must not learn the seed of the shoes.
        bot_seed = seed and hashlib.sha256(f"bots:{seed}".encode()).hexdigest()
        timeout = timeout or START_TIMEOUT  # Even with no clock, the run must end.
        try:
            bot = self._launch_bot(BotOptions(bot_seed, timeout, self.supervisor.log_descriptor))
            self._bot, self.supervisor.process = self._resources.enter_context(bot), bot.process
            table = Table.create(settings.rules, settings.limits, create_shuffle(""), ["a", "b"])
            bot.decide(create_view(table, table.seats[0], match=TRIAL_MATCH))
            bot.end_match(TRIAL_MATCH)
        except BotError as error:
            self._record_failure(error)

    def play_contest(self, client: Client, concurrency: int, cancelled: threading.Event) -> None:
        """Play until the contest is over, the bot fails, or `cancelled` is set.

        Raises:
            DealerError: The server does not respond.
        """
        assert self._bot
        try:
            play_matches(client, self._bot, concurrency, cancelled=cancelled, wait=POLL_WAIT)
        except BotError as error:
            if not cancelled.is_set():
                self._record_failure(error)

    def cancel(self) -> None:
        """Make a `play_contest` that waits for the bot return."""
        self.supervisor.kill_bot()

    def get_log(self) -> str:
        """Return the error's details, followed by the end of what the bot printed."""
        details = self.error.details if self.error else ()
        return "\n".join([*details, *self.supervisor.get_log().splitlines()])

    def close(self) -> None:
        with self._closing:
            self.supervisor.kill_bot()
            self._resources.close()

    def _record_failure(self, error: BotError) -> None:
        violation = self.supervisor.violation
        self.error = BotError(violation, error.details) if violation else error
        self.close()

    def _launch_bot(self, options: BotOptions) -> StdioBot:
        files, build_directory = self._directory / "files", self._directory / "build"
        build_directory.mkdir(parents=True)
        build_directory.chmod(0o777)  # For the sandbox's uid. The judge's directory is private.
        entry = copy_submission(self._submission, files)
        suffix = entry.suffix.lower()

        def wrap_command(argv: Sequence[str], is_build: bool = False) -> Sequence[str]:
            if not self._sandbox:
                return argv
            return self._sandbox.wrap_command(
                argv,
                files,
                options.get_variables() | STDIO_VARIABLES,
                build_directory=build_directory,
                is_build=is_build,
            )

        if suffix == ".py":
            return HostedPythonBot(wrap_command(get_python_host_argv(entry)), options, files)
        argv: Sequence[str] = [str(entry)]
        if INTERPRETERS.get(suffix) == "node":
            argv = ["node", *argv]
        if suffix in COMPILERS:
            source = CompiledBot(self.name, entry)
            argv = build_bot(source, build_directory, partial(wrap_command, is_build=True)).argv
        return StdioBot(wrap_command(argv), options, files)
