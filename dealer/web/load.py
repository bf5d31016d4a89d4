"""Measuring the server's load, and logging a summary of what it sheds or refuses."""

import logging
import threading
import time
from collections import Counter, deque

from msgspec import Struct

log = logging.getLogger(__name__)

SAMPLE_SECONDS = 0.25
WINDOW_SAMPLES = 20
LOG_SECONDS = 10


class Load(Struct, frozen=True, rename="camel"):
    """`cpu` is the share of one core. It, the rate and `lagMs` cover the last five seconds.

    `lagMs` is the longest time by which a timer was late.
    """

    cpu: float
    requests_per_second: float
    lag_ms: float
    connections: int
    connection_limit: int | None
    queued_requests: int
    streams: int


class _Sample(Struct, frozen=True):
    at: float
    cpu_seconds: float
    request_count: int
    lag: float


class LoadMeter:
    """The HTTP server keeps the public counters up to date. Under another one they stay 0."""

    def __init__(self) -> None:
        self.request_count = 0
        self.connection_count = 0
        self.connection_limit: int | None = None
        self.queued_count = 0
        self.shed: Counter[str] = Counter()
        """Connections closed and requests refused since the launch, by cause."""
        self._logged: Counter[str] = Counter()
        self._samples = deque([self._take_sample(0)], maxlen=WINDOW_SAMPLES)
        self._stopped = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def close(self) -> None:
        self._stopped.set()
        self._log_summary()

    def get_load(self, stream_count: int) -> Load:
        samples = [*self._samples, last := self._take_sample(0)]
        first = samples[0]
        seconds = max(last.at - first.at, SAMPLE_SECONDS)
        return Load(
            cpu=round((last.cpu_seconds - first.cpu_seconds) / seconds, 2),
            requests_per_second=round((last.request_count - first.request_count) / seconds, 1),
            lag_ms=round(1000 * max(sample.lag for sample in samples), 1),
            connections=self.connection_count,
            connection_limit=self.connection_limit,
            queued_requests=self.queued_count,
            streams=stream_count,
        )

    def _take_sample(self, lag: float) -> _Sample:
        return _Sample(time.monotonic(), time.process_time(), self.request_count, lag)

    def _run(self) -> None:
        next_log_at = 0.0
        while not self._stopped.wait(SAMPLE_SECONDS):
            now = time.monotonic()
            lag = max(0, now - self._samples[-1].at - SAMPLE_SECONDS)
            self._samples.append(self._take_sample(lag))
            if now >= next_log_at and self._log_summary():
                next_log_at = now + LOG_SECONDS

    def _log_summary(self) -> bool:
        """Log what was shed since the last summary, and return whether there was anything."""
        totals = Counter(dict(self.shed))
        if recent := totals - self._logged:
            log.warning("Shed or refused: %s", format_shed(recent))
        self._logged = totals
        return bool(recent)


def format_shed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {cause}" for cause, count in Counter(counts).most_common())
