"""Who may do what, in practice mode and in hosted mode."""

import re
import socket
import time
from collections import Counter

import pytest

from dealer.web.v1.routes import api
from harness.server import CURRENT, Server

NOT_HOST = {"error": "only the host can do that"}


def count_pipelined_statuses(server, path, count, token=""):
    """How often each status responses, when the requests are all sent at once."""
    head = f"GET {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as client, client.makefile() as file:
        client.sendall((f"{head}\r\n" * (count - 1) + f"{head}Connection: close\r\n\r\n").encode())
        return Counter(map(int, re.findall(r"HTTP/1.1 (\d+)", file.read())))


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("hosted"), "--hosted") as server:
        yield server


@pytest.mark.parametrize(
    "headers",
    [
        {"X-Forwarded-For": "127.0.0.1"},
        {"Forwarded": "for=127.0.0.1"},
        {"Via": "1.1 proxy"},
        {"Host": "dealer.example"},
        {"Host": "localhost.example:5000"},
        {"Host": "["},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Referer": "http://localhost:1/"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_in_practice_only_a_direct_local_request_may_start_or_reset(app, headers):
    app.host("end")
    app.join("ann")
    for path in ("/start", "/reset"):
        assert app.request("GET", path, headers=headers).json() == NOT_HOST
    assert app.request("GET", "/start", app.token, headers=headers).json() == {"success": True}


@pytest.mark.parametrize("mode", ["hosted", "server"])
def test_no_host_action_works_without_the_host_token(request, mode):
    server = request.getfixturevalue(mode)
    before = server.host("new")
    player = server.join("ann")
    open_to_all = {"/v1/players", "/v1/practice", "/v1/turn", "/v1/turns", "/v1/me"}
    actions = [op for op in api.operations if op.method != "GET" and op.path not in open_to_all]
    assert len(actions) >= 7
    for action in actions:
        path = action.path.replace("<id>", "current").replace("<name:name>", "ann")
        for token in (None, "wrong", player, server.token[:-1], "é"):
            assert server.request(action.method, path, token, json={}).status_code == 401
    after = server.get(CURRENT)
    assert (after["id"], after["state"], after["entrants"]) == (before["id"], "open", 1)


def test_old_bots_cannot_start_or_reset_a_hosted_server(hosted):
    hosted.host("new")
    hosted.join("ann")
    assert hosted.get("/start") == hosted.get("/reset") == hosted.get("/c/x/start") == NOT_HOST
    assert hosted.get("/start", hosted.token) == {"success": True}
    hosted.host("end")


def test_hosted_a_seed_serves_once_and_nobody_joins_after_the_end(serve):
    seed = "q7Zk2-x9Lm4_Rt8Vb1Nc6Hw3"
    server = serve("--seed", seed, DEALER_HOST_TOKEN="the-token")
    assert "(hosted mode)" in server.log and "the-token" not in server.log
    practice = server.post("/v1/practice", name="ann")["tournament"]
    assert server.post(f"/v1/tournaments/{practice}/end", server.token)["seed"] != seed
    assert server.host("end")["seed"] == seed
    assert server.post("/v1/players", name="ann")["code"] == "finished"
    assert server.post("/player", name="ann") == {"error": "games have already started"}
    assert server.post("/v1/tournaments", server.token, seed=seed)["code"] == "used_seed"
    server.host("new")
    assert server.host("end")["seed"] != seed


@pytest.mark.parametrize(
    "seed", ["42", "password" * 5, "abcdefghijklmnopqrstuvwxyz", "1234567890" * 3]
)
def test_hosted_a_guessable_seed_is_refused(hosted, seed):
    assert hosted.post("/v1/tournaments", hosted.token, seed=seed)["code"] == "guessable_seed"


@pytest.mark.parametrize("allowed", [False, True])
def test_hosted_advice_is_off_while_a_tournament_runs_unless_allowed(hosted, allowed):
    def responses():
        return hosted.request("GET", "/v1/advice?up=6&hand=A,7").status_code

    hosted.host("new", allowAdvice=allowed, timeout=0)
    hosted.join("ann")
    assert responses() == 200
    hosted.host("start")
    assert (responses(), hosted.get(CURRENT)["advice"]) == (200 if allowed else 403, allowed)
    hosted.host("end")
    assert responses() == 200


def test_several_tournaments_run_at_once_each_with_its_own_code(hosted):
    first, second = hosted.host("new", code="one"), hosted.host("new", rules="vegas")
    assert hosted.post("/v1/players", name="a", tournament=first["id"])["code"] == "wrong_code"
    joined = hosted.post("/v1/players", name="a", tournament=first["id"], code="one")
    assert (joined["tournament"], joined["rules"]["decks"]) == (first["id"], 1)
    assert hosted.post("/v1/players", name="a")["tournament"] == second["id"]


def test_a_mistyped_setting_is_named(hosted):
    assert "`round`" in hosted.post("/v1/tournaments", hosted.token, round=5)["error"]
    assert hosted.post("/v1/tournaments", hosted.token, chips=4)["code"] == "bad_settings"


def test_past_200_requests_a_second_v1_refuses_and_classic_slows_but_moves_go_through(hosted):
    hosted.host("new", timeout=0, allowAdvice=True)
    ann, bob = hosted.join("ann"), hosted.join("bob")
    hosted.host("start")
    began = time.monotonic()
    statuses = count_pipelined_statuses(hosted, f"/myTurn?playerId={ann}", 300)
    assert (statuses, time.monotonic() - began >= 0.49) == ({200: 300}, True)
    assert count_pipelined_statuses(hosted, "/v1/me", 300, ann)[429] > 0
    assert hosted.post("/v1/turn?wait=0", ann, turn=1, action="wager", amount=5)["turn"] == 2
    assert hosted.get("/v1/me", bob)["name"] == "bob"


def test_an_address_has_a_budget_for_costly_requests(serve):
    server = serve("--hosted")
    statuses = count_pipelined_statuses(server, f"{CURRENT}/export", 200)
    assert statuses[409] >= 120 and statuses[429] > 0
    proxied = {"X-Forwarded-For": "192.0.2.7"}
    assert server.request("GET", f"{CURRENT}/export", headers=proxied).status_code == 409


def test_a_tournament_answers_to_its_number_and_a_practice_table_does_not(app):
    summary = app.get(CURRENT)
    app.post("/v1/practice", name="ann")
    assert app.get(f"/v1/tournaments/{summary['number']}")["id"] == summary["id"]
    assert app.get(f"/v1/tournaments/{summary['number'] + 1}")["code"] == "unknown_tournament"


def test_a_title_takes_any_space_and_a_join_code_none(app):
    summary = app.host("new", title="大会\u3000二", code="")
    assert (summary["settings"]["title"], summary["needsCode"]) == ("大会\u3000二", False)
    for wrong in ({"code": "my code"}, {"code": "plum\n"}, {"title": "a\nb"}):
        assert app.post("/v1/tournaments", app.token, **wrong)["code"] == "bad_settings"
