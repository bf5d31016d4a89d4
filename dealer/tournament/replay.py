"""A past round, move by move, with each decision graded against the best one."""

from msgspec import Struct

from dealer.game.cards import Card
from dealer.game.hand import Hand
from dealer.game.review import replay_round
from dealer.game.rules import Rules
from dealer.odds.scorecard import Grade
from dealer.storage.records import TableRound
from dealer.tournament.round_grading import grade_table_round
from dealer.tournament.snapshots import HandTotal, describe_total


class ReplaySeat(Struct, frozen=True, rename="camel"):
    name: str
    hands: tuple[Hand, ...]
    active_hand: int
    insured: bool


class ReplayFrame(Struct, frozen=True, rename="camel"):
    """The table just before the move at index `step` of the round's steps."""

    step: int
    dealer: tuple[Card, ...]
    dealer_total: HandTotal
    seats: tuple[ReplaySeat, ...]


class Replay(Struct, frozen=True, rename="camel"):
    """`dealerTotal` is that of the dealer's final hand."""

    round: TableRound
    dealer_total: HandTotal
    moments: list[ReplayFrame]
    grades: list[Grade]


def build_replay(rules: Rules, record: TableRound) -> Replay:
    """Calls the solver, so a server runs it in a worker process."""
    frames = [
        ReplayFrame(
            step,
            table.dealer,
            describe_total(table.dealer),
            tuple(ReplaySeat(s.name, s.hands, s.active, bool(s.insurance)) for s in table.seats),
        )
        for step, table in replay_round(rules, record)
    ]
    return Replay(record, describe_total(record.dealer), frames, grade_table_round(rules, record))
