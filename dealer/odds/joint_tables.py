"""The dealer's ten trees merged into one, for `joint_kernel`.

A node here is a set of cards that the dealer hits, up card included. It stands for one node in the
tree of each card that could have been the up card. Those are its members.
"""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealer.odds.lookup_tables import (
    Int64Array,
    UInt16Array,
    build_dealer_tables,
    build_draw_tables,
)
from dealer.odds.simd import LANES

type Float32Array = NDArray[np.float32]


class JointTables(NamedTuple):
    nodes: UInt16Array
    """By node, in depth-first order: depth, last card, earlier copies of that card, and stage."""
    draws: UInt16Array
    """By node: its cards."""
    held_scores: Float32Array
    """By score and node: the sum of `terminal_scores` over the cards that the node holds."""
    terminal_scores: Float32Array
    """By score, stage and card: the score if that card ends the dealer's hand."""
    members: Int64Array
    """By member: up card, node, and the orders in which it can be drawn. They are sorted by up
    card, and then deepest first."""
    count_rows: Float32Array
    """`DrawTables.counts`, padded to LANES columns."""


@cache
def build_joint_tables(hit_soft_17: bool) -> JointTables:
    draws, dealer = build_draw_tables(), build_dealer_tables(hit_soft_17)
    member_draws: list[int] = []
    children: dict[int, dict[int, int]] = defaultdict(dict)
    stage_by_draw: dict[int, tuple[int, int]] = {}
    for up in range(10):
        path = [0]
        for depth, card, _, stage, _ in dealer.nodes[slice(*dealer.roots[up : up + 2])].tolist():
            last_card = card if depth else up
            draw = draws.next_draw.item(path[depth], last_card)
            if draw not in stage_by_draw:
                stage_by_draw[draw] = up, stage
                children[path[depth]][draw] = last_card
            path[depth + 1 :] = [draw]
            member_draws.append(draw)

    last_cards: dict[int, int] = {}
    pending = list(children[0].items())
    while pending:
        draw, last_cards[draw] = pending.pop()
        pending += children[draw].items()
    node_draws, cards = list(last_cards), list(last_cards.values())
    ups, stages = np.transpose([stage_by_draw[draw] for draw in node_draws])
    node_scores = dealer.terminal_scores[:, ups, stages]
    stage_keys = [scores.tobytes() for scores in node_scores.swapaxes(0, 1)]
    node_by_stage = {key: node for node, key in enumerate(stage_keys)}
    columns = (
        draws.size[node_draws],
        cards,
        draws.counts[node_draws, cards] - 1,
        list(map(list(node_by_stage).index, stage_keys)),
    )
    node_by_draw = {draw: node for node, draw in enumerate(node_draws)}
    member_ups = np.repeat(range(10), np.diff(dealer.roots))
    members = member_ups, [node_by_draw[draw] for draw in member_draws], dealer.terms[0, :, 0]
    member_order = np.lexsort((-draws.size[member_draws], member_ups))
    return JointTables(
        nodes=np.stack(columns, axis=1).astype(np.uint16),
        draws=np.array(node_draws, np.uint16),
        held_scores=(node_scores * draws.counts[node_draws]).sum(axis=2).astype(np.float32, "C"),
        terminal_scores=node_scores[:, list(node_by_stage.values())].astype(np.float32, "C"),
        members=np.stack(members, axis=1).astype(np.int64)[member_order],
        count_rows=np.pad(draws.counts, ((0, 0), (0, LANES - 10))).astype(np.float32),
    )
