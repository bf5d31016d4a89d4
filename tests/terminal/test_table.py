import re

import pytest

from dealer import Rules
from dealer.game.shuffle import create_shuffle
from dealer.terminal.local import LocalGame
from tests.terminal.driver import create_stacked_game, launch_app, run_async

MIN_SIZE = (76, 22)
FOUR_EIGHTS = "8 T 8 6 8 8 2 2 2 2 2 2 K 3 9 4 T"
"""Three splits, and five hits make the first hand seven cards."""


def find_ranks(line):
    return re.findall(r"10|[2-9AJQK]", line)


@run_async
async def test_enter_deals_and_the_keys_that_apply_are_shown():
    async with launch_app("5 T 6 7 4 5") as driver:
        assert "Wager 10 Enter deal" in driver.get_words("keys")
        assert (driver.get_sidebar_value("Chips"), driver.get_sidebar_value("Shoe")) == (
            "500",
            "312",
        )
        await driver.press("enter")
        assert driver.get_words("keys").startswith("h hit s stand d double t trainer")
        assert (driver.get_sidebar_value("Staked"), driver.get_sidebar_value("Shoe")) == (
            "10",
            "308",
        )
        await driver.press("h")
        assert driver.get_words("keys").startswith("h hit s stand t trainer")
        await driver.press("d")
        assert "You can double only on a hand's first two cards" in driver.get_words("table")
        await driver.press("H s")
        assert "Dealer 17" in driver.get_words("table")
        assert "You win 10" in driver.get_words("table")
        assert [driver.get_sidebar_value(label) for label in ("Chips", "Net", "Won")] == [
            "510",
            "+10",
            "1",
        ]


@pytest.mark.parametrize(
    ("ranks", "rules", "keys", "result", "chips", "tally"),
    [
        ("A 9 K 7", "vegas", "5 enter", "Blackjack! You win 7.5", "507.5", "Won"),
        ("5 T 6 7 9", "vegas", "enter d", "You win 20", "520", "Won"),
        ("T T 6 7 9", "vegas", "enter h", "Bust. You lose 10", "490", "Lost"),
        ("T T 7 7", "vegas", "enter s", "Push", "500", "Pushed"),
        ("T 9 6 T", "vegas-h17", "enter r", "You give up 5", "495", "Lost"),
        ("T K 9 A", "vegas", "enter i", "You break even", "500", "Lost"),
        ("T 7 9 A", "vegas", "enter i s", "+10 insurance -5", "505", "Won"),
        ("T K 9 A", "vegas", "enter n", "Dealer blackjack", "490", "Lost"),
    ],
)
@run_async
async def test_each_outcome_is_paid_and_displayed(ranks, rules, keys, result, chips, tally):
    async with launch_app(create_stacked_game(ranks, rules)) as driver:
        await driver.press(keys)
        assert result in driver.get_words("table")
        assert (driver.get_sidebar_value("Chips"), driver.get_sidebar_value(tally)) == (chips, "1")


@run_async
async def test_a_wager_is_stepped_or_typed_and_a_bad_one_is_refused():
    async with launch_app("T T 7 7") as driver:
        for keys, wager in [("right", "15"), ("up minus", "35"), ("down down", "5")]:
            await driver.press(keys)
            assert driver.get_words("keys").startswith(f"Wager {wager} ")
        await driver.press("5 0 1 enter")
        assert "Wager at most 500" in driver.get_words("table")
        await driver.press("0 enter")
        assert "Wager at least 5" in driver.get_words("table")
        await driver.press("3 7 9 backspace enter s")
        assert driver.get_words("keys").startswith("Wager 37 ")


@run_async
async def test_a_broke_player_is_offered_a_new_bankroll_at_the_same_shoe():
    async with launch_app(create_stacked_game("T T 7 9 A 9 K 7", bankroll=12)) as driver:
        await driver.press("enter s")
        assert "You are broke. Enter take 12 new chips" in driver.get_words("keys")
        await driver.press("enter")
        assert [driver.get_sidebar_value(label) for label in ("Chips", "Net", "Shoe")] == [
            "14",
            "-10",
            "308",
        ]
        await driver.press("enter")
        assert "Blackjack!" in driver.get_words("table")
        assert driver.session.format_summary() == "You leave with 29 chips: +5 over 2 rounds."


@run_async
async def test_a_shuffle_is_announced_and_refills_the_shoe():
    async with launch_app(create_stacked_game("T T 7 9", Rules(penetration=0.05))) as driver:
        await driver.press("enter s")
        assert "The shoe is shuffled" in driver.get_words("table")
        assert driver.get_sidebar_value("Shoe") == "52"


@pytest.mark.parametrize(
    ("size", "options"),
    [(MIN_SIZE, {}), ((76, 23), {"trainer": True, "chart": True}), ((92, 23), {"chart": True})],
)
@run_async
async def test_four_split_hands_and_a_seven_card_hand_fit(size, options):
    async with launch_app(FOUR_EIGHTS, size, **options) as driver:
        await driver.press("enter p p p h h h h h")
        assert "▸ 20 8 8 8" in driver.get_words("table")
        await driver.press("s s d s")
        assert list("82222228K83984") in map(find_ranks, driver.get_lines("table"))
        assert driver.get_words("table").endswith("20 18 20 12 +10 +10 +20 +10")


@run_async
async def test_hands_too_long_for_cards_are_listed_in_full():
    ranks = "8 T 8 6 8 8" + " 2 2 2 A A A A" * 4
    async with launch_app(ranks, (92, 23), chart=True) as driver:
        await driver.press("enter p p p" + " h h h h h h s" * 3 + " h h h h h h")
        cards = re.findall("([A28])[♣♦♥♠]", driver.get_text("table"))
        assert sorted(cards) == sorted("8222AAAA" * 4)


@run_async
async def test_the_layout_follows_a_resize_and_ignores_moves_while_too_small():
    async with launch_app("T T 7 9", trainer=True) as driver:
        await driver.press("enter")
        for size in [(75, 22), (76, 21)]:
            await driver.resize(*size)
            assert driver.get_words().startswith(
                "The terminal is too small: it is {}x{},".format(*size)
            )
        await driver.press("s")
        await driver.resize(*MIN_SIZE)
        assert "h hit" in driver.get_words()
        assert "Trainer" not in driver.get_words()
        await driver.resize(76, 23)
        assert "Trainer" in driver.get_words()
        await driver.resize(120, 40)
        assert "10♠" in driver.get_words("table")
        assert "Insurance pays 2 to 1" in driver.get_words("table")


@pytest.mark.parametrize("size", [(76, 23), (120, 40)])
@run_async
async def test_ascii_mode_renders_only_ascii(size):
    game = create_stacked_game(FOUR_EIGHTS)
    async with launch_app(game, size, ascii=True, trainer=True, counting=True) as driver:
        screens = [driver.get_text()]
        for keys in ("enter c", "p p p h", "c a h"):
            await driver.press(keys)
            await driver.wait_for_feedback()
            screens.append(driver.get_text())
        await driver.press("a s s s s")
        screens.append(driver.get_text())
        await driver.resize(40, 10)
        assert all(screen.isascii() for screen in [*screens, driver.get_text()])
        assert len(set(screens)) == len(screens)


@run_async
async def test_the_same_seed_deals_the_same_shoe():
    screens = []
    for seed in "aab":
        async with launch_app(
            LocalGame(Rules.preset("vegas"), 500, create_shuffle(seed))
        ) as driver:
            await driver.press("enter n s enter")
            screens.append(driver.get_text())
    assert screens[0] == screens[1] != screens[2]
