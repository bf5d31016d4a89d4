"""/v1, as a spectator uses it."""

import csv
import hashlib
import io
import json

import pytest

from harness.server import CURRENT, wait_until


@pytest.fixture
def played(app):
    app.host("end")
    app.host("new", rounds=30, seats=2, seed="watch", bots=["basic", "random", "mimic"])
    app.host("start")
    app.wait_for_end()
    return app


def read_events(response):
    for line in response.iter_lines(chunk_size=None):
        field, _, value = line.decode().partition(": ")
        if field == "event":
            name = value
        elif field == "data":
            yield name, json.loads(value)


def test_the_commitment_is_public_from_the_start_and_the_seed_only_at_the_end(app):
    before = app.get(CURRENT)
    assert before["seed"] is None
    assert app.get(f"{CURRENT}/export")["code"] == "not_finished"
    after = app.host("end")
    assert hashlib.sha256(after["seed"].encode()).hexdigest() == before["commitment"]


def test_rounds_are_paged_and_can_be_picked_by_table_or_player(played):
    def list_rounds(query):
        path, rounds = f"{CURRENT}/rounds?limit=7&{query}", []
        while path:
            page = played.get(path)
            path, rounds = page["next"], rounds + page["rounds"]
        return [(record["table"], record["round"]) for record in rounds]

    assert sorted(list_rounds("")) == [(table, round) for table in (1, 2) for round in range(1, 31)]
    assert (
        list_rounds("table=2")
        == list_rounds("player=MIMIC")
        == [(2, round) for round in range(1, 31)]
    )
    assert played.get(f"{CURRENT}/rounds", player="who")["code"] == "unknown_player"


def test_skill_and_luck_add_up_to_the_chips_won(played):
    rows = played.standings(graded=True)
    for row in rows.values():
        assert row["skill"] + row["luck"] == pytest.approx(row["chips"] - 1000, abs=1e-3)
    assert rows["basic"]["skill"] > rows["random"]["skill"] + 20
    assert rows["basic"]["bestShare"] > rows["random"]["bestShare"]
    assert [row["tableSize"] for row in (rows["basic"], rows["mimic"])] == [2, 1]


def test_a_players_costliest_mistake_can_be_found_in_its_replay(played):
    played.standings(graded=True)
    record = played.get(f"{CURRENT}/players/random")
    last, standing = record["history"][-1], record["standing"]
    assert (last["chips"], round(last["skill"], 4)) == (standing["chips"], standing["skill"])
    worst = record["mistakes"][0]
    replay = played.get(f"{CURRENT}/tables/1/rounds/{worst['round']}")
    assert worst in next(g for g in replay["grades"] if g["name"] == "random")["marks"]
    assert worst["best"] != worst["action"] == replay["round"]["steps"][worst["step"]]["action"]


def test_a_name_that_looks_like_a_formula_stays_text_in_csv(app):
    names = ["=1+1", "-2", "@x", 'a,"b"']
    for name in names:
        app.join(name)
    text = app.request("GET", f"{CURRENT}/standings?format=csv").content.decode("utf-8-sig")
    assert [row["name"] for row in csv.DictReader(io.StringIO(text))] == [
        "'=1+1",
        "'-2",
        "'@x",
        'a,"b"',
    ]


@pytest.mark.parametrize("query", ["", "?gzip=true"])
def test_a_stream_sends_the_whole_state_and_then_what_changed(serve, query):
    server = serve()
    server.join("ann")
    with server.request("GET", f"{CURRENT}/stream{query}", stream=True) as response:
        stream = read_events(response)
        name, state = next(stream)
        assert (name, [row["name"] for row in state["standings"]]) == ("state", ["ann"])
        server.host("start")
        name, change = next(stream)
        assert (name, change["tournament"]["state"], change["standings"]) == (
            "change",
            "running",
            [],
        )
        following = server.host("new")["id"]
        assert wait_until(lambda: next(stream)[1]["tournament"]["id"] == following)
