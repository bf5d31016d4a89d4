import pytest

from dealer.errors import Refusal
from dealer.tournament.audit import verify_export
from dealer.tournament.roster import MAX_ENTRANTS


def test_removal_before_the_start_frees_the_seat_and_leaves_no_standing(driver):
    driver.launch(seats=2).join("ann", "bob", "di")
    driver.remove("ann")
    assert driver.join("cy").table == 1
    driver.launch(resume=True).change_state("start")
    rows = driver.get_standings()
    assert [(row.name, row.table_size) for row in rows] == [("bob", 2), ("cy", 2), ("di", 1)]
    seats = driver.service.spectators.get_table("current", 1).seats
    assert [seat.name for seat in seats] == ["bob", "cy"]
    assert driver.get_view("ann").reason == "removed"


def test_a_name_given_up_before_the_start_is_free_and_the_old_token_stays_out(driver):
    driver.tokens["old"] = driver.launch().join("ann").token
    driver.remove("ann")
    driver.join("ann")
    driver.change_state("start")
    driver.play("ann", 5)
    driver.launch(resume=True)
    assert (driver.get_view("old").status, driver.get_view("ann").status) == ("out", "your_turn")
    (row,) = driver.get_standings()
    assert (row.name, row.status) == ("ann", "playing")


def test_a_table_that_everybody_left_does_not_prevent_the_end(driver):
    driver.launch(seats=1, rounds=1).join("ann", "bob")
    driver.remove("ann")
    driver.change_state("start")
    driver.play("bob", 5, "stand")
    assert verify_export(driver.read_export(timeout=0)).players == 1


def test_a_tournament_takes_2000_entrants(driver):
    ticket = driver.launch().join(*["max"] * MAX_ENTRANTS)
    assert (ticket.name, ticket.table) == ("max (2000)", 500)
    with pytest.raises(Refusal, match="2000 entrants at most"):
        driver.join("one more")
