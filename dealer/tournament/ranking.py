"""The ranking: one pure function, for the API, the pages, the log, the audit and the arena."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from dealer.game.money import Chips, to_chips
from dealer.game.table import Table
from dealer.odds.par import SIT_OUT_LOSS, Estimate, adjust_skills
from dealer.storage.grade_store import Score, round_figure
from dealer.storage.records import MatchRecord
from dealer.storage.settings import TournamentSettings
from dealer.tournament.match_scoring import collect_seat_results
from dealer.tournament.standings import (
    EntrantResult,
    EntrantStatus,
    RankingState,
    Standing,
    Standings,
)

SUFFICIENT_ROUNDS = 50
SUFFICIENT_MATCHES = 10
"""After an early end, a rank needs this many, or half as many as the entrant with the most."""
_UNGRADED = Score()
_IN_PLAY = RankingState()

type ChipReader = Callable[[EntrantResult, int], Chips]
"""Returns an entrant's chips, net of rebuys, after a round that they played."""


class _Entry(NamedTuple):
    result: EntrantResult
    estimate: Estimate | None

    @property
    def tier(self) -> float:
        """Players who are out, or have only forfeited, come last, by their rounds played."""
        result = self.result
        has_only_forfeits = result.matches and 0 < result.matches.count == result.matches.forfeits
        return result.rounds if result.exit_reason or has_only_forfeits else math.inf

    @property
    def value(self) -> float:
        return self.estimate.value if self.estimate else -math.inf


def collect_table_results(record: MatchRecord, game: Table) -> list[EntrantResult]:
    """Return the results of entrants who play this one match."""
    return [
        EntrantResult(
            seat.entrant,
            seat.name,
            result.tenths,
            result.rounds,
            result.exit_reason,
            game.phase == "over",
            record.number,
            len(game.seats),
            rebuys=result.rebuys,
            is_leaving=game_seat.leaving is not None,
        )
        for seat, game_seat, result in zip(
            record.seats, game.seats, collect_seat_results(game), strict=True
        )
    ]


def rank_entrants(
    results: Sequence[EntrantResult],
    scores: Mapping[int, Score],
    settings: TournamentSettings,
    state: RankingState = _IN_PLAY,
    *,
    read_chips: ChipReader | None = None,
    estimates: Mapping[int, Estimate] | None = None,
) -> Standings:
    """Survivors first, then by rounds lasted, then by score, then the unranked. Equals tie.

    Args:
        scores: The grades, by entrant id.
        read_chips: Lets an early end compare chips after the same round at every table.
        estimates: Scores and margins to take as given, by entrant id.
    """
    minimum = _get_minimum_played(results, settings, state)
    scored_round, is_exact = None, False
    if estimates is None:
        is_exact = settings.rank_by == "chips" and settings.format == "table"
        estimates = _estimate_scores(results, scores, settings, state)
        if (
            is_exact
            and read_chips
            and (scored_round := _find_common_round(results, state, minimum))
        ):
            estimates |= {
                result.entrant_id: Estimate(read_chips(result, scored_round), None)
                for result in results
                if not result.exit_reason and result.rounds > scored_round
            }
    ranked: list[_Entry] = []
    unranked: list[_Entry] = []
    for result in results:
        entry = _Entry(result, estimates.get(result.entrant_id))
        is_ranked = _count_played(result) >= minimum and (entry.estimate or result.exit_reason)
        (ranked if is_ranked else unranked).append(entry)
    ranked.sort(key=lambda entry: (entry.tier, entry.value), reverse=True)
    unranked.sort(key=lambda entry: (entry.tier, _count_played(entry.result)), reverse=True)
    rows = [
        _create_standing(entry, scores, rank, rank_range)
        for entry, rank, rank_range in _assign_ranks(ranked, is_exact)
    ]
    contenders = [
        row
        for row in rows
        if row.rank_range and row.rank_range[0] == 1 and row.rounds and not row.reason
    ]
    leaders = [row.name for row in contenders if row.rank == 1]
    is_final = state.is_finished and (state.is_graded or settings.rank_by != "skill")
    return Standings(
        rows + [_create_standing(entry, scores, None, None) for entry in unranked],
        state.is_graded,
        state.ended_early,
        too_close_to_call=len(contenders) > 1,
        winner=leaders[0] if is_final and len(leaders) == 1 else None,
        scored_round=scored_round,
    )


def _count_played(result: EntrantResult) -> int:
    return result.matches.count if result.matches else result.rounds


def _get_minimum_played(
    results: Sequence[EntrantResult], settings: TournamentSettings, state: RankingState
) -> int:
    """Return the rounds, or in a league or a ladder the matches, that a rank needs."""
    is_table = settings.format == "table"
    if state.has_legacy_order or not (state.ended_early or settings.format == "ladder"):
        return 0 if is_table else 1
    survivors = [result for result in results if not result.exit_reason]
    most = max(map(_count_played, survivors or results), default=0)
    return max(1, min(SUFFICIENT_ROUNDS if is_table else SUFFICIENT_MATCHES, math.ceil(most / 2)))


def _find_common_round(
    results: Sequence[EntrantResult], state: RankingState, minimum: int
) -> int | None:
    """Return the last round that every ranked survivor played, if an early end left them apart."""
    if not state.ended_early or state.has_legacy_order:
        return None
    counts = {each.rounds for each in results if not each.exit_reason and each.rounds >= minimum}
    return min(counts) if len(counts) > 1 else None


def _estimate_scores(
    results: Sequence[EntrantResult],
    scores: Mapping[int, Score],
    settings: TournamentSettings,
    state: RankingState,
) -> dict[int, Estimate]:
    """Return the score of each entrant who has one, by entrant id."""
    fits = {id: score.fit for id, score in scores.items() if score.fit}
    adjusted = adjust_skills(fits, has_par=settings.max_wager is not None)
    estimates = {}
    for result in results:
        id, totals = result.entrant_id, result.matches
        estimate: Estimate | None
        if totals and not totals.count:
            continue
        if settings.rank_by == "skill" and state.has_legacy_order:
            score = scores.get(id, _UNGRADED)
            estimate = Estimate(score.skill, score.skill_margin)
        elif settings.rank_by == "skill":
            estimate = _charge_missed_rounds(adjusted.get(id), result, settings)
        elif not totals:
            estimate = Estimate(to_chips(result.tenths), None)
        elif settings.rank_by == "wins":
            estimate = Estimate(totals.win_share, totals.win_share_margin)
        else:
            estimate = Estimate(totals.mean_chips, totals.mean_chips_margin)
        if estimate:
            estimates[id] = Estimate(round_figure(estimate.value), round_figure(estimate.margin))
    return estimates


def _charge_missed_rounds(
    estimate: Estimate | None, result: EntrantResult, settings: TournamentSettings
) -> Estimate | None:
    """Score the rounds of forfeited and abandoned matches as rounds sat out."""
    if not result.matches:
        return estimate
    played_share = min(1, result.matches.rounds / (result.matches.count * settings.rounds))
    charge = (1 - played_share) * 100 * SIT_OUT_LOSS * settings.min_wager
    if not estimate:
        return None if played_share else Estimate(-charge, 0)
    margin = estimate.margin and estimate.margin * played_share
    return Estimate(estimate.value * played_share - charge, margin)


def _assign_ranks(
    entries: Sequence[_Entry], is_exact: bool
) -> Iterator[tuple[_Entry, int, tuple[int, int]]]:
    """Yield each of the sorted entries with its rank and its range of ranks.

    A missing margin is 0 if `is_exact`, and unbounded otherwise.
    """

    def get_interval(entry: _Entry) -> tuple[float, float]:
        margin = entry.estimate.margin if entry.estimate else 0
        if margin is None:
            margin = 0 if is_exact else math.inf
        return entry.value - margin, entry.value + margin

    def count_above(ascending: Sequence[float], value: float) -> int:
        return len(ascending) - bisect_right(ascending, value)

    first_rank = 1
    for _, group in groupby(entries, key=lambda entry: entry.tier):
        tier = [(entry, *get_interval(entry)) for entry in group]
        values = [entry.value for entry, _, _ in reversed(tier)]
        lows, highs = sorted(low for _, low, _ in tier), sorted(high for _, _, high in tier)
        for entry, low, high in tier:
            best = first_rank + count_above(lows, high)
            worst = first_rank + count_above(highs, low) - (high > low)
            yield entry, first_rank + count_above(values, entry.value), (best, worst)
        first_rank += len(tier)


def _create_standing(
    entry: _Entry, scores: Mapping[int, Score], rank: int | None, rank_range: tuple[int, int] | None
) -> Standing:
    result, estimate = entry
    score, totals = scores.get(result.entrant_id, _UNGRADED), result.matches
    status: EntrantStatus = "finished" if result.is_finished else "playing"
    if result.is_leaving:
        status = "leaving"
    return Standing(
        rank=rank,
        name=result.name,
        chips=to_chips(result.tenths),
        skill=score.skill,
        luck=score.luck,
        rounds=result.rounds,
        status="out" if result.exit_reason else status,
        reason=result.exit_reason,
        table=result.table,
        table_size=result.table_size,
        skill_margin=score.skill_margin,
        best_share=score.best_share,
        given_up_per_100=score.given_up_per_100,
        given_up_per_100_margin=score.given_up_per_100_margin,
        score=estimate.value if estimate else None,
        score_margin=estimate.margin if estimate else None,
        rank_range=rank_range,
        rebuys=totals.rebuys if totals else result.rebuys,
        matches=totals.count if totals else None,
        wins=round_figure(totals.wins) if totals else None,
        forfeits=totals.forfeits if totals else None,
    )
