"""The cases of a study: each combination of a strategy, a way of counting and rules."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from os import PathLike
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from dealer.errors import DealerError
from dealer.files import load_rules, resolve_builtin
from dealer.game.rules import PRESETS, Rules
from dealer.odds.counting import HI_LO, CountingSystem
from dealer.odds.derive_indices import derive_indices, get_default_plays
from dealer.odds.indices import INSURANCE, IndexPlay, apply_indices, list_level_counts
from dealer.odds.ramp import FLAT_RAMP, Ramp, create_default_ramp
from dealer.study.simulation.chunk import SimulationTables, build_tables
from dealer.study.simulation.kernel import StateMachine
from dealer.study.simulation.names import format_file_name, make_names_unique
from dealer.study.simulation.reading.index_file import IndexFile, read_indices
from dealer.study.simulation.state_machine import build_state_machine
from dealer.study.simulation.strategies import ChartFactory, Strategy

type FilePath = str | PathLike[str]

MAX_CASES = 500
DERIVED, NO_INDICES = "derived", "none"


class NamedRules(Struct, frozen=True):
    name: str
    rules: Rules


class Indices(Struct, frozen=True):
    """A source of index plays: a file, `DERIVED` or `NO_INDICES`."""

    name: str
    file: IndexFile | None = None

    def list_plays(self, rules: Rules, system: CountingSystem) -> tuple[IndexPlay, ...]:
        if self.name == DERIVED and not self.file:
            return derive_indices(rules, system)
        plays = self.file.plays if self.file else ()
        has_insurance = any(play.hand == INSURANCE for play in plays)
        return plays if has_insurance else plays + get_default_plays(rules, system)


class Counting(Struct, frozen=True):
    """How a player uses the count."""

    system: CountingSystem
    indices: Indices
    ramp: Ramp | None = None
    """None for the system's default."""
    is_optimal: bool = False
    """Whether the study fits the ramp."""

    @property
    def ramp_name(self) -> str:
        return "optimal" if self.is_optimal else str(self.ramp or "default")


class Case(Struct, frozen=True):
    strategy: Strategy
    rules_name: str
    rules: Rules
    counting: Counting | None
    """None for a player who wagers one unit and never insures."""

    @property
    def system(self) -> CountingSystem:
        return self.counting.system if self.counting else HI_LO

    @property
    def ramp(self) -> Ramp:
        if not self.counting:
            return FLAT_RAMP
        return self.counting.ramp or create_default_ramp(self.system, self.rules)


def load_named_rules(sources: Sequence[Rules | FilePath]) -> list[NamedRules]:
    """Load presets and TOML files. Rules that are no preset but for the shoe are `custom`.

    Raises:
        DealerError: A source is neither a preset nor a valid rules file.
    """
    loaded = [
        source if isinstance(source, Rules) else load_rules(str(source)) for source in sources
    ]

    def get_name(source: Rules | FilePath, rules: Rules) -> str:
        if not isinstance(source, Rules):
            return resolve_builtin(str(source), PRESETS) or format_file_name(Path(source))
        shoe = {"decks": rules.decks, "penetration": rules.penetration}
        matches = (name for name, preset in PRESETS.items() if replace(preset, **shoe) == rules)
        return next(matches, "custom")

    names = make_names_unique(map(get_name, sources, loaded, strict=True))
    return list(map(NamedRules, names, loaded, strict=True))


def load_indices(sources: Sequence[FilePath]) -> list[Indices]:
    """Load `derived`, `none` and index files.

    Raises:
        DealerError: A source is neither of those words, nor a valid index file.
    """

    def load_source(source: FilePath) -> Indices:
        if isinstance(source, str) and (name := resolve_builtin(source, (DERIVED, NO_INDICES))):
            return Indices(name)
        if not Path(source).exists():
            raise DealerError(
                f"indices must be {DERIVED}, {NO_INDICES} or a file, got {str(source)!r}"
            )
        return Indices(format_file_name(Path(source)), read_indices(Path(source)))

    loaded = list(map(load_source, sources))
    names = make_names_unique(indices.name for indices in loaded)
    return [
        replace(indices, name=name) if indices.file else indices
        for indices, name in zip(loaded, names, strict=True)
    ]


def expand_counting(
    systems: Sequence[CountingSystem],
    sources: Sequence[Indices],
    ramps: Sequence[Ramp],
    has_optimal_ramp: bool,
) -> list[Counting]:
    """Return each combination, or nothing if no option is given.

    An index file that names its count is played with that count only.

    Raises:
        DealerError: An index file is for a count that is not in `systems`.
    """
    if not (systems or sources or ramps or has_optimal_ramp):
        return []
    wagers: list[tuple[Ramp | None, bool]] = [(ramp, False) for ramp in ramps]
    if has_optimal_ramp or not ramps:
        wagers.append((None, has_optimal_ramp))
    required = {
        source: source.file.system for source in sources if source.file and source.file.system
    }
    systems = systems or list(dict.fromkeys(required.values())) or [HI_LO]
    for source, system in required.items():
        if system not in systems:
            raise DealerError(
                f"the indices {source.name!r} are for the count {system.name}, "
                f"not {' or '.join(other.name for other in systems)}"
            )
    countings = [
        Counting(system, source, *wager)
        for system, source, wager in product(systems, sources or [Indices(NO_INDICES)], wagers)
        if required.get(source, system) == system
    ]
    for system in set(systems) - {counting.system for counting in countings}:
        raise DealerError(f"none of the index files is for the count {system.name}")
    return countings


def expand_rules(
    rules: Iterable[NamedRules], decks: Sequence[int], penetration: Sequence[float]
) -> list[NamedRules]:
    return [
        NamedRules(named.name, replace(named.rules, decks=count, penetration=share))
        for named in rules
        for count in decks or [named.rules.decks]
        for share in penetration or [named.rules.penetration]
    ]


def expand_cases(
    strategies: Sequence[Strategy], countings: Sequence[Counting], variants: Sequence[NamedRules]
) -> list[Case]:
    """Every strategy counts by each of `countings`, unless `hi-lo` is there to do so alone.

    Raises:
        DealerError: There are no cases or too many, or a ramp is outside its system's counts.
    """
    has_counter = any(strategy.counts_cards for strategy in strategies)

    def iter_players() -> Iterator[tuple[Strategy, Counting | None]]:
        for strategy in strategies:
            if not strategy.counts_cards and (has_counter or not countings):
                yield strategy, None
                continue
            for counting in countings or [Counting(HI_LO, Indices(NO_INDICES))]:
                _check_ramp(counting)
                is_misnamed = strategy.counts_cards and counting.system != HI_LO
                yield replace(strategy, name="basic") if is_misnamed else strategy, counting

    cases = [
        Case(strategy, variant.name, variant.rules, counting)
        for (strategy, counting), variant in product(iter_players(), variants)
    ]
    if not 1 <= len(cases) <= MAX_CASES:
        raise DealerError(
            f"a study takes 1 to {MAX_CASES} combinations of strategy, count, indices, ramp, "
            f"rules, decks and penetration, got {len(cases)}"
        )
    return cases


def _check_ramp(counting: Counting) -> None:
    ramp, counts = counting.ramp, counting.system.counts
    if ramp and not (ramp.start in counts and ramp.start + len(ramp.units) - 1 in counts):
        raise DealerError(
            f"the ramp {ramp} goes beyond the counts of {counting.system.name}, "
            f"which are {counts[0]} to {counts[-1]}"
        )


def build_case_tables(case: Case) -> SimulationTables:
    plays = case.counting.indices.list_plays(case.rules, case.system) if case.counting else ()
    # A chart is for a fresh shoe, so one serves every penetration.
    machine = _build_machine(
        case.strategy.create_chart, replace(case.rules, penetration=0.5), plays
    )
    return build_tables(case.rules, machine, case.system, case.ramp, plays)


@lru_cache(maxsize=64)
def _build_machine(
    create_chart: ChartFactory, rules: Rules, plays: tuple[IndexPlay, ...]
) -> StateMachine:
    chart = create_chart(rules)
    charts = [apply_indices(chart, plays, count) for count in list_level_counts(plays)]
    return build_state_machine(rules, *(level_chart.move for level_chart in charts))
