"""Classic polling compared with an empty Flask route on Werkzeug; launch time; idle memory."""

import re
import shutil
import socket
import statistics
import subprocess
import sys
import time

from benchmarks.measure import measure_memory_mb, print_result, start_server
from harness.server import wait_until

EMPTY_APP_SOURCE = """
import logging, sys, flask
logging.getLogger("werkzeug").setLevel(logging.ERROR)
app = flask.Flask("empty")
app.add_url_rule("/", "empty", lambda: "")
app.run(port=int(sys.argv[1]))
"""
REPETITIONS = 3


def run_wrk(url):
    """Requests a second and the 99th percentile in milliseconds, from 32 connections."""
    command = ["wrk", "--threads=1", "--connections=32", "--duration=3s", "--latency", url]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in output, output
    number, unit = re.search(r"99%\s+([\d.]+)(\w+)", output).groups()
    rate = float(re.search(r"Requests/sec:\s+([\d.]+)", output)[1])
    return rate, float(number) * {"us": 1e-3, "ms": 1, "s": 1e3}[unit]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def measure_launch_time():
    start_time = time.perf_counter()
    with start_server() as server:
        server.get("/players")
        return time.perf_counter() - start_time


def main():
    print_result(
        "First answer after launch",
        f"{max(measure_launch_time() for _ in range(5)):.2f} s, worst of 5",
        "under 1 s",
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [sys.executable, "-c", EMPTY_APP_SOURCE, str(port)]
    with (
        start_server("--timeout", 0, "--seed", "bench") as server,
        subprocess.Popen(command, stdout=subprocess.DEVNULL) as baseline_process,
    ):
        try:
            print_result("Idle memory", f"{measure_memory_mb(server):.0f} MB", "under 100 MB")
            tokens = [server.join(name) for name in "abcd"]
            server.host("start")
            while len(server.get("/games")[0]["revealedCards"]) < 20:
                for token in tokens:
                    (
                        server.get("/stand", playerId=token),
                        server.get("/setWager", playerId=token, wager=5),
                    )
            server.standings(graded=True)
            wait_until(lambda: is_listening(port))
            urls = {
                "Empty Flask route on Werkzeug": f"http://127.0.0.1:{port}/",
                "/myTurn": f"{server.url}/myTurn?playerId={tokens[0]}",
                "/game/<id>": f"{server.url}/game/{server.get('/games')[0]['id']}",
            }
            repetitions = [[run_wrk(url) for url in urls.values()] for _ in range(REPETITIONS)]
        finally:
            baseline_process.terminate()
    baseline_rate = None
    for name, runs in zip(urls, zip(*repetitions, strict=True), strict=True):
        rate, p99 = map(statistics.median, zip(*runs, strict=True))
        target, baseline_rate = (
            "2x, p99 under 25 ms" if baseline_rate else "",
            baseline_rate or rate,
        )
        print_result(name, f"{rate:,.0f}/s, {rate / baseline_rate:.2f}x, p99 {p99:.1f} ms", target)


if __name__ == "__main__":
    if not shutil.which("wrk"):
        sys.exit("This benchmark needs wrk on the PATH.")
    main()
