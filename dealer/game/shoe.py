"""The shoe: the undealt cards, the discards and the revealed cards."""

from collections.abc import Sequence

from dealer.game.cards import DECK, VALUE, Card, get_full_counts
from dealer.game.rules import Rules
from dealer.game.shuffle import Shuffle


class Shoe:
    def __init__(
        self, rules: Rules, shuffle: Shuffle, number: int = 0, revealed: Sequence[Card] = ()
    ) -> None:
        """A shoe between rounds, from which the `revealed` cards have been dealt already."""
        self._shuffle = shuffle
        self._all_cards = DECK * rules.decks
        self._full_counts = get_full_counts(rules.decks)
        self._behind_cut_count = len(self._all_cards) - rules.cut
        self.drawn: list[Card] = []
        """This round's cards, in the order dealt."""
        self._start_shoe(number, self._all_cards)
        self._discards += (self._stock.pop() for _ in revealed)
        for card in revealed:
            self.reveal_card(card)

    def _start_shoe(self, number: int, cards: Sequence[Card]) -> None:
        self.number = number
        self._stock = self._shuffle(number, cards)[::-1]
        self._discards: list[Card] = []
        self._was_refilled = False
        self.revealed: list[Card] = []
        """Each card turned face up since the shuffle, in that order."""
        self.unseen = list(self._full_counts)
        """Counts of the cards not turned face up, aces first."""

    def draw_card(self, face_up: bool = True) -> Card:
        if not self._stock:
            self._refill_from_discards()
        card = self._stock.pop()
        self.drawn.append(card)
        if face_up:
            self.reveal_card(card)
        return card

    def reveal_card(self, card: Card) -> None:
        self.revealed.append(card)
        self.unseen[VALUE[card] - 1] -= 1

    def _refill_from_discards(self) -> None:
        on_table = self.revealed[len(self._discards) :]
        self._start_shoe(self.number + 1, self._discards)
        self._was_refilled = True
        for card in on_table:
            self.reveal_card(card)

    def end_round(self) -> None:
        """Discard the round's cards, and shuffle after a refill or once the cut is reached."""
        self._discards += self.drawn
        self.drawn = []
        if self._was_refilled or len(self._stock) <= self._behind_cut_count:
            self._start_shoe(self.number + 1, self._all_cards)
