"""Files, folders and globs on a real S3 server."""

from pathlib import Path

import deltalake
import pandas as pd
import pytest
import servers
from conftest import written
from reading import cells

import simaudit
from simaudit import SimauditError
from simaudit.columns.loading import load
from simaudit.sources.opening import open_source
from simaudit.sources.options import ReadOptions


@pytest.fixture
def feed(s3):
    Path("feed/old").mkdir(parents=True)
    for size, name in enumerate(["2026-01-01.csv", "2026-01-02.csv", "old/2025-12-31 #1.csv"], 1):
        written(f"size\n{size}\n", f"feed/{name}")
    return s3.upload("feed", "shop/feed")


@pytest.mark.parametrize(
    ("ending", "sizes"),
    [("", [1, 2, 3]), ("/", [1, 2, 3]), ("/*.csv", [1, 2]), ("/**/*1.csv", [1, 3]), ("/old/2025-12-31 #1.csv", [3])],
)
def test_a_folder_a_glob_and_a_file(feed, ending, sizes):
    assert cells(load(feed + ending, ReadOptions())) == {"size": sizes}


def test_monitor_takes_each_object_as_a_batch(feed):
    assert [batch.label for batch in simaudit.monitor(f"{feed}/*.csv").batches] == ["2026-01-01.csv", "2026-01-02.csv"]


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("s3://shop/feed/nope.csv", "does not exist"),
        ("s3://shop/feed/*.xlsx", "No file matches"),
        ("s3://no-such-shop/feed", "no bucket no-such-shop"),
        (f"s3://tester:{servers.PASSWORD}@shop/feed", "keys cannot stand in the address"),
    ],
)
def test_a_wrong_address_names_the_cause(feed, cli, address, words):
    run = cli("audit", address)
    assert (run.code, words in run.err, servers.PASSWORD in run.err) == (2, True, False)


def test_a_wrong_key_names_the_cause(feed, cli, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-key")
    run = cli("audit", feed)
    assert (run.code, "ACCESS_DENIED" in run.err, "not-the-key" in run.err) == (2, True, False)


def test_a_glob_does_not_reach_into_a_delta_table(s3):
    deltalake.write_deltalake("delta", pd.DataFrame({"x": [1], "k": ["a"]}), partition_by="k")
    address = s3.upload("delta", "shop/delta")
    for ending in ("/*/*.parquet", "/k=a"):
        with pytest.raises(SimauditError, match="Delta format"):
            load(address + ending, ReadOptions())


def test_a_server_that_goes_away_is_not_a_shorter_table(s3, monkeypatch):
    pd.DataFrame({"x": range(100)}).to_parquet("t.parquet")
    with servers.s3_server() as own:
        for name, value in servers.s3_environment(own.port).items():
            monkeypatch.setenv(name, value)
        address = own.upload("t.parquet", "shop/t.parquet")
        source = open_source(address, ReadOptions())
        own.process.kill()
    for attempt in (source, address):
        with pytest.raises(SimauditError, match=r"Cannot read s3://shop/t\.parquet: NETWORK_CONNECTION"):
            load(attempt, ReadOptions())
