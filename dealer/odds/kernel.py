"""The compiled solver. It receives the rules only as lookup tables.

Unseen cards are exchangeable, so the player draws first and the hole card is dealt afterwards.
Under a peek, a value is a sum over just those deals in which the dealer has no natural: callers
divide by their chance. Hands are played out as if there were no peek, and the stake that a natural
would have taken is then refunded.
"""

from typing import cast

import numpy as np

from dealer.odds.compilation import compile_entry_point, compile_internal
from dealer.odds.lookup_tables import (
    DealerTables,
    DrawTables,
    FloatArray,
    Int64Array,
    RuleConstants,
    UInt8Array,
    UInt16Array,
)
from dealer.odds.round_values import (
    compute_natural_probability,
    count_cards,
    count_deals,
    count_resplit_terms,
    evaluate_deal,
    sum_split_terms,
)
from dealer.odds.simd import LANES, load_row, store_row

STAND, HIT, DOUBLE, BEST = range(4)
PLAYABLE, STAND_ONLY = 1, 2
ZERO, TWO = cast(list[int], np.array([0, 2]))
CHOOSE_PLAN, FOLLOW_PLAN = cast(list[bool], np.array([False, True]))
"""NumPy's scalars, because Numba compiles a function afresh for each literal that it is given."""
NEVER_DOUBLE = 99
MAX_DEPTH = 14
"""More cards than a dealer ever draws."""
MAX_STAGES = 24
"""More states than a dealer ever hits."""
REMAINING_ROW, WEIGHT_ROW, SUM_ROW, TERMINAL_ROW = 10, 11, 11 + MAX_DEPTH, 11 + 2 * MAX_DEPTH
"""Rows of the scratch space. The first ten hold each lane's shoe."""

type Workspace = tuple[FloatArray, UInt8Array, UInt16Array, FloatArray]
"""Values by draw and move; each draw's state, flags and planned move; by score, how many draws are
queued and then those draws; and the scratch space."""


@compile_internal
def _allocate_workspace(draws: DrawTables, dealer: DealerTables, start: int) -> Workspace:
    size = draws.count_by_max_pips[draws.pip_capacity[start]]
    return (
        np.empty((size, 4)),
        np.empty((3, size), np.uint8),
        np.empty((len(dealer.base), size + 1), np.uint16),
        np.ones((TERMINAL_ROW + MAX_STAGES, LANES)),
    )


@compile_internal
def _compute_expected_scores(
    dealer: DealerTables,
    shoe: Int64Array,
    up: int,
    score: int,
    min_card_count: int,
    rows: FloatArray,
) -> None:
    """Store in rows[SUM_ROW] the expected score against each lane's shoe.

    No lane has more of a card than `shoe`, or fewer cards than `min_card_count`. A node's weight
    counts the ways to draw its cards in one order, so sums are kept by depth and divided last.
    """
    nodes, terms, terminal_scores = (
        dealer.nodes,
        dealer.terms[score],
        dealer.terminal_scores[score, up],
    )
    first, last = dealer.roots[up], dealer.roots[up + 1]
    for stage in range(dealer.stages[up]):
        payoff = load_row(rows, 0) * terminal_scores[stage, 0]
        for card in range(1, 10):
            if terminal_scores[stage, card]:
                payoff = payoff + load_row(rows, card) * terminal_scores[stage, card]
        store_row(rows, TERMINAL_ROW + stage, payoff)
    store_row(rows, WEIGHT_ROW, 1.0)
    store_row(rows, SUM_ROW, load_row(rows, TERMINAL_ROW))
    max_depth = 0
    node = first + 1
    while node < last:
        node_index = np.uint32(node)  # Unsigned, so that indexing needs no test for a negative.
        depth, card, copies, stage = (
            nodes[node_index, 0],
            nodes[node_index, 1],
            nodes[node_index, 2],
            nodes[node_index, 3],
        )
        if copies >= shoe[card]:
            node = first + nodes[node_index, 4]
            continue
        if depth > max_depth:
            max_depth = depth
            store_row(rows, SUM_ROW + depth, 0.0)
        weight = load_row(rows, WEIGHT_ROW + depth - 1) * (load_row(rows, card) - float(copies))
        payoff = load_row(rows, TERMINAL_ROW + stage) * terms[node_index, 0] - terms[node_index, 1]
        store_row(rows, SUM_ROW + depth, load_row(rows, SUM_ROW + depth) + weight * payoff)
        store_row(rows, WEIGHT_ROW + depth, weight)
        if depth >= min_card_count:  # Some lane's shoe may have run out.
            for lane in range(LANES):
                if rows[REMAINING_ROW, lane] == depth:
                    rows[SUM_ROW + depth, lane] += (
                        terms[node_index, 2] * rows[WEIGHT_ROW + depth, lane]
                    )
        node += 1
    for depth in range(max_depth, 0, -1):
        if depth < min_card_count:
            contribution = load_row(rows, SUM_ROW + depth) / (
                load_row(rows, REMAINING_ROW) - float(depth)
            )
            store_row(rows, SUM_ROW + depth - 1, load_row(rows, SUM_ROW + depth - 1) + contribution)
        else:
            for lane in range(LANES):
                remaining = max(rows[REMAINING_ROW, lane] - depth, 1.0)
                rows[SUM_ROW + depth - 1, lane] += rows[SUM_ROW + depth, lane] / remaining
    store_row(
        rows, SUM_ROW, load_row(rows, SUM_ROW) / load_row(rows, REMAINING_ROW) + dealer.base[score]
    )


@compile_internal
def mark_reachable_draws(
    draws: DrawTables,
    dealer: DealerTables,
    shoe: Int64Array,
    start: int,
    follow_plan: bool,
    draw_info: UInt8Array,
    queues: UInt16Array,
) -> None:
    """Flag the draws that can be played or stood on, and queue the latter by their score."""
    states, flags, plan = draw_info[0], draw_info[1], draw_info[2]
    pip_capacity, card_count = draws.pip_capacity[start], count_cards(shoe)
    for draw in range(draws.count_by_max_pips[pip_capacity]):
        flags[draw] = 0
    for score in range(len(queues)):
        queues[score, 0] = 0
    states[0], flags[0] = start, PLAYABLE
    for draw in range(draws.count_by_max_pips[pip_capacity]):
        if not flags[draw]:
            continue
        state = states[draw]
        if not follow_plan or flags[draw] & STAND_ONLY or plan[draw] == STAND:
            score = dealer.score_by_state[state]
            queues[score, 0] += 1
            queues[score, queues[score, 0]] = draw
        is_terminal = flags[draw] == STAND_ONLY or (follow_plan and plan[draw] == STAND)
        if is_terminal or draws.size[draw] + 1 == card_count:
            continue
        flag = STAND_ONLY if follow_plan and plan[draw] == DOUBLE else PLAYABLE
        for card in range(min(10, pip_capacity - draws.pips[draw])):
            next_draw = draws.next_draw[draw, card]
            flags[next_draw] |= flag * (shoe[card] > draws.counts[draw, card])
            states[next_draw] = draws.next_state[state, card]


@compile_internal
def _evaluate_standing(
    draws: DrawTables, dealer: DealerTables, shoe: Int64Array, up: int, workspace: Workspace
) -> None:
    """Compute the value of standing on each queued draw."""
    values, _, queues, rows = workspace
    card_count = count_cards(shoe)
    for score in range(len(queues)):
        for first in range(1, queues[score, 0] + 1, LANES):
            lane_count = min(LANES, queues[score, 0] + 1 - first)
            min_card_count = card_count
            for lane in range(lane_count):
                draw = queues[score, first + lane]
                rows[REMAINING_ROW, lane] = card_count - draws.size[draw]
                min_card_count = min(min_card_count, card_count - draws.size[draw])
                for card in range(10):
                    rows[card, lane] = shoe[card] - draws.counts[draw, card]
            _compute_expected_scores(dealer, shoe, up, score, min_card_count, rows)
            for lane in range(lane_count):
                values[queues[score, first + lane], STAND] = rows[SUM_ROW, lane]


@compile_internal
def _evaluate_hands(
    draws: DrawTables,
    dealer: DealerTables,
    rules: RuleConstants,
    shoe: Int64Array,
    up: int,
    start: int,
    doubles_at: int,
    follow_plan: bool,
    workspace: Workspace,
) -> None:
    """Evaluate each hand reachable from `start`. It may double after `doubles_at` cards.

    With `follow_plan`, follow the stored plan. Otherwise, store the best moves as the plan.
    """
    values, draw_info, queues, _ = workspace
    states, flags, plan = draw_info[0], draw_info[1], draw_info[2]
    pip_capacity, card_count = draws.pip_capacity[start], count_cards(shoe)
    mark_reachable_draws(draws, dealer, shoe, start, follow_plan, draw_info, queues)
    _evaluate_standing(draws, dealer, shoe, up, workspace)
    for draw in range(draws.count_by_max_pips[pip_capacity] - 1, -1, -1):
        if not flags[draw] & PLAYABLE:
            continue
        if follow_plan and plan[draw] == STAND:
            values[draw, BEST] = values[draw, STAND]
            continue
        remaining = card_count - draws.size[draw]
        one_card_value = hit = 0.0
        if remaining > 1:
            bust_count = remaining
            for card in range(min(10, pip_capacity - draws.pips[draw])):
                copies = shoe[card] - draws.counts[draw, card]
                if copies > 0:
                    bust_count -= copies
                    one_card_value += copies * values[draws.next_draw[draw, card], STAND]
                    hit += copies * values[draws.next_draw[draw, card], BEST]
            one_card_value = (one_card_value + bust_count * rules.bust_payout) / remaining
            hit = (hit + bust_count * rules.bust_payout) / remaining
        else:
            for hole in range(10):
                if shoe[hole] > draws.counts[draw, hole]:
                    one_card_value = dealer.refill_values[up, hole, states[draw], 0]
                    hit = dealer.refill_values[up, hole, states[draw], 1]
        values[draw, HIT] = hit
        may_double = draws.size[draw] == doubles_at
        if may_double:
            values[draw, DOUBLE] = 2 * one_card_value + rules.peek * compute_natural_probability(
                draws, shoe, up, draw
            )
        if not follow_plan:
            too_few_cards = draw == 0 and doubles_at > 0
            move = HIT if too_few_cards or hit > values[draw, STAND] else STAND
            may_double &= rules.doubling_states >> states[draw] & 1 == 1
            plan[draw] = (
                DOUBLE if may_double and values[draw, DOUBLE] > values[draw, move] else move
            )
        values[draw, BEST] = values[draw, plan[draw]]


@compile_internal
def _evaluate_split(
    draws: DrawTables,
    dealer: DealerTables,
    rules: RuleConstants,
    shoe: Int64Array,
    up: int,
    pair: int,
    weights: FloatArray,
    workspace: Workspace,
) -> float:
    """The value of splitting: see `compute_resplit_weights`. `shoe` excludes the pair."""
    values, plan = workspace[0], workspace[1][2]
    start, copies = draws.next_state[0, pair], shoe[pair]
    is_one_card = pair == rules.one_card_split
    doubles_at = 0 if is_one_card else 1 if rules.double_after_split else NEVER_DOUBLE
    plan[0] = DOUBLE  # For a one-card split: two such hands are worth what a double would be.
    terms = np.empty((weights.shape[2], 2))
    for power in range(max(1, count_resplit_terms(rules, shoe, pair, weights))):
        follow_plan = is_one_card or power > 0
        _evaluate_hands(draws, dealer, rules, shoe, up, start, doubles_at, follow_plan, workspace)
        terms[power, 0] = values[0, HIT]
        terms[power, 1] = values[draws.next_draw[0, pair], STAND if is_one_card else BEST]
        if is_one_card:
            refund = rules.peek * compute_natural_probability(draws, shoe, up, ZERO)
            terms[power, 0] = (values[0, DOUBLE] - refund) / 2
        shoe[pair] -= 1
    shoe[pair] = copies
    return sum_split_terms(rules, shoe, up, pair, weights, terms)


@compile_entry_point
def compute_dealer_outcomes(
    dealer: DealerTables, shoe: Int64Array, up: int, probabilities: FloatArray
) -> None:
    rows = np.ones((TERMINAL_ROW + MAX_STAGES, LANES))
    rows[REMAINING_ROW, 0] = count_cards(shoe)
    for card in range(10):
        rows[card, 0] = shoe[card]
    for outcome in range(len(probabilities)):
        _compute_expected_scores(dealer, shoe, up, outcome, count_cards(shoe), rows)
        probabilities[outcome] = rows[SUM_ROW, 0]


@compile_entry_point
def price_hand(
    draws: DrawTables,
    dealer: DealerTables,
    rules: RuleConstants,
    shoe: Int64Array,
    up: int,
    state: int,
) -> tuple[float, float, float]:
    """Return the values of standing, hitting and doubling, for a hand that is not a natural."""
    workspace = _allocate_workspace(draws, dealer, state)
    _evaluate_hands(draws, dealer, rules, shoe, up, state, ZERO, CHOOSE_PLAN, workspace)
    refund, values = rules.peek * compute_natural_probability(draws, shoe, up, ZERO), workspace[0]
    return values[0, STAND] + refund, values[0, HIT] + refund, values[0, DOUBLE] + refund


@compile_entry_point
def price_planned_hit(
    draws: DrawTables,
    dealer: DealerTables,
    rules: RuleConstants,
    shoe: Int64Array,
    up: int,
    state: int,
    assumed_shoe: Int64Array,
) -> float:
    """Return the value of hitting, then following the best strategy for `assumed_shoe`."""
    workspace = _allocate_workspace(draws, dealer, state)
    _evaluate_hands(draws, dealer, rules, assumed_shoe, up, state, ZERO, CHOOSE_PLAN, workspace)
    workspace[1][2, 0] = HIT
    _evaluate_hands(draws, dealer, rules, shoe, up, state, ZERO, FOLLOW_PLAN, workspace)
    return float(
        workspace[0][0, HIT] + rules.peek * compute_natural_probability(draws, shoe, up, ZERO)
    )


@compile_entry_point
def price_split(
    draws: DrawTables,
    dealer: DealerTables,
    rules: RuleConstants,
    shoe: Int64Array,
    up: int,
    pair: int,
    weights: FloatArray,
) -> float:
    workspace = _allocate_workspace(draws, dealer, draws.next_state[0, pair])
    return _evaluate_split(draws, dealer, rules, shoe, up, pair, weights, workspace)


@compile_entry_point
def compute_edge(
    draws: DrawTables,
    dealer: DealerTables,
    rules: RuleConstants,
    shoe: Int64Array,
    weights: FloatArray,
) -> float:
    workspace, split_workspace = (
        _allocate_workspace(draws, dealer, ZERO),
        _allocate_workspace(draws, dealer, ZERO),
    )
    values = workspace[0]
    card_count, total = count_cards(shoe), 0.0
    for up in range(10):
        up_count = shoe[up]
        if not up_count:
            continue
        shoe[up] -= 1
        _evaluate_hands(draws, dealer, rules, shoe, up, ZERO, TWO, CHOOSE_PLAN, workspace)
        for low in range(10):
            for high in range(low, 10):
                ways = up_count * count_deals(shoe, low, high)
                if ways <= 0:
                    continue
                split = -np.inf
                if low == high and rules.resplits >= 0:
                    shoe[low] -= 2
                    split = _evaluate_split(
                        draws, dealer, rules, shoe, up, low, weights, split_workspace
                    )
                    shoe[low] += 2
                played = values[draws.next_draw[draws.next_draw[0, low], high], BEST]
                total += ways * evaluate_deal(draws, rules, shoe, up, low, high, played, split)
        shoe[up] += 1
    return total / (card_count * (card_count - 1) * (card_count - 2))
