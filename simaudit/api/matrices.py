"""matrix."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from simaudit.api.job import CommonOptions, input_of, start_job
from simaudit.api.preparation import Preparation
from simaudit.columns.loading import load
from simaudit.columns.pairing import load_pair
from simaudit.errors import require, require_choice
from simaudit.results import ClosePair, MatrixResult
from simaudit.runtime import require_memory
from simaudit.similarity.engine.closest_pairs import closest_pairs
from simaudit.similarity.engine.reductions import full_matrix, matrix_bands
from simaudit.similarity.measures.catalog import Metrics, resolve
from simaudit.sources.opening import Data
from simaudit.table import Table, stack_tables
from simaudit.writers.files import Destination, check_destination
from simaudit.writers.matrix import MATRIX_SUFFIXES, check_plotting, check_room, write_matrix
from simaudit.writers.tabular import TABLE_SUFFIXES, write_table

MOST_TOP = 1_000_000  # each pair becomes a Python object
_WAY_OUT = "Stream it to a file with -o matrix.npy, or list the closest pairs with --top 20."


def _row_labels(table: Table, positions: np.ndarray) -> tuple[str, ...]:
    if table.labels is None:
        return tuple(map(str, (positions + 1).tolist()))
    return tuple(table.label(position) or str(position + 1) for position in positions.tolist())


def matrix(
    data: Data,
    other: Data | None = None,
    *,
    metric: Metrics = None,
    axis: str = "rows",
    top: int | None = None,
    output: Destination | None = None,
    scale: str = "minmax",
    missing: str = "median",
    text: bool = False,
    p: float = 3.0,
    most_cells: int | None = None,
    **keywords: Unpack[CommonOptions],
) -> MatrixResult:
    """Every pair of rows or columns: as an array, as the `top` closest pairs, or streamed to `output`.

    An array of more than `most_cells` values is refused before it is computed.
    """
    with start_job(keywords) as job:
        options = job.options
        measures = resolve(metric, default=["cot2"])
        require(len(measures) == 1, "matrix takes one --metric. Run it once for each.")
        require_choice("--axis", axis, ("rows", "columns"))
        require(top is None or 1 <= top <= MOST_TOP, f"--top must be from 1 to {MOST_TOP:,}.")
        require(axis == "rows" or not text, "--axis columns compares number columns. Leave out --text.")
        require(axis == "rows" or other is None, "--axis columns takes one table. Join the two side by side first.")
        measure, preparation = measures[0], Preparation(measures, scale, missing, text, p)
        path = None
        if output is not None:
            path = check_destination(output, TABLE_SUFFIXES if top else MATRIX_SUFFIXES, (data, other))
            check_plotting(path)

        tables = [load(data, options)] if other is None else load_pair(data, other, options)
        table = preparation.with_chosen(stack_tables(tables), options)
        numeric, described, remarks = preparation.numeric(table)
        positions = np.arange(len(numeric)) if numeric.positions is None else numeric.positions
        split, second = int(np.searchsorted(positions, tables[0].rows)), None
        if axis == "columns":
            require(len(numeric.names) > 1, f"{table.name} has one number column, and this needs at least 2.")
            down = across = tuple(numeric.names)
        else:
            down = across = _row_labels(tables[0], positions[:split])
        if other is not None:
            across = _row_labels(tables[1], positions[split:] - tables[0].rows)
            for part, labels in zip(tables, (down, across), strict=True):
                preparation.require_rows(part.name, len(labels), 1)
            second = input_of(tables[1], [tables[1].by_name[name] for name in numeric.names], len(across))
            described = replace(described, name=tables[0].name, rows=split, location=tables[0].location)

        shape = len(down), len(across)
        if path and not top:
            check_room(path, shape)
        elif not top:
            too_large = f"A matrix of {shape[0]:,} × {shape[1]:,} is too large to print. {_WAY_OUT}"
            require(most_cells is None or shape[0] * shape[1] <= most_cells, too_large)
            require_memory(8 * shape[0] * shape[1], f"A matrix of {shape[0]:,} × {shape[1]:,}", _WAY_OUT)

        space = preparation.space(numeric, measure, axis == "columns")
        found: dict[str, Any] = {}
        if top:
            best = closest_pairs(space, None if other is None else split, top)
            found["pairs"] = tuple(ClosePair(down[int(i)], across[int(j)], value) for value, i, j in best.tolist())
            if path:
                write_table(path, _pair_table(found["pairs"]))
        else:
            rows = space.encode(shape[0] * shape[1] / 2)
            a, b = (rows, rows) if other is None else (rows.take(slice(split)), rows.take(slice(split, None)))
            if path:
                write_matrix(path, matrix_bands(a, b), down, across, f"{measure.name} {measure.direction}")
            else:
                found["values"] = full_matrix(a, None if other is None and measure.symmetric else b)
                found["values"].flags.writeable = False
        return MatrixResult(
            input=described,
            other=second,
            metric=measure.name,
            direction=measure.direction,
            axis=axis,
            labels=down,
            column_labels=across,
            output=None if path is None else str(path),
            **found,
            **job.fields_of(remarks),
        )


def _pair_table(pairs: tuple[ClosePair, ...]) -> Iterator[pa.Table]:
    yield pa.table({name: [getattr(pair, name) for pair in pairs] for name in ("a", "b", "value")})
