"""What the benchmarks share: made-up tables, timers and Markdown rows."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

OUT = Path(__file__).parent / "out"
SIMAUDIT = str(Path(sys.executable).with_name("simaudit"))
# A child's peak memory counts its parent's at the fork, so a small process does the forking.
_MEASURED = """
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(code, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def normal_table(rows, columns, seed=0, decimals=None):
    values = np.random.default_rng([seed, rows, columns]).standard_normal((rows, columns))
    return pd.DataFrame(values if decimals is None else values.round(decimals)).add_prefix("c")


def saved(name, make):
    """A file under benchmarks/out, made on first use."""
    path = OUT / name
    if not path.exists():
        OUT.mkdir(exist_ok=True)
        table, draft = make(), path.with_suffix(".draft")
        if path.suffix == ".csv":
            pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), draft)
        else:
            table.to_parquet(draft)
        draft.rename(path)
    return path


def normal_file(rows, columns, suffix=".csv", seed=0):
    return saved(f"normal-{rows}-{columns}-{seed}{suffix}", lambda: normal_table(rows, columns, seed, decimals=6))


def best(call, repeats=5, patience=4.0):
    """The least time of several calls. Slow calls are repeated less."""
    times = []
    while len(times) < repeats and (sum(times) < patience or (len(times) < 2 and sum(times) < 10)):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    time.sleep(0.1)  # lets a peer's idle threads stop spinning
    return min(times)


def process(*command, repeats=1, cold=False):
    """The least seconds, and the peak MiB, of a whole process. `cold` empties Numba's cache each time."""
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if cold else {})
            done = subprocess.run(
                [sys.executable, "-S", "-c", _MEASURED, *map(str, command)],
                env=environment,
                capture_output=True,
                text=True,
                check=True,
            )
        code, seconds, peak = map(float, done.stdout.split())
        if code not in (0, 1) or "Traceback" in done.stderr:
            raise RuntimeError(f"{command} failed: {done.stderr}")
        runs.append((seconds, peak))
    return min(runs)


def header(title, *names):
    print(f"\n{title}\n")
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def shape(rows, columns):
    return f"{rows:,} × {columns:,}"
