"""The standings as CSV and as a text table."""

import csv
import io
from collections.abc import Sequence

import msgspec

from dealer.files import escape_csv_cell
from dealer.storage.settings import RankBy
from dealer.tournament.standings import Standing, Standings

_SCORE_FORMATS: dict[RankBy, tuple[str, str]] = {
    "chips": ("z.1f", ".1f"),
    "skill": ("+z.2f", ".2f"),
    "wins": (".1%", ".1%"),
}
_TEXT_COLUMNS = ("status", "name")


def format_standings_csv(result: Standings) -> str:
    """Each row ends with `graded`, `endedEarly` and `tooCloseToCall`, which are alike in all."""
    flags = {
        "graded": result.graded,
        "endedEarly": result.ended_early,
        "tooCloseToCall": result.too_close_to_call,
    }
    flag_cells = {name: str(value).lower() for name, value in flags.items()}
    text = io.StringIO()
    writer = csv.DictWriter(text, [*Standing.__struct_encode_fields__, *flags])
    writer.writeheader()
    for row in result.standings:
        cells = {"name": escape_csv_cell(row.name), "rankRange": format_rank_range(row.rank_range)}
        writer.writerow(msgspec.to_builtins(row) | cells | flag_cells)
    return text.getvalue()


def format_standings_table(result: Standings, rank_by: RankBy, omitted: Sequence[str] = ()) -> str:
    has_rebuys = any(row.rebuys for row in result.standings)
    rows = [_format_row(row, rank_by, has_rebuys) for row in result.standings]
    rows = [{name: row[name] for name in row if name not in omitted} for row in rows]
    lines = []
    if rows:
        rows.insert(0, {name: name for name in rows[0]})
        widths = {name: max(len(row[name]) for row in rows) for name in rows[0]}
        for row in rows:
            cells = [
                f"{cell:{'<' if name in _TEXT_COLUMNS else '>'}{widths[name]}}"
                for name, cell in row.items()
            ]
            lines.append("  ".join(cells).rstrip())
    return "\n".join([*lines, *list_notes(result, rank_by)]) or "Nobody has joined."


def list_notes(result: Standings, rank_by: RankBy) -> list[str]:
    """Return the sentences that qualify the standings, and the one that names the winner."""
    notes = []
    if result.ended_early:
        notes.append("The tournament ended early.")
    if result.scored_round:
        notes.append(f"Scores are chips after round {result.scored_round:,}, the last in common.")
    if any(row.rank is None for row in result.standings):
        notes.append("A player with no rank has played too little to judge.")
    if not result.graded:
        suffix = ", so scores and ranks may change" if rank_by == "skill" else ""
        notes.append(f"Skill and luck are still being graded{suffix}.")
    if result.winner:
        notes.append(f"The winner is {result.winner}.")
    if result.too_close_to_call:
        is_tied = sum(row.rank == 1 for row in result.standings) > 1
        notes.append(f"First place is {'tied' if is_tied else 'too close to call'}.")
    return notes


def format_rank_range(rank_range: tuple[int, int] | None) -> str:
    """A spreadsheet would read `1-3` as a date."""
    return " to ".join(map(str, dict.fromkeys(rank_range or ())))


def _format_row(row: Standing, rank_by: RankBy, has_rebuys: bool) -> dict[str, str]:
    value_format, margin_format = _SCORE_FORMATS[rank_by]
    score = "-" if row.score is None else format(row.score, value_format)
    if row.score_margin is not None:
        score += f" +/- {row.score_margin:{margin_format}}"
    cells = {
        "rank": str(row.rank or "-"),
        "range": format_rank_range(row.rank_range) or "-",
        "score": score,
        "chips": str(row.chips),
        **({"rebuys": str(row.rebuys)} if has_rebuys else {}),
        "skill": f"{row.skill:+.1f}",
        "luck": f"{row.luck:+.1f}",
    }
    if row.matches is None:
        cells |= {"rounds": str(row.rounds), "seats": str(row.table_size)}
    else:
        wins = f"{row.wins:.1f}"
        cells |= {"matches": str(row.matches), "wins": wins, "forfeits": str(row.forfeits)}
    return cells | {"status": row.reason or row.status, "name": row.name}
