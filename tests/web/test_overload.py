"""Crashes, a full disk, and clients that misbehave."""

import resource
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from harness.command import ROOT, create_environment
from harness.crashes import run_kill_cycles
from harness.server import wait_until


def play_to_end(server, token):
    view = server.get("/v1/turn", token)
    while view["status"] == "your_turn":
        action = "wager" if "wager" in view["legal"] else "stand"
        view = server.post("/v1/turn", token, turn=view["turn"], action=action, amount=5)
    return view


def test_kill_9_loses_no_answered_move_and_the_record_verifies(tmp_path):
    moves, verdict = run_kill_cycles(tmp_path, kill_count=4)
    assert moves > 100 and verdict.players == 20


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux sets another process's limits")
def test_when_the_disk_is_full_a_move_is_refused_and_the_game_has_not_moved(serve):
    server = serve("--rounds", 3, "--timeout", 0)
    ann = server.join("ann")
    server.host("start")
    (worker,) = psutil.Process(server.process.pid).children()
    for turn, action in [(1, "wager"), (2, "stand")]:
        before = server.get("/v1/turn", ann)
        worker.rlimit(resource.RLIMIT_FSIZE, (8192, resource.RLIM_INFINITY))
        move = {"turn": turn, "action": action, "amount": 5}
        response = server.request("POST", "/v1/turn", ann, json=move)
        assert (response.status_code, response.json()["code"]) == (503, "journal_failed")
        assert server.get("/v1/turn", ann) == before
        worker.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert server.post("/v1/turn", ann, **move)["turn"] == turn + 1
    assert play_to_end(server, ann)["status"] == "finished"
    server.dealer("host", "export", server.directory / "record")
    assert "Verified: 3 rounds" in server.dealer("verify", server.directory / "record").stdout


def test_half_requests_and_idle_connections_disturb_nobody(server):
    server.host("new", rounds=20)
    ann = server.join("ann")
    partial_requests = [
        b"",
        b"GET /pla",
        b"POST /player HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\nname=",
        f"POST /v1/turn HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {ann}\r\n".encode()
        + b"Transfer-Encoding: chunked\r\n\r\n9\r\n{",
    ]
    with ExitStack() as held:
        for partial in partial_requests * 50:
            held.enter_context(socket.create_connection(("127.0.0.1", server.port))).sendall(
                partial
            )
        server.host("start")
        assert play_to_end(server, ann)["status"] == "finished"


@pytest.mark.parametrize(
    "sent",
    [
        b"\x16\x03\x01 malformed_input\r\n\r\n",
        b"GET /" + b"x" * 20000 + b" HTTP/1.1\r\n\r\n",
        b"GET /%ff%00 HTTP/1.1\r\nHost: a\r\n\r\n",
        b"GET /myTurn?playerId=%ff\xfe HTTP/1.1\r\nHost: a\r\n\r\n",
        b"GET /players HTTP/1.1\r\nHost: a\r\nSCRIPT_NAME: /x\r\n\r\n",
        b"GET /players HTTP/1.1\r\nHost: \xff[\r\n\r\n",
        b"POST /player HTTP/1.1\r\nHost: a\r\nContent-Length: -1\r\n\r\n",
        b"POST /v1/players HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
        b"GET /v1/tournaments/current/tables/" + b"9" * 5000 + b" HTTP/1.1\r\nHost: a\r\n\r\n",
    ],
    ids=range(9),
)
def test_malformed_input_gets_json_and_never_a_500(server, sent):
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(sent)
        head = client.recv(4096).decode("latin-1")
    assert int(head.split()[1]) < 500
    assert "application/json" in head


@pytest.mark.parametrize("path", ["/myTurn?playerId=x", "/games"])
def test_a_flood_from_200_connections_makes_no_other_bot_miss_its_clock(serve, path):
    server = serve("--hosted", "--rounds", 4, "--seats", 1, "--timeout", 3)
    ann = server.join("ann")
    server.host("bots", bots=["mimic"] * 100)
    burst = f"GET {path} HTTP/1.1\r\nHost: a\r\n\r\n".encode() * 300
    with ExitStack() as flood:
        for _ in range(200):
            client = flood.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            client.sendall(burst)
        server.host("start")
        assert play_to_end(server, ann)["status"] == "finished"


def test_nine_example_bots_finish_at_three_tables_although_one_is_killed_in_mid_hand(serve):
    server = serve("--rounds", 12, "--timeout", 2, "--pace", 0.01)
    command = [sys.executable, ROOT / "examples/classic_bot.py"]
    with ExitStack() as running:

        def launch(number):
            env = create_environment(DEALER_URL=server.url)
            bot = subprocess.Popen([*command, f"bot{number}"], env=env, stdout=subprocess.DEVNULL)
            running.callback(bot.wait)
            running.callback(bot.kill)
            return bot

        bots = [launch(number) for number in range(9)]
        wait_until(lambda: len(server.get("/players")) == 9)
        assert (len(server.get("/games")), server.get("/start")) == (3, {"success": True})

        def pause_in_mid_hand():
            seats = [seat for table in server.host("pause")["tables"] for seat in table["seats"]]
            hands = next(seat["hands"] for seat in seats if seat["name"] == "bot0")
            if holding := hands and hands[0]["cards"]:
                bots[0].kill()
            server.host("resume")
            return holding

        wait_until(pause_in_mid_hand)
        assert [bot.wait(60) for bot in bots[1:]] == [0] * 8
    server.wait_for_end()
    rows = server.standings()
    assert (rows["bot0"]["reason"], rows.pop("bot0")["rank"]) == ("idle", 9)
    assert {(row["status"], row["rounds"]) for row in rows.values()} == {("finished", 12)}
    wait_until(lambda: "Final standings" in server.log)
