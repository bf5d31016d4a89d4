"""Flat-betting bots of known relative strength, played directly on the engine."""

from collections.abc import Iterator, Sequence

from dealer import Rules
from dealer.game.cards import VALUE
from dealer.game.moves import Action, Move
from dealer.game.records import Round
from dealer.game.rules import TableLimits
from dealer.game.shuffle import create_shuffle
from dealer.game.table import Table
from dealer.odds import best_move, price
from dealer.odds.derive import derive_chart
from dealer.odds.grading import grade_round
from dealer.odds.scorecard import Scorecard

EXCLUDED_MOVES: dict[str, Sequence[Action] | None] = {
    "best play": None,
    "basic": (),
    "no surrender": ("surrender",),
    "no surrender or doubling": ("surrender", "double"),
}
"""By bot, strongest first: the moves left out of its chart, or None to use the solver."""


def play_rounds(rules: Rules, names: Sequence[str], round_count: int, seed: str) -> Iterator[Round]:
    """Yield the rounds of one table at which the named bots always wager 5."""
    table = Table.create(
        rules, TableLimits(chips=10**6, rounds=round_count), create_shuffle(seed), names
    )
    while seat := table.actor:
        played = table.finished_round_count
        table.play_move(
            seat, Move.wager(5) if table.phase == "wager" else Move(choose_action(table))
        )
        if table.last_round and table.finished_round_count > played:
            yield table.last_round


def choose_action(table: Table) -> Action:
    assert table.actor
    cards = [VALUE[card] for card in table.actor.hands[table.actor.active].cards]
    up, without = VALUE[table.dealer[0]], EXCLUDED_MOVES[table.actor.name]
    if without is None:
        return best_move(price(table.rules, cards, up, table.shoe.unseen))
    return derive_chart(table.rules, without).move(cards, up, table.legal)


def play_tournament(seed: str) -> dict[str, Scorecard]:
    """1000 rounds of `challenge`, for four bots that come strongest first."""
    rules = Rules.preset("challenge")
    scorecards = {name: Scorecard() for name in EXCLUDED_MOVES}
    for record in play_rounds(rules, list(EXCLUDED_MOVES), 1000, seed):
        for grade in grade_round(rules, record):
            scorecards[grade.name].add(grade)
    return scorecards
