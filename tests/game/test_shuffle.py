from collections import Counter

from dealer.game.cards import DECK
from dealer.game.shuffle import create_shuffle


def test_each_seed_table_and_shoe_has_its_own_order():
    orders = {
        tuple(create_shuffle(seed, table)(number, DECK))
        for seed in "ab"
        for table in (1, 2)
        for number in (0, 1)
    }
    assert len(orders) == 8
    assert all(sorted(order) == sorted(DECK) for order in orders)


def test_every_card_is_equally_likely_at_every_index():
    shuffle, shoe_count = create_shuffle("even"), 10_400
    counts = Counter(
        pair for number in range(shoe_count) for pair in enumerate(shuffle(number, DECK))
    )
    expected, degrees_of_freedom = shoe_count / 52, 51 * 51
    chi_square = sum((count - expected) ** 2 / expected for count in counts.values()) * 51 / 52
    assert len(counts) == 52 * 52
    assert abs(chi_square - degrees_of_freedom) < 4 * (2 * degrees_of_freedom) ** 0.5
