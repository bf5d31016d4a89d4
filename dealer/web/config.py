"""The app's configuration, and where a server keeps its files."""

import ipaddress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from dealer.errors import DealerError
from dealer.tournament.options import TournamentOptions

if TYPE_CHECKING:
    from dealer.tournament.contest_plan import ContestPlan

DEFAULT_PORT = 5000

type Network = ipaddress.IPv4Network | ipaddress.IPv6Network


@dataclass(frozen=True, kw_only=True)
class AppConfig:
    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    hosted: bool = False
    """Whether the launch asks for hosted mode. The journal may also require it."""
    db: Path | None = None
    resume: bool = False
    cors_origins: tuple[str, ...] = ()
    trusted_proxies: tuple[Network, ...] = ()
    host_token: str | None = field(default=None, repr=False)
    options: TournamentOptions = field(default_factory=TournamentOptions, repr=False)
    contest: ContestPlan | None = field(default=None, repr=False)

    @property
    def journal_path(self) -> Path:
        return self.db or get_data_directory() / f"{self.port}.sqlite"

    @property
    def url(self) -> str:
        """Where this machine reaches the server."""
        host = "127.0.0.1" if self.host in ("localhost", "0.0.0.0", "::") else self.host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}"


def get_data_directory() -> Path:
    return platformdirs.user_data_path("dealer", appauthor=False)


def get_token_path(port: int) -> Path:
    return get_data_directory() / f"{port}.token"


def parse_proxy_network(text: str) -> Network:
    try:
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        raise DealerError(
            f"--trusted-proxy must be an IP address or a network such as 10.0.0.0/8, got {text}"
        ) from None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
