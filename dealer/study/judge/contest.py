"""The judge's contest on its private server: its config, its progress and its rows."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import asdict

from dealer.errors import DealerError
from dealer.game.rules import Rules
from dealer.study.judge.team import JudgedTeam
from dealer.study.private_server import HostClient
from dealer.study.rows import Row, create_error_row
from dealer.tournament.contest_plan import ContestPlan
from dealer.tournament.contest_standings import Contest
from dealer.tournament.options import TournamentOptions
from dealer.tournament.snapshots import TournamentDetail
from dealer.tournament.standings import Standing, Standings

_DEFAULT_OPTIONS = asdict(TournamentOptions())


def validate_plan(plan: ContestPlan) -> None:
    """Raise `DealerError` for a plan that is invalid, or that would never end."""
    if any(stage.format == "ladder" for stage in plan.stages):
        raise DealerError("a ladder is practice and has no result: use the format league or table")
    plan.validate(hosted=False)


def create_server_options(plan: ContestPlan, port: int) -> dict[str, Any]:
    return {"port": port, "title": plan.title, "stages": list(map(_encode_stage, plan.stages))}


def _encode_stage(stage: TournamentOptions) -> dict[str, Any]:
    unused = () if stage.format == "league" else ("matches", "grace")
    return {
        name.rstrip("_"): asdict(value) if isinstance(value, Rules) else value
        for name, value in asdict(stage).items()
        if value != _DEFAULT_OPTIONS[name] and name not in unused
    }


def fetch_progress(server: HostClient, contest: Contest) -> tuple[int, int]:
    """Return the finished and the total number of matches in the latest stage."""
    tournament = [stage.tournament for stage in contest.stages if stage.tournament][-1]
    detail = server.get(f"/v1/tournaments/{tournament}", TournamentDetail)
    if counts := detail.match_counts:
        return counts.finished, counts.scheduled or 0
    return sum(table.phase == "over" for table in detail.tables), len(detail.tables)


def fetch_standings(server: HostClient, contest: Contest) -> list[Standings]:
    """Return the standings of each stage that has opened."""
    return [
        server.get(f"/v1/tournaments/{stage.tournament}/standings", Standings)
        for stage in contest.stages
        if stage.tournament
    ]


def list_rows(
    contest: Contest | None, standings: Sequence[Standings], teams: Sequence[JudgedTeam]
) -> list[Row]:
    """Return each team's row in the last stage that it reached, with its overall rank."""
    last_rows = {
        row.name: msgspec.to_builtins(row) | {"stage": number}
        for number, stage in enumerate(standings, 1)
        for row in stage.standings
    }
    rows: dict[str, Row] = {
        overall.name: last_rows[overall.name] | {"rank": overall.rank, "error": None, "log": ""}
        for overall in (contest.standings if contest else ())
    }
    fields = (*Standing.__struct_encode_fields__, "stage")
    for team in teams:
        row = rows.setdefault(team.name, create_error_row(fields, team.name, "did not play"))
        if team.error:
            row["error"] = team.error.summary
        row["log"] = team.get_log()
    return list(rows.values())
