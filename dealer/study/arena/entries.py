"""The bots of a run: their names, their files, and their failures."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from dealer.bots.errors import BotError
from dealer.bots.sources import BotSource, CompiledBot, FileBot, HouseBot, resolve_bot
from dealer.study.arena.bundle import create_bundle
from dealer.study.arena.programs import Contestant
from dealer.study.arena.results import Failure
from dealer.study.arena.workers import Workers
from dealer.tournament.names import get_name_key, make_unique_name


class Entries:
    """Resolves `arguments`. A file that cannot be a bot fails at once, and the others play.

    Args:
        seed: With `rounds`, reproduces a failure that comes before any game.

    Raises:
        DealerError: An argument names no bot.
    """

    def __init__(self, arguments: Sequence[str], workers: Workers, seed: str, rounds: int) -> None:
        self.arguments = arguments
        self.failures: dict[int, Failure] = {}
        sources: dict[int, BotSource] = {}
        errors: dict[int, BotError] = {}
        for index, argument in enumerate(arguments):
            try:
                sources[index] = resolve_bot(argument)
            except BotError as error:
                errors[index] = error
        stems = {
            argument: sources[index].name if index in sources else Path(argument).stem
            for index, argument in enumerate(arguments)
        }
        self.names = _assign_names(arguments, stems)
        debugged_index = _choose_debugged_bot(sources) if workers.debug else None
        self.contestants = {
            index: Contestant(
                index,
                source,
                create_bundle(source)
                if workers.cluster and isinstance(source, FileBot | CompiledBot)
                else None,
                index == debugged_index,
            )
            for index, source in sources.items()
        }
        """The bots that have not failed, by index."""
        for index, load_error in errors.items():
            self.add_failure(index, load_error, seed, rounds)

    def add_failure(
        self, index: int, error: BotError, seed: str, rounds: int, match: int | None = None
    ) -> None:
        """Take a bot out of the run. Only its first error is kept."""
        self.contestants.pop(index, None)
        failure = Failure(self.names[index], self.arguments[index], error, seed, rounds, match)
        self.failures.setdefault(index, failure)

    def get_failures(self) -> tuple[Failure, ...]:
        return tuple(self.failures[index] for index in sorted(self.failures))

    def print_output(self, index: int, output: str) -> None:
        """Write what a bot printed to standard error, under its name if there are several."""
        label = f"{self.names[index]}: " if len(self.names) > 1 else ""
        sys.stderr.write("".join(f"{label}{line}\n" for line in output.splitlines()))


def _choose_debugged_bot(sources: dict[int, BotSource]) -> int | None:
    """Return the index of the first bot that is not a house bot."""
    return next((i for i, source in sources.items() if not isinstance(source, HouseBot)), None)


def _assign_names(arguments: Sequence[str], stems: dict[str, str]) -> list[str]:
    """Name each bot by its stem, or by its argument if stems collide. Copies are numbered."""
    stem_counts = Counter(stems.values())
    names: dict[str, str] = {}
    copies: Counter[str] = Counter()
    for argument in arguments:
        name = stems[argument] if stem_counts[stems[argument]] == 1 else argument
        name = make_unique_name(name if name.isprintable() else ascii(name), names, copies)
        names[get_name_key(name)] = name
    return list(names.values())
