"""Edge cases of the rules. A stacked shoe lists: seats, hole card, seats, up card, draws."""

import random

import msgspec
import pytest
from msgspec.structs import replace

from dealer import Rules
from dealer.game.cards import DECK
from dealer.game.hand import compute_total
from dealer.game.moves import IllegalMoveError, Move
from dealer.game.review import iter_decisions
from dealer.game.rules import TableLimits
from dealer.game.shuffle import create_shuffle
from dealer.game.table import Table, create_initial_checkpoint
from dealer.game.view import create_view
from tests.support import create_stacked_table, play_moves

NAMES = ("ann", "bob", "cy", "di")
VEGAS = Rules.preset("vegas")


def get_net(table):
    return table.last_round.players[0].net


def test_aces_count_one_or_eleven_as_fits():
    assert compute_total([5, 1, 1, 5]) == (12, False)
    assert compute_total([1, 1, 1, 6]) == (19, True)


@pytest.mark.parametrize(
    ("shoe", "rules", "moves", "expected_net"),
    [
        pytest.param("A 9 K 8", "challenge", (5, "stand"), 7.5, id="a natural pays 3:2"),
        pytest.param("A 9 K 8", Rules(blackjack_pays="6:5"), (7, "stand"), 8.4, id="6:5 is exact"),
        pytest.param("A 9 K 8", Rules(blackjack_pays="1:1"), (7, "stand"), 7, id="even money"),
        pytest.param("T 9 6 8", "challenge", (5, "surrender"), -2.5, id="surrender costs half"),
        pytest.param(
            "5 A 6 K T", "challenge", (10, "hit", "stand"), -10, id="21 loses to a natural"
        ),
        pytest.param("A A K Q", "challenge", (10, "stand"), 0, id="two naturals push"),
        pytest.param("A A K Q", "vegas", (10,), 0, id="two naturals push at the peek"),
        pytest.param(
            "5 A 6 K 9", "challenge", (10, "double"), -20, id="a natural takes the double"
        ),
        pytest.param("T A 6 K", "challenge", (10, "surrender"), -5, id="a natural takes half"),
        pytest.param("T A 6 K", "vegas-h17", (10,), -10, id="late surrender comes too late"),
        pytest.param("A 9 A 9 K Q", "vegas", (10, "split"), 20, id="a split ace and ten pays 1:1"),
        pytest.param("T K 9 A", "vegas", (10, "insure"), 0, id="insurance makes up for a natural"),
        pytest.param("T 7 9 A", "vegas", (5, "insure", "stand"), 2.5, id="lost insurance is half"),
        pytest.param("T 6 8 A 4", "challenge", (10, "stand"), -10, id="the dealer hits soft 17"),
        pytest.param("T 6 8 A 4", "vegas", (10, "decline", "stand"), 10, id="or stands on it"),
        pytest.param("A 9 K 8 5", "challenge", (10, "hit", "stand"), -10, id="a natural may hit"),
        pytest.param("T 6 6 T K", "challenge", (10, "hit"), -10, id="a bust loses at once"),
    ],
)
def test_round_payout(shoe, rules, moves, expected_net):
    table = play_moves(create_stacked_table(shoe, rules), *moves)
    assert (get_net(table), table.seats[0].chips) == (expected_net, 1000 + expected_net)


def test_a_natural_beats_the_dealers_drawn_21():
    table = play_moves(
        create_stacked_table("A T 6 K 9 5 T", names=NAMES[:2]), 10, 10, "stand", "stand"
    )
    assert len(table.last_round.dealer) == 3
    assert [player.net for player in table.last_round.players] == [15, -10]


@pytest.mark.parametrize(
    ("shoe", "move"), [("A 2 K 3", "stand"), ("T 2 6 3", "surrender"), ("T 2 6 3 K", "hit")]
)
def test_the_dealer_reveals_the_hole_card_but_draws_only_against_a_live_hand(shoe, move):
    table = play_moves(create_stacked_table(shoe), 10, move)
    assert [card[0] for card in table.last_round.dealer] == ["3", "2"]
    assert table.shoe.revealed[-1][0] == "2"


@pytest.mark.parametrize(("wager", "expected_stake"), [(1000, 1000), (700, 1000), (300, 600)])
def test_a_double_stakes_no_more_than_the_player_owns(wager, expected_stake):
    table = play_moves(create_stacked_table("5 T 6 T 2"), wager, "double")
    assert table.seats[0].chips == 1000 - expected_stake


def test_a_split_and_insurance_need_full_cover():
    table = play_moves(create_stacked_table("8 7 8 A", "vegas"), 700)
    assert table.legal == ("hit", "stand", "double")
    with pytest.raises(IllegalMoveError, match="chips for a second wager"):
        play_moves(table, "split")


def test_unlike_tens_split_to_four_hands_and_no_further():
    table = play_moves(
        create_stacked_table("K 9 Q 8 J T K", "vegas"), 10, "split", "split", "split"
    )
    assert len(table.actor.hands) == 4
    with pytest.raises(IllegalMoveError, match="4 hands at most"):
        play_moves(table, "split")


def test_split_aces_get_one_card_and_do_not_split_again():
    table = play_moves(create_stacked_table("A 9 A 9 A 5", "vegas"), 10, "split")
    assert [len(hand.cards) for hand in table.last_round.players[0].hands] == [2, 2]


def test_resplit_aces_split_or_stand_until_max_hands():
    rules = replace(VEGAS, resplit_aces=True, max_hands=3)
    table = play_moves(create_stacked_table("A 9 A 9 A A 5 6", rules), 10, "split")
    assert table.legal == ("stand", "split")
    with pytest.raises(IllegalMoveError, match="cannot hit after splitting aces"):
        play_moves(table, "hit")
    (player,) = play_moves(table, "split").last_round.players
    assert [hand.total for hand in player.hands] == [12, 16, 17]


def test_resplit_aces_that_cannot_be_covered_stand_by_a_step_that_replays():
    rules = replace(VEGAS, resplit_aces=True)
    record = play_moves(
        create_stacked_table("A 9 A 9 A 5", rules, chips=25), 10, "split"
    ).last_round
    _, decision = iter_decisions(rules, record)
    assert (decision.action, decision.forced, decision.legal) == ("stand", True, ("stand", "split"))


@pytest.mark.parametrize(("double_on", "expected"), [("9-11", {9, 10, 11}), ("10-11", {10, 11})])
def test_restricted_doubles_are_on_hard_totals_only(double_on, expected):
    rules = replace(VEGAS, double_on=double_on)
    tables = [
        play_moves(create_stacked_table(f"{first} 9 {second} 9", rules), 10)
        for first in "A5"
        for second in "23456789"
    ]
    totals = {table.actor.hands[0].total for table in tables if "double" in table.legal}
    assert totals == expected
    with pytest.raises(IllegalMoveError, match=f"only on hard {double_on}"):
        play_moves(tables[0], "double")


def test_a_split_hand_may_not_surrender_and_doubles_only_if_the_rules_say():
    rules = Rules.preset("vegas-h17")
    assert play_moves(create_stacked_table("8 9 8 9 3", rules), 10, "split").legal == (
        "hit",
        "stand",
        "double",
    )
    no_double_after_split = replace(rules, double_after_split=False)
    assert play_moves(
        create_stacked_table("8 9 8 9 3", no_double_after_split), 10, "split"
    ).legal == (
        "hit",
        "stand",
    )


def test_an_idle_players_wager_is_still_settled():
    table = play_moves(create_stacked_table("T T 6 9"), 1000)
    table.miss_turn(table.actor)
    assert (table.seats[0].chips, table.seats[0].out, table.phase) == (0, "idle", "over")


def test_a_player_removed_after_wagering_is_dealt_in_and_settled():
    table = play_moves(create_stacked_table("T T T 6 9 8", names=NAMES[:2]), 100)
    table.remove_seat(table.seats[0], "removed")
    assert table.seats[0].out is None
    play_moves(table, 5, "stand")
    assert (table.seats[0].chips, table.seats[0].out) == (900, "removed")


def test_only_the_idle_seat_is_removed():
    table = create_stacked_table("", names=NAMES)
    table.miss_turn(table.actor)
    assert [seat.out for seat in table.seats] == ["idle", None, None, None]
    assert table.actor.name == "bob"


def test_when_the_last_seat_idles_while_wagering_the_rest_are_dealt():
    table = play_moves(create_stacked_table("", names=NAMES), 5, 5, 5)
    table.miss_turn(table.actor)
    assert [len(seat.hands) for seat in table.seats] == [1, 1, 1, 0]
    assert (table.phase, table.actor.name) == ("play", "ann")


def test_when_the_last_seat_idles_while_playing_the_round_settles():
    table = play_moves(create_stacked_table("", names=NAMES), 5, 5, 5, 5, "stand", "stand", "stand")
    table.miss_turn(table.actor)
    assert (table.finished_round_count, table.seats[3].out, table.actor.name) == (1, "idle", "bob")


def test_a_timeout_below_the_strike_limit_plays_the_default_move():
    table = create_stacked_table("T 7 9 A", "vegas", strikes=4)
    table.miss_turn(table.actor)
    assert (table.finished_round_count, table.last_round.cards) == (1, ())
    play_moves(table, 10)
    table.miss_turn(table.actor)
    table.miss_turn(table.actor)
    assert (get_net(table), table.seats[0].strikes, table.seats[0].out) == (10, 3, None)
    table.miss_turn(table.actor)
    assert table.seats[0].out == "idle"


def test_broke_alone_in_the_first_round_ends_the_table():
    table = play_moves(create_stacked_table("T T 6 9"), 998, "stand")
    assert (table.seats[0].out, table.phase, table.actor) == ("broke", "over", None)


def test_a_broke_player_is_absent_from_the_next_round():
    table = play_moves(
        create_stacked_table("T T T 6 K 9", names=NAMES[:2]), 1000, 5, "stand", "stand"
    )
    view = create_view(table, table.actor)
    assert (table.actor.name, view.legal, view.others, view.dealer) == ("bob", ("wager",), (), ())


def test_the_first_seat_moves_on_to_the_next_player_still_in():
    table = create_stacked_table("", names=NAMES)
    table.remove_seat(table.seats[1], "removed")
    first_actors = []
    for _ in range(4):
        first_actors.append(table.actor.name)
        play_moves(table, 5, 5, 5, "stand", "stand", "stand")
    assert first_actors == ["ann", "cy", "di", "ann"]


@pytest.mark.parametrize(("dealt", "shoe"), [(28, 0), (29, 1)])
def test_the_shoe_is_shuffled_before_the_next_wager_once_under_20_cards_are_left(dealt, shoe):
    checkpoint = replace(
        create_initial_checkpoint(TableLimits(), ["ann"]),
        revealed=" ".join(create_shuffle("s")(0, DECK)[:dealt]),
    )
    table = play_moves(
        Table(Rules(), TableLimits(), create_shuffle("s"), checkpoint), 5, "surrender"
    )
    assert create_view(table, table.actor).shoe.number == shoe


@pytest.mark.parametrize("seed", range(30))
def test_an_exhausted_shoe_is_refilled_from_the_discards(seed):
    shuffle = create_shuffle(str(seed))
    checkpoint = replace(
        create_initial_checkpoint(TableLimits(), "abcdefg"),
        revealed=" ".join(shuffle(0, DECK)[:31]),
    )
    table = play_moves(Table(Rules(), TableLimits(), shuffle, checkpoint), *[5] * 7)
    while not table.finished_round_count:
        face_up = [card for seat in table.seats for card in seat.hands[0].cards] + [*table.dealer]
        if table.shoe.number == 1:
            assert sorted(table.shoe.revealed) == sorted(face_up)
        play_moves(table, "hit")
    cards = table.last_round.cards
    assert len(set(cards)) == len(cards) > 21
    assert (table.shoe.number, sum(table.shoe.unseen)) == (2, 52)


def test_one_deck_serves_seven_seats_who_split_and_hit_whenever_they_can():
    rules = replace(VEGAS, decks=1, stand_on_21=False)
    tens = "T T T T J J J 2 J Q Q Q Q K K 3 K K"
    table = create_stacked_table(tens, rules, names="abcdefg", chips=10**6, rounds=300)
    while table.actor:
        move = next(
            action for action in ("split", "hit", "decline", "wager") if action in table.legal
        )
        play_moves(table, 5 if move == "wager" else move)
        assert sum(len(seat.hands) for seat in table.seats) <= 10
        assert len(set(table.shoe.drawn)) == len(table.shoe.drawn)
    assert table.finished_round_count == 300


def test_the_same_seed_gives_the_same_shoes_whatever_the_bots_do():
    def deal_shoes(choose_action):
        table = Table.create(Rules(), TableLimits(rounds=60), create_shuffle("same"), ["ann"])
        dealt = {}
        while table.actor:
            played = table.finished_round_count
            play_moves(table, 5 if table.phase == "wager" else choose_action(table.legal))
            if table.finished_round_count > played:
                dealt.setdefault(table.last_round.shoe, []).extend(table.last_round.cards)
        return [dealt[number][:33] for number in range(5)]

    assert deal_shoes(lambda legal: "stand") == deal_shoes(random.choice)


@pytest.mark.parametrize("rules", ["challenge", "vegas-h17"])
def test_views_do_not_depend_on_hidden_cards(rules):
    def collect_views(shoe):
        table = play_moves(create_stacked_table(shoe, rules, names=NAMES[:2]), 5, 5)
        encoded_views = []
        while not table.finished_round_count:
            encoded_views += [msgspec.json.encode(create_view(table, seat)) for seat in table.seats]
            play_moves(table, "decline" if "decline" in table.legal else "stand")
        return encoded_views

    assert collect_views("T 9 2 6 7 A 3 4") == collect_views("T 9 8 6 7 A K Q")


@pytest.mark.parametrize("amount", [4, 1001, 7.5, "10", None, True, -5])
def test_an_invalid_wager_is_rejected(amount):
    table = create_stacked_table("")
    with pytest.raises(IllegalMoveError):
        table.play_move(table.actor, Move.wager(amount))
    assert table.steps == []


def test_ending_in_mid_round_leaves_wagers_with_their_owners():
    table = play_moves(create_stacked_table("T T 6 9"), 500)
    table.close()
    view = create_view(table, table.seats[0])
    assert (view.status, view.chips, view.hands) == ("finished", 1000, ())
