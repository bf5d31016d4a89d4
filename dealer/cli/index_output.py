"""Index plays as `dealer chart --indices` prints them."""

import csv
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from dealer.game.cards import format_value, get_full_counts
from dealer.game.rules import Rules
from dealer.odds.counting import CountingSystem
from dealer.odds.indices import IndexPlay
from dealer.odds.ramp import create_default_ramp
from dealer.odds.removal import compute_betting_correlation

if TYPE_CHECKING:
    from rich.console import Console

FIELDS = ("hand", "up", "move", "when", "index", "gain", "count")


def list_play_rows(plays: Sequence[IndexPlay], system: CountingSystem) -> list[dict[str, Any]]:
    rows = (
        (p.hand, format_value(p.up), p.move, p.when, p.index, round(p.gain, 5), system.name)
        for p in plays
    )
    return [dict(zip(FIELDS, row, strict=True)) for row in rows]


def format_plays_csv(plays: Sequence[IndexPlay], system: CountingSystem) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, FIELDS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(list_play_rows(plays, system))
    return text.getvalue()


def print_plays(
    console: Console, plays: Sequence[IndexPlay], system: CountingSystem, rules: Rules
) -> None:
    from rich.table import Table

    table = Table("Hand", "Up", "Move", system.count_label.capitalize(), "Gain", box=None)
    for play in plays:
        condition = f"{play.when:2} {play.index:+}"
        table.add_row(play.hand, format_value(play.up), play.move, condition, f"{play.gain:.4f}")
    correlation = compute_betting_correlation(system, rules)
    start = system.compute_running_count(get_full_counts(rules.decks))
    console.print(f"Index plays for {system.name} under {rules.name} rules")
    console.print(f"Tags, ace to ten: {' '.join(map(str, system.tags))}")
    console.print(
        f"Betting correlation {correlation:.3f}. The running count starts at {start:g}.\n"
    )
    console.print(table)
    console.print("\nMake each move at those counts only. Consider surrender first, then split,")
    console.print("double and stand, and otherwise hit. Gain is in units for 100 rounds, with")
    console.print(f"the ramp {create_default_ramp(system, rules)}.")
