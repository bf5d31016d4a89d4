"""Thirty submissions in a default league: python -m benchmarks.judge [MATCHES]"""

import json
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import print_result
from dealer.bots.starter_files import STARTERS, write_starter
from harness.command import run_dealer

LANGUAGE_COUNTS = {"python": 16, "java": 5, "go": 5}
HOUSE_BOTS = ("chaser", "counter", "basic", "mimic")


def write_submissions(directory: Path) -> None:
    for language, count in LANGUAGE_COUNTS.items():
        for number in range(count):
            (team := directory / f"{language}-{number}").mkdir()
            write_starter(language, team / STARTERS[language])
    for name in HOUSE_BOTS:
        source = f"from dealer.bots.house import house_bot\ndecide = house_bot({name!r})\n"
        (directory / f"{name}.py").write_text(source)


def main() -> None:
    options = ["--matches", sys.argv[1]] if sys.argv[1:] else []
    with tempfile.TemporaryDirectory() as name:
        write_submissions(Path(name))
        started_at = time.perf_counter()
        run = run_dealer("judge", name, "--json", *options, timeout=3600)
        seconds = time.perf_counter() - started_at
    assert run.returncode == 0, run.stderr
    rows = json.loads(run.stdout)
    assert not (errors := {row["name"]: row["error"] for row in rows if row["error"]}), errors
    label = f"{len(rows)} submissions in sandboxes, {rows[0]['matches']} matches each"
    print_result(label, f"{seconds:.0f} s, builds included")
    print_result("First", f"{rows[0]['name']}, with {rows[0]['score']:.1%} of its matches")


if __name__ == "__main__":
    main()
