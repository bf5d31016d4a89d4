"""Bounded loads on a server of ours on loopback, and honest bots that play meanwhile."""

import asyncio
import json
import resource
import socket
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress

from harness.command import DEALER

SOURCES = ("127.0.0.1", "127.0.0.2")
"""The first is also the honest bots' address."""


def raise_file_limit():
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, 20_000), hard_limit))


def create_limited_command(file_limit):
    return ["bash", "-c", f'ulimit -n {file_limit}; exec "$@"', "bash", *DEALER, "serve"]


def encode_request(request_line, token="", body=None):
    content = b"" if body is None else json.dumps(body).encode()
    authorization = f"Authorization: Bearer {token}\r\n" if token else ""
    head = f"{request_line} HTTP/1.1\r\nHost: localhost\r\n{authorization}"
    return f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content


class HttpClient:
    """One connection at a time, reopened after the server or the caller closes it."""

    def __init__(self, port, source=SOURCES[0]):
        self.port, self.source, self.reader, self.writer = port, source, None, None

    def close(self):
        if self.writer:
            self.writer.close()
        self.writer = None

    async def send_bytes(self, data):
        if not self.writer:
            self.reader, self.writer = await asyncio.open_connection(
                "127.0.0.1", self.port, local_addr=(self.source, 0)
            )
        self.writer.write(data)

    async def send_request(self, request_line, token="", body=None):
        """Return the status and the JSON."""
        await self.send_bytes(encode_request(request_line, token, body))
        head = await self.reader.readuntil(b"\r\n\r\n")
        length = int(head.partition(b"Content-Length: ")[2].split()[0])
        content = await self.reader.readexactly(length)
        if b"Connection: close" in head:
            self.close()
        return int(head.split()[1]), json.loads(content)

    async def send_until_answered(self, *request):
        """As an anonymous client must, since it may be shed."""
        while True:
            try:
                status, result = await self.send_request(*request)
                if result.get("code") != "rate_limited":
                    return status, result
            except OSError, EOFError:
                self.close()
            await asyncio.sleep(0.1)


class HonestBots:
    """They move at once, retry nothing, and open a new connection for every 20th turn."""

    def __init__(self, port):
        self.port, self.move_seconds = port, []

    async def play(self, token):
        with closing(HttpClient(self.port)) as client:
            view = {"status": "waiting"}
            while view["status"] in ("waiting", "your_turn"):
                if view["status"] == "waiting":
                    status, view = await client.send_request("GET /v1/turn", token)
                else:
                    if not view["turn"] % 20:
                        client.close()
                    action = "wager" if "wager" in view["legal"] else "stand"
                    move = {"turn": view["turn"], "action": action, "amount": 5}
                    started_at = time.perf_counter()
                    status, view = await client.send_request("POST /v1/turn?wait=0", token, move)
                    self.move_seconds.append(time.perf_counter() - started_at)
                assert status == 200, view


class Floods(ExitStack):
    """Each method is one kind of load. Its sockets stay open until this object is closed."""

    def __init__(self, port):
        super().__init__()
        self.port = port

    async def open_sockets(self, requests):
        """Send each on a socket of its own, and read nothing."""
        sockets, loop = [], asyncio.get_running_loop()
        for index, request in enumerate(requests):
            sockets.append(client := self.enter_context(socket.socket()))
            client.setblocking(False)
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            client.bind((SOURCES[index % 2], 0))
            with suppress(OSError):
                await loop.sock_connect(client, ("127.0.0.1", self.port))
                client.send(request)
        return sockets

    async def request_pages(self, count=9000):
        await self.open_sockets([encode_request("GET /host") * 3] * count)

    async def stay_silent(self, count=1000):
        await self.open_sockets([b""] * count)

    async def open_streams(self, keys):
        lines = (f"GET /v1/tournaments/{key}/stream" for key in keys)
        await self.open_sockets(map(encode_request, lines))

    async def send_one_byte_chunks(self, count=20):
        """Return how many of the connections the server closed."""
        head = b"POST /v1/players HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n"
        closed_count = 0
        for _ in range(count):
            with closing(HttpClient(self.port)) as client:
                await client.send_bytes(head + b"1\r\n \r\n" * (1 << 20) + b"0\r\n\r\n")
                with suppress(ConnectionError):
                    await client.reader.read()
                closed_count += 1
                client.writer.transport.abort()
        return closed_count

    async def play_practice(self, code, seconds, count=200):
        """Open tables with six house bots, play them flat out, and count the opening statuses."""
        body = {"name": "x", "rounds": 10**6, "opponents": ["mimic"] * 6, "code": code}
        body["chips"] = 10**8

        async def open_table():
            with closing(HttpClient(self.port)) as client:
                return await client.send_until_answered("POST /v1/practice", "", body)

        async def play_table(token):
            while True:
                with suppress(OSError, EOFError, AssertionError):  # It was shed or refused.
                    await HonestBots(self.port).play(token)
                await asyncio.sleep(0.1)

        responses = await asyncio.gather(*(open_table() for _ in range(count)))
        tokens = [ticket["token"] for status, ticket in responses if status == 201]
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*map(play_table, tokens)), seconds)
        return dict(Counter(status for status, _ in responses))

    async def join_and_leave(self, tournament, code, count=2000):
        """Return the status of one more join."""
        body = {"name": "x", "tournament": tournament, "code": code}

        async def repeat(source, cycle_count):
            with closing(HttpClient(self.port, source)) as client:
                for _ in range(cycle_count):
                    status, ticket = await client.send_until_answered("POST /v1/players", "", body)
                    if status == 201:
                        await client.send_until_answered("DELETE /v1/me", ticket["token"])
                return status

        sources = [f"127.0.0.{3 + index}" for index in range(20)]
        await asyncio.gather(*(repeat(source, count // len(sources)) for source in sources))
        return await repeat(sources[0], 1)

    async def abandon_polls(self, token):
        """Close four long polls of a player who is waiting, and return the status of a fifth."""
        sockets = await self.open_sockets([encode_request("GET /v1/turn", token)] * 4)
        await asyncio.sleep(0.5)
        for client in sockets:
            client.close()
        await asyncio.sleep(0.5)
        with closing(HttpClient(self.port)) as client:
            return (await client.send_request("GET /v1/turn?wait=0.1", token))[0]
