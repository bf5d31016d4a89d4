"""The server's responses to a browser. These tests do not need Chromium."""

import json
from contextlib import closing

import pytest

from dealer.game.cards import DECK
from dealer.game.shuffle import create_shuffle
from dealer.tournament.chip_history import LEADER_COUNT, MAX_POINTS
from harness.server import CURRENT, Server

SEED = "pages"


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("pages"), "--timeout", 0) as server:
        server.host("end")
        yield server


@pytest.fixture
def server(shared_server):
    yield shared_server
    shared_server.post(f"{CURRENT}/end", shared_server.token)


def read_first_frame(server, query=""):
    path = f"/v1/tournaments/{server.get(CURRENT)['id']}/stream{query}"
    with closing(server.request("GET", path, stream=True)) as response:
        lines = (line.decode() for line in response.iter_lines(chunk_size=None))
        return next(line for line in lines if line.startswith("data: ")).removeprefix("data: ")


def test_pages_have_a_strict_csp_and_contain_no_secret_or_hidden_card(server):
    tournament_id = server.host("new", seed=f"{SEED}-secret", code="sesame")["id"]
    token = server.join("</script>", code="sesame")
    server.host("start")
    view = server.post("/v1/turn", token, turn=1, action="wager", amount=5)
    first_card, hole_card, *_ = create_shuffle(f"{SEED}-secret", 1)(0, DECK)
    assert view["hands"][0]["cards"][0] == first_card

    bodies = [read_first_frame(server), read_first_frame(server, "?table=1")]
    assert all(f'"{first_card}"' in frame for frame in bodies)
    for path in (
        "/",
        "/host",
        "/play",
        f"/t/{tournament_id}/tables/1",
        f"/t/{tournament_id}/players/</script>",
    ):
        response = server.request("GET", path)
        policy = response.headers["Content-Security-Policy"]
        assert response.ok and response.text.count("</script>") == response.text.count("<script ")
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        bodies.append(response.text)
    for secret in (f'"{hole_card}"', token, server.token, f"{SEED}-secret", "sesame"):
        assert not any(secret in text for text in bodies)


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("/t/gone", "There is no such tournament."),
        ("/t/current/tables/999", "There is no table 999."),
        ("/t/current/tables/1/rounds/999", "Table 1 has not finished a round 999."),
        ("/t/current/players/<b>", "No player is named &#39;&lt;b&gt;&#39;."),
    ],
)
def test_an_unknown_resource_returns_a_404_page_with_the_reason(server, path, reason):
    server.host("new", bots=["mimic"])
    response = server.request("GET", path)
    assert (response.status_code, response.headers["Content-Type"][:9]) == (404, "text/html")
    assert reason in response.text


def test_the_leaders_tracks_are_an_even_sample_of_their_chips(server):
    server.host(
        "new", seed=SEED, rounds=MAX_POINTS + 3, bots=["mimic"] * (LEADER_COUNT + 1), seats=7
    )
    server.host("start")
    server.wait_for_end()
    frame = json.loads(read_first_frame(server))
    assert [t["name"] for t in frame["leaders"]] == [r["name"] for r in frame["standings"][:-1]]
    for track in frame["leaders"]:
        rounds = server.get(f"{CURRENT}/rounds", player=track["name"], limit=1000)["rounds"]
        chips = [p["chips"] for r in rounds for p in r["players"] if p["name"] == track["name"]]
        assert (track["every"], track["chips"]) == (2, [1000, *chips][::2])
