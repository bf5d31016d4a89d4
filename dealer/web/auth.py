"""Who sent a request: the host, a player, a program on this machine, or an anonymous client."""

import functools
import hmac
import ipaddress
import re
from urllib.parse import urlsplit
from wsgiref.types import WSGIEnvironment

from werkzeug import Request, Response

from dealer.errors import Refusal
from dealer.tournament.credentials import are_secrets_equal
from dealer.web.config import Network, is_loopback

HOST = "host"
"""Stands for the host where a player's key would stand for a player."""

_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip", "cf-connecting-ip")
_CLASSIC_TOKEN = re.compile(r"(?:[?&]playerId=|/player/)([\w-]+)")


class HostCookie:
    """Marks the host's browser, whose pages and streams cannot send the token in a header.

    It gives priority under load and nothing else, and does not reveal the token.
    """

    def __init__(self, host_token: str, port: int) -> None:
        self._name = f"dealer-priority-{port}"
        self._value = hmac.new(host_token.encode(), b"priority", "sha256").hexdigest()[:32]

    def add_to(self, response: Response) -> None:
        response.set_cookie(self._name, self._value, httponly=True, samesite="Strict")

    def is_in(self, cookie_header: str) -> bool:
        value = cookie_header.partition(f"{self._name}=")[2].partition(";")[0]
        return bool(value) and are_secrets_equal(value, self._value)


def get_bearer_token(environ: WSGIEnvironment) -> str:
    scheme, _, token = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    return str(token).strip() if scheme.lower() == "bearer" else ""


def find_classic_token(environ: WSGIEnvironment) -> str:
    match = _CLASSIC_TOKEN.search(f"{environ.get('PATH_INFO')}?{environ.get('QUERY_STRING')}")
    return match[1] if match else ""


def create_unauthorized_error(environ: WSGIEnvironment, token_name: str) -> Refusal:
    reason = f"send {token_name} as Authorization: Bearer TOKEN"
    if environ.get("HTTP_AUTHORIZATION", "").lower().startswith("basic "):
        reason += "; this request has Basic credentials, as from .netrc or a URL"
    return Refusal("unauthorized", reason)


def get_client_address(environ: WSGIEnvironment, trusted_proxies: tuple[Network, ...]) -> str:
    """Return the peer's address or, from a trusted proxy, the last untrusted one that it forwards.

    A proxy on this machine is always trusted.
    """
    address = environ.get("REMOTE_ADDR", "")
    forwarded = environ.get("HTTP_X_FORWARDED_FOR", "")
    while forwarded and _is_trusted(address, trusted_proxies):
        forwarded, _, address = forwarded.rpartition(",")
    return normalize_address(address)


@functools.lru_cache(maxsize=256)
def normalize_address(text: str) -> str:
    """Return what quotas count by: an IPv4 address, or an IPv6 address's /64 network."""
    address = _parse_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        return str(ipaddress.IPv6Network((int(address), 64), strict=False))
    return str(address or "")


@functools.lru_cache(maxsize=256)
def _is_trusted(text: str, trusted_proxies: tuple[Network, ...]) -> bool:
    """An empty address is the peer of a Unix socket."""
    if (address := _parse_address(text)) is None:
        return not text
    return address.is_loopback or any(address in network for network in trusted_proxies)


def _parse_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """Some proxies add the client's port."""
    host = re.sub(r"^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$", r"\1\2", text.strip())
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_direct_and_local(request: Request) -> bool:
    """Whether it is from this machine, with no sign of a proxy or of another site's page."""
    headers = request.headers
    if any(name.lower().startswith(_PROXY_HEADERS) for name, _ in headers):
        return False
    if headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        return False
    host = headers.get("Host", "localhost")
    try:
        origins = {urlsplit(headers[key]).netloc for key in ("Origin", "Referer") if key in headers}
        hostname = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return False
    return is_loopback(hostname) and is_loopback(request.remote_addr or "") and origins <= {host}
