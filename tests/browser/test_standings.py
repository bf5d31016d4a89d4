"""Rankings, grading and crowds on the leaderboard, and replays of a table in play."""

import json

import psutil
from playwright.sync_api import expect

from harness.chromium import PHONE_VIEWPORT, PROJECTOR_VIEWPORT
from harness.server import CURRENT
from tests.browser.support import expect_no_overflow, play_round

NAME_PREFIX = "The University of Northumbria, team"


def test_an_early_end_by_skill_shows_rebuys_the_unranked_and_grading(serve, context):
    server = serve("--rank-by", "skill", "--chips", 100, "--timeout", 0, "--seats", 7, "--seed", 1)
    server.host("bots", bots=["mimic"] * 6)
    token = server.join("ada")
    tournament_id = server.host("start")["id"]
    play_round(server, token)
    page = context.new_page()
    page.set_viewport_size(PHONE_VIEWPORT)
    page.goto(f"{server.url}/t/current/tables/1/rounds/1#step=7")
    expect(page.locator(".seat.acting")).to_contain_text("ada")
    expect(page.locator(".seat.acting")).to_be_in_viewport(ratio=1)
    next_link = page.get_by_role("link", name="Next round")
    expect(next_link).to_be_disabled()
    play_round(server, token)
    expect(next_link).to_be_enabled()
    page.locator("#steps button", has_text="rebuys").first.click()
    expect(page.locator("#decision")).to_contain_text(
        "rebuys 100 The stack was topped up", use_inner_text=True
    )

    server.standings(graded=True)
    (worker,) = psutil.Process(server.process.pid).children()
    pool_processes = worker.children(recursive=True)
    for process in pool_processes:
        process.suspend()
    play_round(server, token)
    server.host("end")
    page.set_viewport_size(PROJECTOR_VIEWPORT)
    page.goto(server.url)
    expect(page.locator("#heading")).to_contain_text("Grading the last rounds")
    expect(page.locator("#heading .badge")).to_have_text(["Finished", "Ended early"])
    expect(page.locator("td.score").first).to_have_css("font-style", "italic")
    with page.expect_download() as download:
        page.get_by_role("link", name="Full record").click()
        expect(page.locator(".record-link")).to_contain_text("Grading for the record: ")
        for process in pool_processes:
            process.resume()
    header = json.loads(download.value.path().read_text().splitlines()[0])
    assert header["tournament"]["id"] == tournament_id

    result = server.get(f"{CURRENT}/standings")
    rows = result["standings"]
    expect(page.locator("#standings .name")).to_have_count(7)
    expect(page.locator(".provisional")).to_have_count(0)
    expect(page.locator(".winner .name")).to_have_text([*filter(None, [result["winner"]])])
    expect(page.locator("#standings-notes")).to_contain_text("ended early. First place is")
    expect(page.locator("td.rebuys")).to_have_text([str(row["rebuys"]) for row in rows])
    expect(page.locator("td.range")).to_have_text(
        ["\N{EN DASH}".join(map(str, dict.fromkeys(row["rankRange"]))) for row in rows]
    )


def test_200_players_can_find_and_tell_themselves(serve, page):
    server = serve("--timeout", 0, "--chips", 123_456_789)
    for name in ("García", "O\N{RIGHT SINGLE QUOTATION MARK}Brien"):
        server.join(name)
    for number in range(198):
        server.join(f"{NAME_PREFIX} {number}")
    page.set_viewport_size(PROJECTOR_VIEWPORT)
    page.goto(server.url)
    expect(page.locator(".entrant")).to_have_count(200)
    expect(page.locator(".entrant").last).to_be_in_viewport(ratio=1)
    page.get_by_label("Find your name").fill("garcia")
    expect(page.locator(".entrant bdi")).to_have_text(["García"])

    server.host("start")
    page.set_viewport_size(PHONE_VIEWPORT)
    players = page.locator(".players")
    expect(players.get_by_role("link", name="García")).to_be_in_viewport()
    expect_no_overflow(page)
    players.evaluate("list => list.scrollIntoView()")
    for share, number in ((1, 197), (0.5, 100)):
        players.evaluate("(list, share) => list.scrollTo(0, list.scrollHeight * share)", share)
        link = players.get_by_role("link", name=f"{NAME_PREFIX} {number}", exact=True)
        expect(link.get_by_text(f"team {number}")).to_be_in_viewport(ratio=1)
    page.get_by_label("Find a player").fill("o'brien")
    expect(players.locator("bdi")).to_have_text(["O\N{RIGHT SINGLE QUOTATION MARK}Brien"])

    server.host("end")
    expect(page.locator("#heading")).to_contain_text("No round was played")
    expect(players.locator("td.rank")).to_have_text("\N{EN DASH}")
    expect(page.locator("#standings-notes")).to_contain_text("too little to judge")
