"""Lists the cells in which each row lies farthest from a centre, for `far_cells`. Importing this loads Numba."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from simaudit.similarity.engine.kernel_cache import compiled
from simaudit.similarity.engine.lanes import aligned, item, load, store, transpose, zeros
from simaudit.similarity.engine.packing import once_per_block, slivers
from simaudit.similarity.measures.encoded_rows import Rows

LANES = 32  # two cache lines for each listed cell; with more, a sliver of 2,000 columns overflows the cache
_NO_KEY = -(2**31)


@register_jitable(forceinline=True)
def _key(cells, sliver, column, centre, side, column_bits, dropped_bits):  # type: ignore[no-untyped-def]
    offset = load(cells, (sliver * cells.shape[1] + column) * LANES, LANES) - item(centre, column)
    return (offset * (1 - 2 * side) >> dropped_bits << column_bits) + column


@compiled
def _keep_largest(cells, centre, column_bits, dropped_bits, kept):  # type: ignore[no-untyped-def]
    """The keys of each row's largest rises and falls, in order. A key is an offset, with its column in the low bits."""
    columns, count = cells.shape[1], kept.shape[2]
    for sliver in range(len(cells)):
        for side in range(2):
            first = (2 * sliver + side) * count * LANES
            # Each key sinks through the list until it is the smaller. Two go together, to halve the stores.
            for column in range(0, columns, 2):
                key = _key(cells, sliver, column, centre, side, column_bits, dropped_bits)
                other = zeros(kept, LANES) + _NO_KEY
                if column + 1 < columns:
                    other = _key(cells, sliver, column + 1, centre, side, column_bits, dropped_bits)
                for at in range(first, first + count * LANES, LANES):
                    held = load(kept, at, LANES)
                    held, key = np.maximum(held, key), np.minimum(held, key)
                    held, other = np.maximum(held, other), np.minimum(held, other)
                    store(kept, at, held)


def farthest(cells: np.ndarray, centre: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` columns of largest rise and of largest fall, and for each a bound on it and on all after it.

    `cells` are slivers. Both results are indexed by (row, place, rise or fall).
    """
    column_bits = (len(centre) - 1).bit_length()
    dropped_bits = max(0, column_bits - 6)  # an offset has 25 bits and a sign
    kept = aligned((len(cells), 2, count, LANES), np.int32)
    kept.fill(_NO_KEY)
    _keep_largest(cells, centre, column_bits, dropped_bits, kept)
    keys = kept.transpose(0, 3, 2, 1).reshape(-1, count, 2)
    return keys & (2**column_bits - 1), (keys >> column_bits << dropped_bits) + (2**dropped_bits - 1)


@compiled
def _turn(cells, by_row):  # type: ignore[no-untyped-def]
    columns = cells.shape[1]
    for row in range(0, len(by_row), 8):
        sliver_at = row // LANES * LANES * columns + row % LANES
        for column in range(0, columns, 8):
            start = min(column, columns - 8)
            transpose(cells, sliver_at + start * LANES, LANES, by_row, row * columns + start, columns)


def laid_out(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By row, and in slivers."""
    in_slivers = slivers(cells, LANES)
    by_row = aligned((len(in_slivers) * LANES, len(cells)), np.int32)
    _turn(in_slivers, by_row)
    return by_row, in_slivers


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
    by_row, in_slivers = laid_out(block.cells)
    columns, bounds = farthest(in_slivers, block.far.centre, block.far.count + 1)
    columns = columns[:, :-1].reshape(len(by_row), -1)
    listed = by_row.take(columns + np.arange(0, by_row.size, len(block.cells))[:, None])
    rises, falls = bounds[:, -1].T.copy()
    rises[len(block) :] = falls[len(block) :] = -(2**29)  # no pair with a row of padding is ever short of its bound
    return _Packed(by_row, in_slivers, columns * np.int32(LANES), listed, rises, falls)
