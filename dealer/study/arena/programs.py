"""What a worker keeps between the tasks of its run: built programs, and running bots."""

import os
import tempfile
from contextlib import ExitStack
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from dealer.bots.building import build_bot
from dealer.bots.launcher import open_bot
from dealer.bots.processes import create_temporary_directory
from dealer.bots.sources import BotSource, CompiledBot, FileBot
from dealer.bots.transports.base import BotOptions, BotProtocol
from dealer.study.arena.bundle import Bundle, extract_bundle
from dealer.study.arena.output import read_output_tail


class Contestant(Struct, frozen=True):
    """A bot of the run. `index` is its index in the arena's arguments."""

    index: int
    source: BotSource
    bundle: Bundle | None = None
    """Its files, for a worker on another machine."""
    is_debugged: bool = False
    """It runs in the user's own process, with no timeout and its output left alone."""


_resources = ExitStack()
_prepared_sources: dict[int, BotSource] = {}
_running_bots: dict[int, BotProtocol] = {}
_logs: dict[int, IO[bytes]] = {}


def prepare_source(contestant: Contestant) -> BotSource:
    """Return the bot as this machine can run it: extracted from its bundle, and built.

    Raises:
        BotError: It fails to build.
    """
    if contestant.index not in _prepared_sources:
        source = contestant.source
        if isinstance(source, FileBot | CompiledBot):
            source = _resources.enter_context(extract_bundle(source, contestant.bundle))
        if isinstance(source, CompiledBot):
            directory = _resources.enter_context(create_temporary_directory("dealer-build-"))
            source = build_bot(source, directory)
        _prepared_sources[contestant.index] = source
    return _prepared_sources[contestant.index]


def get_running_bot(contestant: Contestant, options: BotOptions) -> BotProtocol:
    """Return the bot, which is started on first use. A Python file gets its own process.

    Raises:
        BotError: It cannot be built or started.
    """
    index = contestant.index
    if index not in _running_bots:
        source = prepare_source(contestant)
        if not contestant.is_debugged:
            _logs[index] = _resources.enter_context(tempfile.TemporaryFile("a+b"))  # noqa: SIM115
            options = replace(options, log=_logs[index])
        opened = open_bot(source, options, isolate=not contestant.is_debugged)
        _running_bots[index] = _resources.enter_context(opened)
    return _running_bots[index]


def drain_logs() -> dict[int, str]:
    """Return what each running bot has printed since the last call, by index."""
    output = {index: read_output_tail(log.fileno()) for index, log in _logs.items()}
    for log in _logs.values():
        os.ftruncate(log.fileno(), 0)
    return output


def close_programs() -> None:
    for cache in (_prepared_sources, _running_bots, _logs):
        cache.clear()
    _resources.close()
