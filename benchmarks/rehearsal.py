"""A full tournament from an installed `dealer`: python -m benchmarks.rehearsal [PATH_TO_DEALER]

100 entrants as real processes, four of which misbehave, a browser that watches, and a `kill -9`.
"""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.measure import print_result
from harness.chromium import launch_chromium
from harness.command import DEALER, ROOT, create_environment
from harness.server import CURRENT, Server, wait_until

ROUND_COUNT = 60
JOIN_CODE = "plum"

CRASHING_BOT_SOURCE = """
from dealer.bots.house import house_bot
def decide(view):
    return 1 / 0 if view.round == 5 else house_bot("mimic")(view)
"""
STALLING_BOT_SOURCE = """
import time
from dealer.bots.house import house_bot
def decide(view):
    time.sleep(600 * (view.round == 5))
    return house_bot("mimic")(view)
"""
# Both modes exit after a timeout, and connect only to this benchmark's server on loopback.
NOISY_BOT_SOURCE = """
import asyncio, os, random, sys, requests
from urllib.parse import urlsplit
url = os.environ["DEALER_URL"]
me = requests.post(f"{url}/c/plum/player?name={sys.argv[1]}").json()["playerId"]
poll = f"GET /myTurn?playerId={me} HTTP/1.1\\r\\nHost: a\\r\\n\\r\\n".encode()
def create_malformed_request():
    data = random.randbytes(40)
    move = f"POST /v1/turn HTTP/1.1\\r\\nHost: a\\r\\nAuthorization: Bearer {me}\\r\\n".encode()
    return random.choice([data + b"\\r\\n\\r\\n", move + b"Content-Length: 40\\r\\n\\r\\n" + data])
async def send_forever(create_request, delay):
    while True:
        try:
            reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
            while not writer.write(create_request()) and await reader.read(9999):
                await asyncio.sleep(delay)
            writer.close()
        except OSError:
            await asyncio.sleep(0.2)
async def main():
    flood = [send_forever(lambda: poll, 0) for _ in range(200 * (sys.argv[1] == "floods"))]
    senders = flood or [send_forever(create_malformed_request, 0.02)]
    await asyncio.wait_for(asyncio.gather(*senders), 600)
asyncio.run(main())
"""


def prepare_entrants(command, directory, url):
    """Write the bots to `directory`, and yield each one's name, command and environment."""
    for language in ("python", "node"):
        subprocess.run(
            [*command, "init", "--language", language],
            cwd=directory,
            check=True,
            capture_output=True,
        )
    for name, source in (
        ("crashes", CRASHING_BOT_SOURCE),
        ("stalls", STALLING_BOT_SOURCE),
        ("noisy", NOISY_BOT_SOURCE),
    ):
        Path(directory, f"{name}.py").write_text(source)
    for number in range(30):
        name, example = f"classic{number}", ROOT / "examples/classic_bot.py"
        yield name, [sys.executable, example, name], {"DEALER_URL": f"{url}/c/{JOIN_CODE}"}
    for number in range(46):
        yield f"python{number}", [*command, "bot", "bot.py" if number % 2 else "mimic"], {}
    for number in range(20):
        yield f"node{number}", ["node", "bot.mjs"], {}
    for name in ("crashes", "stalls"):
        yield name, [*command, "bot", f"{name}.py"], {}
    for name in ("floods", "malformed"):
        yield name, [sys.executable, "noisy.py", name], {}


def run_tournament(command, directory, exit_stack):
    options = ["--hosted", "--code", JOIN_CODE, "--rounds", ROUND_COUNT, "--rank-by", "skill"]
    server = exit_stack.enter_context(
        Server(directory, *options, command=[*command, "serve"], cwd=directory)
    )
    env = create_environment(DEALER_URL=server.url, DEALER_CODE=JOIN_CODE, XDG_DATA_HOME=directory)

    def run_command(*args):
        result = subprocess.run(
            [*command, *args], env=env, cwd=directory, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    def get_mean_round():
        return sum(table["round"] for table in server.get(CURRENT)["tables"]) / 25

    bots = {}
    for name, bot_command, extra_env in prepare_entrants(command, directory, server.url):
        bot_env = env | {"DEALER_NAME": name} | extra_env
        with Path(directory, f"{name}.log").open("w") as log:
            bots[name] = subprocess.Popen(
                bot_command, env=bot_env, cwd=directory, stdout=log, stderr=log
            )
        exit_stack.callback(bots[name].wait)
        exit_stack.callback(bots[name].kill)
    wait_until(lambda: server.get(CURRENT)["entrants"] == 100, 300)
    commitment = server.get(CURRENT)["commitment"]

    page = exit_stack.enter_context(launch_chromium()).new_page()
    page.goto(server.url)

    start_time = time.perf_counter()
    run_command("host", "start")
    wait_until(lambda: time.sleep(0.5) or get_mean_round() >= ROUND_COUNT / 2, 300)
    server.kill()
    server.start()
    wait_until(lambda: "is finished" in server.log, 300)
    print_result(
        f"100 entrants, {ROUND_COUNT} rounds, one kill -9",
        f"{time.perf_counter() - start_time:.0f} s",
    )

    rows = server.standings(graded=True)
    exit_reasons = {name: row["reason"] for name, row in rows.items() if row["status"] == "out"}
    assert exit_reasons == dict.fromkeys(("crashes", "stalls", "floods", "malformed"), "idle"), (
        exit_reasons
    )
    exit_codes = Counter(bot.wait(60) for name, bot in bots.items() if name not in exit_reasons)
    assert exit_codes == {0: 96}, exit_codes
    print_result("Finished and exited; eliminated", f"96; {', '.join(sorted(exit_reasons))}")
    expect(page.get_by_text(server.get(CURRENT)["seed"])).to_be_visible(timeout=20_000)
    print_result("The page, never reloaded, shows the end", "yes")
    run_command("host", "export", "record.jsonl")
    print(run_command("verify", "record.jsonl", "--commitment", commitment).splitlines()[0])
    assert "Traceback" not in server.log


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, ExitStack() as exit_stack:
        run_tournament(
            [Path(sys.argv[1]).absolute()] if sys.argv[1:] else DEALER, directory, exit_stack
        )
