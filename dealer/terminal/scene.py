"""The displayed state of a table, and the interface of the games that produce it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

from msgspec import Struct

from dealer.game.cards import VALUE, Card
from dealer.game.hand import Hand, Outcome, compute_total
from dealer.game.money import INSURANCE_COST, Chips, to_chips, to_tenths
from dealer.game.moves import Move
from dealer.game.records import PlayerResult
from dealer.game.view import ShoeView, View

FACE_DOWN: Card = "down"
FLIPPING: Card = "turning"


def get_visible_values(cards: Iterable[Card]) -> list[int]:
    """Return the values of the face-up cards."""
    return [VALUE[card] for card in cards if card in VALUE]


def format_total(cards: Iterable[Card]) -> str:
    values = get_visible_values(cards)
    total, soft = compute_total(values)
    return f"soft {total}" if soft and total < 21 and len(values) > 1 else str(total or "")


class DisplayedHand(Struct, frozen=True):
    """A displayed hand. It has an outcome once the round is settled."""

    cards: tuple[Card, ...]
    wager: int
    outcome: Outcome | None = None
    net: Chips = 0


class DisplayedPlayer(Struct, frozen=True):
    """A displayed player. `seat` is their index at the table, and `insurance` is the stake."""

    name: str
    seat: int
    chips: Chips
    hands: tuple[DisplayedHand, ...] = ()
    active: int = 0
    insurance: Chips = 0
    net: Chips = 0

    @staticmethod
    def from_hands(
        name: str, seat: int, chips: Chips, hands: Iterable[Hand], active: int, insurance: Chips
    ) -> DisplayedPlayer:
        displayed_hands = tuple(DisplayedHand(hand.cards, hand.wager) for hand in hands)
        return DisplayedPlayer(name, seat, chips, displayed_hands, active, insurance)

    @staticmethod
    def from_result(result: PlayerResult, seat: int) -> DisplayedPlayer:
        displayed_hands = tuple(
            DisplayedHand(hand.cards, hand.wager, hand.outcome, hand.net) for hand in result.hands
        )
        stake = to_chips(result.wager * INSURANCE_COST) if result.insurance else 0
        return DisplayedPlayer(
            result.name, seat, result.chips, displayed_hands, insurance=stake, net=result.net
        )

    @property
    def staked(self) -> Chips:
        return sum_chips(self.insurance, *(hand.wager for hand in self.hands))


def sum_chips(*amounts: Chips) -> Chips:
    return to_chips(sum(map(to_tenths, amounts)))


class Scene(Struct, frozen=True):
    """`players` are in the order of play. `dealer` has the hole card, then the up card."""

    round: int
    players: tuple[DisplayedPlayer, ...]
    dealer: tuple[Card, ...]
    shoe: ShoeView
    actor: str | None = None
    is_insurance_phase: bool = False
    settled: bool = False
    shuffled: bool = False
    note: str = ""

    def find_player(self, name: str) -> DisplayedPlayer | None:
        return next((player for player in self.players if player.name == name), None)

    @property
    def up(self) -> int | None:
        return next(iter(get_visible_values(self.dealer[1:2])), None)

    def iter_cards(self) -> Iterator[Card]:
        yield from self.dealer
        for player in self.players:
            for hand in player.hands:
                yield from hand.cards

    @property
    def cards_left(self) -> int:
        """The number of cards in the shoe: those unseen, less any dealt face down."""
        return max(0, sum(self.shoe.unseen) - sum(card not in VALUE for card in self.iter_cards()))


def order_as_dealt(dealer: Sequence[Card]) -> tuple[Card, ...]:
    """Reorder the engine's dealer cards as dealt, adding the hole card if it is hidden."""
    if not dealer:
        return ()
    up, hole, *draws = dealer if len(dealer) > 1 else (*dealer, FACE_DOWN)
    return (hole, up, *draws)


class GameUpdate(Struct, frozen=True):
    """The scenes since the last update, and the player's current view."""

    view: View
    scenes: tuple[Scene, ...] = ()
    refusal: str = ""
    """Why the last move was rejected."""
    notice: str = ""
    """Why play is suspended."""
    clock: float | None = None
    advice: bool = True


class Game(Protocol):
    """A seat at a local table or on a server."""

    name: str
    initial_update: GameUpdate
    is_remote: bool

    def subscribe(self, listener: Callable[[GameUpdate], object]) -> None:
        """Call `listener`, from any thread, with each asynchronous update until `close`."""

    def submit_move(self, turn: int, move: Move) -> GameUpdate | None:
        """Submit a move without blocking. Return the update, or None if `listener` gets it."""

    def close(self) -> None: ...
