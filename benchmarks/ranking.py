"""How well adjusted skill ranks: the order, ties, coverage, exploits and mean luck.

    python -m benchmarks.ranking [--seed TEXT] [--events N] [--cache DIRECTORY] [SECTION...]

Every round is played on the engine, graded as a server grades it, and ranked by `rank_entrants`.
"""

import argparse
import hashlib
import pickle
import statistics
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from benchmarks.measure import print_result
from dealer.odds.par import adjust_skills, fit_par
from dealer.storage.grade_store import GradeDetail, Score
from dealer.tournament.options import TournamentOptions
from dealer.tournament.ranking import collect_table_results, rank_entrants
from dealer.tournament.round_grading import add_round, create_score, grade_entrants
from dealer.tournament.standings import EntrantResult
from harness import ranking_bots

SETTINGS = TournamentOptions(rank_by="skill").resolve_settings()
FIELD = list(ranking_bots.create_field())
RESAMPLED_EVENTS = 4000


class TableSpec(NamedTuple):
    seed: str
    bots: tuple[str, ...]
    rounds: int = SETTINGS.rounds
    field_par: float = 0


class Run(NamedTuple):
    """One bot's game. `shoes` has a row of par sums for each shoe."""

    result: EntrantResult
    score: Score
    shoes: np.ndarray


def play_runs(spec, cache_directory):
    path = cache_directory and cache_directory / hashlib.sha256(repr(spec).encode()).hexdigest()
    if path and path.exists():
        return [Run(*fields) for fields in pickle.loads(path.read_bytes())]
    settings = replace(SETTINGS, rounds=spec.rounds, strikes=10**6)
    strategies = ranking_bots.create_field() | ranking_bots.create_exploits(spec.field_par)
    bots = {f"{name} #{index}": strategies[name] for index, name in enumerate(spec.bots)}
    match = ranking_bots.create_match(list(bots))
    table = ranking_bots.create_table(settings, spec.seed, match)
    details, shoes = defaultdict(GradeDetail), defaultdict(lambda: defaultdict(float))
    for record in ranking_bots.play_table(table, match.number, bots):
        for entry in grade_entrants(settings, match.seats, record):
            add_round(details[entry.entrant_id], entry)
            if entry.par_columns:
                shoes[entry.entrant_id][entry.shoe] += np.array([1, *entry.par_columns])
    runs = [
        Run(replace(result, name=name), create_score(details[id]), np.array([*shoes[id].values()]))
        for id, (name, result) in enumerate(
            zip(spec.bots, collect_table_results(match, table), strict=True), 1
        )
    ]
    if path:
        path.write_bytes(pickle.dumps([tuple(run) for run in runs]))
    return runs


def rank_runs(runs):
    results = [replace(run.result, entrant_id=id) for id, run in enumerate(runs)]
    scores = {id: run.score for id, run in enumerate(runs)}
    return rank_entrants(results, scores, SETTINGS).standings


def fit_shoes(shoes):
    return fit_par(shoes.sum(axis=0).tolist(), (shoes.T @ shoes).ravel().tolist(), len(shoes))


def get_field_par(fits):
    return statistics.fmean([fit.mean_par for fit in fits], [fit.rounds for fit in fits])


def play_events(play, seed, event_count):
    """Return events of eight runs from eight different tables. No run is used twice."""
    halves = tuple(FIELD[::2]), tuple(FIELD[1::2])
    specs = [TableSpec(f"{seed}/{n}", halves[n % 2]) for n in range(2 * event_count)]
    tables = play(specs)
    return [
        [tables[(2 * event + index) % len(tables)][index // 2] for index in range(len(FIELD))]
        for event in range(event_count)
    ]


def measure_order(events):
    standings = [rank_runs(event) for event in events]
    by_skill = [sorted(rows, key=lambda row: -row.skill) for rows in standings]
    for label, orders, targets in (
        ("Adjusted skill", standings, ("95 of 100", "99 of 100")),
        ("Total skill", by_skill, ("", "")),
    ):
        names = [[row.name for row in rows] for rows in orders]
        counts = names.count(FIELD), sum(order[0] == FIELD[0] for order in names)
        for what, count, target in zip(("true order", "best wins"), counts, targets, strict=True):
            print_result(f"{label}: {what}", f"{count} of {len(events)}", target)
    for name in FIELD:
        rows = [row for rows in standings for row in rows if row.name == name]
        score = statistics.fmean(row.score for row in rows)
        margin = statistics.fmean(row.score_margin for row in rows)
        print_result(f"  {name}: mean score and margin", f"{score:+.1f} +/- {margin:.1f}")


def measure_luck(events):
    """Runs of one table share cards, so a table's four runs are one observation."""
    luck_by_table = defaultdict(float)
    for number, event in enumerate(events):
        for index, run in enumerate(event):
            luck_by_table[(2 * number + index) % (2 * len(events))] += run.score.luck
    lucks = [100 * luck / (4 * SETTINGS.rounds) for luck in luck_by_table.values()]
    margin = 1.96 * statistics.stdev(lucks) / len(lucks) ** 0.5
    print_result(
        "Mean luck per 100 rounds", f"{statistics.fmean(lucks):+.1f} +/- {margin:.1f}", "0"
    )


def measure_coverage(events):
    """A bot's true score is that of all its runs together, at the par of the event's field.

    Shoes are independent and these bots ignore their stacks, so more events can be drawn from the
    shoes that were played, with replacement.
    """
    pools = [np.concatenate([run.shoes for run in runs]) for runs in zip(*events, strict=True)]
    truths, generator = [fit_shoes(pool) for pool in pools], np.random.default_rng(0)

    def resample_fit(pool):
        shoes = pool[generator.integers(len(pool), size=SETTINGS.rounds)]
        return fit_shoes(shoes[: np.searchsorted(shoes[:, 0].cumsum(), SETTINGS.rounds) + 1])

    def check_coverage(fits):
        par, estimates = get_field_par(fits), adjust_skills(dict(enumerate(fits)))
        return [
            abs(estimate.value - 100 * (par - truth.predict_shortfall(par).value))
            <= estimate.margin
            for estimate, truth in zip(estimates.values(), truths, strict=True)
        ][1:]

    played = np.array([check_coverage([run.score.fit for run in event]) for event in events])
    resampled = np.array(
        [check_coverage([*map(resample_fit, pools)]) for _ in range(RESAMPLED_EVENTS)]
    )
    print_result(f"Coverage, {played.size} runs as played", f"{played.mean():.1%}", "93% to 97%")
    for name, first, second in zip(FIELD[1:], played.T, resampled.T, strict=True):
        print_result(f"  {name}: as played, resampled", f"{first.mean():.0%}, {second.mean():.1%}")


def measure_ties(play, seed):
    specs = [TableSpec(f"{seed}/ties/{size}", ("perfect",) * size) for size in range(1, 8)]
    rows = rank_runs([run for runs in play(specs) for run in runs])
    print_result(
        f"{len(rows)} perfect bots at tables of 1 to 7: ranks, scores",
        f"{len({row.rank for row in rows})}, {len({row.score for row in rows})}",
        "1, 1",
    )


def measure_exploits(play, seed, events):
    """Each exploit joins an event's eight bots. The one that bends the slope sits alone."""
    *shared, bender = ranking_bots.create_exploits(0)
    pars = [round(get_field_par([run.score.fit for run in event]), 4) for event in events]
    for names, rounds, count in (
        (shared, 1000, len(events) // 5),
        ([bender], 1000, len(events) // 5),
        ([bender], 30, len(events)),
    ):
        specs = [
            TableSpec(f"{seed}/exploits/{n}", (*names,), rounds, pars[n]) for n in range(count)
        ]
        tables = play(specs)
        for index, name in enumerate(names):
            wins = unmended_wins = 0
            leads = []
            for event, runs in zip(events, tables, strict=False):
                entrants = [*event, runs[index]]
                rows = {row.name: row for row in rank_runs(entrants)}
                leads.append(rows[name].score - rows["perfect"].score)
                wins += rows[name].rank < rows["perfect"].rank
                par = get_field_par([run.score.fit for run in entrants])
                unmended_wins += runs[index].score.fit.predict_shortfall(par).value < -1e-9
            print_result(
                f"{name}, {rounds} rounds: events won, mean lead",
                f"{wins} of {count}, {statistics.fmean(leads):+.1f}",
                f"0 (with no bound on the score: {unmended_wins})",
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", choices=["order", "ties", "exploits"])
    parser.add_argument("--seed", default="report")
    parser.add_argument("--events", type=int, default=100, help="At least 5.")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--cache", type=Path, help="Keeps played tables, to resume a run.")
    options = parser.parse_args()
    sections = options.sections or ["order", "ties", "exploits"]
    if options.cache:
        options.cache.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(options.jobs) as pool:

        def play(specs):
            return list(pool.map(partial(play_runs, cache_directory=options.cache), specs))

        if "ties" in sections:
            measure_ties(play, options.seed)
        if sections != ["ties"]:
            events = play_events(play, options.seed, options.events)
        if "order" in sections:
            measure_order(events)
            measure_coverage(events)
            measure_luck(events)
        if "exploits" in sections:
            measure_exploits(play, options.seed, events)


if __name__ == "__main__":
    main()
