"""Player actions and their validation."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, get_args

from msgspec import Struct

from dealer.errors import Refusal
from dealer.game.hand import compute_total
from dealer.game.rules import Rules

Action = Literal["wager", "hit", "stand", "double", "surrender", "split", "insure", "decline"]
ACTIONS: tuple[Action, ...] = get_args(Action)
HAND_ACTIONS: tuple[Action, ...] = ("hit", "stand", "double", "surrender", "split")
_DOUBLE_TOTALS = {"9-11": (9, 10, 11), "10-11": (10, 11)}


class IllegalMoveError(Refusal):
    """A move that the rules or the table's state do not allow."""


class Move(Struct, frozen=True, gc=False):
    """One decision. Only a wager has an amount, in whole chips."""

    action: Action
    amount: int | None = None

    @staticmethod
    def wager(amount: int) -> Move:
        return Move("wager", amount)

    @staticmethod
    def hit() -> Move:
        return Move("hit")

    @staticmethod
    def stand() -> Move:
        return Move("stand")

    @staticmethod
    def double() -> Move:
        return Move("double")

    @staticmethod
    def surrender() -> Move:
        return Move("surrender")

    @staticmethod
    def split() -> Move:
        return Move("split")

    @staticmethod
    def insure() -> Move:
        return Move("insure")

    @staticmethod
    def decline() -> Move:
        return Move("decline")


class HandContext(Struct, frozen=True, gc=False):
    """The state that determines a hand's legal actions."""

    has_two_cards: bool
    is_pair: bool = False
    hand_count: int = 1
    """How many hands the player holds: more than one after a split."""
    can_cover: bool = True
    """Whether the player has the chips for another wager."""
    is_table_full: bool = False
    """Whether the table holds as many hands as its shoe can serve."""
    has_double_total: bool = True
    """The result of `is_double_total`."""
    is_split_ace: bool = False


def create_hand_context(rules: Rules, values: Sequence[int], hand_count: int) -> HandContext:
    """Return the context of a player with ample chips. A split card comes first in `values`."""
    return HandContext(
        has_two_cards=len(values) == 2,
        is_pair=len(values) == 2 and values[0] == values[1],
        hand_count=hand_count,
        has_double_total=is_double_total(rules, *compute_total(values)),
        is_split_ace=hand_count > 1 and is_one_card_split(values[0]),
    )


def is_double_total(rules: Rules, total: int, soft: bool) -> bool:
    """Whether `rules.double_on` allows a double on this total."""
    return rules.double_on == "any" or (not soft and total in _DOUBLE_TOTALS[rules.double_on])


def validate_action(rules: Rules, context: HandContext, action: Action) -> IllegalMoveError | None:
    """Return the error that explains why `action` is illegal, or None if it is legal."""
    if context.is_split_ace and action != "stand" and (action != "split" or not rules.resplit_aces):
        return IllegalMoveError("after_split", f"you cannot {action} after splitting aces")
    if action in ("hit", "stand"):
        return None
    if (action == "surrender" and rules.surrender == "none") or (
        action == "split" and rules.max_hands == 1
    ):
        return IllegalMoveError("not_in_rules", f"these rules have no {action}")
    if not context.has_two_cards:
        return IllegalMoveError(
            "not_first_move", f"you can {action} only on a hand's first two cards"
        )
    if action != "split":
        if context.hand_count > 1 and not (action == "double" and rules.double_after_split):
            return IllegalMoveError("after_split", f"you cannot {action} after a split")
        if action == "double" and not context.has_double_total:
            return IllegalMoveError(
                "not_in_rules", f"these rules allow a double only on hard {rules.double_on}"
            )
        return None
    if not context.is_pair:
        return IllegalMoveError("not_a_pair", "only two cards of equal value can split")
    if context.hand_count >= rules.max_hands:
        return IllegalMoveError(
            "too_many_hands", f"you can split to {rules.max_hands} hands at most"
        )
    if context.is_table_full:
        return IllegalMoveError(
            "too_many_hands", "the shoe cannot serve another hand at this table"
        )
    if not context.can_cover:
        return IllegalMoveError("not_enough_chips", "a split needs the chips for a second wager")
    return None


@lru_cache(maxsize=4096)
def get_legal_actions(rules: Rules, context: HandContext) -> tuple[Action, ...]:
    return tuple(
        action for action in HAND_ACTIONS if validate_action(rules, context, action) is None
    )


def is_one_card_split(value: int) -> bool:
    """Split aces get one card each, and no further move but a split under `resplit_aces`."""
    return value == 1
