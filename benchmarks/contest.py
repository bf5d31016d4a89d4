"""A whole hosted contest from an installed `dealer`: python -m benchmarks.contest [PATH_TO_DEALER]

30 teams in four languages play behind nginx with TLS, from the roster to the gradebook. One is
late, one moves to another data directory, one never connects, one takes 0.3 s a move, and one is a
classic bot. The server is killed twice. The same bots then go through `dealer judge`.
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.measure import measure_memory_mb, print_result
from harness.command import DEALER, ROOT, create_environment
from harness.nginx import create_certificate, find_free_port, run_nginx
from harness.server import Server, wait_until

CONTEST = """
title = "Spring cup"
grace = 20

[[stages]]
title = "Practice"
format = "ladder"
end_at = "+90s"

[[stages]]
title = "Sitting"
format = "table"
rounds = 20

[[stages]]
title = "Qualifying"
format = "league"
matches = 40
rounds = 6

[[stages]]
title = "Final"
format = "league"
top = 8
matches = 2000
"""
QUALIFYING_MATCHES, FINAL_MATCHES = 40, 2000
SLOW_BOT_SOURCE = """
import time
from dealer.bots import Move
def decide(view):
    time.sleep(0.3)
    if "wager" in view.legal:
        return Move.wager(view.max_wager if view.round == 1 else view.min_wager)
    return Move.surrender() if "surrender" in view.legal else Move.hit()
"""
STARTER_FILES = {"python": "bot.py", "node": "bot.mjs", "java": "Bot.java", "go": "bot.go"}
BOTS_BY_TEAM = {
    f"{language} {number}": file
    for language, file in STARTER_FILES.items()
    for number in range(1, 7)
} | {"Zoë, Ann & Co": "chaser", "late": "bot.py", "moves": "bot.py", "slow": "slow.py"}
TEAM_NAMES = [*BOTS_BY_TEAM, "absent", "classic"]


class ContestRun:
    """The server, its proxy and the teams' processes. `exit_stack` stops them."""

    def __init__(self, command, directory, exit_stack):
        self.command, self.directory, self.exit_stack = command, directory, exit_stack
        (directory / "cup.toml").write_text(CONTEST)
        options = "--hosted", "--config", "cup.toml"
        server = Server(directory, *options, command=[*command, "serve"], cwd=directory)
        self.server, port = exit_stack.enter_context(server), find_free_port()
        certificate = create_certificate(directory)
        exit_stack.enter_context(run_nginx(directory, port, server.port, tls=True))
        self.url, self.bots = f"https://localhost:{port}", {}
        self.env = create_environment(DEALER_URL=self.url, REQUESTS_CA_BUNDLE=certificate)

    def run_command(self, *arguments):
        env = self.env | {"DEALER_HOST_TOKEN": self.server.token}
        result = subprocess.run(
            [*self.command, *arguments], env=env, cwd=self.directory, capture_output=True
        )
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout.decode("utf-8-sig")

    def read_csv(self, *arguments):
        return list(csv.DictReader(self.run_command(*arguments).splitlines()))

    def import_roster(self):
        with (self.directory / "roster.csv").open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([("Group", "Team"), *enumerate(TEAM_NAMES)])
        rows = self.read_csv("host", "teams", "import", "roster.csv")
        self.tokens = {row["name"]: row["token"] for row in rows}

    def start_team(self, name, data_directory="data"):
        env = self.env | {"XDG_DATA_HOME": str(self.directory / data_directory / name)}
        if name == "classic":
            env["DEALER_URL"] += f"/c/{self.tokens[name]}"
            command = [sys.executable, ROOT / "examples/classic_bot.py", name]
        else:
            command = [*self.command, "bot", BOTS_BY_TEAM[name], "--token", self.tokens[name]]
        with (self.directory / f"{name}.log").open("a") as log:
            bot = subprocess.Popen(command, env=env, cwd=self.directory, stdout=log, stderr=log)
        self.bots[name] = self.exit_stack.enter_context(bot)
        self.exit_stack.callback(bot.terminate)

    def wait_for_stage(self, number, is_reached):
        """Return the tournament of the stage `number`, once `is_reached` accepts it."""

        def fetch_if_reached():
            time.sleep(0.2)
            detail = self.server.get(f"/v1/tournaments/{number}")
            return "state" in detail and is_reached(detail) and detail

        return wait_until(fetch_if_reached, 900)

    def wait_for_matches(self, number, count):
        self.wait_for_stage(number, lambda detail: detail["matchCounts"]["finished"] >= count)

    def restart_server(self):
        assert "Traceback" not in self.server.log, self.server.log
        self.server.kill()
        self.server.start()


def play_contest(run):
    run.import_roster()
    for name in BOTS_BY_TEAM.keys() - {"late"}:
        run.start_team(name)
    run.run_command("host", "start")
    run.wait_for_stage(2, lambda detail: True)
    run.start_team("classic")

    run.wait_for_matches(3, 20)
    started_at = time.perf_counter()
    run.start_team("late")
    run.bots["moves"].kill()
    run.start_team("moves", "other-data")
    run.wait_for_matches(3, 100)
    run.restart_server()
    run.wait_for_stage(3, lambda detail: detail["state"] == "finished")
    print_result("Qualifying, with one kill -9", f"{time.perf_counter() - started_at:.0f} s")

    started_at = time.perf_counter()
    run.wait_for_matches(4, FINAL_MATCHES // 2)
    run.restart_server()
    run.wait_for_stage(4, lambda detail: detail["state"] == "finished")
    value = f"{time.perf_counter() - started_at:.0f} s, {measure_memory_mb(run.server):.0f} MB"
    print_result(f"A final of {FINAL_MATCHES} matches each, with one kill -9", value)


def check_results(run):
    exit_codes = {name: bot.wait(60) for name, bot in run.bots.items()}
    assert set(exit_codes.values()) == {0}, exit_codes
    sitting, qualifying, final = (
        {row["name"]: row for row in run.read_csv("host", "standings", "--csv", "--tournament", n)}
        for n in "234"
    )
    assert sitting["classic"]["rounds"] == "20", sitting["classic"]
    for name in BOTS_BY_TEAM:
        row = qualifying[name]
        assert (row["matches"], row["forfeits"]) == (str(QUALIFYING_MATCHES), "0"), row
    assert qualifying["absent"]["forfeits"] == str(QUALIFYING_MATCHES), qualifying["absent"]
    assert [row["matches"] for row in final.values()] == [str(FINAL_MATCHES)] * 8, final
    gradebook = run.read_csv("host", "standings", "--overall", "--csv")
    assert sorted(row["name"] for row in gradebook) == sorted(TEAM_NAMES)
    print_result("The gradebook", f"{len(gradebook)} teams, led by {gradebook[0]['name']}")
    for number in "1234":
        started_at = time.perf_counter()
        run.run_command("host", "export", f"{number}.jsonl", "--tournament", number)
        summary = run.run_command("verify", f"{number}.jsonl").splitlines()[0]
        print(f"Stage {number}, {time.perf_counter() - started_at:.0f} s: {summary}", flush=True)
    assert "Traceback" not in run.server.log, run.server.log


def judge_starters(run):
    names = [name for name, file in BOTS_BY_TEAM.items() if file in STARTER_FILES.values()]
    for name in names:
        (directory := run.directory / "submissions" / name).mkdir(parents=True)
        shutil.copy(run.directory / BOTS_BY_TEAM[name], directory)
    started_at = time.perf_counter()
    rows = json.loads(run.run_command("judge", "submissions", "--matches", "100", "--json"))
    assert [row["error"] for row in rows] == [None] * len(names), rows
    value = f"{time.perf_counter() - started_at:.0f} s"
    print_result(f"dealer judge, {len(names)} submissions, 100 matches each", value)


def main():
    command = [Path(sys.argv[1]).absolute()] if sys.argv[1:] else DEALER
    with tempfile.TemporaryDirectory() as directory, ExitStack() as exit_stack:
        run = ContestRun(command, Path(directory), exit_stack)
        for language in STARTER_FILES:
            run.run_command("init", language)
        Path(directory, "slow.py").write_text(SLOW_BOT_SOURCE)
        play_contest(run)
        check_results(run)
        judge_starters(run)


if __name__ == "__main__":
    main()
