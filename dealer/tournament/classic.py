"""Snapshots in the classic protocol's shapes. Old bots reject unknown keys, so these never grow."""

import msgspec
from msgspec import Raw, Struct

from dealer.game.cards import SUITS, VALUE, Card
from dealer.game.money import Chips
from dealer.game.seat import Seat
from dealer.tournament.match import Match

CLASSIC_CARDS: dict[Card | None, Raw] = {None: Raw(b"null")} | {
    card: Raw(msgspec.json.encode({"value": value, "suit": SUITS[card[1]]}))
    for card, value in VALUE.items()
}


class ClassicHand(Struct, frozen=True, gc=False):
    """`value` counts every ace as 1."""

    cards: list[Raw]
    value: int
    soft: bool


class ClassicPlayer(Struct, frozen=True, gc=False):
    name: str
    chips: Chips
    hand: ClassicHand


class ClassicGame(Struct, frozen=True, gc=False, rename="camel"):
    id: str
    active: bool
    players: list[ClassicPlayer]
    dealer_up_card: Raw
    revealed_cards: list[Raw]
    deck_number: int


def describe_player(seat: Seat) -> ClassicPlayer:
    if not seat.hands:
        return ClassicPlayer(seat.name, seat.chips, ClassicHand([], 0, False))
    hand = seat.hands[0]
    cards = [CLASSIC_CARDS[card] for card in hand.cards]
    return ClassicPlayer(
        seat.name, seat.chips, ClassicHand(cards, hand.total - 10 * hand.soft, hand.soft)
    )


def describe_game(match: Match, game_id: str | None = None) -> ClassicGame:
    game = match.game
    return ClassicGame(
        game_id or match.stored.record.id,
        match.context.record.state != "open" and game.phase != "over",
        [describe_player(seat) for seat in game.seats if not seat.out],
        CLASSIC_CARDS[game.up_card],
        [CLASSIC_CARDS[card] for card in game.shoe.revealed],
        game.shoe.number,
    )
