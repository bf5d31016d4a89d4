"""The system's Chromium, for tests and benchmarks."""

import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

EXECUTABLE_NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM_PATH = next(filter(None, map(shutil.which, EXECUTABLE_NAMES)), None)
MISSING_CHROMIUM_MESSAGE = (
    f"the pages need Chromium, and PATH has none of {', '.join(EXECUTABLE_NAMES)}"
)
INSECURE_HOST = "dealer.test"
"""Resolves to loopback in this Chromium, and unlike localhost is not a secure context."""
LAUNCH_FLAGS = [
    f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
PROJECTOR_VIEWPORT = {"width": 1920, "height": 1080}
PHONE_VIEWPORT = {"width": 390, "height": 844}


@contextmanager
def launch_chromium():
    with (
        sync_playwright() as playwright,
        closing(
            playwright.chromium.launch(executable_path=CHROMIUM_PATH, args=LAUNCH_FLAGS)
        ) as browser,
    ):
        yield browser
