"""Every contest route and command, cold and warm, on a small league and on ten times the usual."""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.league import LoadGenerator
from benchmarks.measure import measure_memory_mb
from benchmarks.scale import read_first_event, time_call
from harness.server import CURRENT, Server, wait_until

SIZES = {"8 x 50": (8, 50), "300 x 500": (300, 500), "8 x 20,000": (8, 20_000)}
"""Teams, and matches for each. A match has 3 rounds, so that playing them takes about a minute."""
SUBPATHS = ["", "/standings", "/standings?format=csv", "/matches?player=team0", "/players/team0"]
SUBPATHS += ["/rounds?player=team0", "/tables/90", "/tables/90/rounds/2", "/export"]
PATHS = ["/v1/teams", "/v1/contest", "/v1/contest?format=csv", "/v1/host", "/"]
COMMANDS = ["host teams list", "host standings --overall", "host export record", "verify record"]


def play_league(server, tokens):
    async def observe(tasks):
        await asyncio.to_thread(wait_until, lambda: "is finished" in server.log, 900)

    asyncio.run(LoadGenerator(server, 256).run_bots(tokens, observe))


def measure_size(directory, team_count, match_count):
    options = "--format", "league", "--matches", match_count, "--rounds", 3, "--timeout", 600
    with Server(directory, "--hosted", *options) as server:

        def run_command(command):
            result = server.dealer(*command.split(), cwd=directory)
            assert result.returncode == 0, result.stderr
            return result.stdout

        Path(directory, "roster").write_text("\n".join(f"team{n}" for n in range(team_count)))
        started_at = time.perf_counter()
        rows = run_command("host teams import roster").splitlines()[1:]
        cells = {"dealer host teams import": f"{1e3 * (time.perf_counter() - started_at):.0f}"}
        milliseconds = time_call(play_league, server, [row.split(",")[1] for row in rows])
        cells["play, s"] = f"{milliseconds / 1e3:.1f}"
        cells["grading and hashing after it, s"] = (
            f"{time_call(wait_until, lambda: server.get(CURRENT)['recordSha256']) / 1e3:.1f}"
        )
        server.kill()
        cells["journal, MB"] = f"{server.env['DEALER_DB'].stat().st_size / 1e6:.1f}"
        cells["restart"] = (
            f"{time_call(lambda: (server.start('--resume'), server.get('/healthz'))):.0f}"
        )
        for path in [*(CURRENT + subpath for subpath in SUBPATHS), *PATHS]:
            first, *rest = (time_call(server.request, "GET", path, server.token) for _ in range(4))
            cells[path.replace(CURRENT, "…")] = f"{first:.1f} / {statistics.median(rest):.1f}"
        cells["…/stream"] = f"{time_call(read_first_event, server):.1f}"
        cells["memory, MB"] = f"{measure_memory_mb(server, include_solvers=False):.0f}"
        cells |= {f"dealer {each}": f"{time_call(run_command, each):.0f}" for each in COMMANDS}
        cells["open a final"] = f"{time_call(server.host, 'new', top=8):.1f}"
    return cells


def main():
    columns = []
    for size in SIZES.values():
        with tempfile.TemporaryDirectory() as directory:
            columns.append(measure_size(directory, *size))
    print(f"{'ms through requests, first / warm':<34}", *(f"{name:>16}" for name in SIZES))
    for name in columns[0]:
        print(f"{name:<34}", *(f"{column[name]:>16}" for column in columns))


if __name__ == "__main__":
    main()
