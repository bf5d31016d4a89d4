import pytest
from msgspec.structs import replace

from dealer import Rules
from dealer.game.cards import DECK, VALUE, get_full_counts
from dealer.game.moves import Move
from dealer.game.rules import TableLimits
from dealer.game.table import Table, create_initial_checkpoint
from dealer.odds import best_move, edge, price
from dealer.odds.grading import grade_round
from harness.flat_betting import play_tournament
from tests.support import create_stacked_table, play_moves

CHALLENGE = Rules()
PEEK = replace(Rules.preset("vegas-h17"), decks=1, max_hands=2)
NO_PEEK = replace(PEEK, peek=False, surrender="early", stand_on_21=False, blackjack_pays="6:5")


def grade_last_round(table):
    return grade_round(table.rules, table.last_round)


def test_skill_is_the_edge_less_what_was_given_up():
    (grade,) = grade_last_round(play_moves(create_stacked_table("T 9 6 T 2"), 10, "hit", "stand"))
    values = price(CHALLENGE, [10, 6], 10)
    mistake, correct = grade.marks
    assert (mistake.step, mistake.situation, mistake.best) == (1, "hard 16 v 10", "surrender")
    assert mistake.given_up == pytest.approx(10 * (-0.5 - values["hit"]))
    assert (correct.situation, correct.best, correct.given_up) == ("hard 18 v 10", "stand", 0)
    assert grade.skill == pytest.approx(10 * edge(CHALLENGE) - mistake.given_up)
    assert grade.skill + grade.luck == pytest.approx(-10)


def test_a_double_for_less_gives_up_the_part_that_is_not_covered():
    (grade,) = grade_last_round(play_moves(create_stacked_table("6 T 5 6", chips=14), 10, "double"))
    (mark,) = grade.marks
    assert (mark.best, mark.uncovered) == ("double", True)
    assert mark.given_up == pytest.approx(6 * mark.values["double"] / 2)


def test_a_stand_made_for_an_idle_player_is_charged_to_them():
    table = play_moves(create_stacked_table("2 T 3 9"), 10)
    table.miss_turn(table.actor)
    (mark,) = grade_last_round(table)[0].marks
    assert (mark.forced, mark.action, mark.best) == (True, "stand", "hit")
    assert mark.given_up > 1


def test_a_round_sat_out_has_no_grade():
    table = create_stacked_table("", strikes=3)
    table.miss_turn(table.actor)
    assert grade_last_round(table) == []


def create_table_with_shoe(rules, limits, names, shoe, top_values):
    """A table whose shoe holds just the values in `shoe`, and starts with those in `top_values`."""
    order = list(shoe)
    for value in top_values:
        order.remove(value)
    discards = [
        value
        for value, copies in enumerate(get_full_counts(rules.decks), 1)
        for _ in range(copies - shoe.count(value))
    ]
    cards = [DECK[value - 1] for value in (*discards, *top_values, *order)]
    checkpoint = replace(
        create_initial_checkpoint(limits, names), revealed=" ".join(cards[: len(discards)])
    )
    return Table(
        rules, limits, lambda number, pack: cards if number == 0 else list(pack), checkpoint
    )


def enumerate_rounds(rules, limits, bots, shoe, top_values=(), chance=1.0):
    """Each way that a round can go from this shoe, with its chance."""
    table = create_table_with_shoe(rules, limits, bots, shoe, top_values)
    while table.actor:
        is_wager_phase = table.phase == "wager"
        table.play_move(
            table.actor, Move.wager(10) if is_wager_phase else Move(bots[table.actor.name](table))
        )
    dealt = [VALUE[card] for card in table.last_round.cards]
    for index in range(len(top_values), len(dealt)):
        remaining = {value: shoe.count(value) - dealt[:index].count(value) for value in shoe}
        chance /= sum(remaining.values())
        for value, copies in remaining.items():
            if copies and value != dealt[index]:
                other = (*dealt[:index], value)
                yield from enumerate_rounds(rules, limits, bots, shoe, other, chance * copies)
        chance *= remaining[dealt[index]]
    yield chance, table.last_round


def get_hand_values(table):
    return [VALUE[card] for card in table.actor.hands[table.actor.active].cards]


def choose_best_move(table):
    if "insure" in table.legal:
        return "insure" if 3 * table.shoe.unseen[9] > sum(table.shoe.unseen) else "decline"
    seat, up = table.actor, VALUE[table.dealer[0]]
    waiting = len(seat.hands) - seat.active - 1
    options = {"hands": len(seat.hands), "waiting": waiting, "legal": table.legal}
    return best_move(price(table.rules, get_hand_values(table), up, table.shoe.unseen, **options))


def choose_stand(table):
    return "stand" if "stand" in table.legal else "decline"


def choose_aggressive_move(table):
    for action in ("insure", "split", "double"):
        if action in table.legal and (action != "double" or sum(get_hand_values(table)) < 14):
            return action
    return "hit" if sum(get_hand_values(table)) < 17 else "stand"


@pytest.mark.parametrize(
    "rules",
    [CHALLENGE, PEEK, NO_PEEK, replace(PEEK, double_on="10-11")],
    ids=["challenge", "peek", "none", "restricted doubles"],
)
@pytest.mark.parametrize(
    ("bot", "chips"),
    [
        (choose_best_move, 1000),
        (choose_stand, 1000),
        (choose_aggressive_move, 1000),
        (choose_best_move, 10),
        (choose_aggressive_move, 24),
    ],
)
def test_luck_over_every_possible_deal_is_exactly_zero(rules, bot, chips):
    shoe = [1] * 2 + [6] * 4 + [10] * 12
    rounds = list(enumerate_rounds(rules, TableLimits(chips=chips, rounds=1), {"ann": bot}, shoe))
    assert sum(chance for chance, _ in rounds) == pytest.approx(1)
    luck = sum(chance * grade_round(rules, record)[0].luck for chance, record in rounds)
    assert luck == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("chips", [1000, 24])
def test_luck_is_zero_when_aces_split_again(chips):
    rules, shoe = replace(PEEK, max_hands=3, resplit_aces=True), [1] * 4 + [10] * 14
    limits = TableLimits(chips=chips, rounds=1)
    rounds = enumerate_rounds(rules, limits, {"ann": choose_best_move}, shoe)
    luck = sum(chance * grade_round(rules, record)[0].luck for chance, record in rounds)
    assert luck == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("rules", [CHALLENGE, replace(PEEK, max_hands=1)])
def test_seeing_another_seats_cards_is_skill_and_not_luck(rules):
    shoe, bots = (
        [1] * 2 + [4] * 4 + [9] * 4 + [10] * 6,
        {"ann": choose_stand, "bob": choose_best_move},
    )
    luck, seen = dict.fromkeys(bots, 0), 0
    for chance, record in enumerate_rounds(rules, TableLimits(rounds=1), bots, shoe):
        for grade in grade_round(rules, record):
            luck[grade.name] += chance * grade.luck
            seen += chance * grade.seen
    assert luck == pytest.approx({"ann": 0, "bob": 0}, abs=1e-9)
    assert seen > 0.001


def test_skill_puts_four_bots_in_their_true_order():
    skills = [scorecard.skill for scorecard in play_tournament("1").values()]
    assert skills == sorted(skills, reverse=True)


def test_a_decision_goes_ungraded_when_the_shoe_is_about_to_run_out():
    table = create_table_with_shoe(CHALLENGE, TableLimits(), ["ann"], [2, 9, 3, 10, 4, 10, 10], ())
    (grade,) = grade_last_round(play_moves(table, 10, "hit", "stand"))
    assert ([mark.action for mark in grade.marks], grade.ungraded) == (["hit"], 1)


def test_a_round_that_refills_the_shoe_is_graded_from_a_fresh_shoes_edge():
    table = create_table_with_shoe(CHALLENGE, TableLimits(), ["ann", "bob"], [10, 10, 9], ())
    grades = grade_last_round(play_moves(table, 10, 10, "stand", "stand"))
    assert [(grade.edge, len(grade.marks)) for grade in grades] == [(edge(CHALLENGE), 1)] * 2
