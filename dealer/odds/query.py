"""Validating the solver's arguments, and computing the default shoe."""

import operator
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec import Struct

from dealer.errors import DealerError
from dealer.game.cards import Counts, format_value, get_full_counts
from dealer.game.hand import add_card, compute_total, is_hand_over
from dealer.game.moves import Action, create_hand_context, get_legal_actions
from dealer.game.rules import MAX_DECKS, Rules

_LARGEST_SHOE = get_full_counts(MAX_DECKS)
_compute_total = lru_cache(maxsize=4096)(compute_total)


def _to_integers(items: Iterable[int], parameter_name: str) -> tuple[int, ...]:
    if isinstance(items, (dict, set)):
        raise DealerError(f"{parameter_name} must be a list, got a {type(items).__name__}")
    try:
        return tuple(map(operator.index, items))
    except TypeError:
        raise DealerError(f"{parameter_name} must be whole numbers, got {items!r}") from None


def validate_card_values(cards: Iterable[int]) -> tuple[int, ...]:
    """Return `cards` as a tuple of ints.

    Raises:
        DealerError: A value is not an integer from 1 to 10.
    """
    values = _to_integers(cards, "cards")
    for value in values:
        if not 1 <= value <= 10:
            raise DealerError(f"card values must be from 1 (an ace) to 10, got {value}")
    return values


def _check_rules(rules: Rules) -> None:
    if not isinstance(rules, Rules):
        raise DealerError(f"rules must be a Rules, such as Rules.preset('vegas'), got {rules!r}")


def shoe_without(rules: Rules, cards: Iterable[int]) -> Counts:
    """Return the counts of a full shoe less `cards`, which are values from 1 to 10.

    Raises:
        DealerError: A value is invalid, or occurs more often than in a full shoe.
    """
    _check_rules(rules)
    full_counts = get_full_counts(rules.decks)
    counts = list(full_counts)
    for value in validate_card_values(cards):
        counts[value - 1] -= 1
    if min(counts) < 0:
        index = counts.index(min(counts))
        raise DealerError(
            f"got {full_counts[index] - counts[index]} cards of value {format_value(index + 1)},"
            f" but a {rules.decks}-deck shoe holds {full_counts[index]}"
        )
    return tuple(counts)


def resolve_unseen(
    rules: Rules, unseen: Sequence[int] | None, visible_cards: Iterable[int] = ()
) -> Counts:
    """Return `unseen`, or if it is None, a full shoe less `visible_cards`.

    Raises:
        DealerError: The counts do not describe a non-empty shoe of at most eight decks.
    """
    _check_rules(rules)
    if unseen is None:
        return shoe_without(rules, visible_cards)
    counts = _to_integers(unseen, "unseen")
    if len(counts) != 10 or min(counts) < 0:
        raise DealerError(f"unseen must be ten counts of 0 or more, aces to tens, got {counts}")
    if not any(counts):
        raise DealerError("unseen must hold at least one card, got ten zeros")
    if any(map(operator.gt, counts, _LARGEST_SHOE, strict=True)):
        raise DealerError(f"unseen must not exceed the counts of {MAX_DECKS} decks, got {counts}")
    return counts


def compute_natural_probability(up: int, unseen: Counts) -> float:
    """Return the probability that the hole card makes a natural, before any peek."""
    return unseen[10 - up] / sum(unseen) if up in (1, 10) else 0.0


def compute_hole_probabilities(rules: Rules, up: int, unseen: Counts) -> dict[int, float]:
    """Return the probability of each value of the hole card, after any peek."""
    up_card_total = add_card(0, False, up)
    counts = {
        value: count
        for value, count in enumerate(unseen, 1)
        if not (rules.peek and add_card(*up_card_total, value)[0] == 21)
    }
    card_count = sum(counts.values())
    return {value: count / card_count for value, count in counts.items()}


def compute_play_probability(rules: Rules, up: int, unseen: Counts) -> float:
    """Return the probability that the peek, if any, does not end the round.

    Raises:
        DealerError: That probability is 0, or `unseen` is empty.
    """
    if not any(unseen):
        raise DealerError("unseen must include the dealer's hole card, got ten zeros")
    probability = 1 - compute_natural_probability(up, unseen) if rules.peek else 1.0
    if not probability:
        raise DealerError(
            "every unseen card gives the dealer a natural, so the peek ends the round"
        )
    return probability


class HandQuery(Struct, frozen=True, gc=False):
    """A playable hand, up card and shoe. Create one with `validate_query` or `create_query`."""

    rules: Rules
    cards: tuple[int, ...]
    up: int
    unseen: Counts
    hand_count: int
    total: int
    soft: bool
    is_natural: bool
    play_probability: float

    def get_legal_actions(self) -> tuple[Action, ...]:
        """Return the legal actions: only `stand` for a hand that has ended automatically."""
        return _list_legal_actions(self.rules, self.cards, self.hand_count)


def create_query(
    rules: Rules, cards: tuple[int, ...], up: int, unseen: Counts, hand_count: int
) -> HandQuery:
    """Return the query for a hand that the engine dealt, which needs no validation.

    Raises:
        DealerError: `unseen` is empty, or the peek is certain to end the round.
    """
    total, soft = _compute_total(cards)
    is_natural = total == 21 and len(cards) == 2 and hand_count == 1
    probability = compute_play_probability(rules, up, unseen)
    return HandQuery(rules, cards, up, unseen, hand_count, total, soft, is_natural, probability)


def validate_query(
    rules: Rules, hand: Sequence[int], up: int, unseen: Sequence[int] | None, hands: int
) -> HandQuery:
    """Return the query for the arguments of `price`.

    Raises:
        DealerError: An argument is invalid, or the hand is bust.
    """
    cards = validate_card_values(hand)
    (up,) = validate_card_values((up,))
    shoe = resolve_unseen(rules, unseen, (*cards, up))
    if len(cards) < 2:
        raise DealerError(f"hand must have at least two cards, got {len(cards)}")
    if (total := _compute_total(cards)[0]) > 21:
        raise DealerError(f"hand is bust at {total}")
    if type(hands) is not int or not 1 <= hands <= rules.max_hands:
        raise DealerError(
            f"hands must be from 1 to {rules.max_hands} under these rules, got {hands!r}"
        )
    return create_query(rules, cards, up, shoe, hands)


@lru_cache(maxsize=4096)
def _list_legal_actions(
    rules: Rules, cards: tuple[int, ...], hand_count: int
) -> tuple[Action, ...]:
    if is_hand_over(rules, compute_total(cards)[0]):
        return ("stand",)
    return get_legal_actions(rules, create_hand_context(rules, cards, hand_count))
