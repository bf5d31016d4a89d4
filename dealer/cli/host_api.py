"""The /v1 routes, called with the host token."""

import os
from contextlib import closing, suppress
from typing import Any
from urllib.parse import quote, urlsplit

from dealer.bots.transport import Transport
from dealer.errors import DealerError, Refusal
from dealer.execution.environment import HOST_TOKEN_VARIABLE
from dealer.web.config import get_token_path


def call_host_api(
    url: str, method: str, segments: tuple[str, ...], body_type: Any, body: object, query: str = ""
) -> bytes:
    """Return the response's body, which is checked to be JSON of `body_type` unless it is None."""
    path = "/v1" + "".join(f"/{quote(segment, safe='')}" for segment in segments)
    with closing(Transport(url)) as transport:
        response = transport.send_request(method, path + query, _find_token(transport), body)
        try:
            transport.check_status(response)
        except Refusal as refusal:
            if response.status_code == 401:
                message = f"the server needs its host token: set {HOST_TOKEN_VARIABLE} to it"
                raise DealerError(message) from None
            if refusal.code not in ("unknown_tournament", "not_finished"):
                raise
            cause = refusal.reason.partition(": ")[0]
            message = f"{cause}; `dealer host list` gives numbers for --tournament"
            raise DealerError(message) from None
        if body_type is not None:
            transport.decode_response(response, body_type)
    return response.content


def _find_token(transport: Transport) -> str | None:
    """The saved token is sent only to an address of this machine, which is never proxied."""
    if token := os.environ.get(HOST_TOKEN_VARIABLE, "").strip():
        if not (token.isascii() and token.isprintable()):
            raise DealerError(f"{HOST_TOKEN_VARIABLE} must be printable ASCII")
        return token
    if transport.is_local:
        with suppress(OSError):
            return get_token_path(urlsplit(transport.url).port or 80).read_text().strip()
    return None
