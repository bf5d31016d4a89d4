"""Stages, timetables and batched turns, on a real server."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from dealer.tournament.audit import verify_export
from harness.command import ROOT, run_dealer
from harness.server import CURRENT, create_auth_headers, wait_until

CONTEST = """
title = "Cup"
rounds = 2
seats = 2

[[stages]]
title = "Practice"
format = "ladder"

[[stages]]
title = "Qualifying"
format = "league"
matches = 4
grace = 0.2

[[stages]]
title = "Final"
top = 2
"""
MANUAL = (ROOT / "docs/contests.md").read_text()


def play_as_team(server, token):
    """Stand on every hand until the contest is over, and return the statuses seen."""
    moves, statuses = [], set()
    while "finished" not in statuses:
        try:
            body, headers = {"moves": moves, "concurrency": 8}, create_auth_headers(token)
            batch = requests.post(f"{server.url}/v1/turns", json=body, headers=headers).json()
        except requests.RequestException:
            continue
        statuses.add(batch["status"])
        moves = [
            {"match": view["match"], "turn": view["turn"]}
            | ({"action": "stand"} if view["hands"] else {"action": "wager", "amount": 5})
            for view in batch["turns"]
        ]
    return statuses


def write_config(tmp_path, text):
    (tmp_path / "contest.toml").write_text(text)
    return tmp_path / "contest.toml"


def test_config_file_runs_a_whole_contest_across_a_restart(serve, tmp_path):
    server = serve("--config", write_config(tmp_path, CONTEST))
    tokens = server.add_teams("a", "b", "=c", "absent")
    with ThreadPoolExecutor() as pool:
        bots = [pool.submit(play_as_team, server, tokens[name]) for name in ("a", "b", "=c")]
        server.host("start")
        wait_until(lambda: server.get(CURRENT)["matchCounts"]["finished"])
        server.kill()
        server.start()
        server.host("end")
        assert all("playing" in bot.result(60) for bot in bots)
    contest = server.get("/v1/contest")
    assert [stage["entrants"] for stage in contest["stages"]] == [4, 4, 2] and contest["finished"]
    finalists = [row["stages"][2] is not None for row in contest["standings"]]
    assert (finalists, contest["standings"][-1]["name"]) == ([True, True, False, False], "absent")
    assert contest["champion"] == server.get(f"{CURRENT}/standings")["winner"]
    for stage in contest["stages"]:
        record = server.request("GET", f"/v1/tournaments/{stage['tournament']}/export").text
        assert verify_export(record.splitlines()).rounds > 0
        assert not any(token in record + server.log for token in tokens.values())
    assert "Qualifying   Final  name" in server.dealer("host", "standings", "--overall").stdout
    assert ",'=c," in server.dealer("host", "standings", "--overall", "--csv").stdout
    server.kill()
    server.start()
    assert server.get("/v1/contest") == contest


def test_changed_file_updates_only_stages_that_have_not_started(serve, tmp_path):
    path = write_config(tmp_path, CONTEST)
    server = serve("--config", path)
    server.add_teams("a")
    server.kill()
    path.write_text(CONTEST.replace("Practice", "Warm-up").replace("top = 2", "top = 3"))
    server.start()
    stages = server.get("/v1/contest")["stages"]
    assert (stages[0]["title"], stages[0]["entrants"], stages[2]["top"]) == ("Warm-up", 1, 3)
    server.host("start")
    server.kill()
    path.write_text(CONTEST)
    run = server.dealer("serve", "--port", 0, "--config", path, "--db", server.env["DEALER_DB"])
    assert "stage 1 has begun with other settings" in run.stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("matches = 4", "matchs = 4", "stage 2: unknown key 'matchs'; did you mean 'matches'?"),
        ('"league"', '"legue"', "stage 2: format:"),
        ("top = 2", 'rank_by = "wins"', "stage 3: a table cannot be ranked by wins"),
        ("top = 2", "matches = 9", "stage 3: matches has no effect"),
        ("matches = 4", "top = 2", "stage 2: top needs an earlier stage"),
        ("top = 2", "top = 2\nfrom = 3", "stage 3: from must be the number of an earlier stage"),
        ("top = 2", "end_at = 2020-01-01T10:00:00Z", "stage 3: end_at is in the past"),
        ("top = 2", 'start_at = "soon"', "stage 3: start_at must be a time such as"),
        ("[[stages]]", "[[stage]]", "did you mean 'stages'?"),
    ],
)
def test_mistake_in_a_stage_is_named_at_launch(tmp_path, old, new, message):
    path = write_config(tmp_path, CONTEST.replace(old, new))
    run = run_dealer("serve", "--config", path, PORT=0, XDG_DATA_HOME=tmp_path, timeout=20)
    assert (run.returncode > 0, run.stderr.count("\n")) == (True, 1)
    assert message in run.stderr


def test_timetable_starts_and_ends_a_tournament_and_top_enters_its_leaders(serve):
    server = serve("--bots", "mimic,random,mimic")
    options = ["--format", "league", "--matches", 3, "--rounds", 2, "--start-at", "+0.2s"]
    assert server.dealer("host", "new", *options).returncode == 0
    wait_until(lambda: server.get(CURRENT)["state"] == "finished")
    leaders = sorted(server.standings().values(), key=lambda row: (row["rank"], -row["chips"]))
    server.dealer("host", "new", "--top", 2, "--from", 2, "--end-at", "+0.5s")
    assert server.standings().keys() == {row["name"] for row in leaders[:2]}
    server.wait_for_end()
    assert len(server.get("/v1/contest")["stages"]) == 2


def test_batched_turns_serve_a_player_token_and_refuse_each_bad_move_alone(app):
    app.host("new", format="league", matches=2, seats=1, rounds=1)
    ticket = app.post("/v1/players", name="ann")
    token = ticket["token"]
    assert (ticket["table"], app.get("/v1/turn", token)["code"]) == (0, "wrong_format")
    assert "cannot play a league" in app.post("/player", name="old")["error"]
    assert app.post("/v1/turns?wait=0", token)["status"] == "waiting"
    app.host("start")
    assert len(app.post("/v1/turns", token)["turns"]) == 1
    first, second = app.post("/v1/turns", token, concurrency=2)["turns"]
    moves = [
        {"match": first["match"], "turn": 1, "action": "fold"},
        {"match": second["match"], "turn": 1, "action": "wager", "amount": 500},
    ]
    batch = app.post("/v1/turns", token, moves=moves, concurrency=2)
    assert [(e["match"], e["code"]) for e in batch["errors"]] == [
        (first["match"], "invalid_request")
    ]
    assert [(view["turn"], len(view["dealer"])) for view in batch["turns"]] == [(1, 0), (2, 1)]
    assert app.post("/v1/turns", token, concurrency=257)["code"] == "invalid_request"
    app.host("end")
    assert app.post("/v1/turns", token)["status"] == "finished"


@pytest.mark.parametrize("recipe", ["afternoon.toml", "course.toml"])
def test_recipe_of_the_manual_runs_to_its_gradebook(serve, tmp_path, recipe):
    """Its delays are seconds, its leagues four short matches, and the host ends a long ladder."""
    text, script = re.search(rf"(?s)```toml\n(# {recipe}.*?)```\s+```sh\n(.*?)```", MANUAL).groups()
    text = re.sub(r'"\+(\d+)[md]"', lambda found: f'"+{1 + int(found[1]) / 7:.1f}s"', text)
    text = re.sub(r"matches = \d+\n", "", text).replace('"league"', '"league"\nmatches = 4')
    server = serve("--hosted", "--rounds", 2, "--config", write_config(tmp_path, text))
    (tmp_path / "roster.csv").write_text("Team,Members\nada,2\nbob,3\n")
    _, *commands, last_command = [line.split("#")[0] for line in script.splitlines()]

    def run_command(line):
        run = server.dealer(*line.partition(">")[0].split()[1:], cwd=tmp_path)
        assert run.returncode == 0, run.stderr
        return run.stdout

    rows = run_command(commands[0]).splitlines()[1:]
    with ThreadPoolExecutor() as pool:
        bots = [pool.submit(play_as_team, server, row.split(",")[1]) for row in rows]
        for line in commands[1:]:
            run_command(line)
        if "end_at" in text:
            server.host("end")
        assert all("playing" in bot.result(60) for bot in bots)
    assert server.get("/v1/contest")["finished"] and "ada" in run_command(last_command)
