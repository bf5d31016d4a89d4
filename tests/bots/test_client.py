import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dealer.bots import Move, runner
from dealer.bots.client import Client
from dealer.bots.house import house_bot
from dealer.bots.transport import UnreachableError, normalize_url
from dealer.errors import DealerError, Refusal
from dealer.game.moves import IllegalMoveError
from harness.server import wait_until
from tests.bots.support import play_rounds

RATE_LIMITED_BODY = b'{"error": "slow down", "code": "rate_limited"}'


@contextmanager
def serve_responses(*responses):
    """A server that gives these answers in turn, each a status, headers and a body."""
    remaining = list(responses)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = remaining.pop(0)
            self.send_response_only(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
    assert not remaining


def test_a_client_joins_moves_once_and_refetches_the_view_when_play_is_paused_or_has_moved_on(
    serve,
):
    server = serve("--code", "sesame")
    with Client(server.url) as client:
        with pytest.raises(Refusal) as refusal:
            client.join("ann")
        assert refusal.value.code == "wrong_code"
        assert client.join("ann", code="sesame").name == "ann"
        assert client.turn(0).status == "waiting"
        server.host("start")
        with pytest.raises(IllegalMoveError, match="wager at least 5"):
            client.move(1, Move.wager(1))
        server.host("pause")
        assert client.move(1, Move.wager(7), wait=0).status == "waiting"
        server.host("resume")
        dealt = client.move(1, Move.wager(7))
        assert (dealt.turn, dealt.hands[0].wager) == (2, 7)
        assert client.move(1, Move.wager(7)).hands == dealt.hands
        assert client.move(9, Move.stand()).hands == dealt.hands
        server.host("end")
        assert client.move(2, Move.stand()).status == "finished"
        server.host("new")
        assert [row["name"] for row in client.standings()["standings"]] == ["ann"]
        assert client.get("/v1/tournaments", limit=1, before=None)["tournaments"][0]["number"] == 2


def test_a_bot_survives_a_server_restart_and_decides_once_per_turn(serve):
    server, retry_causes, decided_turns = serve("--seed", "1", "--rounds", 10), [], []
    mimic = house_bot("mimic")

    def decide(view):
        decided_turns.append(view.turn)
        if view.turn == 8:
            server.kill()
        return mimic(view)

    with Client(server.url, on_retry=retry_causes.append) as client, ThreadPoolExecutor() as pool:
        client.join("ann")
        server.host("start")
        playing = pool.submit(runner.play_game, client, decide)
        wait_until(lambda: retry_causes)
        server.start("--resume")
        last = playing.result(60)
    assert retry_causes == [f"the server at {server.url} does not answer", None]
    assert decided_turns == list(range(1, last.turn))
    assert (last.status, last.chips) == ("finished", play_rounds(mimic)[9].players[0].chips)

    server.kill()
    with Client(server.url, client.ticket, retry_timeout=0.3) as seated, Client(server.url) as new:
        for call in (seated.turn, lambda: new.join("bob")):
            with pytest.raises(UnreachableError, match="start one with `dealer serve`"):
                call()


def test_a_busy_server_is_retried_after_retry_after():
    responses = (
        (429, {"Retry-After": "1"}, RATE_LIMITED_BODY),
        (503, {"Retry-After": "0"}, b""),
        (200, {}, b"7"),
    )
    with serve_responses(*responses) as url, Client(url) as client:
        began = time.monotonic()
        assert client.get("/healthz") == 7
        assert time.monotonic() - began >= 1


def test_a_delay_beyond_the_retry_timeout_fails_immediately():
    with (
        serve_responses((429, {"Retry-After": "9999"}, RATE_LIMITED_BODY)) as url,
        Client(url) as client,
        pytest.raises(Refusal, match="slow down"),
    ):
        client.get("/healthz")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, {}, b"<html>"), "answers 200, and is not a blackjack server"),
        ((403, {}, b"\xff"), "answers 403, and is not a blackjack server"),
        ((301, {"Location": "/elsewhere"}, b""), "has moved to /elsewhere"),
    ],
)
def test_a_response_from_another_service_is_reported(answer, message):
    with (
        serve_responses(answer) as url,
        Client(url) as client,
        pytest.raises(DealerError, match=message),
    ):
        client.turn()


def test_a_url_is_normalized():
    assert normalize_url(" localhost:5000/ ") == "http://localhost:5000"
    for invalid_url in ("", "ftp://host", "http://host:port", "http://[::1"):
        with pytest.raises(DealerError, match="check --url"):
            normalize_url(invalid_url)
