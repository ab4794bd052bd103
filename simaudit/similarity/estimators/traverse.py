"""The exact method: a closed form where the measure has one, else every pair once."""

from collections.abc import Iterable

import numpy as np

from simaudit.similarity.engine.reductions import Runner, row_sums
from simaudit.similarity.engine.repeated_rows import distinct_rows
from simaudit.similarity.engine.tiles import Space
from simaudit.similarity.estimators.estimate import Estimate
from simaudit.similarity.measures.angles import inverse_lengths

# `auto` is exact up to this much work, counted in nanoseconds of the two cores that the docs measure on.
AFFORDABLE_WORK = 1e10


def pair_work(space: Space) -> float:
    """The work for one pair. It follows from the job alone, so every machine picks the same method."""
    rows = space.probe()
    width = len(rows.cells)
    if rows.left is not None:
        return 0.012 * width + 0.6
    if not rows.compiled:
        return 1.5 * width + 3
    if rows.cells.itemsize == 4:
        return (0.009 if rows.codes is None else 0.013) * width + 0.08
    return 0.025 * width + (5 if space.measure.name == "minkowski" else 0.25)


def pairs_of(space: Space) -> float:
    return len(space) * (len(space) - 1) / 2


def exact_work(space: Space) -> float:
    return 0 if space.measure.closed_sums else pairs_of(space) * pair_work(space)


def traverse(space: Space, runner: Runner | None = None) -> Estimate:
    measure = space.measure
    if measure.closed_sums:
        sums = measure.closed_sums(space.points)
    else:
        rows, places = distinct_rows(space, pairs_of(space))
        sums = row_sums(rows, runner)[places] - measure.identity
    sums /= len(space) - 1
    return Estimate(float(sums.mean()), sums)


def streamed_cos(parts: Iterable[np.ndarray]) -> Estimate:
    """The mean cosine from the sum of all unit rows, which batches can add to."""
    total, rows, zero_rows = np.zeros(1), 0, 0
    for part in parts:
        values, inverse = inverse_lengths(part)
        total = total + values @ inverse
        rows += len(inverse)
        zero_rows += int(np.count_nonzero(inverse == 0))
    return Estimate(min(1.0, (float(total @ total) + zero_rows**2 - rows) / (rows * (rows - 1))))
