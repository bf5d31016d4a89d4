import random
from collections import Counter, deque
from functools import cache, partial
from itertools import accumulate

import numpy as np
import pytest
from msgspec.structs import replace

from dealer import Rules
from dealer.game.cards import VALUE
from dealer.game.money import INSURANCE_COST, TENTHS_PER_CHIP, to_tenths
from dealer.game.moves import Move
from dealer.game.rules import PRESETS, TableLimits
from dealer.game.table import Table
from dealer.odds.chart import ROWS, UP_CARDS, Chart
from dealer.odds.counting import HI_LO, SYSTEMS, parse_system
from dealer.odds.derive import derive_chart
from dealer.odds.derive_indices import derive_indices
from dealer.odds.indices import (
    HI_LO_INSURANCE,
    INDEXED_MOVES,
    INSURANCE,
    IndexPlay,
    apply_indices,
    list_level_counts,
    should_insure,
)
from dealer.odds.ramp import FLAT_RAMP, HI_LO_RAMP, Ramp
from dealer.study.simulation import kernel
from dealer.study.simulation.chunk import (
    Chunk,
    build_tables,
    create_generator,
    create_shoe,
    play_chunk,
)
from dealer.study.simulation.state_machine import build_state_machine

CARDS = [rank + "S" for rank in "A23456789T"]


class Player:
    def __init__(self, chart, ramp=HI_LO_RAMP, plays=(HI_LO_INSURANCE,), system=HI_LO):
        self.ramp, self.plays, self.system = ramp, plays, system
        self.get_chart = cache(partial(apply_indices, chart, plays))


class Simulator:
    """Plays a shoe in the kernel whenever the engine asks for one, and hands over its cards."""

    def __init__(self, rules, player, seed):
        choosers = [player.get_chart(count).move for count in list_level_counts(player.plays)]
        machine = build_state_machine(rules, *choosers)
        self.tables = build_tables(rules, machine, player.system, player.ramp, player.plays)
        self.shoe = create_shoe(rules.decks)
        self.generator = create_generator(seed, 0)
        self.rounds = deque()
        self.refills = 0

    def play_shoe(self):
        tables = self.tables.machine, self.tables.betting, self.shoe
        generator, rounds = kernel.play_shoe(*tables, self.generator)
        self.generator = tuple(map(np.uint64, generator))
        payoffs, cards = self.tables.payoffs, np.diff(self.shoe.starts[: rounds + 1])
        for number in range(rounds):
            kind = kernel.classify_round(*tables, np.uint64(number))
            units = payoffs.units[kind[0]].item()
            money = units, units * payoffs.stakes[kind[1:]], self.tables.betting.nets[kind]
            self.rounds.append((payoffs.counts[kind[0]], cards[number], *money))

    def shuffle(self, _, cards):
        start = 0 if len(cards) == self.shoe.size else int(self.shoe.size)
        if start:
            self.refills += 1
        else:
            self.play_shoe()
        order = self.shoe.cards[start : start + len(cards)].tolist()
        assert sorted(order) == sorted([VALUE[card] - 1 for card in cards])
        return [CARDS[card] for card in order]


def play_engine_round(table, player):
    """One round by a player who sees only what is face up, in the simulator's terms.

    A round that is sat out is played for one chip, which then counts as nothing.
    """
    seat, number, insurance = table.actor, table.finished_round_count, 0
    counts = player.system.counts
    band = min(max(player.system.compute_count(table.shoe.unseen), counts[0]), counts[-1])
    units = player.ramp.get_units(band)
    table.play_move(seat, Move.wager(units or 1))
    while table.finished_round_count == number:
        count = player.system.compute_count(table.shoe.unseen)
        if table.phase == "insurance" and should_insure(player.plays, count):
            action, insurance = "insure", units * INSURANCE_COST
        else:
            cards = [VALUE[card] for card in seat.hands[seat.active].cards]
            action = player.get_chart(count).move(cards, VALUE[table.up_card], table.legal)
        table.play_move(seat, Move(action))
    (result,) = table.last_round.players
    staked = TENTHS_PER_CHIP * sum([hand.wager for hand in result.hands]) + insurance
    money = (staked, to_tenths(result.net)) if units else (0, 0)
    return band, len(table.last_round.cards), units, *money


def assert_agreement(rules, player, rounds, seed):
    simulator = Simulator(rules, player, seed)
    limits = TableLimits(chips=10**9, min_wager=1, rounds=rounds)
    table = Table.create(rules, limits, simulator.shuffle, ["ann"])
    for _ in range(rounds):
        assert play_engine_round(table, player) == simulator.rounds.popleft(), table.last_round
    return simulator


def create_random_rules(rng):
    peek = rng.random() < 0.5
    return Rules(
        decks=rng.choice([1, 1, 2, rng.randint(3, 8)]),
        hit_soft_17=rng.random() < 0.5,
        peek=peek,
        surrender=rng.choice(["none", "late" if peek else "early"]),
        max_hands=rng.randint(1, 4),
        double_after_split=rng.random() < 0.5,
        insurance=rng.random() < 0.7,
        blackjack_pays=rng.choice(["3:2", "6:5", "1:1"]),
        stand_on_21=rng.random() < 0.5,
        penetration=rng.choice([1, 0.95, rng.uniform(0.01, 1)]),
        double_on=rng.choice(["any", "9-11", "10-11"]),
        resplit_aces=rng.random() < 0.5,
    )


def create_random_chart(rng):
    """Play that no derived chart reaches: it splits tens, doubles naturals and hits 21."""
    totals = ["H", "H", "H", "S", "S", "DH", "DS", "XH", "XDS"]
    pairs = [*totals, "XP", "DP", "PS", *["P"] * 12]
    return Chart(
        {
            row: tuple(rng.choices(pairs if "pair" in row else totals, k=len(UP_CARDS)))
            for row in ROWS
        }
    )


@pytest.mark.parametrize("name", PRESETS)
def test_the_simulator_and_the_engine_agree_round_for_round_under_each_preset(name):
    assert_agreement(PRESETS[name], Player(derive_chart(PRESETS[name])), 100_000, name)


@pytest.mark.parametrize(
    ("changes", "count"),
    [({}, "hi-lo"), ({"decks": 2, "double_on": "10-11", "resplit_aces": True}, "ko")],
)
def test_they_agree_with_derived_indices(changes, count):
    rules, system = replace(PRESETS["vegas"], **changes), SYSTEMS[count]
    player = Player(derive_chart(rules), HI_LO_RAMP, derive_indices(rules, system), system)
    assert_agreement(rules, player, 10_000, count)


def create_random_plays(rng):
    cells = [
        (row, up, move)
        for row in ROWS
        for up in UP_CARDS
        for move in INDEXED_MOVES
        if move != "split" or "pair" in row
    ]
    return tuple(
        IndexPlay(*cell, rng.choice([">=", "<"]), rng.choice([-7, -1, 0, 2, 15]))
        for cell in [*rng.sample(cells, 300), (INSURANCE, 1, "insure")]
    )


@pytest.mark.parametrize("seed", range(20))
def test_they_agree_under_random_rules_charts_counts_indices_and_ramps(seed):
    rng = random.Random(seed)
    units = tuple(rng.choice([0, rng.randint(1, 1000)]) for _ in range(rng.randint(1, 11)))
    system = rng.choice([*SYSTEMS.values(), parse_system("1.5,1,1,1,1,1,1,1,1,-2")])
    plays = create_random_plays(rng) if seed % 4 else ()
    ramp = Ramp(units, rng.randint(-5, 0)) if seed % 4 else FLAT_RAMP
    player = Player(create_random_chart(rng), ramp, plays, system)
    assert_agreement(create_random_rules(rng), player, 5_000, str(seed))


@pytest.mark.parametrize("count", ["hi-lo", "ko"])
def test_they_agree_when_the_shoe_is_refilled_in_mid_round(count):
    rules, rng = replace(PRESETS["vegas"], decks=1, penetration=1), random.Random(0)
    # A refill resets the count, which in mid-deal only a low insurance index reveals.
    plays = (*create_random_plays(rng)[:-1], replace(HI_LO_INSURANCE, index=0))
    player = Player(create_random_chart(rng), Ramp((1, 3)), plays, SYSTEMS[count])
    simulator = assert_agreement(rules, player, 10_000, "refill")
    assert simulator.refills > 500


def test_each_session_starts_a_fresh_shoe_and_keeps_its_net_and_lowest_point():
    simulator = Simulator(PRESETS["vegas"], Player(create_random_chart(random.Random(1))), "s")
    expected = []
    for _ in range(20):
        simulator.rounds.clear()
        while len(simulator.rounds) < 100:
            simulator.play_shoe()
        path = list(accumulate([net for *_, net in simulator.rounds][:100], initial=0))
        expected.append([path[-1], min(path)])

    chunk_result = play_chunk(Chunk(0, simulator.tables, "s", 0, sessions=20, rounds=100))
    assert chunk_result.sessions.tolist() == expected
    assert chunk_result.round_counts.sum() == 2000
    assert (chunk_result.round_counts * simulator.tables.betting.nets).sum() == sum(
        net for net, _ in expected
    )


def test_the_generator_is_numpys_sfc64():
    reference = np.random.SFC64(7)
    generator = reference.state["state"]["state"]
    for expected in reference.random_raw(1000):
        generator, word = kernel.advance_sfc64(tuple(map(np.uint64, generator)))
        assert word == expected


def test_every_order_of_a_small_pack_is_as_likely_as_any_other():
    shoe, generator, orders = create_shoe(1), create_generator("fair", 0), Counter()
    for _ in range(12_000):
        shoe.cards[:4] = range(4)
        cursor = generator, np.uint64(0), np.uint64(4)
        for _ in range(4):
            (argv, *indices), _ = kernel.draw_card(shoe, cursor, np.uint64(0))
            generator = tuple(map(np.uint64, argv))
            cursor = generator, *map(np.uint64, indices)
        orders[tuple(shoe.cards[:4])] += 1
    assert len(orders) == 24
    assert sum((seen - 500) ** 2 / 500 for seen in orders.values()) < 49.7  # Chi-square, p = 0.001.
