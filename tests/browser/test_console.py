"""The host console's form, teams and repeated actions."""

import csv

from playwright.sync_api import expect

from harness.server import CURRENT
from tests.browser.support import (
    click_button,
    double_click,
    download_lines,
    drop_errors,
    open_console,
    record_requests,
    submit_move,
)


def test_a_host_previews_settings_acts_once_and_controls_the_projector(serve, page, console_errors):
    server = serve()
    early_token = server.join("early")
    open_console(page, server)
    preview, error = page.locator("#form-preview"), page.locator("#form-error")
    summary = page.locator("#tournament-summary")
    opened, bots_added, pauses = (
        record_requests(page, "POST", path) for path in ("/tournaments", "/bots", "/pause")
    )

    page.select_option("[data-key=format]", "league")
    expect(preview).to_contain_text("league, 500 matches of 30 rounds each")
    expect(page.locator("[data-key=maxWager]")).to_have_attribute("placeholder", "500")
    expect(page.locator("[data-key=rankBy] option:checked")).to_have_text("default (wins)")
    page.select_option("[data-key=format]", "table")
    expect(page.locator("[data-key=matches]")).to_be_hidden()
    page.select_option("[data-key=rankBy]", "skill")
    page.fill("[data-key=strikes]", "3")
    page.fill("[data-key=timeBank]", "900")
    page.fill("[data-key=timeout]", "600")
    for phrase in ("wagers 5 to 50", "rebuy when short", "900 s time bank", "out after 3 misses"):
        expect(preview).to_contain_text(phrase)
    page.get_by_text("The rules in detail").click()
    page.fill("[data-key=penetration]", "0")
    expect(error).to_contain_text("Share dealt before a shuffle: ")
    assert "$" not in error.inner_text()
    page.select_option("#preset", "vegas")
    expect(error).to_be_hidden()

    page.fill("[data-key=title]", "  ")
    page.keyboard.press("Enter")
    click_button(page, "Open the tournament")
    expect(page.get_by_role("dialog")).to_contain_text("1 player is waiting in Tournament 1.")
    click_button(page, "Bring them over")
    expect(summary).to_contain_text("ranked by skill")
    expect(summary.locator("h2")).to_have_text("Tournament 1")
    assert (opened, server.get("/v1/turn", early_token, wait=0)["rules"]["decks"]) == ([], 6)

    click_button(page, "New tournament")
    page.fill("[data-key=title]", "Real")
    page.fill("[data-key=timeout]", "0")
    page.get_by_role("button", name="Open the tournament").dblclick()
    click_button(page, "Leave them there")
    expect(page.locator("#form-title")).to_have_text("Edit Real")
    expect(page.locator("#context")).to_contain_text("1 player is waiting in Tournament 1.")
    page.fill("[data-key=rounds]", "7")
    page.fill("[data-key=endAt]", "2099-01-01T12:00")
    click_button(page, "Save the changes")
    expect(summary).to_contain_text("7 rounds")
    expect(summary).to_contain_text("2099")

    token = server.join("ada")
    page.select_option("[name=bot]", "mimic")
    names = page.locator("#entrants bdi")
    double_click(page, "Add house bots", lambda: expect(names).to_have_text(["ada", "mimic"]))
    expect(page.locator("#entrants .state")).to_have_text(["Absent", "Connected"])
    double_click(page, "Start", lambda: expect(summary.locator(".primary")).to_have_text("Pause"))
    submit_move(server, token, "wager", amount=5)
    assert (len(opened), len(bots_added), pauses) == (1, 1, [])
    assert server.get(CURRENT)["state"] == "running"

    board = page.context.new_page()
    board.goto(server.url)
    expect(board.locator("#heading .badge")).to_have_text("Running")
    server.host("end")
    expect(board.locator("#heading .badge")).to_have_text(["Finished", "Ended early"])
    board.reload()
    expect(board.locator("h1")).to_have_text("Real")
    click_button(page, "Select it")
    click_button(page, "Show on the projector")
    expect(board.locator(".entrant bdi")).to_have_text(["early"])
    drop_errors(console_errors, "400", "409")


def test_teams_are_added_imported_reissued_and_removed(serve, page, console_errors):
    server = serve("--timeout", 0)
    open_console(page, server)
    team_names, alert = page.locator("#teams bdi"), page.get_by_role("alert")

    def import_roster(content):
        file = {"name": "roster.csv", "mimeType": "text/csv", "buffer": content}
        with page.expect_file_chooser() as chooser:
            click_button(page, "Import a roster (CSV)")
        chooser.value.set_files(file)

    def download_tokens():
        rows = csv.DictReader(download_lines(page, "Download tokens", "button"))
        return {row["name"]: row["token"] for row in rows}

    import_roster("team\nGarcía\n".encode("cp1252"))
    expect(alert).to_contain_text("roster.csv is not UTF-8")
    import_roster(b"team\nada\nAda\n")
    expect(alert).to_contain_text("Ada")
    import_roster('team;email\nGarcía;a@b\n"=1,""2""";c@d\n'.encode("utf-8-sig"))
    expect(team_names).to_have_text(["García", '=1,"2"'])
    page.get_by_label("Team name").fill("ada")
    click_button(page, "Add team")
    expect(team_names).to_have_count(3)
    tokens = download_tokens()
    assert [*tokens] == ["García", '\'=1,"2"', "ada"]
    assert not any(token in page.content() for token in tokens.values())

    click_button(page, "Reissue the token of ada")
    with page.expect_response(lambda response: response.url.endswith("/token")):
        click_button(page, "Reissue")
    click_button(page, 'Remove the team =1,"2"')
    click_button(page, "Remove")
    expect(team_names).to_have_text(["García", "ada"])
    new_token = download_tokens()["ada"]
    assert server.get("/v1/me", tokens["ada"])["code"] == "unauthorized"

    server.host("start")
    submit_move(server, tokens["García"], "wager", amount=5)
    assert server.get("/v1/me", new_token)["name"] == "ada"
    click_button(page, "Pause")
    click_button(page, "Remove García")
    click_button(page, "Remove")
    expect(page.locator("#entrants tr", has_text="García")).to_contain_text("Leaving")
    expect(page.locator("#teams li").first).to_contain_text("ms a move")
    expect(page.locator("#load")).to_contain_text("Shed or refused since the launch: nothing.")
    drop_errors(console_errors, "400", "409")
