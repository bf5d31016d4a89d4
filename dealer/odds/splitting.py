"""The value of resplitting, as a sum over shoes with successively fewer of the pair's card.

Split hands follow one plan, so the cards that other hands take do not change a hand's expected
value. Only this matters: whether each second card made a pair again. Write x for a card that did
and 1 - x for one that did not, and the value of all the hands is a polynomial in x.
"""

from functools import cache

import numpy as np

from dealer.odds.lookup_tables import FloatArray

_HAND, _PAIRED = 0, 1


@cache
def compute_resplit_weights(resplits: int, waiting_count: int = 0) -> FloatArray:
    """What always resplitting gains over never doing so: after this split, and without it.

    Indexed by those two cases, then by a hand with any second card or one that pairs again, then
    by the power of x. The `waiting_count` hands without a second card share the `resplits`.
    """
    term_count = 2 * resplits + waiting_count + 1 if resplits or waiting_count else 1
    cases = (waiting_count + 2, resplits), (waiting_count, resplits + 1)
    return np.array(
        [
            _compute_resplit_polynomial(*case, term_count)
            - _compute_resplit_polynomial(case[0], 0, term_count)
            for case in cases
        ]
    )


def _compute_resplit_polynomial(hand_count: int, resplits: int, term_count: int) -> FloatArray:
    value = np.zeros((2, term_count))
    if not hand_count or not resplits:
        value[_HAND, 0] = hand_count
        return value
    value[_HAND, 0], value[_PAIRED, 0] = 1, -1
    paired, unpaired = (
        _compute_resplit_polynomial(hand_count + 1, resplits - 1, term_count),
        _compute_resplit_polynomial(hand_count - 1, resplits, term_count),
    )
    value += unpaired
    value[:, 1:] += (paired - unpaired)[:, :-1]
    return value
