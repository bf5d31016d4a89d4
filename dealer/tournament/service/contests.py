"""What anybody may read about a contest, and about an entrant's matches."""

from collections import Counter, defaultdict
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dealer.errors import Refusal
from dealer.game.money import Chips, to_chips
from dealer.game.records import ExitReason
from dealer.storage.records import MatchRecord
from dealer.storage.settings import TournamentSettings
from dealer.tournament.contest_standings import Contest, StageSummary, rank_overall
from dealer.tournament.match_scoring import collect_seat_results, compute_win_shares
from dealer.tournament.names import get_name_key, make_unique_name
from dealer.tournament.service.core import ServiceCore
from dealer.tournament.standings import Standings
from dealer.tournament.teams import TeamRegistry
from dealer.tournament.tournament import Tournament


class MatchSeat(Struct, frozen=True, rename="camel"):
    """`forfeitedBy` names the absent entrant whose seat a substitute plays."""

    name: str
    chips: Chips
    rounds: int
    win_share: float
    reason: ExitReason | None
    substitute: bool
    forfeited_by: str | None


class MatchSummary(Struct, frozen=True):
    """`table` is the match's number in the routes of tables and replays."""

    table: int
    state: Literal["playing", "finished", "void"]
    seats: list[MatchSeat]


class OpponentRecord(Struct):
    """Over the finished matches that both played: the wins of the player, and of the opponent."""

    name: str
    matches: int = 0
    wins: float = 0
    losses: float = 0


class MatchList(Struct, frozen=True):
    """`matches` are newest first. `next` is the `before` of the next page, or null on the last."""

    matches: list[MatchSummary]
    next: int | None
    opponents: list[OpponentRecord]


class ContestService:
    def __init__(self, core: ServiceCore) -> None:
        self._core = core

    def get_contest(self) -> Contest:
        """The configured contest, or else the current tournament and those that it came from."""
        core = self._core
        with core.lock:
            record, stages = core.contest.record, []
            if record:
                plan = core.contest.get_plan()
                for stage, options in zip(record.stages, plan.stages, strict=True):
                    settings = replace(options, top=None, from_=None).resolve_settings()
                    settings = replace(
                        settings, top=options.top, start_at=stage.start_at, end_at=stage.end_at
                    )
                    stages.append((settings, core.contest.find_stage_tournament(stage)))
                return _describe_contest(record.title, stages, core.teams, record.is_finished)
            tournament: Tournament | None = core.catalog.get_current()
            while tournament:
                stages.insert(0, (tournament.settings, tournament))
                source = tournament.settings.from_
                tournament = core.catalog.find(str(source)) if source else None
            return _describe_contest(stages[-1][0].title, stages, core.teams, is_over=False)

    def list_matches(self, key: str, name: str, before: int | None, limit: int) -> MatchList:
        """Return a page of one entrant's matches, and their record against each opponent."""
        with self._core.lock:
            tournament = self._core.catalog.find(key)
            if tournament.settings.format == "table":
                raise Refusal("wrong_format", f"{tournament} is one sitting, so it has no matches")
            entrant = tournament.roster.find_by_name(name)
            records = tournament.list_entrant_matches(entrant)
            older = [each for each in reversed(records) if not before or each.number < before]
            return MatchList(
                [_describe_match(tournament, record) for record in older[:limit]],
                older[limit - 1].number if len(older) > limit else None,
                _sum_opponent_records(records, entrant.id),
            )


def _describe_contest(
    title: str,
    stages: list[tuple[TournamentSettings, Tournament | None]],
    teams: TeamRegistry,
    is_over: bool,
) -> Contest:
    """`is_over` is true if no further stage will open."""
    summaries, results = [], []
    for number, (planned, tournament) in enumerate(stages, 1):
        settings = tournament.settings if tournament else planned
        summaries.append(
            StageSummary(
                number,
                settings.title,
                settings.format,
                settings.rank_by,
                settings.top,
                settings.start_at,
                settings.end_at,
                tournament.record.state if tournament else "pending",
                tournament.id if tournament else None,
                tournament.record.entrants if tournament else 0,
                bool(tournament and tournament.record.ended_early),
            )
        )
        counts = tournament and settings.format != "ladder"
        results.append(_get_stage_standings(tournament, teams) if tournament and counts else None)
    is_complete = all(tournament and tournament.has_result for _, tournament in stages)
    last = next(filter(None, reversed(results)), None) if is_complete else None
    champion, is_close = (last.winner, last.too_close_to_call) if last else (None, False)
    is_finished = is_complete or is_over
    return Contest(title, is_finished, champion, is_close, summaries, rank_overall(results))


def _get_stage_standings(tournament: Tournament, teams: TeamRegistry) -> Standings:
    """Return standings in which a team's name means that team, as in every other stage.

    A guest that entered first can hold that name within the tournament.
    """
    standings, roster = tournament.get_standings(), tournament.roster
    teams_by_name = {each.name: teams.by_id.get(each.record.team or 0) for each in roster}
    names = {name: team.record.name for name, team in teams_by_name.items() if team}
    if all(old == new for old, new in names.items()):
        return standings
    taken = set(map(get_name_key, names.values()))
    for name in teams_by_name:
        if name not in names:
            names[name] = make_unique_name(name, taken, Counter())
            taken.add(get_name_key(names[name]))
    rows = [replace(row, name=names[row.name]) for row in standings.standings]
    return replace(standings, standings=rows, winner=names.get(standings.winner or ""))


def _describe_match(tournament: Tournament, record: MatchRecord) -> MatchSummary:
    state: Literal["playing", "finished", "void"] = "finished"
    if record.results:
        results, shares = record.results, compute_win_shares(record.results)
    else:
        state = "void" if tournament.record.state == "finished" else "playing"
        results = collect_seat_results(tournament.get_match(record.number).game)
        shares = [0] * len(results)
    seats = [
        MatchSeat(
            seat.name,
            to_chips(result.tenths),
            result.rounds,
            float(share),
            result.exit_reason,
            seat.substitute,
            tournament.roster.by_id[seat.entrant].name
            if seat.substitute and seat.entrant
            else None,
        )
        for seat, result, share in zip(record.seats, results, shares, strict=True)
    ]
    return MatchSummary(record.number, state, seats)


def _sum_opponent_records(records: list[MatchRecord], entrant_id: int) -> list[OpponentRecord]:
    opponents: defaultdict[str, OpponentRecord] = defaultdict(lambda: OpponentRecord(""))
    for record in records:
        seats = zip(record.seats, compute_win_shares(record.results or ()), strict=False)
        shares = {seat: share for seat, share in seats if not seat.substitute}
        for own in [seat for seat in shares if seat.entrant == entrant_id]:
            for seat in shares.keys() - {own}:
                opponent = opponents[seat.name]
                opponent.name = seat.name
                opponent.matches += 1
                opponent.wins += shares[own]
                opponent.losses += shares[seat]
    return sorted(opponents.values(), key=lambda opponent: opponent.name.casefold())
