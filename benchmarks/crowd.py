"""Moves a second as bots and spectators are added, with the journal and grading on."""

import asyncio
import resource
import statistics
import time

import msgspec

from benchmarks.measure import ENDLESS_OPTIONS, measure_memory_mb, print_result, start_server
from harness.server import CURRENT

DURATION_SECONDS = 5
REPETITIONS = 3


class PartialView(msgspec.Struct):
    turn: int
    legal: list[str]


class LoadGenerator:
    """Bots and spectators on raw sockets, so that the server is the bottleneck, not the client."""

    def __init__(self, port):
        self.port, self.move_count = port, 0

    async def run_bot(self, token):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        request_head = f" /v1/turn HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
        method, body = "GET", ""
        try:
            while True:
                writer.write(
                    f"{method}{request_head}Content-Length: {len(body)}\r\n\r\n{body}".encode()
                )
                headers = await reader.readuntil(b"\r\n\r\n")
                length = int(headers.partition(b"Content-Length: ")[2].split()[0])
                view = msgspec.json.decode(await reader.readexactly(length), type=PartialView)
                self.move_count += bool(body)
                method, body = "GET", ""
                if view.legal:
                    action = (
                        "wager"
                        if "wager" in view.legal
                        else "hit"
                        if "double" in view.legal
                        else "stand"
                    )
                    method, body = "POST", f'{{"turn":{view.turn},"action":"{action}","amount":5}}'
        finally:
            writer.close()

    async def run_spectator(self):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(f"GET {CURRENT}/stream HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        try:
            while await reader.read(1 << 20):
                pass
            raise ConnectionError("the stream ended")
        finally:
            writer.close()

    async def run_stages(self, server, tokens, spectator_count, stage_durations):
        """Return (moves/s, total MB, MB without the grader) for each of `stage_durations`."""
        results = []
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self.run_bot(token)) for token in tokens]
            tasks += [group.create_task(self.run_spectator()) for _ in range(spectator_count)]
            await asyncio.sleep(0.5)
            server.host("start")
            await asyncio.sleep(2)
            for seconds in stage_durations:
                move_count, start_time = self.move_count, time.perf_counter()
                await asyncio.sleep(seconds)
                rate = (self.move_count - move_count) / (time.perf_counter() - start_time)
                results.append(
                    (
                        rate,
                        measure_memory_mb(server),
                        measure_memory_mb(server, include_solvers=False),
                    )
                )
            for task in tasks:
                task.cancel()
        return results


def measure_load(bot_count, spectator_count, stage_durations=(DURATION_SECONDS,)):
    with start_server("--hosted", *ENDLESS_OPTIONS) as server:
        tokens = [server.join(f"bot {number}") for number in range(bot_count)]
        results = asyncio.run(
            LoadGenerator(server.port).run_stages(server, tokens, spectator_count, stage_durations)
        )
        assert {row["status"] for row in server.standings().values()} == {"playing"}
        return results


def main():
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, 4096), hard_limit))
    for baseline_load, heavy_load, target in [
        ((100, 0), (1000, 100), "80%, under 300 MB"),
        ((200, 0), (200, 100), "80%"),
    ]:
        repetitions = [
            (*measure_load(*baseline_load), *measure_load(*heavy_load)) for _ in range(REPETITIONS)
        ]
        baseline_rate = None
        for (bot_count, spectator_count), runs in zip(
            (baseline_load, heavy_load), zip(*repetitions, strict=True), strict=True
        ):
            rate, memory = statistics.median(run[0] for run in runs), max(run[1] for run in runs)
            value = f"{rate:,.0f} moves/s, {rate / (baseline_rate or rate):.0%}, {memory:.0f} MB"
            print_result(
                f"{bot_count} bots, {spectator_count} spectators",
                value,
                target if baseline_rate else "",
            )
            baseline_rate = baseline_rate or rate
    for seconds, (_, total_mb, server_mb) in zip(
        (10, 35, 60), measure_load(100, 0, (10, 25, 25)), strict=True
    ):
        print_result(
            f"Memory after {seconds} s of 100 bots",
            f"{server_mb:.1f} MB, {total_mb:.0f} MB with the grader",
        )
    for minutes, (_, total_mb, server_mb) in enumerate(measure_load(1000, 100, (60,) * 3), 1):
        print_result(
            f"Memory after minute {minutes} of 1000 bots, 100 spectators",
            f"{server_mb:.1f} MB, {total_mb:.0f} MB with the grader",
            "under 300 MB",
        )


if __name__ == "__main__":
    main()
