"""Checking the matches of a league's or a ladder's export: their pairings and their results."""

from msgspec.structs import replace

from dealer.errors import DealerError
from dealer.storage.records import EntrantRecord, MatchRecord
from dealer.tournament.export import Header, MatchLine
from dealer.tournament.match_history import MatchHistory
from dealer.tournament.match_replay import MatchReplay, check_equal
from dealer.tournament.match_scoring import collect_seat_results
from dealer.tournament.schedule import LeagueSchedule
from dealer.tournament.standings import EntrantResult


class LeagueAudit:
    """Takes the matches in order, one at a time. Each method raises DealerError at a difference."""

    def __init__(self, header: Header, seed: str) -> None:
        self._entrants = header.entrants
        self._names = {entrant.id: entrant.name for entrant in header.entrants}
        self._settings = settings = header.tournament.settings
        self._seed = seed
        self._history = MatchHistory(settings)
        self._schedule = None
        if settings.format == "league":
            if list(self._names) != sorted(self._names):
                raise DealerError("the entrants are not in joining order")
            count = max(1, len(self._entrants))
            self._schedule = LeagueSchedule(seed, count, settings.seats, settings.matches)
        self._replay: MatchReplay | None = None
        self._last_number = 0

    @property
    def is_incomplete(self) -> bool:
        return bool(self._schedule and self._history.match_count < self._schedule.match_count)

    def begin_match(self, line: MatchLine) -> MatchReplay:
        self._finish_match()
        if line.table <= self._last_number:
            raise DealerError(f"match {line.table} is out of order")
        self._last_number = line.table
        self._check_seats(line)
        record = MatchRecord("", line.table, line.seats)
        self._replay = MatchReplay(self._settings, self._seed, record)
        return self._replay

    def is_sampled(self, number: int) -> bool:
        """Whether the standings' grades cover this match."""
        return bool(self._schedule and self._schedule.is_sampled(number, self._settings.rank_by))

    def collect_results(self) -> list[EntrantResult]:
        self._finish_match()
        records = [
            EntrantRecord(id=each.id, name=each.name, token_hash="", removed=each.removed)
            for each in self._entrants
        ]
        return self._history.collect_results(records, is_finished=True)

    def _check_seats(self, line: MatchLine) -> None:
        ids = [seat.entrant for seat in line.seats]
        if schedule := self._schedule:
            if line.table > schedule.match_count or not self._entrants:
                raise DealerError(f"the schedule has no match {line.table}")
            indexes = schedule.get_seats(line.table)
            expected = [0 if index is None else self._entrants[index].id for index in indexes]
            check_equal({"pairing": ids}, {"pairing": expected})
        elif len(ids) != self._settings.seats or not set(ids) <= {0, *self._names}:
            raise DealerError(f"match {line.table} does not seat a full table of entrants")
        has_own_names = all(
            seat.substitute or seat.name == self._names.get(seat.entrant) for seat in line.seats
        )
        if not has_own_names or len({seat.name for seat in line.seats}) < len(ids):
            raise DealerError(f"the names in match {line.table} are not those of its entrants")

    def _finish_match(self) -> None:
        replay, self._replay = self._replay, None
        if replay and not replay.is_void and replay.game.phase == "over":
            results = collect_seat_results(replay.game)
            self._history.add_match(replace(replay.record, results=results))
