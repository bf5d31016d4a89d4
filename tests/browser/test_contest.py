"""The pages over the stages of a contest."""

import csv

from playwright.sync_api import expect

from harness.chromium import PHONE_VIEWPORT
from harness.server import CURRENT
from tests.browser.support import click_button, download_lines, expect_no_overflow, open_console

CONFIG = """
title = "Spring cup"
rounds = 3
seats = 2
timeout = 0
bots = ["mimic", "random", "mimic"]

[[stages]]
title = "Warm-up"
format = "ladder"

[[stages]]
title = "Qualifying"
format = "league"
matches = 15
grace = 3600
seed = "qualifying"

[[stages]]
title = "Final"
format = "league"
top = 2
matches = 5
seed = "final"
rank_by = "chips"
"""


def play_batches(server, token, is_done):
    """Wager 50 and stand in every match, until `is_done(response)`."""
    moves = []
    while not is_done(batch := server.post("/v1/turns?wait=1", token, moves=moves, concurrency=8)):
        moves = [
            {"match": view["match"], "turn": view["turn"], "amount": 50}
            | {"action": "wager" if "wager" in view["legal"] else "stand"}
            for view in batch["turns"]
        ]


def test_the_projector_follows_a_contest_to_its_champion(serve, context, tmp_path):
    (tmp_path / "contest.toml").write_text(CONFIG)
    server = serve("--config", tmp_path / "contest.toml")
    token = server.add_teams("ada")["ada"]
    board, page = context.new_page(), context.new_page()
    board.goto(server.url)
    current_stage = board.locator(".stages [aria-current] b")
    expect(board.locator(".stages b")).to_have_text(["Warm-up", "Qualifying", "Final"])
    expect(board.locator("#join")).to_contain_text("--token TOKEN")
    expect(board.locator(".entrant.absent bdi")).to_have_text(["ada"])
    page.goto(f"{server.url}/play")
    expect(page.locator("#open-tournament")).to_contain_text("is a ladder: bots play many matches")
    expect(page.locator("#join-tournament")).to_be_disabled()

    open_console(page, server)
    click_button(page, "Start")
    play_batches(server, token, lambda batch: batch["turns"])
    expect(board.locator("a.table-preview .acting", has_text="ada").first).to_be_visible()
    expect(board.locator(".progress")).to_contain_text("in play")
    click_button(page, "End")
    click_button(page, "End it")
    expect(current_stage).to_have_text("Qualifying")
    expect(page.locator("#tournament-summary h2")).to_have_text("Qualifying")
    expect(board.locator(".progress")).to_contain_text("of 30 matches played")
    qualifying_id = server.get(CURRENT)["id"]
    play_batches(server, token, lambda batch: batch["status"] == "finished")

    contest = server.get("/v1/contest")
    expect(current_stage).to_have_text("Final")
    expect(board.locator(".winner .label")).to_contain_text("Champion")
    expect(board.locator(".winner .name")).to_have_text(contest["champion"])
    names = [row["name"] for row in contest["standings"]]
    expect(board.locator(".overall .name")).to_have_text(names)
    assert [row["name"] for row in csv.DictReader(download_lines(board, "Overall (CSV)"))] == names

    board.set_viewport_size(PHONE_VIEWPORT)
    expect_no_overflow(board)
    board.get_by_role("link", name="Qualifying league").click()
    path = f"/v1/tournaments/{qualifying_id}"
    rows = server.get(f"{path}/standings")["standings"]
    expect(board.locator("td.score")).to_have_text([f"{row['score']:.1%}" for row in rows])
    expect(board.locator(".intervals li")).to_have_count(4)
    board.locator("#standings").get_by_role("link", name="ada").click()
    history = server.get(f"{path}/matches", player="ada")
    labels = [f"Match {match['table']}" for match in history["matches"]]
    expect(board.locator(".match > div > a")).to_have_text(labels[:12])
    expect(board.locator(".opponents tbody td:nth-child(3)")).to_have_text(
        [f"{row['wins']:g} \N{EN DASH} {row['losses']:g}" for row in history["opponents"]]
    )
    click_button(board, "Older →")
    expect(board.locator(".match > div > a")).to_have_text(labels[12:])
    expect_no_overflow(board)

    expect(board.locator("#connection")).to_be_empty()
    mistake = server.get(f"{path}/players/ada")["mistakes"][0]
    expect(board.locator("#mistakes a").first).to_have_attribute(
        "href",
        f"/t/{qualifying_id}/tables/{mistake['table']}/rounds/{mistake['round']}"
        f"#step={mistake['step'] + 1}",
    )
    board.get_by_role("link", name="Replay match").first.click()
    expect(board.locator(".breadcrumb")).to_contain_text(labels[12])
    expect(board.locator("#decision")).to_contain_text("wagers")
    board.get_by_role("link", name=labels[12]).click()
    expect(board.locator(".dealer .total")).to_be_visible()
