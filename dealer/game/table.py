"""The table's state machine: wagers, deal, insurance, hands and settlement."""

from collections.abc import Iterable
from typing import Literal

from dealer.game.cards import VALUE, Card
from dealer.game.hand import Hand, add_card, get_payouts, is_hand_over, should_dealer_hit
from dealer.game.money import INSURANCE_COST, TENTHS_PER_CHIP
from dealer.game.moves import (
    HAND_ACTIONS,
    Action,
    HandContext,
    IllegalMoveError,
    Move,
    get_legal_actions,
    is_double_total,
    is_one_card_split,
    validate_action,
)
from dealer.game.records import Checkpoint, ExitReason, Round, SeatCheckpoint, Step
from dealer.game.rules import Rules, TableLimits
from dealer.game.seat import Seat
from dealer.game.shoe import Shoe
from dealer.game.shuffle import Shuffle

Phase = Literal["wager", "insurance", "play", "over"]

MAX_HANDS_PER_DECK = 10
"""A deck has 340 pips, a hand takes 31 at most and the dealer 26, so the cards always suffice."""


def create_initial_checkpoint(limits: TableLimits, names: Iterable[str]) -> Checkpoint:
    """Return the state of a table before its first round."""
    seats = tuple(
        SeatCheckpoint(name, limits.chips * TENTHS_PER_CHIP, 0, 1, 0, None, None) for name in names
    )
    return Checkpoint(played=0, first=0, shoe=0, revealed="", up_card=None, seats=seats)


def _compute_rebuy_threshold(rules: Rules, limits: TableLimits) -> int:
    """Return the tenths below which `limits.rebuy` tops a stack up."""
    if limits.rebuy == "never":
        return 0
    if limits.rebuy == "broke" or limits.max_wager is None:
        return limits.min_wager * TENTHS_PER_CHIP
    wager_count = max(2, rules.max_hands * (2 if rules.double_after_split else 1))
    return limits.max_wager * (wager_count * TENTHS_PER_CHIP + rules.insurance * INSURANCE_COST)


class Table:
    """Waits for `actor` to make one of the `legal` moves, until `phase` is `over`.

    Args:
        checkpoint: The state to resume from. `Table.create` starts a new table.
    """

    def __init__(
        self, rules: Rules, limits: TableLimits, shuffle: Shuffle, checkpoint: Checkpoint
    ) -> None:
        self.rules = rules
        self.limits = limits
        self.shoe = Shoe(rules, shuffle, checkpoint.shoe, checkpoint.revealed.split())
        self.seats = [Seat(seat_checkpoint) for seat_checkpoint in checkpoint.seats]
        self.finished_round_count = checkpoint.played
        """How many rounds are finished."""
        self.up_card = checkpoint.up_card
        """The latest deal's, even between rounds."""
        self.dealer: tuple[Card, ...] = ()
        """The dealer's face-up cards."""
        self.last_round: Round | None = None
        self.phase: Phase = "over"
        self.actor: Seat | None = None
        self.legal: tuple[Action, ...] = ()
        self._first_seat_index = checkpoint.first
        self._hole_card: Card = ""
        self._payouts = get_payouts(rules)
        self._rebuy_threshold = _compute_rebuy_threshold(rules, limits)
        if not self.finished_round_count:
            for seat in self.seats:
                self._apply_rebuy_policy(seat)
        self._begin_round()

    @classmethod
    def create(
        cls, rules: Rules, limits: TableLimits, shuffle: Shuffle, names: Iterable[str]
    ) -> Table:
        return cls(rules, limits, shuffle, create_initial_checkpoint(limits, names))

    def create_checkpoint(self) -> Checkpoint:
        """Return the state to resume from. Valid only between rounds, when `steps` is empty."""
        revealed = " ".join(self.shoe.revealed)
        seats = tuple([seat.create_checkpoint() for seat in self.seats])
        return Checkpoint(
            self.finished_round_count,
            self._first_seat_index,
            self.shoe.number,
            revealed,
            self.up_card,
            seats,
        )

    @property
    def round(self) -> int:
        """The round in play, or the last one once the table is over."""
        return self.finished_round_count + 1 if self.actor else self.finished_round_count

    def get_seat(self, name: str) -> Seat:
        """Return the last seat with `name`: a player who left before the start may share it.

        Raises:
            IllegalMoveError: No seat has this name.
        """
        for seat in reversed(self.seats):
            if seat.name == name:
                return seat
        raise IllegalMoveError("not_your_turn", f"{name} has no seat at this table")

    def get_max_wager(self, seat: Seat) -> int:
        balance, limit = seat.tenths // TENTHS_PER_CHIP, self.limits.max_wager
        return balance if limit is None or balance < limit else limit

    # Commands

    def check_action(self, seat: Seat, action: Action) -> None:
        """Check that `seat` may take `action` now.

        Raises:
            IllegalMoveError: It is not the seat's turn, or `action` is not legal.
        """
        if seat is not self.actor:
            raise IllegalMoveError("not_your_turn", "it is not your turn: wait for it")
        if action in self.legal:
            return
        is_hand_action = self.phase == "play" and action in HAND_ACTIONS
        if is_hand_action and (
            error := validate_action(self.rules, self._get_hand_context(seat), action)
        ):
            raise error
        choices = " or ".join(self.legal)
        raise IllegalMoveError("wrong_phase", f"you cannot {action} now: you can {choices}")

    def play_move(self, seat: Seat, move: Move) -> Step:
        """Apply `move`, advance to the next decision, and return the recorded step.

        Raises:
            IllegalMoveError: The move is out of turn or illegal. The table is unchanged.
        """
        action = move.action
        if seat is not self.actor or action not in self.legal:
            self.check_action(seat, action)
        amount = card = None
        if action == "wager":
            amount = self._place_wager(seat, move.amount)
        elif action == "stand":
            seat.active += 1
        elif action == "hit":
            card = self._deal_card(seat)
        elif action == "double":
            amount, card = self._double_hand(seat)
        elif action == "split":
            self._split_hand(seat)
        elif action == "surrender":
            seat.surrendered = True
            seat.active += 1
        elif action == "insure":
            seat.insurance = seat.wager * INSURANCE_COST
        step = Step(seat.name, action, amount, card)
        self.steps.append(step)
        seat.turn += 1
        if self.phase != "play":
            self._queue.pop()
        self._advance_round()
        return step

    def miss_turn(self, seat: Seat) -> Step:
        """Record a timeout: add a strike and play the default move, or remove an idle player.

        Raises:
            IllegalMoveError: `seat` is not the actor.
        """
        if seat is not self.actor:
            raise IllegalMoveError("not_your_turn", f"{seat.name} has no decision to miss")
        if seat.strikes + 1 >= self.limits.strikes:
            return self.remove_seat(seat, "idle")
        seat.strikes += 1
        seat.turn += 1
        step = Step(seat.name, "miss")
        self.steps.append(step)
        self._play_default_move(seat)
        self._advance_round()
        return step

    def remove_seat(self, seat: Seat, reason: ExitReason) -> Step:
        """Remove a player: immediately, or after settlement if they have wagered.

        Raises:
            IllegalMoveError: The player has already left, or the table is over.
        """
        if seat.out or seat.leaving or self.phase == "over":
            raise IllegalMoveError("wrong_phase", f"{seat.name} has already left the game")
        seat.leaving = reason
        if not seat.wager:
            seat.out = reason
        step = Step(seat.name, "leave", reason=reason)
        self.steps.append(step)
        if seat is self.actor:
            seat.turn += 1
            self._advance_round()
        return step

    def reinstate_seat(self, seat: Seat) -> Step:
        """Bring back a player who went out as idle, with no strikes, from the next round.

        Raises:
            IllegalMoveError: The player is not out as idle, or has no chips or rounds to play.
        """
        if seat.out != "idle":
            raise IllegalMoveError("wrong_state", f"{seat.name} is not out as idle")
        is_last_round = self.finished_round_count + (self.phase != "over") >= self.limits.rounds
        if is_last_round or seat.tenths < self.limits.min_wager * TENTHS_PER_CHIP:
            raise IllegalMoveError(
                "wrong_state", f"{seat.name} has no rounds or chips left to play"
            )
        if self.phase == "wager" and seat in self._queue:
            self._queue.remove(seat)
        seat.out = seat.leaving = None
        seat.strikes = 0
        if self.phase == "over":
            self._begin_round()
        step = Step(seat.name, "reinstate")
        self.steps.append(step)
        return step

    def replay_step(self, step: Step) -> Step:
        """Apply a recorded step again. Skip forced steps, which the table repeats by itself.

        Raises:
            IllegalMoveError: `step` is a rebuy, or is not legal in this state.
        """
        seat = self.get_seat(step.name)
        if step.action == "rebuy":
            raise IllegalMoveError("wrong_phase", "a rebuy is a forced step")
        if step.action == "reinstate":
            return self.reinstate_seat(seat)
        if step.action == "miss":
            return self.miss_turn(seat)
        if step.action == "leave":
            return self.remove_seat(seat, step.reason or "removed")
        return self.play_move(seat, Move(step.action, step.amount))

    def rebuy(self, seat: Seat) -> None:
        """Add a new stack to a player whose going broke ended the table, and resume play.

        Unlike the automatic rebuys of `limits.rebuy`, this records no step.

        Raises:
            IllegalMoveError: The table is still in play, or `seat` is not broke.
        """
        if self.phase != "over" or seat.out != "broke":
            raise IllegalMoveError("wrong_phase", "only a broke player at an idle table can rebuy")
        seat.out = None
        seat.add_stacks(1, self.limits.chips)
        self._begin_round()

    def close(self) -> None:
        """End the game now. A round in progress is void, and its wagers stay with their owners."""
        for seat in self.seats:
            seat.out = seat.out or seat.leaving
            seat.reset_round()
        self.dealer = ()
        self.phase, self.actor, self.legal = "over", None, ()

    # Moves

    def _place_wager(self, seat: Seat, amount: int | None) -> int:
        if type(amount) is not int:
            raise IllegalMoveError(
                "bad_wager", f"a wager is a whole number of chips, got {amount!r}"
            )
        if amount < self.limits.min_wager:
            raise IllegalMoveError(
                "wager_too_low", f"wager at least {self.limits.min_wager}, not {amount}"
            )
        if amount > self.get_max_wager(seat):
            code = (
                "not_enough_chips" if amount * TENTHS_PER_CHIP > seat.tenths else "wager_too_high"
            )
            raise IllegalMoveError(code, f"wager at most {self.get_max_wager(seat)}, not {amount}")
        seat.wager = amount
        seat.hands = (Hand((), 0, False, amount),)
        self._wagering_seats.append(seat)
        return amount

    def _deal_card(self, seat: Seat) -> Card:
        card = self.shoe.draw_card()
        seat.replace_hand(seat.hands[seat.active].with_card(card))
        return card

    def _double_hand(self, seat: Seat) -> tuple[int, Card]:
        added_chips = min(seat.wager, seat.available_tenths // TENTHS_PER_CHIP)
        hand = seat.hands[seat.active]
        seat.replace_hand(Hand(hand.cards, hand.total, hand.soft, hand.wager + added_chips))
        card = self._deal_card(seat)
        seat.active += 1
        return added_chips, card

    def _split_hand(self, seat: Seat) -> None:
        empty_hand = Hand((), 0, False, seat.wager)
        seat.replace_hand(*map(empty_hand.with_card, seat.hands[seat.active].cards))

    def _play_default_move(self, seat: Seat) -> None:
        """Stand, decline insurance, or sit the round out."""
        if self.phase == "play":
            seat.active += 1
            self.steps.append(Step(seat.name, "stand", forced=True))
            return
        self._queue.pop()
        if self.phase == "insurance":
            self.steps.append(Step(seat.name, "decline", forced=True))

    def _get_hand_context(self, seat: Seat) -> HandContext:
        hand = seat.hands[seat.active]
        cards, has_double_total = hand.cards, is_double_total(self.rules, hand.total, hand.soft)
        if len(cards) > 2 or VALUE[cards[0]] != VALUE[cards[1]]:
            return HandContext(
                len(cards) == 2, False, len(seat.hands), has_double_total=has_double_total
            )
        hand_count = sum([len(other.hands) for other in self._wagering_seats])
        can_cover = seat.available_tenths >= seat.wager * TENTHS_PER_CHIP
        is_table_full = hand_count >= MAX_HANDS_PER_DECK * self.rules.decks
        is_split_ace = len(seat.hands) > 1 and is_one_card_split(VALUE[cards[0]])
        return HandContext(
            True, True, len(seat.hands), can_cover, is_table_full, has_double_total, is_split_ace
        )

    def _end_split_ace(self, seat: Seat) -> None:
        """End the active hand, a split ace with its second card, unless it can split again."""
        error = validate_action(self.rules, self._get_hand_context(seat), "split")
        if error and error.code == "not_enough_chips":
            self._play_default_move(seat)  # A replay has the chips, so it needs this step.
        elif error:
            seat.active += 1

    # The stages of a round

    def _advance_round(self) -> None:
        """Advance the round to the next decision."""
        if self.phase == "wager":
            if self._prompt_for_wager():
                return
            self._deal_initial_cards()
        if self.phase == "insurance":
            if self._prompt_for_insurance():
                return
            self._peek_at_hole_card()
        if not self._prompt_for_hand_action():
            self._settle_round(*self._play_dealer_hand())
            self._begin_round()

    def _begin_round(self) -> None:
        seats = self.seats[self._first_seat_index :] + self.seats[: self._first_seat_index]
        self._play_order = [seat for seat in seats if not seat.out]
        for position, seat in enumerate(self._play_order):
            seat.position = position
        self._queue = self._play_order[::-1]
        """The seats yet to act in this phase, in reverse order."""
        self._wagering_seats: list[Seat] = []
        self._shoe_before_deal = (self.shoe.number, tuple(self.shoe.unseen))
        self.steps: list[Step] = []
        """This round's, so far."""
        self.dealer = ()
        if self._play_order and self.finished_round_count < self.limits.rounds:
            self.phase, self.actor, self.legal = "wager", self._play_order[0], ("wager",)
        else:
            self.close()

    def _prompt_for_wager(self) -> bool:
        while self._queue:
            self.actor = self._queue[-1]
            if not self.actor.out:
                return True
            self._queue.pop()
        return False

    def _deal_initial_cards(self) -> None:
        self.phase = "play"
        if not self._wagering_seats:
            return
        draw_card = self.shoe.draw_card
        for seat in self._wagering_seats:
            seat.hands = (seat.hands[0].with_card(draw_card()),)
        self._hole_card = draw_card(False)
        for seat in self._wagering_seats:
            seat.hands = (seat.hands[0].with_card(draw_card()),)
        self.up_card = up_card = draw_card()
        self.dealer = (up_card,)
        if self.rules.insurance and VALUE[up_card] == 1:
            self.phase, self._queue = "insurance", self._wagering_seats[::-1]
        else:
            self._peek_at_hole_card()

    def _prompt_for_insurance(self) -> bool:
        while self._queue:
            seat = self._queue[-1]
            if not seat.leaving and seat.available_tenths >= seat.wager * INSURANCE_COST:
                self.actor, self.legal = seat, ("insure", "decline")
                return True
            self._play_default_move(seat)
        return False

    def _peek_at_hole_card(self) -> None:
        natural = self.rules.peek and self._compute_dealer_total()[0] == 21
        self.phase, self._queue = "play", [] if natural else self._wagering_seats[::-1]

    def _prompt_for_hand_action(self) -> bool:
        while self._queue:
            seat = self._queue[-1]
            if seat.active == len(seat.hands):
                self._queue.pop()
                continue
            hand = seat.hands[seat.active]
            if len(hand.cards) == 1:
                self._deal_card(seat)
                if is_one_card_split(VALUE[hand.cards[0]]):
                    self._end_split_ace(seat)
            elif is_hand_over(self.rules, hand.total):
                seat.active += 1
            elif seat.leaving:
                self._play_default_move(seat)
            else:
                context = self._get_hand_context(seat)
                self.actor, self.legal = seat, get_legal_actions(self.rules, context)
                return True
        return False

    def _compute_dealer_total(self) -> tuple[int, bool]:
        total, soft = add_card(0, False, VALUE[self.dealer[0]])
        return add_card(total, soft, VALUE[self._hole_card])

    def _play_dealer_hand(self) -> tuple[tuple[Card, ...], int]:
        if not self._wagering_seats:
            return (), 0
        self.shoe.reveal_card(self._hole_card)
        cards = (*self.dealer, self._hole_card)
        total, soft = self._compute_dealer_total()
        if any(map(Seat.needs_dealer, self._wagering_seats)):
            while should_dealer_hit(self.rules, total, soft):
                card = self.shoe.draw_card()
                cards += (card,)
                total, soft = add_card(total, soft, VALUE[card])
        return cards, total

    def _apply_rebuy_policy(self, seat: Seat) -> int:
        """Add the fewest whole stacks that reach the threshold, and return the chips added."""
        if seat.out or seat.tenths >= self._rebuy_threshold:
            return 0
        stack_count = -(
            (seat.tenths - self._rebuy_threshold) // (self.limits.chips * TENTHS_PER_CHIP)
        )
        seat.add_stacks(stack_count, self.limits.chips)
        return stack_count * self.limits.chips

    def _settle_round(self, dealer: tuple[Card, ...], total: int) -> None:
        self.finished_round_count = round_number = self.finished_round_count + 1
        payouts, min_wager = self._payouts, 0 if self._rebuy_threshold else self.limits.min_wager
        results = tuple(
            [
                seat.settle_round(round_number, dealer, total, payouts, min_wager)
                for seat in self._play_order
            ]
        )
        if self._rebuy_threshold:
            for seat in self._play_order:
                if amount := self._apply_rebuy_policy(seat):
                    self.steps.append(Step(seat.name, "rebuy", amount, forced=True))
        shoe, unseen = self._shoe_before_deal
        cards = tuple(self.shoe.drawn)
        self.last_round = Round(
            round_number, shoe, unseen, cards, dealer, results, tuple(self.steps)
        )
        self.shoe.end_round()
        self._first_seat_index = self.seats.index(self._play_order[0]) + 1
