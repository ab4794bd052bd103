"""Loading a clean file into typed columns, against pandas' fastest reader."""

from functools import partial

import pandas as pd
from timing import best, duration, header, normal_file, row, shape

from simaudit.tables.loading import load
from simaudit.tables.options import ReadOptions

READERS = {".csv": [pd.read_csv, partial(pd.read_csv, engine="pyarrow")], ".parquet": [pd.read_parquet]}


def main():
    header("Loading", "Table", "File", "simaudit", "pandas", "Ratio")
    for size in ((1_000_000, 20), (10_000, 2_000)):
        for suffix, readers in READERS.items():
            path = normal_file(*size, suffix)
            ours = best(partial(load, path, ReadOptions()), 7)
            theirs = min(best(partial(reader, path), 7) for reader in readers)
            row(shape(*size), suffix, duration(ours), duration(theirs), f"{ours / theirs:.2f}")
