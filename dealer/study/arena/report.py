"""Renders an arena's results for the terminal."""

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from dealer.odds.scorecard import MistakeGroup
from dealer.study.arena.results import Arena, Result

MAX_MISTAKE_ROWS = 5
_TEXT_COLUMNS = ("Bot", "Situation", "Played", "Best")

type Row = dict[str, str]


def render_report(arena: Arena) -> RenderableType:
    results = arena.results
    graded = results[0].skill is not None
    is_adjusted = graded and arena.settings.max_wager is not None
    metric = "adjusted skill" if is_adjusted else "skill" if graded else "chips"
    legend = (
        "Skill is the profit to expect from the bot's choices, and luck is the rest of what it won."
        f" Score is skill per 100 rounds{', adjusted for the shoes' if is_adjusted else ''}."
        if graded
        else "Chips are mostly luck: leave out --no-grade to see skill."
    )
    has_ranges = any(best < worst for best, worst in (result.rank_range for result in results))
    ranges = " In brackets are the ranks that the intervals leave open." if has_ranges else ""
    parts: list[RenderableType] = [
        _render_table(
            _format_heading(arena), [_format_result_row(result, results) for result in results]
        ),
        Text(f"In chips, ± a 95% interval. {legend}{ranges}", style="dim"),
    ]
    if verdicts := [_format_verdict(result, metric) for result in results if result.lead]:
        parts.append(Text("\n".join(verdicts)))
    if graded:
        parts += map(_render_mistakes, results)
        parts.append(Text("The best move is priced on the cards unseen at the time.", style="dim"))
    return Group(*[line for part in parts for line in ("", part)][1:])


def _format_heading(arena: Arena) -> str:
    first = arena.results[0]
    each = " each" if len(arena.results) > 1 else ""
    games = f" in {first.games:,} games" if first.games > 1 else ""
    rounds = f"{first.rounds:,} round{'s' if first.rounds > 1 else ''}"
    return f"{arena.settings.rules.name} rules, {rounds}{each}{games}, seed {first.seed}"


def _format_estimate(value: float | None, margin: float | None, precision: int = 0) -> str:
    return f"{value:+z,.{precision}f} ± {'?' if margin is None else f'{margin:,.{precision}f}'}"


def _choose_precision(margin: float | None) -> int:
    return int(margin is None or margin < 100)


def _format_result_row(result: Result, results: tuple[Result, ...]) -> Row:
    best, worst = result.rank_range
    ranks = f" ({best}-{worst})" if best < worst else ""
    row = {"#": f"{result.rank}{ranks}", "Bot": result.name}
    if result.skill is not None:
        row["Score"] = _format_estimate(result.score, result.score_margin, 1)
        precision = max(_choose_precision(other.skill_margin) for other in results)
        row["Skill"] = _format_estimate(result.skill, result.skill_margin, precision)
        row["Luck"] = _format_estimate(result.luck, result.luck_margin)
    row["Won"] = _format_estimate(result.won, result.won_margin)
    if result.games == 1:
        row["Chips"] = "-" if result.broke else f"{result.chips:,}"
    return row | {"Broke": f"{result.broke:,}"}


def _format_verdict(result: Result, metric: str) -> str:
    lead = result.lead
    assert lead
    gap = f"{_format_estimate(lead.by, lead.margin, _choose_precision(lead.margin))} in {metric}"
    if lead.real:
        return f"{result.name} is really ahead of {lead.over}: {gap}."
    if lead.by == 0 and lead.margin == 0:
        return f"{result.name} and {lead.over} did exactly alike."
    return f"{result.name} and {lead.over} are too close to call: {gap}. Try more --rounds."


def _render_mistakes(result: Result) -> RenderableType:
    if not result.mistakes:
        return Text(f"{result.name} made no mistakes.", style="bold")
    share = "" if result.best_share is None else f"{result.best_share:.1%} best moves, "
    title = f"{result.name}: {share}{result.given_up_per_100:,.2f} chips given up in 100 rounds"
    return _render_table(
        title, [_format_mistake_row(group) for group in result.mistakes[:MAX_MISTAKE_ROWS]]
    )


def _format_mistake_row(group: MistakeGroup) -> Row:
    return {
        "Situation": group.situation,
        "Played": f"{group.action} for less" if group.action == group.best else group.action,
        "Best": f"{group.best} (lacked the chips)" if group.uncovered else group.best,
        "Times": f"{group.count:,}",
        "Cost": f"{group.given_up:,.1f}",
    }


def _render_table(title: str, rows: list[Row]) -> RenderableType:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in rows[0]:
        table.add_column(
            name, justify="left" if name in _TEXT_COLUMNS else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*map(Text, row.values()))
    return Group(Text(title, style="bold"), table)
