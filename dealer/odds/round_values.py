"""Compiled arithmetic that both kernels use to turn hands' values into a split's and a deal's.

Under a peek, the values that these functions take exclude the refund that `kernel` describes.
"""

from dealer.odds.compilation import compile_internal
from dealer.odds.lookup_tables import DrawTables, FloatArray, Int64Array, RuleConstants


@compile_internal
def count_cards(shoe: Int64Array) -> int:
    card_count = 0
    for card in range(10):
        card_count += shoe[card]
    return card_count


@compile_internal
def compute_natural_probability(draws: DrawTables, shoe: Int64Array, up: int, draw: int) -> float:
    """Return the probability that the hole card makes a natural, with `draw` removed."""
    if 0 < up < 9:
        return 0.0
    return float(
        (shoe[9 - up] - draws.counts[draw, 9 - up]) / (count_cards(shoe) - draws.size[draw])
    )


@compile_internal
def count_resplit_terms(
    rules: RuleConstants, shoe: Int64Array, pair: int, weights: FloatArray
) -> int:
    """Return how many powers in `weights` apply to `shoe`, which excludes the pair."""
    may_resplit = pair != rules.one_card_split or rules.resplit_aces
    if not may_resplit or count_cards(shoe) <= weights.shape[2]:
        return 0
    return int(min(weights.shape[2], shoe[pair] + 1))


@compile_internal
def sum_split_terms(
    rules: RuleConstants,
    shoe: Int64Array,
    up: int,
    pair: int,
    weights: FloatArray,
    terms: FloatArray,
) -> float:
    """Return the value of splitting: see `compute_resplit_weights`.

    `shoe` excludes the pair and the up card. Row k of `terms` is for that shoe with k fewer of the
    pair's card: the value of one split hand, and of one that has paired again.
    """
    card_count, copies = count_cards(shoe), shoe[pair]
    refund_count = shoe[9 - up] if rules.peek and not 0 < up < 9 else 0
    is_pair_refunded = refund_count > 0 and pair == 9 - up
    value = 2 * (terms[0, 0] + refund_count / card_count)
    probability, gain, waiting_gain = 1.0, 0.0, 0.0
    for power in range(count_resplit_terms(rules, shoe, pair, weights)):
        hand, paired = terms[power, 0] + refund_count / card_count, 0.0
        pair_probability = copies / card_count
        card_count, copies = card_count - 1, copies - 1
        refund_count -= is_pair_refunded
        if pair_probability:
            paired = pair_probability * (terms[power, 1] + refund_count / card_count)
        gain += probability * (weights[0, 0, power] * hand + weights[0, 1, power] * paired)
        waiting_gain += probability * (weights[1, 0, power] * hand + weights[1, 1, power] * paired)
        probability *= pair_probability
    return float(value + max(gain, 0.0) - max(waiting_gain, 0.0))


@compile_internal
def count_deals(shoe: Int64Array, low: int, high: int) -> int:
    """Return the number of ordered ways to draw the cards `low` and `high`."""
    return int(shoe[low] * (shoe[low] - 1 if low == high else 2 * shoe[high]))


@compile_internal
def evaluate_deal(
    draws: DrawTables,
    rules: RuleConstants,
    shoe: Int64Array,
    up: int,
    low: int,
    high: int,
    played_value: float,
    split_value: float,
) -> float:
    """Return a deal's value before the peek, with insurance. `shoe` excludes only the up card.

    `played_value` is the best of standing, hitting and doubling. `split_value` is the result of
    `sum_split_terms`, or negative infinity.
    """
    draw = draws.next_draw[draws.next_draw[0, low], high]
    natural = compute_natural_probability(draws, shoe, up, draw)
    refund = rules.peek * natural
    best = max(played_value + refund, split_value)
    if rules.surrender:
        best = max(best, rules.surrender_payout * (1 - refund))
    if draws.total[draws.next_state[draws.next_state[0, low], high]] == 21:
        best = max(best, rules.natural_payout * (1 - natural))
    else:
        best -= refund
    if up == 0:
        best += rules.insurance_stake * max(natural * (rules.insurance_payout + 1) - 1, 0.0)
    return best
