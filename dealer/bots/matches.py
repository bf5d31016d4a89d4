"""Plays many matches at once through `POST /v1/turns`."""

import math
import threading
from collections.abc import Callable, Sequence

from dealer.bots.api import DEFAULT_CONCURRENCY
from dealer.bots.client import DEFAULT_WAIT, STALE_VIEW_CODES, Client, MoveError, TurnBatch
from dealer.bots.errors import create_illegal_move_error
from dealer.bots.transports.base import BotProtocol, Decision
from dealer.game.moves import IllegalMoveError
from dealer.game.view import View

MAX_BATCH_SECONDS = 0.25
CLOCK_SHARE = 0.1
"""Decided moves are sent after this share of the shortest clock, which restarts every clock."""
_HARMLESS_CODES = (*STALE_VIEW_CODES, "unknown_match", "finished")


def play_matches(
    client: Client,
    bot: BotProtocol,
    concurrency: int = DEFAULT_CONCURRENCY,
    on_batch: Callable[[TurnBatch], object] = lambda _: None,
    *,
    cancelled: threading.Event | None = None,
    wait: float = DEFAULT_WAIT,
) -> None:
    """Play until the server answers `finished`. The bot is asked once for each turn.

    Args:
        cancelled: Ends play once it is set, which takes up to `wait` seconds.
        wait: Seconds for each long poll.

    Raises:
        BotError: The bot fails, or returns an illegal move.
        DealerError: The server refuses the token, or does not respond in the client's time.
    """
    turns, decisions = _TurnTracker(bot), list[Decision]()
    while not (cancelled and cancelled.is_set()):
        batch = client.turns(decisions, concurrency, 0 if bot.pending else wait)
        if batch.status == "finished":
            return
        on_batch(batch)
        _raise_illegal_move(batch.errors, decisions)
        decisions = turns.decide_turns(batch)


def _raise_illegal_move(errors: Sequence[MoveError], decisions: Sequence[Decision]) -> None:
    for error in errors:
        if error.code not in _HARMLESS_CODES:
            view, move = next(each for each in decisions if each[0].match == error.match)
            raise create_illegal_move_error(move, IllegalMoveError(error.code, error.error), view)


class _TurnTracker:
    """Remembers each match's latest turn, because the server lists a turn until it is played."""

    def __init__(self, bot: BotProtocol) -> None:
        self._bot = bot
        self._asked_turns: dict[str, int] = {}
        self._decisions: dict[str, Decision] = {}

    def decide_turns(self, batch: TurnBatch) -> list[Decision]:
        """Return the moves to send next. A slow bot's other turns stay pending."""
        for match in self._asked_turns.keys() - batch.matches:
            del self._asked_turns[match]
            self._decisions.pop(match, None)
            self._bot.end_match(match)
        new_views: list[View] = []
        ready: list[Decision] = []
        for view in batch.turns:
            if self._asked_turns.get(view.match) != view.turn:
                self._asked_turns[view.match] = view.turn
                self._decisions.pop(view.match, None)
                new_views.append(view)
            elif decision := self._decisions.get(view.match):  # A pause or a restart lost it.
                ready.append(decision)
        self._bot.send_views(new_views)
        if ready or not self._bot.pending:
            return ready
        clocks = [view.time_left for view in batch.turns if view.time_left is not None]
        max_wait = min(MAX_BATCH_SECONDS, CLOCK_SHARE * min(clocks, default=math.inf))
        for view, move in self._bot.receive_moves(max_wait):
            if self._asked_turns.get(view.match) == view.turn:
                self._decisions[view.match] = view, move
                ready.append((view, move))
            elif view.match not in self._asked_turns:
                self._bot.end_match(view.match)
        return ready
