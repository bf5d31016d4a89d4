from collections import Counter
from itertools import combinations

import pytest

from dealer.storage.records import SeatResult
from dealer.tournament.match_scoring import MatchTotals, compute_win_shares
from dealer.tournament.schedule import LeagueSchedule


def list_all_seats(schedule):
    return [schedule.get_seats(number) for number in range(1, schedule.match_count + 1)]


@pytest.mark.parametrize(
    ("entrant_count", "seats", "matches_each"),
    [(30, 4, 500), (8, 4, 2000), (5, 4, 7), (3, 4, 10), (1, 4, 3), (31, 7, 101), (200, 2, 50)],
)
def test_entrants_get_equal_matches_seats_and_opponents(entrant_count, seats, matches_each):
    schedule = LeagueSchedule("seed", entrant_count, seats, matches_each)
    tables, size = list_all_seats(schedule), min(seats, entrant_count)
    assert {len(table) for table in tables} == {size}
    assert all(len(set(table)) == size for table in tables[:-1])
    for entrant in range(entrant_count):
        own = [number for number, table in enumerate(tables, 1) if entrant in table]
        assert schedule.list_matches(entrant) == own and len(own) == matches_each
        seat_counts = Counter(tables[number - 1].index(entrant) for number in own)
        assert max(seat_counts.values()) <= matches_each // size + matches_each % size
    meetings = Counter(frozenset(pair) for table in tables for pair in combinations(table, 2))
    counts = [meetings[frozenset(pair)] for pair in combinations(range(entrant_count), 2)] or [0]
    assert max(counts) - min(counts) <= 4 + matches_each % size


def test_pairings_depend_on_the_seed_alone():
    first, again, other = (list_all_seats(LeagueSchedule(seed, 9, 4, 8)) for seed in "aab")
    assert first == again != other


def test_equals_split_a_win_and_an_idle_leader_cannot_win():
    results = [
        SeatResult(900, 5, "idle"),
        *[SeatResult(500, 30, None)] * 2,
        SeatResult(0, 9, "broke"),
    ]
    assert compute_win_shares(results) == [0, 0.5, 0.5, 0]
    assert compute_win_shares(results[:1]) == [0]


def test_totals_count_a_forfeit_as_a_loss_and_can_drop_a_match():
    totals = MatchTotals()
    totals.add_match(SeatResult(12000, 30, None), 1)
    totals.add_match(None, 0)
    assert (totals.win_share, totals.mean_chips, totals.forfeits) == (0.5, 600, 1)
    totals.add_match(SeatResult(12000, 30, None), 1, sign=-1)
    assert totals == MatchTotals(count=1, forfeits=1)
