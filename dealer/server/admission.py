"""Admission control: which request runs at once, which waits in a queue, and which is refused."""

import re
import time
from collections.abc import Hashable
from typing import Protocol
from wsgiref.types import WSGIApplication, WSGIEnvironment

from dealer.errors import Refusal
from dealer.server.quotas import ConnectionQuotas, Sheddable
from dealer.server.scheduler import HOST_LANE, BackgroundQueue
from dealer.web.auth import HOST
from dealer.web.context import RequestContext
from dealer.web.cors import CorsMiddleware
from dealer.web.responses import create_error_response
from dealer.web.state import AppState
from dealer.web.v1.routes import api

MAX_QUEUED_REQUESTS = 1200
"""For each lane. A class of 200 that loads a page opens six connections each."""
MAX_QUEUE_SECONDS = 3

_ROUTE_KINDS = re.compile(
    r"(?P<health>/healthz)|(?P<join>/v1/(?:players|practice))|(?P<turn>/v1/(?:turn|me))"
    r"|(?:/c/[^/]+)?/(?:(?P<game>game/)|(?P<classic>player|games|myTurn|setWager|hit|stand"
    r"|doubleDown|surrender|start|reset))"
)
_CLASSIC_KINDS = ("game", "classic")
_BUSY = Refusal("rate_limited", "the server is busy with players: try again in a second")


class Client(Sheddable, Protocol):
    lane: Hashable
    """Where the background work of its current request waits."""

    def start_request(self, application: WSGIApplication | None = None) -> None:
        """Serve the current request, or answer it with `application` and close."""


class AdmissionControl:
    """The host and seated players run at once. Everybody else queues, by address and kind of route.

    A player's token gives no priority to a page. In practice mode no request is refused, and only
    bulk responses and streams queue.
    """

    def __init__(self, state: AppState, capacity: int) -> None:
        self._state = state
        self._is_hosted = state.service.hosted
        self.quotas = ConnectionQuotas(capacity, self._is_hosted, state.meter)
        self.queue = BackgroundQueue(state.meter)
        limits = [(each.host_only, each.max_body_bytes) for each in api.operations]
        self._host_body_limit = max(size for _, size in limits)
        self._body_limit = max(size for host_only, size in limits if not host_only)
        self._refusal = CorsMiddleware(create_error_response(_BUSY), state.config.cors_origins)

    def get_body_limit(self, environ: WSGIEnvironment) -> int:
        is_host = RequestContext(self._state, environ).is_host()
        return self._host_body_limit if is_host else self._body_limit

    def admit_request(self, client: Client, environ: WSGIEnvironment) -> bool:
        """Return whether the request runs at once. If not, `client.start_request` is called later.

        This may wait for the service's lock, so it needs a greenlet of its own.
        """
        context, now = RequestContext(self._state, environ), time.monotonic()
        self._state.meter.request_count += 1
        owner = context.identify_client()
        if client not in self.quotas.group_keys:
            return False
        path = environ["PATH_INFO"]
        if owner and (owner == client.owner or self.quotas.set_owner(client, owner)):
            if owner == HOST or path.startswith("/v1/") or _ROUTE_KINDS.match(path):
                self.queue.foreground_at = now
                client.lane = HOST_LANE if owner == HOST else owner
                return True
        elif client.owner and "HTTP_X_FORWARDED_FOR" in environ:  # A proxy shares its connections.
            self.quotas.set_owner(client, None)
        self.quotas.regroup(client)
        kind = match.lastgroup if (match := _ROUTE_KINDS.match(path)) else None
        client.lane = client.owner or (context.address, kind)
        if not self._is_hosted:
            return True
        can_refuse = kind not in _CLASSIC_KINDS  # Old bots throw on any status but 200.
        is_lane_full = self.queue.count_jobs(client.lane) >= MAX_QUEUED_REQUESTS

        def start_request() -> None:
            if can_refuse and (is_lane_full or time.monotonic() - now > MAX_QUEUE_SECONDS):
                self._state.meter.shed["anonymous_requests"] += 1
                client.start_request(self._refusal)
            else:
                client.start_request()

        if can_refuse and is_lane_full:
            client.lane = "refusals"
        self.queue.add_job(client.lane, client, start_request)
        return False
