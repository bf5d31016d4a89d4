import socket

import distributed
import pytest

from dealer import Rules
from dealer.errors import DealerError
from dealer.execution import cluster
from dealer.execution.chunks import run_chunks
from dealer.study import study
from dealer.study.simulation import runner
from tests.execution import support

start_dask = support.start_dask


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(
    start_dask, tmp_path, monkeypatch
):
    monkeypatch.setattr(runner, "CHUNK_ROUNDS", 200_000)
    settings = {"strategies": "hi-lo", "rounds": 1000, "sessions": 6000, "seed": 1}
    local = study(**settings)
    scheduler, address = support.start_scheduler(start_dask, tmp_path / "scheduler.json")

    with monkeypatch.context() as patch:
        patch.setattr(cluster, "NO_WORKER_TIMEOUT", 0)
        with pytest.raises(DealerError, match="has had no worker"):
            run_chunks(abs, [1], print, cluster=address)

    workers = [start_dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)

        def kill_one(done, total_rounds):
            if done == total_rounds // 3:
                workers[0].kill()

        assert study(**settings, cluster=address, progress=kill_one) == local
        assert len(client.nthreads()) == 1

    with pytest.raises(DealerError, match="unknown preset"):
        run_chunks(Rules.preset, ["reno"], print, cluster=address)

    settings["sessions"] = 10**9
    partial_study = study(**settings, cluster=address, progress=lambda *_: scheduler.kill())
    assert partial_study.stopped == f"the scheduler at {address} was lost"
    assert partial_study[0].rounds >= 200_000


def test_an_address_where_no_scheduler_answers_is_refused(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{closed.getsockname()[1]}", "nonsense://"):
            with pytest.raises(DealerError, match="no Dask scheduler answers"):
                run_chunks(abs, [1], print, cluster=address)
