"""A Gymnasium environment on the real engine. Importing this module registers it."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from dealer.bots.api import Bot
from dealer.errors import DealerError
from dealer.files import load_rules
from dealer.game.cards import VALUE, Card, get_full_counts
from dealer.game.hand import Hand
from dealer.game.moves import ACTIONS, Action, Move
from dealer.game.rules import MAX_HANDS, Rules, TableLimits
from dealer.game.shuffle import create_shuffle
from dealer.game.table import Table
from dealer.game.view import View
from dealer.odds.grading import grade_round

try:
    import gymnasium
except ModuleNotFoundError:
    raise ModuleNotFoundError("dealer.gym needs the gym extra: pip install '.[gym]'") from None

ENVIRONMENT_ID = "dealer/Blackjack-v0"
PLAY_ACTIONS: tuple[Action, ...] = tuple(action for action in ACTIONS if action != "wager")
"""Actions 0 to 6. The actions after them are the wagers."""
DEFAULT_WAGERS = (TableLimits().min_wager,)
_UNLIMITED_CHIPS = 10**14

type Observation = NDArray[np.int16]
type Mask = NDArray[np.int8]


def _encode_observation(
    legal: Sequence[Action],
    hands: Sequence[Hand],
    active_hand: int,
    dealer: Sequence[Card],
    unseen: Sequence[int],
) -> Observation:
    if legal[0] == "wager":
        return np.array((0, 0, 0, 0, 0, 0, 0, *unseen), np.int16)
    hand = hands[active_hand]
    cards = hand.cards
    pair = VALUE[cards[0]] if len(cards) == 2 and VALUE[cards[0]] == VALUE[cards[1]] else 0
    phase = 1 if legal[0] == "insure" else 2
    fields = phase, hand.total, hand.soft, VALUE[dealer[0]], pair, len(cards), len(hands), *unseen
    return np.array(fields, np.int16)


class _ActionTable:
    """The moves behind the action numbers, and the mask for each set of legal moves."""

    def __init__(self, wagers: Sequence[int]) -> None:
        if not wagers or any(int(wager) != wager or not 1 <= wager <= 10**6 for wager in wagers):
            raise DealerError(f"wagers must be whole numbers from 1 to 1,000,000, got {wagers!r}")
        self.wagers = [int(wager) for wager in wagers]
        self.moves = [*map(Move, PLAY_ACTIONS), *map(Move.wager, self.wagers)]
        self._masks: dict[tuple[Action, ...], Mask] = {}

    def get_mask(self, legal: tuple[Action, ...]) -> Mask:
        if (mask := self._masks.get(legal)) is None:
            mask = self._masks[legal] = np.array([m.action in legal for m in self.moves], np.int8)
        return mask.copy()

    def get_default_move(self, legal: tuple[Action, ...]) -> Move:
        if "wager" in legal:
            return Move.wager(min(self.wagers))
        return Move.decline() if "decline" in legal else Move.stand()


class BlackjackEnv(gymnasium.Env[Observation, np.int64]):
    """One seat with unlimited chips. An episode is one round, and the shoe carries on.

    Args:
        rules: A preset's name, a rules file, or `Rules`.
        wagers: The amounts that the agent may wager.
        reward: `chips` for what the round won, or `skill` for its expected profit. Either comes
            at the end of the round, in units of the smallest wager.

    Raises:
        DealerError: An argument is invalid.
    """

    def __init__(
        self,
        rules: Rules | str = "challenge",
        wagers: Sequence[int] = DEFAULT_WAGERS,
        reward: Literal["chips", "skill"] = "chips",
    ) -> None:
        if reward not in ("chips", "skill"):
            raise DealerError(f"reward must be 'chips' or 'skill', got {reward!r}")
        self.rules = rules if isinstance(rules, Rules) else load_rules(rules)
        self._actions = _ActionTable(wagers)
        self._unit = min(self._actions.wagers)
        self._rewards_skill = reward == "skill"
        self._table: Table | None = None
        maxima = np.array((2, 21, 1, 10, 10, 21, MAX_HANDS, *get_full_counts(self.rules.decks)))
        self.observation_space = gymnasium.spaces.Box(0, maxima.astype(np.int16), dtype=np.int16)
        self.action_space = gymnasium.spaces.Discrete(len(self._actions.moves))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin the next round. A `seed` starts new shoes: those of `dealer arena --seed`."""
        super().reset(seed=seed)
        if seed is not None or self._table is None:
            shuffle = create_shuffle(str(self.np_random.integers(2**63) if seed is None else seed))
            limits = TableLimits(chips=_UNLIMITED_CHIPS, min_wager=self._unit, rounds=sys.maxsize)
            self._table = Table.create(self.rules, limits, shuffle, ["agent"])
        table = self._table
        while table.phase != "wager":
            table.play_move(table.seats[0], self._actions.get_default_move(table.legal))
        return self._observe(table)

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """An action outside the mask is played as the smallest wager, a decline or a stand."""
        table = self._table
        if table is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        if not 0 <= action < len(self._actions.moves):
            raise DealerError(f"action must be in {self.action_space}, got {action}")
        move = self._actions.moves[action]
        if move.action not in table.legal:
            move = self._actions.get_default_move(table.legal)
        table.play_move(table.seats[0], move)
        observation, info = self._observe(table)
        if table.phase != "wager" or not (record := table.last_round):
            return observation, 0.0, False, False, info
        info["net"] = profit = record.players[0].net
        if self._rewards_skill:
            profit = grade_round(self.rules, record)[0].skill
        return observation, profit / self._unit, True, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that maskable agents look for."""
        return self._actions.get_mask(self._table.legal if self._table else ()).astype(bool)

    def _observe(self, table: Table) -> tuple[Observation, dict[str, Any]]:
        (seat,), legal = table.seats, table.legal
        observation = _encode_observation(
            legal, seat.hands, seat.active, table.dealer, table.shoe.unseen
        )
        return observation, {"action_mask": self._actions.get_mask(legal)}


def create_bot(
    policy: Callable[[Observation, Mask], int], wagers: Sequence[int] = DEFAULT_WAGERS
) -> Bot:
    """Return a `decide` that plays `policy`, which maps an observation and a mask to an action.

    A wager is clamped to the table's limits, and other illegal actions are played as in `step`.
    """
    actions = _ActionTable(wagers)

    def decide(view: View) -> Move:
        observation = _encode_observation(
            view.legal, view.hands, view.active_hand, view.dealer, view.shoe.unseen
        )
        move = actions.moves[policy(observation, actions.get_mask(view.legal))]
        if move.action not in view.legal:
            move = actions.get_default_move(view.legal)
        if move.amount is None:
            return move
        return Move.wager(min(max(move.amount, view.min_wager), view.max_wager))

    return decide


gymnasium.register(ENVIRONMENT_ID, entry_point=f"{__name__}:BlackjackEnv")
