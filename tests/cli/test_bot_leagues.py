"""`dealer bot` and the starters in leagues, as teams and by name."""

import json
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from dealer.bots.starter_files import STARTERS, write_starter
from dealer.study.arena import league
from harness.command import DEALER, create_environment
from harness.server import CURRENT, wait_until
from tests.bots.support import write_bot

STATEFUL_TOP = "import random\nimport memory\nmatches = set()"
STATEFUL_BODY = """
    matches.add(view.match)
    assert len(matches) == 1
    if "wager" in view.legal:
        memory.wager_count += 1
        assert memory.wager_count == view.round
        return Move.wager(random.randint(5, 50))
"""


@pytest.fixture
def start_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as running:

        def start(*argv, **variables):
            env = create_environment(XDG_DATA_HOME=tmp_path, **variables)
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = running.enter_context(subprocess.Popen(argv, env=env, **pipes))
            running.callback(process.kill)
            return process

        yield start


def add_teams(server, *names):
    return [team["token"] for team in server.post("/v1/teams", server.token, names=names)["teams"]]


def collect_output(process):
    output, errors = process.communicate(timeout=60)
    assert process.returncode == 0, errors
    return output


@pytest.mark.requires("node", "curl", "jq")
def test_every_transport_plays_the_arenas_league_on_a_server(serve, start_process):
    write_bot("stateful.py", STATEFUL_BODY, STATEFUL_TOP)
    Path("memory.py").write_text("wager_count = 0")
    languages = ["node", "shell", "go" if shutil.which("go") else "python"]
    for language in languages:
        write_starter(language, Path(STARTERS[language]))
    bots = ["stateful.py", *(STARTERS[language] for language in languages), "random"]
    expected = league(bots, matches=3, rounds=3, seed=1, jobs=1)
    assert not expected.failures
    server = serve("--format", "league", "--matches", 3, "--rounds", 3, "--seed", 1)
    processes = []
    for count, bot in enumerate(bots, 1):
        options = "--url", server.url, "--seed", "1", "--json", "--name", f"bot {count}"
        processes.append(start_process(*DEALER, "bot", bot, *options))
        assert "has joined for many matches" in processes[-1].stderr.readline()
    server.host("start")
    assert [json.loads(collect_output(each))["matches"] for each in processes] == [3] * 5
    served = server.get(f"{CURRENT}/standings")["standings"]
    assert [(row["wins"], row["chips"]) for row in served] == [
        (row.wins, row.chips) for row in expected.standings.standings
    ]


@pytest.mark.requires("node", "curl", "jq")
def test_teams_play_every_stage_across_a_restart_and_a_slow_one_misses_no_clock(
    serve, start_process
):
    Path("cup.toml").write_text(
        'timeout = 2\nrounds = 2\n[[stages]]\nformat = "league"\nmatches = 12\n'
        '[[stages]]\nformat = "table"\n'
    )
    server = serve("--config", Path("cup.toml").resolve())
    slow_token, node_token = add_teams(server, "slow", "node")
    # All twelve first wagers together take longer than the clock.
    body = 'if view.round == 1 and "wager" in view.legal: time.sleep(0.4)'
    write_bot("slow.py", body, "import time")
    write_starter("node", Path("bot.mjs"))
    slow = start_process(*DEALER, "bot", "slow.py", "--url", server.url, DEALER_TOKEN=slow_token)
    node = start_process("node", "bot.mjs", DEALER_URL=server.url, DEALER_TOKEN=node_token)
    assert "slow is connected" in slow.stderr.readline()
    assert "node has joined" in node.stdout.readline()
    server.kill()
    server.start()
    wait_until(lambda: not server.get(CURRENT)["absent"])
    server.host("start")
    assert collect_output(slow).startswith("slow has finished: ")
    assert collect_output(node).startswith("node is finished")
    assert server.get("/v1/contest")["finished"]
    assert server.get("/v1/me", slow_token)["problems"] == []
    league_rows = server.get("/v1/tournaments/1/standings")["standings"]
    assert [(row["matches"], row["rounds"]) for row in league_rows] == [(12, 24)] * 2


def test_an_illegal_move_in_a_league_is_shown_with_its_hand(serve, start_process):
    server = serve("--format", "league", "--bots", "mimic")
    write_bot("bot.py", "if view.dealer: return Move.split()")
    bot = start_process(*DEALER, "bot", "--url", server.url)
    bot.stderr.readline()
    server.host("start")
    assert "these rules have no split\n  Round " in bot.communicate(timeout=60)[1]
    assert bot.returncode == 1
