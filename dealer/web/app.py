"""The app factory."""

from typing import Any

from flask import Flask, Response, request
from flask_swagger_ui import get_swaggerui_blueprint
from werkzeug.exceptions import HTTPException
from werkzeug.routing import BaseConverter

from dealer.web import classic, pages
from dealer.web.config import AppConfig
from dealer.web.cors import CorsMiddleware
from dealer.web.durability import DurabilityMiddleware
from dealer.web.responses import (
    NO_STORE_HEADERS,
    ErrorBody,
    create_fault_response,
    create_json_response,
)
from dealer.web.state import AppState
from dealer.web.v1 import openapi, routes
from dealer.web.v1.fast_path import FastPathMiddleware

_HTTP_HINTS = {
    404: "there is no such route: see /docs",
    405: "this route does not take that method",
}


class NameConverter(BaseConverter):
    """The rest of the path. Unlike `path`, it may start or end with a slash."""

    regex = ".+"
    part_isolating = False


class App(Flask):
    def make_default_options_response(self, *args: Any) -> Response:
        response = super().make_default_options_response(*args)
        response.headers.extend(NO_STORE_HEADERS)
        return response


def create_app(config: AppConfig) -> Flask:
    """Open the journal and start the background tasks. `get_state(app).close()` stops them.

    Raises:
        DealerError: The options are invalid, or the journal cannot be used.
    """
    app = App(__name__)
    app.url_map.strict_slashes = app.url_map.merge_slashes = False
    app.url_map.converters["name"] = NameConverter
    app.register_blueprint(classic.blueprint)
    app.register_blueprint(routes.api.blueprint)
    app.register_blueprint(pages.blueprint)
    swagger = {"app_name": "dealer API", "layout": "BaseLayout", "validatorUrl": None}
    app.register_blueprint(get_swaggerui_blueprint("/docs", "/openapi.json", swagger))
    app.add_url_rule(
        "/openapi.json",
        "openapi",
        lambda: create_json_response(openapi.build_document(config.options.min_wager)),
    )
    app.register_error_handler(HTTPException, _handle_http_error)
    app.register_error_handler(Exception, lambda e: create_fault_response(e, request.url_rule))
    state = app.extensions["dealer"] = AppState(config)
    wsgi_app: Any = FastPathMiddleware(app.wsgi_app, state, routes.api.operations)
    if state.service.hosted:
        wsgi_app = DurabilityMiddleware(wsgi_app, state.service.wait_until_durable)
    if config.cors_origins:
        wsgi_app = CorsMiddleware(wsgi_app, config.cors_origins)
    app.wsgi_app = wsgi_app  # type: ignore[method-assign]
    return app


def _handle_http_error(error: HTTPException) -> Response:
    status, name = error.code or 400, error.name.lower()
    body = ErrorBody(_HTTP_HINTS.get(status, name), name.replace(" ", "_"))
    response = create_json_response(body, status)
    response.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
    return response
