"""The pages' display lag and key latency, with 200 bots at full speed."""

import asyncio
import statistics
import sys
import threading
import time
from bisect import bisect_right
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import requests

from benchmarks.crowd import LoadGenerator
from benchmarks.measure import ENDLESS_OPTIONS, print_result, start_server
from harness.chromium import (
    CHROMIUM_PATH,
    MISSING_CHROMIUM_MESSAGE,
    PROJECTOR_VIEWPORT,
    launch_chromium,
)
from harness.server import CURRENT

BOT_COUNT = 200
DURATION_SECONDS = 10
PAGES = {
    "Leaderboard": ("/", "a.table-preview small"),
    "Table": ("/t/current/tables/1", "#subtitle"),
}
"""Each page's path, and the selector of the element that shows table 1's round."""

RECORD_FRAMES_SCRIPT = r"""selector => {
    window.recordedFrames = [];
    const recordFrame = () => {
        const text = document.querySelector(selector).textContent.replaceAll(",", "");
        recordedFrames.push([Date.now() / 1000, Number(text.match(/\d+/)[0])]);
        requestAnimationFrame(recordFrame);
    };
    recordFrame();
}"""
WAIT_FOR_PAINT_SCRIPT = (
    "() => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)))"
)


def poll_round(url, stop_event):
    """Poll table 1 until `stop_event` is set. Returns (request time, round) samples."""
    samples = []
    with requests.Session() as session:
        session.trust_env = False
        while not stop_event.wait(0.02):
            request_time = time.time()
            samples.append((request_time, session.get(f"{url}{CURRENT}/tables/1").json()["round"]))
    return samples


def compute_lags(frames, samples):
    """For each frame, how long its round had been over by the time the next frame replaced it.

    A round is taken to end when it was last known to be in play, which overestimates the lag.
    """
    rounds = [round for _, round in samples]
    for (_, shown_round), (replace_time, _) in pairwise(frames):
        if sample_count := bisect_right(rounds, shown_round):
            yield max(0, replace_time - samples[sample_count - 1][0])


def measure_page(browser, server, path, selector):
    page = browser.new_page(viewport=PROJECTOR_VIEWPORT)
    page.goto(server.url + path)
    page.locator(selector).first.filter(has_text="round").wait_for()
    stop_event, key_latencies = threading.Event(), []
    with ThreadPoolExecutor() as pool:
        samples = pool.submit(poll_round, server.url, stop_event)
        page.evaluate(RECORD_FRAMES_SCRIPT, selector)
        deadline = time.monotonic() + DURATION_SECONDS
        while (start_time := time.monotonic()) < deadline:
            page.keyboard.press("Tab")
            page.evaluate(WAIT_FOR_PAINT_SCRIPT)
            key_latencies.append(time.monotonic() - start_time)
            time.sleep(0.1)
        frames = page.evaluate("recordedFrames")
        stop_event.set()
    page.close()
    assert frames[-1][1] > frames[0][1], "the displayed round did not advance"
    return list(compute_lags(frames, samples.result())), key_latencies


def format_latencies(seconds):
    return f"median {statistics.median(seconds) * 1000:.0f} ms, worst {max(seconds) * 1000:.0f} ms"


def main():
    if not CHROMIUM_PATH:
        sys.exit(MISSING_CHROMIUM_MESSAGE)
    with launch_chromium() as browser:
        for name, (path, selector) in PAGES.items():
            with start_server("--hosted", *ENDLESS_OPTIONS) as server, ThreadPoolExecutor() as pool:
                tokens = [server.join(f"bot {number}") for number in range(BOT_COUNT)]
                coroutine = LoadGenerator(server.port).run_stages(
                    server, tokens, 0, [DURATION_SECONDS + 6]
                )
                load = pool.submit(asyncio.run, coroutine)
                lags, key_latencies = measure_page(browser, server, path, selector)
                assert not load.done(), "the bots stopped before the measurement did"
                rate = load.result()[0][0]
            print_result(
                f"{name} at {rate:,.0f} moves/s: behind by", format_latencies(lags), "under 1000 ms"
            )
            print_result(
                f"{name}: from a key to the next frame",
                format_latencies(key_latencies),
                "median under 200 ms",
            )


if __name__ == "__main__":
    main()
