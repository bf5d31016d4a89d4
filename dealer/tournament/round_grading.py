"""Grading a tournament's round and adding it to each entrant's totals, for the server and audit."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from dealer.game.rules import Rules
from dealer.odds.grading import get_graded_shoe, grade_round
from dealer.odds.par import SIT_OUT_LOSS, compute_par, create_par_columns, fit_par, get_par_wager
from dealer.odds.scorecard import Grade
from dealer.odds.values import edge
from dealer.storage.grade_store import GradeDetail, Score, round_figure
from dealer.storage.records import SeatRecord, TableRound
from dealer.storage.settings import TournamentSettings


class EntrantRound(Struct, frozen=True, gc=False):
    """One entrant's graded round."""

    entrant_id: int
    table: int
    round: int
    shoe: int
    grade: Grade | None
    """None if they sat the round out."""
    par_columns: tuple[float, ...] | None
    """None unless the tournament is ranked by skill."""
    is_last: bool
    """They play no further round at this table."""


def grade_table_round(rules: Rules, record: TableRound) -> list[Grade]:
    """As `grade_round`, with the table's number in each mark.

    Raises:
        DealerError: `record` is not a valid round under `rules`.
    """
    return [
        replace(grade, marks=tuple([replace(mark, table=record.table) for mark in grade.marks]))
        for grade in grade_round(rules, record)
    ]


def grade_entrants(
    settings: TournamentSettings,
    seats: Sequence[SeatRecord],
    record: TableRound,
    *,
    exact_edge: bool = False,
) -> list[EntrantRound]:
    """Grade the round for each seat that its own entrant played.

    Args:
        exact_edge: Price the shoe with `edge`, whatever route the grader takes.

    Raises:
        DealerError: `record` is not a valid round under the rules.
    """
    rules, min_wager, max_wager = settings.rules, settings.min_wager, settings.max_wager
    entrant_ids = {seat.name: seat.entrant for seat in seats if not seat.substitute}
    shoe = get_graded_shoe(rules, record)
    grades = {grade.name: grade for grade in grade_table_round(rules, record)}
    if exact_edge:
        grades = {name: _replace_edge(grade, edge(rules, shoe)) for name, grade in grades.items()}
    entries = []
    for player in record.players:
        if player.name not in entrant_ids:
            continue
        grade, columns = grades.get(player.name), None
        if settings.rank_by == "skill" and max_wager:
            if grade:
                par = compute_par(grade, min_wager, max_wager, is_edge_known=shoe == record.unseen)
                columns = create_par_columns(par, grade.skill)
            elif not player.out:
                shoe_edge = next(iter(grades.values())).edge if grades else edge(rules, shoe)
                par = shoe_edge * get_par_wager(shoe_edge, min_wager, max_wager)
                columns = create_par_columns(par, min(par, -SIT_OUT_LOSS * min_wager))
        is_last = bool(player.out) or record.round == settings.rounds
        position = record.table, record.round, record.shoe
        entries.append(EntrantRound(entrant_ids[player.name], *position, grade, columns, is_last))
    return entries


def _replace_edge(grade: Grade, shoe_edge: float) -> Grade:
    change = grade.wager * (shoe_edge - grade.edge)
    return replace(grade, edge=shoe_edge, skill=grade.skill + change, luck=grade.luck - change)


def add_round(detail: GradeDetail, entry: EntrantRound) -> None:
    """Add a round to an entrant's totals. A batch is one shoe of one table."""
    if entry.grade:
        detail.scorecard.add(entry.grade, entry.table)
    if entry.par_columns:
        detail.pars.add(*entry.par_columns, batch=entry.shoe, table=entry.table)
    if entry.is_last:
        detail.scorecard.skills.close_batch(entry.table)
        detail.pars.close_batch(entry.table)


def create_score(detail: GradeDetail) -> Score:
    card, pars = detail.scorecard, detail.pars
    return Score(
        round_figure(card.skill),
        round_figure(card.luck),
        round_figure(card.skill_margin),
        round_figure(card.best_share),
        round_figure(card.given_up_per_100),
        round_figure(card.given_up_per_100_margin),
        fit_par(pars.totals, pars.compute_products(), pars.batch_count) if pars.rounds else None,
    )
