import os
import signal
import socket
import subprocess
import sys
import time

import naive
import numpy as np
import pandas as pd
import pytest
from conftest import SAMPLES

import simaudit
from simaudit.runtime import progress_listener


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def cluster():
    from distributed import Client

    address, dask = free_address(), [sys.executable, "-m", "dask"]
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host", "127.0.0.1"]
    commands = [[*dask, "scheduler", *local, "--port", address.split(":")[-1]]]
    commands += [[*dask, "worker", address, *local, "--nthreads", "1", "--no-nanny"]] * 2
    processes = [
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for command in commands
    ]
    try:
        with Client(address, timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
        yield address, processes[1:]
    finally:
        for started in processes:
            started.kill()
            started.wait()


def test_a_cluster_gives_the_local_scores_even_when_a_worker_dies(cluster, monkeypatch):
    address, workers = cluster
    monkeypatch.setattr("simaudit.similarity.engine.tiles._WORK_PER_TILE", 1e6)
    table = np.random.default_rng(5).normal(size=(12_000, 6)).round(2)
    local = simaudit.dataset_similarity(table, metric="cot2").results[0]
    remote = simaudit.dataset_similarity(table, metric="cot2", scheduler=address, scores="scores.parquet").results[0]
    assert (remote.value, pd.read_parquet("scores.parquet").cot2.tolist()) == (local.value, local.scores.tolist())
    small = simaudit.dataset_similarity(table[:300], metric="tanimoto", scheduler=address).results[0]
    assert small.scores == pytest.approx(naive.scores(table[:300], "tanimoto"))

    def kill_midway(task, share):
        if share > 0.3 and workers[0].poll() is None:
            os.kill(workers[0].pid, signal.SIGKILL)
            workers[0].wait()

    token = progress_listener.set(kill_midway)
    try:
        survived = simaudit.dataset_similarity(table, metric="cot2", scheduler=address).results[0]
    finally:
        progress_listener.reset(token)
    assert workers[0].poll() == -signal.SIGKILL
    assert survived.value == local.value

    workers[1].kill()
    time.sleep(1)
    monkeypatch.setattr("simaudit.similarity.engine.cluster._WORKERLESS_SECONDS", 1)
    with pytest.raises(simaudit.SimauditError, match="has no workers"):
        simaudit.dataset_similarity(table, metric="cot2", scheduler=address)


def test_no_scheduler_is_a_clear_error():
    with pytest.raises(simaudit.SimauditError, match="No Dask scheduler answers"):
        simaudit.dataset_similarity(SAMPLES / "orders_reference.csv", scheduler=free_address())
