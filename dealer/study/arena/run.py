"""The `arena` function: validates its arguments and runs the games."""

import os
import secrets
from collections.abc import Iterable

import msgspec

from dealer.bots.sources import FileBot
from dealer.errors import DealerError
from dealer.execution.chunks import INTERRUPTED
from dealer.execution.executor import WorkersLostError
from dealer.files import load_rules
from dealer.game.rules import Rules, TableLimits
from dealer.study.arena.entries import Entries
from dealer.study.arena.games import Game
from dealer.study.arena.results import Arena
from dealer.study.arena.scheduler import TaskScheduler
from dealer.study.arena.workers import Workers
from dealer.study.progress import ProgressCallback
from dealer.study.validation import validate_count
from dealer.tournament.options import TournamentOptions

MAX_BOTS = 64
MAX_ROUNDS = 10**10
MAX_LENGTH = 100_000
MAX_SEED_LENGTH = 160
_DEFAULT_LIMITS = TableLimits()

type BotArgument = str | os.PathLike[str]


def arena(
    bots: BotArgument | Iterable[BotArgument],
    rules: Rules | str = "challenge",
    *,
    rounds: int = _DEFAULT_LIMITS.rounds,
    length: int = _DEFAULT_LIMITS.rounds,
    chips: int = _DEFAULT_LIMITS.chips,
    min_wager: int = _DEFAULT_LIMITS.min_wager,
    max_wager: int | None = None,
    timeout: float = TournamentOptions().timeout,
    seed: str | int | None = None,
    grade: bool = True,
    jobs: int | None = None,
    cluster: str | None = None,
    debug: bool = False,
    replay: int | None = None,
    progress: ProgressCallback | None = None,
) -> Arena:
    """Play each bot alone on the same shoes, and compare them.

    What bots print goes to standard error. Ctrl-C returns the games that every bot has finished.

    Args:
        bots: House bot names, file paths or commands.
        rules: A `Rules`, a preset's name, or the path of a TOML file.
        rounds: The total number of rounds for each bot.
        length: The number of rounds in each game.
        timeout: Seconds for each decision, or 0 for no limit.
        grade: Whether to compute skill and mistakes, which takes most of the time.
        jobs: The number of local cores to use. Defaults to all.
        cluster: The address of a Dask scheduler.
        debug: Run the first bot that is not a house bot in this process, with no timeout.
        replay: Play only the first game, ungraded, and return the record of this round.
        progress: Called with the number of rounds completed and the total.

    Raises:
        DealerError: An argument is invalid, or the workers are lost before any game finishes.
    """
    arguments, seed = list_arguments(bots), resolve_seed(seed)
    rounds, length = (
        validate_count("rounds", rounds, MAX_ROUNDS),
        validate_count("length", length, MAX_LENGTH),
    )
    if replay is not None:
        rounds, grade = min(rounds, length), False
        replay = validate_count("replay", replay, rounds)
    changes = {
        "rules": encode_rules(rules),
        "rounds": min(length, rounds),
        "chips": chips,
        "minWager": min_wager,
        "maxWager": max_wager,
        "timeout": timeout,
        "rebuy": "broke",
    }
    settings = TournamentOptions(seats=1).apply_changes(changes).resolve_settings()
    workers = Workers(jobs, cluster, debug)
    entries = Entries(arguments, workers, seed, settings.rounds)
    scheduler = TaskScheduler(entries, Game(1, seed, settings, grade, replay), rounds, progress)
    scheduler.play_command_games(jobs)
    file_count = sum(isinstance(each.source, FileBot) for each in entries.contestants.values())
    stopped = workers.run_tasks(scheduler, scheduler.add_result, file_count)
    if stopped not in (None, INTERRUPTED) and not scheduler.aggregator.game_count:
        raise WorkersLostError(stopped)
    return Arena(
        tuple(scheduler.aggregator.compute_results(settings, seed)),
        entries.get_failures(),
        settings,
        stopped,
        scheduler.examples.examples_by_name,
        dict(zip(entries.names, arguments, strict=True)),
        scheduler.replays,
    )


def list_arguments(bots: BotArgument | Iterable[BotArgument]) -> list[str]:
    """Return `bots` as strings, or raise `DealerError` if there are none or too many."""
    arguments = [bots] if isinstance(bots, str | os.PathLike) else list(bots)
    validate_count("the number of bots", len(arguments), MAX_BOTS)
    return [os.fspath(argument) for argument in arguments]


def resolve_seed(seed: str | int | None) -> str:
    """Return `seed` or a random one, or raise `DealerError` if it is invalid."""
    seed = secrets.token_hex(4) if seed is None else str(seed)
    if not (1 <= len(seed) <= MAX_SEED_LENGTH and seed.isprintable()):
        raise DealerError(f"seed must be 1 to {MAX_SEED_LENGTH} printable characters, got {seed!r}")
    return seed


def encode_rules(rules: Rules | str) -> object:
    """Return `rules` as in JSON, or raise `DealerError` if they cannot be loaded."""
    return msgspec.to_builtins(rules if isinstance(rules, Rules) else load_rules(rules))
