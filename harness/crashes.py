"""A tournament under `kill -9`, for the tests and the soak benchmark."""

import json
import random
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

import psutil
import requests

from dealer.tournament.audit import verify_export
from harness.server import CURRENT, Server, create_auth_headers, wait_until


class RandomBot:
    """Plays random moves, retries each until it gets a response, and records those acknowledged."""

    def __init__(self, server, name):
        self.name, self.url, self.acknowledged_actions = name, f"{server.url}/v1/turn?wait=0.5", []
        self.token = server.join(name)

    def play_moves(self, stop_event):
        rng = random.Random(self.name)
        with requests.Session() as self.session:
            view = self.send_request("GET", stop_event)
            while view and view["status"] in ("your_turn", "waiting"):
                if not view["legal"]:
                    view = self.send_request("GET", stop_event)
                    continue
                move = {"turn": view["turn"], "action": rng.choice(view["legal"]), "amount": 5}
                if view := self.send_request("POST", stop_event, json=move):
                    assert view["turn"] == move["turn"] + 1
                    self.acknowledged_actions.append(move["action"])

    def send_request(self, method, stop_event, **request_options):
        while not stop_event.is_set():
            try:
                response = self.session.request(
                    method, self.url, headers=create_auth_headers(self.token), **request_options
                )
            except requests.RequestException:
                time.sleep(0.05)
                continue
            assert response.ok, response.text
            return response.json()
        return None


def run_kill_cycles(directory, kill_count, seed=0):
    """Kill the server `kill_count` times, in rotation: all processes, the parent, the worker.

    Asserts that each acknowledged move is stored once. Returns the number of those moves and
    the result of verifying the export.
    """
    rng, stop_event = random.Random(seed), threading.Event()
    options = [
        "--hosted",
        "--rules",
        "vegas-h17",
        "--rounds",
        10**6,
        "--chips",
        10**7,
        "--timeout",
        60,
    ]
    with Server(directory, *options) as server, ThreadPoolExecutor(20) as pool:
        bots = [RandomBot(server, f"bot {index}") for index in range(20)]
        server.host("start")
        futures = [pool.submit(bot.play_moves, stop_event) for bot in bots]

        def wait_for_moves():
            for future in filter(Future.done, futures):
                future.result()
            target_count = sum(len(bot.acknowledged_actions) for bot in bots) + rng.randrange(
                1, 200
            )
            wait_until(lambda: sum(len(bot.acknowledged_actions) for bot in bots) >= target_count)

        try:
            for index in range(kill_count):
                wait_for_moves()
                if index % 3 == 2:
                    psutil.Process(server.process.pid).children()[0].kill()
                    time.sleep(0.1)
                    continue
                if index % 3 == 1:
                    server.process.kill()
                    server.process.wait()
                else:
                    server.kill()
                server.start()
            wait_for_moves()
        finally:
            stop_event.set()
        wait(futures)
        server.host("end")
        lines = server.request("GET", f"{CURRENT}/export").text.splitlines()
    steps = [step for line in lines for step in json.loads(line).get("steps", [])]
    for bot, future in zip(bots, futures, strict=True):
        future.result()
        stored_actions = [
            step["action"] for step in steps if step["name"] == bot.name and not step.get("forced")
        ]
        assert stored_actions == bot.acknowledged_actions, f"{bot.name} lost or repeated a move"
    return sum(len(bot.acknowledged_actions) for bot in bots), verify_export(lines)
