"""What a study found. Money is in units: a flat wager, or 1 on a counter's ramp."""

from msgspec import Struct

from dealer.game.rules import Rules
from dealer.odds.counting import HI_LO, CountingSystem, parse_system

DEFAULT_BANKROLL = 100


class CountResult(Struct, frozen=True):
    """The rounds dealt at one count. A system's first and last counts take in all beyond them."""

    true_count: int
    """The running count, if the system is unbalanced."""
    rounds: int
    wager: int
    edge: float
    """Where the ramp sits out, that of a wager of one unit."""
    stderr: float | None


class Histogram(Struct, frozen=True):
    start: float
    width: float
    counts: tuple[int, ...]


class Sessions(Struct, frozen=True):
    """How sessions end, when each starts on a fresh shoe and is played to its last round."""

    count: int
    rounds: int
    mean: float
    deviation: float | None
    ahead: float
    """The share of sessions that end with a profit."""
    worst: float
    percentiles: dict[int, float]
    best: float
    bankroll: float
    risk_of_ruin: float
    """The share of sessions that are at some point down by the whole bankroll."""
    histogram: Histogram


class Result(Struct, frozen=True, kw_only=True):
    """One strategy under one set of rules. A single round has no deviation or standard error."""

    strategy: str
    rounds: int
    edge: float
    """Profit as a fraction of initial wagers."""
    stderr: float | None
    edge_on_staked: float
    """Profit as a fraction of all money staked, with doubles, splits and insurance."""
    stderr_on_staked: float | None
    deviation: float | None
    """Of one round's profit."""
    average_wager: float
    """Over the rounds played, as are the three rates."""
    win_rate: float
    push_rate: float
    loss_rate: float
    decks: int
    penetration: float
    seed: str
    rules: Rules
    by_count: tuple[CountResult, ...]
    sessions: Sessions | None
    rules_name: str
    count: str | None
    """None for a player who does not count, as are the next four."""
    indices: str | None
    ramp: str | None
    betting_correlation: float | None
    ramp_name: str | None
    """`default`, `optimal`, or the ramp that was given."""
    played_rate: float
    """The share of rounds that are not sat out."""
    win_per_100: float
    """Profit in 100 rounds, played or not."""
    stderr_per_100: float | None
    n0: float | None
    """Rounds until profit equals its deviation. None without a profit, as are the next two."""
    score: float | None
    kelly_bankroll: float | None
    """The bankroll for which these wagers are Kelly's."""
    lifetime_ruin: float | None
    """The chance of ever losing the study's bankroll, if it has one."""

    @property
    def system(self) -> CountingSystem:
        """The system of `by_count`."""
        return parse_system(self.count) if self.count else HI_LO
