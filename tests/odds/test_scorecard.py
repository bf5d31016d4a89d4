import random
import statistics

import msgspec
import pytest

from dealer.odds.batches import BatchedSum
from dealer.odds.scorecard import MAX_COSTLIEST_MARKS, Grade, Mark, Scorecard


def create_grade(number, given_up, forced=False):
    best = "hit" if given_up else "stand"
    mark = Mark(
        number, 1, "hard 12 v 2", ("TS", "2H"), "2C", "stand", best, {}, given_up, forced, False
    )
    return Grade("ann", number, number // 4, 10, 0.01, 0, given_up, 0.1 - given_up, 1, (mark,), 0)


def build_scorecard(grades):
    scorecard = Scorecard()
    for grade in grades:
        scorecard.add(grade)
    return scorecard


GRADES = [create_grade(number, number if number % 2 else 0) for number in range(40)]


def test_a_scorecard_sums_up_its_grades():
    scorecard = build_scorecard(GRADES)
    assert (scorecard.rounds, scorecard.wagered, scorecard.luck, scorecard.best_share) == (
        40,
        400,
        40,
        0.5,
    )
    assert (scorecard.skill, scorecard.given_up_per_100) == pytest.approx((4 - 400, 1000))
    standard_error = statistics.stdev(grade.given_up for grade in GRADES) / 40**0.5
    assert scorecard.given_up_per_100_margin == pytest.approx(
        100 * 2.0227 * standard_error, rel=1e-3
    )
    assert [mark.round for mark in scorecard.costliest] == list(range(39, 0, -2))[
        :MAX_COSTLIEST_MARKS
    ]
    assert [(group.count, group.given_up, group.best) for group in scorecard.mistake_groups] == [
        (20, 400, "hit")
    ]


def test_stored_scorecards_merge_into_the_whole():
    first = msgspec.json.decode(msgspec.json.encode(build_scorecard(GRADES[:20])), type=Scorecard)
    first.merge(build_scorecard(GRADES[20:]))
    expected = build_scorecard(GRADES)
    assert (first.skill, first.skill_margin) == pytest.approx(
        (expected.skill, expected.skill_margin)
    )
    assert first.losses.compute_products() == expected.losses.compute_products()
    sums = {"skills": expected.skills, "losses": expected.losses}
    assert msgspec.structs.replace(first, **sums) == expected


def test_an_empty_scorecard_has_no_estimates():
    scorecard = Scorecard()
    assert scorecard.skill == 0
    assert (
        scorecard.skill_margin is scorecard.best_share is scorecard.given_up_per_100_margin is None
    )


def test_a_forced_move_costs_but_is_not_a_decision():
    scorecard = build_scorecard([create_grade(1, 3, forced=True), create_grade(2, 0)])
    assert (scorecard.given_up, scorecard.best_share) == (3, 1)


def test_intervals_have_95_percent_coverage_with_rounds_correlated_by_shoe():
    rng, covered_count = random.Random(4), 0
    for _ in range(1000):
        batched_sum = BatchedSum()
        for shoe in range(12):
            shoe_effect = rng.gauss()
            for _ in range(rng.randint(4, 6)):
                batched_sum.add(shoe_effect + rng.gauss(), batch=shoe)
        covered_count += abs(batched_sum.total) <= batched_sum.margin
    assert 930 <= covered_count <= 970
