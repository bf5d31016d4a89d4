"""A Dask cluster on loopback, for the tests of everything that can run on one."""

import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

from harness.server import wait_until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def start_dask(tmp_path):
    """Starts `start_dask` commands, and kills them after the test."""
    with ExitStack() as stack:

        def start(*args):
            command = [sys.executable, "-m", "dask", *args, *LOOPBACK]
            process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


def start_scheduler(start_dask, path):
    scheduler = start_dask("scheduler", "--port", "0", "--scheduler-file", path)
    wait_until(lambda: path.exists() and path.read_text().rstrip().endswith("}"))
    return scheduler, json.loads(path.read_text())["address"]
