"""Who wins a match, and an entrant's totals over many matches."""

import math
from collections.abc import Sequence

from msgspec import Struct

from dealer.game.money import TENTHS_PER_CHIP
from dealer.game.table import Table
from dealer.storage.records import SeatResult

Z_95 = 1.96
PRIOR_MATCHES = 4
"""Agresti and Coull's two wins and two losses, which keep a margin honest near 0 and 1."""


def collect_seat_results(game: Table) -> tuple[SeatResult, ...]:
    stack = game.limits.chips * TENTHS_PER_CHIP
    return tuple(
        SeatResult(seat.tenths - seat.rebuys * stack, seat.rounds, seat.out, seat.rebuys)
        for seat in game.seats
    )


def is_disqualified(result: SeatResult) -> bool:
    return result.exit_reason in ("idle", "removed")


def compute_win_shares(results: Sequence[SeatResult]) -> list[float]:
    """The most chips win, and equals split the win. A disqualified player cannot win."""
    best = max((result.tenths for result in results if not is_disqualified(result)), default=None)
    winners = [result.tenths == best and not is_disqualified(result) for result in results]
    return [is_winner and 1 / sum(winners) for is_winner in winners]


class MatchTotals(Struct, gc=False):
    """Sums over an entrant's matches. A forfeit or a disqualification is a loss with no chips."""

    count: int = 0
    forfeits: int = 0
    rounds: int = 0
    rebuys: int = 0
    win_units: int = 0
    """Wins in 420ths, which any split among up to seven seats divides, so that sums are exact."""
    win_unit_squares: int = 0
    tenths: int = 0
    tenths_squares: int = 0

    def add_match(self, result: SeatResult | None, win_share: float, sign: int = 1) -> None:
        """`result` is None for a forfeit. A `sign` of -1 takes the match out again."""
        self.count += sign
        if result is None:
            self.forfeits += sign
            return
        units, tenths = round(win_share * 420), 0 if is_disqualified(result) else result.tenths
        self.rounds += sign * result.rounds
        self.rebuys += sign * result.rebuys
        self.win_units += sign * units
        self.win_unit_squares += sign * units**2
        self.tenths += sign * tenths
        self.tenths_squares += sign * tenths**2

    @property
    def wins(self) -> float:
        return self.win_units / 420

    @property
    def win_share(self) -> float:
        return self.wins / self.count if self.count else 0

    @property
    def win_share_margin(self) -> float | None:
        """Half the width of a 95% interval, or None before the first match."""
        if not self.count:
            return None
        count = self.count + PRIOR_MATCHES
        mean = (self.wins + PRIOR_MATCHES / 2) / count
        mean_square = (self.win_unit_squares / 420**2 + PRIOR_MATCHES / 2) / count
        return Z_95 * math.sqrt((mean_square - mean**2) / count)

    @property
    def mean_chips(self) -> float:
        return self.tenths / TENTHS_PER_CHIP / self.count if self.count else 0

    @property
    def mean_chips_margin(self) -> float | None:
        """Half the width of a 95% interval, or None under three matches."""
        if self.count < 3:
            return None
        variance = (self.tenths_squares - self.tenths**2 / self.count) / (self.count - 1)
        return Z_95 * math.sqrt(max(variance, 0) / self.count) / TENTHS_PER_CHIP
