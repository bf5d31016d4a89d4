"""Test helpers that stack a shoe and play moves."""

import itertools

from dealer import Rules
from dealer.game.cards import DECK, RANKS, VALUE
from dealer.game.moves import Move
from dealer.game.rules import TableLimits
from dealer.game.shuffle import create_shuffle
from dealer.game.table import Table


def assign_suits(ranks):
    """Cards for ranks such as "A T 5 5", each suit used in turn so that one deck can hold them."""
    cards = []
    for rank in ranks.split():
        cards.append(rank + "SHDC"[sum(card[0] == rank for card in cards) % 4])
    return cards


def create_stacked_shuffle(ranks):
    """A shuffle whose first shoe starts with these ranks."""

    def shuffle(number, cards):
        order, top_cards = (
            create_shuffle("rest")(number, cards),
            [] if number else assign_suits(ranks),
        )
        for card in top_cards:
            order.remove(card)
        return [*top_cards, *order]

    return shuffle


def create_stacked_table(ranks, rules="challenge", names=("ann",), **limits):
    """A table whose shoe starts with these ranks.

    The deal goes: one card a seat, the hole card, a second card a seat, the up card.
    """
    rules = Rules.preset(rules) if isinstance(rules, str) else rules
    return Table.create(rules, TableLimits(**limits), create_stacked_shuffle(ranks), names)


def play_moves(table, *moves):
    """Make each move for whoever is to act: a number wagers, a word is an action."""
    for move in moves:
        table.play_move(table.actor, Move.wager(move) if isinstance(move, int) else Move(move))
    return table


def find_seed_dealing(ranks, rules="challenge"):
    """A seed whose first table's first cards have these values, for tests of a real server."""
    expected_values, cards = (
        [RANKS[rank] for rank in ranks.split()],
        DECK * Rules.preset(rules).decks,
    )
    seeds = map(str, itertools.count())
    return next(
        seed
        for seed in seeds
        if [VALUE[card] for card in create_shuffle(seed)(0, cards)[: len(expected_values)]]
        == expected_values
    )
