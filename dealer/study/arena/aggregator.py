"""Aggregates results. A game is included once every bot has played it and it is fully graded."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from msgspec.structs import replace

from dealer.game.money import TENTHS_PER_CHIP, to_chips
from dealer.odds.batches import add_vectors
from dealer.odds.par import Estimate
from dealer.odds.scorecard import Scorecard
from dealer.storage.grade_store import Score, round_figure
from dealer.storage.settings import TournamentSettings
from dealer.study.arena.games import GameResult
from dealer.study.arena.grading import GradingResult
from dealer.study.arena.intervals import IntervalEstimator, Metric, ShoeTotals
from dealer.study.arena.results import Lead, Result
from dealer.tournament.ranking import rank_entrants
from dealer.tournament.standings import EntrantResult, Standing

MAX_MISTAKE_GROUPS = 20


@dataclass
class _PendingGame:
    """One bot's game that is not yet included in the totals."""

    game_result: GameResult
    ungraded_batches: int
    scorecard: Scorecard = field(default_factory=Scorecard)
    sums_by_shoe: dict[int, list[float]] = field(default_factory=dict)

    def get_shoe_totals(self) -> ShoeTotals:
        tenths, sums = self.game_result.tenths_by_shoe, self.sums_by_shoe
        return {
            shoe: (rounds, tenths[shoe] / TENTHS_PER_CHIP, *sums.get(shoe, ()))
            for shoe, rounds in self.game_result.rounds_by_shoe.items()
        }


@dataclass
class _BotTotals:
    name: str
    scorecard: Scorecard = field(default_factory=Scorecard)
    sums: Counter[str] = field(default_factory=Counter)
    games: dict[int, _PendingGame] = field(default_factory=dict)


class ResultAggregator:
    def __init__(self, names: Sequence[str], graded: bool) -> None:
        self._totals_by_bot = {bot_index: _BotTotals(name) for bot_index, name in enumerate(names)}
        self._indexes = {name: bot_index for bot_index, name in enumerate(names)}
        self._intervals = IntervalEstimator(len(names))
        self._graded = graded
        self.game_count = 0
        """The number of games that are included in the results."""

    def add_game_result(self, game_result: GameResult) -> None:
        self._totals_by_bot[game_result.bot_index].games[game_result.game.number] = _PendingGame(
            game_result, len(game_result.batches)
        )
        self._merge_complete_games()

    def add_grading_result(self, grading_result: GradingResult) -> None:
        game = self._totals_by_bot[grading_result.bot_index].games[grading_result.game.number]
        game.scorecard.merge(grading_result.scorecard)
        for shoe, sums in grading_result.sums_by_shoe.items():
            game.sums_by_shoe[shoe] = add_vectors(game.sums_by_shoe.get(shoe, ()), sums)
        game.ungraded_batches -= 1
        self._merge_complete_games()

    def remove_bot(self, bot_index: int) -> None:
        del self._totals_by_bot[bot_index]
        self._merge_complete_games()

    def _merge_complete_games(self) -> None:
        while self._totals_by_bot and self._is_complete(number := self.game_count + 1):
            games = {
                bot_index: bot_totals.games.pop(number)
                for bot_index, bot_totals in self._totals_by_bot.items()
            }
            self._intervals.add_game(
                {bot_index: game.get_shoe_totals() for bot_index, game in games.items()}
            )
            for bot_index, game in games.items():
                bot_totals, game_result = self._totals_by_bot[bot_index], game.game_result
                bot_totals.scorecard.merge(game.scorecard)
                bot_totals.sums.update(
                    rounds=sum(game_result.rounds_by_shoe.values()),
                    tenths=sum(game_result.tenths_by_shoe.values()),
                    wagered=game_result.wagered,
                    broke=game_result.rebuy_count,
                )
            self.game_count = number

    def _is_complete(self, number: int) -> bool:
        games = (bot_totals.games.get(number) for bot_totals in self._totals_by_bot.values())
        return all(game and not game.ungraded_batches for game in games)

    def compute_results(self, settings: TournamentSettings, seed: str) -> list[Result]:
        """Return the results, best first. The score is adjusted skill, or chips if ungraded."""
        if not self.game_count:
            return []
        rows = self._rank_bots(settings)
        results = []
        for row, next_row in zip_longest(rows, rows[1:]):
            bot_index = self._indexes[row.name]
            sums = self._totals_by_bot[bot_index].sums
            assert row.rank and row.rank_range and row.score is not None
            result = Result(
                rank=row.rank,
                name=row.name,
                score=row.score,
                score_margin=row.score_margin,
                rank_range=row.rank_range,
                rounds=row.rounds,
                games=self.game_count,
                chips=row.chips,
                won=to_chips(sums["tenths"]),
                won_margin=self._compute_margin("won", bot_index),
                wagered=sums["wagered"],
                broke=sums["broke"],
                lead=self._compute_lead(row, next_row, settings) if next_row else None,
                seed=seed,
                **self._get_grade_fields(bot_index) if self._graded else {},
            )
            results.append(result)
        return results

    def _rank_bots(self, settings: TournamentSettings) -> list[Standing]:
        stack = settings.chips * TENTHS_PER_CHIP
        results = [
            EntrantResult(
                index, bot.name, stack + bot.sums["tenths"], bot.sums["rounds"], None, True, 1, 1
            )
            for index, bot in self._totals_by_bot.items()
        ]
        if self._graded:
            scores = {id: Score(fit=self._intervals.fit_par(id)) for id in self._totals_by_bot}
            return rank_entrants(results, scores, replace(settings, rank_by="skill")).standings
        estimates = {
            each.entrant_id: Estimate(
                to_chips(each.tenths), self._compute_margin("won", each.entrant_id)
            )
            for each in results
        }
        return rank_entrants(results, {}, settings, estimates=estimates).standings

    def _get_total(self, metric: Metric, bot_index: int) -> float:
        return round_figure(self._intervals.get_total(metric, bot_index))

    def _compute_margin(
        self, metric: Metric, bot_index: int, baseline_index: int | None = None
    ) -> float | None:
        return round_figure(self._intervals.compute_margin(metric, bot_index, baseline_index))

    def _compute_lead(
        self, row: Standing, next_row: Standing, settings: TournamentSettings
    ) -> Lead:
        index, next_index = self._indexes[row.name], self._indexes[next_row.name]
        metric: Metric = "skill" if self._graded else "won"
        by = self._get_total(metric, index) - self._get_total(metric, next_index)
        if self._graded and settings.max_wager:
            metric, by = "adjusted", ((row.score or 0) - (next_row.score or 0)) * row.rounds / 100
        by, margin = round_figure(by), self._compute_margin(metric, index, next_index)
        return Lead(next_row.name, by, margin, margin is not None and by > margin)

    def _get_grade_fields(self, bot_index: int) -> dict[str, Any]:
        scorecard = self._totals_by_bot[bot_index].scorecard
        mistake_groups = scorecard.mistake_groups[:MAX_MISTAKE_GROUPS]
        return {
            "skill": self._get_total("skill", bot_index),
            "skill_margin": self._compute_margin("skill", bot_index),
            "luck": self._get_total("luck", bot_index),
            "luck_margin": self._compute_margin("luck", bot_index),
            "best_share": round_figure(scorecard.best_share),
            "given_up_per_100": round_figure(scorecard.given_up_per_100),
            "given_up_per_100_margin": round_figure(scorecard.given_up_per_100_margin),
            "mistakes": tuple(
                replace(group, given_up=round_figure(group.given_up)) for group in mistake_groups
            ),
        }
