"""What anybody may read. `key` is a tournament's id, its number, `current` or `featured`."""

import time
from collections.abc import Iterator

from msgspec import Raw, Struct
from msgspec.structs import asdict

from dealer.errors import Refusal
from dealer.game.money import Chips
from dealer.game.rules import Rules
from dealer.odds.scorecard import Mark, MistakeGroup
from dealer.storage.records import TableRound, TournamentState
from dealer.storage.round_codec import parse_round
from dealer.tournament.chip_history import ChipSeries, LeaderChart, sample_rounds
from dealer.tournament.classic import ClassicGame, ClassicPlayer, describe_game, describe_player
from dealer.tournament.export import generate_export, seal_export
from dealer.tournament.formats.multi_match import MultiMatchTournament
from dealer.tournament.formats.table import TableTournament
from dealer.tournament.service.core import ServiceCore
from dealer.tournament.snapshots import (
    MatchCounts,
    TableDetail,
    TableState,
    TournamentDetail,
    TournamentSummary,
    describe_table,
    describe_table_in_detail,
    summarize_tournament,
)
from dealer.tournament.standings import Standing, Standings
from dealer.tournament.tournament import Tournament

GRADING_TIMEOUT = 20
MAX_MISTAKE_GROUPS = 10


class TournamentList(Struct, frozen=True):
    """Newest first, without practice tables. The home page shows the `featured` one."""

    tournaments: list[TournamentSummary]
    current: str
    featured: str


class RoundPage(Struct, frozen=True):
    rounds: list[Raw]
    next_offset: int | None


class HistoryPoint(Struct, frozen=True):
    """`skill` is null where grading has not got this far."""

    round: int
    chips: Chips
    skill: float | None


class PlayerReport(Struct, frozen=True, rename="camel"):
    """`history` is an even sample of rounds. Both lists of mistakes are costliest first.

    `state` is the tournament's, and the fields after it are as in the standings.
    """

    standing: Standing
    graded: bool
    decisions: int
    history: list[HistoryPoint]
    mistakes: list[Mark]
    habits: list[MistakeGroup]
    state: TournamentState
    ended_early: bool = False
    too_close_to_call: bool = False
    winner: str | None = None
    scored_round: int | None = None


class Frame(Struct, frozen=True, rename="camel"):
    """A `state` event has every standing and table, a `change` event only those that changed.

    `leaders` is null where their chart has not changed, and in the stream of one table.
    `endedEarly`, `tooCloseToCall`, `winner` and `scoredRound` are as in the standings, and the
    stream of one table has only the first. `gradedShare` is the progress of grading, from 0 to 1.
    """

    tournament: TournamentSummary
    advice: bool
    graded: bool
    standings: list[Standing]
    tables: list[TableState]
    leaders: list[ChipSeries] | None = None
    ended_early: bool = False
    too_close_to_call: bool = False
    winner: str | None = None
    scored_round: int | None = None
    absent: list[str] = []
    match_counts: MatchCounts | None = None
    graded_share: float | None = None
    teams_only: bool = False


def describe_tournament(core: ServiceCore, tournament: Tournament) -> TournamentDetail:
    return TournamentDetail(
        **asdict(summarize_tournament(tournament.record)),
        advice=core.is_advice_enabled(),
        tables=[describe_table(match) for match in tournament.list_shown_matches()],
        absent=_list_absent(tournament),
        match_counts=_count_matches(tournament),
    )


def _list_absent(tournament: Tournament) -> list[str]:
    if tournament.record.state == "finished":
        return []
    now = time.monotonic()
    return [e.name for e in tournament.roster if not (e.house or e.session.is_connected(now))]


def _count_rounds_by_table(
    tournament: Tournament, table: int | None, player: str
) -> dict[int, int]:
    """Return how many rounds the table has finished, or the player has lasted at each of theirs."""
    if table and not player:
        return {table: tournament.get_match(table).game.finished_round_count}
    entrant, counts = tournament.roster.find_by_name(player), {}
    for record in tournament.list_entrant_matches(entrant):
        for index, seat in enumerate(record.seats):
            if (
                seat.entrant == entrant.id
                and not seat.substitute
                and table in (None, record.number)
            ):
                seats = record.results or tournament.get_match(record.number).game.seats
                counts[record.number] = seats[index].rounds
    return counts


def _count_matches(tournament: Tournament) -> MatchCounts | None:
    if not isinstance(tournament, MultiMatchTournament):
        return None
    finished, scheduled = tournament.history.match_count, tournament.count_scheduled_matches()
    return MatchCounts(finished, len(tournament.matches), scheduled)


class SpectatorService:
    def __init__(self, core: ServiceCore) -> None:
        self._core = core
        self._lock = core.lock
        self._find = core.catalog.find

    def list_tournaments(self, limit: int, before: int | None) -> TournamentList:
        with self._lock:
            records = self._core.journal.list_tournaments(limit, before)
            summaries = [*map(summarize_tournament, records)]
            return TournamentList(summaries, self._find("current").id, self._find("featured").id)

    def get_summary(self, key: str) -> TournamentSummary:
        with self._lock:
            return summarize_tournament(self._find(key).record)

    def get_detail(self, key: str) -> TournamentDetail:
        with self._lock:
            return describe_tournament(self._core, self._find(key))

    def needs_host_token(self) -> bool:
        """Whether the classic `/start` needs the host token for the current tournament."""
        with self._lock:
            return self._core.is_protected(self._find("current"))

    def get_table(self, key: str, table: int) -> TableDetail:
        with self._lock:
            return describe_table_in_detail(self._find(key).get_match(table))

    def count_tables(self, key: str) -> int:
        with self._lock:
            return len(self._find(key).matches)

    def count_rounds(self, key: str, table: int) -> int:
        with self._lock:
            return self._find(key).get_match(table).game.finished_round_count

    def get_player_name(self, key: str, name: str) -> str:
        """Return the name as the player wrote it, given any spelling that counts as the same."""
        with self._lock:
            return self._find(key).roster.find_by_name(name).name

    def get_standings(self, key: str) -> Standings:
        with self._lock:
            return self._find(key).get_standings()

    def get_advice_rules(self) -> Rules:
        """Return the current tournament's rules. Raises the Refusal `advice_off`."""
        with self._lock:
            if not self._core.is_advice_enabled():
                raise Refusal("advice_off", "advice is off while a tournament runs: ask after it")
            return self._find("current").settings.rules

    def list_rounds(
        self, key: str, offset: int, limit: int, table: int | None, player: str
    ) -> RoundPage:
        """Return finished rounds: all of them, one table's, or those that one player lasted."""
        with self._lock:
            tournament = self._find(key)
            if not (player or table):
                rows = tournament.journal.list_rounds(tournament.number, offset, limit)
                end = rows[-1].sequence if rows else tournament.cursor.sequence
                has_more = end < tournament.cursor.sequence
                return RoundPage([Raw(row.json) for row in rows], end if has_more else None)
            rows, position, end = [], 0, offset + limit
            for number, count in _count_rounds_by_table(tournament, table, player).items():
                if numbers := range(max(offset - position, 0) + 1, min(end - position, count) + 1):
                    rows += tournament.journal.list_match_rounds(tournament.number, number, numbers)
                position += count
            return RoundPage([Raw(row.json) for row in rows], end if end < position else None)

    def get_round(self, key: str, table: int, number: int) -> tuple[Rules, TableRound]:
        """Raises the Refusal `unknown_table` or `unknown_round`."""
        with self._lock:
            tournament = self._find(key)
            if not 1 <= number <= tournament.get_match(table).game.finished_round_count:
                raise Refusal("unknown_round", f"table {table} has not finished a round {number}")
            (row,) = tournament.journal.list_match_rounds(tournament.number, table, [number])
            return tournament.settings.rules, parse_round(row.json)

    def get_player_report(self, key: str, name: str) -> PlayerReport:
        with self._lock:
            tournament = self._find(key)
            entrant = tournament.roster.find_by_name(name)
            detail = self._core.grading.load_grades(tournament, entrant.id)
            standings, card = tournament.get_standings(), detail.scorecard
            standing = next(row for row in standings.standings if row.name == entrant.name)
            numbers = sample_rounds(standing.rounds) if standing.table else ()
            chips = tournament.read_chips(standing.table, numbers)
            history = [HistoryPoint(0, tournament.settings.chips, 0)] + [
                HistoryPoint(number, by_name[entrant.name], detail.skill_by_round.get(number))
                for number, by_name in chips.items()
                if entrant.name in by_name
            ]
            groups = card.mistake_groups[:MAX_MISTAKE_GROUPS]
            return PlayerReport(
                standing,
                standings.graded,
                card.decisions,
                history,
                card.costliest,
                groups,
                tournament.record.state,
                standings.ended_early,
                standings.too_close_to_call,
                standings.winner,
                standings.scored_round,
            )

    def open_export(self, key: str, timeout: float = GRADING_TIMEOUT) -> Iterator[bytes]:
        """Wait up to `timeout` for grading and the record's hash, and return the export's pages.

        Raises:
            Refusal: `not_finished`, or `not_graded` if skill decides the order.
        """
        with self._lock:
            tournament = self._find(key)
            if tournament.record.state != "finished":
                reason = f"the export holds the seed, so wait until {tournament} ends"
                raise Refusal("not_finished", reason)
            tournament.grades_changed.wait_for(lambda: tournament.record.export_sha256, timeout)
            is_ready = tournament.is_graded or tournament.journal.find_seal(tournament.number)
            if not is_ready and tournament.settings.rank_by == "skill":
                share = int(100 * tournament.graded_share)
                raise Refusal("not_graded", f"skill decides, and grading is at {share}%: ask again")
            seal = seal_export(tournament)
        return self._lock_each_page(generate_export(tournament.journal, tournament.number, seal))

    def _lock_each_page(self, pages: Iterator[bytes]) -> Iterator[bytes]:
        while True:
            with self._lock:
                page = next(pages, None)
            if page is None:
                return
            yield page

    def build_frame(
        self, key: str, table: int | None, chart: LeaderChart, previous_version: object
    ) -> tuple[Frame | None, object]:
        """Return a stream's frame and its version. The frame is None if that has not changed."""
        with self._lock:
            tournament, advice = self._find(key), self._core.is_advice_enabled()
            absent = [] if table else _list_absent(tournament)
            identity = id(tournament), tournament.id, advice
            version: object = identity, tournament.version, tournament.grades.cursor, absent
            if table:
                match, now = tournament.get_match(table), time.monotonic()
                clock = match.is_open(now), int(match.get_time_left(now) or 0)
                version = (
                    identity,
                    tournament.record.state,
                    match.version,
                    tournament.is_graded,
                    clock,
                )
            if version == previous_version:
                return None, version
            summary = summarize_tournament(tournament.record)
            if table:
                detail = describe_table_in_detail(match)
                standings = Standings([], tournament.is_graded, tournament.record.ended_early)
                return Frame(summary, advice, tables=[detail], **asdict(standings)), version
            standings, counts = tournament.get_standings(), _count_matches(tournament)
            frame = Frame(
                summary,
                advice,
                tables=[describe_table(each) for each in tournament.list_shown_matches()],
                leaders=[] if counts else chart.build_series(tournament, standings.standings),
                absent=absent,
                match_counts=counts,
                graded_share=round(tournament.graded_share, 3),
                teams_only=self._core.is_teams_only(tournament),
                **asdict(standings),
            )
            return frame, version

    def list_classic_players(self) -> list[ClassicPlayer]:
        with self._lock:
            tournament = self._find("current")
            is_table = tournament.settings.format == "table"
            entrants = tournament.roster.by_id.values() if is_table else ()
            return [describe_player(tournament.get_seat(each).game_seat) for each in entrants]

    def list_classic_games(self) -> list[ClassicGame]:
        with self._lock:
            return [describe_game(match) for match in self._find("current").list_shown_matches()]

    def find_classic_game(self, id: str) -> ClassicGame | None:
        with self._lock:
            tournament = self._core.catalog.find_owner(id := id.lower())
            if not isinstance(tournament, TableTournament):
                return None
            if entrant := tournament.roster.by_game_id.get(id):
                return describe_game(tournament.get_seat(entrant).match, id)
            match = tournament.find_table_by_id(id)
            return describe_game(match) if match else None
