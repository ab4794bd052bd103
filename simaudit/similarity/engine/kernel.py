"""The compiled kernel: any fold, over two blocks of rows. Importing this module loads Numba.

A vector holds one column of several rows of the second block, so the fold needs no sum across lanes. No NaN may
reach it.
"""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from simaudit.similarity.engine import far_cells, far_lists, ties
from simaudit.similarity.engine.folding import FOLDED_ROWS, folder
from simaudit.similarity.engine.kernel_cache import OPTIONS, building, compiled
from simaudit.similarity.engine.lanes import LINE, aligned, converted, item, load, store, total, zeros
from simaudit.similarity.engine.packing import once_per_block, padded, slivers
from simaudit.similarity.engine.tiles import PANEL
from simaudit.similarity.measures import binary, cotangent, distances, encoded_rows
from simaudit.similarity.measures.encoded_rows import Fold, Rows

# Rows whose totals with one panel stay in the first-level cache. A float32 sum of so few values loses nothing.
_STRIP = 24
# Whole strips and whole vectors. On the diagonal, only squares of this side are computed on both sides of it.
_SQUARE = 48

for _module in (encoded_rows, cotangent, distances, binary):
    for _function in vars(_module).values():
        if inspect.isfunction(_function) and _function.__module__ == _module.__name__:
            register_jitable(forceinline=True, **OPTIONS)(_function)


@cache
def _kernel(fold: Fold, cell: np.dtype, real: np.dtype) -> Callable[..., None]:
    lanes = LINE // cell.itemsize
    fold_rows, finish = folder(fold.term, fold.combine, lanes), fold.finish

    def tile(  # type: ignore[no-untyped-def]
        a, b, height, width, triangle, constants, known, tied, totals, strip_sums, row_sums, column_sums, out
    ):
        a_cells, _, a_start, a_norms, a_weights = a
        _, b_cells, b_start, b_norms, weights = b
        # `known` has the totals, `tied` the counts of ties and `out` takes the values, each unless it is empty.
        columns, stride = a_cells.shape[1], len(weights)
        for top in range(0, height, _STRIP):
            first = top - top % _SQUARE if triangle else 0
            for left in range(first, width, PANEL):
                right = min(left + PANEL, width)
                if not len(known):
                    for j in range(left, right, lanes):
                        for row in range(0, _STRIP, FOLDED_ROWS):
                            fold_rows(a_cells, top + row, b_cells, j, 0, columns, totals, row * PANEL + j - left, PANEL)
                for i in range(top, min(top + _STRIP, height)):
                    row_sum = zeros(weights, lanes)
                    for j in range(left, right, lanes):
                        if len(known):
                            folded = load(known, i * stride + j, lanes)
                        else:
                            folded = load(totals, (i - top) * PANEL + j - left, lanes)
                        folded = converted(folded + load(b_start, j, lanes) + item(a_start, i), weights)
                        equal = load(tied, i * stride + j, lanes) if len(tied) else zeros(tied, lanes)
                        norms = load(b_norms, j, lanes) + item(a_norms, i)
                        value = finish(folded, converted(equal, weights), norms, constants)
                        if len(out):
                            store(out, i * stride + j, converted(value, out))
                        else:
                            row_sum = row_sum + value * load(weights, j, lanes)
                            strip_sum = load(strip_sums, j - left, lanes) + value * item(a_weights, i)
                            store(strip_sums, j - left, strip_sum)
                    row_sums[i] += total(row_sum)
                for j in range(left, right, lanes):
                    # A square on the diagonal already counts each pair for both of its rows.
                    if not triangle or j >= first + _SQUARE:
                        widened = converted(load(strip_sums, j - left, lanes), column_sums)
                        store(column_sums, j, load(column_sums, j, lanes) + widened)
                    store(strip_sums, j - left, zeros(strip_sums, lanes))

    return compiled(tile, fold.term, fold.combine, finish, cell.type, real.type)


class _Packed(NamedTuple):
    strips: np.ndarray
    slivers: np.ndarray
    start: np.ndarray
    norms: np.ndarray
    weights: np.ndarray  # 0 in the padding


@once_per_block
def _packed(block: Rows) -> _Packed:
    cells, real = block.cells, type(block.constants[0])
    if block.far:
        cells = cells[:0]  # far_cells gives the totals
    return _Packed(
        slivers(cells, FOLDED_ROWS),
        slivers(cells, LINE // cells.itemsize),
        padded(np.zeros(len(block), cells.dtype) if block.start is None else block.start),
        padded(np.zeros(len(block), real) if block.norms is None else block.norms.astype(real)),
        padded(block.copies().astype(real)),
    )


def prepared(rows: Rows, originals: Sequence[np.ndarray], pairs: float) -> Rows:
    """These rows, with what spares the kernel work on the whole table."""
    if rows.codes is not None:
        return ties.coded(rows, originals)
    is_largest_gap = (rows.fold.term, rows.fold.combine, rows.cells.dtype) == (encoded_rows.gap, np.maximum, np.int32)
    return far_cells.planned(rows, pairs) if is_largest_gap else rows


def pack(block: Rows) -> None:
    """Lay the block out ahead of its tiles, which would otherwise each do so on their own threads."""
    _packed(block)
    ties.packed(block)
    if block.far:
        far_lists.packed(block)


def _run(a: Rows, b: Rows, triangle: bool, keeps_values: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    first, second = _packed(a), _packed(b)
    cell, real, stride = a.cells.dtype, second.weights.dtype, len(second.weights)
    with building:
        tile = _kernel(a.fold, cell, real)
    known = far_cells.largest_gaps(a, b, triangle) if a.far else np.empty((0, 0), cell)
    scratch = aligned((_STRIP, PANEL), cell), np.zeros(PANEL, real)
    results = np.zeros(len(a)), np.zeros(stride), np.empty((len(a) if keeps_values else 0, stride))
    tied = ties.counts(a, b, triangle)
    tile(tuple(first), tuple(second), len(a), len(b), triangle, a.constants, known, tied, *scratch, *results)
    return results


def values(a: Rows, b: Rows) -> np.ndarray:
    return _run(a, b, triangle=False, keeps_values=True)[2][:, : len(b)]


def sums(a: Rows, b: Rows | None) -> tuple[np.ndarray, np.ndarray]:
    """Row and column sums of the tile. With no `b`, the two add up to the row sums of `a` against itself."""
    other = a if b is None else b
    row_sums, column_sums, _ = _run(a, other, triangle=b is None, keeps_values=False)
    return row_sums, column_sums[: len(other)]
