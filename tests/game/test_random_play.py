"""Random legal and illegal moves, timeouts and removals, under random rules."""

from collections import Counter
from fractions import Fraction

import msgspec
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from dealer import Rules
from dealer.game.cards import DECK, VALUE
from dealer.game.moves import ACTIONS, IllegalMoveError, Move
from dealer.game.review import iter_decisions
from dealer.game.rules import TableLimits
from dealer.game.shuffle import create_shuffle
from dealer.game.table import Table
from dealer.game.view import create_view


@st.composite
def generate_rules(draw):
    peek = draw(st.booleans())
    boolean_fields = ("hit_soft_17", "double_after_split", "insurance", "stand_on_21")
    return Rules(
        decks=draw(st.sampled_from([1, 1, 2, 8])),
        peek=peek,
        surrender=draw(st.sampled_from(["none", "late" if peek else "early"])),
        max_hands=draw(st.integers(1, 4)),
        blackjack_pays=draw(st.sampled_from(["3:2", "6:5", "1:1"])),
        double_on=draw(st.sampled_from(["any", "9-11", "10-11"])),
        resplit_aces=draw(st.booleans()),
        penetration=draw(st.sampled_from([0.05, 0.6, 0.9, 1])),
        **{name: draw(st.booleans()) for name in boolean_fields},
    )


def compute_best_total(cards):
    hard_total = sum(VALUE[card] for card in cards)
    return (
        hard_total + 10
        if hard_total <= 11 and any(card[0] == "A" for card in cards)
        else hard_total
    )


def compute_expected_payout(rules, record, player):
    """A reference implementation that shares no code with the engine."""
    actions = [step.action for step in record.steps if step.name == player.name]
    dealer = compute_best_total(record.dealer)
    dealer_natural = dealer == 21 and len(record.dealer) == 2
    payout = Fraction(player.wager, 2) * (2 if dealer_natural else -1) * ("insure" in actions)
    for hand in player.hands:
        total = compute_best_total(hand.cards)
        natural = total == 21 and len(hand.cards) == 2 and "split" not in actions
        if "surrender" in actions:
            rate = Fraction(-1, 2)
        elif natural and not dealer_natural:
            rate = Fraction(rules.blackjack_pays.replace(":", "/"))
        elif total > 21 or (dealer_natural and not natural):
            rate = -1
        else:
            assert dealer >= 17
            rate = 1 if dealer > 21 else (total > dealer) - (total < dealer)
        payout += rate * hand.wager
    return payout


def encode_public_state(table):
    views = [create_view(table, seat) for seat in table.seats]
    return msgspec.json.encode([views, table.shoe.revealed, table.steps])


class TableStateMachine(RuleBasedStateMachine):
    @initialize(
        rules=generate_rules(),
        seats=st.integers(1, 7),
        chips=st.sampled_from([12, 60, 1000]),
        strikes=st.sampled_from([1, 3, 50]),
        max_wager=st.sampled_from([None, 9]),
        seed=st.integers(0, 10**6),
    )
    def create_table(self, rules, seats, seed, **limits):
        self.shuffle = create_shuffle(str(seed))
        self.table = Table.create(
            rules, TableLimits(rounds=40, **limits), self.shuffle, "abcdefg"[:seats]
        )
        self.chips = {seat.name: Fraction(limits["chips"]) for seat in self.table.seats}
        self.checkpoint = self.table.create_checkpoint()

    @precondition(lambda self: self.table.actor)
    @rule(rng=st.randoms(use_true_random=True), move_count=st.integers(1, 25))
    def play_legal_moves(self, rng, move_count):
        table = self.table
        for _ in range(move_count):
            if not (seat := table.actor):
                return
            action = "split" if "split" in table.legal else rng.choice(table.legal)
            amount = min(rng.choice([5, 5, 7, 9, 9, 30, 10**6]), table.get_max_wager(seat))
            table.play_move(seat, Move(action, amount if action == "wager" else None))
            self.assert_invariants()

    @rule(
        seat_index=st.integers(0, 6),
        action=st.sampled_from(ACTIONS),
        amount=st.sampled_from([0, 10**9]),
    )
    def try_illegal_move(self, seat_index, action, amount):
        table = self.table
        for seat in filter(None, [table.seats[seat_index % len(table.seats)], table.actor]):
            if seat is not table.actor or action not in table.legal or action == "wager":
                before = encode_public_state(table)
                with pytest.raises(IllegalMoveError):
                    table.play_move(seat, Move(action, amount))
                assert encode_public_state(table) == before

    @precondition(lambda self: self.table.actor)
    @rule()
    def miss_turn(self):
        self.table.miss_turn(self.table.actor)

    @precondition(lambda self: self.table.actor and self.table.finished_round_count > 2)
    @rule(seat_index=st.integers(0, 6))
    def remove_seat(self, seat_index):
        seat = self.table.seats[seat_index % len(self.table.seats)]
        if not (seat.out or seat.leaving):
            self.table.remove_seat(seat, "removed")

    @rule()
    def restore_from_checkpoint(self):
        original_table = self.table
        self.table = Table(
            original_table.rules, original_table.limits, self.shuffle, self.checkpoint
        )
        for step in original_table.steps:
            if not step.forced:
                self.table.replay_step(step)
        assert encode_public_state(self.table) == encode_public_state(original_table)

    @invariant()
    def assert_invariants(self):
        if self.table.finished_round_count > self.checkpoint.played:
            self.check_round(self.table.last_round)
            self.checkpoint = self.table.create_checkpoint()
        self.check_cards()
        table = self.table
        for seat in table.seats:
            assert Fraction(seat.tenths, 10) == self.chips[seat.name]
            assert seat.available_tenths >= 0
        active_seats = [seat for seat in table.seats if not seat.out]
        if active_seats and table.finished_round_count < table.limits.rounds:
            assert table.actor in active_seats and table.legal and not table.actor.leaving
        else:
            assert table.phase == "over"

    def check_cards(self):
        table, full_shoe = self.table, Counter(DECK * self.table.rules.decks)
        hands = [hand for seat in table.seats for hand in seat.hands]
        face_up = Counter(card for hand in hands for card in hand.cards) + Counter(table.dealer)
        assert face_up <= Counter(table.shoe.revealed) <= full_shoe
        assert Counter(table.shoe.drawn) <= full_shoe
        assert len(table.shoe.drawn) == face_up.total() + len(table.dealer)
        unseen = Counter(
            VALUE[card] for card in (full_shoe - Counter(table.shoe.revealed)).elements()
        )
        assert table.shoe.unseen == [unseen[value] for value in range(1, 11)]

    def check_round(self, record):
        rules = self.table.rules
        player_cards = [
            card for player in record.players for hand in player.hands for card in hand.cards
        ]
        assert sorted(record.cards) == sorted([*player_cards, *record.dealer])
        assert Counter(record.cards) <= Counter(DECK * rules.decks)
        for player in record.players:
            self.chips[player.name] += compute_expected_payout(rules, record, player)
        decisions = list(iter_decisions(rules, record))
        for decision in decisions:
            total = compute_best_total(decision.cards)
            if "double" in decision.legal and rules.double_on != "any":
                assert int(rules.double_on.split("-")[0]) <= total <= 11
            if decision.hand_count > 1 and decision.cards[0][0] == "A":
                assert rules.resplit_aces and (total, decision.legal) == (12, ("stand", "split"))
        choices = [step for step in record.steps if step.action in ACTIONS[1:]]
        assert [decision.action for decision in decisions] == [step.action for step in choices]
        assert all(decision.available_tenths >= 0 <= min(decision.unseen) for decision in decisions)


TestTableStateMachine = TableStateMachine.TestCase
TestTableStateMachine.settings = settings(max_examples=120, stateful_step_count=40)
