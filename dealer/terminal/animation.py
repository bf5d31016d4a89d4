"""The frames that lead from one scene to the next, a card at a time."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from dealer.game.cards import VALUE, Card, get_full_counts
from dealer.game.rules import Rules
from dealer.odds.query import compute_natural_probability
from dealer.terminal.scene import (
    FACE_DOWN,
    FLIPPING,
    DisplayedHand,
    DisplayedPlayer,
    Scene,
    sum_chips,
)


class Timings(Struct, frozen=True):
    """Every timing of the animation: the delay in seconds before each event."""

    card: float = 0.14
    """A card lands, face down."""
    lift: float = 0.12
    """It starts to turn."""
    turn: float = 0.06
    """It lies face up."""
    split: float = 0.1
    peek: float = 0.55
    hole: float = 0.5
    draw: float = 0.45
    """The dealer takes another card."""
    result: float = 0.45
    max_remote_deal: float = 2.5
    """The maximum duration of a deal on a server, where other players are waiting."""
    max_clock_fraction: float = 0.2
    """The maximum fraction of the player's remaining time that a deal may take."""


class Frame(Struct, frozen=True):
    delay: float
    scene: Scene


def create_frames(rules: Rules, timings: Timings, before: Scene, after: Scene) -> list[Frame]:
    """Return frames that end with `after`. None discloses a card or result early."""
    same_round = before.round == after.round
    if not after.dealer or (same_round and before.settled):
        return [Frame(0, after)]
    builder = _FrameBuilder(timings, before, after)
    is_new_deal = not (same_round and before.dealer)
    if is_new_deal:
        builder.deal_initial_cards()
    if not after.is_insurance_phase:
        builder.place_insurance()
        may_be_natural = compute_natural_probability(
            VALUE[after.dealer[1]], get_full_counts(rules.decks)
        )
        if rules.peek and may_be_natural and (is_new_deal or before.is_insurance_phase):
            builder.show_peek()
        for player in after.players:
            builder.play_hands(player)
    if after.settled:
        builder.play_dealer()
    return [
        *builder.frames,
        Frame(timings.result if after.settled else builder.pending_delay, after),
    ]


def limit_duration(frames: Sequence[Frame], max_seconds: float) -> list[Frame]:
    """Scale the delays down, if necessary, to total at most `max_seconds`."""
    duration = sum(frame.delay for frame in frames)
    scale = max_seconds / duration if duration > max_seconds else 1
    return [Frame(frame.delay * scale, frame.scene) for frame in frames]


class _FrameBuilder:
    """Changes `scene` step by step until it has the cards of `target`, keeping a frame of each."""

    def __init__(self, timings: Timings, before: Scene, target: Scene) -> None:
        self.timings = timings
        self.scene = before
        self.target = target
        self.frames: list[Frame] = []
        self.pending_delay = 0.0
        """Added to the next frame's delay."""

    def deal_initial_cards(self) -> None:
        active_players = [player for player in self.target.players if player.hands]
        players = tuple(map(_reset_to_wager, self.target.players))
        self.scene = Scene(self.target.round, players, (), self.scene.shoe)
        self._add_frame(0)
        for index, dealer_card in enumerate((FACE_DOWN, self.target.dealer[1])):
            for player in active_players:
                first, last = player.hands[0].cards, player.hands[-1].cards
                dealt = first if len(player.hands) == 1 else (first[0], last[0])
                self._deal_card(dealt[index], partial(self._set_player_card, player.name, 0, index))
            self._deal_card(dealer_card, partial(self._set_dealer_card, index))

    def place_insurance(self) -> None:
        for player in self.target.players:
            self._update_player(player.name, insurance=player.insurance)

    def show_peek(self) -> None:
        self.scene = replace(self.scene, note="The dealer peeks at the hole card")
        self._add_frame(0)
        self.scene = replace(self.scene, note="")
        self.pending_delay = self.timings.peek

    def play_hands(self, target: DisplayedPlayer) -> None:
        current = self.scene.find_player(target.name)
        if current is None or not current.hands:
            return
        if len(target.hands) > len(current.hands):
            finished_hands, split_hands = (
                current.hands[: current.active],
                target.hands[current.active :],
            )
            halves = [
                DisplayedHand(hand.cards[:1], current.hands[current.active].wager)
                for hand in split_hands
            ]
            current = self._update_player(target.name, hands=(*finished_hands, *halves))
            self._add_frame(self.timings.split)
        for hand_index, (current_hand, hand) in enumerate(
            zip(current.hands, target.hands, strict=False)
        ):
            for index in range(len(current_hand.cards), len(hand.cards)):
                self.scene = replace(self.scene, actor=target.name)
                wager = hand.wager if index > 1 else current_hand.wager
                set_card = partial(
                    self._set_player_card, target.name, hand_index, index, wager=wager
                )
                self._deal_card(hand.cards[index], set_card)

    def play_dealer(self) -> None:
        hole, _, *draws = self.target.dealer
        self.scene = replace(self.scene, actor=None)
        self._flip_card(hole, partial(self._set_dealer_card, 0), self.timings.hole)
        for index, card in enumerate(draws, 2):
            self._deal_card(card, partial(self._set_dealer_card, index), self.timings.draw)

    def _deal_card(
        self, card: Card, set_card: Callable[[Card], None], delay: float | None = None
    ) -> None:
        set_card(FACE_DOWN)
        self._add_frame(self.timings.card if delay is None else delay)
        if card != FACE_DOWN:
            self._flip_card(card, set_card, self.timings.lift)

    def _flip_card(self, card: Card, set_card: Callable[[Card], None], delay: float) -> None:
        set_card(FLIPPING)
        self._add_frame(delay)
        set_card(card)
        unseen = list(self.scene.shoe.unseen)
        unseen[VALUE[card] - 1] = max(0, unseen[VALUE[card] - 1] - 1)
        self.scene = replace(self.scene, shoe=replace(self.scene.shoe, unseen=tuple(unseen)))
        self._add_frame(self.timings.turn)

    def _set_dealer_card(self, index: int, card: Card) -> None:
        self.scene = replace(self.scene, dealer=_replace_item(self.scene.dealer, index, card))

    def _set_player_card(
        self, name: str, hand_index: int, index: int, card: Card, wager: int = 0
    ) -> None:
        hands = self._update_player(name, active=hand_index).hands
        hand = DisplayedHand(
            _replace_item(hands[hand_index].cards, index, card), wager or hands[hand_index].wager
        )
        self._update_player(name, hands=_replace_item(hands, hand_index, hand))

    def _update_player(self, name: str, **changes: object) -> DisplayedPlayer:
        players = [
            replace(player, **changes) if player.name == name else player
            for player in self.scene.players
        ]
        self.scene = replace(self.scene, players=tuple(players))
        return self.scene.find_player(name) or DisplayedPlayer(name, 0, 0)

    def _add_frame(self, delay: float) -> None:
        self.frames.append(Frame(self.pending_delay + delay, self.scene))
        self.pending_delay = 0


def _replace_item[T](items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    return (*items[:index], item, *items[index + 1 :])


def _reset_to_wager(player: DisplayedPlayer) -> DisplayedPlayer:
    hands = (DisplayedHand((), min(hand.wager for hand in player.hands)),) if player.hands else ()
    return DisplayedPlayer(player.name, player.seat, sum_chips(player.chips, -player.net), hands)
