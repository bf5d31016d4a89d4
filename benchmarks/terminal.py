"""The terminal UI's start-up time and key latency, in a real pseudo-terminal.

    python -m benchmarks.terminal

The cold runs give Numba an empty cache, so the keys are pressed while the solver compiles.
"""

import statistics
import tempfile
import time

from harness.terminal import TerminalProcess

START_COUNT = 5
ROUND_COUNT = 30
FIRST_FRAME_TARGET = 1.0
KEY_INTERVAL = 0.05
"""Seconds between keys."""
NEXT_KEY = {"Wager": "\r", "m n \x1b": "n", "m s \x1b": "s"}
"""The key to press when the key bar last drew this."""
TABLE_MARKERS = ("●", "You ", "Push")
"""One of these is on the last lines of the table panel that a key changes."""


def measure_first_frame(size: tuple[int, int], **env: str) -> float:
    start_time = time.perf_counter()
    with TerminalProcess(size=size, **env) as terminal:
        terminal.wait_for_text("Place your wager")
        return time.perf_counter() - start_time


def measure_key_latency(
    size: tuple[int, int], **env: str
) -> tuple[list[float], list[float], float]:
    """Return key latencies before and after the first grade, and the time until that grade."""
    cold_latencies: list[float] = []
    warm_latencies: list[float] = []
    start_time, first_grade_seconds = time.perf_counter(), 0.0
    options = ("--no-animation", "--seed", "1", "--bankroll", "100000")
    with TerminalProcess(*options, size=size, **env) as terminal:
        key = terminal.wait_for_text(*NEXT_KEY)
        while len(warm_latencies) < 2 * ROUND_COUNT:
            terminal.drain_output(KEY_INTERVAL)
            if not first_grade_seconds and b" right, " in terminal.output:
                first_grade_seconds = time.perf_counter() - start_time
            press_time = time.perf_counter()
            terminal.send_keys(NEXT_KEY[key])
            terminal.wait_for_text(*TABLE_MARKERS, timeout=20)
            (warm_latencies if first_grade_seconds else cold_latencies).append(
                time.perf_counter() - press_time
            )
            terminal.drain_output(KEY_INTERVAL)
            key = max(NEXT_KEY, key=lambda text: terminal.output.rfind(text.encode()))
    return cold_latencies, warm_latencies, first_grade_seconds


def format_latencies(times: list[float]) -> str:
    return (
        f"median {statistics.median(times) * 1000:.0f} ms,"
        f" worst {max(times) * 1000:.0f} ms of {len(times)}"
    )


def run_benchmark(name: str, size: tuple[int, int], **env: str) -> None:
    starts = [measure_first_frame(size, **env) for _ in range(START_COUNT)]
    cold_latencies, warm_latencies, first_grade_seconds = measure_key_latency(size, **env)
    print(f"{name}, {size[0]}x{size[1]}")
    print(
        f"  first frame            {format_latencies(starts)} (target {FIRST_FRAME_TARGET:.0f} s)"
    )
    print(f"  keys, solver starting  {format_latencies(cold_latencies)} (target: never blocked)")
    print(f"  keys, solver ready     {format_latencies(warm_latencies)}")
    print(f"  first grade            after {first_grade_seconds:.1f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as cache_directory:
        run_benchmark("Cold Numba cache", (80, 24), NUMBA_CACHE_DIR=cache_directory)
        for size in ((80, 24), (120, 40)):
            run_benchmark("Warm", size, NUMBA_CACHE_DIR=cache_directory)


if __name__ == "__main__":
    main()
