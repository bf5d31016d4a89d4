import csv
from collections import defaultdict

import numpy as np
import pytest
from msgspec.structs import replace

from dealer.odds.batches import BatchedSum
from dealer.odds.par import Estimate, adjust_skills, create_par_columns, fit_par
from dealer.storage.grade_store import GradeDetail, Score
from dealer.storage.records import SeatResult
from dealer.tournament.audit import verify_export
from dealer.tournament.match_scoring import MatchTotals
from dealer.tournament.options import TournamentOptions
from dealer.tournament.ranking import collect_table_results, rank_entrants
from dealer.tournament.round_grading import add_round, create_score, grade_entrants
from dealer.tournament.standings import EntrantResult, RankingState
from dealer.tournament.standings_text import format_standings_csv, format_standings_table
from harness import ranking_bots
from tests.support import create_stacked_table, play_moves

CHIPS = TournamentOptions().resolve_settings()
SKILL = TournamentOptions(rank_by="skill", rounds=40, strikes=100).resolve_settings()
FINISHED = RankingState(is_finished=True)
ENDED_EARLY = RankingState(is_finished=True, ended_early=True)


def get_order(standings):
    return [(row.rank, row.name) for row in standings.standings]


def rank_tables(tables, state=FINISHED):
    results = []
    for number, table in enumerate(tables, 1):
        match = ranking_bots.create_match([s.name for s in table.seats], number, len(results))
        results += collect_table_results(match, table)
    return rank_entrants(results, {}, CHIPS, state)


def create_result(id, rounds=100, matches=None):
    return EntrantResult(id, f"p{id}", 10_000, rounds, None, True, 1, 1, matches)


def create_totals(*win_shares, tenths=10_000):
    """A share of None is a forfeit."""
    totals = MatchTotals()
    for share in win_shares:
        totals.add_match(None if share is None else SeatResult(tenths, 40, None), share or 0)
    return totals


def play_match(bots, number=1, first_id=1):
    """Return the results and the graded rounds of bots that are named by their strategies."""
    strategies = ranking_bots.create_field() | ranking_bots.create_exploits(0)
    seated = {f"{name} {id}": strategies[name] for id, name in enumerate(bots, first_id)}
    match = ranking_bots.create_match(list(seated), number, first_id)
    table = ranking_bots.create_table(SKILL, "ranking", match)
    records = list(ranking_bots.play_table(table, number, seated))
    entries = [entry for each in records for entry in grade_entrants(SKILL, match.seats, each)]
    return collect_table_results(match, table), entries


def sum_scores(entries):
    details = defaultdict(GradeDetail)
    for entry in entries:
        add_round(details[entry.entrant_id], entry)
    return {id: create_score(detail) for id, detail in details.items()}


def fit_rounds(pars, skills):
    sums = BatchedSum()
    for index, pair in enumerate(zip(pars, skills, strict=True)):
        sums.add(*create_par_columns(*pair), batch=index)
    return fit_par(sums.totals, sums.compute_products(), sums.batch_count)


def test_survivors_rank_above_the_rest_who_rank_by_how_long_they_lasted():
    early = create_stacked_table("", names=["early"])
    late = create_stacked_table("T T 6 9", names=["late"])
    early.miss_turn(early.actor)
    play_moves(late, 1000, "stand")
    poor = play_moves(create_stacked_table("T T 6 9", names=["poor"]), 900, "stand")
    standings = rank_tables([early, late, poor])
    assert get_order(standings) == [(1, "poor"), (2, "late"), (3, "early")]
    assert (standings.winner, standings.too_close_to_call) == ("poor", False)
    assert rank_tables([early, late]).winner is None


def test_equals_share_a_rank_and_nobody_wins():
    tables = [play_moves(create_stacked_table("", names=name), 5, "surrender") for name in "ab"]
    standings = rank_tables(
        [play_moves(create_stacked_table("", names="c"), 9, "surrender"), *tables]
    )
    assert get_order(standings) == [(1, "a"), (1, "b"), (3, "c")]
    assert (standings.winner, standings.too_close_to_call) == (None, True)


def test_ranking_by_skill_always_has_a_maximum_wager_and_top_ups():
    assert TournamentOptions(rank_by="skill", min_wager=7).resolve_settings().max_wager == 70
    assert TournamentOptions(rank_by="skill", max_wager=9).resolve_settings().max_wager == 9
    assert (CHIPS.max_wager, CHIPS.rebuy, SKILL.rebuy) == (None, "never", "short")


def test_rank_ranges_are_those_that_the_margins_leave_open():
    estimates = dict(enumerate(map(Estimate, (10, 8, 3, 0), (1, 2, 1, 2.5), strict=True)))
    results = [create_result(id) for id in estimates]
    standings = rank_entrants(results, {}, SKILL, FINISHED, estimates=estimates)
    assert [row.rank_range for row in standings.standings] == [(1, 2), (1, 2), (3, 4), (3, 4)]
    assert (standings.winner, standings.too_close_to_call) == ("p0", True)
    ungraded = RankingState(is_finished=True, is_graded=False)
    assert rank_entrants(results, {}, SKILL, ungraded, estimates=estimates).winner is None


def test_format_1_ranks_by_total_skill_and_leaves_nobody_unranked():
    results, scores = [create_result(0), create_result(1, rounds=0)], {0: Score(-3)}
    state = replace(ENDED_EARLY, has_legacy_order=True)
    standings = rank_entrants(results, scores, SKILL, state)
    assert (get_order(standings), standings.winner) == ([(1, "p1"), (2, "p0")], None)


def test_perfect_bots_tie_at_any_table_and_no_exploit_is_ahead_of_them():
    tables = [["perfect"] * 7, ["perfect"], ["sits out", "all in", "anticipates seen"]]
    games = [play_match(bots, number, 10 * number) for number, bots in enumerate(tables, 1)]
    scores = sum_scores(entry for _, entries in games for entry in entries)
    rows = rank_entrants([each for game, _ in games for each in game], scores, SKILL).standings
    perfect = [row for row in rows if row.name.startswith("perfect")]
    assert len({row.skill for row in perfect}) > 1
    assert {(row.rank, row.score, row.score_margin) for row in perfect} == {(1, rows[0].score, 0)}
    assert {row.name for row in rows if row.rank > 1} >= {"sits out 30", "all in 31"}


def test_adjusted_skill_is_the_control_variate_estimate():
    generator = np.random.default_rng(1)
    pars = generator.exponential(size=(2, 200)) * [[1], [1.2]]
    skills = 0.3 * pars - generator.exponential(0.1, size=pars.shape)
    estimates = adjust_skills(dict(enumerate(map(fit_rounds, pars, skills, strict=True))))
    slope = np.polyfit(pars[0], skills[0], 1)[0]
    expected = 100 * (skills[0].mean() - slope * (pars[0].mean() - pars.mean()))
    assert estimates[0].value == pytest.approx(expected)


def test_a_mistake_that_bends_the_slope_does_not_pay():
    rich, poor = [1.0] * 19 + [5.0], [0.0, 0.1] * 10
    fits = {0: fit_rounds(rich, [*rich[:-1], 0]), 1: fit_rounds(poor, poor)}
    assert fits[0].predict_shortfall(np.mean(rich + poor)).value < 0
    estimates = adjust_skills(fits)
    assert estimates[0].value < estimates[1].value


def test_interleaved_matches_have_the_margins_of_consecutive_ones():
    first, second = (play_match(["mimic, flat"], number)[1] for number in (1, 2))
    consecutive = sum_scores(first + second)[1]
    interleaved = sum_scores(entry for pair in zip(first, second, strict=True) for entry in pair)[1]
    assert interleaved.skill_margin == consecutive.skill_margin
    assert interleaved.fit.mean_variance == pytest.approx(consecutive.fit.mean_variance)
    marks = [mark for entry in second for mark in entry.grade.marks]
    assert {mark.table for mark in marks} == {2}


def test_a_substitute_is_not_graded():
    match = ranking_bots.create_match(["ann", "bob"])
    bots = dict.fromkeys(["ann", "bob"], ranking_bots.create_field()["mimic, flat"])
    record = next(ranking_bots.play_table(ranking_bots.create_table(SKILL, "1", match), 1, bots))
    seats = replace(match.seats[0], substitute=True), match.seats[1]
    assert [entry.entrant_id for entry in grade_entrants(SKILL, seats, record)] == [2]


@pytest.mark.parametrize(
    ("rank_by", "state", "expected"),
    [
        ("wins", FINISHED, [(1, "p2", 1), (2, "p0", 0.5), (3, "p1", 0.25), (None, "p3", None)]),
        ("chips", ENDED_EARLY, [(1, "p1", 1500), (2, "p0", 500), (None, "p2", 1000)]),
    ],
)
def test_a_league_ranks_by_means_over_matches(rank_by, state, expected):
    totals = [create_totals(1, 1, None, None), create_totals(1, 0, 0, 0, tenths=15_000)]
    totals += [create_totals(1), create_totals()]
    results = [create_result(id, each.rounds, each) for id, each in enumerate(totals)]
    settings = replace(CHIPS, format="league", rank_by=rank_by)
    rows = rank_entrants(results, {}, settings, state).standings
    assert [(row.rank, row.name, row.score) for row in rows][: len(expected)] == expected
    assert (rows[1].matches, rows[1].wins, rows[1].forfeits) == (4, 2, 2)


def test_a_forfeit_in_a_league_by_skill_scores_as_rounds_sat_out():
    score = Score(fit=fit_rounds([0, 1, 2], [0, 1, 2]))
    totals = [create_totals(0, None), create_totals(0, 0), create_totals(None)]
    results = [create_result(id, each.rounds, each) for id, each in enumerate(totals)]
    rows = rank_entrants(results, {0: score, 1: score}, replace(SKILL, format="league")).standings
    assert [(row.name, row.score) for row in rows] == [("p1", 100), ("p0", -75), ("p2", -250)]


@pytest.mark.parametrize("rank_by", ["wins", "skill"])
def test_a_team_that_only_forfeited_ranks_below_any_that_played(rank_by):
    totals = [create_totals(None), create_totals(0)]
    results = [create_result(id, each.rounds, each) for id, each in enumerate(totals)]
    scores = {1: Score(fit=fit_rounds([-9, -9, -9], [0, 0, 0]))}
    rows = rank_entrants(
        results, scores, replace(SKILL, format="league", rank_by=rank_by)
    ).standings
    assert [(row.rank, row.name) for row in rows] == [(1, "p1"), (2, "p0")]


def test_an_early_end_compares_chips_after_the_same_round_net_of_rebuys(driver):
    driver.launch("fast", "slow", "absent", seats=1, chips=20, rebuy="broke")
    for name, wager, round_count in (("fast", 5, 12), ("slow", 6, 6)):
        for _ in range(round_count):
            driver.play(name, min(wager, driver.get_view(name).max_wager), "surrender")
    driver.change_state("end")
    standings = driver.service.spectators.get_standings("current")
    assert [(row.rank, row.name, row.score, row.chips) for row in standings.standings] == [
        (1, "fast", 5, -10),
        (2, "slow", 2.5, 2.5),
        (None, "absent", 20, 20),
    ]
    assert (standings.winner, standings.scored_round) == ("fast", 6)
    history = driver.service.spectators.get_player_report("current", "fast").history
    assert [point.chips for point in history] == [20 - 2.5 * number for number in range(13)]
    row = next(csv.DictReader(format_standings_csv(standings).splitlines()))
    assert (row["endedEarly"], row["graded"], row["rebuys"]) == ("true", "false", "1")
    assert "ended early" in format_standings_table(standings, "chips")
    report = verify_export(driver.read_export(timeout=0))
    assert (report.ended_early, report.winner, report.grades) == (True, "fast", "incomplete")
