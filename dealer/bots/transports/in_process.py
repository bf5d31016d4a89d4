"""The in-process transport, which calls a Python bot's `decide` directly."""

import math
import time
from collections.abc import Callable
from functools import partial

from dealer.bots.api import Bot
from dealer.bots.errors import create_crash_error, create_illegal_move_error
from dealer.bots.house import house_bot
from dealer.bots.loading import BotInstance, FileLoader
from dealer.bots.moves import normalize_move
from dealer.bots.sources import FileBot, HouseBot
from dealer.bots.transports.base import BotOptions, BotProtocol, Decision
from dealer.game.moves import IllegalMoveError, Move
from dealer.game.view import View


def call_bot(decide: Bot, view: View) -> Move:
    """Return `decide(view)` as a well-formed move.

    Raises:
        BotError: `decide` raises an exception, or returns something else.
    """
    try:
        returned = decide(view)
    except (Exception, SystemExit) as error:
        raise create_crash_error(error, view) from None
    try:
        return normalize_move(returned)
    except IllegalMoveError as error:
        raise create_illegal_move_error(returned, error, view) from None


class InProcessBot(BotProtocol):
    """Loads a file anew for each match, so that no two matches share its globals.

    Raises:
        BotError: The file cannot be loaded.
    """

    def __init__(self, source: HouseBot | FileBot, options: BotOptions) -> None:
        super().__init__(options)
        self._loader: FileLoader | None = None
        self._instances: dict[str, BotInstance] = {}
        if isinstance(source, HouseBot):
            self._first_decide = house_bot(source.argument)
            return
        with self._resources as resources:
            self._loader = resources.enter_context(FileLoader(source))
            self._first_decide = self._loader.load_instance(options.seed).decide
            self._resources = resources.pop_all()

    def decide(self, view: View) -> Move:
        return call_bot(self._first_decide, view)

    def wrap_decide(self, wrapper: Callable[[Bot, View], Move]) -> None:
        """Have `decide` call the bot's function through `wrapper`."""
        self._first_decide = partial(wrapper, self._first_decide)

    def receive_moves(self, max_wait: float = math.inf) -> list[Decision]:
        deadline, decisions = time.monotonic() + max_wait, []
        while self.pending:
            view = self.pending.popleft()
            decisions.append((view, call_bot(self._activate_match(view.match), view)))
            if time.monotonic() >= deadline:
                break
        return decisions

    def end_match(self, match: str) -> None:
        self._instances.pop(match, None)

    def _activate_match(self, match: str) -> Bot:
        if self._loader is None:
            return self._first_decide
        if instance := self._instances.get(match):
            self._loader.activate(instance)
        else:
            # The tournament's id is left out, so that the arena and a server seed alike.
            seed = self.options.seed and f"{self.options.seed}/{match.rpartition('-')[2]}"
            instance = self._instances[match] = self._loader.load_instance(seed)
        return instance.decide
