"""Helpers shared by the server benchmarks."""

import tempfile
from contextlib import contextmanager, suppress

import psutil

from harness.server import Server

ENDLESS_OPTIONS = ("--rounds", 10**6, "--chips", 10**8)


@contextmanager
def start_server(*options, **keywords):
    with (
        tempfile.TemporaryDirectory() as directory,
        Server(directory, *options, **keywords) as server,
    ):
        yield server


def measure_memory_mb(server, include_solvers=True):
    """Resident memory in MB, summed over the server's processes. Shared pages count in each."""
    parent, total = psutil.Process(server.process.pid), 0
    for process in (parent, *parent.children(recursive=include_solvers)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def print_result(label, value, target=""):
    print(f"{label:<58} {value:<34} {target and f'target: {target}'}".rstrip(), flush=True)
