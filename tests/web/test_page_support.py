"""The routes and fields that show a player's and a tournament's state on the pages."""

import csv

from harness.server import CURRENT

FEATURED = "/v1/tournaments/featured"


def test_a_player_who_is_removed_with_a_wager_down_is_leaving_at_once(app):
    token, _ = app.join("ada"), app.join("bob")
    app.host("start")
    app.post("/v1/turn?wait=0", token, turn=1, action="wager", amount=5)
    app.host("pause")
    table = app.request("DELETE", f"{CURRENT}/players/ada", app.token).json()["tables"][0]
    assert [seat["leaving"] for seat in table["seats"]] == [True, False]
    assert [row["status"] for row in app.standings().values()] == ["leaving", "playing"]
    text = app.request("GET", f"{CURRENT}/standings?format=csv").text
    assert next(csv.DictReader(text.splitlines()))["status"] == "leaving"
    app.host("end")
    assert app.standings()["ada"]["status"] == "out"


def test_a_result_stays_featured_until_another_starts_or_is_chosen(serve):
    server = serve("--timeout", 0)
    server.join("early")
    real_id = server.host("new")["id"]
    server.join("ada")
    server.host("start")
    next_id = server.host("new")["id"]
    server.post(f"/v1/tournaments/{real_id}/end", server.token)
    assert server.get(FEATURED)["id"] == real_id
    server.kill()
    server.start("--resume")
    assert server.get("/v1/tournaments")["featured"] == real_id
    server.join("bob", tournament=next_id)
    for command, id in (("feature", next_id), ("feature", real_id), ("start", next_id)):
        server.post(f"/v1/tournaments/{id}/{command}", server.token)
        assert server.get(FEATURED)["id"] == id


def test_host_new_names_the_tournament_where_players_are_waiting(serve):
    server = serve("--bots", "mimic")
    assert server.dealer("host", "new").stderr == ""
    server.join("early")
    assert "waiting in tournament 2: 1." in server.dealer("host", "new").stderr


def test_settings_are_previewed_without_opening_a_tournament(app):
    tournament_id = app.get(CURRENT)["id"]
    settings = app.post("/v1/settings", app.token, format="league", chips=400)
    assert (settings["rounds"], settings["rankBy"], settings["maxWager"]) == (30, "wins", 200)
    assert app.post("/v1/settings", app.token, rankBy="wins")["code"] == "bad_settings"
    assert app.get(CURRENT)["id"] == tournament_id


def test_the_examples_of_the_spec_play_a_first_move(serve):
    server = serve("--min-wager", 20)
    document = server.get("/openapi.json")

    def send_example(path, token=None):
        body = document["paths"][path]["post"]["requestBody"]["content"]["application/json"]
        return server.post(path, token, **body["example"])

    view = send_example("/v1/turn", send_example("/v1/practice")["token"])
    assert view["turn"] == 2
    assert "POST /v1/practice" in document["info"]["description"]
    tags = [tag["name"] for tag in document["tags"]]
    operations = [each for path in document["paths"].values() for each in path.values()]
    assert tags[0] == "players" and {each["tags"][0] for each in operations} == set(tags)
