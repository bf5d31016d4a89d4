"""What the journal holds. Every later release reads these, so fields are only ever added."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict

from dealer.bots.house import HouseBotName
from dealer.game.moves import Move
from dealer.game.records import Checkpoint, ExitReason, Round, Step
from dealer.storage.settings import TournamentSettings

TournamentState = Literal["open", "running", "paused", "finished"]


class TeamRecord(Struct, frozen=True):
    id: int
    name: str
    token_hash: str
    last_seen: str | None = None
    removed: bool = False


class StageRecord(Struct, frozen=True):
    options: dict[str, Any]
    """As the config file gives them, in the form of the API's JSON."""
    start_at: str | None
    end_at: str | None
    tournament: str | None
    """Its id, once the stage has opened."""


class ContestRecord(Struct, frozen=True):
    number: int
    title: str
    stages: tuple[StageRecord, ...]
    is_finished: bool = False


class Qualifier(Struct, frozen=True):
    """A team, by its id, or a house bot."""

    name: str
    team: int | None
    house: HouseBotName | None = None


class TournamentRecord(Struct, frozen=True, kw_only=True):
    id: str
    number: int
    state: TournamentState = "open"
    practice: bool
    automatic: bool
    """The server opened it from its launch options, without a request from the host."""
    created: str
    settings: TournamentSettings
    seed: str
    code: str | None
    entrants: int = 0
    """How many have joined and not withdrawn."""
    hosted: bool | None = None
    """None if it comes from a format 1 journal, which did not record the mode."""
    host_managed: bool = False
    """The host token has acted on it."""
    networked: bool = False
    """It has been served on an address other than loopback."""
    ended_early: bool = False
    """It was ended with rounds or matches left to play."""
    has_legacy_order: bool = False
    """It finished under format 1, and keeps that format's order."""
    export_sha256: str | None = None
    """Set once its export is sealed and hashed."""
    options: dict[str, Any] | None = None
    """The options before their defaults were filled in, for editing."""
    stage: int | None = None
    """Its number in the contest that opened it."""
    qualifiers: tuple[Qualifier, ...] | None = None
    """With `top`, who is entered in place of every team."""
    featured_at: str | None = None
    """When it was last put on the home page."""


class EntrantRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: int
    """Unique within the tournament, and increasing in joining order."""
    name: str
    token_hash: str
    house: HouseBotName | None = None
    withdrawn_from: int | None = None
    """If the entrant left before the start, the number of the table that they left, or 0."""
    removed: bool = False
    """Removed from a league or a ladder after its start."""
    team: int | None = None
    claimed: bool = False
    """The team has obtained a player token for this entry."""
    pinned: bool = False
    """A classic bot knows this entrant's table by its id, so the entrant cannot be moved."""
    game_id: str | None = None
    """A classic bot's own id for whichever table the entrant is at."""


class SeatRecord(Struct, frozen=True, gc=False, omit_defaults=True):
    """Assigns an entrant to one seat of one match."""

    entrant: int
    name: str
    substitute: bool = False
    """A house bot plays the seat as `name`. `entrant` forfeits it, or is 0 for a vacant seat."""


class SeatResult(Struct, frozen=True, gc=False, array_like=True):
    """How a seat finished a match. `tenths` are its chips, less any rebuys."""

    tenths: int
    rounds: int
    exit_reason: ExitReason | None
    rebuys: int = 0


class MatchRecord(Struct, frozen=True, omit_defaults=True):
    """One table's game. `number` selects its shoes, and the API calls it `table`."""

    id: str
    number: int
    seats: tuple[SeatRecord, ...]
    results: tuple[SeatResult, ...] | None = None
    """Set once a match of a league or a ladder is over."""


class Problem(Struct, frozen=True):
    """A refused request or a missed clock."""

    at: str
    round: int
    request: str | None
    code: str
    error: str


class TurnState(Struct, frozen=True, gc=False, omit_defaults=True):
    """A seat's clock and last move."""

    spent: float = 0
    """Seconds of decision time used."""
    last_turn: int = 0
    last_move: Move | None = None
    misses: tuple[Problem, ...] = ()


class MatchProgress(Struct, frozen=True, gc=False):
    """The steps since the checkpoint, and each seat's turn state."""

    steps: tuple[Step, ...]
    turn_states: tuple[TurnState, ...]


class StoredMatch(Struct, frozen=True, gc=False):
    record: MatchRecord
    checkpoint: Checkpoint
    progress: MatchProgress


class TableRound(Round, frozen=True, gc=False, tag="round"):
    """A finished round, with every card and move."""

    table: int

    @classmethod
    def from_round(cls, record: Round, table: int) -> TableRound:
        return cls(**asdict(record), table=table)


class ExportSeal(Struct, frozen=True):
    """The lines of a finished tournament's export that come before and after its rounds."""

    head: bytes
    tail: bytes


class RoundCursor(Struct, frozen=True, gc=False):
    """A position in a tournament's rounds, which are numbered from 1 as they finish."""

    sequence: int = 0
    checksum: int = 0
    """The CRC-32 of the stored rounds up to and including this one."""
