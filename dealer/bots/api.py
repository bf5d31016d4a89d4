"""The type of a Python bot, and how many matches a bot plays at once."""

from collections.abc import Callable

from dealer.game.moves import Move
from dealer.game.view import View

DEFAULT_CONCURRENCY = 32
MAX_CONCURRENCY = 256

type Bot = Callable[[View], Move]
