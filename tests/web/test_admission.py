"""Admission control: players and the host are served while anonymous clients are shed."""

import asyncio
import socket
from contextlib import ExitStack, closing

import psutil
import pytest

from dealer.server.admission import MAX_QUEUED_REQUESTS
from dealer.server.quotas import MAX_PLAYER_CONNECTIONS
from dealer.web import sse
from dealer.web.auth import get_client_address
from dealer.web.config import parse_proxy_network
from harness.floods import (
    Floods,
    HonestBots,
    HttpClient,
    create_limited_command,
    encode_request,
    raise_file_limit,
)
from harness.server import CURRENT, Server, wait_until


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    raise_file_limit()
    with Server(tmp_path_factory.mktemp("hosted"), "--hosted", "--timeout", 0) as server:
        yield server
        assert "Traceback" not in server.log


def get_status(server):
    return server.get("/v1/host", server.token)


def open_connection(server):
    return socket.create_connection(("127.0.0.1", server.port), 30)


def test_with_few_files_anonymous_connections_are_shed_and_a_player_plays_on(serve):
    server = serve("--hosted", "--rounds", 15, "--timeout", 0, command=create_limited_command(256))
    token = server.join("ann")
    server.host("start")

    async def play_under_load():
        with Floods(server.port) as floods, closing(HttpClient(server.port)) as client:
            await client.send_request("GET /v1/me", token)
            await floods.stay_silent(300)
            await floods.request_pages(200)
            assert (await client.send_request("GET /v1/me", token))[0] == 200
            await HonestBots(server.port).play(token)

    asyncio.run(play_under_load())
    assert server.standings()["ann"]["rounds"] == 15
    assert get_status(server)["shed"]["anonymous_connections"] >= 300 - 128
    assert "limit on open files is 256" in server.log
    wait_until(lambda: "anonymous_connections" in server.log)
    assert token not in server.log


def test_past_a_full_queue_anonymous_requests_are_refused_and_classic_ones_wait(hosted):
    (worker,) = psutil.Process(hosted.process.pid).children()
    statuses = {"/host": [], "/games": []}
    with ExitStack() as stack:
        worker.suspend()  # So that all the requests arrive at once.
        stack.callback(worker.resume)
        paths = [*["/host"] * (MAX_QUEUED_REQUESTS + 600), *["/games"] * 20]
        clients = [stack.enter_context(open_connection(hosted)) for _ in paths]
        for path, client in zip(paths, clients, strict=True):
            client.sendall(encode_request(f"GET {path}"))
        worker.resume()
        for path, client in zip(paths, clients, strict=True):
            statuses[path].append(int(client.recv(12).split()[1]))
    assert (set(statuses["/host"]), set(statuses["/games"])) == ({200, 429}, {200})
    assert get_status(hosted)["shed"]["anonymous_requests"] == statuses["/host"].count(429)


def test_a_class_of_200_behind_one_address_joins_at_once_and_plays(hosted):
    hosted.host("new", rounds=1)

    async def join(name):
        with closing(HttpClient(hosted.port)) as client:
            return (await client.send_request("POST /v1/players", body={"name": name}))[1]["token"]

    async def play_class():
        tokens = await asyncio.gather(*(join(f"student {number}") for number in range(200)))
        hosted.host("start")
        await asyncio.gather(*map(HonestBots(hosted.port).play, tokens))

    asyncio.run(play_class())
    assert [row["rounds"] for row in hosted.standings().values()] == [1] * 200


def test_one_token_cannot_hold_every_connection(hosted):
    hosted.host("new")
    request = encode_request("GET /v1/me", hosted.join("ann"))
    with ExitStack() as stack:
        clients = [
            stack.enter_context(open_connection(hosted)) for _ in range(MAX_PLAYER_CONNECTIONS + 1)
        ]
        for client in clients:
            client.sendall(request)
            assert client.recv(4096).startswith(b"HTTP/1.1 200")
        assert clients[0].recv(1) == b""


def test_closed_long_polls_are_freed(hosted):
    hosted.host("new")
    with Floods(hosted.port) as floods:
        assert asyncio.run(floods.abandon_polls(hosted.join("ann"))) == 200


def test_a_league_starts_no_match_for_a_team_that_closed_its_poll(serve):
    server = serve("--format", "league", "--seats", 2, "--timeout", 0)
    tokens = server.add_teams("ada", "bob")
    with open_connection(server) as client:
        client.sendall(encode_request("POST /v1/turns", tokens["ada"], {}))
        client.shutdown(socket.SHUT_WR)
        assert b'"status":"waiting"' in client.recv(4096)
    server.host("start")
    assert server.post("/v1/turns?wait=0.2", tokens["bob"])["matches"] == []
    assert server.post("/v1/turns?wait=0", tokens["ada"])["matches"] != []


def test_streams_have_a_quota_with_room_for_the_host_and_are_freed_on_close(hosted):
    number = hosted.host("new")["number"]
    with Floods(hosted.port) as floods:
        keys = [f"{'0' * (index % 50)}{number}" for index in range(sse.MAX_SPECTATORS)]
        asyncio.run(floods.open_streams(keys))
        wait_until(lambda: get_status(hosted)["load"]["streams"] == sse.MAX_SPECTATORS, 30)
        with hosted.request("GET", f"{CURRENT}/stream", stream=True) as response:
            assert response.status_code == 200  # The session has the host's cookie.
        assert hosted.request("GET", "/v1/teams").status_code == 401
        hosted.http.cookies.clear()
        assert hosted.request("GET", f"{CURRENT}/stream").status_code == 429
    wait_until(lambda: get_status(hosted)["load"]["streams"] == 0, 8)


def test_a_body_of_one_byte_chunks_is_refused_and_its_connection_closed(hosted):
    head = b"POST /v1/players HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n"
    with open_connection(hosted) as client, client.makefile("rb") as response:
        client.sendall(head + b"1\r\n \r\n" * 100_000)
        assert response.read().startswith(b"HTTP/1.1 413")


def test_incomplete_requests_share_one_memory_quota(hosted):
    head = b"POST /v1/players HTTP/1.1\r\nContent-Length: 65000\r\nX: %b\r\n\r\n" % (b"x" * 60000)
    with ExitStack() as stack:
        for _ in range(300):
            stack.enter_context(open_connection(hosted)).sendall(head + b" " * 64000)
        wait_until(lambda: get_status(hosted)["shed"].get("slow_connections"), 60)


@pytest.mark.parametrize(
    ("peer", "forwarded", "expected"),
    [
        ("192.0.2.1", "192.0.2.2", "192.0.2.1"),
        ("127.0.0.1", "192.0.2.9, 192.0.2.2", "192.0.2.2"),
        ("10.1.1.1", "192.0.2.9, 192.0.2.2:4711, 10.2.2.2", "192.0.2.2"),
        ("::ffff:10.1.1.1", "[2001:db8::7]:80", "2001:db8::/64"),
        ("10.1.1.1", "", "10.1.1.1"),
    ],
)
def test_only_a_trusted_proxy_names_the_client(peer, forwarded, expected):
    environ = {"REMOTE_ADDR": peer, "HTTP_X_FORWARDED_FOR": forwarded}
    assert get_client_address(environ, (parse_proxy_network("10.0.0.0/8"),)) == expected
