"""Requests as other HTTP clients, serializers and browsers send them."""

import codecs
import socket
from urllib.parse import quote

import pytest

from harness.server import CURRENT

WAGER_SPELLINGS = {
    "floats": b'{"turn":1.0,"action":"wager","amount":5.0}',
    "exponents": b'{"turn":1e0,"action":"wager","amount":0.5E1}',
    "byte order mark": codecs.BOM_UTF8 + b'{"turn":1,"action":"wager","amount":5}\r\n',
    "PascalCase": b'{"Turn":1,"Action":"Wager","Amount":5}',
    "strings": b'{"turn":"1","action":"WAGER","amount":"5"}',
    "C string": b'{"turn":1,"action":"wager","amount":5}\0',
}


def open_connection(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=10)


@pytest.mark.parametrize("spelling", WAGER_SPELLINGS)
def test_each_unambiguous_spelling_of_a_move_is_played(app, spelling):
    token = app.post("/v1/practice", name="ann")["token"]
    view = app.request("POST", "/v1/turn", token, data=WAGER_SPELLINGS[spelling]).json()
    assert (view.get("turn"), view["hands"][0]["wager"]) == (2, 5)


@pytest.mark.parametrize(
    "body",
    [
        b'{"turn":1.5,"action":"wager","amount":5}',
        b'{"turn":true,"action":"wager","amount":5}',
        b'{"turn":1,"action":"wager","amount":5,"Amount":50}',
        b'{"turn":1,"action":"wager","amout":5}',
    ],
)
def test_ambiguous_move_is_refused(app, body):
    token = app.post("/v1/practice", name="ann")["token"]
    assert app.request("POST", "/v1/turn", token, data=body).json()["code"] == "invalid_request"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/players", {"name": "ann", "tournament": None, "code": None}),
        ("/v1/players", {"name": "ann", "tournament": "", "code": ""}),
        ("/v1/players", {"name": 7}),
        ("/v1/practice", {"name": "ann", "opponents": None, "rounds": 5.0}),
        ("/v1/practice", {"name": "ann", "opponents": {}, "rules": "Vegas"}),
        ("/v1/practice", {"name": "ann", "opponents": "mimic", "rules": {"decks": 2.0}}),
    ],
)
def test_serializers_defaults_are_accepted(app, path, body):
    assert app.post(path, **body).get("name") == str(body["name"])


def test_tournament_settings_take_the_same_spellings(app):
    body = {"Rounds": 20.0, "rank_by": "SKILL", "title": None, "bots": "mimic"}
    created = app.host("new", **body)
    settings = created["settings"]
    assert (settings["rounds"], settings["rankBy"], created["entrants"]) == (20, "skill", 1)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/players", b"name=ada"),
        ("/v1/players", b"'{name:ada}'"),
        ("/v1/players", b'{"name":"Ren\xe9"}'),
        ("/v1/players", '{"name":"ada"}'.encode("utf-16")),
        ("/v1/players", rb'{"name":"\ud800"}'),
        ("/player", b'{"name":"Ren\xe9"}'),
        ("/player", b"{name:ada}"),
    ],
)
def test_body_that_is_not_utf8_json_gets_an_example(app, path, body):
    error = app.request("POST", path, data=body).json()["error"]
    assert 'send UTF-8 JSON, such as {"name": "ada"}' in error


def test_classic_join_reads_utf8_and_refuses_other_encodings(app):
    for path, body in [("/player?name=Ren%E9", b""), ("/player", b"name=Ren%E9")]:
        assert "not UTF-8" in app.request("POST", path, data=body).json().get("error", "")
    for body in (b"name=Ren%C3%A9", codecs.BOM_UTF8 + '{"Name": "René"}'.encode()):
        assert app.request("POST", "/player", data=body).json()["player"]["name"][:4] == "René"


def test_ids_that_went_through_a_uuid_type_are_accepted_in_upper_case(app):
    joined = app.post("/player", name="ann")
    assert app.get("/myTurn", playerId=joined["playerId"].upper()) == {"myTurn": False}
    assert app.get(f"/game/{joined['game']['id'].upper()}") == joined["game"]


def test_basic_credentials_in_place_of_the_token_are_named(app):
    assert ".netrc" in app.request("GET", "/v1/turn", auth=("ann", "secret")).json()["error"]


def test_expect_100_continue_is_answered_before_the_body_is_sent(server):
    with open_connection(server) as client:
        client.sendall(b"POST /v1/players HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\n")
        client.sendall(b"Content-Length: 14\r\n\r\n")
        assert client.recv(4096).startswith(b"HTTP/1.1 100")
        client.sendall(b'{"name":"ann"}')
        assert client.recv(4096).startswith(b"HTTP/1.1 201")


@pytest.mark.parametrize(
    "head",
    [
        "GET /healthz HTTP/1.0",
        "GET //healthz HTTP/1.1\r\nHost: a",
        "GET http://localhost/healthz/ HTTP/1.1\r\nHost: a",
        "GET /healthz HTTP/1.1\r\nHost: a\r\nConnection: Upgrade, HTTP2-Settings\r\n"
        "Upgrade: h2c\r\nHTTP2-Settings: AAEAAEAAAAIAAAAB",
        f"GET /healthz HTTP/1.1\r\nHost: a\r\nCookie: other={'x' * 12000}",
        f"GET {CURRENT}/rounds?table=&limit=5.0 HTTP/1.1\r\nHost: a",
    ],
    ids=["HTTP/1.0", "double slash", "absolute URL", "h2c", "large cookie", "empty parameter"],
)
def test_request_heads_of_ordinary_clients_are_served(server, head):
    with open_connection(server) as client:
        client.sendall(f"{head}\r\n\r\n".encode())
        assert client.recv(4096).split()[1] == b"200"


@pytest.mark.parametrize(
    "name", ["/a", "a/", "a//b", "//", "a/../b", "./", "...", "a?b#c", "%41", "a+b;c", "\\", "👩‍💻"]
)
def test_accepted_name_works_in_every_route(app, name):
    app.join("a")
    app.join(name)
    path = f"players/{quote(name, safe='')}"
    assert app.get(f"{CURRENT}/{path}")["standing"]["name"] == name
    assert app.request("GET", f"/t/current/{path}").status_code == 200
    assert app.get(f"{CURRENT}/rounds", player=name)["rounds"] == []
    app.request("DELETE", f"{CURRENT}/{path}", app.token)
    assert list(app.standings()) == ["a"]


@pytest.mark.parametrize(
    "name", ["\u200b", "\u3164", "\u2800 \u200d", "\ufe0f", "\u0301", "\U000e0041", ".", ".."]
)
def test_name_that_is_invisible_or_not_addressable_is_refused(app, name):
    assert app.post("/v1/players", name=name).get("code") == "bad_name"


def test_names_that_look_the_same_are_numbered(app):
    names = [app.post("/v1/players", name=name)["name"] for name in ("a b", "a  b\u200b")]
    assert names == ["a b", "a  b\u200b (2)"]


def test_standings_csv_has_a_byte_order_mark(app):
    app.join("李小龍")
    content = app.request("GET", f"{CURRENT}/standings?format=csv").content
    assert content.startswith(codecs.BOM_UTF8 + b"rank,") and "李小龍".encode() in content


def test_only_a_configured_origin_gets_cors_headers(app, serve):
    origin = {"Origin": "http://localhost:3000"}
    preflight = origin | {"Access-Control-Request-Method": "POST"}
    server = serve("--cors-origin", "HTTP://localhost:3000/", "--cors-origin", "https://a.example")
    for method, headers in [("OPTIONS", preflight), ("POST", origin)]:
        allowed = server.request(method, "/v1/turn", headers=headers).headers
        assert allowed["Access-Control-Allow-Origin"] == "http://localhost:3000"
        other = server.request(method, "/v1/turn", headers=headers | {"Origin": "http://b.example"})
        default = app.request(method, "/v1/turn", headers=headers)
        assert "Access-Control-Allow-Origin" not in {*other.headers, *default.headers}
    assert server.request("GET", "/reset", headers=origin).json().keys() == {"error"}
    assert "--cors-origin must be" in server.dealer("serve", "--cors-origin", "a.example").stderr
