"""An upgrade in mid-tournament: python -m benchmarks.upgrade PATH_TO_DEALER_1_0_0 [PATH_TO_DEALER]

Version 1.0.0 starts a hosted tournament with its own bots, and is killed. This version resumes it
from the same journal, and the same bot processes play on.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from subprocess import DEVNULL

from benchmarks.measure import print_result
from harness.command import DEALER, create_environment
from harness.server import CURRENT, Server, wait_until

ROUND_COUNT, BOT_COUNT = 300, 8


def play_tournament(old_command, new_command, directory, exit_stack):
    options = "--hosted", "--rounds", ROUND_COUNT, "--chips", 10**5, "--max-wager", 50
    server = Server(directory, *options, command=[*old_command, "serve"], cwd=directory)
    exit_stack.enter_context(server)
    env, bots = create_environment(DEALER_URL=server.url, XDG_DATA_HOME=directory), []
    for number in range(BOT_COUNT):
        command = [*old_command, "bot", "mimic", "--name", f"bot {number}"]
        bots.append(
            subprocess.Popen(command, env=env, cwd=directory, stdout=DEVNULL, stderr=DEVNULL)
        )
        exit_stack.callback(bots[-1].kill)
    wait_until(lambda: server.get(CURRENT)["entrants"] == BOT_COUNT)
    commitment = server.host("start")["commitment"]
    wait_until(lambda: server.get(CURRENT)["tables"][0]["round"] > ROUND_COUNT / 2)
    server.kill()
    server.command[:1] = new_command
    started_at = time.perf_counter()
    server.start()
    print_result("Migrated and serving after", f"{time.perf_counter() - started_at:.2f} s")
    assert [bot.wait(300) for bot in bots] == [0] * BOT_COUNT
    rounds = [row["rounds"] for row in server.standings(graded=True).values()]
    assert rounds == [ROUND_COUNT] * BOT_COUNT, rounds
    for arguments in (
        ("host", "export", "r.jsonl"),
        ("verify", "r.jsonl", "--commitment", commitment),
    ):
        subprocess.run([*new_command, *arguments], env=env, cwd=directory, check=True)


if __name__ == "__main__":
    old_command, *others = ([Path(path).absolute()] for path in sys.argv[1:])
    with tempfile.TemporaryDirectory() as directory, ExitStack() as exit_stack:
        play_tournament(old_command, others[0] if others else DEALER, directory, exit_stack)
