"""The largest difference of each pair of wide rows, exactly, from a few of their cells. Importing this loads Numba.

For any centre c, a - b = (a - c) + (c - b). So each row lists the columns in which it lies farthest above the centre,
and those in which it lies farthest below. In any column that neither row lists, a - b is at most a's next largest rise
plus b's next largest fall. Where a listed column reaches that bound, and the one for b - a, it holds the largest
difference. The few other pairs are compared in full.
"""

from dataclasses import replace

import numpy as np
from numba.extending import register_jitable

from simaudit.similarity.engine.far_lists import LANES, farthest, laid_out, packed
from simaudit.similarity.engine.kernel_cache import compiled
from simaudit.similarity.engine.lanes import (
    aligned,
    bits_below,
    item,
    largest,
    load,
    lowest_bit,
    store,
    transpose,
    zeros,
)
from simaudit.similarity.engine.scratch import scratch
from simaudit.similarity.measures.encoded_rows import FarCells, Rows
from simaudit.stats.randomness import random_stream

_TRIAL_ROWS = 192  # one panel
_TRIAL_PARTNERS = 5  # about 1,000 pairs, of which the best count leaves a few short
# Measured costs, in units of one column of one pair in the plain kernel.
_COST_OF_LISTED_CELL = 1.2
_COST_OF_BOUND = 12
_COST_OF_RANKED_CELL = 100
_COST_OF_REDONE_COLUMN = 6
_COST_OF_REDONE_PAIR = 300


def planned(rows: Rows, pairs: float) -> Rows:
    """These rows, set to list as many cells as a trial on some pairs finds cheapest, if that beats reading all."""
    width = len(rows.cells)
    fixed_cost = _COST_OF_BOUND + _COST_OF_RANKED_CELL * rows.cells.size / pairs
    most = int((width - fixed_cost) / (4 * _COST_OF_LISTED_CELL))
    most = min(most, int(3 * np.sqrt(width)))  # uniform values, the hardest independent ones, need about √width
    if most < 1 or width < LANES:
        return rows
    drawn = np.sort(random_stream(0).permutation(len(rows))[:_TRIAL_ROWS])
    cells, in_slivers = laid_out(rows.cells.take(drawn, axis=1))
    centre = cells[: len(drawn)].mean(axis=0).astype(np.int32)
    columns, bounds = farthest(in_slivers, centre, most + 1)
    first = np.tile(np.arange(len(drawn)), _TRIAL_PARTNERS)
    second = random_stream(0).permutation(first)
    found = np.zeros((len(first), most), np.int32)
    for one, other in ((first, second), (second, first)):
        listed = columns[one, :most]
        gaps = cells.take(one[:, None, None] * width + listed) - cells.take(other[:, None, None] * width + listed)
        found = np.maximum(found, np.maximum(gaps[..., 0], -gaps[..., 1]))
    sums = bounds[first, 1:] + bounds[second, 1:, ::-1]
    redone = (np.maximum.accumulate(found, axis=1) < np.maximum(sums[..., 0], sums[..., 1])).mean(axis=0)
    costs = (
        fixed_cost
        + 4 * _COST_OF_LISTED_CELL * np.arange(1, most + 1)
        + redone * (_COST_OF_REDONE_PAIR + _COST_OF_REDONE_COLUMN * width)
    )
    return replace(rows, far=FarCells(centre, int(costs.argmin()) + 1)) if costs.min() < width else rows


@register_jitable(forceinline=True)
def _listed_gaps(places, listed, row, cells, sliver_at):  # type: ignore[no-untyped-def]
    """The largest difference of a row from each row of a sliver, in the columns that it lists."""
    count = places.shape[1]
    found = zeros(listed, LANES)
    for at in range(row * count, (row + 1) * count, 2):
        rise = item(listed, at) - load(cells, sliver_at + item(places, at), LANES)
        fall = load(cells, sliver_at + item(places, at + 1), LANES) - item(listed, at + 1)
        found = np.maximum(found, np.maximum(rise, fall))
    return found


@compiled
def _fill(a, b, height, width, triangle, square, turned, gaps):  # type: ignore[no-untyped-def]
    a_rows, a_slivers, a_places, a_listed, a_rises, a_falls = a
    b_rows, b_slivers, b_places, b_listed, b_rises, b_falls = b
    columns, stride = a_rows.shape[1], len(b_rows)
    # Each pass keeps one sliver in cache while all the other block's lists go by.
    for left in range(0, width, LANES):
        for i in range(min(height, left + 3 * LANES) if triangle else height):
            store(gaps, i * stride + left, _listed_gaps(a_places, a_listed, i, b_slivers, left * columns))
    for top in range(0, height, LANES):
        for left in range(max(0, top - 2 * LANES) if triangle else 0, width, LANES):
            for j in range(LANES):
                store(square, j * LANES, _listed_gaps(b_places, b_listed, left + j, a_slivers, top * columns))
            for j in range(0, LANES, 8):
                for i in range(0, LANES, 8):
                    transpose(square, j * LANES + i, LANES, turned, i * LANES + j, LANES)
            for i in range(top, min(top + LANES, height)):
                at = i * stride + left
                found = np.maximum(load(gaps, at, LANES), load(turned, (i - top) * LANES, LANES))
                store(gaps, at, found)
                bound = np.maximum(
                    item(a_rises, i) + load(b_falls, left, LANES), item(a_falls, i) + load(b_rises, left, LANES)
                )
                short = bits_below(found, bound)
                while short:
                    j = left + lowest_bit(short)
                    short &= short - 1
                    widest = zeros(gaps, LANES)
                    for column in range(0, columns, LANES):
                        start = min(column, columns - LANES)
                        gap = load(a_rows, i * columns + start, LANES) - load(b_rows, j * columns + start, LANES)
                        widest = np.maximum(widest, np.abs(gap))
                    gaps[i, j] = largest(widest)


def largest_gaps(a: Rows, b: Rows, triangle: bool) -> np.ndarray:
    """Padded. For a triangle, only what lies above the diagonal or within two slivers of it is filled."""
    first, second = packed(a), packed(b)
    gaps = scratch("gaps", (len(a), len(second.by_row)), np.int32)
    _fill(tuple(first), tuple(second), len(a), len(b), triangle, *aligned((2, LANES, LANES), np.int32), gaps)
    return gaps
