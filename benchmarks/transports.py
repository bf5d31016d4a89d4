"""The arena's speed by transport, against release 1.0.0: python -m benchmarks.transports"""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.measure import print_result
from harness.command import DEALER, ROOT, create_environment

RELEASE_COMMIT = "b083cfe"
REPEATS = 3
HTTP_ROUNDS, STDIO_ROUNDS, IN_PROCESS_ROUNDS = 3000, 20_000, 200_000


def run_command(package: Path, directory: Path, *args: object) -> None:
    env = create_environment(PYTHONPATH=package)
    argv = [*DEALER, *map(str, args)]
    subprocess.run(argv, cwd=directory, env=env, check=True, capture_output=True)


def measure_speed(package: Path, directory: Path, bot: str, rounds: int) -> float:
    """The best of a few ungraded runs with `--jobs 1`, from start to exit, with any build."""
    seconds = []
    for seed in range(REPEATS):
        started_at = time.perf_counter()
        options = "--no-grade", "--jobs", 1, "--rounds", rounds, "--seed", seed
        run_command(package, directory, "arena", bot, *options)
        seconds.append(time.perf_counter() - started_at)
    return rounds / min(seconds)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        release, old, new = (Path(name, part) for part in ("release", "old", "new"))
        for directory in (release, old, new):
            directory.mkdir()
        archive = subprocess.check_output(["git", "archive", RELEASE_COMMIT, "dealer"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
        for language in ("python", "node"):
            run_command(release, old, "init", "--language", language)
        for language in ("python", "node", "java", "go"):
            run_command(ROOT, new, "init", language)

        baseline = measure_speed(release, old, "bot.mjs", HTTP_ROUNDS)
        print_result("HTTP, Node.js, release 1.0.0", f"{baseline:,.0f} rounds/s")
        for label, bot, program in (
            ("Node.js", "stdio:bot.mjs", "node"),
            ("Go", "bot.go", "go"),
            ("Java", "Bot.java", "javac"),
        ):
            if shutil.which(program):
                speed = measure_speed(ROOT, new, bot, STDIO_ROUNDS)
                value = f"{speed:,.0f} rounds/s, {speed / baseline:.1f}x"
                print_result(f"stdio, {label}", value, "10x")
        before = measure_speed(release, old, "bot.py", IN_PROCESS_ROUNDS)
        after = measure_speed(ROOT, new, "bot.py", IN_PROCESS_ROUNDS)
        print_result("In-process, release 1.0.0", f"{before:,.0f} rounds/s")
        print_result("In-process", f"{after:,.0f} rounds/s, {after / before:.2f}x", "1x")


if __name__ == "__main__":
    main()
