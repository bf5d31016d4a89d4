"""dealer chart: basic strategy and index plays, derived for any rules."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dealer.cli.conflicts import refuse_unused, select_exclusive
from dealer.cli.index_output import format_plays_csv, list_play_rows, print_plays
from dealer.cli.options import count_option, format_json, json_option, rules_option
from dealer.files import translate_write_errors
from dealer.game.cards import format_value, parse_value
from dealer.game.rules import Rules
from dealer.odds.chart import HEADER, MOVES, Chart, describe_cell
from dealer.odds.counting import CountingSystem
from dealer.odds.derive import derive_chart

if TYPE_CHECKING:
    from rich.console import Console

FILE_WIDTH = 200
STYLES = {
    "H": "black on bright_white",
    "S": "black on bright_yellow",
    "D": "black on bright_green",
    "P": "black on bright_cyan",
    "X": "bright_white on red",
}


@click.command("chart")
@rules_option("vegas-h17")
@click.option("--up", metavar="CARD", help="Only this up card, with agreeing rows merged.")
@click.option(
    "--format",
    "layout",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    show_default="table, or by the suffix of --output",
    help="The layout.",
)
@json_option
@click.option("--indices", is_flag=True, help="Print the index plays, most valuable first.")
@count_option("With --indices, the count")
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="Only the first N indices.")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Write to this file, in UTF-8.",
)
def command(
    rules: Rules,
    up: str | None,
    layout: str | None,
    as_json: bool,
    indices: bool,
    count: CountingSystem,
    top: int | None,
    output: Path | None,
) -> None:
    """Print basic strategy or index plays, derived for the rules."""
    from rich.console import Console

    output = None if output == Path("-") else output
    if select_exclusive("layout", "as_json") == "as_json":
        layout = "json"
    layout = layout or (output.suffix.lower().removeprefix(".") if output else "table")
    up_value = None if up is None else parse_value(up)
    if output:
        buffer = io.StringIO()
        console = Console(file=buffer, color_system=None, width=FILE_WIDTH, markup=False)
    else:
        console = Console(highlight=False, markup=False)
    if indices:
        _write_indices(console, layout, rules, up_value, count, top)
    else:
        refuse_unused(["count", "top"], "without --indices")
        _write_chart(console, layout, rules, up_value)
    if output:
        with translate_write_errors(output):
            output.write_text(buffer.getvalue(), encoding="utf-8")


def _write_indices(
    console: Console,
    layout: str,
    rules: Rules,
    up: int | None,
    system: CountingSystem,
    top: int | None,
) -> None:
    from dealer.odds.derive_indices import derive_indices

    plays = [play for play in derive_indices(rules, system) if up in (None, play.up)][:top]
    if layout == "json":
        click.echo(format_json(list_play_rows(plays, system)), console.file)
    elif layout == "csv":
        click.echo(format_plays_csv(plays, system), console.file, nl=False)
    else:
        print_plays(console, plays, system, rules)


def _write_chart(console: Console, layout: str, rules: Rules, up: int | None) -> None:
    chart = derive_chart(rules)
    if layout == "json":
        rows = {
            row: dict(zip(HEADER[1:], cells, strict=True)) for row, cells in chart.cells.items()
        }
        click.echo(format_json(chart.get_spans(up) if up else rows), console.file)
    elif layout == "csv":
        click.echo(chart.to_csv(up), console.file, nl=False)
    else:
        _print_chart(console, rules, chart, up)


def _print_chart(console: Console, rules: Rules, chart: Chart, up: int | None) -> None:
    from rich.table import Table
    from rich.text import Text

    if up is None:
        header, width = HEADER[1:], 2
        rows = [(row, [(cell, cell) for cell in cells]) for row, cells in chart.cells.items()]
    else:
        header = (f"against {format_value(up)}",)
        rows = [
            (span.label, [(span.cell, describe_cell(span.cell))]) for span in chart.get_spans(up)
        ]
        width = max(len(describe_cell(span.cell)) for span in chart.get_spans(up))
    table = Table("", *(f" {name}" for name in header), box=None, padding=0)
    for index, (label, cells) in enumerate(rows):
        if index and label[:4] != rows[index - 1][0][:4]:
            table.add_row()
        texts = (Text(f" {text:<{width}} ", STYLES[cell[0]]) for cell, text in cells)
        table.add_row(f"{label}  ", *texts)
    console.print(f"Basic strategy for {rules.name} rules\n", table)
    if up is None:
        legend = (Text.assemble((letter, STYLES[letter]), f" {MOVES[letter]}") for letter in MOVES)
        console.print(Text("\n") + Text("  ").join(legend))
        console.print("A second letter is the move when the first is not allowed.")
