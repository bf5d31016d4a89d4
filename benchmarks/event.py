"""Four bots play 1000 rounds: beside a release and classic polling, and what syncs cost.

DEALER_BASELINE names a checkout of the release. All the bots use the dealer's strategy.
"""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.league import DURATION_SECONDS, WARM_UP_SECONDS, LoadGenerator
from benchmarks.measure import print_result, start_server
from harness.command import DEALER, ROOT, create_environment
from harness.server import CURRENT, Server, wait_until

REPETITIONS = 3
SEED = "q7Zk2-x9Lm4_Rt8Vb1Nc6Hw3"
POLLING_BOT_SOURCE = """
import os, time, requests
url, http = os.environ["DEALER_URL"], requests.Session()
http.trust_env = False
me = http.post(url + "/player?name=poller").json()["playerId"]
while True:
    if not http.get(f"{url}/myTurn?playerId={me}").json()["myTurn"]:
        time.sleep(0.005)
        continue
    hand = http.get(f"{url}/player/{me}").json()["hand"]
    hits = hand["value"] + 10 * hand["soft"] < 17 + hand["soft"]
    move = "setWager" if not hand["cards"] else "hit" if hits else "stand"
    http.get(f"{url}/{move}?playerId={me}&wager=5")
"""


class Timing(NamedTuple):
    seconds: float
    server_cpu_seconds: float
    bot_cpu_seconds: float
    chips: list[float]


def measure_cpu_seconds(processes):
    """A bot that has exited is a zombie until it is waited for, so its time can still be read."""
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def time_tournament(command, *options, checkout=ROOT):
    """Both the server and the bots run the code in `checkout`."""
    options = "--rounds", 1000, "--chips", 10**5, "--seed", SEED, *options
    with (
        tempfile.TemporaryDirectory() as directory,
        Server(directory, *options, cwd=checkout, PYTHONPATH=checkout) as server,
    ):
        env = create_environment(
            DEALER_URL=server.url,
            XDG_DATA_HOME=directory,
            XDG_STATE_HOME=directory,
            PYTHONPATH=checkout,
        )
        discard_output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        bots = [psutil.Popen(command, env=env, cwd=directory, **discard_output) for _ in range(4)]
        groups = psutil.Process(server.process.pid).children(), bots
        try:
            wait_until(lambda: server.get(CURRENT)["entrants"] == 4)
            cpu_before = [*map(measure_cpu_seconds, groups)]
            start_time = time.perf_counter()
            server.host("start")
            wait_until(lambda: "is finished" in server.log, 600)
            seconds = time.perf_counter() - start_time
            cpu_after = [*map(measure_cpu_seconds, groups)]
        finally:
            for bot in bots:
                bot.kill()
                bot.wait()
        rows = server.standings().values()
        assert {row["rounds"] for row in rows} == {1000}
        cpu_seconds = (after - before for before, after in zip(cpu_before, cpu_after, strict=True))
        return Timing(seconds, *cpu_seconds, [row["chips"] for row in rows])


def measure_league_rate(*options):
    """Return the moves a second of 30 teams that each play 32 matches at once."""
    with start_server("--format", "league", "--matches", 2000, *options) as server:
        tokens = server.add_teams(*(f"team {number}" for number in range(30))).values()
        generator = LoadGenerator(server, concurrency=32)

        async def observe(_):
            await asyncio.sleep(WARM_UP_SECONDS)
            move_count, started_at = generator.move_count, time.perf_counter()
            await asyncio.sleep(DURATION_SECONDS)
            return (generator.move_count - move_count) / (time.perf_counter() - started_at)

        return asyncio.run(generator.run_bots(tokens, observe))


def print_timing(label, timings):
    """Print the medians, and return that of the elapsed time."""
    seconds, server_cpu, bot_cpu = map(statistics.median, [*zip(*timings, strict=True)][:3])
    print_result(label, f"{seconds:.2f} s; CPU: server {server_cpu:.2f} s, bots {bot_cpu:.2f} s")
    return seconds


def main():
    bot = [*DEALER, "bot", "mimic"]
    variants = {"practice mode": lambda: time_tournament(bot)}
    if baseline := os.environ.get("DEALER_BASELINE"):
        variants["the release"] = lambda: time_tournament(bot, checkout=Path(baseline).resolve())
    runs = [{name: run() for name, run in variants.items()} for _ in range(REPETITIONS)]
    seconds = {
        name: print_timing(f"Four /v1 bots, {name}", [run[name] for run in runs])
        for name in variants
    }
    own_seconds = seconds["practice mode"]
    if baseline:
        print_result(
            "Faster than the release", f"{seconds['the release'] / own_seconds:.2f}x", "2x"
        )
    print_timing("Four /v1 bots, hosted, with syncs", [time_tournament(bot, "--hosted")])
    for mode, options in [("practice mode", ()), ("hosted, with syncs", ("--hosted",))]:
        print_result(
            f"A league of 30 teams, {mode}", f"{measure_league_rate(*options):,.0f} moves/s"
        )
    classic = time_tournament([sys.executable, "-c", POLLING_BOT_SOURCE])
    assert all(timing.chips == classic.chips for run in runs for timing in run.values())
    print_timing("Four classic bots, polling every 5 ms", [classic])
    print_result("Faster than classic polling", f"{classic.seconds / own_seconds:.1f}x", "5x")


if __name__ == "__main__":
    main()
