"""Hand arithmetic, the dealer's rule, and what a finished hand pays."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from dealer.game.cards import VALUE, Card
from dealer.game.money import TENTHS_PER_CHIP
from dealer.game.rules import Rules

Outcome = Literal["blackjack", "win", "push", "lose", "bust", "surrender"]


class Hand(Struct, frozen=True, gc=False):
    """`total` counts an ace as 11 where that fits, and `soft` says that it does."""

    cards: tuple[Card, ...]
    total: int
    soft: bool
    wager: int

    def with_card(self, card: Card) -> Hand:
        total, soft = add_card(self.total, self.soft, VALUE[card])
        return Hand((*self.cards, card), total, soft, self.wager)


def add_card(total: int, soft: bool, value: int) -> tuple[int, bool]:
    """Return a hand's total and softness after adding `value`. An empty hand is hard 0."""
    if value == 1 and total <= 10:
        return total + 11, True
    total += value
    if soft and total > 21:
        return total - 10, False
    return total, soft


def compute_total(values: Iterable[int]) -> tuple[int, bool]:
    """Return the total of these card values, and whether it is soft."""
    total, soft = 0, False
    for value in values:
        total, soft = add_card(total, soft, value)
    return total, soft


def should_dealer_hit(rules: Rules, total: int, soft: bool) -> bool:
    return total < 17 or (total == 17 and soft and rules.hit_soft_17)


def is_hand_over(rules: Rules, total: int) -> bool:
    """Whether a hand with this total ends automatically."""
    return total > 21 or (total == 21 and rules.stand_on_21)


def determine_outcome(
    total: int, natural: bool, dealer_total: int, dealer_natural: bool
) -> Outcome:
    """Return the outcome of a hand that was not surrendered."""
    if total > 21:
        return "bust"
    if natural:
        return "push" if dealer_natural else "blackjack"
    if dealer_natural or total < dealer_total <= 21:
        return "lose"
    return "push" if total == dealer_total else "win"


def get_payouts(rules: Rules) -> dict[Outcome, int]:
    """Return, by outcome, the tenths of a chip won for each chip wagered."""
    numerator, denominator = map(int, rules.blackjack_pays.split(":"))
    return {
        "blackjack": TENTHS_PER_CHIP * numerator // denominator,
        "win": TENTHS_PER_CHIP,
        "push": 0,
        "lose": -TENTHS_PER_CHIP,
        "bust": -TENTHS_PER_CHIP,
        "surrender": -TENTHS_PER_CHIP // 2,
    }
