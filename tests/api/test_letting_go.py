"""The command line seldom collects garbage, so a batch that is part of a cycle would stay in memory."""

import gc

import numpy as np
import pandas as pd
import pytest

import simaudit
from simaudit.sources.source import Source
from simaudit.table import Column, Table


def sales(path):
    random, rows = np.random.default_rng(0), 6000
    days = pd.date_range("2025-01-01", periods=12).repeat(rows // 12)
    columns = {
        "day": days.strftime("%d/%m/%Y"),
        "shop": random.choice(["north", "south", "east"], rows),
        "price": [f"${price:.2f}" for price in random.lognormal(size=rows)],
        "weight": random.normal(size=rows),
    }
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def left_in_cycles(job):
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        job()
        gc.collect()
        kinds = {type(found) for found in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    return {kind for kind in kinds if issubclass(kind, Source | Table | Column) or kind.__name__.startswith("Raw")}


@pytest.mark.parametrize("name", ["sales.csv", "sales.csv.gz"])
def test_a_stream_lets_go_of_its_batches_and_its_source(name, streaming):
    path = sales(name)
    streaming()
    assert left_in_cycles(lambda: simaudit.detect_drift(path, path)) == set()


def test_monitor_lets_go_of_each_batch():
    path = sales("sales.csv")
    assert left_in_cycles(lambda: simaudit.monitor(path, every="day", history="sales.history")) == set()
