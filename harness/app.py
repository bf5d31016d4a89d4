"""The app from the factory, in this process, for tests of routes that need no real server."""

import io
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from urllib3 import HTTPResponse

from dealer.tournament.options import TournamentOptions
from dealer.web.app import create_app
from dealer.web.config import AppConfig
from dealer.web.state import get_state
from harness.server import ApiClient


class WsgiAdapter(HTTPAdapter):
    """Sends the requests of a `requests.Session` to Flask's test client."""

    def __init__(self, app):
        super().__init__()
        self.client = app.test_client()

    def send(self, request, **_):
        response = self.client.open(
            request.path_url,
            method=request.method,
            headers=[*request.headers.items()],
            data=request.body,
        )
        headers, body = response.headers.to_wsgi_list(), io.BytesIO(response.get_data())
        response.close()
        raw = HTTPResponse(
            body,
            headers,
            response.status_code,
            preload_content=False,
            request_method=request.method,
        )
        return self.build_response(request, raw)


class InProcessApp(ApiClient):
    url, token = "http://localhost", "host-token"

    def __init__(self, directory, hosted=False, resume=False, **options):
        config = AppConfig(
            db=Path(directory, "journal.sqlite"),
            hosted=hosted,
            resume=resume,
            host_token=self.token,
            options=TournamentOptions(**options),
        )
        app = create_app(config)
        self.close = get_state(app).close
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.mount(self.url, WsgiAdapter(app))
