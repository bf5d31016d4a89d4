"""The Python interface to the compiled solver. Callers validate its arguments."""

import threading
from collections.abc import Sequence

import numpy as np

from dealer.game.cards import Counts
from dealer.game.rules import Rules
from dealer.odds import kernel, lookup_tables, splitting
from dealer.odds.compilation import bind_arguments

_thread_state = threading.local()


class Solver:
    """Under a peek, values are still to be divided by the chance that there is no natural."""

    def __init__(self, rules: Rules) -> None:
        self.rule_constants = lookup_tables.build_rule_constants(rules)
        self._dealer_tables = lookup_tables.build_dealer_tables(rules.hit_soft_17)
        self._hit_soft_17 = rules.hit_soft_17
        self._edge_weights = splitting.compute_resplit_weights(max(self.rule_constants.resplits, 0))
        self._tables = lookup_tables.build_draw_tables(), self._dealer_tables, self.rule_constants
        self._price_hand = bind_arguments(kernel.price_hand, *self._tables)
        self._price_planned_hit = bind_arguments(kernel.price_planned_hit, *self._tables)

    def price_hand(
        self, total: int, soft: bool, up: int, unseen: Counts
    ) -> tuple[float, float, float]:
        """Return the values of standing, hitting and doubling."""
        state = lookup_tables.encode_state(total, soft)
        return self._price_hand(np.array(unseen, np.int64), up - 1, state)

    def price_planned_hit(
        self, total: int, soft: bool, up: int, unseen: Counts, assumed_unseen: Counts
    ) -> float:
        """Return the value of hitting, then following the best strategy for `assumed_unseen`."""
        shoe, assumed_shoe = np.array(unseen, np.int64), np.array(assumed_unseen, np.int64)
        state = lookup_tables.encode_state(total, soft)
        return self._price_planned_hit(shoe, up - 1, state, assumed_shoe)

    def price_split(
        self, pair: int, up: int, unseen: Counts, hand_count: int, waiting_count: int
    ) -> float:
        weights = splitting.compute_resplit_weights(
            self.rule_constants.resplits + 1 - hand_count, waiting_count
        )
        return kernel.price_split(*self._tables, np.array(unseen), up - 1, pair - 1, weights)

    def compute_edge(self, unseen: Counts) -> float:
        return kernel.compute_edge(*self._tables, np.array(unseen), self._edge_weights)

    def estimate_edge(self, unseen: Counts) -> float:
        """As `compute_edge`, by `joint_kernel`. `unseen` must be too large to run out."""
        from dealer.odds import joint_kernel, joint_tables

        tables = *self._tables, joint_tables.build_joint_tables(self._hit_soft_17)
        if not hasattr(_thread_state, "rows"):
            _thread_state.rows = joint_kernel.allocate_rows(tables[0])
        shoe = np.array(unseen)
        return joint_kernel.estimate_edge(*tables, shoe, self._edge_weights, _thread_state.rows)

    def compute_dealer_outcomes(self, up: int, unseen: Counts) -> Sequence[float]:
        """The chances of 17 to 21, a natural and a bust."""
        probabilities = np.empty(len(lookup_tables.DEALER_OUTCOMES))
        kernel.compute_dealer_outcomes(self._dealer_tables, np.array(unseen), up - 1, probabilities)
        return [max(probability, 0.0) for probability in probabilities.tolist()]
