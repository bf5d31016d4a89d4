"""The grader's compiled edge, which plays each hand against all ten up cards at once.

A row has one lane for each up card. It holds a hand's value less a bust's payout, times the
probability of the up card once the hand is out of the shoe. A hit is then a plain weighted sum of
rows, and a bust adds nothing to it.

Without splits the result equals `kernel.compute_edge` to single precision. An unlikely split hand
takes its standing value from the same hand unsplit, plus the linear effect of the pair.
"""

from typing import NamedTuple

import numpy as np

from dealer.odds.compilation import compile_unfused, compile_unfused_entry_point
from dealer.odds.joint_standing import EPSILON, PrunedTree, evaluate_standing, prune_tree
from dealer.odds.joint_tables import Float32Array, JointTables
from dealer.odds.kernel import (
    CHOOSE_PLAN,
    DOUBLE,
    FOLLOW_PLAN,
    NEVER_DOUBLE,
    PLAYABLE,
    TWO,
    ZERO,
    mark_reachable_draws,
)
from dealer.odds.lookup_tables import (
    DEALER_OUTCOMES,
    DealerTables,
    DrawTables,
    FloatArray,
    Int64Array,
    RuleConstants,
    UInt8Array,
    UInt16Array,
)
from dealer.odds.round_values import (
    count_cards,
    count_deals,
    count_resplit_terms,
    evaluate_deal,
    sum_split_terms,
)
from dealer.odds.simd import LANES, is_greater, load_row, store_row

FIRST_STANDING_SCORE = len(DEALER_OUTCOMES)
TOLERANCE = 2e-8
"""A split hand is evaluated exactly while its error scale exceeds this. The scale is the
probability of its pair and of the further copies removed, over the square of the card count."""
SCALE_PER_CARD = 0.25
"""What each card that a split hand draws multiplies its error scale by."""


class _Workspace(NamedTuple):
    stand: Float32Array
    best: Float32Array
    should_hit: Float32Array
    """By draw and up card: 1 or 0, as is `should_double`."""
    should_double: Float32Array
    draw_info: UInt8Array
    queues: UInt16Array
    """As in `kernel.Workspace`, as is `draw_info`."""
    scratch: Float32Array


@compile_unfused
def _store_shoe_row(shoe: Int64Array, scratch: Float32Array) -> None:
    for card in range(10):
        scratch[0, card] = shoe[card]


@compile_unfused
def _evaluate_hands(
    draws: DrawTables,
    joint: JointTables,
    rules: RuleConstants,
    shoe: Int64Array,
    start: int,
    doubles_at: int,
    follow_plan: bool,
    workspace: _Workspace,
) -> None:
    """Fill `workspace.best` from `workspace.stand`. Parameters are as in `kernel`."""
    stand, best, should_hit, should_double, draw_info, _, scratch = workspace
    pip_capacity, card_count = draws.pip_capacity[start], count_cards(shoe)
    for draw in range(draws.count_by_max_pips[pip_capacity] - 1, -1, -1):
        if not draw_info[1, draw]:
            continue
        value = load_row(stand, draw)
        card_limit = min(10, pip_capacity - draws.pips[draw])
        if draw_info[1, draw] != PLAYABLE or not card_limit:
            store_row(best, draw, value)
            continue
        inverse = 1 / (card_count - draws.size[draw])
        hit = load_row(scratch, 1)
        for card in range(card_limit):
            copies = shoe[card] - draws.counts[draw, card]
            if copies > 0:
                hit = hit + load_row(best, draws.next_draw[draw, card]) * (copies * inverse)
        if not follow_plan:
            store_row(should_hit, draw, is_greater(hit, value))
        value = value + load_row(should_hit, draw) * (hit - value) if draw else hit
        if draws.size[draw] == doubles_at and rules.doubling_states >> draw_info[0, draw] & 1:
            for up in range(10):
                scratch[2, up] = rules.bust_payout * inverse * (shoe[up] - draws.counts[draw, up])
            ace_count, ten_count = shoe[0] - draws.counts[draw, 0], shoe[9] - draws.counts[draw, 9]
            refund = rules.peek * ace_count * ten_count * inverse / (1 / inverse - 1)
            scratch[2, 0] += refund
            scratch[2, 9] += refund
            double = load_row(scratch, 2)
            for card in range(card_limit):
                copies = shoe[card] - draws.counts[draw, card]
                if copies > 0:
                    one_card = load_row(stand, draws.next_draw[draw, card])
                    double = double + one_card * (2 * copies * inverse)
            if not follow_plan:
                store_row(should_double, draw, is_greater(double, value))
            value = value + load_row(should_double, draw) * (double - value)
        store_row(best, draw, value)


@compile_unfused
def _get_value(
    draws: DrawTables,
    rules: RuleConstants,
    shoe: Int64Array,
    rows: Float32Array,
    draw: int,
    up: int,
) -> float:
    """Return the value of `draw` given the up card, from its row. `shoe` includes the up card."""
    up_count = shoe[up] - draws.counts[draw, up]
    if up_count <= 0:
        return 0.0
    return float(
        rows[draw, up] * (count_cards(shoe) - draws.size[draw]) / up_count + rules.bust_payout
    )


@compile_unfused
def _compute_removal_effects(
    draws: DrawTables,
    dealer: DealerTables,
    joint: JointTables,
    rules: RuleConstants,
    tree: PrunedTree,
    shoe: Int64Array,
    stand: Float32Array,
) -> Float32Array:
    """By score, card and up card: how standing's value changes when that card is removed."""
    effects = np.zeros((len(dealer.base), 10, LANES), np.float32)
    queue = np.zeros(11, np.uint16)
    for card in range(10):
        queue[card] = draws.next_draw[0, card] if shoe[card] else 0
    for score in range(FIRST_STANDING_SCORE, len(dealer.base)):
        evaluate_standing(draws, joint, tree, shoe, score, 0.0, queue, stand)
        for card in range(10):
            for up in range(10):
                effects[score, card, up] = _get_value(
                    draws, rules, shoe, stand, int(queue[card]), up
                ) - _get_value(draws, rules, shoe, stand, ZERO, up)
    return effects


@compile_unfused
def _evaluate_split_standing(
    draws: DrawTables,
    dealer: DealerTables,
    joint: JointTables,
    rules: RuleConstants,
    tree: PrunedTree,
    shoe: Int64Array,
    pair: int,
    removed_count: int,
    error_scale: float,
    unsplit: Float32Array,
    effects: Float32Array,
    workspace: _Workspace,
) -> None:
    """Fill `workspace.stand` for a split hand, with `removed_count` more of `pair` out of play."""
    stand, queues, scratch = workspace.stand, workspace.queues, workspace.scratch
    card_count, max_exact_size = count_cards(shoe), -1
    while error_scale > TOLERANCE:
        max_exact_size += 1 if max_exact_size > 0 else 2
        error_scale *= SCALE_PER_CARD
    _store_shoe_row(shoe, scratch)
    for score in range(FIRST_STANDING_SCORE, len(queues)):
        queue, exact_count = queues[score], 0
        effect = load_row(effects[score], pair) * float(removed_count + 1)
        for index in range(1, queue[0] + 1):
            draw = queue[index]
            if draws.size[draw] <= max_exact_size:
                exact_count += 1
                queue[exact_count] = draw
                continue
            up_counts = load_row(scratch, 0) - load_row(joint.count_rows, draw)
            value = load_row(unsplit, draws.next_draw[draw, pair]) + effect
            store_row(stand, draw, value * up_counts * (1 / (card_count - draws.size[draw])))
        base = dealer.base[score] - rules.bust_payout
        evaluate_standing(draws, joint, tree, shoe, score, base, queue[1 : exact_count + 1], stand)


@compile_unfused
def _evaluate_splits(
    draws: DrawTables,
    dealer: DealerTables,
    joint: JointTables,
    rules: RuleConstants,
    tree: PrunedTree,
    shoe: Int64Array,
    weights: FloatArray,
    workspace: _Workspace,
    unsplit: Float32Array,
    split_values: FloatArray,
) -> None:
    """Fill `split_values`, by pair and up card. `workspace` holds the unsplit hands on entry."""
    stand, best, _, _, draw_info, queues, scratch = workspace
    card_count = count_cards(shoe)
    _store_shoe_row(shoe, scratch)
    for draw in range(len(stand)):
        if draw_info[1, draw]:
            up_counts = load_row(scratch, 0) - load_row(joint.count_rows, draw) + EPSILON
            remaining = float(card_count - draws.size[draw])
            store_row(unsplit, draw, load_row(stand, draw) * remaining / up_counts)
    effects = _compute_removal_effects(draws, dealer, joint, rules, tree, shoe, stand)
    terms = np.zeros((10, weights.shape[2], 2))
    doubles_at = 1 if rules.double_after_split else NEVER_DOUBLE
    draw_info[2, 0] = DOUBLE  # The plan of a one-card split, for `mark_reachable_draws`.
    for pair in range(10):
        copies = shoe[pair]
        if copies < 2:
            continue
        start, is_one_card = draws.next_state[0, pair], pair == rules.one_card_split
        error_scale = count_deals(shoe, pair, pair) / float(card_count) ** 4
        shoe[pair] -= 2
        for power in range(max(1, count_resplit_terms(rules, shoe, pair, weights))):
            if power > 1 and error_scale < TOLERANCE * SCALE_PER_CARD**2:
                for up in range(10):
                    for kind in range(2):
                        previous = terms[up, power - 1, kind]
                        terms[up, power, kind] = 2 * previous - terms[up, power - 2, kind]
                continue
            mark_reachable_draws(draws, dealer, shoe, start, is_one_card, draw_info, queues)
            _evaluate_split_standing(
                draws, dealer, joint, rules, tree, shoe, pair, power, error_scale, unsplit, effects,
                workspace,
            )  # fmt: skip
            follow_plan = FOLLOW_PLAN if power else CHOOSE_PLAN
            _evaluate_hands(draws, joint, rules, shoe, start, doubles_at, follow_plan, workspace)
            pair_draw = int(draws.next_draw[0, pair])
            for up in range(10):
                terms[up, power, 0] = _get_value(draws, rules, shoe, best, ZERO, up)
                terms[up, power, 1] = _get_value(draws, rules, shoe, best, pair_draw, up)
            error_scale *= shoe[pair] / count_cards(shoe)
            shoe[pair] -= 1
        shoe[pair] = copies - 2
        for up in range(10):
            if shoe[up]:
                shoe[up] -= 1
                split_values[pair, up] = sum_split_terms(rules, shoe, up, pair, weights, terms[up])
                shoe[up] += 1
        shoe[pair] = copies


def allocate_rows(draws: DrawTables) -> Float32Array:
    """Return scratch space to reuse, since mapping it afresh would cost as much as an edge."""
    return np.zeros((5, len(draws.size), LANES), np.float32)


@compile_unfused_entry_point
def estimate_edge(
    draws: DrawTables,
    dealer: DealerTables,
    rules: RuleConstants,
    joint: JointTables,
    shoe: Int64Array,
    weights: FloatArray,
    rows: Float32Array,
) -> float:
    """Return the edge of `shoe`, which no hand and dealer together may be able to exhaust.

    `rows` is from `allocate_rows`. Its contents on entry do not affect the result.
    """
    size = len(draws.size)
    stand, best = rows[0], rows[1]
    draw_info = np.zeros((3, size), np.uint8)
    queues = np.empty((len(dealer.base), size + 1), np.uint16)
    workspace = _Workspace(
        stand, best, rows[2], rows[3], draw_info, queues, np.zeros((3, LANES), np.float32)
    )
    tree = prune_tree(draws, joint, shoe)
    mark_reachable_draws(draws, dealer, shoe, ZERO, CHOOSE_PLAN, draw_info, queues)
    for score in range(FIRST_STANDING_SCORE, len(queues)):
        base, queue = dealer.base[score] - rules.bust_payout, queues[score]
        evaluate_standing(draws, joint, tree, shoe, score, base, queue[1 : queue[0] + 1], stand)
    _evaluate_hands(draws, joint, rules, shoe, ZERO, TWO, CHOOSE_PLAN, workspace)
    played_values, split_values = np.zeros((10, 10, 10)), np.zeros((10, 10))
    for low in range(10):
        for high in range(low, 10):
            draw = int(draws.next_draw[draws.next_draw[0, low], high])
            for up in range(10):
                played_values[low, high, up] = _get_value(draws, rules, shoe, best, draw, up)
    if rules.resplits >= 0:
        _evaluate_splits(
            draws, dealer, joint, rules, tree, shoe, weights, workspace, rows[4], split_values
        )
    card_count, total = count_cards(shoe), 0.0
    for up in range(10):
        up_count = shoe[up]
        if not up_count:
            continue
        shoe[up] -= 1
        for low in range(10):
            for high in range(low, 10):
                ways = up_count * count_deals(shoe, low, high)
                if ways > 0:
                    split = (
                        split_values[low, up] if low == high and rules.resplits >= 0 else -np.inf
                    )
                    played = played_values[low, high, up]
                    total += ways * evaluate_deal(draws, rules, shoe, up, low, high, played, split)
        shoe[up] += 1
    return total / (card_count * (card_count - 1) * (card_count - 2))
