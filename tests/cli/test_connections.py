"""Where requests go, which credentials they carry, and how their failures are reported."""

import json
import os
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import chain
from pathlib import Path

import psutil
import pytest

from harness.command import create_environment, run_dealer
from tests.bots.support import write_bot

PROXY_VARIABLES = ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY")
CLIENT_COMMANDS = [("host", "new", "--json"), ("host", "list"), ("bot", "mimic", "--practice")]
each_client = pytest.mark.parametrize("command", CLIENT_COMMANDS, ids=" ".join)


def list_interface_addresses():
    entries = chain(*psutil.net_if_addrs().values())
    return [entry.address for entry in entries if entry.family == socket.AF_INET]


@pytest.fixture(autouse=True)
def remove_proxy_variables(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def start_stub():
    """Starts servers that send fixed bytes. Each has a `url`, and the `requests` it received."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.server.requests.append(self.headers)
            self.wfile.write(self.server.response)

        do_POST = do_GET

    with ExitStack() as stack:

        def start(response=b"HTTP/1.0 403 Forbidden\r\n\r\n", tls_context=None):
            server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
            server.response, server.requests = response, []
            server.url = f"{'https' if tls_context else 'http'}://127.0.0.1:{server.server_port}"
            if tls_context:
                server.socket = tls_context.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def unresolvable_url(monkeypatch):
    """A URL whose DNS lookup fails without a query to the machine's resolver."""
    resolve = socket.getaddrinfo

    def resolve_known_hosts(host, *args, **kwargs):
        if host == "dealer.invalid":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_known_hosts)
    return "http://dealer.invalid:5000"


def test_a_local_server_is_reached_without_the_proxy(serve, start_stub):
    server, proxy = serve("--host", "0.0.0.0", "--rounds", 1), start_stub()
    variables = dict.fromkeys(PROXY_VARIABLES, proxy.url)
    for host in ("127.0.0.2", "LOCALHOST", "0.0.0.0", *list_interface_addresses()):
        url = f"http://{host}:{server.port}"
        for command in (["host", "list"], ["bot", "mimic", "--practice"]):
            result = server.dealer(*command, "--url", url, **variables)
            assert (result.returncode, proxy.requests) == (0, []), (url, result.stderr)


@pytest.mark.parametrize("command", [("bash", "bot.sh"), ("node", "bot.mjs")], ids=" ".join)
@pytest.mark.requires("node", "curl", "jq")
def test_a_starter_reaches_a_local_server_without_the_proxy(
    command, serve, start_stub, run_command, tmp_path
):
    server, proxy = serve("--host", "0.0.0.0", "--rounds", 1), start_stub()
    run_command("init", command[1])
    Path(".curlrc").write_text(f'proxy = "{proxy.url}"\ninclude\n')
    variables = dict.fromkeys(PROXY_VARIABLES, proxy.url)
    env = create_environment(HOME=tmp_path, NODE_USE_ENV_PROXY=1, DEALER_PRACTICE=1, **variables)
    for host in ("127.0.0.2", "user:password@localhost", "0.0.0.0", *list_interface_addresses()):
        env["DEALER_URL"] = f"http://{host}:{server.port}"
        result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=30)
        assert (result.returncode, proxy.requests) == (0, []), (host, result.stderr)
        assert "is finished" in result.stdout


def test_other_credentials_do_not_replace_the_bearer_token(serve, tmp_path):
    server = serve("--hosted", "--rounds", 1)
    (tmp_path / "netrc").write_text("default login user password secret\n")
    result = server.dealer("host", "new", NETRC=tmp_path / "netrc")
    assert result.returncode == 0, result.stderr
    url = server.url.replace("//", "//user:secret@")
    for command in CLIENT_COMMANDS:
        result = server.dealer(*command, "--url", url)
        assert result.returncode == 0, result.stderr


@each_client
@pytest.mark.parametrize("status", [301, 307])
def test_a_redirect_is_reported_and_not_followed(command, status, start_stub, run_command):
    target = start_stub(b'HTTP/1.0 200 OK\r\n\r\n{"tournaments": []}')
    stub = start_stub(f"HTTP/1.0 {status} Moved\r\nLocation: {target.url}\r\n\r\n".encode())
    output = run_command(*command, "--url", stub.url, status=1)
    assert f"{status}, a redirect: it has moved to {target.url}" in output.err
    assert (output.out, target.requests) == ("", [])


@each_client
@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (b"HTTP/1.0 200 OK\r\n\r\n{}", "200, and is not a blackjack server"),
        (b"HTTP/1.0 401 Unauthorized\r\n\r\n", "401, and is not a blackjack server"),
        (b"HTTP/1.0 502 Bad Gateway\r\n\r\n", "502: no server responds behind its reverse proxy"),
        (b"SSH-2.0-OpenSSH\r\n", "does not respond in HTTP"),
    ],
)
def test_another_service_is_reported(command, response, expected, start_stub, run_command):
    assert expected in run_command(*command, "--url", start_stub(response).url, status=1).err


@each_client
@pytest.mark.requires("openssl")
def test_an_untrusted_certificate_is_reported(command, start_stub, run_command):
    openssl = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key -out certificate"
    subprocess.run(openssl.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("certificate", "key")
    error = run_command(*command, "--url", start_stub(tls_context=context).url, status=1).err
    assert "is not trusted (self-signed certificate)" in error


@each_client
def test_a_dns_failure_is_reported(command, unresolvable_url, run_command):
    assert "DNS cannot resolve" in run_command(*command, "--url", unresolvable_url, status=1).err


@each_client
def test_a_proxy_failure_is_reported(command, unresolvable_url, run_command, monkeypatch):
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed_port.getsockname()[1]}")
        error = run_command(*command, "--url", unresolvable_url, status=1).err
    assert "failed at the proxy (Connection refused)" in error


def test_a_remote_server_is_proxied_without_the_saved_token(
    unresolvable_url, start_stub, run_command, monkeypatch
):
    proxy = start_stub()
    Path("data/dealer").mkdir(parents=True)
    Path("data/dealer/5000.token").write_text("secret")
    monkeypatch.setenv("http_proxy", proxy.url)
    error = run_command("host", "list", "--url", unresolvable_url, status=1).err
    assert "403 through a proxy" in error
    assert [headers["Authorization"] for headers in proxy.requests] == [None]


def test_a_timeout_is_reported(run_command, monkeypatch):
    monkeypatch.setattr("dealer.bots.client.RESPONSE_TIMEOUT", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"127.0.0.1:{listener.getsockname()[1]}"
        error = run_command("bot", "mimic", "--url", url, status=1).err
    assert "timed out: no response in 0.1 seconds" in error


@pytest.mark.requires("node", "curl", "jq")
def test_a_command_bot_gets_no_host_token_and_no_proxy_for_a_local_server():
    command = "jq -n [env.DEALER_HOST_TOKEN,env.no_proxy]"
    result = run_dealer("bot", command, DEALER_HOST_TOKEN="secret", no_proxy="intranet")
    assert json.loads(result.stdout) == [None, "intranet,127.0.0.1"]


@pytest.mark.parametrize("command", [("bot", "--practice"), ("arena", "--no-grade")], ids=" ".join)
def test_a_python_bot_gets_no_host_token(command, serve, tmp_path):
    check = 'assert "DEALER_HOST_TOKEN" not in os.environ'
    bot = write_bot(tmp_path / "bot.py", check, top=f"import os\n{check}")
    result = serve().dealer(*command, bot, "--rounds", 1, DEALER_HOST_TOKEN="secret")
    assert result.returncode == 0, result.stderr
