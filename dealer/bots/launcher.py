"""Starts any bot on the transport that its source needs."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from dealer.bots.building import build_bot
from dealer.bots.house import load_solver
from dealer.bots.loading import imports_solver
from dealer.bots.processes import create_temporary_directory
from dealer.bots.sources import BotSource, CommandBot, CompiledBot, FileBot, StdioCommand
from dealer.bots.transports.base import BotOptions, BotProtocol
from dealer.bots.transports.in_process import InProcessBot
from dealer.bots.transports.stdio import HostedPythonBot, StdioBot, get_python_host_argv


@contextmanager
def open_bot(
    source: BotSource,
    options: BotOptions = BotOptions(),  # noqa: B008
    *,
    isolate: bool = False,
    server_url: str | None = None,
) -> Iterator[BotProtocol]:
    """Build and start a bot. On exit it is closed, with every process that it started.

    Args:
        isolate: Run a Python file in a process of its own.
        server_url: The server that a command is redirected to, for routes other than turns.

    Raises:
        BotError: The bot cannot be built, loaded or started.
    """
    with ExitStack() as stack:
        if isinstance(source, CompiledBot):
            directory = stack.enter_context(create_temporary_directory("dealer-build-"))
            source = build_bot(source, directory)
        bot: BotProtocol
        if isinstance(source, StdioCommand):
            bot = StdioBot(source.argv, options)
        elif isinstance(source, CommandBot):
            from dealer.bots.transports.http import HttpBot

            bot = HttpBot(source.argv, options, server_url)
        elif isinstance(source, FileBot) and isolate:
            bot = HostedPythonBot(get_python_host_argv(source.path), options)
        else:
            bot = InProcessBot(source, options)
        stack.enter_context(bot)
        if isinstance(source, FileBot) and not isolate and imports_solver(source):
            load_solver(edge=True)  # Before any decision is timed.
        yield bot
