"""An arena's results. Amounts are in chips, and a margin is half the width of a 95% interval."""

from msgspec import Struct

from dealer.bots.errors import BotError
from dealer.game.money import Chips
from dealer.game.records import Round
from dealer.odds.scorecard import MistakeGroup
from dealer.storage.records import SeatResult
from dealer.storage.settings import TournamentSettings
from dealer.study.arena.examples import Examples
from dealer.tournament.standings import Standings


class Lead(Struct, frozen=True):
    """How far a bot is ahead of the next, over all rounds.

    It is in skill, adjusted if there is a maximum wager, or in chips won where nothing is graded.
    """

    over: str
    by: float
    margin: float | None
    real: bool
    """Whether the lead is larger than its margin."""


class Result(Struct, frozen=True, kw_only=True, rename="camel"):
    """One bot's totals over all its games. What needs grading is None without it."""

    rank: int
    name: str
    score: float
    """Adjusted skill per 100 rounds, or `chips` where nothing is graded."""
    score_margin: float | None
    rank_range: tuple[int, int]
    """The best and the worst rank that the margins of the scores leave open."""
    rounds: int
    games: int
    chips: Chips
    """One starting stack, plus all that was won."""
    won: Chips
    won_margin: float | None
    wagered: int
    broke: int
    """How many times the bot went broke, and was given a new stack."""
    skill: float | None = None
    skill_margin: float | None = None
    luck: float | None = None
    luck_margin: float | None = None
    best_share: float | None = None
    given_up_per_100: float | None = None
    given_up_per_100_margin: float | None = None
    mistakes: tuple[MistakeGroup, ...] = ()
    """Grouped by situation, the costliest first."""
    lead: Lead | None
    seed: str


class Failure(Struct, frozen=True):
    """A bot's first error. `seed` and `rounds`, or in a league `seed` and `match`, repeat it."""

    name: str
    argument: str
    error: BotError
    seed: str
    rounds: int
    match: int | None = None


class Arena(Struct, frozen=True):
    """`results` are best first and omit failed bots. `stopped` is why the run ended early."""

    results: tuple[Result, ...]
    failures: tuple[Failure, ...]
    settings: TournamentSettings
    stopped: str | None
    examples: dict[str, Examples] = {}
    """By bot name, the costliest instance of each of its mistakes."""
    arguments: dict[str, str] = {}
    """By bot name, the argument that gave it."""
    replays: dict[str, Round] = {}
    """By bot name, the round that `replay` asked for."""


class League(Struct, frozen=True):
    """`standings` are best first and omit failed bots. `stopped` is why the run ended early."""

    standings: Standings
    failures: tuple[Failure, ...]
    settings: TournamentSettings
    stopped: str | None
    seed: str
    matches: dict[int, tuple[SeatResult, ...]]
    """By match number, the result of each seat."""
