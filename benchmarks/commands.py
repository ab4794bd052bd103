"""Every command on five shapes of table, at a usual size and at ten times that. It shows how time grows.

For tables of your own, each with a time column: commands.py TABLE.parquet ...
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import OUT, SIMAUDIT, best, header, normal_table, process, row, saved

import simaudit


def _text_heavy(rows):
    random = np.random.default_rng(0)
    words = {f"t{at}": pd.Series(random.zipf(1.3, rows) % 10 ** (at % 4 + 1)).map("word {}".format) for at in range(10)}
    free = pd.Series(random.integers(10**12, size=rows)).map("a remark, about item {}".format)
    times = pd.date_range("2025-01-01", periods=rows, freq="min")
    return normal_table(rows, 2, decimals=2).assign(**words, comment=free, order_id=np.arange(rows), created=times)


def _mostly_null(rows):
    return normal_table(rows, 30, decimals=4).mask(np.random.default_rng(0).random((rows, 30)) < 0.9)


TABLES = {
    "narrow (× 3)": (10_000, partial(normal_table, columns=3, decimals=4)),
    "wide (× 1,000)": (1_000, partial(normal_table, columns=1_000, decimals=4)),
    "tall (× 20)": (100_000, partial(normal_table, columns=20, decimals=4)),
    "text (× 15)": (30_000, _text_heavy),
    "90% null (× 30)": (20_000, _mostly_null),
}
TITLE = "Seconds for the command on a CSV file / for the Python call on a DataFrame"
BASELINE = OUT / "baseline.parquet"
JOBS = {
    "pairwise": (lambda path: [path, 2, 3], lambda frame: simaudit.pairwise(frame, 2, 3)),
    "matrix": (lambda path: [path, "--axis", "columns", "--top", 9], partial(simaudit.matrix, axis="columns", top=9)),
    "dataset-sim": (lambda path: [path], simaudit.dataset_similarity),
    "compare": (lambda path: [path, "-m", "cot2"], partial(simaudit.compare_methods, metric="cot2")),
    "drift": (lambda path: [path, path], lambda frame: simaudit.detect_drift(frame, frame)),
    "baseline": (lambda path: [path, "-o", BASELINE], lambda frame: simaudit.save_baseline(frame, BASELINE)),
    "duplicates": (lambda path: [path], simaudit.find_duplicates),
    "outliers": (lambda path: [path], simaudit.find_outliers),
    "audit": (lambda path: [path], simaudit.audit),
    "metrics": (lambda path: [path], simaudit.metrics),
}


def _time_jobs(name, frame, path, jobs):
    cells, peaks = [], []
    for command, (arguments, call) in jobs.items():
        seconds, peak = process(SIMAUDIT, command, *arguments(path))
        cells.append(f"{seconds:.1f} / {best(partial(call, frame), 2 if seconds < 3 else 1):.2f}")
        peaks.append(peak)
    row(name, f"{len(frame):,}", *cells, f"{max(peaks):,.0f}")


def main():
    header(TITLE, "Table", "Rows", *JOBS, "Most MiB")
    for name, (usual, make) in TABLES.items():
        for rows in (usual, 10 * usual):
            frame = make(rows)
            _time_jobs(name, frame, saved(f"{name.split()[0].strip('%')}-{rows}.csv", lambda frame=frame: frame), JOBS)


def of_own_tables(paths):
    # compare is exact by design, which takes hours on millions of rows.
    jobs = {command: job for command, job in JOBS.items() if command != "compare"}
    jobs["suggest"] = (lambda path: [path], simaudit.suggest)
    jobs["monitor"] = (lambda path: [path, "--every", "week"], partial(simaudit.monitor, every="week"))
    header(TITLE, "Table", "Rows", *jobs, "Most MiB")
    for path in paths:
        table = pd.read_parquet(path)
        for copies in (1, 10):
            frame = pd.concat([table] * copies, ignore_index=True)
            _time_jobs(path.stem, frame, saved(f"{path.stem}-{len(frame)}.csv", lambda frame=frame: frame), jobs)


if __name__ == "__main__":
    of_own_tables(map(Path, sys.argv[1:]))
