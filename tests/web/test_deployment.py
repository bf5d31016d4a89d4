"""The server under signals, gunicorn, Docker's health check, nginx and a backup."""

import json
import os
import re
import resource
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
import requests

from harness.command import DEALER, ROOT, create_environment
from harness.nginx import find_free_port, run_nginx
from harness.server import CURRENT, wait_until

GUNICORN = [sys.executable, "-m", "gunicorn", "application:application"]
GEVENT = [
    sys.executable,
    "-c",
    "import sys; sys.modules['gunicorn'] = None; import dealer.cli; dealer.cli.main()",
    "serve",
]
COMMANDS = {"dealer serve": [*DEALER, "serve"], "gunicorn": GUNICORN, "gevent": GEVENT}
HOSTING_PAGE = (ROOT / "docs/hosting.md").read_text()


@pytest.mark.parametrize("launcher", COMMANDS)
def test_hangup_stops_the_server_and_frees_its_port(serve, launcher):
    server = serve(command=COMMANDS[launcher])
    os.killpg(server.process.pid, signal.SIGHUP)
    assert server.process.wait(10) == 0
    with pytest.raises(requests.ConnectionError):
        server.get("/healthz")


@pytest.mark.parametrize("launcher", COMMANDS)
def test_under_nohup_a_hangup_changes_nothing(serve, launcher):
    server = serve(command=["nohup", *COMMANDS[launcher]], DEALER_TIMEOUT=1)
    workers = psutil.Process(server.process.pid).children()
    token = server.join("ann")
    server.host("start")
    os.killpg(server.process.pid, signal.SIGHUP)
    server.wait_for_end(10)
    assert server.get("/v1/me", token)["reason"] == "idle"
    assert set(workers) <= set(psutil.Process(server.process.pid).children())


def test_preloaded_application_runs_clocks_and_wakes_waiting_players(serve):
    server = serve(command=[*GUNICORN, "--preload"], DEALER_TIMEOUT=0.3)
    _, second = server.join("ann"), server.join("bob")
    server.host("start")
    assert server.get("/v1/turn", second, wait=10)["status"] == "your_turn"


def test_gunicorn_names_a_busy_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        env = create_environment(DEALER_PORT=listener.getsockname()[1], DEALER_HOST="127.0.0.1")
        run = subprocess.run(GUNICORN, cwd=ROOT, env=env, capture_output=True, text=True)
    assert run.returncode == 1 and "Connection in use" in run.stderr


def test_gunicorn_binds_every_interface_when_port_is_set(serve):
    server = serve(command=GUNICORN, DEALER_PORT="tcp://127.0.0.1:1")
    listeners = psutil.Process(server.process.pid).net_connections()
    assert [each.laddr.ip for each in listeners] == ["0.0.0.0"]


def test_docker_health_check_ignores_proxy_variables(server):
    (command,) = re.findall(r"HEALTHCHECK .*? CMD (.*)", (ROOT / "Dockerfile").read_text())
    closed_port = find_free_port()

    def run_check(port):
        proxy, service = f"http://127.0.0.1:{closed_port}", f"tcp://127.0.0.1:{closed_port}"
        env = create_environment(
            PORT=port, DEALER_PORT=service, http_proxy=proxy, no_proxy="", NO_PROXY=""
        )
        arguments = [sys.executable, *json.loads(command)[1:]]
        return subprocess.run(arguments, env=env, capture_output=True).returncode

    assert (run_check(server.port), run_check(closed_port)) == (0, 1)


@pytest.mark.requires("sqlite3")
def test_documented_backup_command_works_twice(serve, tmp_path):
    (script,) = re.findall(r"```sh\n([^`]*VACUUM[^`]*)```", HOSTING_PAGE)
    server = serve("--hosted")
    script = script.replace("~/.local/share/dealer/5000.sqlite", str(server.env["DEALER_DB"]))
    for name in ("ann", "bob"):
        server.join(name)
        subprocess.run(["bash", "-e", "-c", script], cwd=tmp_path, check=True)
    assert serve("--db", tmp_path / "backup.sqlite").get(CURRENT)["entrants"] == 2


@pytest.mark.requires("nginx")
def test_documented_nginx_configuration_holds_500_waiting_bots(serve, tmp_path):
    server, port = serve("--hosted"), find_free_port()
    tokens = [server.join(f"bot {number}") for number in range(500)]
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, 8192), hard_limit))
    with ExitStack() as stack:
        worker = stack.enter_context(run_nginx(tmp_path, port, server.port))
        clients = []
        for token in tokens:
            clients.append(stack.enter_context(socket.create_connection(("127.0.0.1", port), 20)))
            head = f"GET /v1/turn HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\n\r\n"
            clients[-1].sendall(head.encode())
        wait_until(lambda: worker.num_fds() > 2 * len(clients), 10)
        server.host("end")
        assert {client.recv(4096).split()[1] for client in clients} == {b"200"}
