"""The one interface through which the arena, `dealer bot` and the judge talk to a bot."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Self

from msgspec import Struct

from dealer.bots.errors import BotError, format_view
from dealer.bots.processes import Stream
from dealer.game.moves import Move
from dealer.game.view import View

START_TIMEOUT = 60
"""Seconds that a bot may take to load or to start, unless its decision timeout is longer."""
EXIT_GRACE_SECONDS = 0.5
"""How long a program may keep running after its last view."""
SEED_VARIABLE = "DEALER_SEED"

type Decision = tuple[View, Move]


class BotOptions(Struct, frozen=True):
    seed: str | None = None
    """Seeds a Python bot's random numbers. A program gets it as DEALER_SEED."""
    timeout: float = 0
    """Seconds that a program may take for each move, or 0 for no limit."""
    log: Stream = None
    """Receives what a program prints. By default, that goes to standard error."""

    def get_variables(self) -> dict[str, str]:
        return {} if self.seed is None else {SEED_VARIABLE: self.seed}


class BotProtocol(ABC):
    """A running bot. It is sent views, of any number of matches, and returns a move for each.

    A move is well formed, but may be illegal. After a `BotError` the bot can only be closed.
    """

    def __init__(self, options: BotOptions) -> None:
        self.options = options
        self.pending: deque[View] = deque()
        """The views that were sent and are not yet answered, oldest first."""
        self._resources = ExitStack()
        self._has_answered = False

    def send_views(self, views: Sequence[View]) -> None:
        """Queue `views`, without waiting for their moves.

        Raises:
            BotError: The bot has failed.
        """
        self.pending.extend(views)

    @abstractmethod
    def receive_moves(self, max_wait: float = math.inf) -> list[Decision]:
        """Return the moves for all pending views, or after `max_wait` seconds for at least one.

        Raises:
            BotError: The bot crashed, exceeded its timeout, or answered with something else.
        """

    def decide(self, view: View) -> Move:
        """Return the move for `view`, in a game that is the bot's only one.

        Raises:
            BotError: As in `receive_moves`.
        """
        self.send_views((view,))
        return self.receive_moves()[0][1]

    def end_match(self, match: str) -> None:  # noqa: B027
        """Release whatever is kept for a match that is over."""

    def finish(self, view: View | None = None) -> None:  # noqa: B027
        """Tell the bot that all play is over. `view` is the final one, if there is one."""

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _get_timeout(self) -> float:
        """Return the seconds allowed for the next move. The first includes the start."""
        timeout = self.options.timeout or math.inf
        return timeout if self._has_answered else max(timeout, START_TIMEOUT)

    def _create_error(self, summary: str, *advice: str) -> BotError:
        view = self.pending[0] if self.pending else None
        return BotError(summary, [*(format_view(view) if view else ()), *advice], view)
