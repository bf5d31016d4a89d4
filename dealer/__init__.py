"""A blackjack dealer for bot tournaments."""

from dealer.game.rules import Rules

__version__ = "1.0.0"
__all__ = ["Rules"]
