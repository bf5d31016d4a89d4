"""Runs the benchmarks named, or all of them, one after another: make bench ARGS="polling odds" """

import subprocess
import sys

BENCHMARK_NAMES = ["polling", "event", "crowd", "overload", "scale", "soak", "rehearsal"]
BENCHMARK_NAMES += ["league", "league_scale", "contest", "finals", "ranking", "judge"]
BENCHMARK_NAMES += ["odds", "study", "arena", "transports", "client", "gym"]
BENCHMARK_NAMES += ["pages", "terminal", "commands"]

failed_names = []
for name in sys.argv[1:] or BENCHMARK_NAMES:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        failed_names.append(name)
sys.exit(f"Failed benchmarks: {', '.join(failed_names)}" if failed_names else 0)
