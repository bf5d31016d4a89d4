import pytest

from dealer.errors import Refusal
from dealer.game.moves import Move
from dealer.tournament.client_request import ClientRequest, current_request
from dealer.tournament.monitor import ABANDONED_SECONDS
from dealer.tournament.practice import MAX_TABLES
from dealer.tournament.service.batched_turns import BatchedMove
from tests.support import create_stacked_table


def test_a_hit_every_four_seconds_five_times_is_not_idle(driver):
    driver.launch("ann", seed="s")
    driver.core.catalog.get_current().matches[1].game = create_stacked_table("2 T 2 T A A A 2 2")
    driver.play("ann", 5)
    for _ in range(5):
        driver.advance_clock(4)
        driver.play("ann", "hit")
    driver.advance_clock(9.9)
    assert driver.get_view("ann").status == "your_turn"
    driver.advance_clock(0.1)
    assert driver.get_view("ann").reason == "idle"


def test_when_seat_one_of_four_idles_seat_two_has_a_full_clock(driver):
    driver.launch("a", "b", "c", "d")
    driver.advance_clock(35)
    assert [driver.get_view(name).status for name in "abcd"] == [
        "out",
        "your_turn",
        "waiting",
        "waiting",
    ]
    assert driver.get_view("b").time_left == 10


def test_a_timeout_of_zero_is_no_clock(driver):
    driver.launch("ann", timeout=0).advance_clock(10**6)
    assert (driver.get_view("ann").status, driver.get_view("ann").time_left) == ("your_turn", None)


def test_no_clock_runs_in_a_pause(driver):
    driver.launch("ann", time_bank=12).change_state("pause")
    driver.advance_clock(1000)
    driver.change_state("resume")
    driver.advance_clock(1)
    assert driver.get_view("ann").time_left == 9


def test_the_clock_starts_after_a_paced_gap(driver):
    driver.launch("ann", pace=30).play("ann", 5)
    driver.advance_clock(29)
    assert driver.get_view("ann").status == "waiting"
    driver.advance_clock(2)
    assert driver.get_view("ann").time_left == 9


def test_time_that_the_server_stalled_is_given_back(driver):
    driver.launch("ann").advance_clock(62, stall_seconds=60)
    assert driver.get_view("ann").time_left == 8


def test_strikes_forgive_until_the_last(driver):
    driver.launch("ann", strikes=3)
    for round, status in [(2, "your_turn"), (3, "your_turn"), (3, "out")]:
        driver.advance_clock(10)
        assert (driver.get_view("ann").round, driver.get_view("ann").status) == (round, status)


def test_a_spent_time_bank_puts_a_player_out_whatever_their_strikes_and_survives_a_restart(driver):
    driver.launch("ann", time_bank=12, strikes=9).advance_clock(8)
    driver.play("ann", 5)
    driver.launch(resume=True)
    assert driver.get_view("ann").time_left == 4
    driver.advance_clock(4)
    assert driver.get_view("ann").reason == "idle"


def test_removing_a_player_leaves_the_actors_clock_running(driver):
    driver.launch("ann", "bob").advance_clock(6)
    driver.remove("BOB")
    assert (driver.get_view("ann").time_left, driver.get_view("bob").reason) == (4, "removed")


def test_practice_tables_are_limited_and_an_abandoned_one_makes_room(driver):
    players = driver.launch().service.players
    for _ in range(MAX_TABLES):
        players.open_practice_table("ann", {})
    with pytest.raises(Refusal, match="practice tables are taken"):
        players.open_practice_table("ann", {})
    driver.advance_clock(ABANDONED_SECONDS + 1)
    assert players.open_practice_table("bob", {}).name == "bob"
    assert len(driver.core.catalog.active) == 2


@pytest.mark.parametrize(("rank_by", "announced"), [("chips", True), ("skill", False)])
def test_standings_are_called_final_before_grading_only_if_chips_decide(
    driver, caplog, rank_by, announced
):
    caplog.set_level("INFO", "dealer")
    driver.launch("ann", rounds=1, rank_by=rank_by).play("ann", 5, "stand")
    driver.advance_clock(0)
    driver.advance_clock(1)
    assert ("Final standings" in caplog.text) == announced


def handle_request(driver, handler, *, queued_seconds=0, response_seconds=0):
    """Call `handler` as the HTTP server does, for a request that waits before and after it."""
    request = ClientRequest(driver.now)
    driver.now += queued_seconds
    with current_request.set(request):
        result = handler()
    driver.now += response_seconds
    request.on_response()
    return result


def test_the_servers_delay_is_not_charged_to_the_time_bank(driver):
    driver.launch("ann", time_bank=100, seed="s")
    handle_request(driver, lambda: driver.get_view("ann"), queued_seconds=1, response_seconds=2)
    driver.now += 0.5
    handle_request(driver, lambda: driver.play("ann", 5), queued_seconds=4, response_seconds=3)
    assert driver.service.players.get_status(driver.get_key("ann")).time_bank_left == 99.5
    assert driver.get_view("ann").time_left == 10


def test_polling_again_does_not_stop_the_clock(driver):
    driver.launch("ann")
    for _ in range(3):
        handle_request(driver, lambda: driver.get_view("ann"), response_seconds=2)
    assert driver.get_view("ann").time_left == 6


def test_a_league_charges_the_servers_delay_to_no_match(driver):
    driver.launch("ann", format="league", seats=1, time_bank=100)
    key, service = driver.get_key("ann"), driver.service.turns

    def play(views):
        service.play_moves(key, [BatchedMove(v.match, v.turn, Move.wager(5)) for v in views])
        return service.wait_for_turns(key, 2, 0, []).turns

    views = handle_request(driver, lambda: play([]), response_seconds=3)
    driver.now += 0.5
    handle_request(driver, lambda: play(views[:1]), queued_seconds=4, response_seconds=3)
    assert [view.time_left for view in play([])] == [10, 10]
    assert [*driver.core.find_entrant(key)[1].session.response_times] == [pytest.approx(0.5)]
