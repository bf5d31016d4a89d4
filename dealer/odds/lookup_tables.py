"""The game's rules as lookup tables for the compiled solver.

Cards and up cards are indexed from 0, an ace. A state is a hand's total and softness. A draw is a
set of cards taken from the shoe, in any order.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealer.game.cards import get_full_counts
from dealer.game.hand import (
    add_card,
    determine_outcome,
    get_payouts,
    is_hand_over,
    should_dealer_hit,
)
from dealer.game.money import INSURANCE_COST, INSURANCE_PAYOUT, TENTHS_PER_CHIP
from dealer.game.moves import HandContext, get_legal_actions, is_double_total, is_one_card_split
from dealer.game.rules import Rules

type Int64Array = NDArray[np.int64]
type UInt8Array = NDArray[np.uint8]
type UInt16Array = NDArray[np.uint16]
type FloatArray = NDArray[np.float64]

VALUES = range(1, 11)
DECK_PROBABILITIES = np.array(get_full_counts(1)) / 52
DEALER_OUTCOMES = (
    (17, False),
    (18, False),
    (19, False),
    (20, False),
    (21, False),
    (21, True),
    (22, False),
)
"""The dealer's final hand: its total, and whether it is a natural. A bust comes last."""
STATES = [(total, soft) for total in range(22) for soft in (False, True)]
BUST = len(STATES)


def encode_state(total: int, soft: bool) -> int:
    return BUST if total > 21 else 2 * total + soft


class DrawTables(NamedTuple):
    """Every draw of up to 21 pips, fewest pips first, and what a card does to a hand."""

    counts: UInt8Array
    """By draw and card."""
    size: Int64Array
    pips: Int64Array
    next_draw: UInt16Array
    """By draw and card: the draw with that card added."""
    count_by_max_pips: Int64Array
    """By pips: how many draws have no more than that."""
    next_state: Int64Array
    """By state and card: the next state."""
    total: Int64Array
    pip_capacity: Int64Array
    """By state: the pips that a hand can take without busting."""


class DealerTables(NamedTuple):
    """For each up card, the tree of draws that the dealer hits, and the scores of its outcomes.

    A score maps each outcome to a number: a standing total's payout, or 1 for a single outcome.
    All are stored relative to the dealer's bust, so that the commonest outcome costs no work.
    """

    roots: Int64Array
    """By up card: its first node. Nodes are in depth-first order."""
    stages: Int64Array
    """By up card: how many states the dealer can hit from."""
    nodes: UInt16Array
    """By node: depth, last card, earlier copies of that card, stage, end of its subtree."""
    terms: FloatArray
    """By score and node: the orders in which it can be drawn, then those times the score of the
    cards that it holds, and times its score from a full deck."""
    terminal_scores: FloatArray
    """By score, up card, stage and card: the score if that card ends the dealer's hand."""
    base: FloatArray
    """By score: the dealer's bust."""
    score_by_state: Int64Array
    """By state: the score for standing."""
    refill_values: FloatArray
    """By up card, hole card and state: the value of one card, and of hitting, from a full deck."""


class RuleConstants(NamedTuple):
    """What the rules allow and pay, in wagers."""

    peek: bool
    surrender: bool
    double_after_split: bool
    doubling_states: int
    """A bit for each state in which two cards may double."""
    resplits: int
    """-1 where nothing splits."""
    one_card_split: int
    """The card whose split hands take one card each."""
    resplit_aces: bool
    natural_payout: float
    bust_payout: float
    surrender_payout: float
    insurance_stake: float
    insurance_payout: float


@cache
def build_draw_tables() -> DrawTables:
    counts = np.zeros((1, 10), np.int64)
    for card, value in enumerate(VALUES):
        copies = (21 - counts @ VALUES) // value + 1
        counts = np.repeat(counts, copies, axis=0)
        counts[:, card] = np.arange(len(counts)) - np.repeat(copies.cumsum() - copies, copies)
    # Pips lead the key, so sorting by it puts every draw before those that it grows into.
    card_keys = np.array(VALUES) * 32**10 + 32 ** np.arange(10)
    counts = counts[np.argsort(counts @ card_keys)]
    keys, pips = counts @ card_keys, counts @ VALUES
    return DrawTables(
        counts=counts.astype(np.uint8),
        size=counts.sum(axis=1),
        pips=pips,
        next_draw=np.searchsorted(keys, keys[:, None] + card_keys).astype(np.uint16),
        count_by_max_pips=np.searchsorted(pips, range(22), side="right"),
        next_state=np.array(
            [[encode_state(*add_card(*state, v)) for v in VALUES] for state in STATES]
        ),
        total=np.array([total for total, _ in STATES]),
        pip_capacity=np.array([min(21, 21 - total + 10 * soft) for total, soft in STATES]),
    )


@lru_cache(maxsize=256)
def build_rule_constants(rules: Rules) -> RuleConstants:
    payouts = get_payouts(rules)
    opening_actions = get_legal_actions(rules, HandContext(has_two_cards=True, is_pair=True))
    return RuleConstants(
        peek=rules.peek,
        surrender="surrender" in opening_actions,
        double_after_split="double"
        in get_legal_actions(rules, HandContext(has_two_cards=True, hand_count=2)),
        doubling_states=sum(
            1 << state
            for state, (total, soft) in enumerate(STATES)
            if is_double_total(rules, total, soft) and not is_hand_over(rules, total)
        ),
        resplits=rules.max_hands - 2,
        one_card_split=next(value - 1 for value in VALUES if is_one_card_split(value)),
        resplit_aces=rules.resplit_aces,
        natural_payout=payouts["blackjack"] / TENTHS_PER_CHIP,
        bust_payout=payouts["bust"] / TENTHS_PER_CHIP,
        surrender_payout=payouts["surrender"] / TENTHS_PER_CHIP,
        insurance_stake=INSURANCE_COST / TENTHS_PER_CHIP * rules.insurance,
        insurance_payout=float(INSURANCE_PAYOUT),
    )


@cache
def build_dealer_tables(hit_soft_17: bool) -> DealerTables:
    rules = Rules(hit_soft_17=hit_soft_17)
    payouts = get_payouts(rules)
    standing = [
        tuple(
            payouts[determine_outcome(total, False, *outcome)] / TENTHS_PER_CHIP
            for outcome in DEALER_OUTCOMES
        )
        for total, _ in STATES
    ]
    distinct = list(dict.fromkeys(standing))
    scores = np.vstack([np.eye(len(DEALER_OUTCOMES)), distinct])
    relative = scores - scores[:, -1:]
    trees = [_DealerTree(rules, up) for up in VALUES]
    terminal_scores = np.zeros((len(scores), 10, max(len(tree.outcomes) for tree in trees), 10))
    for up, tree in enumerate(trees):
        terminal_scores[:, up, : len(tree.outcomes)] = np.einsum(
            "se,tce->stc", relative, tree.outcomes
        )
    terms = np.concatenate([tree.compute_terms(relative) for tree in trees], axis=1)
    outcomes_by_hole_card = np.array([tree.compute_outcomes_by_hole_card() for tree in trees])
    return DealerTables(
        roots=np.cumsum([0, *(len(tree.nodes) for tree in trees)]),
        stages=np.array([len(tree.stages) for tree in trees]),
        nodes=np.concatenate([tree.nodes for tree in trees]).astype(np.uint16),
        terms=np.ascontiguousarray(terms),
        terminal_scores=terminal_scores,
        base=scores[:, -1].copy(),
        score_by_state=np.array([len(DEALER_OUTCOMES) + distinct.index(row) for row in standing]),
        refill_values=_compute_refill_values(
            outcomes_by_hole_card @ np.transpose(standing), payouts["bust"] / TENTHS_PER_CHIP
        ),
    )


class _DealerTree:
    """The draws that the dealer hits with this up card. A stage is the index of their state."""

    def __init__(self, rules: Rules, up: int) -> None:
        self.stages = [add_card(0, False, up)]
        self.transitions: list[dict[int, int]] = []
        """By stage: each card that leaves the dealer hitting, and the next stage."""
        outcomes = []
        for stage, state in enumerate(self.stages):
            self.transitions.append({})
            outcomes.append(np.zeros((10, len(DEALER_OUTCOMES))))
            for card, value in enumerate(VALUES):
                total, soft = add_card(*state, value)
                if not should_dealer_hit(rules, total, soft):
                    outcome = min(total, 22), total == 21 and stage == 0
                    outcomes[stage][card, DEALER_OUTCOMES.index(outcome)] = 1
                    continue
                if (total, soft) not in self.stages:
                    self.stages.append((total, soft))
                self.transitions[stage][card] = self.stages.index((total, soft))
        self.outcomes = np.array(outcomes)
        """By stage, card and outcome."""
        self.nodes: list[list[int]] = []
        self.stage_by_draw: dict[int, int] = {}
        """By draw, in the order of the nodes."""
        self._add_subtree(0, 0, 0, [0] * 10)
        self.full_deck_outcomes = self._compute_full_deck_outcomes()

    def _add_subtree(self, draw: int, stage: int, last_card: int, held_counts: list[int]) -> None:
        node = [sum(held_counts), last_card, held_counts[last_card] - 1, stage, 0]
        self.nodes.append(node)
        self.stage_by_draw[draw] = stage
        for card, successor in self.transitions[stage].items():
            next_draw = build_draw_tables().next_draw.item(draw, card)
            if next_draw not in self.stage_by_draw:
                held_counts[card] += 1
                self._add_subtree(next_draw, successor, card, held_counts)
                held_counts[card] -= 1
        node[-1] = len(self.nodes)

    def _compute_full_deck_outcomes(self) -> FloatArray:
        """By stage and outcome: its probability, if cards came in a full deck's proportions."""
        matrix = np.zeros((len(self.stages),) * 2)
        for stage, transitions in enumerate(self.transitions):
            matrix[stage, list(transitions.values())] = DECK_PROBABILITIES[list(transitions)]
        return np.linalg.solve(np.eye(len(matrix)) - matrix, DECK_PROBABILITIES @ self.outcomes)

    def compute_outcomes_by_hole_card(self) -> FloatArray:
        """By hole card and outcome: its probability, if any further cards come from a full deck."""
        probabilities: FloatArray = self.outcomes[0].copy()
        transitions = self.transitions[0]
        probabilities[list(transitions)] = self.full_deck_outcomes[list(transitions.values())]
        return probabilities

    def compute_terms(self, scores: FloatArray) -> FloatArray:
        orders = dict.fromkeys(self.stage_by_draw, 0) | {0: 1}
        next_draw = build_draw_tables().next_draw
        for draw in sorted(orders):
            for card in self.transitions[self.stage_by_draw[draw]]:
                orders[next_draw.item(draw, card)] += orders[draw]
        stages = list(self.stage_by_draw.values())
        held_counts = np.einsum(
            "nc,nce->en", build_draw_tables().counts[list(orders)], self.outcomes[stages]
        )
        columns = np.broadcast_arrays(
            1, scores @ held_counts, scores @ self.full_deck_outcomes[stages].T
        )
        terms: FloatArray = np.stack(columns, axis=-1) * np.array(list(orders.values()))[:, None]
        return terms


def _compute_refill_values(standing: FloatArray, bust: float) -> FloatArray:
    """From standing's values by up card, hole card and state, those of one card and of hitting."""
    stand = np.append(standing, np.full((10, 10, 1), bust), axis=-1)
    best, values = stand.copy(), np.zeros((10, 10, len(STATES), 2))
    for state in np.argsort(build_draw_tables().pip_capacity):
        successor = build_draw_tables().next_state[state]
        values[..., state, 0] = stand[..., successor] @ DECK_PROBABILITIES
        values[..., state, 1] = best[..., successor] @ DECK_PROBABILITIES
        best[..., state] = np.maximum(stand[..., state], values[..., state, 1])
    return values
