"""Immutable public descriptions of a tournament and its tables. None holds a hidden card."""

import time
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import asdict

from dealer.game.cards import VALUE, Card
from dealer.game.hand import Hand, compute_total
from dealer.game.money import Chips, to_chips
from dealer.game.records import ExitReason, PlayerResult
from dealer.game.shuffle import compute_commitment
from dealer.game.table import Phase
from dealer.game.view import ShoeView
from dealer.storage.records import TournamentRecord, TournamentState
from dealer.storage.settings import TournamentSettings
from dealer.tournament.match import Match


class TournamentSummary(Struct, frozen=True, rename="camel"):
    """`commitment` is the SHA-256 of the seed, and `seed` is null until the end.

    `recordSha256` is the SHA-256 of the export. It is null until shortly after the end.
    """

    id: str
    number: int
    state: TournamentState
    practice: bool
    created: str
    settings: TournamentSettings
    entrants: int
    needs_code: bool
    commitment: str
    seed: str | None
    ended_early: bool = False
    record_sha256: str | None = None
    stage: int | None = None


class HandTotal(Struct, frozen=True, gc=False):
    total: int
    soft: bool


class SeatState(Struct, frozen=True, gc=False, rename="camel"):
    name: str
    chips: Chips
    hands: tuple[Hand, ...]
    active_hand: int
    insurance: Chips
    out: ExitReason | None
    leaving: bool = False


class Showdown(Struct, frozen=True, rename="camel"):
    round: int
    dealer: tuple[Card, ...]
    dealer_total: HandTotal
    players: tuple[PlayerResult, ...]


class TableState(Struct, frozen=True, gc=False, rename="camel"):
    """A table as a spectator sees it. `dealer` holds face-up cards only."""

    number: int
    id: str
    round: int
    phase: Phase
    actor: str | None
    dealer: tuple[Card, ...]
    dealer_total: HandTotal
    seats: tuple[SeatState, ...]


class TableDetail(TableState, frozen=True, gc=False):
    """`timeLeft` is the actor's clock. `revealed` is each card turned since the shuffle."""

    time_left: float | None
    shoe: ShoeView
    revealed: tuple[Card, ...]
    last_round: Showdown | None


class MatchCounts(Struct, frozen=True):
    """The matches of a league or a ladder. Only a league has a number `scheduled`."""

    finished: int
    playing: int
    scheduled: int | None


class TournamentDetail(TournamentSummary, frozen=True, kw_only=True):
    """`advice` says whether /v1/advice answers now. `absent` entrants are not connected.

    In a league or a ladder, `tables` are some of the matches in play.
    """

    advice: bool
    tables: list[TableState]
    absent: list[str]
    match_counts: MatchCounts | None


def describe_total(cards: Iterable[Card]) -> HandTotal:
    return HandTotal(*compute_total([VALUE[card] for card in cards]))


def summarize_tournament(record: TournamentRecord) -> TournamentSummary:
    return TournamentSummary(
        id=record.id,
        number=record.number,
        state=record.state,
        practice=record.practice,
        created=record.created,
        settings=record.settings,
        entrants=record.entrants,
        needs_code=record.code is not None,
        commitment=compute_commitment(record.seed),
        seed=record.seed if record.state == "finished" else None,
        ended_early=record.ended_early,
        record_sha256=record.export_sha256,
        stage=record.stage,
    )


def describe_table(match: Match) -> TableState:
    game = match.game
    seats = [
        SeatState(
            seat.name,
            seat.chips,
            seat.hands,
            seat.active,
            to_chips(seat.insurance),
            seat.out,
            bool(seat.leaving and not seat.out),
        )
        for seat in game.seats
    ]
    actor = game.actor.name if game.actor and match.context.record.state != "open" else None
    return TableState(
        match.number,
        match.stored.record.id,
        game.round,
        game.phase,
        actor,
        game.dealer,
        describe_total(game.dealer),
        (*seats,),
    )


def describe_table_in_detail(match: Match) -> TableDetail:
    shoe, last = match.game.shoe, match.game.last_round
    showdown = None
    if last:
        showdown = Showdown(last.round, last.dealer, describe_total(last.dealer), last.players)
    return TableDetail(
        **asdict(describe_table(match)),
        time_left=match.get_time_left(time.monotonic()),
        shoe=ShoeView(shoe.number, tuple(shoe.unseen)),
        revealed=tuple(shoe.revealed),
        last_round=showdown,
    )
