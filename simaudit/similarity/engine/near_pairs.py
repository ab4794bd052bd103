"""Finds every pair of rows that differ by at most a given amount in every column, without trying all pairs.

Column by column, rows are split into cells much wider than that amount. A row close to the next cell joins it
too, so a near pair always shares a cell; a row alone in its cell drops out. The pairs left are then checked.
"""

from collections.abc import Sequence

import numpy as np

from simaudit.cells.hashing import mixed

MOST_CANDIDATES = 200_000_000  # past this and the next, the table is too dense for "near" to mean anything
MOST_PAIRS = 5_000_000
_CELL_WIDTH = 12  # in reaches; a twelfth of the rows are copied for each column used


class TooDense(Exception):
    """More pairs are near than it would be useful to list."""


def _cells(values: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Each value's cell, numbered in order, and whether a value of the next cell is within reach of it."""
    order = np.argsort(values)
    ordered = values[order]
    with np.errstate(over="ignore"):
        grid = np.floor(ordered / (_CELL_WIDTH * reach) + 0.37) if reach else ordered
        opens_cell = np.append(False, grid[1:] != grid[:-1])
        numbers = np.cumsum(opens_cell)
        is_close = np.append(ordered[opens_cell], np.inf)[numbers] - ordered <= reach
    cells, close = np.empty(len(values), np.uint64), np.empty(len(values), bool)
    cells[order], close[order] = numbers, is_close
    return cells, close


def _in_company(rows: np.ndarray, keys: np.ndarray, split: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that share their key with a possible partner, sorted by key, with the size of each such bucket."""
    order = np.argsort(keys)
    rows, keys = rows[order], keys[order]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))[: len(keys)]
    sizes = np.diff(starts, append=len(keys))
    is_kept = sizes > 1
    if split is not None and len(rows):
        is_kept &= (np.minimum.reduceat(rows, starts) < split) & (np.maximum.reduceat(rows, starts) >= split)
    kept = np.repeat(is_kept, sizes)
    return rows[kept], keys[kept], sizes[is_kept]


def _pair_count(sizes: np.ndarray) -> float:
    return float(sizes @ (sizes - 1.0)) / 2


def near_pairs(
    columns: Sequence[np.ndarray],
    reaches: Sequence[float],
    rows: np.ndarray,
    keys: np.ndarray,
    split: int | None = None,
) -> np.ndarray:
    """The near pairs among `rows` with equal `keys`, as (earlier, later), sorted by the later and then the earlier.

    Columns that tell rows apart best should come first. With `split`, only pairs across that row count.
    """
    budget = 8 * len(rows) + 1_000_000
    rows, keys, sizes = _in_company(rows, keys, split)
    for values, reach in zip(columns, reaches, strict=True):
        if _pair_count(sizes) <= 2 * len(rows) + 10_000:
            break
        cells, close = _cells(values[rows], reach)
        base = mixed(keys + np.uint64(1))
        finer = _in_company(
            np.append(rows, rows[close]), np.append(base + cells, (base + cells + np.uint64(1))[close]), split
        )
        if _pair_count(finer[2]) < _pair_count(sizes) and len(finer[0]) <= budget:
            rows, keys, sizes = finer
    if _pair_count(sizes) > MOST_CANDIDATES:
        raise TooDense

    found, count, stride = [np.zeros(0, np.int64)], 0, int(rows.max(initial=0)) + 1
    active = np.arange(len(rows))
    following = np.repeat(np.cumsum(sizes), sizes) - active - 1
    for offset in range(1, sizes.max(initial=0)):
        active = active[following[active] >= offset]
        one, other = rows[active], rows[active + offset]
        first, second = np.minimum(one, other), np.maximum(one, other)
        if split is not None:
            crosses = (first < split) & (second >= split)
            first, second = first[crosses], second[crosses]
        for values, reach in zip(columns, reaches, strict=True):
            if not len(first):
                break
            with np.errstate(over="ignore"):
                near = np.abs(values[first] - values[second]) <= reach
            first, second = first[near], second[near]
        found.append(second * stride + first)
        count += len(first)
        if count > 2 * MOST_PAIRS:  # a pair can turn up in several cells
            found = [_distinct(found)]
            count = len(found[0])
    return np.column_stack(np.divmod(_distinct(found), stride)[::-1])


def _distinct(found: list[np.ndarray]) -> np.ndarray:
    pairs = np.sort(np.concatenate(found))
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    if len(pairs) > MOST_PAIRS:
        raise TooDense
    return pairs
