"""What the routes of one app share."""

import secrets
from typing import cast

from flask import Flask, current_app

from dealer.errors import DealerError
from dealer.tournament.service import TournamentService
from dealer.web.auth import HostCookie
from dealer.web.config import AppConfig, get_token_path, is_loopback
from dealer.web.load import LoadMeter
from dealer.web.rate_limits import RateLimits
from dealer.web.sse import FeedRegistry


class AppState:
    def __init__(self, config: AppConfig) -> None:
        self.config = config
        self.service = TournamentService(
            config.journal_path,
            config.options,
            hosted=config.hosted,
            resume=config.resume,
            networked=not is_loopback(config.host),
            contest=config.contest,
        )
        self.host_token = config.host_token or _load_host_token(config.port)
        self.host_cookie = HostCookie(self.host_token, config.port)
        self.limits = RateLimits(self.service.hosted)
        self.meter = LoadMeter()
        self.feeds = FeedRegistry(self.service)

    def close(self) -> None:
        self.meter.close()
        self.feeds.close()
        self.service.close()


def get_state(app: Flask = current_app) -> AppState:
    return cast(AppState, app.extensions["dealer"])


def _load_host_token(port: int) -> str:
    """Read or create the token. It is kept across restarts, so that a host stays signed in."""
    path = get_token_path(port)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        if not (token := path.read_text().strip()):
            path.write_text(token := secrets.token_urlsafe(24))
    except OSError as error:
        message = f"cannot write {path} ({error.strerror}): set DEALER_HOST_TOKEN"
        raise DealerError(message) from None
    return token
