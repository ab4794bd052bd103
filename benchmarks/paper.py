"""The paper's experiment on a folder of tables: error and time of cos, cot1 and cot2 by every method.

Usage: paper.py FOLDER [PICTURE.png]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from timing import OUT, header, row, shape

import simaudit

SEEDS = 20
METRICS = ("cos", "cot1", "cot2")
METHODS = {
    "traverse": {"method": "traverse"},
    "bp": {"method": "bp"},
    "bp, values": {"method": "bp", "bp_input": "values"},
    "sample": {"method": "sample"},
}


def _runs(path):
    for method, options in METHODS.items():
        for seed in range(3 if method == "traverse" else SEEDS):
            result = simaudit.dataset_similarity(path, seed=seed, **options)
            size = {"rows": result.input.rows, "columns": len(result.input.columns)}
            for found in result.results:
                yield {
                    "table": path.stem,
                    **size,
                    "method": method,
                    "metric": found.metric,
                    "value": found.value,
                    "ms": found.seconds * 1000,
                }


def measure(folder):
    runs = pd.DataFrame(run for path in sorted(folder.iterdir()) for run in _runs(path))
    exact = runs[runs.method == "traverse"].groupby(["table", "metric"]).value.first().rename("exact")
    runs = runs.join(exact, on=["table", "metric"])
    return runs.assign(error=100 * (runs.value / runs.exact - 1).abs()).sort_values(["rows", "columns"], kind="stable")


def show(runs):
    for title, column, methods, digits in (
        ("Median error, %", "error", list(METHODS)[1:], 2),
        ("Median time, ms", "ms", list(METHODS), 0),
    ):
        header(f"{title} (cos / cot1 / cot2)", "Table", "Shape", *methods)
        for (table, *size), own in runs.groupby(["table", "rows", "columns"], sort=False):
            medians = own.groupby(["method", "metric"])[column].median()
            row(
                table,
                shape(*size),
                *(" / ".join(f"{medians[method, metric]:,.{digits}f}" for metric in METRICS) for method in methods),
            )
    header(f"Error over {SEEDS} seeds, % (worst table and metric)", "Method", "Median", "95th percentile")
    for method, own in runs[runs.method != "traverse"].groupby("method"):
        errors = own.groupby(["table", "metric"]).error
        row(method, f"{errors.median().max():.2f}", f"{errors.quantile(0.95).max():.2f}")


def plot(runs, path):
    figure = Figure(figsize=(12, 6.5), layout="constrained")
    grid = figure.subplots(2, 3, sharex=True, sharey="row")
    medians = runs.groupby(["metric", "method", "table"])[["rows", "columns", "error", "ms"]].median()
    for metric, (errors, times) in zip(METRICS, grid.T, strict=True):
        for number, method in enumerate(METHODS):
            own = medians.loc[metric, method]
            style = {"label": method, "color": f"C{number}", "marker": "os^D"[number], "s": 22}
            times.scatter(own.rows**2 * own["columns"] / 2, own.ms, **style)
            if method != "traverse":
                errors.scatter(own.rows**2 * own["columns"] / 2, np.maximum(own.error, 1e-4), **style)
        errors.axhline(4, color="grey", linestyle="--", label="the paper's bound")
        errors.set(title=metric, xscale="log", yscale="log")
        times.set(xlabel="pairs of rows × columns", yscale="log")
    grid[0, 0].set_ylabel("median error, %")
    grid[1, 0].set_ylabel("median time, ms")
    figure.legend(handles=[*grid[1, 0].collections, *grid[0, 0].lines], loc="outside upper center", ncols=5)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    OUT.mkdir(exist_ok=True)
    measured = measure(Path(sys.argv[1]))
    show(measured)
    plot(measured, sys.argv[2] if len(sys.argv) > 2 else OUT / "paper.png")
