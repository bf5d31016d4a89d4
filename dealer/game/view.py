"""A player's view of a table: all public information, and no hidden card."""

from typing import Literal

from msgspec import Struct

from dealer.game.cards import Card, Counts
from dealer.game.hand import Hand
from dealer.game.money import Chips, to_chips
from dealer.game.moves import Action
from dealer.game.records import ExitReason, LastRound
from dealer.game.rules import Rules
from dealer.game.seat import Seat
from dealer.game.table import Table

Status = Literal["your_turn", "waiting", "out", "finished"]


class OpponentView(Struct, frozen=True, gc=False):
    name: str
    chips: Chips
    hands: tuple[Hand, ...]
    position: int = 0


class ShoeView(Struct, frozen=True, gc=False):
    number: int
    unseen: Counts
    """Aces to tens. The hole card is among them."""


class View(Struct, frozen=True, gc=False, rename="camel"):
    """One player's view of their table."""

    status: Status
    reason: ExitReason | None
    turn: int
    legal: tuple[Action, ...]
    time_left: float | None
    round: int
    rounds: int
    chips: Chips
    min_wager: int
    max_wager: int
    hands: tuple[Hand, ...]
    active_hand: int
    dealer: tuple[Card, ...]
    others: tuple[OpponentView, ...]
    shoe: ShoeView
    last_round: LastRound | None
    rules: Rules
    position: int = 0
    """The player's index in this round's order of play: 0 acts first."""
    insurance: Chips = 0
    """The player's insurance stake in this round."""
    match: str = ""
    """Identifies the match among those that the player has in play."""


def create_view(
    table: Table,
    seat: Seat,
    time_left: float | None = None,
    is_paused: bool = False,
    match: str = "",
) -> View:
    """Return what `seat` may see of `table`.

    Args:
        time_left: The seconds that remain for the seat's decision, if it has a deadline.
        is_paused: Whether the table accepts no moves, as before the start or during a pause.
    """
    status: Status
    legal: tuple[Action, ...] = ()
    if seat is table.actor and not is_paused:
        status, legal = "your_turn", table.legal
    else:
        status = "out" if seat.out else "finished" if table.phase == "over" else "waiting"
    others: tuple[OpponentView, ...] = ()
    for other in table.seats:
        if other is not seat and not other.out:
            others += (OpponentView(other.name, other.chips, other.hands, other.position),)
    limits, shoe = table.limits, table.shoe
    return View(
        status,
        seat.out,
        seat.turn,
        legal,
        time_left,
        table.round,
        limits.rounds,
        seat.chips,
        limits.min_wager,
        table.get_max_wager(seat),
        seat.hands,
        seat.active if seat.active < len(seat.hands) else 0,
        table.dealer,
        others,
        ShoeView(shoe.number, tuple(shoe.unseen)),
        seat.last_round,
        table.rules,
        seat.position,
        seat.insurance and to_chips(seat.insurance),
        match,
    )
