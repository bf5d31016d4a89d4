import pytest
from playwright.sync_api import expect

from harness.chromium import CHROMIUM_PATH, INSECURE_HOST, MISSING_CHROMIUM_MESSAGE, launch_chromium

TIMEOUT_MS = 120_000
"""Includes the time to compile the solver."""

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="module")
def browser():
    """Module scope, since Playwright's event loop conflicts with tests that run their own."""
    if not CHROMIUM_PATH:
        pytest.skip(MISSING_CHROMIUM_MESSAGE)
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def console_errors():
    """Browser console errors. A test removes those it expects; any that remain fail it."""
    messages = []
    yield messages
    assert messages == []


@pytest.fixture
def context(browser, console_errors):
    def check_origin(request):
        if not request.url.startswith(
            ("http://127.0.0.1:", f"http://{INSECURE_HOST}:", "data:", "blob:")
        ):
            console_errors.append(f"request to an external origin: {request.url}")

    viewport = {"width": 1100, "height": 700}
    with browser.new_context(viewport=viewport, reduced_motion="reduce") as context:
        context.set_default_timeout(TIMEOUT_MS)
        context.on(
            "console",
            lambda message: message.type == "error" and console_errors.append(message.text),
        )
        context.on("weberror", lambda event: console_errors.append(event.error.stack))
        context.on("request", check_origin)
        yield context


@pytest.fixture
def page(context):
    return context.new_page()
