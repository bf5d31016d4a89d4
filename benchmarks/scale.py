"""Every route, cold and warm, on a small journal and on ten times the usual size."""

import random
import statistics
import tempfile
import time
from collections import deque
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from benchmarks.measure import measure_memory_mb
from dealer.game.moves import Move
from dealer.tournament.options import TournamentOptions
from dealer.tournament.service import TournamentService
from harness.server import CURRENT, Server

SIZES = {
    "small": (4, 100, 1),
    "10,000 rounds": (4, 10_000, 1),
    "1,000 entrants": (1000, 100, 1),
    "100 events": (40, 100, 100),
    "vegas": (4, 1000, 1, "vegas"),
}
"""Entrants, rounds, tournaments, and perhaps rules."""
HOST_ACTIONS = ("start", "pause", "resume", "end")


def fill_journal(path, entrant_count, round_count, tournament_count, rules="challenge"):
    """Play tournaments at random, leave them ungraded, and return a token from the last."""
    generator = random.Random()
    options = TournamentOptions(rounds=round_count, chips=10**6, timeout=0, rules=rules)
    with (
        patch("dealer.tournament.grading.GradingScheduler.start"),
        closing(TournamentService(path, options, hosted=False, resume=False)) as service,
    ):
        players = service.players
        for _ in range(tournament_count):
            tokens = [players.join("current", f"bot{n}", None).token for n in range(entrant_count)]
            service.host.change_state("current", "start")
            keys = deque(map(players.authenticate, tokens))
            while keys:
                view = players.wait_for_turn(key := keys.popleft(), 0)
                while view.legal:
                    action = generator.choice(view.legal)
                    move = Move(action, 5 if action == "wager" else None)
                    view = players.play_turn(key, view.turn, move, 0, lambda: None)
                if view.status == "waiting":
                    keys.append(key)
    return tokens[0]


def time_call(call, *args, **kwargs):
    started_at = time.perf_counter()
    result = call(*args, **kwargs)
    assert getattr(result, "ok", True), result.text
    return (time.perf_counter() - started_at) * 1e3


def list_read_paths(server, token):
    summary = server.get(CURRENT)
    page = f"/t/{summary['id']}"
    subpaths = ["", "/standings", "/standings?format=csv", "/rounds", "/rounds?player=bot0"]
    subpaths += ["/players/bot0", "/tables/1", "/tables/1/rounds/50", "/export"]
    paths = ["/players", "/games", "/v1/turn", "/v1/me", "/v1/advice?up=9&hand=4,7"]
    paths += ["/v1/tournaments", "/openapi.json", "/docs", "/", "/host", "/play"]
    return {
        "/myTurn": f"/myTurn?playerId={token}",
        "/player/<id>": f"/player/{token}",
        "/game/<id>": f"/game/{summary['tables'][0]['id']}",
        "/t/<id>": page,
        **{path: path for path in paths},
        **{f"…/current{path}": CURRENT + path for path in subpaths},
    }


def read_first_event(server):
    with server.request("GET", f"{CURRENT}/stream", stream=True) as response:
        return next(response.iter_content(None))


def measure_size(directory, entrants, *size):
    token = fill_journal(Path(directory, "journal.sqlite"), entrants, *size)
    cells = {"journal, MB": f"{Path(directory, 'journal.sqlite').stat().st_size / 1e6:.1f}"}
    with Server(directory, "--resume", "--timeout", 0) as server:
        started_at = time.perf_counter()
        while not server.get(f"{CURRENT}/standings")["graded"]:
            time.sleep(0.1)
        cells["grading, s"] = f"{time.perf_counter() - started_at:.1f}"
        paths = list_read_paths(server, token)
        server.kill()
        cells["restart, ms"] = f"{time_call(lambda: (server.start(), server.get('/healthz'))):.0f}"
        cells["memory, MB"] = f"{measure_memory_mb(server):.0f}"
        for name, path in paths.items():
            first, *rest = (time_call(server.request, "GET", path, token) for _ in range(6))
            cells[name] = f"{first:.1f} / {statistics.median(rest):.1f}"
        cells["…/current/stream"] = f"{time_call(read_first_event, server):.1f}"
        record = Path(directory, "record")
        cells["dealer host export"] = f"{time_call(server.dealer, 'host', 'export', record):.0f}"
        cells["dealer verify"] = f"{time_call(server.dealer, 'verify', record):.0f}"
        cells["POST /v1/tournaments"] = f"{time_call(server.host, 'new'):.1f}"
        joins = [time_call(server.join, "twin") for _ in range(entrants)]
        cells["POST /v1/players"] = f"{joins[0]:.1f} / {statistics.median(joins[-3:]):.1f}"
        cells["POST /v1/practice"] = f"{time_call(server.post, '/v1/practice', name='a'):.1f}"
        removal = time_call(server.request, "DELETE", f"{CURRENT}/players/twin", server.token)
        cells["DELETE …/players/<name>"] = f"{removal:.1f}"
        cells |= {f"POST …/{word}": f"{time_call(server.host, word):.1f}" for word in HOST_ACTIONS}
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
