"""Skill: a round's expected profit, which is the shoe's edge less what each decision gave up."""

import operator

from msgspec.structs import replace

from dealer.game.cards import VALUE, Counts, get_full_counts
from dealer.game.hand import compute_total
from dealer.game.money import INSURANCE_COST, TENTHS_PER_CHIP
from dealer.game.moves import Action
from dealer.game.records import PlayerResult, Round
from dealer.game.review import Decision, iter_decisions
from dealer.game.rules import Rules
from dealer.odds.cover import compute_cover
from dealer.odds.decision import Assessment, DecisionContext, grade_decision, price_decision
from dealer.odds.edge_estimate import estimate_edge
from dealer.odds.query import compute_play_probability
from dealer.odds.scorecard import Grade, Mark
from dealer.odds.values import best_move, get_solver

MEAN_CARDS_PER_HAND = 2.7
"""On average, for a player and for the dealer."""


def grade_round(rules: Rules, record: Round) -> list[Grade]:
    """Return a grade for each player who wagered, in the order of play.

    Raises:
        DealerError: `record` is not a valid round under `rules`.
    """
    players = [player for player in record.players if player.wager]
    if not players:
        return []
    decisions: dict[str, list[Decision]] = {player.name: [] for player in players}
    for decision in iter_decisions(rules, record):
        decisions[decision.name].append(decision)
    shoe = get_graded_shoe(rules, record)
    shoe_edge = estimate_edge(rules, shoe)
    return [
        _grade_player(
            rules, record, shoe, shoe_edge, player, decisions[player.name], len(players) - position
        )
        for position, player in enumerate(players, 1)
    ]


def get_graded_shoe(rules: Rules, record: Round) -> Counts:
    """Return the cards whose edge the round takes: a full shoe if its own may run out."""
    hand_count = sum([player.wager > 0 for player in record.players])
    if hand_count <= 1 or sum(record.unseen) >= MEAN_CARDS_PER_HAND * (hand_count + 1):
        return record.unseen
    return get_full_counts(rules.decks)


def _grade_player(
    rules: Rules,
    record: Round,
    shoe: Counts,
    shoe_edge: float,
    player: PlayerResult,
    decisions: list[Decision],
    seats_after: int,
) -> Grade:
    marks, information_gain = [], 0.0
    unseen_at_split: Counts | None = None
    for decision in decisions:
        context = _create_context(rules, decision)
        assessment = grade_decision(context, charge_shortfall=True, seats_after=seats_after)
        if assessment is None:
            continue
        marks.append(_create_mark(record, decision, assessment))
        cards = context.cards
        if len(cards) == 2:
            base_counts, own_cards = (
                (unseen_at_split, cards[1:]) if unseen_at_split else (shoe, [*cards, context.up])
            )
            assumed_unseen = list(base_counts)
            for value in own_cards:
                assumed_unseen[value - 1] -= 1
            information_gain += player.wager * _compute_information_gain(
                context, tuple(assumed_unseen), assessment.values
            )
        if decision.action == "split":
            unseen_at_split = decision.unseen
    given_up = sum([mark.given_up for mark in marks], 0.0)
    skill = player.wager * shoe_edge + information_gain - given_up
    return Grade(
        name=player.name,
        round=record.round,
        shoe=record.shoe,
        wager=player.wager,
        edge=shoe_edge,
        seen=information_gain,
        given_up=given_up,
        skill=skill,
        luck=player.net - skill,
        marks=tuple(marks),
        ungraded=len(decisions) - len(marks),
    )


def _create_context(rules: Rules, decision: Decision) -> DecisionContext:
    return DecisionContext(
        rules=rules,
        action=decision.action,
        legal=decision.legal,
        cards=[VALUE[card] for card in decision.cards],
        up=VALUE[decision.up],
        unseen=decision.unseen,
        hand_count=decision.hand_count,
        waiting_count=decision.waiting_count,
        cover=compute_cover(decision.available_tenths, decision.wager),
    )


def _create_mark(record: Round, decision: Decision, assessment: Assessment) -> Mark:
    stake = {"double": TENTHS_PER_CHIP, "split": TENTHS_PER_CHIP, "insure": INSURANCE_COST}.get(
        assessment.best, 0
    )
    return Mark(
        round=record.round,
        step=decision.step,
        situation=assessment.situation,
        cards=decision.cards,
        up=decision.up,
        action=decision.action,
        best=assessment.best,
        values=assessment.values,
        given_up=decision.wager * assessment.loss,
        forced=decision.forced,
        uncovered=decision.available_tenths < decision.wager * stake,
    )


def _compute_information_gain(
    context: DecisionContext, assumed_unseen: Counts, values: dict[Action, float]
) -> float:
    """What best play gains, on two cards, over a player who ignores the cards of other hands.

    An edge or a split is priced for that player, using `assumed_unseen`, but mistakes are
    measured against one who sees every card. Without this, a shared table would look lucky.
    """
    if assumed_unseen == context.unseen or any(
        map(operator.lt, assumed_unseen, context.unseen, strict=True)
    ):
        return 0.0
    move = best_move(price_decision(replace(context, unseen=assumed_unseen)))
    value = values[move]
    if move == "hit":
        rules, up, unseen = context.rules, context.up, context.unseen
        planned_value = get_solver(rules).price_planned_hit(
            *compute_total(context.cards), up, unseen, assumed_unseen
        )
        value = planned_value / compute_play_probability(rules, up, unseen)
    return max(values.values()) - value
