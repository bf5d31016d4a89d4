import json
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from dealer.bots import seats
from dealer.bots.loading import load_bot
from dealer.bots.sources import resolve_bot
from harness.command import DEALER, create_environment
from harness.server import Server
from tests.bots.support import create_command_runner, play_rounds, write_bot

RANDOM_BOT = """
    print("thinking")
    if "wager" in view.legal:
        return Move.wager(view.chips // random.randint(50, 100))
    return Move(random.choice(view.legal))
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("dealer"), "--seed", "1", "--rounds", 5) as server:
        yield server


@pytest.fixture
def run_command(server, tmp_path, monkeypatch, capsys):
    run = create_command_runner(tmp_path, monkeypatch, capsys)
    monkeypatch.setenv("DEALER_URL", server.url)
    return run


@pytest.fixture
def start_bot(server):
    """Starts `dealer bot` in a process of its own."""
    with ExitStack() as running:

        def start_bot(*args):
            argv = [*DEALER, "bot", "--url", server.url, *args]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            bot = running.enter_context(subprocess.Popen(argv, env=create_environment(), **pipes))
            running.callback(bot.kill)
            return bot

        yield start_bot


def test_a_bot_makes_the_same_moves_over_http_as_in_the_arena(run_command, server, start_bot):
    write_bot("bot.py", RANDOM_BOT, "import random")
    row = json.loads(run_command("bot", "--practice", "--rounds", 30, "--seed", 1, "--json").out)
    with load_bot(resolve_bot("bot.py"), "1") as decide:
        records = play_rounds(decide, rounds=30)
    assert (row["name"], row["rounds"], row["chips"]) == ("bot", 30, records[-1].players[0].chips)

    tournament = server.host("new", rounds=30, code="sesame")["id"]
    server.host("new")
    options, path = ("--tournament", tournament, "--seed", "1"), f"/v1/tournaments/{tournament}"
    assert "and pass --code" in run_command("bot", *options, status=1).err
    bot = start_bot(*options, "--code", "sesame")
    bot.stderr.readline()
    server.post(f"{path}/start", server.token)
    assert "bot has finished" in bot.communicate(timeout=60)[0]
    served = server.get(f"{path}/rounds")["rounds"]
    moves = [[(step["action"], step.get("amount")) for step in r["steps"]] for r in served]
    assert moves == [[(step.action, step.amount) for step in r.steps] for r in records]


def test_a_house_bot_practises_beside_opponents_and_says_its_result(run_command):
    output = run_command(
        "bot", "mimic", "--practice", "--name", "ada", "--opponents", "random,mimic"
    ).out
    assert output.startswith("ada has finished: ")
    assert "after 5 rounds, rank " in output
    assert " of 3.\nSkill " in output


def test_practice_takes_limits_and_a_seed_and_ends_with_the_costliest_mistakes(run_command, server):
    options = "--rounds", 60, "--chips", 5000, "--min-wager", 20, "--max-wager", 30, "--seed", "x"
    arguments = "bot", "mimic", "--practice", "--name", "a/b c", *options
    row = json.loads(run_command(*arguments, "--json").out)
    (expected,) = json.loads(run_command("arena", "mimic", *options, "--json").out)[-1:]
    assert row["skill"] == pytest.approx(expected["skill"], abs=0.01)
    costs = [mistake["givenUp"] for mistake in row["mistakes"]]
    assert len(costs) == 5 and costs == sorted(costs, reverse=True)

    output, mistake = run_command(*arguments).out, row["mistakes"][0]
    assert f"Round {mistake['round']}, {' '.join(mistake['cards'])} against " in output
    urls = [word for word in output.split() if word.startswith(server.url)]
    assert [server.http.get(url).status_code for url in urls] == [200] * 6


def test_a_hosted_server_refuses_a_practice_seed_and_never_gets_the_variable(serve):
    server, arguments = serve("--hosted"), ("bot", "mimic", "--practice", "--rounds", 2)
    assert server.post("/v1/practice", name="ada", seed="1")["code"] == "guessable_seed"
    with_flag = server.dealer(*arguments, "--seed", 1)
    with_variable = server.dealer(*arguments, DEALER_SEED="secret")
    assert with_flag.returncode == with_variable.returncode == 0
    assert "--seed seeds only the bot" in with_flag.stderr
    assert "--seed" not in with_variable.stderr


def test_a_command_receives_the_options_as_variables(run_command, server):
    Path("bot.sh").write_text('echo "$DEALER_URL $DEALER_NAME $DEALER_PRACTICE" > told; exit 7')
    run_command("bot", "--practice", "--name", "ada", status=7)
    assert Path("told").read_text() == f"{server.url} ada 1\n"


@pytest.mark.parametrize("bot", ["bot.mjs", "stdio:stand.sh"])
@pytest.mark.requires("node", "curl", "jq")
def test_a_program_takes_the_options_of_a_python_bot(run_command, bot):
    run_command("init", "node")
    Path("stand.sh").write_text(
        """jq --unbuffered -r 'if .legal == ["wager"] then "wager 5" else "stand" end'"""
    )
    options = "--practice", "--rounds", 3, "--opponents", "mimic", "--name", "ada", "--json"
    row = json.loads(run_command("bot", bot, *options).out)
    assert (row["name"], row["rounds"], row["entrants"]) == ("ada", 3, 2)


def test_copies_get_their_own_seats_and_one_that_is_killed_rejoins(run_command, server, start_bot):
    server.host("new", timeout=0)
    write_bot("bot.py")
    bots = [start_bot(), start_bot()]
    names = [bot.stderr.readline().split(" has joined")[0] for bot in bots]
    assert sorted(names) == ["bot", "bot (2)"]
    bots[0].kill()
    bots[0].wait()
    server.host("start")
    again = run_command("bot")
    assert again.err.startswith(f"{names[0]} is back in its seat")
    assert again.out.startswith(f"{names[0]} has finished")
    assert bots[1].wait(60) == 0
    assert not list(seats.get_seat_directory().iterdir())


def test_a_bot_that_fails_shows_the_hand_and_plays_on_once_fixed(run_command, server, start_bot):
    server.host("new", timeout=0)
    write_bot("bot.py", "if view.dealer: return Move.split()")
    bot = start_bot()
    bot.stderr.readline()
    server.host("start")
    output = bot.communicate(timeout=60)[1]
    assert bot.returncode == 1
    assert "no split\n  Round 1, with 1000 chips: JC 2C (hard 12) v KD, wager 5\n" in output
    assert "or pass --practice" in run_command("bot", "--no-rejoin", status=1).err
    write_bot("bot.py", "assert view.round < 3")
    assert "raised AssertionError\n  Round 3, " in run_command("bot", status=1).err
    write_bot("bot.py")
    assert "after 5 rounds" in run_command("bot").out


def test_a_bot_that_is_too_slow_is_told_why_it_is_out(run_command, server, start_bot):
    server.host("new", timeout=0.1)
    bot = start_bot(write_bot("bot.py", "time.sleep(1)", "import time"))
    bot.stderr.readline()
    server.host("start")
    assert "out as idle (no move came within 0.1 s" in bot.communicate(timeout=60)[0]
    assert bot.returncode == 1


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ((), "write one with `dealer init`"),
        (("mimic", "--rounds", 5), "--rounds has no effect without --practice"),
        (("mimic", "--practice", "--no-rejoin"), "--rejoin has no effect with --practice"),
        (("mimic", "--token", "x", "--name", "a"), "--name has no effect with a team's token"),
        (("mimic", "--token", "x"), "the server has no team with this --token"),
        (("mimic", "--token", "é"), "--token must be printable ASCII"),
        (("mimic", "--practice", "--name", " "), "a name must have 1 to 40 characters"),
    ],
)
def test_an_invalid_argument_is_one_line_that_says_what_is_wrong(run_command, args, message):
    (line,) = run_command("bot", *args, status=1).err.splitlines()
    assert message in line


@pytest.mark.requires("node", "curl", "jq")
def test_hosted_practice_takes_the_code_or_a_teams_token(serve, run_command):
    server = serve("--hosted", "--code", "plum", "--rounds", 1)
    token, practice = server.add_teams("ada")["ada"], ("bot", "--practice", "--url", server.url)
    assert "practice here needs the join code" in run_command(*practice, "mimic", status=1).err
    for starter in ("bot.sh", "bot.mjs"):
        run_command("init", starter)
    for bot in ("mimic", "bot.sh"):
        run_command(*practice, bot, "--token", token)
    run_command(*practice, "bot.mjs", "--code", "plum")
