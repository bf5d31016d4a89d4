import re

import pytest

from dealer.errors import DealerError
from dealer.terminal.remote import RemoteGame
from harness.server import CURRENT
from tests.terminal.driver import launch_app, run_async

SIX_BOTS = ",".join(["basic"] * 6)


async def play_round(driver):
    await driver.wait_for_text("Enter deal")
    await driver.press("enter")
    await driver.wait_for_text("h hit s stand")
    await driver.press("s")


@run_async
async def test_a_remote_table_shows_the_bots_the_clock_and_the_servers_results(serve):
    server = serve("--seats", 7, "--bots", SIX_BOTS, "--rounds", 2, "--timeout", 600)
    game = RemoteGame(server.url, "ann", None)
    async with launch_app(game, (76, 23), trainer=True) as driver:
        assert "Waiting for the host to start" in driver.get_words()
        assert driver.get_words("table").count("basic") == 6
        server.host("start")
        await driver.wait_for_text("Enter deal")
        assert re.search(r"your clock \d+s", driver.get_words("title"))
        await driver.press("2 enter")
        await driver.wait_for_text("Wager at least 5")
        await play_round(driver)
        await play_round(driver)
        await driver.wait_for_text("This table has finished")
        assert " of 2 calls right" in await driver.wait_for_feedback()
        for name, row in server.standings().items():
            expected_text = f"{'Chips' if name == 'ann' else name} {row['chips']:,} "
            assert expected_text in driver.get_words()
        assert driver.session.rounds == 2


@run_async
async def test_the_trainer_is_disabled_when_the_servers_advice_is(serve):
    server = serve("--hosted", "--code", "sesame", "--timeout", 0)
    with pytest.raises(DealerError, match="code"):
        RemoteGame(server.url, "ann", None)
    game = RemoteGame(server.url, "ann", "sesame")
    async with launch_app(game, trainer=True, counting=True) as driver:
        assert "Hi-Lo" in driver.get_words()
        server.host("start")
        await play_round(driver)
        await driver.wait_for_text("Enter deal")
        assert "advice is off" in await driver.wait_for_feedback()
        assert driver.session.trainer.decision_count == 0
        assert "Hi-Lo" not in driver.get_words()

        server.host("pause")
        await driver.wait_for_text("The host has paused the game")
        await driver.press("q")
        assert "Press q again" in driver.get_words()
        await driver.press("x")
        server.kill()
        await driver.wait_for_text("does not answer")
        server.start()
        server.host("resume")
        await driver.wait_for_text("Enter deal")


@run_async
async def test_names_are_not_markup_and_a_removed_player_sees_their_wager_settle(serve):
    server = serve("--timeout", 0)
    game = RemoteGame(server.url, "ann", None)
    other = server.join("[red]é[/]")
    server.host("start")
    async with launch_app(game, (120, 40), ascii=True) as driver:
        await driver.wait_for_text("Enter deal")
        await driver.press("enter enter")
        await driver.wait_for_text("Waiting for [red]?[/]")
        assert driver.get_text().isascii()
        server.post("/v1/turn?wait=0", other, turn=1, action="wager", amount=5)
        await driver.wait_for_text("h hit s stand")
        server.request("DELETE", f"{CURRENT}/players/ann", server.token)
        server.post("/v1/turn?wait=0", other, turn=2, action="stand")
        for turn, action in [(3, "wager"), (4, "stand")]:
            server.post("/v1/turn?wait=0", other, turn=turn, action=action, amount=5)
        await driver.wait_for_text("You are out: the host removed you")
        assert driver.get_sidebar_value("Chips") == f"{server.standings()['ann']['chips']:,}"
        assert driver.session.rounds == 1
