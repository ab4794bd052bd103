"""pairwise."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Unpack

import numpy as np
import pyarrow as pa

from simaudit.api.job import CommonOptions, Job, start_job
from simaudit.api.preparation import Preparation
from simaudit.cells.hashing import fingerprints
from simaudit.errors import SimauditError, require
from simaudit.remarks import Remarks, note
from simaudit.results import Difference, PairValue, PairwiseResult
from simaudit.similarity.engine.tiles import Space
from simaudit.similarity.measures.catalog import UNIT, Metrics, resolve
from simaudit.similarity.numeric import Numeric
from simaudit.sources.opening import Data
from simaudit.table import Extent, Table
from simaudit.wording import amount, counted

Vector = str | Sequence[float] | np.ndarray
_DIFFERENCES_SHOWN = 10


def pairwise(
    data: Data | None = None,
    first: int | str | None = None,
    second: int | str | None = None,
    *,
    a: Vector | None = None,
    b: Vector | None = None,
    metric: Metrics = None,
    scale: str = "minmax",
    missing: str = "median",
    text: bool = False,
    p: float = 3.0,
    **keywords: Unpack[CommonOptions],
) -> PairwiseResult:
    """How alike two rows of `data` are (by number from 1, or by label), or two vectors `a` and `b`."""
    with start_job(keywords) as job:
        options = job.options
        preparation = Preparation(resolve(metric, text=text), scale, missing, text, p)
        usage = "Give a table and two rows, as in 'pairwise data.csv 1 2', or two vectors with --a and --b."
        if data is None:
            if a is None or b is None:
                raise SimauditError(usage)
            return _of_vectors(_vector("--a", a), _vector("--b", b), preparation, job)
        if first is None or second is None or a is not None or b is not None:
            raise SimauditError(usage)
        table = preparation.load(data, options)
        positions = [_position(table, row) for row in (first, second)]
        numeric, described, remarks = preparation.numeric(table, fewest_rows=1)
        pair = np.array([_among_kept(numeric, position) for position in positions])
        values = [_value(preparation.space(numeric, measure), pair) for measure in preparation.measures]
        shown_scale = scale if any(measure.scaled for measure in preparation.measures) else "none"
        gaps = np.abs(np.subtract(*numeric.scaled(shown_scale)[:, pair].T))
        gaps = np.where([name in numeric.text for name in numeric.names], np.minimum(gaps, 1), gaps)
        return PairwiseResult(
            input=described,
            rows=tuple(position + 1 for position in positions),
            labels=tuple(table.label(position) for position in positions),
            results=tuple(values),
            differences=tuple(
                Difference(name, table.by_name[name].value(positions[0]), table.by_name[name].value(positions[1]), gap)
                for name, gap, _ in _largest(numeric.names, gaps)
            ),
            **job.fields_of(remarks),
        )


def _largest(names: list[str], gaps: np.ndarray) -> list[tuple[str, float, int]]:
    order = np.argsort(-gaps, kind="stable")[:_DIFFERENCES_SHOWN]
    return [(names[at], float(gaps[at]), int(at)) for at in order if gaps[at] > 0]


def _value(space: Space, pair: np.ndarray) -> PairValue:
    value = space.encode(only=pair).paired(np.array([0]), np.array([1]))[0]
    return PairValue(space.measure.name, float(value), space.measure.direction)


def _position(table: Table, row: int | str) -> int:
    """A row number, or else a label."""
    is_number = isinstance(row, Integral) or str(row).removeprefix("-").isdecimal()
    if is_number and 1 <= int(row) <= table.rows:
        return int(row) - 1
    found = []
    if table.labels is not None and int(row if is_number else 1) > 0:
        found = np.flatnonzero(fingerprints(table.labels.cells) == fingerprints(pa.array([str(row)]))).tolist()
    require(found or not is_number, f"Row {row} is out of range. Pick rows from 1 to {table.rows:,}.")
    require(
        len(found) == 1, f"The label '{row}' names {counted(len(found), 'row')} of {table.name}. Give a row number."
    )
    return found[0]


def _among_kept(numeric: Numeric, position: int) -> int:
    if numeric.positions is None:
        return position
    found = np.flatnonzero(numeric.positions == position)
    require(len(found), f"Row {position + 1} was left out for its missing values. Pick another row.")
    return int(found[0])


def _vector(flag: str, given: Vector) -> np.ndarray:
    try:
        vector = np.array(given.strip("[]() ").split(",") if isinstance(given, str) else given, dtype=float)
    except (ValueError, TypeError):
        vector = np.array(np.nan)
    require(
        vector.ndim == 1 and len(vector) and np.isfinite(vector).all(),
        f"{flag} takes finite numbers, as in {flag} 1,2.5,3",
    )
    return vector


def _of_vectors(a: np.ndarray, b: np.ndarray, preparation: Preparation, job: Job) -> PairwiseResult:
    require(len(a) == len(b), f"--a has {counted(len(a), 'value')} and --b has {len(b)}. Give as many in each.")
    names, columns = [str(at + 1) for at in range(len(a))], list(np.column_stack((a, b)))
    low, high = float(min(0, a.min(), b.min())), float(max(0, a.max(), b.max()))
    numeric = Numeric(names, columns, [Extent(low, high, True)] * len(a), has_all_rows=False)
    remarks, values = Remarks(), []
    for measure in preparation.measures:
        require(
            not measure.needs_table, f"{measure.name} takes its statistics from a table. Give a table and two rows."
        )
        shares_range = measure.domain is UNIT and (low < 0 or high > 1)
        if shares_range:
            remarks += note(f"For cot1 and cot2, both vectors were scaled from {amount(low)}…{amount(high)} to 0…1.")
        space = replace(preparation, scale="minmax" if shares_range else "none").space(numeric, measure)
        values.append(_value(space, np.arange(2)))
    with np.errstate(over="ignore"):
        gaps = np.abs(a - b)
    differences = tuple(Difference(name, float(a[at]), float(b[at]), gap) for name, gap, at in _largest(names, gaps))
    return PairwiseResult(
        input=None, rows=(), labels=(), results=tuple(values), differences=differences, **job.fields_of(remarks)
    )
