"""A client's presence: its long polls, its pending turns and its capacity for matches."""

import math
import threading
from collections import deque
from typing import Any

from dealer.storage.records import Problem

MAX_PROBLEMS = 20
CONNECTED_SECONDS = 10
MAX_RESPONSE_TIMES = 100


class Session[MatchT = Any, SeatT = Any]:
    """A team has one session for all its tournaments, and so do house bots of one kind."""

    def __init__(self, lock: threading.RLock) -> None:
        self.condition = threading.Condition(lock)
        self.poll_count = 0
        self.is_closed = False
        """The server is stopping, so no request waits any more."""
        self.pending: dict[MatchT, SeatT] = {}
        """The matches in which this client is to move, oldest turn first."""
        self.problems: deque[Problem] = deque(maxlen=MAX_PROBLEMS)
        """Refused requests, and clocks missed in leagues and ladders."""
        self.response_times: deque[float] = deque(maxlen=MAX_RESPONSE_TIMES)
        """The seconds that its latest moves took, as the clock counts them."""
        self.last_seen_at = -math.inf
        self.available_until = -math.inf
        """Until when new matches may start for it. Only `/v1/turns` extends this."""
        self.concurrency = 1
        self.match_count = 0
        """Its league and ladder matches in play, except those that are paused."""

    def notify(self) -> None:
        if self.poll_count:
            self.condition.notify_all()

    def close(self) -> None:
        self.is_closed = True
        self.notify()

    def is_connected(self, now: float) -> bool:
        return self.poll_count > 0 or now - self.last_seen_at < CONNECTED_SECONDS
