"""Limits that keep one client from slowing the server down for the others."""

import threading
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from dealer.errors import Refusal

PLAYER_RATE = 200
ADDRESS_RATE = 20
ADDRESS_BURST = 1200
MAX_SOLVER_REQUESTS = 100
SOLVER_SHARE = 0.5
SOLVER_BURST_SECONDS = 60


class RateLimiter:
    """A token bucket for each client: `burst` requests at once, and `rate` more each second."""

    def __init__(self, rate: float, burst: float, message: str) -> None:
        self._interval = 1 / rate
        self._burst_seconds = burst / rate
        self._message = message
        self._full_at: dict[Hashable, float] = {}
        self._swept_at = time.monotonic()

    def acquire(self, client: Hashable, cost: int = 1, timeout: float = 0) -> bool:
        """Sleep until the bucket covers `cost`, and return whether that took any time.

        Raises:
            Refusal: `rate_limited`, if it would take longer than `timeout`.
        """
        now = time.monotonic()
        if now - self._swept_at > 60:
            self._full_at = {key: at for key, at in list(self._full_at.items()) if at > now}
            self._swept_at = now
        full_at = self._compute_full_at(client, cost, now)
        delay = full_at - now - self._burst_seconds
        if delay > timeout:
            raise Refusal("rate_limited", self._message)
        self._full_at[client] = full_at
        if delay > 0:
            time.sleep(delay)
        return delay > 0

    def charge(self, client: Hashable, cost: float) -> None:
        """Take a cost that is known only afterwards, even if the bucket does not cover it."""
        self._full_at[client] = self._compute_full_at(client, cost, time.monotonic())

    def _compute_full_at(self, client: Hashable, cost: float, now: float) -> float:
        return max(now, self._full_at.get(client, now)) + cost * self._interval


class RateLimits:
    """A server in practice mode limits neither players nor addresses."""

    def __init__(self, hosted: bool) -> None:
        self.players = self.addresses = self.solver_time = None
        if hosted:
            self.players = RateLimiter(
                PLAYER_RATE,
                PLAYER_RATE,
                f"you sent over {PLAYER_RATE} requests a second: slow down, and use ?wait=",
            )
            self.addresses = RateLimiter(
                ADDRESS_RATE,
                ADDRESS_BURST,
                "your address sent too many costly requests: wait a few seconds",
            )
            self.solver_time = RateLimiter(
                SOLVER_SHARE,
                SOLVER_BURST_SECONDS,
                "your address has used its share of the solver: wait a few seconds",
            )
        self._solver_slots = threading.Semaphore(MAX_SOLVER_REQUESTS)
        self._anonymous_slots = threading.Semaphore(MAX_SOLVER_REQUESTS)
        self._anonymous_lock = threading.Lock()

    @contextmanager
    def acquire_solver(self, address: str | None) -> Iterator[None]:
        """Hold a slot in the solver's queue. `address` is None for the host and seated players.

        Anonymous requests have their own slots and enter the queue one at a time, so a player waits
        for one of them at most. Their address is charged for the time.
        """
        slots = self._solver_slots if address is None else self._anonymous_slots
        if not slots.acquire(blocking=False):
            raise Refusal("rate_limited", "the solver's queue is full: ask again in a second")
        try:
            if address is None:
                yield
                return
            with self._anonymous_lock, self._charge_time(address):
                yield
        finally:
            slots.release()

    @contextmanager
    def _charge_time(self, address: str) -> Iterator[None]:
        if not self.solver_time:
            yield
            return
        self.solver_time.acquire(address, cost=0)
        started_at = time.monotonic()
        try:
            yield
        finally:
            self.solver_time.charge(address, time.monotonic() - started_at)
