"""Loading a clean file into typed columns, against pandas' fastest reader."""

import csv
from functools import partial

import numpy as np
import pandas as pd
from timing import OUT, best, duration, header, normal_file, normal_table, row, saved, shape

from simaudit.columns.loading import load
from simaudit.runtime import using_threads
from simaudit.sources.options import ReadOptions

READERS = {".csv": [pd.read_csv, partial(pd.read_csv, engine="pyarrow")], ".parquet": [pd.read_parquet]}


def _mixed(quoting=csv.QUOTE_MINIMAL):
    """Seventeen numbers, an id, a time and a category."""
    rows, path = 1_000_000, OUT / f"mixed-{quoting}.csv"
    if not path.exists():
        times, regions = pd.date_range("2020", periods=rows, freq="min"), np.tile(["north", "south"], rows // 2)
        table = normal_table(rows, 17, decimals=6).assign(order_id=np.arange(rows), placed=times, region=regions)
        table.to_csv(path, index=False, quoting=quoting)
    return path


def _as_text():
    """As exports come: every cell is text, and values repeat. Twelve numbers, a time and three codes."""
    random, rows = np.random.default_rng(0), 1_000_000
    table = (normal_table(rows, 12) * 300).round().astype(int).astype("str")
    table = table.mask(random.random(table.shape) < 0.02, "NA")
    hours = pd.date_range("2025", periods=8_760, freq="h").astype("str")
    codes = {f"code{size}": random.choice([f"K{at}" for at in range(size)], rows) for size in (3, 100, 4_000)}
    return table.assign(placed=hours[np.sort(random.integers(0, len(hours), rows))], **codes)


def main():
    header("Loading", "Table", "File", "simaudit", "pandas", "Ratio")
    files = [
        (shape(*size), normal_file(*size, suffix)) for size in ((1_000_000, 20), (10_000, 2_000)) for suffix in READERS
    ]
    files.append(("1,000,000 × 20, with id, time and text", _mixed()))
    files.append(("The same, with the text in quotes", _mixed(csv.QUOTE_NONNUMERIC)))
    files += [("1,000,000 × 16, all text that repeats", saved(f"as-text{suffix}", _as_text)) for suffix in READERS]
    for name, path in files:
        # Taking turns gives both the same state of the machine.
        calls = [partial(load, path, ReadOptions()), *(partial(reader, path) for reader in READERS[path.suffix])]
        with using_threads(None):  # as in every command
            ours, *others = np.min([[best(call, 2) for call in calls] for _ in range(4)], axis=0)
        theirs = min(others)
        row(name, path.suffix, duration(ours), duration(theirs), f"{ours / theirs:.2f}")
