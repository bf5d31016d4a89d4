"""The table, replay and play pages."""

import json
import re

from playwright.sync_api import expect

from dealer import Rules
from dealer.game.cards import VALUE
from dealer.game.hand import compute_total
from dealer.odds.advice import advise
from harness.server import CURRENT
from tests.browser.support import click_button, drop_errors, get_seat_token, submit_move

SEED = "table-17"
"""For one player under vegas-h17, this seed's first rounds allow `ACTIONS_BY_ROUND`."""
ACTIONS_BY_ROUND = [
    ["split", "double", "hit"],
    ["surrender"],
    ["stand"],
    ["insure", "stand"],
    ["decline"],
]


def expect_cards(container, codes):
    """Assert that `container` shows exactly the cards in `codes`. None is a face-down card."""
    ranks = {"A": "ace", "T": "10", "J": "jack", "Q": "queen", "K": "king"}
    suits = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
    cards = container.get_by_role("img")
    for index, code in enumerate(codes):
        name = f"{ranks.get(code[0], code[0])} of {suits[code[1]]}" if code else "face-down card"
        expect(cards.nth(index)).to_have_accessible_name(name)
    expect(cards).to_have_count(len(codes))


def test_a_round_is_watched_live_and_its_mistake_found_in_the_replay(serve, page):
    server = serve("--seed", "table-1", "--timeout", 600, "--pace", 0.05)
    token = server.join("ada")
    server.host("start")
    page.goto(server.url)
    page.get_by_role("link", name="Table 1").click()
    expect(page.locator("#subtitle")).to_contain_text("ada to wager")
    view = submit_move(server, token, "wager", amount=30)
    expect(page.locator(".acting .chip-stack")).to_contain_text("30")
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"(600|5\d\d) s"))
    visible_cards = [*view["hands"][0]["cards"], *view["dealer"]]
    expect_cards(page.locator(".seat"), visible_cards[:2])
    expect_cards(page.locator(".dealer"), [*view["dealer"], None])
    expect_cards(page.locator("#revealed"), visible_cards[::-1])
    expect(page.locator(".shoe b")).to_have_text([*map(str, view["shoe"]["unseen"])])

    hand = [VALUE[card] for card in visible_cards[:2]]
    advice = advise(Rules(), hand, VALUE[visible_cards[2]])
    worst = next(action for action in reversed(advice.values) if action != "hit")
    last_round = submit_move(server, token, worst)["lastRound"]
    expect_cards(page.locator(".dealer"), last_round["dealer"])
    dealer_total, _ = compute_total(VALUE[card] for card in last_round["dealer"])
    expect(page.locator(".dealer .total")).to_have_text(str(dealer_total))
    expect(page.locator(".outcome")).to_contain_text(last_round["hands"][0]["outcome"].capitalize())

    page.get_by_role("link", name="ada").click()
    cost = f"{30 * (advice.values[advice.best] - advice.values[worst]):.2f}"
    expect(page.locator("#mistakes a")).to_contain_text(cost)
    expect(page.locator("#chart polyline")).to_have_count(2)
    page.locator("#mistakes a").click()
    expected_text = f"{advice.best.capitalize()} was best. This gave up {cost} chips."
    expect(page.locator("#decision")).to_contain_text(expected_text)
    expect_cards(page.locator(".dealer"), [*view["dealer"], None])
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#decision")).to_contain_text("ada wagers 30")
    expect_cards(page.locator("#felt"), [])
    page.keyboard.press("End")
    assert page.url.endswith("/tables/1/rounds/1#step=3")
    page.reload()
    expect_cards(page.locator(".dealer"), last_round["dealer"])
    expect(page.locator(".dealer .total")).to_have_text(str(dealer_total))


def test_a_person_plays_every_move_by_key_or_button_and_keeps_their_seat(serve, page):
    server = serve("--seed", SEED)
    page.goto(f"{server.url}/play")
    page.get_by_label("Your name").fill("Zoë")
    page.get_by_label("vegas-h17").check()
    page.get_by_role("button", name="Sit down").click()
    page.get_by_role("button", name="Add 25").click()
    token = get_seat_token(page)

    for number, actions in enumerate(ACTIONS_BY_ROUND):
        expect(page.locator("#prompt")).to_contain_text("Place your wager")
        page.locator("#controls").press("Enter")
        for action in actions:
            button = page.get_by_role("button", name=action.capitalize(), exact=True)
            expect(button).to_be_enabled()
            expect_odds(page, server.get("/v1/turn", token))
            with page.expect_response(
                lambda response: response.request.method == "POST"
            ) as response:
                if number % 2:
                    button.click()
                else:
                    page.keyboard.press(button.get_attribute("aria-keyshortcuts"))
            assert response.value.request.post_data_json["action"] == action
            assert response.value.ok

    profile = server.get("/v1/me", token)
    rounds = server.get(f"/v1/tournaments/{profile['tournament']}/rounds")["rounds"]
    assert {record["players"][0]["wager"] for record in rounds} == {30}
    nets = [hand["net"] for record in rounds for hand in record["players"][0]["hands"]]
    expected_stats = [
        profile["chips"],
        sum(net > 0 for net in nets),
        sum(net < 0 for net in nets),
        nets.count(0),
    ]
    stats = page.locator("#session-stats dd:not(.caption)")
    expect(stats).to_have_text([f"{value:,}" for value in expected_stats])
    page.reload()
    expect(stats).to_have_text([f"{value:,}" for value in expected_stats])

    page.get_by_role("button", name="New game").click()
    click_button(page, "End it")
    page.get_by_label("mimic").check()
    page.get_by_role("button", name="Sit down").click()
    expect(page.locator(".seat bdi")).to_have_text(["Zoë", "mimic"])
    expect(stats).to_have_text(["1,000", "0", "0", "0"])


def expect_odds(page, view):
    hands, active = view["hands"], view["activeHand"]
    advice = advise(
        Rules(**view["rules"]),
        [VALUE[card] for card in hands[active]["cards"]],
        VALUE[view["dealer"][0]],
        view["shoe"]["unseen"],
        hands=len(hands),
        waiting=len(hands) - active - 1,
        legal=view["legal"],
    )
    odds = advice.chances
    chances = (odds.bust, odds.dealer_ahead, odds.win, odds.push, odds.lose)
    expect(page.locator("#odds dd")).to_have_text([f"{chance:.1%}" for chance in chances])
    values = [f"{abs(value):.3f}" for value in advice.values.values()]
    expect(page.locator("#odds .values b")).to_contain_text(values)
    expect(page.locator("#odds .best")).to_contain_text(advice.best.capitalize())


def test_a_person_joins_a_hosted_tournament_and_gets_no_odds_there(serve, page, console_errors):
    server = serve("--hosted", "--code", "sesame", "--rounds", 1, "--timeout", 0)
    page.goto(f"{server.url}/play")
    expect(page.locator("#practice-hint")).to_be_visible()
    click_button(page, "Sit down")
    expect(page.get_by_label("Join code")).to_be_focused()
    page.get_by_label("Join code").fill("sesame")
    click_button(page, "Sit down")
    click_button(page, "New game")
    click_button(page, "End it")
    page.get_by_label("Join code").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("join code is wrong")
    page.get_by_label("Join code").fill("sesame")
    page.get_by_role("button", name="Join the tournament").click()
    expect(page.locator("#prompt")).to_contain_text("Waiting for the host")
    server.host("start")
    page.get_by_role("button", name="Deal").click()
    expect(page.locator("#prompt")).to_contain_text("You have")
    expect(page.locator("#odds")).to_have_text("The odds are off while a tournament runs.")
    server.host("pause")
    expect(page.get_by_role("button", name="Stand")).to_be_disabled()
    server.host("resume")
    expect(page.get_by_role("button", name="Stand")).to_be_enabled()
    page.keyboard.press("s")
    expect(page.locator("#prompt")).to_contain_text("The game is over")
    assert server.get(CURRENT)["state"] == "finished"

    (ticket,) = page.evaluate("JSON.parse(localStorage['dealer.seats'])")
    legacy_ticket = json.dumps(ticket | {"token": "unknown"})
    page.evaluate("localStorage.clear(), sessionStorage.clear()")
    page.evaluate("ticket => localStorage['dealer.seat'] = ticket", legacy_ticket)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("no longer has your seat")
    expect(page.get_by_role("button", name="Sit down")).to_be_visible()
    drop_errors(console_errors, "401", "403")
