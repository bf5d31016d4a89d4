"""WSGI middleware that serves moves without Flask's contexts, which cost more than a move."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Response

from dealer.web.context import RequestContext
from dealer.web.responses import create_fault_response, send_json
from dealer.web.state import AppState
from dealer.web.v1.operation import Operation


class FastPathMiddleware:
    def __init__(
        self, application: WSGIApplication, state: AppState, operations: Iterable[Operation]
    ) -> None:
        self._application = application
        self._state = state
        self._operations = {(op.method, op.path): op for op in operations if op.fast_path}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        operation = self._operations.get((environ["REQUEST_METHOD"], environ.get("PATH_INFO", "")))
        if operation is None:
            return self._application(environ, start_response)
        try:
            result = operation.handle_request(RequestContext(self._state, environ), {})
        except Exception as error:
            result = create_fault_response(error, operation.path)
        if isinstance(result, Response):
            return result(environ, start_response)
        return send_json(result, start_response)
