"""Plays a study's cases, in chunks that any worker can play."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from dealer.execution.chunks import run_chunks
from dealer.odds.removal import compute_betting_correlation
from dealer.study.progress import ProgressCallback
from dealer.study.simulation.cases import Case, build_case_tables
from dealer.study.simulation.chunk import Chunk, ChunkResult, play_chunk
from dealer.study.simulation.optimal_ramp import Spread, fit_ramp
from dealer.study.simulation.results import Result
from dealer.study.simulation.statistics import CaseTotals

CHUNK_ROUNDS = 4_000_000
CHUNK_SESSIONS = 50_000
MIN_FITTING_ROUNDS = 20_000_000
MAX_FITTING_ROUNDS = 200_000_000


@dataclass
class CaseRunner:
    """The first five fields are the parameters of `study`."""

    seed: str
    bankroll: float | None
    jobs: int | None
    cluster: str | None
    progress: ProgressCallback | None
    stopped: str | None = None
    """Why the run ended early, if it did."""
    completed_rounds: int = 0
    total_rounds: int = 0

    def run_cases(
        self, cases: Sequence[Case], rounds: int, sessions: int | None, spread: Spread
    ) -> tuple[Result, ...]:
        """Return a result for each case of which any rounds were played.

        Raises:
            DealerError: A chart does not suit its rules, or the workers are lost before any result.
        """
        case_rounds = rounds * (sessions or 1)
        fitting_rounds = min(max(case_rounds, MIN_FITTING_ROUNDS), MAX_FITTING_ROUNDS)
        unfitted = [case for case in cases if case.counting and case.counting.is_optimal]
        self.total_rounds = len(cases) * case_rounds + len(unfitted) * fitting_rounds
        if unfitted:
            # Other shoes than those of the result, which a ramp fitted to them would overstate.
            totals = self._play_cases(unfitted, f"{self.seed}/ramp", fitting_rounds, None)
            if self.stopped:
                return ()
            fitted = {
                case: self._fit_case(case, total, spread)
                for case, total in zip(unfitted, totals, strict=True)
            }
            cases = [fitted.get(case, case) for case in cases]
        totals = self._play_cases(cases, self.seed, rounds, sessions)
        return tuple(
            total.compute_result(case, self.seed)
            for case, total in zip(cases, totals, strict=True)
            if total.rounds
        )

    def _fit_case(self, case: Case, totals: CaseTotals, spread: Spread) -> Case:
        assert case.counting
        is_rising = compute_betting_correlation(case.system, case.rules) >= 0
        sums = totals.sum_unit_profits()
        ramp = fit_ramp(case.system.counts, sums, spread, self.bankroll, is_rising)
        return replace(case, counting=replace(case.counting, ramp=ramp))

    def _play_cases(
        self, cases: Sequence[Case], seed: str, rounds: int, sessions: int | None
    ) -> list[CaseTotals]:
        case_tables = list(map(build_case_tables, cases))
        totals = [CaseTotals(tables.payoffs, self.bankroll) for tables in case_tables]

        def add_chunk_result(chunk_result: ChunkResult) -> None:
            totals[chunk_result.case].add_rounds(chunk_result)
            if sessions:
                totals[chunk_result.case].add_sessions(chunk_result)
            self.completed_rounds += int(chunk_result.round_counts.sum())
            if self.progress:
                self.progress(self.completed_rounds, self.total_rounds)

        # Cases are interleaved, so that all of them have results if the run is stopped.
        chunks = (
            Chunk(case, tables, seed, number, *size)
            for number, size in enumerate(_generate_chunk_sizes(rounds, sessions))
            for case, tables in enumerate(case_tables)
        )
        self.stopped = run_chunks(
            play_chunk, chunks, add_chunk_result, jobs=self.jobs, cluster=self.cluster, threads=True
        )
        return totals


def _generate_chunk_sizes(rounds: int, sessions: int | None) -> Iterator[tuple[int, int]]:
    """The sessions in each chunk, and their rounds. These never depend on the workers."""
    if sessions is None:
        return ((1, min(CHUNK_ROUNDS, remaining)) for remaining in range(rounds, 0, -CHUNK_ROUNDS))
    chunk_sessions = min(max(1, CHUNK_ROUNDS // rounds), CHUNK_SESSIONS)
    return (
        (min(chunk_sessions, remaining), rounds)
        for remaining in range(sessions, 0, -chunk_sessions)
    )
