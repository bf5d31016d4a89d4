"""Manual rebuys, and the automatic ones of `TableLimits.rebuy`."""

import msgspec
import pytest

from dealer import Rules
from dealer.game.moves import IllegalMoveError
from dealer.game.records import Checkpoint, Step
from dealer.game.review import iter_decisions, replay_round
from dealer.game.table import Table
from dealer.odds.grading import grade_round
from tests.support import create_stacked_shuffle, create_stacked_table, play_moves

LOSING_DEAL = "T T 6 9"


def lose_round(wager, **limits):
    return play_moves(create_stacked_table(LOSING_DEAL, **limits), wager, "stand")


def test_a_manual_rebuy_adds_a_stack_and_resumes_with_the_same_shoe():
    table = lose_round(10, chips=12)
    (seat,), unseen = table.seats, list(table.shoe.unseen)
    assert (seat.out, table.phase) == ("broke", "over")
    table.rebuy(seat)
    assert (seat.out, seat.chips, seat.rebuys) == (None, 14, 1)
    assert (table.actor, table.round, table.legal) == (seat, 2, ("wager",))
    assert table.shoe.unseen == unseen


def test_a_manual_rebuy_needs_a_broke_player_and_an_idle_table():
    in_play = create_stacked_table("T T T 6 K 9", names=("ann", "bob"), chips=10)
    play_moves(in_play, 10, 5, "stand", "stand")
    assert in_play.seats[0].out == "broke"
    for table in (in_play, lose_round(5, rounds=1)):
        checkpoint = table.create_checkpoint()
        with pytest.raises(IllegalMoveError) as caught:
            table.rebuy(table.seats[0])
        assert caught.value.code == "wrong_phase"
        assert table.create_checkpoint() == checkpoint


def test_an_automatic_rebuy_is_a_forced_step_after_settlement():
    table = lose_round(10, chips=12, rebuy="broke")
    (seat,), (result,) = table.seats, table.last_round.players
    assert table.last_round.steps[-1] == Step("ann", "rebuy", 12, forced=True)
    assert (result.chips, result.net, result.out) == (2, -10, None)
    assert (seat.chips, seat.rebuys, table.actor) == (14, 1, seat)


@pytest.mark.parametrize(
    ("policy", "wager", "expected_chips", "expected_rebuys"),
    [
        ("never", 40, 0, 0),
        ("broke", 35, 5, 0),
        ("broke", 36, 44, 1),
        ("short", 35, 5, 0),
        ("short", 36, 44, 1),
    ],
)
def test_without_a_maximum_wager_the_threshold_is_the_minimum_wager(
    policy, wager, expected_chips, expected_rebuys
):
    (seat,) = lose_round(wager, chips=40, rebuy=policy).seats
    assert (seat.chips, seat.rebuys) == (expected_chips, expected_rebuys)


@pytest.mark.parametrize(("wager", "expected_chips"), [(10, 40), (11, 89)])
def test_short_rebuys_once_the_maximum_wager_cannot_be_doubled(wager, expected_chips):
    (seat,) = lose_round(wager, chips=50, max_wager=20, rebuy="short").seats
    assert seat.chips == expected_chips


@pytest.mark.parametrize(("rules", "expected_chips"), [("challenge", 200), ("vegas", 850)])
def test_short_adds_the_fewest_stacks_before_the_first_round(rules, expected_chips):
    table = create_stacked_table("", rules, chips=50, max_wager=100, rebuy="short")
    (seat,) = table.seats
    assert (seat.chips, seat.rebuys) == (expected_chips, expected_chips // 50 - 1)
    checkpoint = table.create_checkpoint()
    restored = Table(table.rules, table.limits, create_stacked_shuffle(""), checkpoint)
    assert restored.create_checkpoint() == checkpoint


def test_a_player_who_leaves_gets_no_rebuy():
    table = play_moves(create_stacked_table(LOSING_DEAL, chips=10, rebuy="broke"), 10)
    table.miss_turn(table.actor)
    assert (table.seats[0].out, table.seats[0].chips, table.seats[0].rebuys) == ("idle", 0, 0)


def test_replaying_the_chosen_steps_repeats_the_rebuy():
    record = lose_round(10, chips=10, rebuy="broke").last_round
    table = create_stacked_table(LOSING_DEAL, chips=10, rebuy="broke")
    *chosen_steps, rebuy_step = record.steps
    for step in chosen_steps:
        table.replay_step(step)
    assert table.last_round == record
    with pytest.raises(IllegalMoveError, match="forced step"):
        table.replay_step(rebuy_step)
    assert table.seats[0].rebuys == 1


def test_a_rebuy_does_not_change_the_rounds_decisions_or_grade():
    record, rules = lose_round(10, chips=12, rebuy="broke").last_round, Rules()
    assert [index for index, _ in replay_round(rules, record)] == [0, 1]
    (decision,) = iter_decisions(rules, record)
    assert (decision.action, decision.available_tenths) == ("stand", 20)
    assert grade_round(rules, record) == grade_round(rules, lose_round(10, chips=12).last_round)


def test_a_checkpoint_keeps_the_rebuy_count():
    table = lose_round(10, chips=10, rebuy="broke")
    encoded = msgspec.json.encode(table.create_checkpoint())
    checkpoint = msgspec.json.decode(encoded, type=Checkpoint)
    (seat,) = Table(table.rules, table.limits, create_stacked_shuffle(""), checkpoint).seats
    assert (seat.chips, seat.rebuys) == (10, 1)
