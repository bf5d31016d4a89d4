"""`dealer verify`: audit an export."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from dealer.cli.options import json_option, print_json
from dealer.files import open_text

if TYPE_CHECKING:
    from dealer.tournament.audit import AuditReport

_GRADE_TEXTS = {
    "regraded": "Every round was graded again, and the skill, scores and ranks agree.",
    "skipped": "Not checked: skill and the scores that come from it. The ranks follow from them.",
    "incomplete": "Not checked: skill, which was not yet graded. It does not decide the ranks.",
}


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--commitment", help="The commitment that the server published before the start.")
@click.option("--sha256", help="The record's SHA-256 that the server published after the end.")
@click.option("--grade/--no-grade", default=True, help="Grade every round again, which is slow.")
@json_option
def command(
    file: Path, commitment: str | None, sha256: str | None, grade: bool, as_json: bool
) -> None:
    """Replay an export, and check every card, payout, grade and rank."""
    from dealer.study.progress import show_progress_bar
    from dealer.tournament.audit import verify_export

    round_count = _count_rounds(file)
    with open_text(file) as lines, show_progress_bar("Verifying") as update_progress:
        report = verify_export(
            lines,
            commitment,
            sha256=sha256,
            regrade=grade,
            on_round=lambda done: update_progress(done, max(done, round_count)),
        )
    if as_json:
        print_json(report)
    else:
        click.echo(_format_report(report))


def _count_rounds(file: Path) -> int:
    """Return 0 for a pipe, which can be read only once."""
    if not file.is_file():
        return 0
    with open_text(file) as lines:
        return sum('"unseen"' in line for line in lines)


def _format_report(report: AuditReport) -> str:
    settings = msgspec.to_builtins(report.settings)
    if report.settings.rules.name != "custom":
        settings["rules"] = report.settings.rules.name
    pairs = (f"{name}={msgspec.json.encode(value).decode()}" for name, value in settings.items())
    winner = report.winner or "none"
    if report.too_close_to_call:
        winner += ", and first place is too close to call"
    lines = [
        f"Verified: {report.rounds} rounds, {report.cards} cards and the chips of "
        f"{report.players} players are what the seed deals.",
        _GRADE_TEXTS[report.grades],
        *(["The order is that of format 1."] if report.legacy_order else []),
        "The tournament ended early." if report.ended_early else "It was played to the end.",
        f"Winner: {winner}",
        f"Settings: {' '.join(pairs)}",
        f"Commitment: {report.commitment}",
        f"SHA-256: {report.sha256}",
    ]
    return "\n".join(lines)
