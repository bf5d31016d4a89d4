import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from dealer.errors import DealerError
from dealer.game.moves import Move
from dealer.storage.journal import Journal


def play_into_round_two(driver, **options):
    driver.launch("ann", "bob", seed="saved", **options)
    for name, move in [
        ("ann", 5),
        ("bob", 9),
        ("ann", "stand"),
        ("bob", "stand"),
        ("bob", 7),
        ("ann", 5),
    ]:
        driver.play(name, move)


def test_a_restart_brings_back_cards_chips_and_tokens_with_a_fresh_clock(driver):
    play_into_round_two(driver)
    before = [driver.get_view("ann"), driver.get_view("bob")]
    driver.advance_clock(9)
    driver.launch(resume=True)
    assert [driver.get_view("ann"), driver.get_view("bob")] == before
    repeats = []
    players = driver.service.players
    view = players.play_turn(driver.get_key("ann"), 3, Move.wager(5), 0, lambda: repeats.append(1))
    assert (view, repeats) == (before[0], [1])


def test_in_practice_a_start_opens_a_new_tournament_and_keeps_the_last(driver):
    play_into_round_two(driver)
    chips = driver.get_view("ann").chips
    driver.launch()
    assert (driver.current.number, driver.current.entrants) == (2, 0)
    assert (driver.get_view("ann").status, driver.get_view("ann").chips) == ("finished", chips)


def test_hosted_a_start_goes_on_with_the_unfinished_tournament(driver):
    first = driver.launch("ann", hosted=True).current.id
    assert driver.launch(hosted=True, rounds=3).current.id == first
    assert driver.current.settings.rounds == 1000


def test_hosted_an_unused_tournament_keeps_its_commitment_unless_the_options_change(driver):
    first = driver.launch(hosted=True, bots=("mimic",)).current.id
    assert driver.launch(hosted=True, bots=("mimic",)).current.id == first
    assert driver.launch(hosted=True, rounds=3).current.settings.rounds == 3
    assert len(driver.core.journal.list_tournaments(10)) == 1


def test_a_start_loads_no_past_tournament(driver):
    for _ in range(3):
        driver.launch("ann")
    assert len(driver.launch(resume=True).core.catalog.active) == 1


def test_the_files_are_private_to_their_owner(driver):
    play_into_round_two(driver)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in driver.path.parent.iterdir()}
    assert modes == {0o600}


def test_a_second_server_on_the_same_file_is_refused(driver, tmp_path):
    driver.launch("ann")
    (tmp_path / "link").symlink_to(driver.path)
    with pytest.raises(DealerError, match="another server is using"):
        Journal(tmp_path / "link")


def run_sql(path, sql):
    with closing(sqlite3.connect(path, autocommit=True)) as db:
        db.execute(sql)


def overwrite_bytes(path, start, junk):
    data = path.read_bytes()
    path.write_bytes(data[:start] + junk + data[start + len(junk) :])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_text("notes\n" * 500), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:20000]), "is damaged"),
        (lambda path: overwrite_bytes(path, 4096 * 13, b"\xff" * 4096), "is damaged"),
        (lambda path: run_sql(path, "UPDATE progress SET record = '{'"), "is damaged"),
        (lambda path: run_sql(path, "PRAGMA user_version = 3"), "reads formats up to 2"),
        (lambda path: run_sql(path, "PRAGMA application_id = 7"), "is not a dealer journal"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_and_left_untouched(driver, damage, message):
    play_into_round_two(driver)
    driver.close()
    damage(driver.path)
    before = driver.path.read_bytes()
    with pytest.raises(DealerError, match=message):
        driver.launch(resume=True)
    assert driver.path.read_bytes() == before


def test_grades_that_are_ahead_of_a_restored_journal_are_rebuilt(driver, tmp_path):
    def get_skills():
        driver.wait_for_grades()
        return {row.name: row.skill for row in driver.get_standings()}

    play_into_round_two(driver)
    after_one_round = get_skills()
    driver.close()
    shutil.copy(driver.path, tmp_path / "backup")
    driver.launch(resume=True)
    driver.play("bob", "surrender"), driver.play("ann", "surrender")
    assert get_skills() != after_one_round
    driver.close()
    shutil.copy(tmp_path / "backup", driver.path)
    driver.launch(resume=True)
    assert get_skills() == after_one_round


def test_the_unused_tournament_of_a_launch_does_not_become_current_again(driver):
    driver.launch(hosted=True).join("trial")
    driver.remove("trial")
    opened = driver.service.host.open_tournament({})
    driver.change_state("end")
    assert driver.current.id == opened.id
    assert driver.launch(hosted=True).current.number == 3
