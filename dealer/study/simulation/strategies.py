"""The built-in strategies and users' charts: how each plays its hands."""

import difflib
from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from dealer.errors import DealerError
from dealer.game.cards import parse_value
from dealer.game.hand import compute_total, should_dealer_hit
from dealer.game.moves import Action
from dealer.game.rules import Rules
from dealer.odds.chart import ROWS, UP_CARDS, Chart
from dealer.odds.derive import derive_chart
from dealer.study.simulation.names import format_file_name, make_names_unique
from dealer.study.simulation.reading.chart_file import read_chart

type ChartFactory = Callable[[Rules], Chart]


class Strategy(Struct, frozen=True):
    name: str
    create_chart: ChartFactory
    counts_cards: bool = False
    """Whether it wagers and insures by the count even when no option asks for that."""


def _build_chart_by_totals(get_cells: Callable[[int, bool], tuple[str, ...]]) -> Chart:
    """A chart that never splits, and so plays a pair by its total."""
    cells = {}
    for row in ROWS:
        kind, name = row.split()
        if kind == "pair":
            cells[row] = get_cells(*compute_total([parse_value(name)] * 2))
        else:
            cells[row] = get_cells(int(name), kind == "soft")
    return Chart(cells)


def _build_mimic_chart(rules: Rules) -> Chart:
    return _build_chart_by_totals(
        lambda *hand: ("H" if should_dealer_hit(rules, *hand) else "S",) * len(UP_CARDS)
    )


def _build_hard_totals_chart(rules: Rules, without: tuple[Action, ...]) -> Chart:
    """Return a chart that plays soft hands and pairs as hard hands of the same total."""
    derived = derive_chart(rules, without)
    return _build_chart_by_totals(lambda total, _: derived.cells[f"hard {total}"])


CHART_FACTORIES: dict[str, ChartFactory] = {
    "mimic": _build_mimic_chart,
    "hit-stand": partial(_build_hard_totals_chart, without=("double", "split", "surrender")),
    "doubles": partial(_build_hard_totals_chart, without=("split", "surrender")),
    "soft": partial(derive_chart, without=("split", "surrender")),
    "basic": derive_chart,
    "hi-lo": derive_chart,
}


def load_strategies(sources: Iterable[str | PathLike[str]]) -> list[Strategy]:
    """Load built-in strategies and chart files. A second `mine` is named `mine (2)`.

    Raises:
        DealerError: A source is neither a built-in strategy nor a valid chart file.
    """
    strategies = list(map(_load_strategy, sources))
    names = make_names_unique(strategy.name for strategy in strategies)
    return [replace(strategy, name=name) for strategy, name in zip(strategies, names, strict=True)]


def _load_strategy(source: str | PathLike[str]) -> Strategy:
    if isinstance(source, str) and source in CHART_FACTORIES:
        return Strategy(source, CHART_FACTORIES[source], counts_cards=source == "hi-lo")
    path = Path(source)
    if not path.exists():
        suggestions = difflib.get_close_matches(str(source).lower(), CHART_FACTORIES, n=1)
        hint = (
            f"did you mean {suggestions[0]}?"
            if suggestions
            else f"use {', '.join(CHART_FACTORIES)} or a CSV file"
        )
        raise DealerError(f"{str(source)!r} is neither a strategy nor a file: {hint}")
    return Strategy(format_file_name(path), read_chart(path).create_chart)
