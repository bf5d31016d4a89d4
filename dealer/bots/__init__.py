"""The bot API: a bot is one function, `decide(view: View) -> Move`."""

from types import MappingProxyType

from dealer.bots.api import Bot
from dealer.game import cards
from dealer.game.cards import Card
from dealer.game.hand import Hand
from dealer.game.moves import Action, Move
from dealer.game.records import LastRound, SettledHand
from dealer.game.rules import Rules
from dealer.game.view import OpponentView, ShoeView, View

VALUE = MappingProxyType(cards.VALUE)
"""Each card's value. It is read-only, since the engine uses it too."""

__all__ = [
    "VALUE",
    "Action",
    "Bot",
    "Card",
    "Hand",
    "LastRound",
    "Move",
    "OpponentView",
    "Rules",
    "SettledHand",
    "ShoeView",
    "View",
]
