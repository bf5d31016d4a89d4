"""The pages through a proxy, a restart and a lost connection, and outside a secure context."""

import re

import pytest
from playwright.sync_api import expect

from harness.chromium import INSECURE_HOST, PHONE_VIEWPORT
from harness.nginx import find_free_port, run_nginx
from tests.browser.support import click_button, drop_errors, record_requests

SET_HIDDEN_SCRIPT = """hidden => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
}"""


@pytest.mark.requires("nginx")
def test_the_leaderboard_reconnects_through_nginx(serve, page, console_errors, tmp_path):
    server, port = serve("--hosted"), find_free_port()
    server.join("ada")
    entrant_names, connection = page.locator(".entrant bdi"), page.locator("#connection")
    with run_nginx(tmp_path, port, server.port):
        page.goto(f"http://127.0.0.1:{port}")
        expect(entrant_names).to_have_text(["ada"])
        with page.expect_response(lambda response: response.status == 502):
            server.kill()
        expect(connection).to_contain_text("Reconnecting")
        server.start()
        server.join("bob")
        expect(entrant_names).to_have_text(["ada", "bob"])
        expect(connection).to_have_text("Live")
    expect(connection).to_contain_text("Reconnecting")
    server.join("cy")
    with run_nginx(tmp_path, port, server.port):
        expect(entrant_names).to_have_text(["ada", "bob", "cy"])
        page.close()
    drop_errors(console_errors, "net::ERR_", "502")


def test_a_phone_copies_over_plain_http_and_reports_a_lost_connection(serve, page, console_errors):
    server = serve("--timeout", 0)
    server.join("ada")
    origin = f"http://{INSECURE_HOST}:{server.port}"
    page.set_viewport_size(PHONE_VIEWPORT)
    page.goto(origin)
    assert page.evaluate("[isSecureContext, 'clipboard' in navigator]") == [False, False]
    click_button(page, "Copy: Enter a bot")
    expect(page.locator(".copied")).to_have_count(1)
    search_field = page.get_by_label("Find your name")
    search_field.press("ControlOrMeta+v")
    expect(search_field).to_have_value(f"dealer bot basic --url {origin}")
    search_field.clear()

    with page.expect_event("requestfailed", lambda request: "/stream?" in request.url):
        page.evaluate(SET_HIDDEN_SCRIPT, True)
    server.join("bob")
    page.evaluate(SET_HIDDEN_SCRIPT, False)
    expect(page.locator(".entrant bdi")).to_have_text(["ada", "bob"])

    connection = page.locator("#connection")
    page.context.set_offline(True)
    expect(connection).to_contain_text("Connection lost")
    expect(connection).not_to_have_css("font-size", "0px")
    page.context.set_offline(False)
    expect(connection).to_have_text("Live")

    server.host("start")
    page.clock.install()
    page.goto(f"{origin}/t/current/players/ada")
    expect(connection).to_have_text("Live")
    server.host("end")
    page.clock.run_for(3000)
    expect(page.locator("#player-notes")).to_contain_text("ended early")
    expect(connection).to_be_empty()
    reports = record_requests(page, "GET", "/players/ada")
    page.clock.run_for(60_000)
    page.get_by_role("link", name="API", exact=True).click()
    expect(page.locator(".information-container")).to_contain_text("To play a first move")
    expect(page.locator(".opblock-summary-path").first).to_have_text(re.compile(r"/v1\W+players$"))
    assert reports == []
    drop_errors(console_errors, "net::ERR_", "Cross-Origin-Opener-Policy")
