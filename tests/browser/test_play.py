"""The play page's keys, clocks and seats."""

from playwright.sync_api import expect

from harness.chromium import PHONE_VIEWPORT
from harness.server import CURRENT, wait_until
from tests.browser.support import (
    click_button,
    double_click,
    drop_errors,
    get_seat_token,
    open_console,
    record_requests,
)
from tests.support import find_seed_dealing


def test_a_team_plays_by_hand_and_keeps_its_seat_beside_a_practice_table(
    serve, context, console_errors
):
    seed = find_seed_dealing("2 T 3 9")
    server = serve("--seed", seed, "--rounds", 1, "--timeout", 0, "--time-bank", 900, "--seats", 1)
    tokens = server.add_teams("ada", "bob")
    page = context.new_page()
    page.set_viewport_size(PHONE_VIEWPORT)
    page.goto(f"{server.url}/play")
    expect(page.locator("#open-tournament")).to_contain_text("900 s time bank")
    expect(page.locator("#open-tournament")).to_contain_text("give your team's token")
    server.host("start")
    page.get_by_label("Join code or team token").fill(tokens["ada"])
    page.keyboard.press("Enter")
    subtitle = page.locator("#subtitle")
    expect(subtitle).to_contain_text("Round 1 of 1 · 900 s in the bank", use_inner_text=True)
    assert tokens["ada"] not in page.content() + page.evaluate("JSON.stringify(localStorage)")

    other_page = context.new_page()
    other_page.goto(f"{server.url}/play")
    click_button(other_page, "New game")
    click_button(other_page, "Keep it")
    click_button(other_page, "Sit down")
    expect(other_page.locator("#title")).to_have_text("Practice table")
    click_button(other_page, "New game")
    click_button(other_page, "Cancel")
    assert server.get("/v1/me", get_seat_token(other_page))["status"] == "your_turn"
    other_page.close()
    page.reload()
    expect(page.locator("#title")).to_have_text("Tournament 1")

    moves = record_requests(page, "POST", "/turn")
    page.route("**/v1/advice?*", lambda route: route.abort(), times=1)
    page.get_by_label("Wager", exact=True).press("ArrowUp")
    expect(page.get_by_label("Wager", exact=True)).to_have_value("10")
    click_button(page, "Add 25")
    page.keyboard.press("Enter")
    expect(page.locator("#odds .best")).to_contain_text("Hit")
    double_click(page, "Hit", lambda: expect(page.locator(".seat .card")).to_have_count(3))
    double_click(page, "Stand", lambda: expect(page.locator("#prompt")).to_contain_text("over"))
    expect(page.locator("#notices")).to_contain_text("of 2 so far.")
    bodies = [request.post_data_json for request in moves]
    assert [(body["action"], body.get("amount")) for body in bodies] == [
        ("wager", 35),
        ("hit", None),
        ("stand", None),
    ]
    server.request("DELETE", f"{CURRENT}/players/bob", server.token)
    expect(page.locator("#notices")).to_contain_text("You finished 1st of 2. You are the winner!")
    page.get_by_role("link", name="See the standings").click()
    expect(page.locator(".winner .name")).to_have_text("ada")
    drop_errors(console_errors, "net::ERR_FAILED")


def test_a_missed_clock_is_explained_and_the_host_reinstates_the_player(serve, context):
    server = serve("--timeout", 0.5, "--strikes", 2, "--seats", 1, "--bots", "mimic", "--pace", 0.1)
    page, host_page = context.new_page(), context.new_page()
    open_console(host_page, server)
    page.goto(f"{server.url}/play")
    click_button(page, "Join the tournament")
    expect(page.locator("#prompt")).to_contain_text("Waiting for the host")
    server.host("start")
    expect(page.locator("#notices")).to_contain_text("round 2, on your last strike")
    expect(page.locator("#prompt")).to_have_text("You ran out of time, and are out.")
    server.host("pause")
    click_button(host_page, "Reinstate Guest")
    expect(page.locator("#prompt")).to_have_text("The host has paused play.")
    expect(page.locator("#notices")).to_be_hidden()

    token = get_seat_token(page)
    server.host("resume")
    wait_until(lambda: server.get("/v1/me", token)["strikes"])
    server.host("pause")
    expect(page.locator("#notices")).to_contain_text("You missed the clock in round")
    expect(page.locator("#subtitle")).to_contain_text("of 2 strikes")
    page.goto(f"{server.url}/t/current/tables/2/rounds/3")
    expect(page.locator("#decision")).to_contain_text("Guest is reinstated")
