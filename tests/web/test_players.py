"""/v1, as a player uses it."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from harness.server import CURRENT, create_auth_headers, wait_until
from tests.support import find_seed_dealing


def send_move(server, token, turn, action, amount=None, wait=0):
    body = {"turn": turn, "action": action, "amount": amount}
    return server.request("POST", f"/v1/turn?wait={wait}", token, json=body)


def get_error(response):
    assert response.json().keys() == {"error", "code"}
    return response.status_code, response.json()["code"]


def start_tournament(server, *names, ranks="", **settings):
    server.host("new", seed=find_seed_dealing(ranks), **settings)
    tokens = [server.join(name) for name in names]
    server.host("start")
    return tokens


def poll_turn(server, token, wait=20):
    return requests.get(f"{server.url}/v1/turn?wait={wait}", headers=create_auth_headers(token))


def test_one_request_makes_a_move_and_brings_the_next_decision(app):
    (ann,) = start_tournament(app, "ann", ranks="A T 7 9")
    view = send_move(app, ann, 1, "wager", 10).json()
    assert (view["status"], view["turn"], view["round"]) == ("your_turn", 2, 1)
    assert view["legal"] == ["hit", "stand", "double", "surrender"]
    assert view["hands"] == [
        {"cards": view["hands"][0]["cards"], "total": 18, "soft": True, "wager": 10}
    ]
    assert view["shoe"] == {"number": 0, "unseen": [3, 4, 4, 4, 4, 4, 3, 4, 3, 16]}
    assert 5 < view["timeLeft"] <= 10
    view = send_move(app, ann, 2, "stand").json()
    assert (view["chips"], view["lastRound"]["net"], len(view["lastRound"]["dealer"])) == (
        990,
        -10,
        2,
    )


def test_a_waiting_player_is_woken_by_the_move_before_theirs(server):
    ann, bob = start_tournament(server, "ann", "bob")
    assert server.get("/v1/turn", bob, wait=0.05)["status"] == "waiting"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(poll_turn, server, bob)
        time.sleep(0.1)
        send_move(server, ann, 1, "wager", 30)
        view = waiting.result(timeout=5).json()
    assert (view["status"], view["others"][0]["hands"][0]["wager"]) == ("your_turn", 30)


def test_the_same_move_from_many_connections_is_made_once(server):
    (ann,) = start_tournament(server, "ann", ranks="2 T 3")
    send_move(server, ann, 1, "wager", 5)

    def hit(_):
        body = {"turn": 2, "action": "hit"}
        return requests.post(f"{server.url}/v1/turn", json=body, headers=create_auth_headers(ann))

    with ThreadPoolExecutor(20) as pool:
        responses = list(pool.map(hit, range(20)))
    assert {(a.status_code, len(a.json()["hands"][0]["cards"])) for a in responses} == {(200, 3)}
    assert get_error(send_move(server, ann, 2, "stand")) == (409, "stale_turn")
    assert get_error(send_move(server, ann, 1, "wager", 5)) == (409, "stale_turn")


def test_refusals_have_real_statuses_and_are_listed_for_the_player(app):
    ann, bob = start_tournament(app, "ann", "bob", maxWager=50)
    assert get_error(send_move(app, bob, 1, "wager", 5)) == (409, "not_your_turn")
    assert get_error(send_move(app, "nobody", 1, "hit")) == (401, "unauthorized")
    assert get_error(send_move(app, ann, 1, "fold")) == (400, "invalid_request")
    assert get_error(send_move(app, ann, 1, "hit", wait=31)) == (400, "invalid_request")
    assert get_error(send_move(app, ann, 1, "hit")) == (409, "wrong_phase")
    assert get_error(send_move(app, ann, 1, "wager", 7.5)) == (409, "bad_wager")
    assert get_error(send_move(app, ann, 1, "wager", 51)) == (409, "wager_too_high")
    app.get("/setWager", playerId=ann, wager=1)
    newest, earlier, *rest = app.get("/v1/me", ann)["problems"]
    assert (newest["request"], newest["code"]) == ("GET /setWager?wager=1", "wager_too_low")
    assert '"amount": 51' in earlier["request"]
    assert len(rest) == 4


def test_an_idle_player_is_put_out_and_told_why_and_the_next_has_a_full_clock(server):
    ann, bob = start_tournament(server, "ann", "bob", timeout=0.5)
    assert server.get("/v1/turn", bob)["timeLeft"] > 0.3
    me = server.get("/v1/me", ann)
    assert (me["status"], me["reason"], me["problems"][0]["code"]) == (
        "out",
        "idle",
        "missed_clock",
    )
    assert "no move came within 0.5 s" in me["why"]
    assert "ann is out of tournament" in server.log


def test_a_move_in_a_pause_is_held_and_then_handed_back(app):
    (ann,) = start_tournament(app, "ann")
    app.host("pause")
    view = app.get("/v1/turn", ann, wait=0)
    assert (view["status"], view["legal"], view["timeLeft"]) == ("waiting", [], None)
    assert get_error(send_move(app, ann, 1, "wager", 5, wait=0.05)) == (409, "paused")
    app.host("resume")
    assert send_move(app, ann, 1, "wager", 5).json()["turn"] == 2


def test_a_fifth_waiting_request_is_refused_and_the_end_wakes_the_rest(server):
    ann = server.join("ann")
    with ThreadPoolExecutor(5) as pool:
        waiting = [pool.submit(poll_turn, server, ann) for _ in range(5)]
        refused = wait_until(lambda: next((w for w in waiting if w.done()), None))
        assert get_error(refused.result()) == (429, "too_many_waiting")
        server.host("end")
        statuses = [w.result().json()["status"] for w in waiting if w is not refused]
    assert statuses == ["finished"] * 4


def test_names_are_trimmed_and_made_unique_in_any_letter_case(app):
    sent = [" Max ", "max", "MAX", "李小龍", "x" * 40, "X" * 40]
    names = [app.post("/v1/players", name=name)["name"] for name in sent]
    assert names == ["Max", "max (2)", "MAX (3)", "李小龍", "x" * 40, "X" * 36 + " (2)"]


@pytest.mark.parametrize("name", ["", "  ", "x" * 41, "a\nb", "\x1b[2J", "a\u202eb"])
def test_a_bad_name_is_refused(app, name):
    assert get_error(app.request("POST", "/v1/players", json={"name": name})) == (400, "bad_name")


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_over_16_kib_is_refused(server, chunked):
    def send(size):
        body = b'{"name": "ann"}'.ljust(size)
        return server.request("POST", "/v1/players", data=iter([body]) if chunked else body)

    assert send(16384).status_code == 201
    assert get_error(send(16385)) == get_error(send(200_000)) == (413, "too_large")


def test_a_practice_table_has_started_and_leaves_the_current_tournament_alone(app):
    body = {"name": "ann", "rules": "vegas", "rounds": 2, "opponents": ["mimic"]}
    response = app.request("POST", "/v1/practice", json=body)
    joined = response.json()
    assert (response.status_code, joined["rules"]["decks"]) == (201, 6)
    view = app.get("/v1/turn", joined["token"])
    assert (view["others"][0]["name"], view["timeLeft"]) == ("mimic", None)
    while view["status"] == "your_turn":
        action = next(a for a in ("wager", "decline", "stand") if a in view["legal"])
        view = send_move(app, joined["token"], view["turn"], action, 5, wait=20).json()
    assert (view["status"], view["round"], app.get(CURRENT)["entrants"]) == ("finished", 2, 0)


def test_advice_prices_each_legal_move(app):
    advice = app.get("/v1/advice", up="6", hand="A,7", rules="vegas")
    assert (advice["best"], advice["values"].keys()) == ("double", {"hit", "stand", "double"})
    plain = app.get("/v1/advice", up="T", hand="10,6")["values"]
    assert app.get("/v1/advice", up="T", hand="10,6", seen="5,5,4")["values"]["hit"] < plain["hit"]
    same = app.get("/v1/advice", up="T", hand="T,6", unseen="4,4,4,4,4,3,4,4,4,14")
    assert same["values"] == plain


@pytest.mark.parametrize(
    "query",
    ["up=6&hand=Z,7", "up=6&hand=K,K,K", "up=A&hand=A,A,A,A", "up=6&hand=5,5&rules={", "up=6"],
)
def test_a_senseless_question_is_refused(app, query):
    assert get_error(app.request("GET", f"/v1/advice?{query}")) == (400, "invalid_request")


def test_a_player_who_gives_up_their_seat_holds_nobody_up(app):
    ann, bob = start_tournament(app, "ann", "bob", timeout=0)
    for _ in range(2):
        assert app.request("DELETE", "/v1/me", ann).json()["reason"] == "removed"
    assert app.get("/v1/turn", bob, wait=0)["status"] == "your_turn"
