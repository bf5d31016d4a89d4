"""Checking an export: the seed, every card and payout by replay, the grades and the ranking."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from dealer.errors import DealerError
from dealer.game.money import Chips
from dealer.game.shuffle import compute_commitment
from dealer.odds.par import Estimate
from dealer.storage.grade_store import Score
from dealer.storage.records import MatchRecord, SeatRecord, TableRound
from dealer.storage.settings import TournamentSettings
from dealer.tournament.export import FORMAT, ExportLine, Footer, Header, MatchLine, VoidRound
from dealer.tournament.league_audit import LeagueAudit
from dealer.tournament.match_replay import MatchReplay, check_equal
from dealer.tournament.ranking import collect_table_results, rank_entrants
from dealer.tournament.regrading import GRADED_FIELDS, Regrader, absorb_rounding
from dealer.tournament.standings import EntrantResult, RankingState, Standings

_parse_line = msgspec.json.Decoder(ExportLine).decode
_FORMAT_2_FIELDS = {"score": None, "score_margin": None, "rank_range": None}

GradeCheck = Literal["regraded", "skipped", "incomplete"]


class AuditReport(Struct, frozen=True, rename="camel"):
    """`grades` is `incomplete` if the record was made before grading had finished."""

    tournament: str
    commitment: str
    players: int
    rounds: int
    cards: int
    grades: GradeCheck
    settings: TournamentSettings
    ended_early: bool
    legacy_order: bool
    too_close_to_call: bool
    winner: str | None
    sha256: str = ""


class _FormatProbe(Struct):
    format: int = FORMAT


class Audit:
    """Takes an export's lines in order. Each method raises DealerError at a difference."""

    def __init__(self, header: Header, published: str | None, regrade: bool) -> None:
        self._header, summary = header, header.tournament
        if summary.seed is None or compute_commitment(summary.seed) != summary.commitment:
            raise DealerError("the seed does not match the commitment")
        _check_published("the commitment", summary.commitment, published)
        self._settings = settings = summary.settings
        names = [name for table in header.tables for name in table]
        self._league = None if settings.format == "table" else LeagueAudit(header, summary.seed)
        if self._league and not names:
            names = [each.name for each in header.entrants]
        if header.format > 1 and sorted(names) != sorted(each.name for each in header.entrants):
            raise DealerError("the tables do not seat each entrant once")
        self._entrant_ids = {name: id for id, name in enumerate(names, 1)}
        if header.format > 1:
            self._entrant_ids = {each.name: each.id for each in header.entrants}
            if len({*self._entrant_ids.values()}) != len(names):
                raise DealerError("the entrants' ids and names are not unique")
        self._matches: dict[int, MatchReplay] = {}
        for number, table in enumerate(header.tables, 1):
            seats = tuple(SeatRecord(self._entrant_ids[name], name) for name in table)
            self._matches[number] = MatchReplay(
                settings, summary.seed, MatchRecord("", number, seats)
            )
        self._regrader = Regrader(settings, exact_edge=header.format == 1) if regrade else None
        self._card_count = 0
        self.round_count = 0

    def close(self) -> None:
        if self._regrader:
            self._regrader.close()

    def check_match(self, line: MatchLine) -> None:
        if not self._league:
            raise DealerError("a tournament of one sitting has no match lines")
        self._matches = {line.table: self._league.begin_match(line)}

    def check_round(self, record: TableRound) -> None:
        match = self._get_match(record.table)
        match.check_round(record)
        self.round_count += 1
        self._card_count += len(record.cards)
        if self._regrader and (not self._league or self._league.is_sampled(record.table)):
            self._regrader.submit_round(match.record.seats, record)

    def check_void(self, record: VoidRound) -> None:
        self._get_match(record.table).check_void(record.steps)

    def check_standings(self, footer: Footer) -> AuditReport:
        header, settings = self._header, self._settings
        if settings.rank_by == "skill" and not footer.graded:
            raise DealerError("skill decides the order, but the standings are not graded")
        results = self._collect_results()
        state = RankingState(
            is_finished=True,
            is_graded=footer.graded,
            ended_early=self._has_ended_early(results),
            has_legacy_order=header.legacy_order or header.format == 1,
        )
        grades: GradeCheck = "skipped" if footer.graded else "incomplete"
        estimates = None
        if self._regrader and footer.graded:
            grades, scores = "regraded", self._regrader.compute_scores()
        else:
            scores = self._get_stated_scores(footer) if footer.graded or header.format == 1 else {}
            if settings.rank_by == "skill" and not state.has_legacy_order:
                estimates = self._get_stated_estimates(footer)
        replayed = rank_entrants(
            results, scores, settings, state, read_chips=self._read_chips, estimates=estimates
        )
        self._compare_standings(footer, replayed)
        return AuditReport(
            header.tournament.id,
            header.tournament.commitment,
            len(results),
            self.round_count,
            self._card_count,
            grades,
            settings,
            state.ended_early,
            state.has_legacy_order,
            replayed.too_close_to_call,
            replayed.winner,
        )

    def _get_match(self, number: int) -> MatchReplay:
        if number not in self._matches:
            raise DealerError(f"there is no table {number}")
        return self._matches[number]

    def _collect_results(self) -> list[EntrantResult]:
        if self._league:
            return self._league.collect_results()
        results = []
        for match in self._matches.values():
            match.game.close()
            results += collect_table_results(match.record, match.game)
        return results

    def _has_ended_early(self, results: list[EntrantResult]) -> bool:
        """A practice table is complete once its player is out, and then takes the record's word."""
        summary = self._header.tournament
        if self._league:
            return self._league.is_incomplete
        if summary.practice:
            return summary.ended_early
        return any(not each.exit_reason and each.rounds < self._settings.rounds for each in results)

    def _read_chips(self, result: EntrantResult, round_number: int) -> Chips:
        return self._matches[result.table].get_net_chips(result.name, round_number)

    def _get_stated_scores(self, footer: Footer) -> dict[int, Score]:
        return {
            self._entrant_ids.get(row.name, 0): msgspec.convert(row, Score, from_attributes=True)
            for row in footer.standings
        }

    def _get_stated_estimates(self, footer: Footer) -> dict[int, Estimate]:
        return {
            self._entrant_ids.get(row.name, 0): Estimate(row.score, row.score_margin)
            for row in footer.standings
            if row.score is not None
        }

    def _compare_standings(self, footer: Footer, replayed: Standings) -> None:
        fields: tuple[str, ...] = GRADED_FIELDS
        if self._settings.rank_by == "skill":
            fields += ("score", "score_margin")
        stated_rows = {row.name: row for row in footer.standings}
        rows = [
            absorb_rounding(row, stated_rows.get(row.name, row), fields)
            for row in replayed.standings
        ]
        if self._header.format == 1:
            rows = [replace(row, **_FORMAT_2_FIELDS) for row in rows]
            check_equal(footer, Footer(rows, footer.graded))
        else:
            check_equal(footer, Footer(**asdict(replace(replayed, standings=rows))))
            check_equal(
                {"endedEarly": self._header.tournament.ended_early},
                {"endedEarly": replayed.ended_early},
            )


def verify_export(
    lines: Iterable[str],
    published: str | None = None,
    *,
    sha256: str | None = None,
    regrade: bool = True,
    on_round: Callable[[int], object] = lambda _: None,
) -> AuditReport:
    """Check that a record is what its seed deals, and that its standings follow from it.

    Args:
        published: The commitment that the record must have.
        sha256: The hash that the record must have. Line endings and blank lines do not count.
        regrade: If false, the figures that come from grading are taken as stated.
        on_round: Called with the number of rounds checked so far.

    Raises:
        DealerError: It names the first difference.
    """
    audit, report, digest = None, None, hashlib.sha256()
    with ExitStack() as stack:
        for number, text in enumerate(lines, 1):
            if not (text := text.strip()):
                continue
            digest.update(f"{text}\n".encode())
            try:
                if audit is None and msgspec.json.decode(text, type=_FormatProbe).format > FORMAT:
                    raise DealerError("this export has a newer format: upgrade dealer")
                match _parse_line(text), audit, report:
                    case Header() as header, None, None:
                        audit = stack.enter_context(closing(Audit(header, published, regrade)))
                    case MatchLine() as line, Audit(), None:
                        audit.check_match(line)
                    case TableRound() as record, Audit(), None:
                        audit.check_round(record)
                        on_round(audit.round_count)
                    case VoidRound() as void, Audit(), None:
                        audit.check_void(void)
                    case Footer() as footer, Audit(), None:
                        report = audit.check_standings(footer)
                    case _:
                        raise DealerError("an export has a tournament, then rounds, then standings")
            except msgspec.DecodeError as error:
                raise DealerError(f"line {number} is not a line of an export: {error}") from None
            except DealerError as error:
                raise DealerError(f"line {number}: {error}") from None
    if report is None:
        raise DealerError("the export is cut short: it ends before its standings")
    _check_published("the record's SHA-256", digest.hexdigest(), sha256)
    return replace(report, sha256=digest.hexdigest())


def _check_published(label: str, actual: str, published: str | None) -> None:
    if published is not None and published.strip().lower() != actual:
        raise DealerError(f"{label} is {actual}, not the one that you gave")
