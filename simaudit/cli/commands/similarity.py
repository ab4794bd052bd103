"""The commands that measure similarity."""

from typing import Any

import simaudit
from simaudit.cli import options as o
from simaudit.cli.app import Data, MaybeData, Other, Row, command


@command(
    "dataset-sim",
    o.METRICS,
    [
        o.choice("method", "auto", "auto is exact while that is quick.", ["auto", "traverse", "bp", "sample"]),
        o.option("min", float, None, "Exit 1 below this value. Needs exactly one --metric.", metavar="X"),
        o.option("max", float, None, "Exit 1 above this value. Needs exactly one --metric.", metavar="X"),
        o.option("scores", str, None, "Write each row's score to a .csv, .tsv or .parquet file.", metavar="FILE"),
        o.option("scheduler", str, None, "Run traverse on this Dask cluster.", metavar="ADDRESS"),
    ],
    o.SCALING,
    o.SEED,
    o.ESTIMATES,
    o.GATE,
    is_gate=True,
)
def dataset_sim(data: Data, **options: Any) -> Any:
    """How alike are the rows overall?

    Columns are scaled first, so this number cannot see a change of unit. To catch changes in the data, use drift.

    \b
    Example:
      simaudit dataset-sim iris.csv --metric cot1 --min 0.4
    """
    return simaudit.dataset_similarity(data, **options)


@command(
    "pairwise",
    [
        o.option("a", str, None, "A vector, in place of a table.", metavar="1,2"),
        o.option("b", str, None, "The other vector.", metavar="2,4"),
    ],
    o.METRICS,
    o.SCALING,
)
def pairwise(data: MaybeData = None, first: Row = None, second: Row = None, **options: Any) -> Any:
    """How alike are two rows, and where do they differ?

    \b
    Examples:
      simaudit pairwise iris.csv 1 51
      simaudit pairwise --a 1,2 --b 2,4
    """
    return simaudit.pairwise(data, first, second, **options)


@command(
    "matrix",
    o.metric("cot2"),
    [
        o.choice("axis", "rows", "What to compare.", ["rows", "columns"]),
        o.option("top", int, None, "List only this many closest pairs.", metavar="K"),
    ],
    o.output("Stream to .csv, .tsv, .parquet or .npy, or draw a .png."),
    o.SCALING,
)
def matrix(data: Data, other: Other = None, **options: Any) -> Any:
    """Every pair of rows or columns, as a heat map or file.

    \b
    Examples:
      simaudit matrix iris.csv -o iris.npy
      simaudit matrix iris.csv --axis columns --metric pearson --top 3
    """
    return simaudit.matrix(data, other, **options)


@command("compare", o.METRICS, o.SCALING, o.SEED, o.ESTIMATES, o.DRIFT, o.GATE)
def compare(data: Data, other: Other = None, **options: Any) -> Any:
    """Every method's value, error and time.

    Given two tables, it runs drift on them. Then it takes --alpha, --floor, --by, --time and --no-time, and none of
    the options of the methods.

    \b
    Example:
      simaudit compare iris.csv --report compare.html
    """
    return simaudit.compare_methods(data, other, **options)


@command("metrics")
def metrics(data: MaybeData = None, **options: Any) -> Any:
    """The measures, and which suit a table.

    \b
    Example:
      simaudit metrics iris.csv
    """
    return simaudit.metrics(data, **options)
