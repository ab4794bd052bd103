"""The largest difference of each pair of wide rows, exactly, from a few of their cells. Importing this loads Numba.

For any centre c, a - b = (a - c) + (c - b). So each row lists the columns in which it lies farthest above the centre,
and those in which it lies farthest below. In any column that neither row lists, a - b is at most a's next largest rise
plus b's next largest fall. Where a listed column reaches that bound, and the one for b - a, it holds the largest
difference. The few other pairs are compared in full.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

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
from simaudit.similarity.engine.packing import once_per_block, slivers
from simaudit.similarity.measures.encoded_rows import FarCells, Rows
from simaudit.stats.randomness import random_stream

_LANES = 32  # two cache lines for each listed cell; with more, a sliver of 2,000 columns overflows the cache
_NO_KEY = -(2**31)
_TRIAL_ROWS = 192  # one panel
_TRIAL_PARTNERS = 5  # about 1,000 pairs, of which the best count leaves a few short
# Measured costs, in units of one column of one pair in the plain kernel.
_COST_OF_LISTED_CELL = 1.2
_COST_OF_BOUND = 12
_COST_OF_SORTED_CELL = 200
_COST_OF_REDONE_COLUMN = 6
_COST_OF_REDONE_PAIR = 300


@compiled
def _keep_largest(cells, centre, column_bits, dropped_bits, kept):  # type: ignore[no-untyped-def]
    """The keys of each row's largest rises and falls, in order. A key is an offset, with its column in the low bits."""
    columns, count = cells.shape[1], kept.shape[2]
    for sliver in range(len(cells)):
        for side in range(2):
            first = (2 * sliver + side) * count * _LANES
            # Each key sinks through the list until it is the smaller. Two go together, to halve the stores.
            for column in range(0, columns, 2):
                key = _key(cells, sliver, column, centre, side, column_bits, dropped_bits)
                other = zeros(kept, _LANES) + _NO_KEY
                if column + 1 < columns:
                    other = _key(cells, sliver, column + 1, centre, side, column_bits, dropped_bits)
                for at in range(first, first + count * _LANES, _LANES):
                    held = load(kept, at, _LANES)
                    held, key = np.maximum(held, key), np.minimum(held, key)
                    held, other = np.maximum(held, other), np.minimum(held, other)
                    store(kept, at, held)


@register_jitable(forceinline=True)
def _key(cells, sliver, column, centre, side, column_bits, dropped_bits):  # type: ignore[no-untyped-def]
    offset = load(cells, (sliver * cells.shape[1] + column) * _LANES, _LANES) - item(centre, column)
    return (offset * (1 - 2 * side) >> dropped_bits << column_bits) + column


def _farthest(cells: np.ndarray, centre: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` columns of largest rise and of largest fall, and for each a bound on it and on all after it.

    `cells` are slivers. Both results are indexed by (row, place, rise or fall).
    """
    column_bits = (len(centre) - 1).bit_length()
    dropped_bits = max(0, column_bits - 6)  # an offset has 25 bits and a sign
    kept = aligned((len(cells), 2, count, _LANES), np.int32)
    kept.fill(_NO_KEY)
    _keep_largest(cells, centre, column_bits, dropped_bits, kept)
    keys = kept.transpose(0, 3, 2, 1).reshape(-1, count, 2)
    return keys & (2**column_bits - 1), (keys >> column_bits << dropped_bits) + (2**dropped_bits - 1)


@compiled
def _turn(cells, by_row):  # type: ignore[no-untyped-def]
    columns = cells.shape[1]
    for row in range(0, len(by_row), 8):
        sliver_at = row // _LANES * _LANES * columns + row % _LANES
        for column in range(0, columns, 8):
            start = min(column, columns - 8)
            transpose(cells, sliver_at + start * _LANES, _LANES, by_row, row * columns + start, columns)


class _Cells(NamedTuple):
    by_row: np.ndarray
    slivers: np.ndarray


def _laid_out(cells: np.ndarray) -> _Cells:
    in_slivers = slivers(cells, _LANES)
    by_row = aligned((len(in_slivers) * _LANES, len(cells)), np.int32)
    _turn(in_slivers, by_row)
    return _Cells(by_row, in_slivers)


def planned(rows: Rows, pairs: float) -> Rows:
    """These rows, set to list as many cells as a trial on some pairs finds cheapest, if that beats reading all."""
    width = len(rows.cells)
    fixed_cost = _COST_OF_BOUND + _COST_OF_SORTED_CELL * rows.cells.size / pairs
    most = int((width - fixed_cost) / (4 * _COST_OF_LISTED_CELL))
    most = min(most, int(3 * np.sqrt(width)))  # uniform values, the hardest independent ones, need about √width
    if most < 1 or width < _LANES:
        return rows
    drawn = np.sort(random_stream(0).permutation(len(rows))[:_TRIAL_ROWS])
    cells, in_slivers = _laid_out(rows.cells.take(drawn, axis=1))
    centre = cells[: len(drawn)].mean(axis=0).astype(np.int32)
    columns, bounds = _farthest(in_slivers, centre, most + 1)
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


class _Packed(NamedTuple):
    by_row: np.ndarray
    slivers: np.ndarray
    places: np.ndarray  # of the listed cells in a sliver, by (row, place, rise or fall)
    listed: np.ndarray  # their values
    rises: np.ndarray  # bounds on the cells that are not listed
    falls: np.ndarray


@once_per_block
def packed(block: Rows) -> _Packed:
    assert block.far
    by_row, in_slivers = _laid_out(block.cells)
    columns, bounds = _farthest(in_slivers, block.far.centre, block.far.count + 1)
    columns = columns[:, :-1].reshape(len(by_row), -1)
    listed = by_row.take(columns + np.arange(0, by_row.size, len(block.cells))[:, None])
    rises, falls = bounds[:, -1].T.copy()
    rises[len(block) :] = falls[len(block) :] = -(2**29)  # no pair with a row of padding is ever short of its bound
    return _Packed(by_row, in_slivers, columns * np.int32(_LANES), listed, rises, falls)


@register_jitable(forceinline=True)
def _listed_gaps(places, listed, row, cells, sliver_at):  # type: ignore[no-untyped-def]
    """The largest difference of a row from each row of a sliver, in the columns that it lists."""
    count = places.shape[1]
    found = zeros(listed, _LANES)
    for at in range(row * count, (row + 1) * count, 2):
        rise = item(listed, at) - load(cells, sliver_at + item(places, at), _LANES)
        fall = load(cells, sliver_at + item(places, at + 1), _LANES) - item(listed, at + 1)
        found = np.maximum(found, np.maximum(rise, fall))
    return found


@compiled
def _fill(a, b, height, width, triangle, square, turned, gaps):  # type: ignore[no-untyped-def]
    a_rows, a_slivers, a_places, a_listed, a_rises, a_falls = a
    b_rows, b_slivers, b_places, b_listed, b_rises, b_falls = b
    columns, stride = a_rows.shape[1], len(b_rows)
    # Each pass keeps one sliver in cache while all the other block's lists go by.
    for left in range(0, width, _LANES):
        for i in range(min(height, left + 3 * _LANES) if triangle else height):
            store(gaps, i * stride + left, _listed_gaps(a_places, a_listed, i, b_slivers, left * columns))
    for top in range(0, height, _LANES):
        for left in range(max(0, top - 2 * _LANES) if triangle else 0, width, _LANES):
            for j in range(_LANES):
                store(square, j * _LANES, _listed_gaps(b_places, b_listed, left + j, a_slivers, top * columns))
            for j in range(0, _LANES, 8):
                for i in range(0, _LANES, 8):
                    transpose(square, j * _LANES + i, _LANES, turned, i * _LANES + j, _LANES)
            for i in range(top, min(top + _LANES, height)):
                at = i * stride + left
                found = np.maximum(load(gaps, at, _LANES), load(turned, (i - top) * _LANES, _LANES))
                store(gaps, at, found)
                bound = np.maximum(
                    item(a_rises, i) + load(b_falls, left, _LANES), item(a_falls, i) + load(b_rises, left, _LANES)
                )
                short = bits_below(found, bound)
                while short:
                    j = left + lowest_bit(short)
                    short &= short - 1
                    widest = zeros(gaps, _LANES)
                    for column in range(0, columns, _LANES):
                        start = min(column, columns - _LANES)
                        gap = load(a_rows, i * columns + start, _LANES) - load(b_rows, j * columns + start, _LANES)
                        widest = np.maximum(widest, np.abs(gap))
                    gaps[i, j] = largest(widest)


def largest_gaps(a: Rows, b: Rows, triangle: bool) -> np.ndarray:
    """Padded. For a triangle, only what lies above the diagonal or within two slivers of it is filled."""
    first, second = packed(a), packed(b)
    gaps = aligned((len(a), len(second.by_row)), np.int32)
    _fill(tuple(first), tuple(second), len(a), len(b), triangle, *aligned((2, _LANES, _LANES), np.int32), gaps)
    return gaps
