"""How well a league ranks: python -m benchmarks.finals [field] [finals] [ranges]"""

import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measure import print_result
from dealer.study.arena import League, league
from dealer.tournament.match_scoring import MatchTotals, compute_win_shares
from dealer.tournament.ranking import rank_entrants
from dealer.tournament.schedule import LeagueSchedule
from dealer.tournament.standings import EntrantResult

SEED = "finals"
FIELD_MATCHES = 1000
LONG_RUN_MATCHES = 3000
FINAL_MATCHES = 2000
FINAL_COUNT = 1000
GAP = 0.05
COPY_COUNT = 8
LEAGUE_MATCHES = 100
EXACT_BOT = """
from dealer.bots import Move
from dealer.bots.house import best_move
from dealer.odds import edge

def decide(view):
    if "wager" not in view.legal:
        return best_move(view)
    advantage = edge(view.rules, view.shoe.unseen)
    return Move.wager(min(max({wager}, view.min_wager), view.max_wager))
"""
EXACT_WAGERS = {"kelly": "int(view.chips * advantage)", "bold": "100 * (advantage > 0)"}
OCCASIONAL_CHASER = """
import random
from dealer.bots.house import house_bot

decide = house_bot("chaser" if random.random() < {probability} else "basic")
"""


def play_league(sources: dict[str, str], house_bots: list[str], matches: int) -> League:
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, f"{name}.py") for name in sources]
        for path, source in zip(paths, sources.values(), strict=True):
            path.write_text(source)
        outcome = league([*paths, *house_bots], matches=matches, seed=SEED)
    assert not outcome.failures, outcome.failures
    return outcome


def create_schedule(outcome: League) -> LeagueSchedule:
    settings, count = outcome.settings, len(outcome.standings.standings)
    return LeagueSchedule(SEED, count, settings.seats, settings.matches)


def measure_field() -> None:
    sources = {name: EXACT_BOT.format(wager=wager) for name, wager in EXACT_WAGERS.items()}
    house_bots = ["chaser", "counter", "basic", "basic", "mimic", "random"]
    for row in play_league(sources, house_bots, FIELD_MATCHES).standings.standings:
        print_result(f"Matches won by {row.name}", f"{row.score:.1%} +/- {row.score_margin:.1%}")


def measure_finals() -> None:
    """Resample one long run, after dropping matches at random until the lead is exactly `GAP`."""
    rival = OCCASIONAL_CHASER.format(probability=0.85)
    house_bots = ["chaser", "counter", "counter", "basic", "basic", "mimic"]
    outcome = play_league({"rival": rival, "twin": rival}, house_bots, LONG_RUN_MATCHES)
    schedule, generator = create_schedule(outcome), np.random.default_rng(0)
    wins, played = np.zeros((2, schedule.match_count, schedule.entrant_count))
    for number, results in outcome.matches.items():
        seats = list(schedule.get_seats(number))
        wins[number - 1, seats], played[number - 1, seats] = compute_win_shares(results), 1
    leader = int(np.argmax(wins.sum(0)))

    def compute_gap(rows: np.ndarray) -> float:
        shares = wins[rows].sum(0) / played[rows].sum(0)
        return float(shares[leader] - np.delete(shares, leader).max())

    rows = generator.permutation(schedule.match_count)
    played_gap = compute_gap(rows)
    is_too_wide = played_gap > GAP
    is_droppable = (played[:, leader] == 1) & (wins[:, leader] == is_too_wide)
    while (compute_gap(rows) > GAP) == is_too_wide:
        rows = np.delete(rows, np.argmax(is_droppable[rows]))
    size = FINAL_MATCHES * schedule.entrant_count // schedule.table_size
    won = sum(compute_gap(generator.choice(rows, size)) > 0 for _ in range(FINAL_COUNT))
    print_result("Lead in win share, as played", f"{played_gap:.1%}")
    label = f"Finals of {FINAL_MATCHES} matches won with a lead of {compute_gap(rows):.1%}"
    print_result(label, f"{won} of {FINAL_COUNT}", "99%")


def measure_ranges() -> None:
    """Cut one long run of identical bots into leagues, and rank each."""
    outcome = play_league({}, ["chaser"] * COPY_COUNT, LONG_RUN_MATCHES)
    schedule, covered, overlapping = create_schedule(outcome), [], []
    size = LEAGUE_MATCHES * COPY_COUNT // schedule.table_size
    for numbers in itertools.batched(sorted(outcome.matches), size, strict=True):
        totals = [MatchTotals() for _ in range(COPY_COUNT)]
        for number in numbers:
            results = outcome.matches[number]
            seats = zip(
                schedule.get_seats(number), results, compute_win_shares(results), strict=True
            )
            for index, result, share in seats:
                totals[index].add_match(result, share)
        entrants = [
            EntrantResult(index, str(index), 0, each.rounds, None, True, 0, 0, each)
            for index, each in enumerate(totals)
        ]
        rows = rank_entrants(entrants, {}, outcome.settings).standings
        covered += [abs(row.score - 1 / schedule.table_size) <= row.score_margin for row in rows]
        pairs = itertools.combinations(rows, 2)
        overlapping += [lower.rank_range[0] <= upper.rank_range[1] for upper, lower in pairs]
    for label, outcomes in (
        ("Identical bots: intervals that hold the true share", covered),
        ("Identical bots: pairs whose rank ranges overlap", overlapping),
    ):
        print_result(label, f"{np.mean(outcomes):.1%} of {len(outcomes)}", "95%")


PARTS = {"field": measure_field, "finals": measure_finals, "ranges": measure_ranges}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
