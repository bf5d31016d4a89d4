"""One chunk of a study: its tables, its random numbers, and the rounds that it plays."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec import Struct

from dealer.game.cards import DECK, get_full_counts
from dealer.game.money import INSURANCE_COST, INSURANCE_PAYOUT, TENTHS_PER_CHIP
from dealer.game.rules import MAX_HANDS, Rules
from dealer.odds.counting import CountingSystem
from dealer.odds.indices import IndexPlay, list_level_counts, should_insure
from dealer.odds.ramp import Ramp
from dealer.study.simulation.kernel import (
    Array,
    BettingTables,
    Generator,
    Shoe,
    StateMachine,
    play_sessions,
)


class Payoffs(Struct, frozen=True):
    """What each kind of round wagers, stakes and wins."""

    counts: range
    """One for each band. The first and the last stand for all beyond them."""
    units: Array
    """[band, 1, 1]: the wager."""
    stakes: Array
    """[insurance, ending]: tenths for each unit wagered, as is `nets`."""
    nets: Array


class SimulationTables(Struct, frozen=True):
    """A strategy under some rules, ready for the kernel."""

    decks: int
    machine: StateMachine
    betting: BettingTables
    payoffs: Payoffs


class Chunk(Struct, frozen=True):
    case: int
    """Which of the study's games this is."""
    tables: SimulationTables
    seed: str
    number: int
    sessions: int
    rounds: int
    """In each session."""


class ChunkResult(Struct, frozen=True):
    case: int
    round_counts: Array
    """Rounds of each kind."""
    sessions: Array
    """Each session's net and lowest point, in tenths of a unit."""


def build_tables(
    rules: Rules,
    machine: StateMachine,
    system: CountingSystem,
    ramp: Ramp,
    plays: Sequence[IndexPlay],
) -> SimulationTables:
    """`machine` must have a level for each of `list_level_counts(plays)`."""
    payoffs = _compute_payoffs(machine, system.counts, ramp)
    level_counts = tuple(list_level_counts(plays))
    insures = [should_insure(plays, count) for count in level_counts]
    betting = BettingTables(
        cut=np.uint64(rules.cut),
        tags=_scale_tags(system),
        zero=-_compute_tag_sums(system, rules.decks).start,
        bands=_classify_counts(system, rules.decks, tuple(system.counts)),
        levels=_classify_counts(system, rules.decks, level_counts),
        insures=np.array(insures),
        counts_cards=any(insures),
        nets=payoffs.units * payoffs.nets,
    )
    return SimulationTables(rules.decks, machine, betting, payoffs)


def _compute_payoffs(machine: StateMachine, counts: range, ramp: Ramp) -> Payoffs:
    units = np.array([ramp.get_units(count) for count in counts], np.int64)[:, None, None]
    insured = INSURANCE_COST * np.array([[0], [1], [1]])
    insurance_won = INSURANCE_COST * np.array([[0], [-1], [INSURANCE_PAYOUT]])
    stakes = machine.stakes * TENTHS_PER_CHIP + insured
    return Payoffs(counts, units, stakes, machine.nets + insurance_won)


def _scale_tags(system: CountingSystem) -> Array:
    """Return the tags as integers, in units of `system.step`."""
    return np.array([round(tag / system.step) for tag in system.tags], np.int64)


def _compute_tag_sums(system: CountingSystem, decks: int) -> range:
    """Return every sum of scaled tags that the cards seen can have."""
    sums = _scale_tags(system) * get_full_counts(decks)
    return range(int(sums[sums < 0].sum()), int(sums[sums > 0].sum()) + 1)


@lru_cache(maxsize=64)
def _classify_counts(system: CountingSystem, decks: int, counts: tuple[int, ...]) -> Array:
    """[tag sum, cards seen]: the index of the last of `counts` that the count reaches, or 0."""
    initial_count = system.compute_running_count(get_full_counts(decks))
    running = initial_count + system.step * np.array(_compute_tag_sums(system, decks))
    grid = np.meshgrid(running, np.arange(decks * len(DECK), 0, -1), indexing="ij")
    return np.asarray(np.searchsorted(counts[1:], system.normalize_count(*grid), "right"), np.uint8)


def create_shoe(decks: int) -> Shoe:
    cards = np.repeat(np.arange(10, dtype=np.uint8), get_full_counts(decks))
    starts, counts, endings = np.zeros((3, len(cards)), np.uint16)
    waiting = np.zeros(MAX_HANDS, np.uint16)
    return Shoe(np.uint64(len(cards)), np.tile(cards, 2), starts, counts, endings, waiting)


def create_generator(seed: str, number: int) -> Generator:
    """Each chunk has a stream of its own, so results do not depend on the worker or the order."""
    entropy = int.from_bytes(hashlib.sha256(seed.encode(errors="replace")).digest())
    bits = np.random.SFC64(np.random.SeedSequence(entropy, spawn_key=[number]))
    a, b, c, counter = bits.state["state"]["state"]
    return a, b, c, counter


def play_chunk(chunk: Chunk) -> ChunkResult:
    tables = chunk.tables
    round_counts = np.zeros(tables.betting.nets.shape, np.int64)
    sessions = np.zeros((chunk.sessions, 2), np.int64)
    shoe, generator = create_shoe(tables.decks), create_generator(chunk.seed, chunk.number)
    play_sessions(
        tables.machine, tables.betting, shoe, generator, chunk.rounds, round_counts, sessions
    )
    return ChunkResult(chunk.case, round_counts, sessions)
