"""The `study` function: it validates its arguments, and returns their results."""

import math
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from dealer.errors import DealerError
from dealer.files import resolve_builtin
from dealer.game.rules import Rules
from dealer.odds.counting import CountSource, parse_system
from dealer.odds.ramp import RampSource, parse_ramp
from dealer.study.progress import ProgressCallback
from dealer.study.simulation.results import Result
from dealer.study.validation import validate_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

type FilePath = str | PathLike[str]

BUILT_IN_STRATEGIES = ("mimic", "hit-stand", "doubles", "soft", "basic", "hi-lo")
DEFAULT_ROUNDS = 20_000_000
DEFAULT_SESSION_ROUNDS = 1000
DEFAULT_SPREAD = "1-10"
MAX_ROUNDS = 10**13
MAX_SESSION_ROUNDS = 10**7


@dataclass(frozen=True, repr=False)
class Study(Sequence[Result]):
    """A result for each strategy, count, indices, ramp, rules, decks and penetration, in order."""

    results: tuple[Result, ...]
    stopped: str | None = None
    """Why these are only the results so far, if they are."""

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | Sequence[Result]:
        return self.results[index]

    def __len__(self) -> int:
        return len(self.results)

    def __repr__(self) -> str:
        from dealer.study.simulation.report import format_tables

        return format_tables(self.results) + (
            f"\nStopped early: {self.stopped}" if self.stopped else ""
        )

    def rows(self) -> list[dict[str, Any]]:
        """Flat rows, as in the CSV file and as `pandas.DataFrame` takes them."""
        from dealer.study.simulation.report import flatten_result

        return [flatten_result(result) for result in self]

    def write_csv(self, file: FilePath) -> None:
        from dealer.study.simulation.report import write_csv

        write_csv(self.results, Path(file))

    def plot(self, file: FilePath | None = None) -> Figure:
        """The plots that suit this study, as a matplotlib figure, saved if a file is given."""
        from dealer.study.simulation.plots import draw_figure

        return draw_figure(self.results, None if file is None else Path(file))


def study(
    strategies: FilePath | Iterable[FilePath] | None = None,
    rules: Rules | FilePath | Iterable[Rules | FilePath] = "vegas",
    *,
    rounds: int | float | None = None,
    sessions: int | None = None,
    bankroll: float | None = None,
    decks: int | Iterable[int] = (),
    penetration: float | Iterable[float] = (),
    count: CountSource | Iterable[CountSource] = (),
    indices: FilePath | Iterable[FilePath] = (),
    ramp: RampSource | Iterable[RampSource] = (),
    optimal_ramp: bool = False,
    spread: int | str | Sequence[int] = DEFAULT_SPREAD,
    seed: str | int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: ProgressCallback | None = None,
) -> Study:
    """Simulate each strategy under each variant of the rules. Ctrl-C returns partial results.

    Args:
        strategies: Names of built-in strategies, or paths of charts. Defaults to all built-in
            strategies or, with `count`, `indices` or `optimal_ramp`, to `basic`.
        rules: A `Rules`, a preset's name, the path of a TOML file, or several of these.
        rounds: Rounds for each strategy or, with `sessions`, for each session.
        bankroll: The loss, in units, at which a player is ruined. A session's defaults to 100.
        decks: Deck counts to sweep.
        penetration: Fractions of the shoe to sweep.
        count: A counting system's name or ten tags, or several of these.
        indices: `derived`, `none`, the path of an index file, or several of these.
        ramp: Units to wager at a count of 0 or less, 1, 2 and so on, or several such ramps.
        optimal_ramp: Also play the best ramp for `spread` and `bankroll`.
        spread: The optimal ramp's smallest and largest wagers.
        jobs: The number of local cores to use. Defaults to all.
        cluster: The address of a Dask scheduler.
        progress: Called with the number of rounds completed and the total.

    Raises:
        DealerError: An argument is invalid, or the workers are lost before any result.
    """
    from dealer.study.simulation import cases
    from dealer.study.simulation.optimal_ramp import parse_spread
    from dealer.study.simulation.runner import CaseRunner
    from dealer.study.simulation.strategies import load_strategies

    rounds, sessions = _validate_size(rounds, sessions)
    if bankroll is not None and not 0 < bankroll < math.inf:
        raise DealerError(f"bankroll must be a finite number above 0, got {bankroll}")
    seed = secrets.token_hex(4) if seed is None else str(seed)
    # Under an ASCII locale, an argument's bytes arrive as surrogates, which CSV and JSON lack.
    seed = seed.encode(errors="surrogateescape").decode(errors="backslashreplace")
    systems = _to_unique_list(map(parse_system, _to_vectors(count)))
    index_sources = cases.load_indices(_to_unique_list(indices))
    ramps = _to_unique_list(map(parse_ramp, _to_vectors(ramp)))
    if strategies is None:
        strategies = "basic" if systems or index_sources or optimal_ramp else BUILT_IN_STRATEGIES
    study_cases = cases.expand_cases(
        load_strategies(_to_unique_list(map(resolve_strategy, _to_list(strategies)))),
        cases.expand_counting(systems, index_sources, ramps, optimal_ramp),
        cases.expand_rules(
            cases.load_named_rules(_to_unique_list(rules)),
            _to_unique_list(decks),
            _to_unique_list(penetration),
        ),
    )
    runner = CaseRunner(seed, bankroll, jobs, cluster, progress)
    results = runner.run_cases(study_cases, rounds, sessions, parse_spread(spread))
    return Study(results, runner.stopped)


def resolve_strategy(source: FilePath) -> FilePath:
    """Return a built-in strategy's name in lower case, and a file's path unchanged."""
    return (
        (resolve_builtin(source, BUILT_IN_STRATEGIES) or source)
        if isinstance(source, str)
        else source
    )


def _to_unique_list(value: Any) -> list[Any]:
    return list(dict.fromkeys(_to_list(value)))


def _to_list(value: Any) -> list[Any]:
    """One value or several, with NumPy's numbers as Python's."""
    value = value.tolist() if hasattr(value, "tolist") else value
    is_iterable = isinstance(value, Iterable) and not isinstance(value, str)
    return list(value) if is_iterable else [value]


def _to_vectors(value: Any) -> list[Any]:
    """One value or several, where a list of numbers is one value."""
    items = _to_list(value)
    return [items] if any(isinstance(item, Real) for item in items) else items


def _validate_size(rounds: int | float | None, sessions: int | None) -> tuple[int, int | None]:
    if sessions is None:
        return validate_count(
            "rounds", DEFAULT_ROUNDS if rounds is None else rounds, MAX_ROUNDS
        ), None
    rounds = DEFAULT_SESSION_ROUNDS if rounds is None else rounds
    rounds = validate_count("the rounds in each session", rounds, MAX_SESSION_ROUNDS)
    return rounds, validate_count("sessions", sessions, MAX_ROUNDS // rounds)
