"""A bot for the classic routes: python classic_bot.py [NAME]. DEALER_URL says where to play."""

import os
import sys
import time

import requests

URL = os.environ.get("DEALER_URL", "http://127.0.0.1:5000")
session = requests.Session()


def get_json(path, **params):
    for _ in range(120):
        try:
            return session.get(URL + path, params=params).json()
        except requests.RequestException:  # The server may be restarting.
            time.sleep(0.5)
            if path in ("/hit", "/doubleDown"):  # That may have been played: poll again.
                return {}
    sys.exit(f"No server responds at {URL}.")


def choose_route(hand, up_card):
    total = hand["value"] + 10 * hand["soft"]  # `value` counts an ace as 1.
    if len(hand["cards"]) == 2 and total in (10, 11) and 2 <= up_card <= 9:
        return "/doubleDown"
    stand_total = 18 if hand["soft"] else 13 if 2 <= up_card <= 6 else 17
    return "/stand" if total >= stand_total else "/hit"


joined = session.post(URL + "/player", params={"name": (sys.argv[1:] or ["example"])[0]}).json()
if "error" in joined:
    sys.exit(joined["error"])
player_id, name = joined["playerId"], joined["player"]["name"]
game_path = "/game/" + joined["game"]["id"]
print(f"{name} has joined, and waits for the start.", flush=True)

while True:
    if get_json("/myTurn", playerId=player_id)["myTurn"]:
        hand = get_json(joined["location"])["hand"]
        if hand["cards"]:
            get_json(
                choose_route(hand, get_json(game_path)["dealerUpCard"]["value"]), playerId=player_id
            )
        else:
            get_json("/setWager", playerId=player_id, wager=5)
        continue
    game = get_json(game_path)
    is_hand_over = game["dealerUpCard"] and not game["active"]
    if is_hand_over or name not in [player["name"] for player in game["players"]]:
        break
    time.sleep(0.02)

print(f"{name} ends with {get_json(joined['location'])['chips']} chips.")
