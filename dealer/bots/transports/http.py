"""The HTTP transport: a command joins a relay on loopback, and takes its turns from there."""

import math
import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from dealer.bots.errors import BotError
from dealer.bots.processes import describe_exit, run_child_process
from dealer.bots.transports.base import EXIT_GRACE_SECONDS, BotOptions, BotProtocol, Decision
from dealer.bots.transports.relay import Relay
from dealer.execution.environment import FIXED_HASH_SEED
from dealer.game.view import View

_EXIT_POLL_SECONDS = 0.1
_STANDARD_ERROR = 2
_JOIN_ADVICE = "It must join at $DEALER_URL with POST /v1/players, and play through /v1."


def get_proxy_exemption(url: str) -> dict[str, str]:
    """Return the variables that exempt a server on this machine from a command's proxy."""
    exempt_hosts = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if exempt_hosts == "*":
        return {}
    value = ",".join(filter(None, [exempt_hosts, urlsplit(url).hostname]))
    return {"no_proxy": value, "NO_PROXY": value}


def get_command_variables(url: str, options: BotOptions) -> dict[str, str]:
    """Return the environment of a command that plays at `url`, on this machine."""
    variables = {"DEALER_URL": url, "PYTHONUNBUFFERED": "1"} | FIXED_HASH_SEED
    return variables | get_proxy_exemption(url) | options.get_variables()


class HttpBot(BotProtocol):
    """Starts `argv` with the first view, whose rules the command is given when it joins.

    Args:
        server_url: Where the relay redirects the routes that it does not serve.
    """

    def __init__(
        self, argv: Sequence[str], options: BotOptions, server_url: str | None = None
    ) -> None:
        super().__init__(options)
        self._argv = argv
        self._server_url = server_url
        self._running: tuple[Relay, subprocess.Popen[bytes]] | None = None

    def send_views(self, views: Sequence[View]) -> None:
        if views:
            super().send_views(views)
            self._running = self._running or self._start_command(views[0])
            self._running[0].offer_views(views)

    def receive_moves(self, max_wait: float = math.inf) -> list[Decision]:
        decisions: list[Decision] = []
        now = answered_at = time.monotonic()
        return_at = now + max_wait
        while self._running and self.pending and not (decisions and now >= return_at):
            relay, process = self._running
            status, timeout = process.poll(), self._get_timeout()
            wait = min(_EXIT_POLL_SECONDS, return_at - now if decisions else math.inf)
            received, now = relay.take_decisions(wait), time.monotonic()
            for decision in received:
                self.pending.remove(decision[0])
                answered_at, self._has_answered = now, True
            decisions += received
            advice = () if self._has_answered else (_JOIN_ADVICE,)
            if status is not None and not received:
                raise self._create_error(describe_exit(status), *advice)
            if now - answered_at >= timeout:
                raise self._create_error(f"took more than {timeout:g} s (--timeout)", *advice)
        return decisions

    def _start_command(self, view: View) -> tuple[Relay, subprocess.Popen[bytes]]:
        relay = self._resources.enter_context(Relay(view, self._server_url))
        env = get_command_variables(relay.url, self.options)
        log = _STANDARD_ERROR if self.options.log is None else self.options.log
        try:
            process = self._resources.enter_context(run_child_process(self._argv, env, log))
        except OSError as error:
            raise BotError(f"could not be started: {error.strerror}") from None
        return relay, process

    def end_match(self, match: str) -> None:
        if self._running:
            self._running[0].end_match(match)

    def finish(self, view: View | None = None) -> None:
        if self._running:
            relay, process = self._running
            relay.finish(view)
            with suppress(subprocess.TimeoutExpired):
                process.wait(EXIT_GRACE_SECONDS)
