"""Views of chosen hands, for a bot's unit tests."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from dealer.errors import DealerError
from dealer.files import load_rules
from dealer.game.cards import DECK, VALUE, Card, parse_value
from dealer.game.moves import Move
from dealer.game.rules import Rules, TableLimits
from dealer.game.table import Table, create_initial_checkpoint
from dealer.game.view import View, create_view

_LIMITS = TableLimits()


def make_view(
    hand: str = "",
    up: str = "",
    *,
    rules: Rules | str = "challenge",
    seen: str = "",
    chips: int = _LIMITS.chips,
    wager: int | None = None,
    min_wager: int = _LIMITS.min_wager,
    max_wager: int | None = None,
    after_split: bool = False,
    offer_insurance: bool = False,
    **fields: Any,
) -> View:
    """Deal `hand` against `up` on the real engine, and return the view that a bot would get.

    Cards are separated by spaces or commas, and their suits are optional: "TH 6S" or "10, 6".

    Args:
        hand: The player's cards. With none, the decision is the wager.
        up: The dealer's up card.
        rules: A preset's name, a rules file, or `Rules`.
        seen: Cards that earlier rounds took from the shoe.
        wager: The wager on the hand. By default, `min_wager`.
        after_split: The hand is the first of two, split from a pair of its first card's value.
        offer_insurance: The decision is whether to insure. Otherwise insurance is declined.
        fields: Other fields of the view to set, such as `round`, `rounds` or `others`.

    Raises:
        DealerError: A card is invalid or not in the shoe, or the engine would not ask this hand.
    """
    rules = rules if isinstance(rules, Rules) else load_rules(rules)
    names = [text.replace(",", " ").upper().split() for text in (hand, up, seen)]
    if (len(names[0]), len(names[1])) != (0, 0) and (len(names[0]) < 2 or len(names[1]) != 1):
        raise DealerError(f"give two or more cards and one up card, got {hand!r} and {up!r}")
    stock = Counter(DECK * rules.decks)
    cards, up_cards, seen_cards = _take_cards(stock, names)
    order = seen_cards + (_order_deal(stock, cards, up_cards[0], after_split) if cards else [])
    order += stock.elements()
    limits = TableLimits(chips=chips, min_wager=min_wager, max_wager=max_wager)
    start = replace(create_initial_checkpoint(limits, ["bot"]), revealed=" ".join(seen_cards))
    table = Table(rules, limits, lambda *_: order[:], start)
    if cards:
        moves = [Move.split()] * after_split + [Move.hit()] * (len(cards) - 2)
        _play_to_decision(
            table, Move.wager(min_wager if wager is None else wager), moves, offer_insurance
        )
    view = create_view(table, table.seats[0], match="1-1")
    if cards and not (view.hands and view.hands[view.active_hand].cards == tuple(cards)):
        raise DealerError(f"a bot is never asked about {hand}: that hand ends by itself")
    if unknown := fields.keys() - set(View.__struct_fields__):
        raise DealerError(f"a view has no field {min(unknown)!r}")
    return replace(view, **fields)


def _take_cards(stock: Counter[Card], groups: Sequence[Sequence[str]]) -> list[list[Card]]:
    """Take the named cards out of `stock`: first those with a suit, then any of each other rank."""
    taken = [["" for _ in group] for group in groups]
    entries = [
        (name.replace("10", "T"), group_index, index)
        for group_index, group in enumerate(groups)
        for index, name in enumerate(group)
    ]
    for name, group_index, index in sorted(entries, key=lambda entry: -len(entry[0])):
        value = parse_value(name)
        available = [card for card in stock.elements() if card.startswith(name)]
        if name == "T":
            available += [card for card in stock.elements() if VALUE[card] == value]
        if not available:
            raise DealerError(
                f"the shoe has no further {name}: use fewer, or rules with more decks"
            )
        stock[available[0]] -= 1
        taken[group_index][index] = available[0]
    return taken


def _order_deal(stock: Counter[Card], cards: list[Card], up: Card, after_split: bool) -> list[Card]:
    """Return the cards in the order dealt, with a hole card that makes no natural."""
    first, *rest = cards
    if after_split:
        ((twin,),) = _take_cards(stock, [["T" if VALUE[first] == 10 else first[0]]])
        rest.insert(0, twin)
    hole = next((card for card in stock.elements() if {VALUE[card], VALUE[up]} != {1, 10}), None)
    if hole is None:
        raise DealerError("the shoe has no card left for the dealer's hole card")
    stock[hole] -= 1
    return [first, hole, rest[0], up, *rest[1:]]


def _play_to_decision(table: Table, wager: Move, moves: list[Move], offer_insurance: bool) -> None:
    (seat,) = table.seats
    table.play_move(seat, wager)
    if offer_insurance:
        if table.phase != "insurance" or moves:
            raise DealerError("insurance needs two cards, an ace up, rules with it, and the chips")
        return
    if table.phase == "insurance":
        table.play_move(seat, Move.decline())
    for move in moves:
        if table.phase == "play":
            table.play_move(seat, move)
