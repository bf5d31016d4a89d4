"""Sharing the event loop: players run at once, and background work takes turns in what is left."""

import time
from collections import deque
from collections.abc import Callable, Hashable

import gevent
from gevent.hub import Waiter
from greenlet import getcurrent, greenlet

from dealer.web.load import LoadMeter

SLICE_SECONDS = 0.002
BACKGROUND_SHARE = 1 / 3
"""The most of the loop's time that background work gets while players are active."""
ACTIVE_SECONDS = 0.1
MAX_IDLE_WAIT = 0.05
MAX_IDLE_GREENLETS = 128
HOST_LANE = "host"

type Job = Callable[[], object]


class GreenletPool:
    """Runs jobs in reused greenlets, so that a connection needs none between requests."""

    def __init__(self) -> None:
        self._hub = gevent.get_hub()
        self._idle: list[greenlet] = []

    def run_job(self, job: Job) -> None:
        """Run `job` until it ends or first blocks. Call this only from the hub."""
        (self._idle.pop() if self._idle else greenlet(self._work, self._hub)).switch([job])

    def _work(self, jobs: list[Job]) -> None:
        while True:
            jobs.pop()()
            if len(self._idle) >= MAX_IDLE_GREENLETS:
                return
            self._idle.append(getcurrent())
            jobs = self._hub.switch()


class IdleQueue:
    """Resumes one greenlet each time that the loop has nothing else to do, oldest first.

    On a busy server this makes batches larger, and on an idle one it delays nothing.
    """

    def __init__(self) -> None:
        loop = gevent.get_hub().loop
        self._idle_watcher = loop.idle()
        self._timer = loop.timer(MAX_IDLE_WAIT / 5, MAX_IDLE_WAIT / 5)
        self._waiters: deque[tuple[float, Waiter[None]]] = deque()

    def wait_for_idle(self) -> None:
        """Return at the loop's next idle moment that is not taken, or after MAX_IDLE_WAIT."""
        if not self._waiters:
            self._idle_watcher.start(self._resume_oldest)
            self._timer.start(self._resume_overdue)
        waiter: Waiter[None] = Waiter()
        self._waiters.append((time.monotonic() + MAX_IDLE_WAIT, waiter))
        waiter.get()

    def _resume_oldest(self) -> None:
        _, waiter = self._waiters.popleft()
        if not self._waiters:
            self._idle_watcher.stop()
            self._timer.stop()
        waiter.switch(None)

    def _resume_overdue(self) -> None:
        now = time.monotonic()
        while self._waiters and self._waiters[0][0] <= now:
            self._resume_oldest()


class BackgroundQueue:
    """Runs one job of each lane in turn, except that HOST_LANE goes first.

    A job is called from the hub, and is charged for the time until control returns there.
    """

    def __init__(self, meter: LoadMeter) -> None:
        self._meter = meter
        self._loop = gevent.get_hub().loop
        self._timer = self._loop.timer(0)
        self._lanes: dict[Hashable, dict[Hashable, Job]] = {}
        self._is_scheduled = False
        self._spent_seconds = 0.0
        self.foreground_at = 0.0
        """When a player or the host last sent a request."""

    def count_jobs(self, lane: Hashable) -> int:
        return len(self._lanes.get(lane, ()))

    def add_job(self, lane: Hashable, key: Hashable, job: Job) -> None:
        self._lanes.setdefault(lane, {})[key] = job
        self._meter.queued_count += 1
        if not self._is_scheduled:
            self._is_scheduled = True
            self._loop.run_callback(self._run_slice)

    def remove_job(self, lane: Hashable, key: Hashable) -> None:
        if (jobs := self._lanes.get(lane)) and jobs.pop(key, None):
            self._meter.queued_count -= 1
            if not jobs:
                del self._lanes[lane]

    def wait_for_turn(self, lane: Hashable) -> None:
        """Suspend the calling greenlet, and resume it as a job of `lane`."""
        waiter: Waiter[None] = Waiter()
        self.add_job(lane, waiter, lambda: waiter.switch(None))
        waiter.get()

    def _run_slice(self) -> None:
        """Run jobs until the slice is spent. The loop polls, or rests, before the next slice."""
        now = time.monotonic()
        try:
            while self._lanes and self._spent_seconds < SLICE_SECONDS:
                self._pop_job()()
                started_at, now = now, time.monotonic()
                self._spent_seconds += now - started_at
        finally:
            self._is_scheduled = bool(self._lanes) or self._spent_seconds >= SLICE_SECONDS
            if self._is_scheduled:
                is_contended = now - self.foreground_at < ACTIVE_SECONDS + self._spent_seconds
                rest_seconds = self._spent_seconds * (1 / BACKGROUND_SHARE - 1) * is_contended
                self._spent_seconds = 0
                self._timer.close()
                self._timer = self._loop.timer(rest_seconds)
                self._timer.start(self._run_slice, update=True)

    def _pop_job(self) -> Job:
        lane = HOST_LANE if HOST_LANE in self._lanes else next(iter(self._lanes))
        jobs = self._lanes.pop(lane)
        job = jobs.pop(next(iter(jobs)))
        if jobs:
            self._lanes[lane] = jobs
        self._meter.queued_count -= 1
        return job
