import random
from itertools import groupby

import pytest

from dealer import Rules
from dealer.game.cards import VALUE
from dealer.game.moves import Move
from dealer.game.shuffle import create_shuffle
from dealer.game.view import create_view
from dealer.terminal.animation import Timings, create_frames, limit_duration
from dealer.terminal.local import LocalGame
from dealer.terminal.scene import FACE_DOWN, FLIPPING, DisplayedPlayer, Scene, order_as_dealt
from tests.support import create_stacked_table, play_moves
from tests.terminal.driver import create_stacked_game, launch_app, run_async

FAST_TIMINGS = Timings(**dict.fromkeys(Timings.__struct_fields__, 0.002))


async def capture_frames(driver):
    """Step through the animation, and return the screen's text at each frame but the last."""
    screens = []
    while driver.session.frames:
        screens.append(driver.get_words())
        driver.session.advance_frame()
        driver.app._redraw()
        await driver.wait_for_paint()
    return screens


def collapse_repeats(items):
    return [item for item, _ in groupby(items)]


@run_async
async def test_cards_come_one_at_a_time_and_totals_rise_with_them():
    async with launch_app("T 4 9 6 3 5", animation=True) as driver:
        await driver.press("enter")
        screens = await capture_frames(driver)
        assert collapse_repeats(screen.split("● 10")[0].split()[-1] for screen in screens)[-2:] == [
            "10",
            "19",
        ]
        assert collapse_repeats(screen.split("Shoe ")[1][:3] for screen in screens) == [
            *map(str, range(312, 307, -1))
        ]
        await driver.press("s")
        screens = await capture_frames(driver)
        totals = collapse_repeats(
            screen.split("Dealer ")[1].split()[0] for screen in [*screens, driver.get_words()]
        )
        assert totals == ["6", "10", "13", "18"]


@run_async
async def test_no_frame_discloses_the_result_before_the_deciding_card():
    recordings = []
    for last in "7K":  # The dealer makes 21 and leaves the player broke, or busts.
        game = create_stacked_game(f"T 4 9 T {last}", bankroll=10)
        async with launch_app(game, (120, 40), trainer=True, counting=True, chart=True) as driver:
            await driver.press("enter a s")
            await driver.wait_for_feedback()
            recordings.append(await capture_frames(driver))
            assert driver.get_sidebar_value("Chips") == ("0" if last == "7" else "20")
    lost, won = recordings
    assert lost[:-1] == won[:-1]
    for screen in (lost[-1], won[-1]):
        assert "Chips 10 " in screen
        assert "You " not in screen


def test_a_deal_looks_the_same_with_or_without_a_dealer_natural_until_the_peek_is_over():
    def create_opening_frames(hole):
        game = create_stacked_game(f"9 {hole} 9 K")
        (after,) = game.submit_move(1, Move.wager(10)).scenes
        return create_frames(
            game.initial_update.view.rules, Timings(), game.initial_update.scenes[0], after
        )

    natural, plain = create_opening_frames("A"), create_opening_frames("5")
    assert "peeks" in plain[-2].scene.note
    assert natural[: len(plain) - 1] == plain[:-1]


@pytest.mark.parametrize("key", ["s", "enter", "x", "space"])
@run_async
async def test_any_key_finishes_a_deal_without_making_a_move(key):
    async with launch_app("T 4 9 6", animation=True) as driver:
        await driver.press("enter")
        assert "any key finish the deal" in driver.get_words("keys")
        await driver.press(key)
        assert "19 ● 10" in driver.get_words("table")
        assert "h hit" in driver.get_words("keys")


@run_async
async def test_the_a_key_toggles_animation_even_during_a_deal():
    async with launch_app("T 9 9 9", animation=True) as driver:
        await driver.press("enter a s")
        assert "You win 10" in driver.get_words()
        await driver.press("a enter")
        assert "finish the deal" in driver.get_words()


@run_async
async def test_a_deal_runs_to_its_end_by_itself():
    async with launch_app("A 9 K 9", animation=True, timings=FAST_TIMINGS) as driver:
        await driver.press("enter")
        await driver.wait_for_text("Blackjack! You win 15", timeout=20)


def test_cards_land_face_down_in_the_order_that_the_engine_dealt_them():
    rules, rng = Rules.preset("vegas-h17"), random.Random(1)
    game = LocalGame(rules, 10**6, create_shuffle("order"))
    update, revealed, max_hand_count = game.initial_update, [], 0
    (scene,) = update.scenes
    while update.view.round <= 200:
        legal = update.view.legal
        action = "split" if "split" in legal else rng.choice(legal)
        update = game.submit_move(update.view.turn, Move(action, 10))
        for frame in create_frames(rules, Timings(), scene, update.scenes[0]):
            before = [*scene.iter_cards()] if scene.round == frame.scene.round else []
            scene, current_cards = frame.scene, [*frame.scene.iter_cards()]
            assert len(current_cards) == len(before) or sorted(current_cards) == sorted(
                [*before, FACE_DOWN]
            )
            for card in before:
                if card in VALUE:
                    current_cards.remove(card)
            new_cards = [card for card in current_cards if card in VALUE]
            assert not new_cards or FLIPPING in before
            revealed += new_cards
        if scene.settled:
            first, hole, *rest = game._table.last_round.cards
            assert revealed.pop(1 - len(scene.dealer)) == hole
            assert revealed == [first, *rest]
            revealed, max_hand_count = [], max(max_hand_count, len(scene.players[0].hands))
    assert max_hand_count >= 3


def test_a_shared_round_that_bots_finished_unseen_is_dealt_out_in_order():
    table = create_stacked_table("8 5 9 8 6 7 3 T 4 2", "vegas", names=("ann", "bob"))
    shoe = create_view(table, table.actor).shoe
    record = play_moves(table, 10, 20, "split", "stand", "stand", "double").last_round
    players = tuple(
        DisplayedPlayer.from_result(result, seat) for seat, result in enumerate(record.players)
    )
    after = Scene(1, players, order_as_dealt(record.dealer), shoe, settled=True)
    *scenes, last = (
        frame.scene
        for frame in create_frames(table.rules, Timings(), Scene(1, (), (), shoe), after)
    )
    revealed = dict.fromkeys(
        card for scene in scenes for card in scene.iter_cards() if card in VALUE
    )
    assert [card[0] for card in revealed] == list("858673T492")
    assert {player.chips for scene in scenes for player in scene.players} == {1000}
    assert sorted(scenes[-1].iter_cards()) == sorted(last.iter_cards())


def test_limit_duration_shortens_frames_but_never_lengthens_them():
    game = create_stacked_game("T 4 9 6")
    (after,) = game.submit_move(1, Move.wager(10)).scenes
    frames = create_frames(
        game.initial_update.view.rules, Timings(), game.initial_update.scenes[0], after
    )
    assert sum(frame.delay for frame in limit_duration(frames, 0.5)) == pytest.approx(0.5)
    assert limit_duration(frames, 60) == frames
