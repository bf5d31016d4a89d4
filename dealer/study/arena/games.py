"""One bot's game, alone at a table of the real engine."""

from collections import Counter
from collections.abc import Sequence
from itertools import batched

import msgspec
from msgspec import Struct

from dealer.bots.api import Bot
from dealer.bots.errors import BotError, create_illegal_move_error
from dealer.game.money import to_tenths
from dealer.game.moves import IllegalMoveError
from dealer.game.records import Round
from dealer.game.shuffle import create_shuffle
from dealer.game.table import Table
from dealer.game.view import View, create_view
from dealer.storage.settings import TournamentSettings

BATCH_ROUNDS = 50
"""Rounds are graded in batches, so that even one game keeps every core busy."""


class Game(Struct, frozen=True):
    """A game that every bot plays, on the shoes of table 1 at a server with this seed."""

    number: int
    seed: str
    settings: TournamentSettings
    graded: bool
    replay_round: int | None = None
    """A round whose record is returned, and in which a debugged bot stops in the debugger."""


class GameResult(Struct):
    """The outcome of one bot's game. `bot_index` is the bot's index in the arena's arguments."""

    bot_index: int
    game: Game
    rounds_by_shoe: dict[int, int] = {}
    tenths_by_shoe: dict[int, int] = {}
    wagered: int = 0
    rebuy_count: int = 0
    batches: list[bytes] = []
    """The rounds to grade, as MessagePack arrays."""
    output: str = ""
    error: BotError | None = None
    replay: Round | None = None


class GameRunner:
    """Plays a game in this process. A signal handler may read `view` during play."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.view: View | None = None

    def play_game(self, decide: Bot) -> list[Round]:
        """Return the record of every round.

        Raises:
            BotError: `decide`, which is that of a `BotProtocol`, fails or returns an illegal move.
        """
        settings = self._game.settings
        shuffle = create_shuffle(self._game.seed)
        table = Table.create(settings.rules, settings.limits, shuffle, ["bot"])
        (seat,) = table.seats
        records: list[Round] = []
        while table.actor:
            self.view = view = create_view(table, seat)
            move = decide(view)
            try:
                table.play_move(seat, move)
            except IllegalMoveError as error:
                raise create_illegal_move_error(move, error, view) from None
            if not table.steps and table.last_round:
                records.append(table.last_round)
        return records


def summarize_game(bot_index: int, game: Game, records: Sequence[Round]) -> GameResult:
    rounds: dict[int, int] = Counter([record.shoe for record in records])
    tenths = dict.fromkeys(rounds, 0)
    wagered = rebuy_count = 0
    for record in records:
        player = record.players[0]
        tenths[record.shoe] += to_tenths(player.net)
        wagered += player.wager
        rebuy_count += record.steps[-1].action == "rebuy"
    batches = batched(records if game.graded else (), BATCH_ROUNDS, strict=False)
    encoded_batches = list(map(msgspec.msgpack.encode, batches))
    replay = records[game.replay_round - 1] if game.replay_round else None
    return GameResult(
        bot_index, game, rounds, tenths, wagered, rebuy_count, encoded_batches, replay=replay
    )
