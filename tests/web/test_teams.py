"""Teams, their tokens and rosters, and what the host can change."""

import json
from contextlib import closing

import pytest

from dealer.tournament.audit import verify_export
from harness.app import InProcessApp
from harness.server import CURRENT, wait_until


@pytest.fixture
def app(tmp_path):
    with closing(InProcessApp(tmp_path, timeout=0)) as app:
        yield app


def list_team_names(app):
    return [team["name"] for team in app.get("/v1/teams", app.token)["teams"]]


def test_each_tournament_enters_every_team_once_and_refuses_others(app, tmp_path):
    tokens = app.add_teams("ada", "Grace H")
    assert list(app.standings()) == ["ada", "Grace H"]
    assert app.request("POST", "/v1/players", json={"name": "ada"}).status_code == 403
    assert app.post("/v1/players", name="x", code="wrong")["code"] == "teams_only"
    assert app.host("new", guests=True)["entrants"] == 2
    assert app.post("/v1/players", name="ada")["name"] == "ada (2)"
    assert app.get("/start") == app.get("/reset") == {"error": "only the host can do that"}
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("journal*"))
    assert not any(token.encode() in stored for token in tokens.values())


def test_joining_again_takes_over_the_seat_and_reissuing_revokes_it(app):
    team = app.add_teams("ada", "bob")["ada"]
    first = app.post("/v1/players", name="anything", code=team)
    app.host("start")
    app.post("/v1/turn?wait=0", first["token"], turn=1, action="wager", amount=9)
    second = app.post(f"/c/{team}/player", name="other")
    assert (first["name"], second["player"]["name"]) == ("ada", "ada")
    assert app.get("/v1/turn", second["playerId"], wait=0)["hands"][0]["wager"] == 9
    assert app.get("/v1/turn", team, wait=0)["turn"] == 2
    assert app.get("/v1/me", first["token"])["code"] == "unauthorized"
    reissued = app.post("/v1/teams/ADA/token", app.token)["token"]
    codes = [app.get("/v1/me", token).get("code") for token in (team, second["playerId"], reissued)]
    assert codes == ["unauthorized", "unauthorized", None]


def test_list_shows_who_is_connected_and_removal_withdraws_the_team(app):
    tokens = app.add_teams("ada", "a/b")
    app.post("/v1/turns?wait=0", tokens["ada"])
    seen, unseen = app.get("/v1/teams", app.token)["teams"]
    assert (seen["connected"], bool(seen["lastSeen"])) == (True, True)
    assert (unseen["name"], unseen["connected"], unseen["lastSeen"]) == ("a/b", False, None)
    assert app.get(CURRENT)["absent"] == ["a/b"]
    app.request("DELETE", "/v1/teams/a%2Fb", app.token)
    assert list_team_names(app) == list(app.standings()) == ["ada"]
    assert app.post("/v1/turns", tokens["a/b"])["code"] == "unauthorized"


@pytest.mark.parametrize(
    "text",
    [
        'ada\n"Smith, J"\n李雷\n',
        '\ufeffName\r\nada\r\n\r\n"Smith, J"\r\n 李雷 \r\n',
        "Email;Team name;Name\na@x;ada;A\nb@x;Smith, J;B\n;;\nc@x;李雷;C\n",
        'Group,Team\n1,ada\n1,"Smith,\xa0J"\n2,李雷\n',
        '```csv\nname\nada\n"Smith, J"\n李雷\n```\n',
        'Spring cup,\nTeams,\n,\nid,team\n1,ada\n2,"Smith, J"\n3,李雷\n',
        "sep=;\nteam;size\nada;2\nSmith, J;3\n李雷;1\n",
        "\tTEAM\t\n\tada\t\n\tSmith, J\t\n\t李雷\t\n",
    ],
)
def test_roster_is_read_as_spreadsheets_save_it(app, text):
    teams = app.post("/v1/teams", app.token, csv=text)["teams"]
    assert [team["name"] for team in teams] == ["ada", "Smith, J", "李雷"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\nada\nbob\nADA\n", "row 4: 'ADA' repeats row 2"),
        ("name\nada\nold\n", "row 3: 'old' is a team already"),
        (f"name\nada\n{'x' * 41}\n", "row 3: a name must have 1 to 40"),
        ("team,email\nada,a@x\n,b@x\n", "row 3 has no team name"),
        ("team,email\nSmith, J,a@x\n", "row 2 has more cells"),
        ("ada,a@x\nbob,b@x\n", "row 1 has several columns"),
        ('name\n"ada\nbob\n', "not valid CSV"),
        ("name\n", "no names"),
        ("", "no names"),
    ],
)
def test_bad_roster_is_named_and_adds_nobody(app, text, message):
    app.add_teams("old")
    assert message in app.post("/v1/teams", app.token, csv=text)["error"]
    assert list_team_names(app) == ["old"]


def test_join_code_finds_its_own_tournament(app):
    first = app.host("new", code="one")
    app.host("new", code="two")
    assert app.post("/v1/players", name="ann", code="one")["tournament"] == first["id"]


@pytest.mark.parametrize(("count", "sizes"), [(5, [3, 2]), (9, [3, 3, 3]), (13, [4, 3, 3, 3])])
def test_skill_evens_out_tables_and_classic_game_ids_follow(app, count, sizes):
    app.host("new", rankBy="skill")
    joined = [app.post("/player", name=f"bot{number}") for number in range(count)]
    assert [len(table["seats"]) for table in app.host("start")["tables"]] == sizes
    for each in joined:
        game = app.get(f"/game/{each['game']['id']}")
        assert game["id"] == each["game"]["id"] and each["player"] in game["players"]


def test_edit_keeps_entrants_and_their_tokens(app):
    before = app.host("new", title="Cup", bots=["mimic"])
    tokens = [app.join(name) for name in "abc"]

    def edit(**changes):
        return app.request("PATCH", CURRENT, app.token, json=changes).json()

    league = edit(format="league", matches=2)
    assert (league["settings"]["rounds"], league["tables"], league["entrants"]) == (30, [], 4)
    after = edit(format="table", seats=2, chips=50)
    assert (after["commitment"], after["settings"]["title"]) == (before["commitment"], "Cup")
    assert [len(table["seats"]) for table in after["tables"]] == [2, 2]
    app.post("/player", name="classic")
    assert "classic is a classic bot" in edit(rules="vegas")["error"]
    app.host("start")
    assert app.get("/v1/turn", tokens[1])["chips"] == 50
    assert edit(rounds=5)["code"] == "wrong_state"


def test_reinstated_player_plays_from_the_next_round_and_the_record_verifies(app):
    app.host("new", timeout=0.3, seats=1, rounds=3)
    ann = app.join("ann")
    app.host("bots", bots=["mimic"])
    app.request("PATCH", CURRENT, app.token, json={"pace": 0.6})
    app.host("start")
    assert app.post(f"{CURRENT}/players/ann/reinstate", app.token)["code"] == "wrong_state"
    wait_until(lambda: app.get("/v1/me", ann)["reason"] == "idle")
    app.host("players/ann/reinstate")
    view = app.post(
        "/v1/turn", ann, turn=app.get("/v1/turn", ann)["turn"], action="wager", amount=5
    )
    assert (view["status"], view["round"]) == ("your_turn", 2)
    app.post("/v1/turn?wait=0", ann, turn=view["turn"], action="stand")
    app.host("end")
    lines = app.request("GET", f"{CURRENT}/export").text.splitlines()
    assert '"action":"reinstate"' in "".join(lines) and verify_export(lines).players == 2
    assert {row["reason"] for row in json.loads(lines[-1])["standings"]} == {None}


def test_banner_tells_teams_to_use_their_tokens(serve):
    server = serve("--hosted", "--format", "league")
    assert "dealer bot basic" in server.log and "curl" not in server.log
    server.add_teams("ada", "bob")
    server.host("start")
    server.kill()
    server.start()
    assert "--token TOKEN" in server.log and "dealer host start" not in server.log
