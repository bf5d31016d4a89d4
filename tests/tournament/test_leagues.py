"""Leagues and ladders, through the service, with a clock that the test advances."""

import json
import sqlite3
from contextlib import closing

import pytest

from dealer.bots.house import house_bot
from dealer.errors import DealerError
from dealer.game.moves import Move
from dealer.storage.journal import JournalError
from dealer.tournament import match_history
from dealer.tournament.audit import verify_export
from dealer.tournament.service.batched_turns import BatchedMove

decide = house_bot("random")


def launch_teams(driver, names, **options):
    driver.launch(**{"format": "league", "seed": "league", "rounds": 3, "seats": 3} | options)
    teams = driver.service.teams.add_teams([("", name) for name in names])
    driver.tokens = {team.name: team.token for team in teams}
    driver.change_state("start")


def poll_turns(driver, name, concurrency=4):
    return driver.service.turns.wait_for_turns(driver.get_key(name), concurrency, 0, [])


def send_moves(driver, name, views):
    moves = [BatchedMove(view.match, view.turn, decide(view)) for view in views]
    return driver.service.turns.play_moves(driver.get_key(name), moves)


def play_until_idle(driver, names, concurrency=4):
    """Answer every turn of these teams and of the substitutes, until none is left."""
    idle_count = 0
    while idle_count < 3:
        idle_count += 1
        for name in names:
            if views := poll_turns(driver, name, concurrency).turns:
                assert send_moves(driver, name, views) == (len(views), [])
                idle_count = 0
        tournament = driver.core.catalog.get_current()
        if any(match.actor.entrant.house for match in tournament.matches.values()):
            tournament.grades_changed.wait(0.002)  # Releases the lock to the house bots.
            idle_count = 0
        driver.advance_clock(0.001)


def get_rows(driver):
    return {row.name: row for row in driver.get_standings()}


def test_scores_depend_on_neither_concurrency_nor_lateness_nor_a_restart(driver):
    launch_teams(driver, "abcdef", matches=6)
    play_until_idle(driver, "abcdef", concurrency=1)
    expected = [(row.name, row.score, row.chips, row.matches) for row in driver.get_standings()]
    assert driver.current.state == "finished" and {row[3] for row in expected} == {6}
    driver.launch(format="league", seed="league", rounds=3, seats=3, matches=6)
    driver.change_state("start")
    play_until_idle(driver, "abcde", concurrency=32)
    assert get_rows(driver)["f"].matches == 0
    for name in "fabcde":
        send_moves(driver, name, poll_turns(driver, name).turns)
    driver.launch(resume=True)
    play_until_idle(driver, "fedcba", concurrency=2)
    assert [(r.name, r.score, r.chips, r.matches) for r in driver.get_standings()] == expected
    report = verify_export(driver.read_export())
    assert (report.rounds, report.grades, report.ended_early) == (36, "regraded", False)


def test_absent_team_forfeits_after_the_grace_period(driver):
    launch_teams(driver, "abcd", matches=3, grace=60)
    play_until_idle(driver, "abc")
    driver.advance_clock(59)
    play_until_idle(driver, "abc")
    assert (driver.current.state, get_rows(driver)["d"].matches) == ("running", 0)
    driver.advance_clock(1.5)
    play_until_idle(driver, "abc")
    row = get_rows(driver)["d"]
    assert (driver.current.state, row.forfeits, row.score) == ("finished", 3, 0)
    listed = driver.service.contests.list_matches("current", "a", None, 2)
    assert (len(listed.matches), [each.name for each in listed.opponents]) == (2, ["b", "c"])
    older = driver.service.contests.list_matches("current", "a", listed.next, 2).matches
    seats = [seat for match in listed.matches + older for seat in match.seats if seat.substitute]
    assert [seat.forfeited_by for seat in seats] == ["d", "d"]
    assert verify_export(driver.read_export()).players == 4


def test_league_ranked_by_skill_grades_every_round_and_verifies(driver):
    launch_teams(driver, "abcd", matches=12, rank_by="skill")
    play_until_idle(driver, "abcd")
    assert verify_export(driver.read_export()).grades == "regraded"
    for row in driver.get_standings():
        assert row.skill + row.luck == pytest.approx(12 * (row.chips - 1000), abs=1)


def test_league_waits_when_every_team_has_gone(driver):
    launch_teams(driver, "abcd", matches=3, grace=1)
    for _ in range(3):
        driver.advance_clock(100)
    assert {row.matches for row in driver.get_standings()} == {0}


def test_missed_clock_costs_one_match_and_each_move_restarts_the_clock(driver):
    launch_teams(driver, "a", matches=3, seats=1, rounds=1)
    first, second, third = poll_turns(driver, "a").turns
    for view in (first, second):
        driver.advance_clock(9)
        send_moves(driver, "a", [view])
    assert [view.time_left for view in poll_turns(driver, "a").turns] == [10, 10, 10]
    while views := [view for view in poll_turns(driver, "a").turns if view.match != third.match]:
        send_moves(driver, "a", views)
    driver.advance_clock(10)
    row = get_rows(driver)["a"]
    assert (row.matches, row.wins, row.status) == (3, 2, "finished")
    (problem,) = driver.service.players.get_status(driver.get_key("a")).problems
    assert problem.code == "missed_clock"


def test_resent_moves_change_nothing_even_after_the_end(driver):
    launch_teams(driver, "a", matches=2, seats=1, rounds=1)
    while views := poll_turns(driver, "a").turns:
        assert send_moves(driver, "a", views) == (len(views), [])
        assert send_moves(driver, "a", views) == (0, [])
        last = views[-1]
    moves = [BatchedMove(key, 1, Move.hit()) for key in (last.match, "1-99", "9-1", "x")]
    _, errors = driver.service.turns.play_moves(driver.get_key("a"), moves)
    assert [error.code for error in errors] == ["not_your_turn", *["unknown_match"] * 3]


def test_failed_write_rolls_back_every_move_of_the_request(driver):
    launch_teams(driver, "a", matches=3, seats=1)
    views = poll_turns(driver, "a").turns
    driver.core.journal._db.execute("PRAGMA query_only = 1")
    with pytest.raises(JournalError):
        send_moves(driver, "a", views)
    driver.core.journal._db.execute("PRAGMA query_only = 0")
    assert poll_turns(driver, "a").turns == views


def test_removed_team_forfeits_the_rest_and_an_early_end_verifies(driver):
    launch_teams(driver, "abcd", matches=30)
    for name in "abcd" * 30:
        send_moves(driver, name, poll_turns(driver, name).turns)
    driver.remove("d")
    for name in "abc" * 3:
        send_moves(driver, name, poll_turns(driver, name).turns)
    assert poll_turns(driver, "d").turns == []
    driver.change_state("end")
    assert get_rows(driver)["d"].reason == "removed"
    assert verify_export(driver.read_export()).ended_early
    assert driver.core.teams.find_by_name("a").session.match_count == 0


def swap_entrants(lines):
    seats = next(line for line in lines if line["type"] == "match")["seats"]
    seats[0], seats[1] = seats[1], seats[0]


def drop_last_match(lines):
    start = max(index for index, line in enumerate(lines) if line["type"] == "match")
    del lines[start:-1]


@pytest.mark.parametrize(
    ("tamper", "message"),
    [
        (swap_entrants, r"pairing\[0\]"),
        (drop_last_match, "standings"),
        (lambda lines: lines[-1]["standings"][-1].update(wins=9), "wins is 9"),
    ],
)
def test_verify_names_a_changed_pairing_or_result(driver, tamper, message):
    launch_teams(driver, "abc", matches=3)
    play_until_idle(driver, "abc")
    lines = [json.loads(line) for line in driver.read_export()]
    tamper(lines)
    with pytest.raises(DealerError, match=message):
        verify_export(map(json.dumps, lines), regrade=False)


def test_ladder_counts_recent_matches_prunes_the_rest_and_takes_latecomers(driver, monkeypatch):
    monkeypatch.setattr(match_history, "LADDER_WINDOW", 5)
    launch_teams(driver, "abc", format="ladder", rounds=1, seats=2)
    driver.tokens["d"] = driver.service.teams.add_teams([("", "d")])[0].token
    for _ in range(20):
        play_until_idle(driver, "abcd")
        driver.advance_clock(0.5)
    play_until_idle(driver, "abcd")
    before = [(row.name, row.matches, row.score) for row in driver.get_standings()]
    assert {matches for _, matches, _ in before} == {5}
    with closing(sqlite3.connect(driver.path)) as db:
        sql = "SELECT count(DISTINCT match), max(match) FROM rounds"
        kept_count, played_count = db.execute(sql).fetchone()
    assert kept_count <= 14 and 38 <= played_count <= 44
    driver.launch(resume=True).change_state("end")
    assert [(row.name, row.matches, row.score) for row in driver.get_standings()] == before
    assert not verify_export(driver.read_export()).ended_early


def test_removal_that_ends_a_match_starts_no_other_for_that_team(driver):
    launch_teams(driver, "ab", seats=1, matches=3)
    assert len(poll_turns(driver, "a", concurrency=1).turns) == 1
    driver.remove("a")
    batch = poll_turns(driver, "a", concurrency=1)
    assert (batch.turns, batch.matches) == ([], [])
