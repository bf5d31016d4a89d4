"""The compiled loop. It shuffles, follows tables and keeps score, and knows no rule of its own.

Each card costs one random number, one swap and one look-up, with no branch that depends on the
card: a round's end is noted by adding a comparison to a counter. Only a split or an index play
leaves that loop. A card here is its value less one.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from dealer.odds.compilation import compile_cached

type Array = NDArray[Any]
type Word = Any
"""A uint64. Unsigned indices spare every look-up a test for a negative one."""
type Generator = tuple[Word, Word, Word, Word]
type Cursor = tuple[Generator, Word, Word]
"""The generator, how many cards are dealt, and where the undealt cards stop."""
type Position = tuple[Word, Word, Any]
"""The last three arguments of `get_level`."""

ONE = uint64(1)
FIRST, HOLE, SECOND, UP, DEAL = map(uint64, range(5))
"""Where each card of the deal lies in its round, and how many there are."""


class StateMachine(NamedTuple):
    """Rules and a chart, as a state machine.

    States are numbered: a round's endings, which also begin the next round; hands that wait
    for the dealer; `split`; hands whose move depends on the count; then all other unfinished hands.
    """

    transitions: Array
    """[card, state]: the next state."""
    endings: Word
    split: Word
    decisions: Array
    """[state - split - 1, level]: the state that follows, where the move depends on the count."""
    split_hands: Array
    """[hands held, card, hole, up]: the state of a split hand with its first card."""
    nets: Array
    """[ending]: tenths won for each chip wagered."""
    stakes: Array
    """[ending]: wagers on the table."""
    ending_of: Array
    """[stake, net]"""
    insurance: Array
    """[hole, up]: how insurance would end, or 0 where there is none."""


class BettingTables(NamedTuple):
    """A shoe, its count, and what is wagered on it.

    A band is a count, by which a round is wagered and reported. A level is a range of counts in
    which every hand is played alike.
    """

    cut: Word
    tags: Array
    zero: int
    """The row of `bands` for a fresh shoe."""
    bands: Array
    """[zero + the tags of the cards seen, cards seen]"""
    levels: Array
    """As `bands`."""
    insures: Array
    """[level]"""
    counts_cards: bool
    """Whether any level insures."""
    nets: Array
    """[band, insurance, ending]: tenths of a unit won."""


class Shoe(NamedTuple):
    """Cards in the order dealt, and arrays with one element for each round."""

    size: Word
    cards: Array
    """Twice `size` long: a refill is laid after the shoe."""
    starts: Array
    counts: Array
    endings: Array
    waiting: Array
    """The states of a split's finished hands."""


def compile_inline[F: Callable[..., Any]](function: F) -> F:
    # Nothing here allocates, and counting the arrays' references would take most of the time.
    return compile_cached(function, nogil=True, forceinline=True, _nrt=False)


@compile_inline
def advance_sfc64(generator: Generator) -> tuple[Generator, Word]:
    """NumPy's SFC64, bit for bit. A call into NumPy would cost more than the rest of a card."""
    a, b, c, counter = generator
    word = a + b + counter
    rotated = (c << uint64(24)) | (c >> uint64(40))
    return (b ^ (b >> uint64(11)), c + (c << uint64(3)), rotated + word, counter + ONE), word


@compile_inline
def draw_card(shoe: Shoe, cursor: Cursor, round_index: Word) -> tuple[Cursor, Word]:
    """One step of Fisher-Yates, in this round of the shoe: only dealt cards are ever shuffled."""
    generator, dealt, stop = cursor
    cards = shoe.cards
    if dealt == stop:
        for discard in range(shoe.starts[round_index]):
            cards[stop] = cards[discard]
            stop += ONE
    generator, word = advance_sfc64(generator)
    # 55 random bits times at most 416 cards: no card is favoured by more than 1 part in 2**46.
    selected = dealt + (((word >> uint64(9)) * (stop - dealt)) >> uint64(55))
    card = cards[selected]
    cards[selected] = cards[dealt]
    cards[dealt] = card
    return (generator, dealt + ONE, stop), card


@compile_inline
def get_level(betting: BettingTables, shoe: Shoe, start: Word, dealt: Word, count: Any) -> Word:
    """The level in the round that began at `start`. `count` and `dealt` include the hole card."""
    seen = dealt - ONE
    if dealt > shoe.size:  # A refill starts the count again, from the cards on the table.
        seen -= start
        count = betting.zero
        for index in range(start, dealt):
            count += betting.tags[shoe.cards[index]]
    return uint64(betting.levels[uint64(count - betting.tags[shoe.cards[start + HOLE]]), seen])


@compile_inline
def resolve_decision(
    machine: StateMachine, betting: BettingTables, shoe: Shoe, state: Word, position: Position
) -> Word:
    """Return the state that the count selects, or `state` if it is not a decision."""
    decision = state - machine.split - ONE
    if decision < uint64(len(machine.decisions)):
        start, dealt, count = position
        return uint64(machine.decisions[decision, get_level(betting, shoe, start, dealt, count)])
    return state


@compile_inline
def play_split(
    machine: StateMachine,
    betting: BettingTables,
    shoe: Shoe,
    cursor: Cursor,
    round_index: Word,
    count: Any,
) -> tuple[Cursor, Word]:
    """Finish a round whose first two cards split, and return its ending."""
    cards, start, waiting = shoe.cards, shoe.starts[round_index], shoe.waiting
    pair, hole, up = cards[start + FIRST], cards[start + HOLE], cards[start + UP]
    hands, finished = 2, 0
    while finished < hands:
        state = uint64(machine.split_hands[hands, pair, hole, up])
        while state > machine.split:
            cursor, card = draw_card(shoe, cursor, round_index)
            count += betting.tags[card]
            state = uint64(machine.transitions[card, state])
            state = resolve_decision(
                machine, betting, shoe, state, (uint64(start), cursor[1], count)
            )
        if state == machine.split:
            hands += 1
        else:
            waiting[finished] = state
            finished += 1
    stake = net = 0
    first_draw = cursor[1]
    for hand in range(hands):
        # Every hand meets the same dealer's cards, drawn when the first hand needs them.
        state, index = uint64(waiting[hand]), first_draw
        while state >= machine.endings:
            if index == cursor[1]:
                cursor, _ = draw_card(shoe, cursor, round_index)
            state = uint64(machine.transitions[cards[index], state])
            index += ONE
        stake += machine.stakes[state]
        net += machine.nets[state]
    return cursor, machine.ending_of[stake, net]


@compile_inline
def deal_rounds(
    machine: StateMachine,
    betting: BettingTables,
    shoe: Shoe,
    generator: Generator,
    decision_count: Word,
) -> tuple[Generator, Any]:
    """The body of `play_shoe`. `decision_count` is the length of `machine.decisions`."""
    cursor = (generator, uint64(0), shoe.size)
    state = rounds = uint64(0)
    count: Any = betting.zero
    shoe.starts[0], shoe.counts[0] = 0, count
    while True:
        cursor, card = draw_card(shoe, cursor, rounds)
        state = uint64(machine.transitions[card, state])
        count += betting.tags[card]
        if state - machine.split <= decision_count:
            first_index = cursor[1]
            if decision_count:
                position = uint64(shoe.starts[rounds]), first_index, count
                state = resolve_decision(machine, betting, shoe, state, position)
            if state == machine.split:
                cursor, ending = play_split(machine, betting, shoe, cursor, rounds, count)
                state = uint64(ending)
                for index in range(first_index, cursor[1]):
                    count += betting.tags[shoe.cards[index]]
        # Written after every card, these are right once the round's last card has been.
        shoe.endings[rounds] = state
        shoe.starts[rounds + ONE] = cursor[1]
        shoe.counts[rounds + ONE] = count
        rounds += uint64(state < machine.endings)
        if cursor[1] >= betting.cut and shoe.starts[rounds] >= betting.cut:
            return cursor[0], np.int64(rounds)


@compile_inline
def play_shoe(
    machine: StateMachine, betting: BettingTables, shoe: Shoe, generator: Generator
) -> tuple[Generator, Any]:
    """Deal rounds until the cut, and return how many."""
    if len(machine.decisions):
        return deal_rounds(machine, betting, shoe, generator, uint64(len(machine.decisions)))
    # A second copy of the loop, from which the compiler drops the index plays.
    return deal_rounds(machine, betting, shoe, generator, uint64(0))


@compile_inline
def classify_round(
    machine: StateMachine, betting: BettingTables, shoe: Shoe, round_index: Word
) -> tuple[Word, Word, Word]:
    """A dealt round's band, insurance and ending. No wager changes the cards, so it can wait."""
    start = uint64(shoe.starts[round_index])
    count: Any = shoe.counts[round_index]
    band = betting.bands[uint64(count), start]
    insurance = uint64(0)
    if betting.counts_cards:
        cards, tags = shoe.cards, betting.tags
        insurance_outcome = machine.insurance[cards[start + HOLE], cards[start + UP]]
        if insurance_outcome:
            for offset in (FIRST, HOLE, SECOND, UP):
                count += tags[cards[start + offset]]
            if betting.insures[get_level(betting, shoe, start, start + DEAL, count)]:
                insurance = uint64(insurance_outcome)
    return band, insurance, shoe.endings[round_index]


@compile_inline
def play_sessions(
    machine: StateMachine,
    betting: BettingTables,
    shoe: Shoe,
    generator: Generator,
    rounds: int,
    round_counts: Array,
    sessions: Array,
) -> None:
    """Play each session from a fresh shoe, recording its net and its lowest point in `sessions`.

    `round_counts` counts the rounds by band, insurance and ending.
    """
    for session in range(len(sessions)):
        net: Any = 0
        lowest = 0
        remaining = rounds
        while remaining:
            generator, dealt = play_shoe(machine, betting, shoe, generator)
            round_count = min(remaining, dealt)
            for round_index in range(round_count):
                category = classify_round(machine, betting, shoe, uint64(round_index))
                round_counts[category] += 1
                net += betting.nets[category]
                lowest = min(lowest, net)
            remaining -= round_count
        sessions[session, 0] = net
        sessions[session, 1] = lowest
