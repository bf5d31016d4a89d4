"""The classic routes, and the habits of the bots that were written for them."""

import itertools
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest
import requests

from dealer.game.cards import DECK, VALUE
from dealer.game.shuffle import create_shuffle
from harness.server import CURRENT, wait_until
from tests.support import find_seed_dealing

OK = {"success": True}
EMPTY_HAND = {"cards": [], "value": 0, "soft": False}


def send_classic(server, path, method="GET", **details):
    response = server.request(method, path, **details)
    assert (response.status_code, response.headers["Content-Type"]) == (200, "application/json")
    assert response.headers["Cache-Control"] == "no-store"
    return response.json()


class Bot:
    def __init__(self, server, name="ann"):
        self.server = server
        self.joined = send_classic(server, "/player", "POST", params={"name": name})
        self.id = self.joined["playerId"]

    def __call__(self, route, **params):
        return send_classic(self.server, f"/{route}", params={"playerId": self.id, **params})

    def get_player(self):
        return send_classic(self.server, self.joined["location"])

    def get_game(self):
        return send_classic(self.server, f"/game/{self.joined['game']['id']}")


def seat_bots(server, ranks="", names=("ann",), **settings):
    server.host("new", seed=find_seed_dealing(ranks), **settings)
    bots = [Bot(server, name) for name in names]
    assert send_classic(server, "/start", token=server.token) == OK
    return bots if len(bots) > 1 else bots[0]


def get_values(cards):
    assert all(card.keys() == {"value", "suit"} for card in cards)
    return [card["value"] for card in cards]


def test_joining_answers_with_exactly_the_classic_keys(app):
    bot = Bot(app)
    player = {"name": "ann", "chips": 1000, "hand": EMPTY_HAND}
    game = {"id": bot.get_game()["id"], "active": False, "players": [player], "dealerUpCard": None}
    game |= {"revealedCards": [], "deckNumber": 0}
    location = f"/player/{bot.id}"
    assert bot.joined == {"player": player, "game": game, "playerId": bot.id, "location": location}
    assert (send_classic(app, "/players"), send_classic(app, "/games")) == ([player], [game])
    assert bot("myTurn") == {"myTurn": False}


def test_a_hand_is_played_and_the_last_move_settles_it_before_answering(app):
    ann = seat_bots(app, "A T 6 T 3")
    assert (ann("myTurn"), ann("setWager", wager=10)) == ({"myTurn": True}, OK)
    hand = ann.get_player()["hand"]
    assert (get_values(hand["cards"]), hand["value"], hand["soft"]) == ([1, 6], 7, True)
    assert get_values([ann("hit")]) == [3]
    assert get_values(ann.get_game()["revealedCards"]) == [1, 6, 10, 3]
    assert ann("stand") == OK
    game = ann.get_game()
    assert game["players"] == [{"name": "ann", "chips": 1000, "hand": EMPTY_HAND}]
    assert type(game["players"][0]["chips"]) is int
    assert get_values(game["revealedCards"]) == [1, 6, 10, 3, 10]
    assert (game["dealerUpCard"]["value"], game["active"]) == (10, True)


def test_players_fill_a_table_before_the_next_opens(app):
    for name in "abcde":
        Bot(app, name)
    tables = [
        [player["name"] for player in game["players"]] for game in send_classic(app, "/games")
    ]
    assert tables == [["a", "b", "c", "d"], ["e"]]


def test_errors_come_in_the_order_checked(app):
    def error(path, method="GET"):
        (text,) = (response := send_classic(app, path, method)).values()
        assert response.keys() == {"error"}
        return text

    assert app.get("/start", app.token) == {"error": "no games yet"}
    assert error("/player", "POST") == "parameter name is required"
    assert error("/player/x") == "unknown playerId: x"
    assert error("/game/x") == "unknown gameId: x"
    ann, bob = seat_bots(app, "2 T T 3", ("ann", "bob"))
    assert app.get("/start", app.token) == {"error": "already started"}
    assert error("/player", "POST") == "games have already started"
    for route in ("myTurn", "setWager", "hit", "stand", "doubleDown", "surrender"):
        assert error(f"/{route}") == "parameter playerId is required"
        assert error(f"/{route}?playerId=x") == "unknown playerId: x"
    assert bob("setWager") == {"error": "it isn't your turn!"}
    assert ann("hit") == {"error": "you're not allowed to do that right now"}
    assert ann("setWager") == {"error": "parameter wager is required"}
    for text in ("ten", "nan", "inf", "1e999"):
        assert ann("setWager", wager=text) == {"error": "wager must be a number"}
    assert ann("setWager", wager=4.9) == {
        "error": "wager must be greater than the minimum bet of 5"
    }
    assert ann("setWager", wager=1001) == {"error": "you can't wager more than you have"}
    assert (ann("setWager", wager=5), bob("setWager", wager=5)) == (OK, OK)
    assert ann("setWager") == {"error": "you're not allowed to do that right now"}
    ann("hit")
    assert ann("doubleDown") == {"error": "you can't double down after hitting"}
    assert ann("surrender") == {"error": "you can't surrender after hitting"}


@pytest.mark.parametrize(
    ("sent", "left"), [("7.5", 996.5), ("203.0", 898.5), ("010", 995), ("+10", 995)]
)
def test_a_wager_is_read_as_a_number_and_rounded_down(app, sent, left):
    ann = seat_bots(app)
    assert send_classic(app, f"/setWager?playerId={ann.id}&wager={sent}") == OK
    assert (ann("surrender"), ann.get_player()["chips"]) == (OK, left)


def test_a_wager_over_the_maximum_is_lowered_to_it(app):
    ann = seat_bots(app, maxWager=20)
    assert (ann("setWager", wager=500), ann("surrender"), ann.get_player()["chips"]) == (
        OK,
        OK,
        990,
    )


@pytest.mark.parametrize("move", ["doubleDown", "hit"])
def test_standing_after_a_double_or_a_bust_is_a_harmless_error(app, move):
    ann = seat_bots(app, "T T T 9 T")
    ann("setWager", wager=5)
    assert get_values([ann(move)]) == [10]
    before = ann.get_game()
    assert ann("stand").keys() == {"error"}
    assert (ann.get_game(), ann("myTurn")) == (before, {"myTurn": True})


@pytest.mark.parametrize(
    "how",
    [{"data": {"name": "zoë"}}, {"json": {"name": "zoë"}}, {"files": {"name": (None, "zoë")}}],
)
def test_a_name_may_come_in_the_body(app, how):
    assert send_classic(app, "/player", "POST", **how)["player"]["name"] == "zoë"


@pytest.mark.parametrize("body", [b"[1]", b"\xff{", b'{"name": {}}', b"[" * 9000, b"x" * 20000])
def test_a_body_that_is_no_use_is_a_classic_error(app, body):
    assert send_classic(app, "/player", "POST", data=body).keys() == {"error"}


def test_head_and_options_change_nothing(app):
    ann = seat_bots(app)
    before = ann.get_game()
    for method in ("HEAD", "OPTIONS"):
        for path in (f"/setWager?playerId={ann.id}&wager=5", "/reset", "/player?name=x"):
            response = app.request(method, path)
            assert response.status_code < 500
            assert response.headers["Cache-Control"] == "no-store"
    assert ann.get_game() == before


def test_unknown_paths_and_wrong_methods_get_json(app):
    for method, path, status in [
        ("GET", "/nope", 404),
        ("DELETE", "/hit", 405),
        ("GET", "/v1//turn", 404),
    ]:
        response = app.request(method, path)
        assert (response.status_code, "error" in response.json()) == (status, True)


def test_a_player_who_is_out_leaves_the_game_but_stays_listed(app):
    ann, bob = seat_bots(app, names=("ann", "bob"))
    app.request("DELETE", f"{CURRENT}/players/ann", app.token)
    assert [player["name"] for player in bob.get_game()["players"]] == ["bob"]
    assert [player["name"] for player in send_classic(app, "/players")] == ["ann", "bob"]
    assert (ann("myTurn"), bob("myTurn")) == ({"myTurn": False}, {"myTurn": True})


def test_ids_still_answer_long_after_a_reset(app):
    ann = seat_bots(app)
    ann("setWager", wager=500)
    for _ in range(20):
        assert send_classic(app, "/reset", token=app.token) == OK
    time.sleep(0.1)
    assert send_classic(app, "/players") == []
    assert (ann.get_player()["chips"], ann.get_game()["active"]) == (1000, False)


def test_joining_after_the_end_opens_the_next_tournament(app):
    app.host("end")
    ann = seat_bots(app, rounds=1)
    ann("setWager", wager=5), ann("stand")
    assert not ann.get_game()["active"]
    assert send_classic(app, "/player", "POST") == {"error": "parameter name is required"}
    assert [player["name"] for player in send_classic(app, "/players")] == ["ann"]
    Bot(app, "bob")
    assert [player["name"] for player in send_classic(app, "/players")] == ["bob"]


def test_in_a_pause_it_is_nobodys_turn_and_a_move_already_sent_waits(server):
    ann = seat_bots(server)
    server.host("pause")
    assert ann("myTurn") == {"myTurn": False}
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(requests.get, f"{server.url}/setWager?playerId={ann.id}&wager=5")
        time.sleep(0.2)
        assert (sent.done(), ann.get_player()["hand"]) == (False, EMPTY_HAND)
        server.host("resume")
        assert sent.result().json() == OK


def test_a_move_sent_twice_in_a_pause_is_played_once(server):
    ann = seat_bots(server, "2 T 3 T")
    ann("setWager", wager=5)
    server.host("pause")
    with ThreadPoolExecutor() as pool:
        sent = [pool.submit(requests.get, f"{server.url}/hit?playerId={ann.id}") for _ in range(2)]
        time.sleep(0.5)
        server.host("resume")
        assert sorted("error" in response.result().json() for response in sent) == [False, True]
    assert len(ann.get_player()["hand"]["cards"]) == 3


def test_a_paced_gap_holds_the_next_move(app):
    ann = seat_bots(app, pace=0.6)
    began = time.monotonic()
    assert (ann("setWager", wager=5), ann("myTurn")) == (OK, {"myTurn": False})
    assert ann("stand") == OK
    assert time.monotonic() - began >= 0.6


def test_rules_that_old_bots_cannot_play_are_named(app):
    app.host("new", rules="vegas")
    refusal = send_classic(app, "/player?name=x", "POST")["error"]
    assert "a peek, insurance, splits, stand_on_21" in refusal


def test_restricted_doubles_are_refused_to_old_bots(app):
    app.host("new", rules={"double_on": "10-11"})
    assert "restricted doubles" in send_classic(app, "/player?name=x", "POST")["error"]


def test_a_base_url_can_carry_the_join_code(app):
    app.host("new", code="plum")
    assert "join code" in send_classic(app, "/player?name=x", "POST")["error"]
    assert "join code" in send_classic(app, "/c/pear/player?name=x", "POST")["error"]
    joined = send_classic(app, "/c/plum/player?name=x", "POST")
    assert send_classic(app, "/c/plum" + joined["location"])["name"] == "x"
    assert "plum" not in app.request("GET", CURRENT).text


def test_a_connection_outlasts_a_long_think(server):
    connection = HTTPConnection("localhost", server.port)
    with closing(connection):
        for pause in (2.5, 0):
            connection.request("GET", "/players")
            assert connection.getresponse().read() == b"[]"
            time.sleep(pause)


def test_the_player_id_appears_in_no_list_export_or_log(server):
    ann = seat_bots(server, rounds=1)
    ann("hit"), ann("setWager", wager=5), ann("stand")
    requests.get(f"{server.url}/hit?playerId={ann.id}&{'x' * 9000}")
    wait_until(lambda: "Final standings" in server.log)
    id = next(t["id"] for t in server.get("/v1/tournaments")["tournaments"] if t["entrants"])
    paths = [f"/v1/tournaments/{id}{end}" for end in ("", "/export", "/rounds", "/standings")]
    texts = [server.request("GET", path).text for path in ("/players", "/games", *paths)]
    stored = b"".join(path.read_bytes() for path in server.directory.glob("journal*"))
    assert not any(ann.id in text for text in (*texts, server.log, stored.decode("latin-1")))


def test_games_that_differ_only_in_hidden_cards_answer_alike(app):
    by_visible = {}
    for seed in map(str, itertools.count()):
        first, hole, second, up = create_shuffle(seed)(0, DECK)[:4]
        other_seed, other_hole = by_visible.setdefault((first, second, up), (seed, hole))
        if VALUE[hole] != VALUE[other_hole]:
            break

    def responses(seed):
        app.host("new", seed=seed, timeout=0)
        ann = Bot(app)
        send_classic(app, "/start", token=app.token), ann("setWager", wager=5)
        paths = ["/games", "/players", "/v1/turn", f"{CURRENT}/tables/1", f"{CURRENT}/rounds"]
        ids = f"{ann.get_game()['id']}|{app.get('/v1/turn', ann.id)['match']}"
        return [re.sub(ids, "", app.request("GET", path, ann.id).text) for path in paths]

    assert responses(seed) == responses(other_seed)
