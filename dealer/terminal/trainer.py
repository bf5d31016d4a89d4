"""Feedback on the player's moves. `create_feedback` calls the solver, so run it in a worker."""

from typing import Literal

from msgspec import Struct

from dealer.errors import DealerError
from dealer.game.moves import Action
from dealer.game.view import View
from dealer.odds import shoe_without
from dealer.odds.advice import advise
from dealer.odds.cover import compute_view_cover
from dealer.odds.decision import Assessment, DecisionContext, grade_decision
from dealer.odds.derive import derive_chart
from dealer.terminal.scene import DisplayedPlayer, Scene, get_visible_values

CLOSE_LOSS_THRESHOLD = 0.01
"""A move that loses less than this, in initial wagers, is rated `close`."""

type Rating = Literal["right", "close", "wrong"]


class MoveFeedback(Struct, frozen=True):
    """`other` is the best move, or the next best when the player found the best."""

    rating: Rating
    situation: str
    action: Action
    other: Action
    values: dict[Action, float]
    reason: str
    chart_note: str
    """A note for when the best move differs from the chart's, or else empty."""


def create_decision_context(
    action: Action, view: View, scene: Scene, own_player: DisplayedPlayer, counting: bool
) -> DecisionContext:
    """Describe the player's decision for the grader.

    Args:
        counting: Use the shoe's unseen cards, not a full shoe less the cards in `scene`.
    """
    hand, visible_values = view.hands[view.active_hand], get_visible_values(scene.iter_cards())
    return DecisionContext(
        rules=view.rules,
        action=action,
        legal=view.legal,
        cards=get_visible_values(hand.cards),
        up=get_visible_values(view.dealer)[0],
        unseen=view.shoe.unseen if counting else shoe_without(view.rules, visible_values),
        hand_count=len(view.hands),
        waiting_count=len(view.hands) - view.active_hand - 1,
        cover=compute_view_cover(view),
    )


def create_feedback(context: DecisionContext) -> MoveFeedback:
    """Grade a move with `grade_decision`, and explain the result.

    Raises:
        DealerError: The shoe has too few cards to grade the move.
    """
    assessment = grade_decision(context, charge_shortfall=False)
    if assessment is None:
        raise DealerError("the shoe may run out before this hand ends")
    values, loss = assessment.values, assessment.loss
    rating: Rating = "right" if not loss else "close" if loss < CLOSE_LOSS_THRESHOLD else "wrong"
    other = assessment.find_best_alternative(context.action)
    advice = advise(
        context.rules,
        context.cards,
        context.up,
        context.unseen,
        hands=context.hand_count,
        waiting=context.waiting_count,
        legal=(context.action, other),
        cover=context.cover,
    )
    chart_note = _describe_chart_deviation(context, assessment)
    return MoveFeedback(
        rating, assessment.situation, context.action, other, values, advice.reason, chart_note
    )


def _describe_chart_deviation(context: DecisionContext, assessment: Assessment) -> str:
    chart_move = derive_chart(context.rules).move(context.cards, context.up, context.legal)
    if assessment.is_optimal(chart_move):
        return ""
    if chart_move == "double" and context.cover < 1:
        return "The chart says double, but you cannot cover it."
    return f"The chart says {chart_move}; these exact cards differ."


class Trainer:
    """The player's score, and the latest feedback."""

    def __init__(self) -> None:
        self.decision_count = 0
        self.right_count = 0
        self.pending_count = 0
        self.last_feedback: MoveFeedback | str = ""
        """The feedback, or a message that explains its absence."""

    def record_feedback(self, feedback: MoveFeedback) -> None:
        self.last_feedback = feedback
        self.decision_count += 1
        self.right_count += feedback.rating == "right"

    @property
    def score(self) -> str:
        if not self.decision_count:
            return "no calls yet"
        noun = "call" if self.decision_count == 1 else "calls"
        percent = 100 * self.right_count // self.decision_count
        return f"{self.right_count} of {self.decision_count} {noun} right, {percent}%"
