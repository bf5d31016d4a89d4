"""The compiled value of standing, against all ten up cards in one pass over the dealer's draws.

The up card is dealt after the player's cards, so the probability of each set of dealer's cards is
computed once and shared by every up card in the set. The shoe must not be able to run out.
"""

from typing import NamedTuple

import numpy as np

from dealer.odds.compilation import compile_unfused
from dealer.odds.joint_tables import Float32Array, JointTables
from dealer.odds.kernel import MAX_DEPTH
from dealer.odds.lookup_tables import (
    DrawTables,
    Int64Array,
    UInt16Array,
)
from dealer.odds.round_values import count_cards
from dealer.odds.simd import LANES, load_row, store_row

EPSILON = 1e-20
"""Added to a divisor that is 0 only where the dividend is 0 too. It changes no other integer."""
_REMAINING_ROW, _RESULT_ROW, _ZERO_ROW, _INVERSE_ROW = range(10, 14)
_WEIGHT_ROW, _TERMINAL_ROW = _INVERSE_ROW + MAX_DEPTH, _INVERSE_ROW + 2 * MAX_DEPTH
"""Rows of the scratch space. The first ten hold each lane's shoe."""


class PrunedTree(NamedTuple):
    """The nodes of `JointTables` that one shoe can deal, and scratch space to evaluate them."""

    nodes: UInt16Array
    """As `JointTables.nodes`, followed by the node's index there."""
    copy_counts: Float32Array
    """By node: earlier copies of its last card."""
    max_depth: int
    member_ends: Int64Array
    """By up card and depth: the end of that range of members. The deepest come first."""
    member_nodes: UInt16Array
    member_orders: Float32Array
    rows: Float32Array
    node_rows: Float32Array


@compile_unfused
def prune_tree(draws: DrawTables, joint: JointTables, shoe: Int64Array) -> PrunedTree:
    nodes = np.empty((len(joint.nodes), 5), np.uint16)
    copy_counts = np.empty(len(joint.nodes), np.float32)
    new_indexes = np.empty(len(joint.nodes), np.int64)
    node_count = max_depth = 0
    for node in range(len(joint.nodes)):
        is_possible = True
        for card in range(10):
            is_possible &= draws.counts[joint.draws[node], card] <= shoe[card]
        new_indexes[node] = node_count if is_possible else -1
        if is_possible:
            for column in range(4):
                nodes[node_count, column] = joint.nodes[node, column]
            nodes[node_count, 4], copy_counts[node_count] = node, joint.nodes[node, 2]
            max_depth = max(max_depth, int(joint.nodes[node, 0]))
            node_count += 1
    member_ends = np.zeros((10, MAX_DEPTH), np.int64)
    member_nodes = np.empty(len(joint.members), np.uint16)
    member_orders = np.empty(len(joint.members), np.float32)
    member_count = 0
    for member in range(len(joint.members)):
        up, node, orders = (
            joint.members[member, 0],
            joint.members[member, 1],
            joint.members[member, 2],
        )
        member_nodes[member_count], member_orders[member_count] = new_indexes[node], orders
        member_count += new_indexes[node] >= 0
        member_ends[up, joint.nodes[node, 0]] = member_count
    rows = np.ones((_TERMINAL_ROW + joint.terminal_scores.shape[1], LANES), np.float32)
    rows[_ZERO_ROW] = 0
    node_rows = np.empty((node_count, LANES), np.float32)
    return PrunedTree(
        nodes[:node_count],
        copy_counts,
        max_depth,
        member_ends,
        member_nodes,
        member_orders,
        rows,
        node_rows,
    )


@compile_unfused
def _evaluate_nodes(joint: JointTables, tree: PrunedTree, score: int) -> None:
    """Store the ways to draw each node in one order, times the total score of its next cards."""
    rows, nodes, node_rows = tree.rows, tree.nodes, tree.node_rows
    terminal_scores, held_scores = joint.terminal_scores, joint.held_scores
    for depth in range(tree.max_depth + 1):
        store_row(rows, _INVERSE_ROW + depth, 1.0)
        remaining = load_row(rows, _REMAINING_ROW) - float(depth) + EPSILON
        store_row(rows, _INVERSE_ROW + depth, load_row(rows, _INVERSE_ROW + depth) / remaining)
    for stage in range(terminal_scores.shape[1]):
        payoff = load_row(rows, 0) * terminal_scores[score, stage, 0]
        for card in range(1, 10):
            if terminal_scores[score, stage, card]:
                payoff = payoff + load_row(rows, card) * terminal_scores[score, stage, card]
        store_row(rows, _TERMINAL_ROW + stage, payoff)
    store_row(rows, _WEIGHT_ROW, 1.0)
    for node in range(len(nodes)):
        depth = nodes[node, 0]
        factor = load_row(rows, nodes[node, 1]) - tree.copy_counts[node]
        weight = load_row(rows, _WEIGHT_ROW + depth - 1) * factor
        store_row(rows, _WEIGHT_ROW + depth, weight)
        payoff = load_row(rows, _TERMINAL_ROW + nodes[node, 3]) - held_scores[score, nodes[node, 4]]
        store_row(node_rows, node, weight * payoff)


@compile_unfused
def evaluate_standing(
    draws: DrawTables,
    joint: JointTables,
    tree: PrunedTree,
    shoe: Int64Array,
    score: int,
    base: float,
    queue: UInt16Array,
    stand: Float32Array,
) -> None:
    """Store in stand[draw, up], for each draw in `queue`, the up card's probability times the
    sum of `base` and the expected relative score."""
    rows, node_rows, card_count = tree.rows, tree.node_rows, count_cards(shoe)
    member_nodes, member_orders = tree.member_nodes, tree.member_orders
    for first in range(0, len(queue), LANES):
        lane_count = min(LANES, len(queue) - first)
        for lane in range(lane_count):
            draw = queue[first + lane]
            rows[_REMAINING_ROW, lane] = card_count - draws.size[draw]
            for card in range(10):
                rows[card, lane] = shoe[card] - draws.counts[draw, card]
            store_row(stand, draw, 0.0)
        _evaluate_nodes(joint, tree, score)
        member = 0
        for up in range(10):
            total = load_row(rows, _ZERO_ROW)
            for depth in range(tree.max_depth, 0, -1):
                while member < tree.member_ends[up, depth]:
                    index = np.uint32(member)
                    total = total + load_row(node_rows, member_nodes[index]) * member_orders[index]
                    member += 1
                total = total * load_row(rows, _INVERSE_ROW + depth)
            total = (total + load_row(rows, up) * base) * load_row(rows, _INVERSE_ROW)
            store_row(rows, _RESULT_ROW, total)
            for lane in range(lane_count):
                stand[queue[first + lane], up] = rows[_RESULT_ROW, lane]
