"""A contest's stages and its overall standings."""

import csv
import io
import math
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from dealer.files import escape_csv_cell
from dealer.storage.records import TournamentState
from dealer.storage.settings import FormatName, RankBy
from dealer.tournament.standings import Standings


class StageSummary(Struct, frozen=True, rename="camel"):
    """`tournament` is null, and `state` is `pending`, until the stage opens."""

    number: int
    title: str
    format: FormatName
    rank_by: RankBy
    top: int | None
    start_at: str | None
    end_at: str | None
    state: TournamentState | Literal["pending"]
    tournament: str | None
    entrants: int
    ended_early: bool = False


class StageResult(Struct, frozen=True, rename="camel"):
    rank: int | None
    score: float | None
    score_margin: float | None


class OverallStanding(Struct, frozen=True):
    """`stages` has an entry for each stage: null for a ladder, or where the team did not play."""

    rank: int | None
    name: str
    stages: list[StageResult | None]


class Contest(Struct, frozen=True, rename="camel"):
    """`champion` is the sole winner of the last stage, once the contest is finished."""

    title: str
    finished: bool
    champion: str | None
    too_close_to_call: bool
    stages: list[StageSummary]
    standings: list[OverallStanding]


def rank_overall(results: Sequence[Standings | None]) -> list[OverallStanding]:
    """Rank by the last stage reached, then by the rank there. A stage of None is skipped.

    Entrants with no rank in their last stage keep their order from the stages before it.
    """
    stages_by_name: dict[str, list[StageResult | None]] = {}
    sort_keys: dict[str, tuple[float, ...]] = {}
    for index, standings in enumerate(results):
        for row in standings.standings if standings else ():
            stages = stages_by_name.setdefault(row.name, [None] * len(results))
            stages[index] = StageResult(row.rank, row.score, row.score_margin)
            if row.rank:
                sort_keys[row.name] = -index, row.rank
            elif row.name in sort_keys:
                sort_keys[row.name] = -index, math.inf, *sort_keys[row.name]
    rows: list[OverallStanding] = []
    for index, name in enumerate(sorted(sort_keys, key=sort_keys.__getitem__)):
        is_tied = rows and sort_keys[rows[-1].name] == sort_keys[name]
        rank = rows[-1].rank if is_tied else index + 1
        rows.append(OverallStanding(rank, name, stages_by_name.pop(name)))
    return rows + [OverallStanding(None, name, stages) for name, stages in stages_by_name.items()]


def _list_counted_stages(contest: Contest) -> list[tuple[int, str]]:
    return [
        (index, stage.title or f"Stage {stage.number}")
        for index, stage in enumerate(contest.stages)
        if stage.format != "ladder"
    ]


def format_contest_csv(contest: Contest) -> str:
    stages, text = _list_counted_stages(contest), io.StringIO()
    writer = csv.writer(text)
    columns = [f"{title} {figure}" for _, title in stages for figure in ("rank", "score")]
    writer.writerow(["rank", "name", *map(escape_csv_cell, columns), "final", "endedEarly"])
    flags = contest.finished, any(contest.stages[index].ended_early for index, _ in stages)
    for row in contest.standings:
        results = [row.stages[index] or StageResult(None, None, None) for index, _ in stages]
        cells = [cell for result in results for cell in (result.rank, result.score)]
        writer.writerow([row.rank, escape_csv_cell(row.name), *cells, *flags])
    return text.getvalue()


def format_contest_table(contest: Contest) -> str:
    stages = _list_counted_stages(contest)
    lines = ["  ".join(["rank", *(f"{title:>6}" for _, title in stages), "name"])]
    for row in contest.standings:
        ranks = [(result.rank if (result := row.stages[index]) else None) for index, _ in stages]
        cells = [f"{r or '-':>{max(6, len(t))}}" for r, (_, t) in zip(ranks, stages, strict=True)]
        lines.append("  ".join([f"{row.rank or '-':>4}", *cells, row.name]))
    for index, title in stages:
        if contest.stages[index].ended_early:
            lines.append(f"{title} ended early.")
        elif contest.finished and contest.stages[index].state == "pending":
            lines.append(f"{title} was not played.")
    if contest.champion:
        caveat = " First place is too close to call." if contest.too_close_to_call else ""
        lines.append(f"Champion: {contest.champion}.{caveat}")
    elif not contest.finished:
        lines.append("The contest is not over, so this order may change.")
    else:
        cause = (
            "first place is shared" if contest.too_close_to_call else "nobody won its last stage"
        )
        lines.append(f"The contest has no champion: {cause}.")
    return "\n".join(lines)
