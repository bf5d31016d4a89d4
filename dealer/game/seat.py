"""One player's state at a table: chips, hands and their settlement."""

from dealer.game.cards import Card
from dealer.game.hand import Hand, Outcome, determine_outcome
from dealer.game.money import INSURANCE_PAYOUT, TENTHS_PER_CHIP, to_chips
from dealer.game.records import ExitReason, LastRound, PlayerResult, SeatCheckpoint, SettledHand


class Seat:
    def __init__(self, checkpoint: SeatCheckpoint) -> None:
        self.name = checkpoint.name
        self.tenths = checkpoint.tenths
        """The player's balance in tenths of a chip, stakes included."""
        self.chips = to_chips(checkpoint.tenths)
        self.strikes = checkpoint.strikes
        self.turn = checkpoint.turn
        """The number of the decision that the player faces, or will face next."""
        self.rounds = checkpoint.rounds
        """How many rounds the player has lasted."""
        self.out = checkpoint.out
        self.last_round = checkpoint.last_round
        self.rebuys = checkpoint.rebuys
        self.leaving: ExitReason | None = None
        """Why the player will be out as soon as their wager has settled."""
        self.reset_round()

    def reset_round(self) -> None:
        self.position = 0
        """The seat's index in this round's order of play."""
        self.wager = 0
        self.hands: tuple[Hand, ...] = ()
        self.active = 0
        self.insurance = 0
        self.surrendered = False

    def create_checkpoint(self) -> SeatCheckpoint:
        return SeatCheckpoint(
            self.name,
            self.tenths,
            self.strikes,
            self.turn,
            self.rounds,
            self.out,
            self.last_round,
            self.rebuys,
        )

    @property
    def available_tenths(self) -> int:
        """Tenths of a chip that are not staked."""
        return (
            self.tenths
            - self.insurance
            - TENTHS_PER_CHIP * sum([hand.wager for hand in self.hands])
        )

    def add_stacks(self, count: int, chips: int) -> None:
        """Record `count` rebuys of `chips` each."""
        self.rebuys += count
        self.tenths += count * chips * TENTHS_PER_CHIP
        self.chips = to_chips(self.tenths)

    def replace_hand(self, *hands: Hand) -> None:
        """Replace the active hand with one hand, or with the two halves of a split."""
        if len(self.hands) == 1:
            self.hands = hands
        else:
            self.hands = self.hands[: self.active] + hands + self.hands[self.active + 1 :]

    def is_natural(self, hand: Hand) -> bool:
        return hand.total == 21 and len(hand.cards) == 2 and len(self.hands) == 1

    def needs_dealer(self) -> bool:
        """Whether the dealer's draws can still change this seat's result."""
        for hand in self.hands:
            if hand.total <= 21 and not self.is_natural(hand):
                return not self.surrendered
        return False

    def settle_round(
        self,
        round_number: int,
        dealer_cards: tuple[Card, ...],
        dealer_total: int,
        payouts: dict[Outcome, int],
        min_wager: int,
    ) -> PlayerResult:
        """Apply the round's winnings and losses, and reset the seat for the next round.

        Args:
            dealer_cards: The dealer's final hand.
            payouts: The result of `get_payouts`.
            min_wager: The seat is out as broke if it is left with fewer chips than this.
        """
        dealer_natural = dealer_total == 21 and len(dealer_cards) == 2
        net = insurance = self.insurance * (INSURANCE_PAYOUT if dealer_natural else -1)
        hands: tuple[SettledHand, ...] = ()
        for hand in self.hands:
            outcome: Outcome = "surrender"
            if not self.surrendered:
                outcome = determine_outcome(
                    hand.total, self.is_natural(hand), dealer_total, dealer_natural
                )
            hand_net = hand.wager * payouts[outcome]
            net += hand_net
            hands += (
                SettledHand(
                    hand.cards, hand.total, hand.soft, hand.wager, outcome, to_chips(hand_net)
                ),
            )
        self.tenths += net
        self.chips = to_chips(self.tenths)
        net_chips = to_chips(net)
        if not self.out:
            self.rounds = round_number
            self.out = self.leaving or (
                "broke" if self.tenths < min_wager * TENTHS_PER_CHIP else None
            )
            self.last_round = LastRound(round_number, dealer_cards, hands, net_chips)
        result = PlayerResult(
            self.name,
            self.wager,
            hands,
            to_chips(insurance),
            net_chips,
            self.chips,
            self.out,
            self.rebuys,
        )
        self.reset_round()
        return result
