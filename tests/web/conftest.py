from contextlib import closing

import pytest

from harness.app import InProcessApp
from harness.server import Server


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("practice")) as server:
        yield server


@pytest.fixture(scope="session")
def shared_app(tmp_path_factory):
    with closing(InProcessApp(tmp_path_factory.mktemp("app"))) as app:
        yield app


def open_empty_tournament(client):
    for summary in client.get("/v1/tournaments")["tournaments"]:
        if summary["state"] != "finished":
            client.post(f"/v1/tournaments/{summary['id']}/end", client.token)
    client.host("new")


@pytest.fixture
def server(shared_server):
    """A real server in practice mode, whose only unfinished tournament is empty."""
    open_empty_tournament(shared_server)
    yield shared_server
    assert "Traceback" not in shared_server.log


@pytest.fixture
def app(shared_app, caplog):
    """The same as `server`, from the app factory."""
    open_empty_tournament(shared_app)
    yield shared_app
    assert not [record for record in caplog.get_records("call") if record.exc_info]
