"""Replaying a finished round from its record alone, without the seed."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from dealer.game.cards import DECK, Card, Counts, get_full_counts
from dealer.game.money import INSURANCE_COST, TENTHS_PER_CHIP, to_tenths
from dealer.game.moves import Action
from dealer.game.records import Round
from dealer.game.rules import Rules, TableLimits
from dealer.game.table import Table, create_initial_checkpoint

_UNLIMITED_CHIPS = TableLimits(chips=10**30, min_wager=1, rounds=1)


class Decision(Struct, frozen=True, gc=False):
    """A choice about a hand or insurance, with what the player knew when they made it."""

    step: int
    """Its index in the round's steps."""
    name: str
    action: Action
    forced: bool
    legal: tuple[Action, ...]
    """As if the player could cover every move."""
    cards: tuple[Card, ...]
    hand_count: int
    """How many hands the player held."""
    waiting_count: int
    """How many of those came after this one, each still with a single card."""
    up: Card
    unseen: Counts
    wager: int
    available_tenths: int
    """Tenths of a chip that the player had not staked."""


def replay_round(rules: Rules, record: Round) -> Iterator[tuple[int, Table]]:
    """Yield each move's index in `record.steps`, and the table just before that move.

    Only players who wagered are seated. Their chips are unlimited, so that the table also prompts
    for the moves that were forced.

    Raises:
        IllegalMoveError: `record` has a move that `rules` do not allow.
    """
    names = [player.name for player in record.players if player.wager]
    discards = [
        DECK[index]
        for index, full_count in enumerate(get_full_counts(rules.decks))
        for _ in range(full_count - record.unseen[index])
    ]
    unseen_count = sum(record.unseen)

    def get_recorded_order(shoe_number: int, cards: Sequence[Card]) -> list[Card]:
        order = (
            [*discards, *record.cards[:unseen_count]]
            if shoe_number == record.shoe
            else [*record.cards[unseen_count:]]
        )
        return order + [""] * (len(cards) - len(order))

    checkpoint = structs.replace(
        create_initial_checkpoint(_UNLIMITED_CHIPS, names),
        shoe=record.shoe,
        revealed=" ".join(discards),
    )
    table = Table(rules, _UNLIMITED_CHIPS, get_recorded_order, checkpoint)
    for index, step in enumerate(record.steps):
        if step.action not in ("miss", "leave", "rebuy", "reinstate"):
            yield index, table
            table.replay_step(step)


def iter_decisions(rules: Rules, record: Round) -> Iterator[Decision]:
    """Yield the round's hand and insurance decisions, in order.

    Raises:
        IllegalMoveError: `record` has a move that `rules` do not allow.
    """
    available_tenths = {
        player.name: to_tenths(player.chips)
        - to_tenths(player.net)
        - player.wager * TENTHS_PER_CHIP
        for player in record.players
    }
    for index, table in replay_round(rules, record):
        step, seat = record.steps[index], table.get_seat(record.steps[index].name)
        if (
            step.action == "wager"
            or step.action == "miss"
            or step.action == "leave"
            or step.action == "rebuy"
            or step.action == "reinstate"
        ):
            continue
        yield Decision(
            step=index,
            name=step.name,
            action=step.action,
            forced=step.forced,
            legal=table.legal,
            cards=seat.hands[seat.active].cards,
            hand_count=len(seat.hands),
            waiting_count=len(seat.hands) - seat.active - 1,
            up=table.dealer[0],
            unseen=tuple(table.shoe.unseen),
            wager=seat.wager,
            available_tenths=available_tenths[step.name],
        )
        stakes = {"split": seat.wager * TENTHS_PER_CHIP, "insure": seat.wager * INSURANCE_COST}
        available_tenths[step.name] -= stakes.get(step.action, (step.amount or 0) * TENTHS_PER_CHIP)
