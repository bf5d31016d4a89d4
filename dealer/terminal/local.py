"""A single-player game that runs on the engine, with no server."""

import sys
from collections.abc import Callable

from dealer.game.money import to_chips
from dealer.game.moves import IllegalMoveError, Move
from dealer.game.rules import Rules, TableLimits
from dealer.game.shuffle import Shuffle
from dealer.game.table import Table
from dealer.game.view import create_view
from dealer.terminal.scene import DisplayedPlayer, GameUpdate, Scene, order_as_dealt


class LocalGame:
    name = "you"
    is_remote = False

    def __init__(self, rules: Rules, bankroll: int, shuffle: Shuffle) -> None:
        limits = TableLimits(chips=bankroll, rounds=sys.maxsize)
        self._table = Table.create(rules, limits, shuffle, [self.name])
        self.initial_update = self._create_update()

    def subscribe(self, listener: Callable[[GameUpdate], object]) -> None:
        """Do nothing: a local game has no asynchronous updates."""

    def close(self) -> None:
        """Do nothing: a local game holds no resources."""

    def submit_move(self, turn: int, move: Move) -> GameUpdate:
        table = self._table
        (seat,), previous_record = table.seats, table.last_round
        try:
            table.play_move(seat, move)
        except IllegalMoveError as error:
            return GameUpdate(create_view(table, seat), refusal=error.reason)
        record = table.last_round
        if record is None or record is previous_record:
            return self._create_update()
        view = create_view(table, seat)
        players = (DisplayedPlayer.from_result(record.players[0], 0),)
        scene = Scene(record.round, players, order_as_dealt(record.dealer), view.shoe, settled=True)
        return GameUpdate(view, (scene,))

    def rebuy(self) -> GameUpdate:
        """Add another bankroll, and continue with the same shoe.

        Raises:
            IllegalMoveError: The player is not broke.
        """
        self._table.rebuy(self._table.seats[0])
        return self._create_update()

    def _create_update(self) -> GameUpdate:
        table = self._table
        (seat,) = table.seats
        view, insurance = create_view(table, seat), to_chips(seat.insurance)
        player = DisplayedPlayer.from_hands(
            self.name, 0, seat.chips, seat.hands, seat.active, insurance
        )
        dealer, is_insurance_phase = order_as_dealt(table.dealer), table.phase == "insurance"
        return GameUpdate(
            view, (Scene(table.round, (player,), dealer, view.shoe, self.name, is_insurance_phase),)
        )
