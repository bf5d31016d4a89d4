"""Stages and overall standings, through the service, with a clock that the test advances."""

import random
from unittest.mock import patch

import pytest
from msgspec.structs import replace

from dealer.errors import DealerError
from dealer.game.moves import Move
from dealer.tournament.contest_plan import ContestPlan
from dealer.tournament.contest_standings import format_contest_csv, format_contest_table
from dealer.tournament.options import TournamentOptions
from tests.tournament.test_leagues import launch_teams, play_until_idle, poll_turns

LEAGUE = TournamentOptions(format="league", matches=6, rounds=2, rank_by="chips", seed="stages")


@pytest.fixture(autouse=True)
def seed_moves(monkeypatch):
    """Fix the teams' moves, so that no run has a tie where a test expects an order."""
    generator = random.Random(1)

    def decide(view):
        return Move.wager(generator.randint(5, 99)) if "wager" in view.legal else Move.stand()

    monkeypatch.setattr("tests.tournament.test_leagues.decide", decide)


def launch_contest(driver, *stages, teams=()):
    driver.launch(contest=ContestPlan("Cup", stages))
    if teams:
        added = driver.service.teams.add_teams([("", name) for name in teams])
        driver.tokens = {team.name: team.token for team in added}


def get_contest(driver):
    return driver.service.contests.get_contest()


def list_ranks(rows):
    return [(row.rank, row.name) for row in rows]


def list_entrant_names(driver):
    return {row.name for row in driver.get_standings()}


def test_finalists_with_no_rank_keep_their_qualifying_order(driver):
    launch_contest(driver, LEAGUE, replace(LEAGUE, top=3, start_at="+1h"), teams="abcd")
    driver.change_state("start")
    play_until_idle(driver, "abcd")
    qualifying = driver.service.spectators.get_standings("1").standings
    assert list_ranks(get_contest(driver).standings)[:2] == list_ranks(qualifying)[:2]
    driver.change_state("end")
    contest = get_contest(driver)
    assert list_ranks(contest.standings)[:2] == list_ranks(qualifying)[:2]
    assert (contest.finished, contest.champion) == (True, None)
    assert "Stage 2 ended early.\nThe contest has no champion" in format_contest_table(contest)
    assert format_contest_csv(contest).endswith(",True,True\r\n")


def test_contest_is_finished_if_nobody_qualifies(driver):
    launch_contest(driver, LEAGUE, replace(LEAGUE, top=2), teams="a")
    driver.change_state("end")
    driver.advance_clock(0.1)
    contest = get_contest(driver)
    assert (contest.finished, list_ranks(contest.standings)) == (True, [(None, "a")])
    assert "Stage 2 was not played." in format_contest_table(contest)


def test_team_takes_its_name_from_a_house_bot(driver):
    launch_contest(driver, replace(LEAGUE, bots=("mimic",)), teams=["mimic"])
    driver.launch()
    roster = driver.core.catalog.get_current().roster
    assert {each.name: each.house for each in roster} == {"mimic": None, "mimic (2)": "mimic"}


def test_team_with_the_name_of_a_guest_keeps_its_own_results(driver):
    launch_contest(driver, replace(LEAGUE, guests=True), LEAGUE)
    driver.join("a")
    driver.tokens["team"] = driver.service.teams.add_teams([("", "a")])[0].token
    driver.change_state("start")
    play_until_idle(driver, ["a", "team"])
    scores = {row.name: row.score for row in driver.service.spectators.get_standings("1").standings}
    overall = {row.name: row.stages[0].score for row in get_contest(driver).standings}
    assert overall == {"a": scores["a (2)"], "a (2)": scores["a"]}
    assert scores["a"] != scores["a (2)"]


def test_next_in_rank_replaces_a_team_removed_after_qualifying(driver):
    launch_teams(driver, "abc", matches=3)
    play_until_idle(driver, "abc")
    leader = driver.get_standings()[0].name
    driver.service.teams.remove_team(leader)
    driver.service.host.open_tournament({"top": 2})
    assert list_entrant_names(driver) == {*"abc"} - {leader}


def test_changed_stage_keeps_the_time_of_its_unchanged_delay(driver):
    delayed = replace(LEAGUE, start_at="+14d", end_at="+15d")
    launch_contest(driver, LEAGUE, delayed)
    before = get_contest(driver).stages[1]
    launch_contest(driver, LEAGUE, replace(delayed, matches=9, end_at="+16d"))
    after = get_contest(driver).stages[1]
    assert (after.start_at == before.start_at, after.end_at > before.end_at) == (True, True)


def test_only_unfinished_stages_constrain_the_times_of_later_ones(driver):
    ladder = TournamentOptions(format="ladder", end_at="+3h")
    early = replace(LEAGUE, start_at="+5m")
    with pytest.raises(DealerError, match=r"stage 2: .* is before an earlier stage's"):
        launch_contest(driver, ladder, early)
    launch_contest(driver, ladder, replace(LEAGUE, start_at="+4h"))
    driver.change_state("end")
    launch_contest(driver, ladder, early)


def test_changed_bots_of_an_open_stage_are_entered(driver):
    launch_contest(driver, replace(LEAGUE, bots=("mimic", "random")), teams="a")
    launch_contest(driver, replace(LEAGUE, bots=("random", "basic")))
    assert list_entrant_names(driver) == {"a", "random", "basic"}


def test_stage_gets_its_house_bots_after_a_crash_at_its_opening(driver):
    stage = replace(LEAGUE, bots=("mimic", "random"))
    with patch("dealer.tournament.factory.TournamentFactory.populate"):
        launch_contest(driver, stage)
    driver.launch()
    assert list_entrant_names(driver) == {"mimic", "random"}
    driver.remove("mimic")
    driver.launch()
    assert list_entrant_names(driver) == {"random"}


def test_team_waits_for_a_tournament_that_opens_after_the_contest(driver):
    driver.launch(hosted=True)
    launch_contest(driver, replace(LEAGUE, seed=None), teams="a")
    driver.change_state("end")
    driver.advance_clock(0.1)
    assert poll_turns(driver, "a").status == "finished"
    driver.launch()
    assert (driver.current.state, poll_turns(driver, "a").status) == ("open", "waiting")


def test_paused_tournament_does_not_block_the_same_team_in_another(driver):
    launch_teams(driver, "a", matches=2)
    assert [view.match for view in poll_turns(driver, "a", concurrency=1).turns] == ["1-1"]
    driver.change_state("pause")
    driver.service.host.open_tournament({})
    driver.change_state("start")
    play_until_idle(driver, "a", concurrency=1)
    assert driver.service.spectators.get_summary("2").state == "finished"
    driver.service.host.change_state("1", "resume")
    assert [view.match for view in poll_turns(driver, "a", concurrency=1).turns] == ["1-1"]
