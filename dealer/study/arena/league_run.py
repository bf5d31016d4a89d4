"""The `league` function: plays a server's league, with no server."""

from collections.abc import Iterable

from dealer.bots.api import DEFAULT_CONCURRENCY, MAX_CONCURRENCY
from dealer.errors import DealerError
from dealer.execution.chunks import INTERRUPTED
from dealer.execution.executor import WorkersLostError
from dealer.game.rules import Rules
from dealer.study.arena.entries import Entries
from dealer.study.arena.league_scheduler import LeagueScheduler
from dealer.study.arena.results import League
from dealer.study.arena.run import BotArgument, encode_rules, list_arguments, resolve_seed
from dealer.study.arena.workers import Workers
from dealer.study.progress import ProgressCallback
from dealer.study.validation import validate_count
from dealer.tournament.options import TournamentOptions
from dealer.tournament.schedule import LeagueSchedule


def league(
    bots: Iterable[BotArgument],
    rules: Rules | str = "challenge",
    *,
    matches: int | None = None,
    rounds: int | None = None,
    seats: int | None = None,
    chips: int | None = None,
    min_wager: int | None = None,
    max_wager: int | None = None,
    timeout: float | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    seed: str | int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    debug: bool = False,
    replay: int | None = None,
    progress: ProgressCallback | None = None,
) -> League:
    """Play the matches of a server's league whose entrants joined in the order of `bots`.

    An option that is None has a league's default. The others are as in `arena`.

    Args:
        matches: The number of matches for each bot.
        rounds: The number of rounds in each match.
        concurrency: The most matches that one process of a bot plays at once.
        replay: Play only the match with this number.
        progress: Called with the number of matches completed and the total.

    Raises:
        DealerError: An argument is invalid, or the workers are lost before any match finishes.
    """
    arguments, seed = list_arguments(bots), resolve_seed(seed)
    if len(arguments) < 2:
        raise DealerError("a league needs at least two bots: add an opponent, such as chaser")
    concurrency = validate_count("concurrency", concurrency, MAX_CONCURRENCY)
    options = {
        "format": "league",
        "rules": encode_rules(rules),
        "matches": matches,
        "rounds": rounds,
        "seats": seats,
        "chips": chips,
        "minWager": min_wager,
        "maxWager": max_wager,
        "timeout": timeout,
    }
    changes = {key: value for key, value in options.items() if value is not None}
    settings = TournamentOptions().apply_changes(changes).resolve_settings()
    schedule = LeagueSchedule(seed, len(arguments), settings.seats, settings.matches)
    numbers: Iterable[int] = range(1, schedule.match_count + 1)
    if replay is not None:
        numbers = [validate_count("replay", replay, schedule.match_count)]
    workers = Workers(jobs, cluster, debug)
    entries = Entries(arguments, workers, seed, settings.rounds)
    scheduler = LeagueScheduler(entries, settings, schedule, numbers, seed, concurrency, progress)
    stopped = workers.run_tasks(scheduler, scheduler.add_result, 0)
    if stopped not in (None, INTERRUPTED) and not scheduler.results:
        raise WorkersLostError(stopped)
    return League(
        scheduler.rank_bots(), entries.get_failures(), settings, stopped, seed, scheduler.results
    )
