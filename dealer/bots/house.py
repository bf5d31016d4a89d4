"""The house bots."""

import zlib
from collections.abc import Callable
from functools import cache, partial
from typing import Literal, Protocol, get_args

from dealer.bots.api import Bot
from dealer.bots.chaser import choose_chasing_wager
from dealer.errors import DealerError
from dealer.files import match_choice
from dealer.game.cards import VALUE
from dealer.game.hand import should_dealer_hit
from dealer.game.moves import Move
from dealer.game.rules import Rules
from dealer.game.view import View
from dealer.odds.chart import Chart
from dealer.odds.counting import HI_LO, CountingSystem, CountSource, parse_system
from dealer.odds.derive import derive_chart
from dealer.odds.indices import IndexPlay, should_insure
from dealer.odds.ramp import create_default_ramp

HouseBotName = Literal["random", "mimic", "basic", "perfect", "counter", "chaser"]
HOUSE_BOT_NAMES: tuple[HouseBotName, ...] = get_args(HouseBotName)
SOLVER_BOT_NAMES: tuple[HouseBotName, ...] = ("basic", "perfect", "counter", "chaser")


class Solve(Protocol):
    """Calls `function`. A server passes `ProcessPool.call`, to solve in another process."""

    def __call__[**P, R](
        self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R: ...


def call_locally[**P, R](function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    return function(*args, **kwargs)


def load_solver(edge: bool = False) -> None:
    """Load or compile the solver before any decision is timed, and `odds.edge` too if `edge`."""
    from dealer import odds

    odds.price(Rules(max_hands=2), [8, 8], 10)
    if edge:
        odds.edge(Rules())


def house_bot(
    name: HouseBotName, solve: Solve = call_locally, *, count: CountSource = HI_LO
) -> Bot:
    """Return a house bot, whose moves depend only on the view.

    Args:
        solve: Runs the solver's functions.
        count: The counting system of `counter`: a name or ten tags.

    Raises:
        DealerError: `name` is not a house bot, or `count` is not a counting system.
    """
    name = match_choice(name, HOUSE_BOT_NAMES) or name
    if name not in HOUSE_BOT_NAMES:
        raise DealerError(
            f"there is no house bot {name!r}: name must be one of {', '.join(HOUSE_BOT_NAMES)}"
        )
    system = parse_system(count)
    charts: dict[Rules, Chart] = {}
    if name in SOLVER_BOT_NAMES and solve is call_locally:
        load_solver()

    def decide_basic(view: View) -> Move:
        if view.rules not in charts:
            charts[view.rules] = solve(derive_chart, view.rules)
        return Move(
            charts[view.rules].move(_get_hand_values(view), VALUE[view.dealer[0]], view.legal)
        )

    def decide_perfect(view: View) -> Move:
        return solve(best_move, view)

    get_ramp = cache(partial(create_default_ramp, system))

    @cache
    def get_plays(rules: Rules) -> tuple[IndexPlay, ...]:
        return solve(list_counter_plays, system, rules)

    def decide_counter(view: View) -> Move:
        if "insure" in view.legal and should_insure(get_plays(view.rules), compute_count(view)):
            return Move.insure()
        return decide_basic(view)

    def compute_count(view: View) -> int:
        return system.compute_count(view.shoe.unseen)

    decide_hand = {
        "random": _decide_randomly,
        "mimic": _decide_as_dealer,
        "basic": decide_basic,
        "perfect": decide_perfect,
        "counter": decide_counter,
        "chaser": decide_basic,
    }[name]

    def decide(view: View) -> Move:
        if "wager" not in view.legal:
            return decide_hand(view)
        if name == "chaser":
            return Move.wager(choose_chasing_wager(view))
        units = get_ramp(view.rules).get_units(compute_count(view)) if name == "counter" else 1
        return Move.wager(min(units * view.min_wager, view.max_wager))

    return decide


def list_counter_plays(system: CountingSystem, rules: Rules) -> tuple[IndexPlay, ...]:
    """Return the insurance index of `counter`. The first call imports NumPy."""
    from dealer.odds.derive_indices import get_default_plays

    return get_default_plays(rules, system)


def best_move(view: View) -> Move:
    """Return the exactly best move on the unseen cards, with a double priced for its real stake."""
    from dealer.odds import values as odds
    from dealer.odds.cover import apply_cover, compute_view_cover

    if "insure" in view.legal:
        return Move(odds.best_move(odds.price_insurance(view.rules, view.shoe.unseen)))
    hands, up_value = len(view.hands), VALUE[view.dealer[0]]
    waiting = hands - view.active_hand - 1
    values = odds.price(
        view.rules, _get_hand_values(view), up_value, view.shoe.unseen, hands=hands, waiting=waiting
    )
    values = apply_cover(values, compute_view_cover(view))
    return Move(odds.best_move({move: values[move] for move in view.legal}))


def _get_hand_values(view: View) -> list[int]:
    return [VALUE[card] for card in view.hands[view.active_hand].cards]


def _decide_randomly(view: View) -> Move:
    """Choose by a checksum of the view, so that the same seed gives the same game."""
    checksum = zlib.crc32(repr((view.turn, view.shoe.number, view.shoe.unseen)).encode())
    return Move(view.legal[checksum % len(view.legal)])


def _decide_as_dealer(view: View) -> Move:
    if "decline" in view.legal:
        return Move.decline()
    hand = view.hands[view.active_hand]
    return Move.hit() if should_dealer_hit(view.rules, hand.total, hand.soft) else Move.stand()
