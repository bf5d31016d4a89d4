"""A hosted server syncs before it answers. strace shows the order, and slows or fails the syncs."""

import asyncio
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
import requests

from harness.floods import HonestBots
from harness.server import CURRENT, create_auth_headers, wait_until

WAGER = {"turn": 1, "action": "wager", "amount": 5}


@contextmanager
def trace_worker(server, *options):
    """Attach strace to every thread of the worker, and yield the path of its output."""
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    (worker,) = psutil.Process(server.process.pid).children()
    path = server.directory / "trace"
    command = ["strace", "-f", "-y", "-s", "2000", "-o", path, "-p", str(worker.pid), *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as strace:
        try:
            if "attached" not in (message := strace.stderr.readline()):
                pytest.skip(f"ptrace is refused: {message}")
            yield path
        finally:
            strace.terminate()


def list_synced_counts(trace):
    """For each send: its text, how many log writes came before it, and how many were synced."""
    sends, written_count, synced_count, covered_count = [], 0, 0, 0
    for line in trace.splitlines():
        if re.search(r"pwrite64\(\d+<\S+sqlite-wal>", line):
            written_count += 1
        elif "sendto(" in line:
            sends.append((line, written_count, synced_count))
        if re.search(r"fdatasync\(\d+<\S+sqlite-wal>", line):
            covered_count = written_count
        if re.search(r"fdatasync.*\) += 0", line):
            synced_count = covered_count
    return sends


def test_no_response_precedes_the_sync_of_the_writes_before_it(serve):
    server = serve("--hosted", "--rounds", 3, "--timeout", 0)
    with trace_worker(server, "-e", "trace=pwrite64,fdatasync,sendto") as path:
        ann = server.add_teams("ann")["ann"]
        classic = server.post(f"/c/{ann}/player")["playerId"]
        server.host("start")
        assert server.get("/setWager", playerId=classic, wager=5) == {"success": True}
        (view,) = server.post("/v1/turns", ann)["turns"]
        move = {"match": view["match"], "turn": view["turn"], "action": "stand"}
        assert server.post("/v1/turns", ann, moves=[move])["errors"] == []
        assert server.post("/v1/turn", ann, **WAGER | {"turn": 3})["turn"] == 4
        server.host("pause")
    sends = list_synced_counts(path.read_text())
    assert len({written_count for _, written_count, _ in sends}) == 7
    assert [
        line for line, written_count, synced_count in sends if synced_count < written_count
    ] == []


def test_concurrent_moves_share_syncs_and_each_waits_for_one_that_began_after_its_write(serve):
    server = serve("--hosted", "--rounds", 2, "--seats", 1, "--timeout", 0)
    tokens = [server.join(f"bot {number}") for number in range(20)]
    server.host("start")
    bots = HonestBots(server.port)

    async def play_all():
        await asyncio.gather(*map(bots.play, tokens))

    options = (
        "-e",
        "trace=recvmsg,pwrite64,fdatasync,sendto",
        "-e",
        "inject=fdatasync:delay_exit=50ms",
    )
    with trace_worker(server, *options) as path:
        asyncio.run(play_all())
    trace = path.read_text()
    assert trace.count("fdatasync(") < len(bots.move_seconds) / 2
    moves, checked_count = {}, 0
    lines = trace.splitlines()
    for index, line in enumerate(lines):
        if found := re.search(r"recvmsg\((\d+)<.*POST /v1/turn", line):
            moves[found[1]] = index
        elif (found := re.search(r"sendto\((\d+)<", line)) and found[1] in moves:
            since_move = "\n".join(lines[moves.pop(found[1]) : index + 1])
            *_, synced_count = list_synced_counts(since_move)[-1]
            assert synced_count > 0
            checked_count += 1
    assert checked_count > 0


def test_a_slow_sync_blocks_no_other_request_and_is_charged_to_no_clock(serve):
    server = serve("--hosted", "--time-bank", 600, "--timeout", 2)
    ann = server.join("ann")
    options = "-e", "trace=fdatasync", "-e", "inject=fdatasync:delay_exit=2500ms:when=1"
    with trace_worker(server, *options) as path, ThreadPoolExecutor() as pool:
        headers = create_auth_headers(ann)
        poll = pool.submit(requests.get, f"{server.url}/v1/turn", headers=headers, timeout=60)
        start = pool.submit(server.host, "start")
        wait_until(lambda: "fdatasync" in path.read_text())
        assert requests.get(f"{server.url}/static/js/stream.js", timeout=60).ok
        assert not start.done()
        assert poll.result().json()["status"] == "your_turn"
        assert server.post("/v1/turn", ann, **WAGER)["turn"] == 2
    assert server.host("pause") and server.get("/v1/me", ann)["timeBankLeft"] > 598


def test_after_a_failed_sync_nothing_is_answered_as_success_until_a_restart(serve):
    server = serve("--hosted", "--timeout", 0)
    ann = server.join("ann")
    server.host("start")
    stream = server.request("GET", f"{CURRENT}/stream?table=1", stream=True)
    lines = stream.iter_lines(chunk_size=None)
    assert any(line.startswith(b"data:") for line in lines)
    with trace_worker(server, "-e", "trace=fdatasync", "-e", "inject=fdatasync:error=EIO:when=1"):
        first = server.request("POST", "/v1/turn", ann, json=WAGER)
    repeat = server.request("POST", "/v1/turn", ann, json=WAGER)
    for response in (
        first,
        repeat,
        server.request("GET", CURRENT),
        server.request("GET", "/games"),
    ):
        assert (response.status_code, response.json()["code"]) == (503, "journal_failed")
    with stream, pytest.raises(requests.exceptions.ChunkedEncodingError):
        assert not any(line.startswith(b"data:") for line in lines)
    assert server.log.count("cannot be synced") == 1
    server.kill()
    server.start()
    assert server.post("/v1/turn", ann, **WAGER)["turn"] == 2
