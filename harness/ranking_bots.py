"""Bots of known strength, bots that try to exploit adjusted skill, and tables that grade them."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Literal

from dealer.bots.house import best_move, house_bot
from dealer.game.cards import VALUE
from dealer.game.moves import Action, Move
from dealer.game.shuffle import create_shuffle
from dealer.game.table import Table
from dealer.game.view import View, create_view
from dealer.odds import edge
from dealer.odds.counting import HI_LO
from dealer.odds.derive import derive_chart
from dealer.storage.records import MatchRecord, SeatRecord, TableRound
from dealer.storage.settings import TournamentSettings

type Wager = int | Literal["miss", "leave"]
type Strategy = tuple[Callable[[View], Wager], Callable[[View], Move]]
"""How a bot wagers, and how it plays a hand."""

_derive_chart = cache(derive_chart)


def get_edge(view: View) -> float:
    return edge(view.rules, view.shoe.unseen)


def wager_minimum(view: View) -> int:
    return view.min_wager


def wager_by_edge(view: View, threshold: float = 0) -> int:
    return view.max_wager if get_edge(view) > threshold else view.min_wager


def create_ramp(*units: int) -> Callable[[View], int]:
    def wager(view: View) -> int:
        count = HI_LO.compute_count(view.shoe.unseen)
        return units[min(max(count, 0), len(units) - 1)] * view.min_wager

    return wager


def create_chart_player(*without: Action) -> Callable[[View], Move]:
    def play(view: View) -> Move:
        cards = [VALUE[card] for card in view.hands[view.active_hand].cards]
        chart = _derive_chart(view.rules, without)
        return Move(chart.move(cards, VALUE[view.dealer[0]], view.legal))

    return play


def create_field() -> dict[str, Strategy]:
    """Eight bots for the `challenge` rules, strongest first."""
    basic, poor = create_chart_player(), create_chart_player("surrender", "double")
    return {
        "perfect": (wager_by_edge, best_move),
        "exact play, Hi-Lo 1-10": (create_ramp(1, 2, 4, 8, 10), best_move),
        "basic, Hi-Lo 1-10": (create_ramp(1, 2, 4, 8, 10), basic),
        "basic, Hi-Lo 1-4": (create_ramp(1, 1, 2, 3, 4), basic),
        "basic, flat": (wager_minimum, basic),
        "poor, flat": (wager_minimum, poor),
        "mimic, flat": (wager_minimum, house_bot("mimic")),
        "mimic, Hi-Lo 1-10": (create_ramp(1, 2, 4, 8, 10), house_bot("mimic")),
    }


def create_exploits(field_par: float) -> dict[str, Strategy]:
    """Bots that play every hand perfectly. `field_par` is the field's mean par per round."""
    pars: list[float] = []
    large_wagers: list[int] = []

    def wager_once(view: View) -> int:
        if large_wagers or get_edge(view) < 0.05:
            return view.min_wager
        large_wagers.append(view.round)
        return view.max_wager

    def bend_slope(view: View) -> int:
        """Wager the wrong way in each round to which the regression gives a negative weight."""
        wager = wager_by_edge(view)
        pars.append(wager * get_edge(view))
        mean = statistics.fmean(pars)
        variance = statistics.fmean([par * par for par in pars]) - mean * mean
        is_negative = view.round > view.rounds / 2 and (
            (pars[-1] - mean) * (mean - field_par) > variance
        )
        return view.min_wager + view.max_wager - wager if is_negative else wager

    wagers: dict[str, Callable[[View], Wager]] = {
        "all in": lambda view: view.max_wager,
        "one large wager": wager_once,
        "quits when ahead": lambda view: "leave" if view.chips > 1200 else wager_by_edge(view),
        "sits out": lambda view: view.max_wager if get_edge(view) > 0 else "miss",
        "anticipates seen": lambda view: wager_by_edge(view, threshold=-0.003),
        "bends the slope": bend_slope,
    }
    return {name: (wager, best_move) for name, wager in wagers.items()}


def create_match(names: Sequence[str], number: int = 1, first_id: int = 1) -> MatchRecord:
    return MatchRecord("", number, tuple(SeatRecord(*pair) for pair in enumerate(names, first_id)))


def create_table(settings: TournamentSettings, seed: str, match: MatchRecord) -> Table:
    names = [seat.name for seat in match.seats]
    return Table.create(settings.rules, settings.limits, create_shuffle(seed, match.number), names)


def play_table(table: Table, number: int, bots: dict[str, Strategy]) -> Iterator[TableRound]:
    """Play `table` to its end, and yield each round."""
    while seat := table.actor:
        played, view = table.finished_round_count, create_view(table, seat)
        choose_wager, play_hand = bots[seat.name]
        if table.phase != "wager":
            table.play_move(seat, play_hand(view))
        elif (wager := choose_wager(view)) == "miss":
            table.miss_turn(seat)
        elif wager == "leave":
            table.remove_seat(seat, "removed")
        else:
            table.play_move(seat, Move.wager(wager))
        if table.last_round and table.finished_round_count > played:
            yield TableRound.from_round(table.last_round, number)
