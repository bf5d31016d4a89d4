"""The CPU that a move costs its Python client, beside `requests`: python -m benchmarks.client"""

import tempfile
import time
from collections.abc import Callable
from typing import Any

import requests

from dealer.bots import Move, View, runner
from dealer.bots.client import Client
from harness.server import Server, create_auth_headers

ROUNDS = 400
REPEATS = 3


def decide_stand(view: View) -> Move:
    return Move.wager(view.min_wager) if "wager" in view.legal else Move.stand()


def play_with_client(client: Client) -> int:
    return runner.play_game(client, decide_stand).turn - 1


def play_with_requests(client: Client, post: Callable[..., Any]) -> int:
    """The least that a bot could do: one call a move, and reading its response."""
    assert client.ticket
    url, headers, turn, action = (
        f"{client.url}/v1/turn",
        create_auth_headers(client.ticket.token),
        1,
        "wager",
    )
    while True:
        view = post(url, json={"turn": turn, "action": action, "amount": 5}, headers=headers).json()
        if view["status"] != "your_turn":
            return turn
        turn, action = view["turn"], "wager" if "wager" in view["legal"] else "stand"


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as directory,
        Server(directory, "--seed", "1") as server,
        Client(server.url) as client,
        requests.Session() as session,
    ):
        variants: dict[str, Callable[[], int]] = {
            "dealer's client": lambda: play_with_client(client),
            "requests.post": lambda: play_with_requests(client, requests.post),
            "Session.post": lambda: play_with_requests(client, session.post),
        }
        best: dict[str, float] = {}
        for _ in range(REPEATS):
            for name, play in variants.items():
                client.practice(name, rounds=ROUNDS)
                started_at = time.process_time()
                moves = play()
                cpu_seconds = (time.process_time() - started_at) / moves
                best[name] = min(best.get(name, cpu_seconds), cpu_seconds)
    print("CPU a move")
    for name, cpu_seconds in best.items():
        print(f"  {name:<16}{cpu_seconds * 1e6:>6,.0f} µs")
    ratio = best["dealer's client"] / best["requests.post"]
    print(f"The client takes {ratio:.2f} of a bare call  (target: at most 1)")


if __name__ == "__main__":
    main()
