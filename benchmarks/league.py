"""What a league costs the server, how it hides latency, and whether a ladder stops growing.

DEALER_BASELINE names a checkout of the release, whose /v1/turn is then measured too.
"""

import asyncio
import os
import resource
import sqlite3
import sys
import time
from contextlib import closing, suppress

import msgspec
import psutil

from benchmarks.measure import ENDLESS_OPTIONS, measure_memory_mb, print_result, start_server
from harness.command import ROOT
from harness.server import CURRENT

WARM_UP_SECONDS = 3
DURATION_SECONDS = 6
LATENCY_SECONDS = 0.05


class PartialView(msgspec.Struct):
    status: str
    turn: int
    legal: list[str]
    match: str = ""


class PartialBatch(msgspec.Struct):
    status: str
    turns: list[PartialView]
    errors: list[dict]


def choose_move(view):
    """Hit once, then stand."""
    action = "wager" if "wager" in view.legal else "hit" if "double" in view.legal else "stand"
    return {"turn": view.turn, "action": action, "amount": 5}


class LoadGenerator:
    """Bots on raw sockets, so that the server is the bottleneck."""

    def __init__(self, server, concurrency=None, latency=0):
        """With no `concurrency`, the bots use /v1/turn."""
        self.server, self.concurrency, self.latency = server, concurrency, latency
        self.move_count = self.request_count = 0

    async def send_request(self, connection, token, request_line, body, model):
        reader, writer = connection
        content = msgspec.json.encode(body) if body else b""
        head = f"{request_line} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
        if self.latency:
            await asyncio.sleep(self.latency)
        writer.write(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
        headers = await reader.readuntil(b"\r\n\r\n")
        length = int(headers.partition(b"Content-Length: ")[2].split()[0])
        self.request_count += 1
        return msgspec.json.decode(await reader.readexactly(length), type=model)

    async def run_bot(self, token):
        connection = await asyncio.open_connection("127.0.0.1", self.server.port, limit=1 << 20)
        with closing(connection[1]):
            await (self.play_batches if self.concurrency else self.play_table)(connection, token)

    async def play_table(self, connection, token):
        move = None
        while True:
            request_line = "POST /v1/turn" if move else "GET /v1/turn"
            view = await self.send_request(connection, token, request_line, move, PartialView)
            self.move_count += bool(move)
            if view.status in ("finished", "out"):
                return
            move = choose_move(view) if view.legal else None

    async def play_batches(self, connection, token):
        moves = []
        while True:
            body = {"moves": moves, "concurrency": self.concurrency}
            batch = await self.send_request(connection, token, "POST /v1/turns", body, PartialBatch)
            assert not batch.errors, batch.errors
            self.move_count += len(moves)
            if batch.status == "finished":
                return
            moves = [choose_move(view) | {"match": view.match} for view in batch.turns]

    async def run_bots(self, tokens, observe):
        """Start the tournament, and return what the coroutine `observe(tasks)` does."""
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self.run_bot(token)) for token in tokens]
            await asyncio.sleep(0.5 + len(tokens) / 1000)
            await asyncio.to_thread(self.server.host, "start")
            result = await observe(tasks)
            for task in tasks:
                task.cancel()
        return result


def measure_move_cost(team_count, concurrency, checkout=ROOT):
    """Return the CPU microseconds of the server's worker for a move, and the moves a request."""
    league = ("--format", "league", "--matches", 2000) if concurrency else ENDLESS_OPTIONS
    with start_server("--timeout", 600, *league, cwd=checkout, PYTHONPATH=checkout) as server:
        names = [f"team {number}" for number in range(team_count)]
        tokens = [*(server.add_teams(*names).values() if concurrency else map(server.join, names))]
        generator = LoadGenerator(server, concurrency)
        (worker,) = psutil.Process(server.process.pid).children()

        def read_counters():
            return sum(worker.cpu_times()[:2]), generator.move_count, generator.request_count

        async def observe(_):
            await asyncio.sleep(WARM_UP_SECONDS * (1 + team_count // 500))
            before = read_counters()
            await asyncio.sleep(DURATION_SECONDS)
            return [end - start for start, end in zip(before, read_counters(), strict=True)]

        seconds, move_count, request_count = asyncio.run(generator.run_bots(tokens, observe))
    return 1e6 * seconds / move_count, move_count / request_count


def measure_delayed_seconds(concurrency, *options):
    with start_server(*options) as server:
        tokens = [server.join(f"bot {number}") for number in range(4)]

        async def observe(tasks):
            started_at = time.perf_counter()
            await asyncio.gather(*tasks)
            return time.perf_counter() - started_at

        generator = LoadGenerator(server, concurrency, LATENCY_SECONDS)
        seconds = asyncio.run(generator.run_bots(tokens, observe))
        return seconds, min(row["rounds"] for row in server.standings().values())


def compare_costs():
    table_cost, _ = measure_move_cost(30, None)
    print_result("A move at /v1/turn, 30 teams", f"{table_cost:.0f} µs")
    if baseline := os.environ.get("DEALER_BASELINE"):
        print_result(
            "The same in the release", f"{measure_move_cost(30, None, baseline)[0]:.0f} µs"
        )
    for team_count, concurrency in [(30, 32), (30, 256), (300, 32), (2000, 32)]:
        cost, batch_size = measure_move_cost(team_count, concurrency)
        value = f"{cost:.0f} µs, 1/{table_cost / cost:.1f}; {batch_size:.0f} a request"
        label = f"A league move, {team_count} teams, concurrency {concurrency}"
        print_result(label, value, "1/5, and flat")


def compare_latency():
    """At one table, every round takes the same requests, so 100 rounds are timed and scaled."""
    table_seconds, _ = measure_delayed_seconds(None, "--rounds", 100)
    print_result(
        "1000 rounds at one table, 50 ms a request", f"{10 * table_seconds:.0f} s (10 x 100 rounds)"
    )
    for matches, rounds, concurrency in [(34, 30, 32), (34, 30, 64), (100, 10, 128)]:
        options = "--format", "league", "--matches", matches, "--rounds", rounds
        seconds, played = measure_delayed_seconds(concurrency, *options)
        value = f"{seconds:.1f} s, {10 * table_seconds / seconds:.1f}x"
        print_result(
            f"{played} rounds in {matches} matches, concurrency {concurrency}", value, "20x"
        )


def measure_ladder_growth():
    """Four teams fill their 200 matches in 100 seconds."""
    with start_server("--format", "ladder") as server:
        tokens = server.add_teams(*"abcd").values()

        async def observe(_):
            for seconds in range(40, 241, 40):
                await asyncio.sleep(40)
                with closing(sqlite3.connect(server.env["DEALER_DB"])) as db:
                    sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
                    (size,) = db.execute(sql).fetchone()
                memory = measure_memory_mb(server, include_solvers=False)
                count = server.get(CURRENT)["matchCounts"]["finished"]
                value = f"{memory:.1f} MB, journal {size / 1e6:.2f} MB"
                print_result(f"A ladder after {seconds} s and {count} matches", value, "flat")

        asyncio.run(LoadGenerator(server, 32).run_bots(tokens, observe))


PARTS = {"cost": compare_costs, "latency": compare_latency, "ladder": measure_ladder_growth}


def main():
    with suppress(ValueError):
        hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, 8192), hard_limit))
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main()
