"""HTTP requests to a server, for players and hosts, with errors that name their cause."""

import functools
import http.client
import ipaddress
import socket
import ssl
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from dealer.bots.connections import CONNECT_TIMEOUT, ConnectionPool, ConnectTimeoutError, Response
from dealer.bots.moves import unwrap_scalar
from dealer.errors import DealerError, Refusal

if TYPE_CHECKING:
    from requests import PreparedRequest

READ_TIMEOUT = 60
GATEWAY_STATUSES = (502, 503, 504)


class UnreachableError(DealerError):
    """The request did not get a response from a server."""


class DisconnectedError(UnreachableError):
    """The connection was refused or reset, as it is while a server restarts."""


class _ErrorBody(Struct):
    error: str
    code: str


def normalize_url(url: str) -> str:
    """Return `url` with a scheme and without a trailing slash.

    Raises:
        DealerError: `url` is not an HTTP or HTTPS base URL.
    """
    url = url.strip().rstrip("/")
    url = url if "://" in url else f"http://{url}"
    try:
        parts = urlsplit(url)
        is_base_url = parts.hostname and parts.port != 0 and not {"?", "#"} & set(url)
        if parts.scheme in ("http", "https") and is_base_url:
            return url
    except ValueError:
        pass
    raise DealerError(f"{url!r} is not an address such as http://127.0.0.1:5000: check --url")


def is_local_url(url: str) -> bool:
    """Whether every address that the URL's host name resolves to belongs to this machine."""
    hostname = urlsplit(url).hostname or ""
    try:
        records = socket.getaddrinfo(hostname, 80, type=socket.SOCK_DGRAM)
    except OSError, UnicodeError:
        return hostname.rstrip(".").rpartition(".")[2] == "localhost"
    return all(_is_local_address(family, address) for family, *_, address in records)


def _is_local_address(family: socket.AddressFamily, address: tuple[Any, ...]) -> bool:
    """A route to a local address has that address as its source. A UDP connect sends nothing."""
    parsed = ipaddress.ip_address(address[0])
    if parsed.is_loopback or parsed.is_unspecified:
        return True
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect(address)
            return bool(probe.getsockname()[0] == address[0])
    except OSError:
        return False


class _RequestsSender:
    """Sends requests over TLS or through a proxy. `requests` is imported only for those."""

    def __init__(self, url: str, is_local: Callable[[], bool]) -> None:
        import requests

        self._url = url
        self._session = requests.Session()
        self._adapter = self._session.get_adapter(url)
        self._get_template = functools.lru_cache(maxsize=8)(self._prepare_template)
        # Proxies and certificates are looked up once: that costs more than the rest of a request.
        settings = self._session.merge_environment_settings(url, {}, None, None, None)
        self._settings: dict[str, Any] = dict(settings)
        has_proxy = requests.utils.select_proxy(url, settings["proxies"])
        self.uses_proxy = bool(has_proxy) and not is_local()
        if not self.uses_proxy:
            self._settings["proxies"] = {}

    def close(self) -> None:
        self._session.close()

    def send_request(
        self, method: str, path: str, token: str | None, content: bytes, timeout: float
    ) -> Response:
        request = self._get_template(method, path, token).copy()
        if content:
            request.body = content
            request.headers["Content-Length"] = str(len(content))
        # The adapter omits the session's handling of cookies, `.netrc` and redirects.
        response = self._adapter.send(request, timeout=(CONNECT_TIMEOUT, timeout), **self._settings)
        return Response(response.status_code, response.headers, response.content)

    def _prepare_template(self, method: str, path: str, token: str | None) -> PreparedRequest:
        import requests

        headers = {"Content-Type": "application/json"}
        request = requests.Request(method, self._url + path, headers).prepare()
        if token:  # After `prepare`, which sets this header from credentials in the URL.
            request.headers["Authorization"] = f"Bearer {token}"
        return request


class Transport:
    """Follows no redirect, reads no `.netrc`, and uses no proxy for a local server."""

    def __init__(self, url: str) -> None:
        self.url = normalize_url(url)
        self._sender: ConnectionPool | _RequestsSender = ConnectionPool(self.url)
        self._uses_proxy = False
        is_tls = urlsplit(self.url).scheme == "https"
        if is_tls or not self.is_local:
            sender = _RequestsSender(self.url, lambda: self.is_local)
            self._uses_proxy = sender.uses_proxy
            if is_tls or sender.uses_proxy:
                self._sender = sender

    @functools.cached_property
    def is_local(self) -> bool:
        return is_local_url(self.url)

    def close(self) -> None:
        self._sender.close()

    def send_request(
        self,
        method: str,
        path: str,
        token: str | None = None,
        body: object = None,
        timeout: float = READ_TIMEOUT,
    ) -> Response:
        """Send `body` as JSON, once. Return any response, or raise `UnreachableError`."""
        content = b"" if body is None else msgspec.json.encode(body, enc_hook=_encode_scalar)
        try:
            return self._sender.send_request(method, path, token, content, timeout)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise self._explain_failure(error, timeout) from None

    def decode_response[T](self, response: Response, body_type: type[T]) -> T:
        """Return the JSON body of a successful response, or raise the response's error."""
        self.check_status(response)
        try:
            return msgspec.json.decode(response.content, type=body_type)
        except msgspec.DecodeError, UnicodeError:
            raise self.parse_error(response) from None

    def check_status(self, response: Response) -> None:
        if response.status_code >= 300:
            raise self.parse_error(response)

    def parse_error(self, response: Response) -> DealerError:
        """Return the server's `Refusal`, or an error that says what responded instead."""
        try:
            body = msgspec.json.decode(response.content, type=_ErrorBody)
        except msgspec.DecodeError, UnicodeError:
            return self._explain_foreign_response(response)
        if body.code == "not_found" and (path := urlsplit(self.url).path):
            return DealerError(f"--url must have no path, got {path}")
        return Refusal(body.code, body.error)

    def _explain_foreign_response(self, response: Response) -> DealerError:
        status = response.status_code
        summary = f"{self.url} answers {status}"
        if 300 <= status < 400 and (location := response.headers.get("Location")):
            return DealerError(f"{summary}, a redirect: it has moved to {location}: check --url")
        error_type = UnreachableError if status in GATEWAY_STATUSES else DealerError
        if self._uses_proxy:
            return error_type(
                f"{summary} through a proxy, and is not a blackjack server: "
                "check --url and the proxy variables"
            )
        if status in GATEWAY_STATUSES:
            return error_type(f"{summary}: no server responds behind its reverse proxy")
        return error_type(f"{summary}, and is not a blackjack server: check --url")

    def _explain_failure(self, error: Exception, timeout: float) -> UnreachableError:
        from requests import exceptions

        connect_errors = ConnectTimeoutError, exceptions.ConnectTimeout, exceptions.ProxyError
        url, cause = self.url, _find_root_cause(error)
        detail = getattr(cause, "strerror", None) or str(cause)
        match cause:
            case ssl.SSLCertVerificationError():
                return UnreachableError(
                    f"the TLS certificate of {url} is not trusted ({cause.verify_message}): "
                    "check --url, or set REQUESTS_CA_BUNDLE to the file of its authority"
                )
            case _ if isinstance(error, exceptions.SSLError):
                return UnreachableError(
                    f"no secure connection to {url} (TLS: {detail}): check --url"
                )
            case TimeoutError() if not isinstance(error, connect_errors):
                return UnreachableError(f"{url} timed out: no response in {timeout:g} seconds")
            case _ if self._uses_proxy:
                return UnreachableError(
                    f"the request to {url} failed at the proxy ({detail}): "
                    "check http_proxy, https_proxy, all_proxy and no_proxy"
                )
            case TimeoutError():
                return UnreachableError(
                    f"{url} timed out: no connection in {CONNECT_TIMEOUT} seconds"
                )
            case socket.gaierror():
                return UnreachableError(
                    f"DNS cannot resolve the host of {url} ({detail}): check --url"
                )
            case ConnectionError() | http.client.IncompleteRead():
                return DisconnectedError(
                    f"no server responds at {url}: start one with `dealer serve`, "
                    f"or pass --url ({detail})"
                )
            case http.client.HTTPException():
                return UnreachableError(
                    f"{url} does not respond in HTTP, and is not a blackjack server: check --url"
                )
        return UnreachableError(f"the request to {url} failed ({detail}): check --url")


def _encode_scalar(value: object) -> object:
    if (scalar := unwrap_scalar(value)) is value:
        raise TypeError(f"cannot encode {type(value).__name__} as JSON")
    return scalar


def _find_root_cause(error: BaseException) -> BaseException:
    """Return the standard library's exception that requests and urllib3 have wrapped."""
    while type(error).__module__.startswith(("requests.", "urllib3.")) and (
        cause := error.__cause__ or error.__context__
    ):
        error = cause
    return error
