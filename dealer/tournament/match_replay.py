"""Replaying one match of an export from the seed, and naming the first difference."""

from array import array
from collections.abc import Sequence
from typing import Any

import msgspec

from dealer.errors import DealerError
from dealer.game.money import Chips, to_chips
from dealer.game.records import Step
from dealer.game.shuffle import create_shuffle
from dealer.game.table import Table
from dealer.storage.records import MatchRecord, TableRound
from dealer.storage.settings import TournamentSettings
from dealer.tournament.match_scoring import collect_seat_results


class MatchReplay:
    """Deals `record`'s match again. `game` is its table after the rounds checked so far."""

    def __init__(self, settings: TournamentSettings, seed: str, record: MatchRecord) -> None:
        self.record = record
        names = [seat.name for seat in record.seats]
        shuffle = create_shuffle(seed, record.number)
        self.game = Table.create(settings.rules, settings.limits, shuffle, names)
        self.is_void = False
        self._net_tenths = {name: array("d") for name in names}

    def check_round(self, stated: TableRound) -> None:
        """Raises DealerError unless `stated` is the match's next round."""
        game, number = self.game, self.record.number
        if stated.round != game.finished_round_count + 1:
            raise DealerError(
                f"round {game.finished_round_count + 1} of table {number} should come here"
            )
        try:
            self._replay_steps(stated.steps, stated.cards)
            if game.finished_round_count != stated.round or game.last_round is None:
                raise DealerError("its moves do not finish the round")
            check_equal(stated, TableRound.from_round(game.last_round, number))
        except DealerError as error:
            raise DealerError(f"table {number}, round {stated.round}: {error}") from None
        for seat, result in zip(game.seats, collect_seat_results(game), strict=True):
            self._net_tenths[seat.name].append(result.tenths)

    def check_void(self, steps: Sequence[Step]) -> None:
        """Raises DealerError unless `steps` are legal and leave their round unfinished."""
        played = self.game.finished_round_count
        self._replay_steps(steps, ())
        if self.game.finished_round_count != played:
            raise DealerError(f"a round that table {self.record.number} finished is marked void")
        self.is_void = True
        self.game.close()

    def get_net_chips(self, name: str, round_number: int) -> Chips:
        """Return a player's chips, less rebuys, after a round."""
        return to_chips(int(self._net_tenths[name][round_number - 1]))

    def _replay_steps(self, steps: Sequence[Step], cards: Sequence[str]) -> None:
        game, played = self.game, self.game.finished_round_count
        for index, step in enumerate(steps):
            if step.forced or game.finished_round_count != played:
                continue
            try:
                game.replay_step(step)
            except DealerError as error:
                common_count = min(len(cards), len(game.shoe.drawn))
                check_equal(
                    {"cards": [*cards[:common_count]]}, {"cards": game.shoe.drawn[:common_count]}
                )
                raise DealerError(
                    f"steps[{index}], {step.action} by {step.name!r}: {error}"
                ) from None


def check_equal(stated: object, replayed: object) -> None:
    """Raises DealerError, with the path of the first field that differs."""
    if stated != replayed:
        raise DealerError(
            _describe_difference(msgspec.to_builtins(stated), msgspec.to_builtins(replayed), "")
        )


def _describe_difference(stated: Any, replayed: Any, path: str) -> str:
    if isinstance(stated, dict):
        key = next(key for key in stated | replayed if stated.get(key) != replayed.get(key))
        return _describe_difference(stated.get(key), replayed.get(key), f"{path}.{key}")
    if isinstance(stated, list | tuple):
        for index, (first, second) in enumerate(zip(stated, replayed, strict=False)):
            if first != second:
                return _describe_difference(first, second, f"{path}[{index}]")
        return f"{path[1:]} has {len(stated)} entries, but the replay gives {len(replayed)}"
    return f"{path[1:]} is {stated!r}, but the replay gives {replayed!r}"
