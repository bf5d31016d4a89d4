import itertools
import math
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from dealer.errors import DealerError
from dealer.execution.chunks import CHUNKS_PER_WORKER, INTERRUPTED, run_chunks

each_local_executor = pytest.mark.parametrize(
    "threads", [True, False], ids=["threads", "processes"]
)


@each_local_executor
@pytest.mark.parametrize("jobs", [1, 3])
def test_results_come_in_the_order_of_their_chunks(jobs, threads):
    chunks, results = [20_000, 1, 2, 10_000, 3] * 3, []
    assert run_chunks(math.factorial, chunks, results.append, jobs=jobs, threads=threads) is None
    assert results == [math.factorial(chunk) for chunk in chunks]


@each_local_executor
def test_ctrl_c_ends_endless_work_with_few_chunks_in_flight_and_no_callback_interrupted(threads):
    chunks, results = itertools.count(), []
    handler = signal.getsignal(signal.SIGINT)

    def on_result(result):
        if result == 20:
            signal.raise_signal(signal.SIGINT)
        results.append(result)

    assert run_chunks(abs, chunks, on_result, jobs=2, threads=threads) == INTERRUPTED
    assert results == list(range(21))
    assert next(chunks) <= 21 + 2 * CHUNKS_PER_WORKER
    assert signal.getsignal(signal.SIGINT) is handler


def test_ctrl_c_does_not_wait_for_a_slow_process():
    def on_result(_):
        signal.raise_signal(signal.SIGINT)

    assert run_chunks(time.sleep, [0, 3600], on_result, jobs=1) == INTERRUPTED


@each_local_executor
def test_an_error_in_the_work_reaches_the_caller(threads):
    with pytest.raises(ValueError, match="nonnegative"):
        run_chunks(math.sqrt, [1, -1], print, jobs=1, threads=threads)


def test_a_process_that_dies_is_reported():
    with pytest.raises(DealerError, match="a worker process died"):
        run_chunks(os._exit, [1], print, jobs=1)


def test_workers_do_not_outlive_a_parent_that_is_killed():
    code = (
        "import time; from dealer.execution.chunks import run_chunks;"
        "run_chunks(time.sleep, [0, 3600], lambda _: print(flush=True), jobs=1)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as parent:
        parent.stdout.readline()
        assert psutil.Process(parent.pid).children()
        parent.kill()
        # The worker shares the parent's standard error, which closes only once both have exited.
        assert parent.communicate(timeout=30) == (b"", b"")


def test_too_many_jobs_are_refused():
    with pytest.raises(DealerError, match="jobs must be from 1 to 1024"):
        run_chunks(abs, [1], print, jobs=10**6)


def test_without_dask_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "dealer.execution.cluster", raising=False)
    with pytest.raises(DealerError, match=r"blackjack-dealer\[cluster\]"):
        run_chunks(abs, [1], print, cluster="tcp://127.0.0.1:1")


def test_importing_a_study_or_the_executor_loads_no_heavy_library():
    code = (
        "import sys, dealer.study, dealer.execution.chunks, dealer.cli.study;"
        "print(*{'numba', 'numpy', 'rich', 'matplotlib', 'distributed'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
