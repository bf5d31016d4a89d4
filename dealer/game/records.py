"""Records of play. These types are stored and exported, so fields may only be added."""

from typing import Literal

from msgspec import Struct

from dealer.game.cards import Card, Counts
from dealer.game.hand import Outcome
from dealer.game.money import Chips, to_chips, to_tenths
from dealer.game.moves import Action

ExitReason = Literal["idle", "broke", "removed"]


class Step(Struct, frozen=True, gc=False, omit_defaults=True):
    """A move, a timeout, a player's exit, or a rebuy after the round has settled."""

    name: str
    action: Action | Literal["miss", "leave", "rebuy", "reinstate"]
    amount: int | None = None
    """The chips of a wager, or those that a double or a rebuy added."""
    card: Card | None = None
    """What a hit or a double drew."""
    forced: bool = False
    """The engine made this step automatically; the player did not choose it."""
    reason: ExitReason | None = None


class SettledHand(Struct, frozen=True, gc=False):
    cards: tuple[Card, ...]
    total: int
    soft: bool
    wager: int
    outcome: Outcome
    net: Chips


class PlayerResult(Struct, frozen=True, gc=False, omit_defaults=True):
    """One player's round. `wager` is the first wager, and 0 for a round sat out."""

    name: str
    wager: int
    hands: tuple[SettledHand, ...]
    insurance: Chips
    """What insurance won or lost. `net` includes it."""
    net: Chips
    chips: Chips
    """After settling, and before any rebuy."""
    out: ExitReason | None
    rebuys: int = 0
    """How many extra stacks `chips` includes."""

    def get_net_chips(self, starting_chips: int) -> Chips:
        """Return `chips` less the rebuys."""
        return to_chips(to_tenths(self.chips) - self.rebuys * to_tenths(starting_chips))


class Round(Struct, frozen=True, gc=False):
    """A finished round. `shoe` and `unseen` are as they were before the deal."""

    round: int
    shoe: int
    unseen: Counts
    cards: tuple[Card, ...]
    """In the order dealt."""
    dealer: tuple[Card, ...]
    """The up card, the hole card, then any draws."""
    players: tuple[PlayerResult, ...]
    """In the order of play."""
    steps: tuple[Step, ...]


class LastRound(Struct, frozen=True, gc=False):
    round: int
    dealer: tuple[Card, ...]
    hands: tuple[SettledHand, ...]
    net: Chips


class SeatCheckpoint(Struct, frozen=True):
    name: str
    tenths: int
    strikes: int
    turn: int
    rounds: int
    out: ExitReason | None
    last_round: LastRound | None
    rebuys: int = 0


class Checkpoint(Struct, frozen=True):
    """A table's state between rounds. With the rules, limits and seed, it restores the table."""

    played: int
    first: int
    shoe: int
    revealed: str
    """The cards revealed since the shuffle, separated by spaces."""
    up_card: Card | None
    seats: tuple[SeatCheckpoint, ...]
