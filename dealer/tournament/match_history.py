"""Each entrant's finished matches in a league or a ladder, and the results that they give."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable

from dealer.storage.records import EntrantRecord, MatchRecord, SeatResult
from dealer.storage.settings import TournamentSettings
from dealer.tournament.match_scoring import MatchTotals, compute_win_shares
from dealer.tournament.standings import EntrantResult

LADDER_WINDOW = 200
"""A ladder counts each entrant's last matches, up to this many."""


class MatchHistory:
    """Pure bookkeeping, shared by the server and the audit."""

    def __init__(self, settings: TournamentSettings) -> None:
        self._window_size = LADDER_WINDOW if settings.format == "ladder" else None
        self.totals: defaultdict[int, MatchTotals] = defaultdict(MatchTotals)
        self.windows: defaultdict[int, list[tuple[int, SeatResult | None, float]]] = defaultdict(
            list
        )
        """In a ladder, by entrant id: each counted match's number, result and win share."""
        self._reference_counts: Counter[int] = Counter()
        self.expired: list[int] = []
        """Ladder matches that no longer count for any entrant. The caller empties the list."""
        self.match_count = 0
        self._table_size = settings.seats

    def add_match(self, record: MatchRecord) -> None:
        assert record.results is not None
        self.match_count += 1
        self._table_size = len(record.seats)
        shares = compute_win_shares(record.results)
        seats = zip(record.seats, record.results, shares, strict=True)
        entries = [
            (s.entrant, None if s.substitute else r, share) for s, r, share in seats if s.entrant
        ]
        if self._window_size:
            self._reference_counts[record.number] = len(entries)
        for entrant_id, result, share in entries:
            self.totals[entrant_id].add_match(result, share)
            if self._window_size:
                window = self.windows[entrant_id]
                bisect.insort(window, (record.number, result, share), key=lambda entry: entry[0])
                if len(window) > self._window_size:
                    self._expire_oldest(entrant_id)

    def _expire_oldest(self, entrant_id: int) -> None:
        number, result, share = self.windows[entrant_id].pop(0)
        self.totals[entrant_id].add_match(result, share, sign=-1)
        self._reference_counts[number] -= 1
        if not self._reference_counts[number]:
            del self._reference_counts[number]
            self.expired.append(number)

    def collect_results(
        self, entrants: Iterable[EntrantRecord], is_finished: bool
    ) -> list[EntrantResult]:
        results = []
        for entrant in entrants:
            totals = self.totals[entrant.id]
            results.append(
                EntrantResult(
                    entrant_id=entrant.id,
                    name=entrant.name,
                    tenths=round(totals.tenths / max(1, totals.count)),
                    rounds=totals.rounds,
                    exit_reason="removed" if entrant.removed else None,
                    is_finished=is_finished,
                    table=0,
                    table_size=self._table_size,
                    matches=totals,
                )
            )
        return results
