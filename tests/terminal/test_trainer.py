import threading

import pytest

from dealer import Rules
from dealer.errors import Refusal
from dealer.odds import price, shoe_without
from dealer.odds.counting import SYSTEMS
from dealer.odds.decision import DecisionContext
from dealer.terminal.trainer import create_feedback
from tests.terminal.driver import call_locally, create_stacked_game, launch_app, run_async

VEGAS = Rules.preset("vegas")


@run_async
async def test_moves_are_right_close_or_wrong_and_only_the_best_scores():
    async with launch_app("T 9 T 9  T 9 6 T  5 T 6 6 2", (76, 23), trainer=True) as driver:
        await driver.press("enter s")
        assert "RIGHT pair 10 v 9: stand +0.7" in await driver.wait_for_feedback()
        await driver.press("enter s")
        feedback_text, values = await driver.wait_for_feedback(), price(VEGAS, [10, 6], 10)
        assert (
            f"CLOSE hard 16 v 10: stand {values['stand']:.4f}, best is hit {values['hit']:.4f}"
            in feedback_text
        )
        assert "It barely mattered." in feedback_text
        await driver.press("enter h")
        feedback_text, values = await driver.wait_for_feedback(), price(VEGAS, [5, 6], 6)
        hit, double = f"{values['hit']:+.3f}", f"{values['double']:+.3f}"
        assert f"WRONG hard 11 v 6: hit {hit}, best is double {double}" in feedback_text
        assert feedback_text.endswith(
            f"doubling worth {double} of your wager against {hit} for hitting."
        )
        assert "1 of 3 calls right, 33%" in feedback_text


@run_async
async def test_insurance_is_graded_unless_the_player_could_not_cover_it():
    async with launch_app("T 7 9 A T 7 9 A", trainer=True) as driver:
        await driver.press("enter i")
        assert "WRONG insurance: insure -0.0" in await driver.wait_for_feedback()
        await driver.press("s 5 0 5 enter n i")
        assert "h hit" in driver.get_words("keys")
        assert "1 of 2 calls right" in await driver.wait_for_feedback()


@run_async
async def test_nothing_is_graded_while_the_trainer_is_hidden_or_has_no_room():
    async with launch_app("T 9 T 9 " * 3, trainer=True) as driver:
        await driver.press("t enter s")
        assert "Trainer" not in driver.get_words()
        await driver.press("t")
        await driver.resize(80, 22)
        await driver.press("enter s")
        assert "trainer (no room)" in driver.get_words("keys")
        await driver.resize(80, 23)
        assert "no calls yet" in await driver.wait_for_feedback()
        await driver.press("enter s")
        assert "1 of 1 call right" in await driver.wait_for_feedback()


@run_async
async def test_an_unbalanced_system_shows_its_running_count_alone():
    options = {"trainer": True, "counting": True, "system": SYSTEMS["ko"]}
    async with launch_app("7 3 7 5", **options) as driver:
        await driver.press("enter")
        assert driver.get_sidebar_value("KO") == "-17"
        assert "True count" not in driver.get_words()


@run_async
async def test_u_prices_the_unseen_cards_and_shows_the_count():
    low_cards = "2 3 4 5 6 6 5"
    async with launch_app(f"{low_cards} T 9 6 T", trainer=True) as driver:
        await driver.press("t enter h s t")
        assert "Hi-Lo" not in driver.get_words()
        await driver.press("u")
        assert (driver.get_sidebar_value("Hi-Lo"), driver.get_sidebar_value("True count")) == (
            "+7",
            "+1",
        )
        await driver.press("enter s")
        unseen = shoe_without(VEGAS, [*map(int, low_cards.split()), 10, 6, 10])
        feedback_text = await driver.wait_for_feedback()
        assert (
            f"RIGHT hard 16 v 10: stand {price(VEGAS, [10, 6], 10, unseen)['stand']:.3f}"
            in feedback_text
        )
        assert "The chart says hit; these exact cards differ." in feedback_text


@run_async
async def test_by_default_earlier_rounds_are_ignored_but_the_cards_showing_count():
    async with launch_app("T 9 T 9  7 9 4 T 5", trainer=True) as driver:
        await driver.press("t enter s enter h t s")
        feedback_text = await driver.wait_for_feedback()
        assert (
            f"RIGHT hard 16 v 10: stand {price(VEGAS, [7, 4, 5], 10)['stand']:.3f}" in feedback_text
        )
        assert "The chart says hit" in feedback_text


@run_async
async def test_a_split_hand_is_priced_without_the_other_hands_cards():
    async with launch_app("8 9 8 6 T", trainer=True) as driver:
        await driver.press("enter p s")
        values = price(VEGAS, [8, 10], 6, shoe_without(VEGAS, [8, 8, 10, 6]), hands=2, waiting=1)
        assert "2 of 2 calls" in await driver.wait_for_feedback()
        assert driver.session.trainer.last_feedback.values == values


@pytest.mark.parametrize(
    ("bankroll", "expected_text"),
    [(10, "The chart says double, but you cannot cover it."), (19, "RIGHT hard 11 v 10: double")],
)
@run_async
async def test_a_double_for_less_is_priced_for_the_chips_that_it_adds(bankroll, expected_text):
    async with launch_app(
        create_stacked_game("5 9 6 T 9", bankroll=bankroll), trainer=True
    ) as driver:
        await driver.press("enter d")
        assert expected_text in await driver.wait_for_feedback()
        full = price(VEGAS, [5, 6], 10)["double"]
        assert driver.session.trainer.last_feedback.values["double"] == pytest.approx(
            full * bankroll / 20
        )


@pytest.mark.parametrize(("bankroll", "is_short"), [(10, True), (19, True), (20, False)])
@run_async
async def test_the_key_says_when_a_double_is_for_less(bankroll, is_short):
    async with launch_app(create_stacked_game("5 9 6 T 9", bankroll=bankroll)) as driver:
        await driver.press("enter")
        assert "d double" in driver.get_words("keys")
        assert ("d double for less" in driver.get_words("keys")) == is_short


@run_async
async def test_input_does_not_block_on_the_solver_and_late_grades_still_count():
    ready = threading.Event()

    def call_when_ready(*args):
        ready.wait(60)
        return call_locally(*args)

    async with launch_app("T 9 T 9 T 9 T 9 5", call_solver=call_when_ready, trainer=True) as driver:
        await driver.press("enter s enter h")
        assert "Bust" in driver.get_words("table")
        assert "The solver is starting" in driver.get_words("trainer")
        ready.set()
        assert "1 of 2 calls right, 50% WRONG" in await driver.wait_for_feedback()


@run_async
async def test_play_continues_when_the_solver_fails():
    def fail_call(*_):
        raise Refusal("solver_failed", "the solver stopped: try again")

    async with launch_app("T 9 T 9", call_solver=fail_call, trainer=True, chart=True) as driver:
        await driver.press("enter s")
        assert "Not graded: the solver stopped" in await driver.wait_for_feedback()
        assert "There is no chart" in driver.get_words("chart")
        assert "You win 10" in driver.get_words("table")


@run_async
async def test_the_chart_shows_the_up_cards_column_and_marks_the_hand():
    async with launch_app("8 T 8 6 3 2", (92, 23), trainer=True) as driver:
        await driver.press("enter c")
        await driver.wait_for_text("▸pair 6-9 Split")
        assert driver.get_words("chart").startswith(
            "Chart against 6 hard 4-8 Hit hard 9-11 Double/hit hard 12-21 Stand soft 12-17"
        )
        await driver.press("p")
        assert "▸hard 9-11" in driver.get_words("chart")
        await driver.press("h")
        assert "▸hard 12-21" in driver.get_words("chart")
        assert driver.get_words("chart").count("▸") == 1
        await driver.press("c")
        assert "Chart" not in driver.get_words()


@run_async
async def test_the_chart_docks_from_92_columns_and_lies_over_the_table_below_that():
    async with launch_app("T T 7 6", (92, 24), chart=True) as driver:
        await driver.press("enter")
        await driver.wait_for_text("▸hard 12-21")
        assert driver.get_region("chart").x == driver.get_region("sidebar").right
        assert driver.get_sidebar_value("Chips") == "500"
        await driver.resize(91, 24)
        assert driver.get_region("chart").overlaps(driver.get_region("table"))
        assert "▸hard 12-21" in driver.get_words("chart")
        assert "500 chips" in driver.get_words("title")


@pytest.mark.parametrize(("action", "cover"), [("hit", 0), ("stand", 1), ("double", 0.5)])
def test_the_reason_compares_the_two_moves_of_the_grade(action, cover):
    rules, legal = Rules.preset("vegas"), ("hit", "stand", "double")
    unseen = shoe_without(rules, [10, 3, 10])
    feedback = create_feedback(
        DecisionContext(rules, action, legal, [10, 3], 10, unseen, 1, 0, cover)
    )
    assert all(
        f"{feedback.values[move]:+.3f}" in feedback.reason for move in (action, feedback.other)
    )
