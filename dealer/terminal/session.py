"""The UI's state: the displayed scene, the queued animation frames and key handling."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from dealer.game.hand import Outcome
from dealer.game.money import Chips
from dealer.game.moves import Action, Move
from dealer.odds.chart import Chart
from dealer.odds.counting import HI_LO, CountingSystem
from dealer.odds.decision import DecisionContext
from dealer.terminal.animation import Frame, Timings, create_frames, limit_duration
from dealer.terminal.local import LocalGame
from dealer.terminal.scene import DisplayedPlayer, Game, GameUpdate, Scene, sum_chips
from dealer.terminal.trainer import Trainer, create_decision_context

MOVE_KEYS: dict[str, Action] = {
    "h": "hit",
    "s": "stand",
    "d": "double",
    "p": "split",
    "r": "surrender",
    "i": "insure",
    "n": "decline",
}
WAGER_KEYS = {"right": 1, "plus": 1, "left": -1, "minus": -1, "up": 5, "down": -5}
"""The number of minimum wagers that each key adds."""
TOGGLE_KEYS = {"t": "trainer", "u": "counting", "c": "chart", "a": "animation"}
MAX_WAGER_DIGITS = 12
HISTORY_LENGTH = 100


@dataclass
class DisplayOptions:
    trainer: bool = True
    counting: bool = False
    system: CountingSystem = HI_LO
    chart: bool = False
    animation: bool = True
    ascii: bool = False


class Session:
    """Holds only displayed state: a result stays queued in `frames` until its cards are shown."""

    def __init__(
        self,
        game: Game,
        options: DisplayOptions,
        timings: Timings,
        request_feedback: Callable[[DecisionContext], object],
    ) -> None:
        self.game = game
        self.options = options
        self.update = game.initial_update
        self.rules = game.initial_update.view.rules
        self.scene = game.initial_update.scenes[-1]
        self.frames: deque[Frame] = deque()
        self.own_player = self.scene.find_player(game.name) or DisplayedPlayer(
            game.name, 0, game.initial_update.view.chips
        )
        self.up: int | None = None
        """The latest up card to have been turned."""
        self.outcome_counts: Counter[Outcome] = Counter()
        self.rounds = 0
        self.net: Chips = 0
        self.history = deque([self.own_player.chips], maxlen=HISTORY_LENGTH)
        self.trainer = Trainer()
        self.has_room_for_trainer = True
        self.is_chart_overlaid = False
        """Whether the chart lies over the sidebar."""
        self.chart: Chart | str = ""
        """The chart, or why there is none."""
        self.warning = ""
        self.typed_wager = ""
        self._wager = 2 * game.initial_update.view.min_wager
        self._submitted_turn: int | None = None
        self._timings = timings
        self._request_feedback = request_feedback

    @property
    def legal(self) -> tuple[Action, ...]:
        view = self.update.view
        return () if self.frames or view.turn == self._submitted_turn else view.legal

    @property
    def wager(self) -> int:
        view = self.update.view
        return int(self.typed_wager) if self.typed_wager else min(self._wager, view.max_wager)

    @property
    def can_rebuy(self) -> bool:
        return not self.frames and not self.game.is_remote and self.update.view.status == "out"

    @property
    def is_training(self) -> bool:
        return self.options.trainer and self.has_room_for_trainer and self.update.advice

    # Updates from the game

    def apply_update(self, update: GameUpdate) -> None:
        self.update = update
        if update.refusal:
            self._submitted_turn = None
            self.warning = update.refusal
        for scene in update.scenes:
            before = self.frames[-1].scene if self.frames else self.scene
            if scene.settled:
                is_same_round = before.settled and before.round == scene.round
                shuffled = (
                    before.shuffled if is_same_round else scene.shoe.number != before.shoe.number
                )
                scene = replace(scene, shuffled=shuffled)
            self.frames += create_frames(self.rules, self._timings, before, scene)
        if self.game.is_remote:
            timings, time_left = self._timings, update.view.time_left
            max_seconds = (
                timings.max_remote_deal
                if time_left is None
                else time_left * timings.max_clock_fraction
            )
            self.frames = deque(
                limit_duration(self.frames, min(max_seconds, timings.max_remote_deal))
            )
        while self.frames and not (self.options.animation and self.frames[0].delay):
            self.advance_frame()

    def advance_frame(self) -> None:
        """Show the next frame."""
        before, self.scene = self.scene, self.frames.popleft().scene
        self.up = self.scene.up or self.up
        self.own_player = self.scene.find_player(self.game.name) or self.own_player
        if self.scene.settled and not (before.settled and before.round == self.scene.round):
            self._record_result(self.scene)

    def _record_result(self, scene: Scene) -> None:
        if (own_player := scene.find_player(self.game.name)) and own_player.hands:
            self.rounds += 1
            self.outcome_counts.update(hand.outcome for hand in own_player.hands if hand.outcome)
            self.net = sum_chips(self.net, own_player.net)
            self.history.append(own_player.chips)

    def skip_animation(self) -> None:
        while self.frames:
            self.advance_frame()

    # Player input

    def handle_key(self, key: str) -> None:
        self.warning = ""
        was_animating = bool(self.frames)
        self.skip_animation()
        if option := TOGGLE_KEYS.get(key):
            setattr(self.options, option, not getattr(self.options, option))
        elif was_animating:
            return
        elif self.can_rebuy and key == "enter" and isinstance(self.game, LocalGame):
            self._wager = 2 * self.update.view.min_wager
            self.apply_update(self.game.rebuy())
        elif "wager" in self.legal:
            self._handle_wager_key(key)
        elif action := MOVE_KEYS.get(key):
            self._handle_action(action)

    def _handle_wager_key(self, key: str) -> None:
        view = self.update.view
        if key == "enter":
            wager = self.wager
            if view.min_wager <= wager <= view.max_wager:
                self._wager = wager
            self.typed_wager = ""
            self._submit_move(Move.wager(wager))
        elif key in WAGER_KEYS:
            wager = self.wager + WAGER_KEYS[key] * view.min_wager
            self._wager, self.typed_wager = max(view.min_wager, min(wager, view.max_wager)), ""
        elif key == "backspace":
            self.typed_wager = self.typed_wager[:-1]
        elif key.isdecimal():
            self.typed_wager = (self.typed_wager + key)[:MAX_WAGER_DIGITS]

    def _handle_action(self, action: Action) -> None:
        if action in self.legal:
            if self.is_training:
                view, counting = self.update.view, self.options.counting
                self._request_feedback(
                    create_decision_context(action, view, self.scene, self.own_player, counting)
                )
            else:
                self.trainer.last_feedback = ""
            self._submit_move(Move(action))
        elif self.legal:
            self._submit_move(Move(action))  # Illegal: the game's refusal supplies the warning.

    def _submit_move(self, move: Move) -> None:
        self._submitted_turn = self.update.view.turn
        if update := self.game.submit_move(self._submitted_turn, move):
            self.apply_update(update)
            self._submitted_turn = None

    def format_summary(self) -> str:
        self.skip_animation()
        rounds = f"{self.rounds:,} round{'' if self.rounds == 1 else 's'}"
        score = f"\nTrainer: {self.trainer.score}." if self.trainer.decision_count else ""
        return (
            f"You leave with {self.own_player.chips:,} chips: {self.net:+,} over {rounds}.{score}"
        )
