"""Server-sent events. Each frame is built once, however many spectators get it."""

import functools
import gzip
import threading
import time
import zlib
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Literal

import msgspec

from dealer.errors import Refusal
from dealer.tournament.chip_history import LeaderChart
from dealer.tournament.client_request import is_request_cancelled, wait_unless_cancelled
from dealer.tournament.service import TournamentService
from dealer.tournament.service.spectators import Frame, SpectatorService
from dealer.web.auth import HOST

MAX_SPECTATORS = 1000
MAX_ADDRESS_STREAMS = 600
MAX_PLAYER_STREAMS = 2
MAX_HOST_STREAMS = 100
HEARTBEAT_SECONDS = 10
TABLE_INTERVAL = 0.1
_GZIP_HEADER = gzip.compress(b"")[:10]

type Topic = tuple[str, int | None]
"""A tournament's id, `current` or `featured`, and optionally one of its tables."""


def _encode_event(name: Literal["state", "change"], frame: Frame) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (name.encode(), msgspec.json.encode(frame))


def _list_changed[T](old: list[T], new: list[T]) -> list[T]:
    known = set(old)
    return [item for item in new if item not in known]


def _encode_change(old: Frame, new: Frame) -> bytes | None:
    """None if only a `state` event will do, since a change cannot express a removal."""
    removed = {row.name for row in old.standings} - {row.name for row in new.standings}
    has_lost_tables = {table.number for table in old.tables} - {t.number for t in new.tables}
    if removed or has_lost_tables or old.tournament.id != new.tournament.id:
        return None
    change = msgspec.structs.replace(
        new,
        standings=_list_changed(old.standings, new.standings),
        tables=_list_changed(old.tables, new.tables),
        leaders=None if new.leaders == old.leaders else new.leaders,
    )
    return _encode_event("change", change)


def compress_events(events: Generator[bytes]) -> Iterator[bytes]:
    """Yield a gzip stream of independent blocks, so that each is compressed once for everybody."""
    with closing(events):
        yield _GZIP_HEADER
        yield from map(_deflate_event, events)


@functools.lru_cache(maxsize=8)
def _deflate_event(event: bytes) -> bytes:
    compressor = zlib.compressobj(level=1, wbits=-zlib.MAX_WBITS)
    return compressor.compress(event) + compressor.flush(zlib.Z_SYNC_FLUSH)


class Feed:
    """The frames of one topic, built while anybody watches."""

    def __init__(self, service: SpectatorService, topic: Topic) -> None:
        self.spectator_count = 0
        self.is_closed = False
        self.frame_number = 0
        self.interval = TABLE_INTERVAL
        self.condition = threading.Condition()
        self._service = service
        self._topic = topic
        self._chart = LeaderChart()
        self._version: object = None
        self._frame: Frame | None = None
        self._change_event: bytes | None = None
        self._state_event: bytes | None = None

    def get_event_after(self, frame_number: int) -> bytes:
        """A spectator who has fallen behind gets the whole state again."""
        if self._change_event and frame_number == self.frame_number - 1:
            return self._change_event
        assert self._frame
        self._state_event = self._state_event or _encode_event("state", self._frame)
        return self._state_event

    def refresh(self) -> None:
        """Publish a frame if anything has changed."""
        frame, self._version = self._service.build_frame(*self._topic, self._chart, self._version)
        if not frame:
            return
        if not self._topic[1]:
            self.interval = max(0.25, frame.tournament.entrants / 1000)
        change = _encode_change(self._frame, frame) if self._frame else None
        with self.condition:
            self._frame, self._change_event, self._state_event = frame, change, None
            self.frame_number += 1
            self.condition.notify_all()

    def close(self) -> None:
        with self.condition:
            self.is_closed = True
            self.condition.notify_all()


class FeedRegistry:
    def __init__(self, service: TournamentService) -> None:
        self._service = service
        self._lock = threading.Lock()
        self._feeds: dict[Topic, Feed] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        """Open streams, by each quota that they count against."""

    def close(self) -> None:
        for feed in list(self._feeds.values()):
            feed.close()

    def count_streams(self) -> int:
        return sum(feed.spectator_count for feed in list(self._feeds.values()))

    def subscribe(self, topic: Topic, client: str | None, address: str) -> Generator[bytes]:
        """Take a slot, which is freed when the result is closed.

        Args:
            client: HOST, a seated player's key, or None.

        Raises:
            Refusal: `rate_limited`.
        """
        events = self._generate_events(topic, client, address)
        next(events)
        return events

    def _select_quotas(self, client: str | None, address: str) -> list[tuple[str, str]]:
        """The host and each player have slots of their own, and then use the shared ones."""
        own_limit = MAX_HOST_STREAMS if client == HOST else MAX_PLAYER_STREAMS
        if client and self._counts["client", client] < own_limit:
            return [("client", client)]
        if self._counts["shared", ""] >= MAX_SPECTATORS:
            raise Refusal("rate_limited", f"{MAX_SPECTATORS} streams are open: try again later")
        if self._service.hosted and self._counts["address", address] >= MAX_ADDRESS_STREAMS:
            reason = f"your address has {MAX_ADDRESS_STREAMS} streams open: try again later"
            raise Refusal("rate_limited", reason)
        return [("shared", ""), ("address", address)]

    def _generate_events(self, topic: Topic, client: str | None, address: str) -> Generator[bytes]:
        """The first item is empty, and comes once the slot is taken."""
        with self._lock:
            quotas = self._select_quotas(client, address)
            if (feed := self._feeds.get(topic)) is None:
                feed = Feed(self._service.spectators, topic)
                feed.refresh()
                self._feeds[topic] = feed
                threading.Thread(target=self._run, args=(topic, feed), daemon=True).start()
            feed.spectator_count += 1
            self._counts.update(quotas)
        try:
            yield b""
            yield b"retry: 1000\n"
            sent_number = -1
            while True:
                with feed.condition:
                    deadline = time.monotonic() + HEARTBEAT_SECONDS
                    while sent_number == feed.frame_number and time.monotonic() < deadline:
                        if feed.is_closed or is_request_cancelled():
                            return
                        wait_unless_cancelled(feed.condition, deadline - time.monotonic())
                    is_current = sent_number == feed.frame_number
                    chunk = b": heartbeat\n\n" if is_current else feed.get_event_after(sent_number)
                    sent_number = feed.frame_number
                yield chunk
        finally:
            with self._lock:
                feed.spectator_count -= 1
                for quota in quotas:
                    self._counts[quota] -= 1
                    if not self._counts[quota]:
                        del self._counts[quota]

    def _run(self, topic: Topic, feed: Feed) -> None:
        try:
            while True:
                time.sleep(feed.interval)
                self._service.runtime.defer("table feeds" if topic[1] else "feeds")
                if feed.is_closed or not feed.spectator_count:
                    break
                feed.refresh()
        except Refusal:
            return  # A new current tournament may lack this table: the spectators reconnect.
        finally:
            with self._lock:
                del self._feeds[topic]
            feed.close()
