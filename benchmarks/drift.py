"""The drift gate, whole process, against a script that runs alibi-detect's TabularDrift."""

import os

from timing import SIMAUDIT, duration, header, normal_file, process, row, shape

_ALIBI = """
import sys, pandas as pd
from alibi_detect.cd import TabularDrift
reference, current = (pd.read_csv(path).to_numpy() for path in sys.argv[1:])
sys.exit(TabularDrift(reference).predict(current)["data"]["is_drift"])
"""


def main():
    alibi = os.environ["ALIBI_PYTHON"]
    header("drift on two CSV files, no compiled cache", "Each table", "simaudit", "Peak MiB", "alibi-detect", "× peer")
    for size in ((1_000, 20), (200_000, 20), (1_000_000, 20), (2_000, 2_000)):
        files = [normal_file(*size, seed=seed) for seed in (0, 1)]
        ours, peak = process(SIMAUDIT, "drift", *files, repeats=3, cold=True)
        theirs = process(alibi, "-c", _ALIBI, *files, repeats=2)[0]
        row(shape(*size), duration(ours), f"{peak:,.0f}", duration(theirs), f"{theirs / ours:.1f}×")
