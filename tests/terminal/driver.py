"""Driving the real Textual application, and reading its screen."""

import asyncio
import functools
import re
import time
from contextlib import asynccontextmanager

from textual import events

from dealer import Rules
from dealer.terminal.animation import Timings
from dealer.terminal.app import TableApp
from dealer.terminal.local import LocalGame
from dealer.terminal.session import DisplayOptions
from tests.support import create_stacked_shuffle

FROZEN_TIMINGS = Timings(**dict.fromkeys(Timings.__struct_fields__, 600))
"""Delays so long that the animation never advances by itself."""


def run_async(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


def call_locally(function, *args):
    return function(*args)


def create_stacked_game(ranks, rules="vegas", bankroll=500):
    """The deal goes: the player's card, the hole card, the player's second, the up card."""
    rules = Rules.preset(rules) if isinstance(rules, str) else rules
    return LocalGame(rules, bankroll, create_stacked_shuffle(ranks))


class AppDriver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.session = pilot.app.session

    async def wait_for_paint(self):
        """Wait until keys are handled, the layout has followed, and the result is painted."""
        for _ in range(2):
            await self.pilot.pause(0)
            refreshed = asyncio.Event()
            self.app.call_after_refresh(refreshed.set)
            await refreshed.wait()

    async def press(self, keys):
        """As `Pilot.press`, which waits for the whole process to go idle after every key."""
        for key in keys.split():
            self.app.post_message(events.Key(key, None))
        await self.wait_for_paint()

    async def resize(self, columns, rows):
        await self.pilot.resize_terminal(columns, rows)
        await self.wait_for_paint()

    async def wait_for_feedback(self):
        await self.wait_until(lambda: not self.session.trainer.pending_count)
        return self.get_words("trainer")

    async def wait_until(self, condition, timeout=170):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, self.get_text()
            await asyncio.sleep(0.02)
        await self.wait_for_paint()

    async def wait_for_text(self, text, timeout=170):
        await self.wait_until(lambda: text in self.get_words(), timeout)

    def get_region(self, panel):
        return self.app.query_one(f"#{panel}").region

    def get_lines(self, panel=None):
        """What is painted, on the whole screen or where one panel lies."""
        strips = self.app.screen._compositor.render_strips()
        if panel:
            left, top, right, bottom = self.app.query_one(f"#{panel}").content_region.corners
            strips = [strip.crop(left, right) for strip in strips[top:bottom]]
        return [strip.text for strip in strips]

    def get_text(self, panel=None):
        return "\n".join(self.get_lines(panel))

    def get_words(self, panel=None):
        return " ".join(self.get_text(panel).split())

    def get_sidebar_value(self, label):
        return re.search(rf"{label} (\S+)", self.get_words("sidebar"))[1]


@asynccontextmanager
async def launch_app(
    game, size=(80, 24), call_solver=call_locally, timings=FROZEN_TIMINGS, **options
):
    game = create_stacked_game(game) if isinstance(game, str) else game
    options = {"animation": False, "trainer": False} | options
    app = TableApp(game, DisplayOptions(**options), call_solver, timings)
    async with app.run_test(size=size) as pilot:
        driver = AppDriver(pilot)
        await driver.wait_for_paint()
        yield driver
