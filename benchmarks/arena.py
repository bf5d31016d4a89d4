"""The arena's speed, through the real command: python -m benchmarks.arena"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

REPEATS = 3
UNGRADED_ROUNDS = 300_000
FOUR_BOTS = ("bot.py", "mimic", "basic", "counter")


def measure_arena(directory: Path, *args: object) -> tuple[float, float]:
    """The best of a few runs: seconds from start to exit, and CPU seconds with the workers'."""
    command = [sys.executable, "-m", "dealer", "arena", "--json", *map(str, args)]
    runs = []
    for seed in range(REPEATS):
        started_at, cpu = time.perf_counter(), {}
        with subprocess.Popen(
            [*command, "--seed", str(seed)], cwd=directory, stdout=subprocess.PIPE
        ) as process:
            while process.poll() is None:
                cpu |= get_cpu_by_process(process.pid)
                time.sleep(0.05)
            runs.append((time.perf_counter() - started_at, sum(cpu.values())))
            assert process.stdout and json.load(process.stdout), "the arena failed"
    return min(wall for wall, _ in runs), min(cpu for _, cpu in runs)


def get_cpu_by_process(pid: int) -> dict[int, float]:
    """Workers are killed at the end, so their time is never added to the parent's."""
    try:
        parent = psutil.Process(pid)
        return {
            process.pid: sum(process.cpu_times()[:2]) for process in (parent, *parent.children())
        }
    except psutil.Error:
        return {}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for step in (["init"], ["arena", "--rounds", "1"]):  # The second compiles the solver.
            command = [sys.executable, "-m", "dealer", *step]
            subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)
        ungraded_args = ("bot.py", "--no-grade", "--rounds", UNGRADED_ROUNDS)
        print(f"The starter, ungraded, {UNGRADED_ROUNDS:,} rounds, with start-up")
        for label, args, target in (
            ("challenge, one core", ("--jobs", 1), "  (target 50,000)"),
            ("vegas, one core", ("--jobs", 1, "--rules", "vegas"), ""),
            ("challenge, all cores", (), ""),
        ):
            wall, cpu = measure_arena(directory, *ungraded_args, *args)
            print(
                f"  {label:<21}{UNGRADED_ROUNDS / wall:>8,.0f} rounds a second, "
                f"{UNGRADED_ROUNDS / cpu:,.0f} a CPU second{target}"
            )
        print("Graded, 1000 rounds each, all cores, with start-up")
        for label, args, target in (
            (f"challenge: {', '.join(FOUR_BOTS)}", FOUR_BOTS, "  (target 5 s)"),
            ("challenge: bot.py", ("bot.py",), ""),
            ("vegas: bot.py", ("bot.py", "--rules", "vegas"), ""),
        ):
            wall, cpu = measure_arena(directory, *args)
            print(f"  {label:<42}{wall:>6.2f} s, {cpu:.2f} CPU s{target}")


if __name__ == "__main__":
    main()
