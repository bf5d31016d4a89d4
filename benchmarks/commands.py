"""Each command's wall time: with an empty Numba cache, as on a new install, and then warm."""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.measure import print_result, start_server
from harness.command import ROOT, run_dealer

COMMANDS = [
    "--help",
    "init",
    "advise 9 4 7",
    "advise -XD 5 9 9 --rules vegas --seen 2,3,4 --explain",
    "chart",
    "chart --rules challenge --up A",
    "arena mimic --no-grade",
    "arena mimic basic counter perfect",
    "study",
    "bot basic --practice --rounds 100",
    "host standings",
    f"verify {ROOT / 'tests/data/format-1/export.jsonl'}",
]


def time_command(command, **env):
    with tempfile.TemporaryDirectory() as directory:
        start_time = time.perf_counter()
        result = run_dealer(*command.split(), cwd=directory, **env)
        assert result.returncode == 0, result.stderr
        return time.perf_counter() - start_time


def main():
    with start_server() as server:
        for command in COMMANDS:
            with tempfile.TemporaryDirectory() as cache_directory:
                env = {"DEALER_URL": server.url, "XDG_DATA_HOME": server.directory}
                env |= {
                    "NUMBA_CACHE_DIR": cache_directory,
                    "XDG_CACHE_HOME": Path(cache_directory, "other"),
                }
                cold, *warm = (time_command(command, **env) for _ in range(4))
            label = command.replace(f"{ROOT}/", "")
            print_result(
                f"dealer {label}", f"{cold:.2f} s cold, {statistics.median(warm):.2f} s warm"
            )


if __name__ == "__main__":
    main()
