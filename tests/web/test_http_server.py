"""Our HTTP server's contact with clients, with httptools, and with gunicorn's TLS settings."""

import json
import socket
import ssl
import subprocess
import sys

import pytest

BODY = b'{"name": "ann"}'
CHUNKED_BODY = b"Transfer-Encoding: chunked\r\n\r\nf\r\n%b\r\n0\r\n\r\n" % BODY
SIZED_BODY = b"Content-Length: 15\r\n\r\n" + BODY
UPGRADE = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AA\r\n"
JOIN = b"POST /v1/players HTTP/1.1\r\nHost: a\r\n"
LAST_REQUEST = b"GET /healthz HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"


def exchange_bytes(server, *packets):
    """Return all that the server sends until it closes the connection."""
    with socket.create_connection(("127.0.0.1", server.port), 30) as client:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for packet in packets:
            client.sendall(packet)
        with client.makefile("rb") as response:
            return response.read()


@pytest.mark.parametrize("is_split", [False, True])
@pytest.mark.parametrize(
    "request_bytes",
    [
        JOIN + CHUNKED_BODY,
        JOIN + UPGRADE + SIZED_BODY,
        JOIN + UPGRADE + CHUNKED_BODY,
        JOIN + b"Cookie: " + b"x" * 20000 + b"\r\n" + SIZED_BODY + b"\r\n",
        b"POST http://a/v1/players HTTP/1.1\r\nhost: a\r\n" + SIZED_BODY.lower(),
        b"POST /v1/players HTTP/1.0\r\nConnection: keep-alive\r\n" + SIZED_BODY,
    ],
    ids=["chunked", "upgrade", "chunked upgrade", "cookies", "absolute", "1.0"],
)
def test_each_framing_is_read_and_the_connection_stays_usable(server, request_bytes, is_split):
    data = request_bytes + LAST_REQUEST
    packets = [data[start : start + 7] for start in range(0, len(data), 7)] if is_split else [data]
    response = exchange_bytes(server, *packets)
    assert response.startswith(b"HTTP/1.1 201") and b'"name":"ann"' in response
    assert b'{"status":"ok"' in response


def test_a_client_that_expects_100_continue_gets_it(server):
    with socket.create_connection(("127.0.0.1", server.port), 30) as client:
        client.sendall(JOIN + b"Expect: 100-continue\r\nContent-Length: 15\r\n\r\n")
        assert client.recv(4096) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(BODY)
        assert client.recv(4096).startswith(b"HTTP/1.1 201")


def test_a_name_in_raw_utf_8_is_read_from_the_url(server):
    response = exchange_bytes(server, "POST /player?name=René HTTP/1.0\r\n\r\n".encode())
    assert json.loads(response.partition(b"\r\n\r\n")[2])["player"]["name"] == "René"


def test_head_has_no_body_and_leaves_no_stream_open(server):
    head = b"HEAD /v1/tournaments/current/stream HTTP/1.1\r\nHost: a\r\n\r\n"
    response = exchange_bytes(server, head + LAST_REQUEST)
    assert response.partition(b"\r\n\r\n")[2].startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize(
    "rest",
    [b"Content-Length: 3\r\n" + CHUNKED_BODY, b"X: y\r\n" * 200 + b"\r\n", b"X: " + b"y" * 70000],
    ids=["two framings", "many headers", "endless header"],
)
def test_an_ambiguous_or_oversized_head_ends_the_connection(server, rest):
    response = exchange_bytes(server, JOIN + rest + LAST_REQUEST)
    assert response.startswith(b"HTTP/1.1 400") and response.count(b"HTTP/1.1") == 1


@pytest.mark.requires("openssl")
def test_gunicorn_serves_tls(serve, tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    openssl = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"]
    subprocess.run([*openssl, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    gunicorn = [sys.executable, "-m", "gunicorn", "application:application"]
    server = serve("--keyfile", key, "--certfile", certificate, command=gunicorn)
    context = ssl.create_default_context(cafile=certificate)
    with (
        socket.create_connection(("127.0.0.1", server.port), 30) as plain,
        context.wrap_socket(plain, server_hostname="test") as client,
        client.makefile("rb") as response,
    ):
        client.sendall(JOIN + b"X: " + b"y" * 9000 + b"\r\n" + SIZED_BODY + LAST_REQUEST)
        assert b'"name":"ann"' in response.read()
