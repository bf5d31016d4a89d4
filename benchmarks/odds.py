"""How fast the solver is, and how well skill ranks bots.

    python -m benchmarks.odds [--peer PROGRAM] [--tournaments N]

PROGRAM (or ODDS_PEER) is a small driver around possibly-wrong/blackjack's BJPlayer. For each line
"hit_soft_17 splits surrender repeats" and ten counts on standard input, it prints the shoe's edge
and the least CPU seconds that one BJPlayer::reset took.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from dealer import Rules
from dealer.game.cards import DECK, VALUE, Counts
from dealer.odds import price, shoe_without
from dealer.odds.grading import grade_round
from dealer.odds.values import get_solver
from harness.flat_betting import EXCLUDED_MOVES, play_rounds, play_tournament

CHALLENGE, VEGAS = Rules.preset("challenge"), Rules.preset("vegas")


def measure_cpu_seconds(function: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.thread_time()
        function()
        times.append(time.thread_time() - start)
    return min(times)


def measure_peer_seconds(
    peer: str, rules: Rules, jobs: list[tuple[bool, Counts]], repeats: int
) -> float:
    """The mean over jobs, each a shoe and whether its splits are needed."""
    lines = [
        f"{rules.hit_soft_17:d} {has_splits:d} {rules.surrender != 'none':d} {repeats} "
        + " ".join(map(str, shoe))
        for has_splits, shoe in jobs
    ]
    process = subprocess.run(
        peer, input="\n".join(lines), capture_output=True, text=True, check=True
    )
    return statistics.fmean(float(line.split()[1]) for line in process.stdout.splitlines())


def print_comparison(
    label: str, solver_seconds: float, peer_seconds: float | None, target: int
) -> None:
    comparison = (
        f", peer {peer_seconds * 1e3:.2f} ms: {peer_seconds / solver_seconds:.1f}x"
        if peer_seconds
        else ""
    )
    print(f"{label}: {solver_seconds * 1e3:.3f} ms{comparison} (target {target}x the peer's speed)")


def benchmark_solver(rules: Rules, peer: str | None) -> None:
    has_splits, full_shoe = rules.max_hands > 1, shoe_without(rules, [])
    solver_seconds = measure_cpu_seconds(
        partial(get_solver(rules).compute_edge, full_shoe), repeats=9
    )
    peer_seconds = measure_peer_seconds(peer, rules, [(has_splits, full_shoe)], 9) if peer else None
    print_comparison(f"edge, {rules.name}, fresh shoe", solver_seconds, peer_seconds, 2)

    rng, pack = random.Random(0), [VALUE[card] for card in DECK * rules.decks]
    deals = [rng.sample(pack, 3 + rng.randrange(rules.cut)) for _ in range(200)]
    calls = [partial(price, rules, deal[:2], deal[2], shoe_without(rules, deal)) for deal in deals]
    solver_seconds = statistics.fmean(measure_cpu_seconds(call, repeats=2) for call in calls)
    jobs = [(has_splits and deal[0] == deal[1], shoe_without(rules, deal[3:])) for deal in deals]
    peer_seconds = measure_peer_seconds(peer, rules, jobs, 2) if peer else None
    print_comparison(f"price, {rules.name}, 200 dealt hands", solver_seconds, peer_seconds, 50)


def benchmark_grading(rules: Rules, names: Sequence[str], rounds: int) -> None:
    records = list(play_rounds(rules, names, rounds, f"{len(names)} seats"))
    seconds = measure_cpu_seconds(lambda: [grade_round(rules, record) for record in records])
    print(f"grading, {rules.name}, table of {len(names)}: {seconds / rounds * 1e3:.2f} ms a round")


def benchmark_advise() -> None:
    times = []
    for _ in range(8):
        start = time.perf_counter()
        command = [sys.executable, "-m", "dealer", "advise", "A", "8", "8"]
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    print(f"dealer advise, warm: {statistics.median(times[1:]):.2f} s of wall time (target 0.6)")


def benchmark_ranking(tournament_count: int) -> None:
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(play_tournament, map(str, range(tournament_count))))
    for label, get_score in (
        ("skill", lambda scorecard: scorecard.skill),
        ("chips", lambda scorecard: scorecard.skill + scorecard.luck),
    ):
        rows = [list(map(get_score, scorecards.values())) for scorecards in results]
        correct_count = sum(row == sorted(row, reverse=True) for row in rows)
        print(f"true order by {label}: {correct_count} of {tournament_count} tournaments")
    print("(target 95% by skill)")
    for name in EXCLUDED_MOVES:
        luck = [scorecards[name].luck for scorecards in results]
        error = statistics.stdev(luck) / tournament_count**0.5
        print(f"mean luck, {name}: {statistics.fmean(luck):+.1f} chips, standard error {error:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer", default=os.environ.get("ODDS_PEER"))
    parser.add_argument("--tournaments", type=int, default=0, help="rank this many, 2 or more")
    options = parser.parse_args()
    for rules in CHALLENGE, VEGAS:
        benchmark_solver(rules, options.peer)
    benchmark_grading(CHALLENGE, ["basic"], 1000)
    benchmark_grading(CHALLENGE, list(EXCLUDED_MOVES), 500)
    benchmark_grading(VEGAS, ["basic"], 100)
    benchmark_advise()
    if options.tournaments > 1:
        benchmark_ranking(options.tournaments)


if __name__ == "__main__":
    main()
