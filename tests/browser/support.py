"""Steps that the browser tests share."""

from playwright.sync_api import expect


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def double_click(page, name, wait_between):
    """Double-click a button. The second click follows `wait_between()`, as on a fast network."""
    button = page.get_by_role("button", name=name, exact=True)
    button.click(trial=True)
    box = button.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    for click_count in (1, 2):
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        wait_between()


def record_requests(page, method, path_suffix):
    """Return a list that collects the page's matching requests."""
    requests = []

    def add_request(request):
        if request.method == method and request.url.partition("?")[0].endswith(path_suffix):
            requests.append(request)

    page.on("request", add_request)
    return requests


def download_lines(page, name, role="link"):
    with page.expect_download() as download:
        page.get_by_role(role, name=name).click()
    return download.value.path().read_text(encoding="utf-8-sig").splitlines()


def drop_errors(console_errors, *fragments):
    """Remove the console errors that contain one of `fragments`."""
    console_errors[:] = [e for e in console_errors if not any(part in e for part in fragments)]


def open_console(page, server):
    page.goto(f"{server.url}/host#token={server.token}")
    expect(page.locator("#form-preview li").first).to_be_visible()


def get_seat_token(page):
    return page.evaluate("sessionStorage['dealer.activeSeat']")


def submit_move(server, token, action, **fields):
    turn = server.get("/v1/turn", token)["turn"]
    return server.post("/v1/turn?wait=0", token, turn=turn, action=action, **fields)


def play_round(server, token, wager=5):
    """Wager, stand and wait for the next round, at a table whose other players are house bots."""
    submit_move(server, token, "wager", amount=wager)
    if "stand" in server.get("/v1/turn", token)["legal"]:
        submit_move(server, token, "stand")
    assert "wager" in server.get("/v1/turn", token)["legal"]


def expect_no_overflow(page):
    """Assert that the page does not scroll sideways, and that no table clips a figure."""
    clipped = page.locator("main td").evaluate_all(
        "cells => cells.filter(c => c.scrollWidth > c.clientWidth).map(c => c.textContent)"
    )
    assert clipped == []
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
