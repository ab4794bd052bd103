"""Streams, baselines and clusters."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import naive
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from conftest import SAMPLES

import simaudit
from simaudit.checks.profile import build_profile
from simaudit.runtime import progress_listener
from simaudit.tables.loading import load
from simaudit.tables.options import ReadOptions

REFERENCE, DRIFTED, CLEAN = (SAMPLES / f"orders_{name}.csv" for name in ("reference", "drifted", "clean"))


def tall(seed, rows=12_000):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.lognormal(size=(rows, 3)).round(3), columns=list("abc"))
    return frame.assign(
        id=np.arange(rows) + seed * rows,
        b=frame.b.mask(random.random(rows) < 0.2),
        late=pd.Series(random.random(rows)).mask(np.arange(rows) < rows // 2),
        tag=random.choice(list("uvw"), rows),
    )


def saved(frame, name):
    if name.endswith(".csv"):
        frame.to_csv(name, index=False)
    else:
        frame.to_parquet(name, row_group_size=1000)
    return name


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_stream_gives_the_same_similarity(suffix, streaming, monkeypatch):
    name = saved(tall(0), "tall" + suffix)
    whole = simaudit.dataset_similarity(name)
    streaming()
    monkeypatch.setattr("simaudit.tables.streaming._SAMPLE_CELLS", 1)
    streamed = simaudit.dataset_similarity(name)
    assert streamed.input == whole.input
    assert streamed.results[0].value == pytest.approx(whole.results[0].value, abs=1e-12)
    for estimate, exact in zip(streamed.results[1:], whole.results[1:], strict=True):
        assert estimate.method == "sample"
        assert estimate.interval[0] <= exact.value <= estimate.interval[1]


def test_a_streams_interval_allows_for_its_sample_of_rows(streaming, monkeypatch):
    frame = tall(1)[["a", "c"]]
    exact = simaudit.dataset_similarity(frame, metric="cot1").results[0].value
    name = saved(frame, "tall.parquet")
    streaming()
    monkeypatch.setattr("simaudit.tables.streaming._SAMPLE_CELLS", 1)
    intervals = [simaudit.dataset_similarity(name, metric="cot1", seed=seed).results[0].interval for seed in range(60)]
    assert np.mean([low <= exact <= high for low, high in intervals]) >= 0.9


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_stream_gives_the_same_drift(suffix, streaming, monkeypatch):
    monkeypatch.setattr("simaudit.checks.profile.MOST_SAMPLED_ROWS", 3_000)
    current = tall(2)
    current.loc[11_000, "id"] = current.id[5]
    names = saved(tall(1), "before" + suffix), saved(current.assign(a=current.a * 2), "after" + suffix)
    whole = simaudit.detect_drift(*names)
    streaming()
    assert simaudit.detect_drift(*names).to_dict() == whole.to_dict()
    assert [(finding.check, *finding.columns) for finding in whole.findings] == [
        ("duplicates", "id"),
        ("distribution", "a"),
    ]


def test_the_sketch_estimates_the_share_of_repeats(monkeypatch):
    monkeypatch.setattr("simaudit.checks.profile._SKETCH_SIZE", 10_000)
    frame = pd.DataFrame(np.random.default_rng(3).integers(0, 300, (100_000, 2)))
    frame[::3] = 0
    assert build_profile([load(frame, ReadOptions())], 0).repeated_share == pytest.approx(
        frame.duplicated().mean(), abs=0.015
    )


def test_a_job_that_cannot_fit_says_so_first():
    with pytest.raises(simaudit.SimauditError, match=r"needs about .* GiB of memory.*--top"):
        simaudit.matrix(np.zeros((900_000, 1)))
    with pytest.raises(simaudit.SimauditError, match=r"the disk has .* free.*--top"):
        simaudit.matrix(np.zeros((4_000_000, 1)), output="huge.npy")
    assert not list(Path().iterdir())


def test_a_baseline_stands_in_for_its_table():
    simaudit.save_baseline(REFERENCE, "baseline.parquet")
    for current in (DRIFTED, CLEAN, REFERENCE):
        assert (
            simaudit.detect_drift("baseline.parquet", current).findings
            == simaudit.detect_drift(REFERENCE, current).findings
        )
    messy = SAMPLES / "orders_messy.csv"
    assert (
        simaudit.find_outliers(messy, reference="baseline.parquet").outliers
        == simaudit.find_outliers(messy, reference=REFERENCE).outliers
    )
    assert not simaudit.audit(DRIFTED, reference="baseline.parquet").passed
    assert simaudit.detect_drift(
        "baseline.parquet", DRIFTED, exclude=["price", "region", "weight_kg", "order_id"]
    ).passed
    with pytest.raises(simaudit.SimauditError, match="can only be the reference"):
        simaudit.detect_drift(CLEAN, "baseline.parquet")


def test_a_baseline_keeps_no_ids_or_free_text():
    frame = tall(4).assign(id=lambda f: f.id + 987_000_000, email=lambda f: "secret" + f.id.astype(str))
    result = simaudit.save_baseline(frame, "baseline.parquet")
    table = pq.read_table("baseline.parquet")
    assert table.column_names == ["a", "b", "c", "late", "tag"]
    assert b"secret" not in table.schema.metadata[b"simaudit.baseline"]
    assert b"987048" not in table.schema.metadata[b"simaudit.baseline"]
    assert "real rows" in result.notes[-1]


def test_a_baseline_masks_text_with_many_values_and_still_compares_it():
    def table(seed, customers):
        random = np.random.default_rng(seed)
        return pd.DataFrame(
            {"email": [f"secret{n}" for n in random.zipf(1.2, 2000) % customers], "x": random.random(2000)}
        )

    reference = table(0, 400)
    simaudit.save_baseline(reference, "baseline.parquet")
    stored = pq.read_table("baseline.parquet")
    assert "secret" not in str(stored.to_pydict()) + str(stored.schema.metadata)
    for current, passes in ((table(1, 400), True), (table(2, 20), False)):
        direct, through = (simaudit.detect_drift(known, current) for known in (reference, "baseline.parquet"))
        assert through.passed == passes
        assert [(f.check, f.columns) for f in through.findings] == [(f.check, f.columns) for f in direct.findings]
    assert simaudit.find_outliers(table(1, 400), reference="baseline.parquet").flagged == 0
    with pytest.raises(simaudit.SimauditError, match="is a baseline"):
        simaudit.find_duplicates("baseline.parquet", reference)


def test_a_version_1_baseline_still_opens():
    stored = Path(__file__).parent / "fixtures" / "baseline_v1.parquet"
    assert simaudit.detect_drift(stored, CLEAN).findings == ()
    assert "same table" in simaudit.detect_drift(stored, REFERENCE).findings[0].message
    assert {finding.columns for finding in simaudit.detect_drift(stored, DRIFTED).findings} == {
        ("price",),
        ("weight_kg",),
        ("region",),
    }


@pytest.mark.parametrize(
    ("change", "words"), [({"format_version": 99}, "Upgrade simaudit"), ({"columns": []}, "damaged baseline")]
)
def test_an_unreadable_baseline_is_refused(change, words):
    simaudit.save_baseline(REFERENCE, "baseline.parquet")
    table = pq.read_table("baseline.parquet")
    described = json.loads(table.schema.metadata[b"simaudit.baseline"]) | change
    pq.write_table(table.replace_schema_metadata({"simaudit.baseline": json.dumps(described)}), "baseline.parquet")
    with pytest.raises(simaudit.SimauditError, match=words):
        simaudit.detect_drift("baseline.parquet", CLEAN)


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
    monkeypatch.setattr("simaudit.engine.tiles._WORK_PER_TILE", 1e6)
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
    monkeypatch.setattr("simaudit.engine.cluster._WORKERLESS_SECONDS", 1)
    with pytest.raises(simaudit.SimauditError, match="has no workers"):
        simaudit.dataset_similarity(table, metric="cot2", scheduler=address)


def test_no_scheduler_is_a_clear_error():
    with pytest.raises(simaudit.SimauditError, match="No Dask scheduler answers"):
        simaudit.dataset_similarity(REFERENCE, scheduler=free_address())
