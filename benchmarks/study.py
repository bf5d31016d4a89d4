"""The simulator's speed, scaling, memory and accuracy.

    python -m benchmarks.study [--one-core] [PEER]

PEER, or the variable HHOPPE_BLACKJACK, is a checkout of github.com/hhoppe/blackjack, whose own
requirements must be importable: hhoppe-tools, ipython, more-itertools, numba-cuda and tqdm. Without
it, only this project's figures are printed.
"""

import argparse
import contextlib
import io
import os
import resource
import subprocess
import sys
import time
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dealer import Rules
from dealer.study import study

type Play = Callable[[], int]
"""Plays some rounds, and returns how many."""

REPEATS = 3
ROUNDS = 80_000_000
LONG_ROUNDS = 300_000_000
PEER_ROUNDS = 10_000_000
TARGETS = {"basic": 4, "hi-lo": 3, "hi-lo, derived indices": 4}
REFERENCE_EDGES = {"vegas": -0.00427, "vegas-h17": -0.00556}
"""From Hugues Hoppe's notebook, each ± 0.00001."""
REFERENCE_DEVIATION = 1.154


def create_study_run(strategy: str, rounds: int = ROUNDS, jobs: int = 1, **options: Any) -> Play:
    return lambda: study(strategy, "vegas", rounds=rounds, jobs=jobs, seed=1, **options)[0].rounds


def create_peer_run(checkout: Path) -> Play:
    """The peer is a notebook, so run it as a script, but only as far as its CPU simulator."""
    path = checkout / "blackjack.py"
    source, _ = path.read_text(encoding="utf-8").split("def test_monte_carlo_house_edge_cpu", 1)
    notebook = types.ModuleType("__main__")
    sys.path.insert(0, str(checkout))
    with contextlib.redirect_stdout(io.StringIO()):
        exec(compile(source, path, "exec"), vars(notebook))
    vegas = Rules.preset("vegas")
    rules = notebook.Rules(
        num_decks=vegas.decks, hit_soft17=False, late_surrender=False, cut_card=vegas.cut
    )
    return lambda: notebook.monte_carlo_house_edge_cpu(
        rules, notebook.Strategy(), PEER_ROUNDS, parallel=False, quiet=True
    )[1]


def measure_best_rates(plays: dict[str, Play], clock: Callable[[], float]) -> dict[str, float]:
    """Millions of rounds a second. The plays take turns; the first turn compiles and sets up."""
    rates = dict.fromkeys(plays, 0.0)
    for _ in range(1 + REPEATS):
        for name, play in plays.items():
            start = clock()
            rounds = play()
            rates[name] = max(rates[name], rounds / (clock() - start) / 1e6)
    return rates


def report_one_core(checkout: Path | None) -> None:
    plays = {name: create_study_run(name) for name in ("basic", "hi-lo")}
    plays["hi-lo, derived indices"] = create_study_run("hi-lo", indices="derived")
    plays["zen, derived indices"] = create_study_run("basic", count="zen", indices="derived")
    plays["basic, 1 deck"] = create_study_run("basic", decks=1)
    plays["basic, shuffled each round"] = create_study_run("basic", penetration=0.001)
    if checkout:
        plays["hhoppe/blackjack"] = create_peer_run(checkout)
    rates = measure_best_rates(plays, time.process_time)
    print(f"vegas on one core, by CPU time, best of {REPEATS}")
    for name, rate in rates.items():
        line = f"  {name:28}{rate:6.1f} M rounds/s"
        if checkout and name in TARGETS:
            line += f"  {rate / rates['hhoppe/blackjack']:.1f}x the peer (target {TARGETS[name]}x)"
        print(line)


def report_two_cores() -> None:
    plays = {
        "one": create_study_run("basic", LONG_ROUNDS),
        "two": create_study_run("basic", LONG_ROUNDS, jobs=2),
    }
    one, two = measure_best_rates(plays, time.perf_counter).values()
    print(f"Two cores, by the clock: {two:.1f} M rounds/s, {two / one:.2f}x one (target 1.8x)")


def report_commands() -> None:
    print("Whole commands (target: a few seconds with no arguments, and memory that stays flat)")
    basic = ["--strategy", "basic", "--rounds"]
    indexed = ["--indices", "derived"]
    for arguments in (
        [],
        indexed,
        [*basic, "1e7"],
        [*basic, "1e9"],
        [*basic, "100", "--sessions", "5e6"],
    ):
        start = time.perf_counter()
        command = [sys.executable, "-m", "dealer", "study", *arguments]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        label = " ".join(command[2:])
        print(
            f"  {label:62}{time.perf_counter() - start:5.1f} s{get_peak_megabytes(usage):6.0f} MB"
        )


def get_peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def report_accuracy() -> None:
    print("Basic strategy over 1e9 rounds (target: within 3 standard errors of the reference)")
    for name, reference in REFERENCE_EDGES.items():
        (result,) = study("basic", name, rounds=10**9, seed=1)
        z_score = (result.edge - reference) / result.stderr
        print(
            f"  {name:10}{result.edge:+.6f} ± {result.stderr:.6f}, "
            f"{z_score:+.1f} from {reference}; "
            f"deviation {result.deviation:.4f}"
            + (f" (target {REFERENCE_DEVIATION})" if name == "vegas" else "")
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", nargs="?", type=Path, default=os.environ.get("HHOPPE_BLACKJACK"))
    parser.add_argument("--one-core", action="store_true", help="Only the speeds on one core.")
    arguments = parser.parse_args()
    checkout = arguments.peer
    if arguments.one_core:
        report_one_core(checkout)
        return
    report_commands()  # First: a child's peak memory starts at that of this process.
    report_one_core(checkout)
    report_two_cores()
    report_accuracy()


if __name__ == "__main__":
    main()
