"""100 honest bots with a 3-second clock, on a hosted server under each load and under all of them.

The loads run in a second process, on loopback, and end by themselves. Arguments select scenarios.
"""

import asyncio
import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

from benchmarks.measure import ENDLESS_OPTIONS, measure_memory_mb, print_result
from harness.floods import Floods, HonestBots, create_limited_command, raise_file_limit
from harness.server import CURRENT, Server

BOT_COUNT = 100
CODE = "plum"
LOAD_SECONDS = 6
MAX_LOAD_SECONDS = 60
SPELLINGS = [f"{'0' * count}1" for count in range(300)]

LOADS = {
    "pages": lambda floods, _: floods.request_pages(),
    "silent": lambda floods, _: floods.stay_silent(),
    "practice": lambda floods, _: floods.play_practice(None, LOAD_SECONDS),
    "practice-code": lambda floods, _: floods.play_practice(CODE, LOAD_SECONDS),
    "spellings": lambda floods, _: floods.open_streams(SPELLINGS),
    "streams": lambda floods, _: floods.open_streams(["1"] * 1000),
    "chunks": lambda floods, _: floods.send_one_byte_chunks(),
    "rejoin": lambda floods, _: floods.join_and_leave("2", CODE),
    "polls": lambda floods, token: floods.abandon_polls(token),
}
EXPECTED_RESULTS = {"practice": {403: 200}, "chunks": 20, "rejoin": 201, "polls": 200}
SCENARIOS = {
    "none": ("No load", [], None),
    "pages": ("9,000 connections, three pages on each", ["pages"], None),
    "silent": ("ulimit -n 1024, 1,000 silent sockets", ["silent"], 1024),
    "practice": (
        "200 practice tables, with and without the code",
        ["practice", "practice-code"],
        None,
    ),
    "spellings": ("Streams of 1, 01, 001 and so on", ["spellings"], None),
    "streams": ("1,000 unread streams, 2,000 entrants", ["streams"], None),
    "chunks": ("1 MiB in one-byte chunks, 20 times", ["chunks"], None),
    "rejoin": ("Joining and leaving 2,000 times", ["rejoin"], None),
    "polls": ("Four closed long polls", ["polls"], None),
    "all": ("All at once", list(LOADS), None),
    "all-limited": ("All at once, with ulimit -n 1024", list(LOADS), 1024),
}


def apply_loads(port, names, waiting_token):
    """Return each load's result, by name."""

    async def run_loads():
        with Floods(port) as floods:
            async with asyncio.timeout(MAX_LOAD_SECONDS):
                loads = (LOADS[name](floods, waiting_token) for name in names)
                _, *results = await asyncio.gather(asyncio.sleep(LOAD_SECONDS), *loads)
            return dict(zip(names, results, strict=True))

    raise_file_limit()
    return asyncio.run(run_loads())


def open_host_stream(server):
    with server.request("GET", f"{CURRENT}/stream", server.token, stream=True) as response:
        return response.status_code


async def play_under_load(server, tokens, start_loads):
    """Return the loads' results, the moves' times, the moves a second, and the peak memory."""
    bots, peak_mb, host_statuses = HonestBots(server.port), 0, set()
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(bots.play(token)) for token in tokens]
        await asyncio.to_thread(server.post, "/v1/tournaments/1/start", server.token)
        started_at, loads = time.perf_counter(), start_loads()
        while not loads.done():
            await asyncio.sleep(0.5)
            peak_mb = max(peak_mb, await asyncio.to_thread(measure_memory_mb, server))
            host_statuses.add(await asyncio.to_thread(open_host_stream, server))
        rate = len(bots.move_seconds) / (time.perf_counter() - started_at)
        for task in tasks:
            task.cancel()
    server.post("/v1/tournaments/1/pause", server.token)
    assert host_statuses == {200}, f"the host's stream got {host_statuses}"
    return loads.result(), bots.move_seconds, rate, peak_mb


def run_scenario(executor, label, names, file_limit):
    """Print the scenario's line, and return whether it met the targets."""
    options = "--hosted", "--code", CODE, "--timeout", 3, *ENDLESS_OPTIONS
    launcher = {"command": create_limited_command(file_limit)} if file_limit else {}
    with (
        tempfile.TemporaryDirectory() as directory,
        Server(directory, *options, **launcher) as server,
    ):
        tokens = [server.join(f"bot {number}", code=CODE) for number in range(BOT_COUNT)]
        for number in range(2000 - BOT_COUNT if "streams" in names else 0):
            server.post("/v1/players", server.token, name=f"absent {number}", code=CODE)
        waiting_token = server.join("waiting", tournament=server.host("new")["id"], code=CODE)

        def start_loads():
            return executor.submit(apply_loads, server.port, names, waiting_token)

        results, seconds, rate, peak_mb = asyncio.run(play_under_load(server, tokens, start_loads))
        miss_count = sum(server.get("/v1/me", token)["strikes"] for token in tokens)
        shed = server.get("/v1/host", server.token)["shed"]
        assert "Traceback" not in server.log, server.log
    value = f"{miss_count} missed, slowest {max(seconds):.2f} s, {peak_mb:.0f} MB, {rate:,.0f}/s"
    print_result(label, value, "0 missed, 1 s, 400 MB")
    if shed:
        print(f"    shed: {shed}", flush=True)
    for name in results.keys() & EXPECTED_RESULTS.keys():
        assert results[name] == EXPECTED_RESULTS[name], (name, results[name])
    return not miss_count and max(seconds) < 1 and peak_mb < 400


def main():
    raise_file_limit()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        names = sys.argv[1:] or SCENARIOS
        missed = [name for name in names if not run_scenario(executor, *SCENARIOS[name])]
    sys.exit(f"Missed a target: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
