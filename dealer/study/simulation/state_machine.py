"""Compiles the game's rules and a chart into the state machine that the kernel follows."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

import numpy as np
from msgspec import Struct

from dealer.game.hand import (
    Outcome,
    add_card,
    compute_total,
    determine_outcome,
    get_payouts,
    is_hand_over,
    should_dealer_hit,
)
from dealer.game.money import TENTHS_PER_CHIP
from dealer.game.moves import Action, HandContext, create_hand_context, get_legal_actions
from dealer.game.rules import MAX_HANDS, Rules
from dealer.study.simulation.kernel import StateMachine

type Values = tuple[int, ...]
type Total = tuple[int, bool]
type Moves = tuple[str, ...]
"""A move for each level of the count."""
type MoveChooser = Callable[[Sequence[int], int, Sequence[Action]], Action]
"""A move for these cards, this up card and these legal moves. Past two cards, by total alone."""

VALUES = range(1, 11)
MAX_STAKE = 2 * MAX_HANDS
STAND: Moves = ("stand",)
UNINSURED, INSURANCE_LOST, INSURANCE_WON = range(3)


class Ending(Struct, frozen=True, gc=False):
    """A settled round: the wagers staked, and the tenths won for each chip of the first."""

    stake: int
    net: int


class Showdown(Struct, frozen=True, gc=False):
    """A finished hand, waiting for the dealer's next card."""

    total: int
    stake: int
    dealer: Total


class Splitting(Struct, frozen=True, gc=False):
    """The kernel takes over, and deals to each `SplitHand` in turn."""


class Deciding(Struct, frozen=True, gc=False):
    """A hand whose move depends on the count. The kernel follows it at once, without a card."""

    successors: tuple[State, ...]
    """One for each level."""


class Dealing(Struct, frozen=True, gc=False):
    """Up to three cards of the deal."""

    cards: Values
    hole: int | None


class SplitHand(Struct, frozen=True, gc=False):
    """One card of a split pair, with the number of hands that the player holds."""

    value: int
    hands: int
    hole: int
    up: int


class Drawing(Struct, frozen=True, gc=False):
    """A hand that has hit or doubled, waiting for its card."""

    hand: Total
    doubled: bool
    hole: int
    up: int


type State = Ending | Showdown | Splitting | Deciding | Dealing | SplitHand | Drawing
STATE_ORDER = (Ending, Showdown, Splitting, Deciding, Dealing, SplitHand, Drawing)


class TransitionBuilder:
    """Computes the state that follows a state and one more card."""

    def __init__(self, rules: Rules, choosers: Sequence[MoveChooser]) -> None:
        self.rules = rules
        self.payouts = get_payouts(rules)
        self._choosers = choosers
        self._examples: dict[Total, Values] = {}
        """For each total met so far, some cards that make it."""
        self._get_first_move = cache(self._compute_first_move)
        self._get_next_move = cache(self._compute_next_move)
        self._get_standing_state = cache(self._compute_standing_state)

    def get_next_state(self, state: State, card: int) -> State:
        match state:
            case Drawing(hand, True, hole, up):
                return self._get_standing_state(add_card(*hand, card)[0], 2, hole, up)
            case Drawing(hand, False, hole, up):
                return self._apply_moves(*self._get_next_move(hand, card, up), hole, up)
            case SplitHand(value, hands, hole, up):
                return self._apply_moves(*self._get_first_move(value, card, hands, up), hole, up)
            case Dealing((first, second), int(hole)):
                return self._resolve_deal(first, second, hole, card)
            case Dealing(cards, None):
                return Dealing(cards, card)
            case Dealing(cards, hole):
                return Dealing(tuple(sorted((*cards, card))), hole)
            case Showdown(total, stake, dealer):
                return self._resolve_dealer_total(total, stake, add_card(*dealer, card))
            case Ending():
                return Dealing((card,), None)
        return state

    def _resolve_deal(self, first: int, second: int, hole: int, up: int) -> State:
        natural = compute_total((first, second))[0] == 21
        dealer_total = compute_total((up, hole))[0]
        if self.rules.peek and dealer_total == 21:
            moves, hand = STAND, compute_total((first, second))
        else:
            moves, hand = self._get_first_move(first, second, 1, up)
        return self._apply_moves(moves, hand, hole, up, natural)

    def _compute_first_move(
        self, first: int, card: int, hands: int, up: int
    ) -> tuple[Moves, Total]:
        hand = compute_total((first, card))
        self._examples.setdefault(hand, (first, card))
        legal = get_legal_actions(self.rules, create_hand_context(self.rules, (first, card), hands))
        if is_hand_over(self.rules, hand[0]) or legal == ("stand",):
            return STAND, hand
        return self._choose_moves((first, card), up, legal), hand

    def _compute_next_move(self, before: Total, card: int, up: int) -> tuple[Moves, Total]:
        hand, cards = add_card(*before, card), (*self._examples[before], card)
        self._examples.setdefault(hand, cards)
        if is_hand_over(self.rules, hand[0]):
            return STAND, hand
        return self._choose_moves(
            cards, up, get_legal_actions(self.rules, HandContext(False))
        ), hand

    def _choose_moves(self, cards: Values, up: int, legal: Sequence[Action]) -> Moves:
        """Return a move for each level, or one move if all levels agree."""
        moves = tuple(choose_move(cards, up, legal) for choose_move in self._choosers)
        return moves if len(set(moves)) > 1 else moves[:1]

    def _apply_moves(
        self, moves: Moves, hand: Total, hole: int, up: int, natural: bool = False
    ) -> State:
        if len(moves) == 1:
            return self._apply_move(moves[0], hand, hole, up, natural)
        states = {move: self._apply_move(move, hand, hole, up, natural) for move in set(moves)}
        return Deciding(tuple(states[move] for move in moves))

    def _apply_move(self, move: str, hand: Total, hole: int, up: int, natural: bool) -> State:
        if natural and move == "stand":
            dealer_total = compute_total((up, hole))[0]
            return self._settle_hand(
                determine_outcome(21, True, dealer_total, dealer_total == 21), 1
            )
        if move == "stand":
            return self._get_standing_state(hand[0], 1, hole, up)
        if move == "surrender":
            return self._settle_hand("surrender", 1)
        return Splitting() if move == "split" else Drawing(hand, move == "double", hole, up)

    def _compute_standing_state(self, total: int, stake: int, hole: int, up: int) -> State:
        dealer = compute_total((up, hole))
        if total > 21 or dealer[0] == 21:
            return self._settle_hand(
                determine_outcome(total, False, dealer[0], dealer[0] == 21), stake
            )
        return self._resolve_dealer_total(total, stake, dealer)

    def _resolve_dealer_total(self, total: int, stake: int, dealer: Total) -> State:
        if should_dealer_hit(self.rules, *dealer):
            return Showdown(total, stake, dealer)
        return self._settle_hand(determine_outcome(total, False, dealer[0], False), stake)

    def _settle_hand(self, outcome: Outcome, stake: int) -> Ending:
        return Ending(stake, stake * self.payouts[outcome])

    def list_split_hands(self) -> list[SplitHand]:
        """The first state of every hand that a split can make."""
        return [
            SplitHand(value, hands, hole, up)
            for value, up in product(VALUES, VALUES)
            if "split" in self._get_first_move(value, value, 1, up)[0]
            for hands, hole in product(range(2, self.rules.max_hands + 1), VALUES)
        ]


def build_state_machine(rules: Rules, *choosers: MoveChooser) -> StateMachine:
    """Return the state machine of a player who has one chooser for each level of the count."""
    builder = TransitionBuilder(rules, choosers)
    split_states = builder.list_split_hands()
    split_endings = [
        Ending(stake, won * TENTHS_PER_CHIP)
        for stake in range(2, MAX_STAKE + 1)
        for won in range(-stake, stake + 1)
    ]
    rows = _explore_states(builder, [*split_endings, Splitting(), *split_states])
    states = sorted(rows, key=lambda state: STATE_ORDER.index(type(state)))
    state_index = {state: index for index, state in enumerate(states)}
    transitions = np.zeros((len(states), len(VALUES)), np.uint16)
    decisions = []
    for index, state in enumerate(states):
        successors = [state_index[successor] for successor in rows[state]]
        if isinstance(state, Deciding):
            decisions.append(successors)
        else:
            transitions[index] = successors

    split_hands = np.zeros((MAX_HANDS + 1, 10, 10, 10), np.uint16)
    for split_hand in split_states:
        split_hands[
            split_hand.hands, split_hand.value - 1, split_hand.hole - 1, split_hand.up - 1
        ] = state_index[split_hand]
    endings = [state for state in states if isinstance(state, Ending)]
    ending_of = np.zeros((MAX_STAKE + 1, 2 * MAX_STAKE * TENTHS_PER_CHIP + 1), np.uint16)
    for ending in endings:
        ending_of[ending.stake, ending.net] = state_index[ending]
    return StateMachine(
        transitions=transitions.T.copy(),
        endings=np.uint64(len(endings)),
        split=np.uint64(state_index[Splitting()]),
        decisions=np.array(decisions, np.uint16).reshape(-1, len(choosers)),
        split_hands=split_hands,
        nets=np.array([ending.net for ending in endings], np.int64),
        stakes=np.array([ending.stake for ending in endings], np.int64),
        ending_of=ending_of,
        insurance=np.array(
            [[_get_insurance_outcome(rules, hole, up) for up in VALUES] for hole in VALUES],
            np.uint8,
        ),
    )


def _explore_states(
    builder: TransitionBuilder, unexplored: list[State]
) -> dict[State, list[State]]:
    """Every state that can be reached, with what follows it for each card or level."""
    rows: dict[State, list[State]] = {}
    while unexplored:
        state = unexplored.pop()
        if state not in rows:
            rows[state] = (
                list(state.successors)
                if isinstance(state, Deciding)
                else [builder.get_next_state(state, card) for card in VALUES]
            )
            unexplored += rows[state]
    return rows


def _get_insurance_outcome(rules: Rules, hole: int, up: int) -> int:
    if not (rules.insurance and up == 1):
        return UNINSURED
    return INSURANCE_WON if compute_total((up, hole))[0] == 21 else INSURANCE_LOST
