"""The host console and the leaderboard, over the course of a tournament."""

import csv
import hashlib
import json

import msgspec
from playwright.sync_api import expect

from dealer import Rules
from dealer.tournament.options import TournamentOptions
from harness.chromium import PHONE_VIEWPORT
from harness.server import CURRENT
from tests.browser.support import click_button, download_lines, drop_errors

UNUSUAL_NAMES = ["<img src=x onerror=alert(1)>", "../a", "/a//b/", "שלום 7", "東京" * 20, "50% #1?"]


def test_the_leaderboard_follows_a_tournament_run_from_the_host_console(serve, context):
    server = serve("--hosted")
    board_page, host_page = context.new_page(), context.new_page()
    board_page.goto(server.url)
    host_page.goto(f"{server.url}/host#token={server.token}")
    expect(host_page.locator("#tournament-summary")).to_contain_text("Tournament 1")
    assert host_page.url == f"{server.url}/host"
    assert server.token not in str(context.cookies())
    assert context.request.get(f"{server.url}/v1/host").status == 401

    fields = host_page.locator("#tournament-form [data-key]").evaluate_all(
        "fields => fields.map(field => field.dataset.key)"
    )
    expected_fields = {*TournamentOptions.__struct_encode_fields__, *Rules.__struct_fields__} - {
        "rules",
        "bots",
    }
    assert set(fields) == expected_fields
    for name, value in {"title": "Cup", "rounds": "9", "timeout": "0", "code": "sesame"}.items():
        host_page.fill(f"[data-key={name}]", value)
    host_page.select_option("#preset", "vegas")
    host_page.get_by_text("The rules in detail").click()
    host_page.fill("[data-key=decks]", "1")
    host_page.select_option("[data-key=double_on]", "9-11")
    click_button(host_page, "Open the tournament")
    expect(host_page.locator("#tournament-summary")).to_contain_text("sesame")
    settings = server.get(CURRENT)["settings"]
    rules = msgspec.to_builtins(Rules.preset("vegas")) | {"decks": 1, "double_on": "9-11"}
    assert (settings["title"], settings["rounds"], settings["rules"]) == ("Cup", 9, rules)

    expect(board_page.locator("#join")).to_contain_text(f"--url {server.url} --code CODE")
    assert "sesame" not in board_page.content()
    for name in ("slow", "mistake"):
        server.join(name, code="sesame")
    host_page.fill("[name=copies]", "2")
    host_page.select_option("[name=bot]", "mimic")
    click_button(host_page, "Add house bots")
    entrant_names = board_page.locator(".entrant bdi")
    expect(entrant_names).to_have_text(["slow", "mistake", "mimic", "mimic (2)"])
    click_button(host_page, "Remove mistake")
    click_button(host_page, "Remove")
    expect(entrant_names).to_have_text(["slow", "mimic", "mimic (2)"])

    for button, state in (("Start", "Running"), ("Pause", "Paused"), ("Resume", "Running")):
        click_button(host_page, button)
        expect(board_page.locator("#heading .badge")).to_have_text(state)
    expect(board_page.locator("a.table-preview .acting")).to_contain_text("slow")
    click_button(host_page, "Remove slow")
    click_button(host_page, "Remove")

    expect(board_page.locator(".result")).to_be_visible()
    standings = list(server.standings().values())
    expect(board_page.locator(".result")).to_contain_text(standings[0]["name"])
    expect(board_page.locator("#standings .name")).to_have_text([row["name"] for row in standings])
    expect(board_page.locator("#standings td.chips")).to_have_text(
        [f"{row['chips']:,}" for row in standings]
    )
    expect(board_page.locator("#standings td.state")).to_have_text(
        ["Finished", "Finished", "Removed"]
    )
    points = board_page.locator("#chart polyline").last.get_attribute("points").split()
    assert len({point.split(",")[0] for point in points}) == 1 + 9
    seed, commitment, *_ = board_page.locator(".record .copyable code").all_text_contents()
    assert hashlib.sha256(seed.encode()).hexdigest() == commitment
    assert len(list(csv.DictReader(download_lines(board_page, "Standings (CSV)")))) == 3
    assert json.loads(download_lines(host_page, "Full record")[0])["tournament"]["seed"] == seed

    click_button(host_page, "Open the tournament")
    expect(host_page.locator("#tournament-summary")).to_contain_text("Tournament 3")
    expect(board_page.locator("#other-tournaments .name")).to_have_text(["Cup", "Tournament 1"])
    click_button(host_page, "End")
    click_button(host_page, "End it")
    expect(board_page.locator("#heading")).to_contain_text("No round was played")


def test_the_console_requires_the_host_token(serve, page, console_errors):
    server = serve()
    page.goto(f"{server.url}/host#token=wrong")
    expect(page.get_by_role("alert")).to_contain_text("not this server's host token")
    assert "401" in console_errors.pop()
    page.get_by_label("Host token").fill(f"{server.url}/host#token={server.token}")
    page.keyboard.press("Enter")
    expect(page.locator("#tournament-summary")).to_be_visible()
    page.reload()
    expect(page.locator("#tournament-summary")).to_be_visible()

    page.fill("[data-key=minWager]", "2000")
    click_button(page, "Open the tournament")
    expect(page.locator("#form-error")).to_contain_text("Minimum wager: The minimum wager must not")
    expect(page.locator("[data-key=minWager]")).to_be_focused()
    expect(page.locator("[data-key=minWager]")).to_have_value("2000")

    click_button(page, "Sign out")
    page.reload()
    expect(page.get_by_label("Host token")).to_be_visible()
    drop_errors(console_errors, "409")


def test_unusual_names_are_escaped_link_to_their_pages_and_fit_a_phone(serve, page):
    server = serve("--seats", 7, "--timeout", 0)
    for name in UNUSUAL_NAMES:
        server.join(name)
    tournament_id = server.host("start")["id"]
    page.set_viewport_size(PHONE_VIEWPORT)

    def check_page(path, selector, names):
        page.goto(server.url + path)
        expect(page.locator(selector)).to_have_text(names)
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE_VIEWPORT["width"]

    check_page("/", "#standings bdi", UNUSUAL_NAMES)
    links = [link.get_attribute("href") for link in page.locator("#standings a.name").all()]
    page.get_by_label("Find a player").fill("IMG")
    expect(page.locator("#standings bdi")).to_have_text(UNUSUAL_NAMES[:1])
    check_page(f"/t/{tournament_id}/tables/1", ".seat bdi", UNUSUAL_NAMES)
    for name, link in zip(UNUSUAL_NAMES, links, strict=True):
        check_page(link, "main:has(.stat) h1", [name])

    page.goto(f"{server.url}/host#token={server.token}")
    click_button(page, "Remove ../a")
    click_button(page, "Remove")
    expect(page.locator("#entrants .out bdi")).to_have_text("../a")
