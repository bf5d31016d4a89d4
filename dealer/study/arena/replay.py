"""Describes one round, decision by decision."""

from dealer.game.records import Round
from dealer.game.rules import Rules
from dealer.odds.scorecard import Mark


def format_round(name: str, rules: Rules, record: Round) -> str:
    """Return each decision of a round played alone, with the value of every move."""
    from dealer.odds.grading import grade_round

    (grade,), player = grade_round(rules, record), record.players[0]
    unseen = " ".join(map(str, record.unseen))
    lines = [
        f"{name}, round {record.round}: wager {player.wager}, at an edge of {grade.edge:+.2%}",
        f"Unseen before the deal, aces to tens: {unseen}",
        *map(_format_decision, grade.marks),
        *(f"{' '.join(hand.cards)} ({hand.total}): {hand.outcome}" for hand in player.hands),
        f"The dealer had {' '.join(record.dealer)}. Net: {player.net:+} chips",
    ]
    return "\n  ".join(lines)


def _format_decision(mark: Mark) -> str:
    values = sorted(mark.values.items(), key=lambda item: -item[1])
    verdict = f"gave up {mark.given_up:,.2f} chips" if mark.given_up else "best"
    prices = ", ".join(f"{move} {value:+.3f}" for move, value in values)
    return f"{' '.join(mark.cards)} v {mark.up}: {mark.action}, {verdict} ({prices})"
