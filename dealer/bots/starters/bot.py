"""A blackjack bot.

dealer arena bot.py basic       how good is it, and what are its costliest mistakes?
dealer bot bot.py --practice    play at a running server, at a table of your own
dealer bot bot.py --url URL     join a tournament
"""

from dealer.bots import VALUE, Move, View


def decide(view: View) -> Move:
    """Called for every decision. Return one of the moves that `view.legal` names."""
    if "wager" in view.legal:
        # Any whole number from view.min_wager to view.max_wager. To count cards, look at
        # view.shoe.unseen: how many aces, twos, ... and tens have not been turned face up.
        return Move.wager(view.min_wager)

    if "insure" in view.legal:  # Only under some rules: view.rules has them all.
        return Move.decline()

    hand = view.hands[view.active_hand]  # cards=("AS", "7H"), total=18, soft=True, wager=5
    up = VALUE[view.dealer[0]]  # The dealer's card: 1 for an ace, 10 for a face card.

    if "double" in view.legal and hand.total == 11:
        return Move.double()
    # It never uses Move.surrender() or Move.split(). The arena shows what that costs.

    if hand.soft:  # An ace counts as 11, so one more card cannot bust the hand.
        return Move.hit() if hand.total < 18 else Move.stand()
    stand_total = 12 if 2 <= up <= 6 else 17
    return Move.hit() if hand.total < stand_total else Move.stand()
