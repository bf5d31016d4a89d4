"""A study's results as tables and as CSV."""

import csv
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import asdict
from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from dealer.files import escape_csv_cell, translate_write_errors
from dealer.study.simulation.results import Result

type Row = dict[str, str]

COUNTING_COLUMNS = ("Count", "Indices", "Ramp")


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def format_percentage(share: float) -> str:
    return f"{100 * share:.3g}%"


def has_multiple_values(results: Sequence[Result], field: str) -> bool:
    return len({getattr(result, field) for result in results}) > 1


def describe_case(result: Result) -> Row:
    """Return, by column title, a phrase for each thing that a study can vary."""
    return {
        "Strategy": result.strategy,
        "Count": f"{result.count} count" if result.count else "",
        "Indices": f"{result.indices} indices".replace("none ", "no ") if result.count else "",
        "Ramp": f"{result.ramp_name} ramp" if result.count else "",
        "Rules": f"{result.rules_name} rules",
        "Decks": format_count(result.decks, "deck"),
        "Dealt": f"{format_percentage(result.penetration)} dealt",
    }


def list_varied_columns(results: Sequence[Result]) -> list[str]:
    """Return the strategy's column, and those in which the results that have a value differ."""
    rows = list(map(describe_case, results))
    columns = [name for name in rows[0] if len({row[name] for row in rows} - {""}) > 1]
    if len({(result.strategy, result.count is None) for result in results}) > len(
        {result.strategy for result in results}
    ):
        columns.append("Count")  # The same chart is played with and without a count.
    return [name for name in rows[0] if name in ("Strategy", *columns)]


def format_label(result: Result, results: Sequence[Result], without: Collection[str] = ()) -> str:
    """Return what distinguishes `result` from the other `results`, but for those columns."""
    phrases = describe_case(result)
    columns = (name for name in list_varied_columns(results) if name not in without)
    return ", ".join(filter(None, map(phrases.get, columns)))


def _list_shared_phrases(results: Sequence[Result], columns: Sequence[str]) -> list[str]:
    phrases, varied = describe_case(results[0]), list_varied_columns(results)
    return [phrases[name] for name in columns if name not in varied]


def format_heading(results: Sequence[Result]) -> str:
    """Return the rules, the size and the seed, as far as all the results share them."""
    first = results[0]
    parts = _list_shared_phrases(results, ("Rules", "Decks", "Dealt"))
    if not has_multiple_values(results, "rounds"):
        each = " each" if len(results) > 1 else ""
        parts.append(format_count(first.rounds, "round") + each)
    seed = first.seed if first.seed.isprintable() else ascii(first.seed)
    return ", ".join([*parts, f"seed {seed}"])


def format_counting_heading(results: Sequence[Result]) -> str:
    """Return the count, the indices and the ramp, as far as the results that count share them."""
    counted = [result for result in results if result.count]
    return ", ".join(_list_shared_phrases(counted, COUNTING_COLUMNS)) if counted else ""


def render_tables(results: Sequence[Result], by_count: bool = False) -> RenderableType:
    if not results:
        return Text("No rounds were played.")
    parts = [
        _render_table(
            format_heading(results), [_format_edge_row(result, results) for result in results]
        ),
        _render_table(
            "Each round, in units", [_format_round_row(result, results) for result in results]
        ),
    ]
    if counted := [result for result in results if result.count]:
        title = ": ".join(filter(None, ["Counting", format_counting_heading(results)]))
        parts += [
            _render_table(title, [_format_score_row(result, counted) for result in counted]),
            _render_table(
                "Counts and ramps", [_format_ramp_row(result, counted) for result in counted]
            ),
        ]
    if sessions := results[0].sessions:
        title = (
            f"Sessions of {format_count(sessions.rounds, 'round')}, in units, "
            f"with a bankroll of {sessions.bankroll:,.10g}"
        )
        parts.append(
            _render_table(title, [_format_session_row(result, results) for result in results])
        )
    if by_count:
        parts += [_render_count_table(result, results) for result in results]
    parts.append(Text("± is one standard error. Twice that makes a 95% interval.", style="dim"))
    return Group(*[line for part in parts for line in ("", part)][1:])


def format_tables(results: Sequence[Result], by_count: bool = False) -> str:
    """Return the tables as text of unlimited width. Borders are ASCII unless stdout is Unicode."""
    console = Console(width=1000, force_jupyter=False, color_system=None)
    with console.capture() as capture:
        console.print(render_tables(results, by_count))
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


def _render_table(title: str, rows: list[Row]) -> RenderableType:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in rows[0]:
        if name in ("Strategy", *COUNTING_COLUMNS, "Rules", "Wagers"):
            table.add_column(name, overflow="fold")
        else:
            table.add_column(name, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*map(Text, row.values()))
    return Group(Text(title, style="bold"), table)


def _format_case_cells(result: Result, results: Sequence[Result]) -> Row:
    cells = {
        "Strategy": result.strategy,
        "Count": result.count or "-",
        "Indices": result.indices or "-",
        "Ramp": result.ramp_name or "-",
        "Rules": result.rules_name,
        "Decks": str(result.decks),
        "Dealt": format_percentage(result.penetration),
    }
    return {name: cells[name] for name in list_varied_columns(results)}


def _format_optional(number: float | None, spec: str) -> str:
    return "-" if number is None else format(number, spec)


def _format_estimate(edge: float, stderr: float | None) -> str:
    precision = 4 if stderr and stderr < 0.00002 else 3
    return f"{edge:+.{precision}%} ± {_format_optional(stderr, f'.{precision}%')}"


def _format_edge_row(result: Result, results: Sequence[Result]) -> Row:
    row = _format_case_cells(result, results)
    if has_multiple_values(results, "rounds"):
        row["Rounds"] = f"{result.rounds:,}"
    return row | {
        "Edge on initial wagers": _format_estimate(result.edge, result.stderr),
        "On all money staked": _format_estimate(result.edge_on_staked, result.stderr_on_staked),
    }


def _format_round_row(result: Result, results: Sequence[Result]) -> Row:
    return _format_case_cells(result, results) | {
        "Wager": f"{result.average_wager:.2f}",
        "Profit": f"{result.win_per_100 / 100:+.4f}",
        "Deviation": _format_optional(result.deviation, ".3f"),
        "Win": f"{result.win_rate:.2%}",
        "Push": f"{result.push_rate:.2%}",
        "Loss": f"{result.loss_rate:.2%}",
    }


def _format_score_row(result: Result, results: Sequence[Result]) -> Row:
    stderr = _format_optional(result.stderr_per_100, ".3f")
    row = _format_case_cells(result, results) | {
        "Win per 100": f"{result.win_per_100:+.3f} ± {stderr}",
        "SCORE": _format_optional(result.score, ".1f"),
        "N0": _format_optional(result.n0, ",.0f"),
        "Kelly bankroll": _format_optional(result.kelly_bankroll, ",.0f"),
    }
    return row if result.lifetime_ruin is None else row | {"Ruin": f"{result.lifetime_ruin:.1%}"}


def _format_ramp_row(result: Result, results: Sequence[Result]) -> Row:
    return _format_case_cells(result, results) | {
        "Correlation": _format_optional(result.betting_correlation, ".3f"),
        "Played": f"{result.played_rate:.1%}",
        "Wagers": result.ramp or "",
    }


def _format_session_row(result: Result, results: Sequence[Result]) -> Row:
    sessions = result.sessions
    assert sessions
    units = ",.1f" if sessions.rounds <= 1000 else ",.0f"
    return _format_case_cells(result, results) | {
        "Mean": f"{sessions.mean:+{units}}",
        "Deviation": _format_optional(sessions.deviation, units),
        "5%": f"{sessions.percentiles[5]:+{units}}",
        "95%": f"{sessions.percentiles[95]:+{units}}",
        "Ahead": f"{sessions.ahead:.1%}",
        "Ruin": f"{sessions.risk_of_ruin:.2%}",
    }


def _render_count_table(result: Result, results: Sequence[Result]) -> RenderableType:
    counts, label = result.system.counts, result.system.count_label
    prefixes = {counts[0]: "≤ ", counts[-1]: "≥ "}
    rows = [
        {
            label.capitalize(): f"{prefixes.get(band.true_count, '')}{band.true_count:+}",
            "Rounds": f"{band.rounds / result.rounds:.2%}",
            "Wager": str(band.wager),
            "Edge": _format_estimate(band.edge, band.stderr),
        }
        for band in result.by_count
    ]
    return _render_table(f"By {label}: {format_label(result, results)}", rows)


def flatten_result(result: Result) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for field, value in asdict(result).items():
        if field == "sessions" and value:
            sessions = asdict(value)
            del sessions["histogram"]
            sessions |= {
                f"p{percentile}": net for percentile, net in sessions.pop("percentiles").items()
            }
            row |= {f"session_{name}": figure for name, figure in sessions.items()}
        elif field not in ("rules", "by_count", "sessions"):
            row[field] = value
    return row


def write_csv(results: Sequence[Result], path: Path) -> None:
    rows = [flatten_result(result) for result in results]
    with translate_write_errors(path), path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerows(rows[:1])
        writer.writerows(map(escape_csv_cell, row.values()) for row in rows)
