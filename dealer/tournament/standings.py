"""The input and the output of the ranking."""

from typing import Literal

from msgspec import Struct

from dealer.game.money import Chips
from dealer.game.records import ExitReason
from dealer.tournament.match_scoring import MatchTotals

EntrantStatus = Literal["playing", "leaving", "finished", "out"]


class EntrantResult(Struct, frozen=True, gc=False):
    """What an entrant has played so far. `tenths` are their chips, less any rebuys."""

    entrant_id: int
    name: str
    tenths: int
    rounds: int
    exit_reason: ExitReason | None
    is_finished: bool
    table: int
    table_size: int
    matches: MatchTotals | None = None
    """Set in a league or a ladder, where `tenths` is the mean over matches and `table` is 0."""
    rebuys: int = 0
    """At a single table. `matches` has those of a league or a ladder."""
    is_leaving: bool = False


class RankingState(Struct, frozen=True, kw_only=True):
    """How far the tournament and its grading have got."""

    is_finished: bool = False
    is_graded: bool = True
    ended_early: bool = False
    has_legacy_order: bool = False
    """It finished under format 1, which ranked by total skill and left nobody unranked."""


class Standing(Struct, frozen=True, gc=False, rename="camel"):
    """`score` is the figure that ranks, and `rankRange` the ranks that the margins leave open.

    `rank` and `rankRange` are null for a player who has played too little to judge. `skill` is
    expected profit and `luck` the rest of what was won, over the rounds graded. `chips` are net
    of `rebuys`. A margin is half the width of a 95% interval. `rounds` is how many the player has
    lasted. `matches`, `wins` and `forfeits` are null outside leagues and ladders. A player is
    `leaving` if they will be out once their wager is settled.
    """

    rank: int | None
    name: str
    chips: Chips
    skill: float
    luck: float
    rounds: int
    status: EntrantStatus
    reason: ExitReason | None
    table: int
    table_size: int
    skill_margin: float | None
    best_share: float | None
    given_up_per_100: float | None
    given_up_per_100_margin: float | None
    score: int | float | None = None
    score_margin: float | None = None
    rank_range: tuple[int, int] | None = None
    rebuys: int = 0
    matches: int | None = None
    wins: float | None = None
    forfeits: int | None = None


class Standings(Struct, frozen=True, rename="camel"):
    """`graded` is true once skill and luck cover every finished round.

    `tooCloseToCall` is true if the margins, or a tie, leave first place open. `winner` is null
    until the result is final, and if first place is shared or nobody ranked is still in.
    `scoredRound` is set if an early end left tables at different rounds and chips decide: the
    scores are then the chips after that round.
    """

    standings: list[Standing]
    graded: bool
    ended_early: bool = False
    too_close_to_call: bool = False
    winner: str | None = None
    scored_round: int | None = None
