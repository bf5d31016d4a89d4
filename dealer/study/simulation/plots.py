"""Plots of a study. Which panels there are follows from what the study varied."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import batched
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, MultipleLocator, PercentFormatter
from matplotlib.typing import RcKeyType

from dealer.errors import DealerError
from dealer.files import translate_write_errors
from dealer.study.simulation.report import (
    format_count,
    format_counting_heading,
    format_heading,
    format_label,
    has_multiple_values,
)
from dealer.study.simulation.results import Result

type Panel = Callable[[Axes], None]

STYLE: dict[RcKeyType, object] = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.92",
    "legend.frameon": False,
}
PANEL_INCHES = (6.8, 4.4)
GAIN_COLOR, LOSS_COLOR = "#2a7ab0", "#d1642e"
EDGE_LABEL = "Edge on initial wagers, ± 2 standard errors"
MAX_CURVES = 10
LABEL_WIDTH = 40


def check_plot_format(path: Path) -> None:
    if path.suffix.removeprefix(".").lower() not in FigureCanvasBase.get_supported_filetypes():
        raise DealerError(f"cannot plot to {path}: end its name in .png, .svg or .pdf")


def draw_figure(results: Sequence[Result], path: Path | None) -> Figure:
    if not results:
        raise DealerError("there is nothing to plot: no rounds were played")
    panels = _select_panels(results)
    columns = min(len(panels), 3 if len(panels) > 4 else 2)
    rows = math.ceil(len(panels) / columns)
    with matplotlib.rc_context(STYLE):
        size = (PANEL_INCHES[0] * columns, PANEL_INCHES[1] * rows + 0.3)
        figure = Figure(size, layout="constrained")
        headings = filter(None, [format_heading(results), format_counting_heading(results)])
        figure.suptitle("\n".join(headings), fontsize="medium", color="0.35")
        for index, panel in enumerate(panels, 1):
            panel(figure.add_subplot(rows, columns, index))
        if path:
            check_plot_format(path)
            with translate_write_errors(path):
                figure.savefig(path, dpi=130)
    return figure


def _select_panels(results: Sequence[Result]) -> list[Panel]:
    by_strategy: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        by_strategy[format_label(result, results, without=("Decks", "Dealt"))].append(result)
    panels: list[Panel]
    if any(has_multiple_values(group, "penetration") for group in by_strategy.values()):
        panels = [partial(_plot_by_penetration, *item) for item in by_strategy.items()]
    elif any(has_multiple_values(group, "decks") for group in by_strategy.values()):
        panels = [partial(_plot_by_decks, by_strategy)]
    elif len(results) > 1:
        panels = [partial(_plot_comparison, results)]
    else:
        panels = [partial(_plot_by_count, results[0])]
    if results[0].sessions:
        for group in [results] if len(results) <= MAX_CURVES else by_strategy.values():
            for shown in batched(group, MAX_CURVES, strict=False):
                panels.append(partial(_plot_session_distribution, shown, results))
    return panels


def _compute_margin(stderr: float | None) -> float:
    return 2 * (stderr or 0)


def _configure_edge_axes(axes: Axes, title: str, x_label: str) -> None:
    axes.axhline(0, color="0.3", linewidth=0.8)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(title=title, xlabel=x_label, ylabel=EDGE_LABEL)


def _plot_curve(axes: Axes, name: str, points: list[tuple[float, Result]]) -> None:
    x_values, results = zip(*sorted(points, key=lambda point: point[0]), strict=True)
    edges, margins = [r.edge for r in results], [_compute_margin(r.stderr) for r in results]
    axes.errorbar(x_values, edges, margins, marker="o", markersize=4, capsize=3, label=name)


def _plot_comparison(results: Sequence[Result], axes: Axes) -> None:
    edges = [result.edge for result in results]
    bars = axes.barh(
        [textwrap.fill(format_label(result, results), LABEL_WIDTH) for result in results],
        edges,
        xerr=[_compute_margin(result.stderr) for result in results],
        color=[GAIN_COLOR if edge > 0 else LOSS_COLOR for edge in edges],
        height=0.6,
        capsize=3,
    )
    axes.bar_label(bars, [f"{edge:+.2%}" for edge in edges], padding=5)
    axes.axvline(0, color="0.3", linewidth=0.8)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.grid(False)
    axes.invert_yaxis()
    axes.margins(x=0.18)
    axes.set(title="Strategies compared", xlabel=EDGE_LABEL)


def _plot_by_penetration(name: str, results: Sequence[Result], axes: Axes) -> None:
    for decks in sorted({result.decks for result in results}):
        points = [(result.penetration, result) for result in results if result.decks == decks]
        _plot_curve(axes, format_count(decks, "deck"), points)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    _configure_edge_axes(axes, f"{name}: edge against penetration", "Share of the shoe dealt")
    _add_legend(axes)


def _plot_by_decks(by_strategy: Mapping[str, Sequence[Result]], axes: Axes) -> None:
    for name, results in by_strategy.items():
        _plot_curve(axes, name, [(result.decks, result) for result in results])
    axes.xaxis.set_major_locator(MultipleLocator(1))
    _configure_edge_axes(axes, "Edge against decks", "Decks")
    _add_legend(axes)


def _plot_by_count(result: Result, axes: Axes) -> None:
    bands = result.by_count
    axes.bar(
        [band.true_count for band in bands],
        [band.edge for band in bands],
        yerr=[_compute_margin(band.stderr) for band in bands],
        color=[GAIN_COLOR if band.edge > 0 else LOSS_COLOR for band in bands],
        error_kw={"elinewidth": 1},
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    label = result.system.count_label
    _configure_edge_axes(
        axes, f"{result.strategy}: edge by {label}", f"{result.system.name} {label}"
    )


def _plot_session_distribution(
    shown: Sequence[Result], results: Sequence[Result], axes: Axes
) -> None:
    for result in shown:
        sessions = result.sessions
        assert sessions
        bins = sessions.histogram
        shares = np.array(bins.counts) / sessions.count / bins.width
        limits = bins.start + bins.width * np.arange(len(shares) + 1)
        name = f"{format_label(result, results)}: ruin {sessions.risk_of_ruin:.1%}"
        outline = axes.stairs(shares, limits, linewidth=1.4, label=name)
        axes.stairs(shares, limits, fill=True, color=outline.get_edgecolor(), alpha=0.1)
        length = format_count(sessions.rounds, "round")
        axes.set_title(f"Sessions of {length}, bankroll {sessions.bankroll:,.10g}")
    axes.axvline(0, color="0.3", linewidth=0.8)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="Profit at the end, in units", ylabel="Share of sessions, for each unit")
    _add_legend(axes)


def _add_legend(axes: Axes) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")
