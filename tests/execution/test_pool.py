"""The process pool: isolation, failures, and when a process is replaced."""

import importlib
import math
import os
import subprocess
import sys
from contextlib import closing

import pytest

from dealer.errors import Refusal
from dealer.execution.pool import ProcessPool

MODULE_SOURCE = """
from dealer.odds.compilation import compile_cached

@compile_cached
def twice(number): return 2 * number

names = {}
exec("def twice(number): return 2 * number", names)
uncached = compile_cached(names["twice"])

def call_cached(number): return twice(number)
def call_uncached(number): return uncached(number)
"""


@pytest.fixture
def pool(tmp_path, monkeypatch):
    (tmp_path / "doubling.py").write_text(MODULE_SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    with closing(ProcessPool(1, lean=True)) as pool:
        yield pool
    sys.modules.pop("doubling", None)


def is_replaced_by(pool, function_name):
    before = pool.call(os.getpid)
    assert pool.call(getattr(importlib.import_module("doubling"), function_name), 4) == 8
    return pool.call(os.getpid) != before


def test_a_worker_that_compiled_is_replaced_by_one_that_loads_the_cache(pool):
    assert is_replaced_by(pool, "call_cached")
    assert not is_replaced_by(pool, "call_cached")


def test_a_worker_stays_if_the_next_would_have_to_compile_again(pool):
    assert not is_replaced_by(pool, "call_uncached")


def test_standard_streams_of_a_function_do_not_corrupt_the_pipes(pool, capfd):
    assert pool.call(print, "from print", flush=True) is None
    assert pool.call(os.write, 1, b"from C\n") == 7
    assert pool.call(os.read, 0, 10) == b""
    assert capfd.readouterr() == ("", "from print\nfrom C\n")


def test_a_worker_does_not_inherit_the_host_token(pool, monkeypatch):
    monkeypatch.setenv("DEALER_HOST_TOKEN", "secret")
    assert pool.call(os.getenv, "DEALER_HOST_TOKEN") is None


@pytest.mark.parametrize(
    ("function", "expected_log"), [(math.sqrt, "ValueError"), (os._exit, "exited with status")]
)
def test_a_failure_is_logged_and_refused_and_the_pool_recovers(
    pool, caplog, function, expected_log
):
    with pytest.raises(Refusal) as refusal:
        pool.call(function, -1)
    assert refusal.value.code == "solver_failed"
    assert expected_log in caplog.text
    assert pool.call(abs, -1) == 1


def test_idle_processes_are_released_after_the_timeout(pool, monkeypatch):
    pid = pool.call(os.getpid)
    pool.release_idle()
    assert pool.call(os.getpid) == pid
    monkeypatch.setattr("dealer.execution.pool.IDLE_SECONDS", -1)
    pool.release_idle()
    assert pool.call(os.getpid) != pid


def test_a_call_under_gevent_blocks_only_its_own_greenlet():
    code = """
from gevent import monkey; monkey.patch_all()
import gevent, signal
from dealer.execution.pool import ProcessPool
pool = ProcessPool(2)
blocked = gevent.spawn(pool.call, signal.pause)
gevent.sleep(0.1)
print(pool.call(abs, -1))
blocked.kill()
pool.close()
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1\n"
