"""The compiled kernel: any fold, over two blocks of rows. Importing this module loads Numba.

A block is cut into panels of 256 rows, stored column by column, so the inner loop runs across rows and
vectorises with no horizontal reduction. No NaN may reach it.
"""

import hashlib
import inspect
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numba.extending import intrinsic, overload, register_jitable

from simaudit.similarity.engine import kernel_cache
from simaudit.similarity.measures import binary, cotangent, distances, encoded_rows
from simaudit.similarity.measures.encoded_rows import Fold, Rows

PANEL = 256
_STRIP = 16  # rows whose running totals stay in the first-level cache
_MATH = {"nnan", "nsz", "contract"}
_OPTIONS: dict[str, Any] = {"fastmath": _MATH, "error_model": "numpy"}
_FORMULAS = (encoded_rows, cotangent, distances, binary)
_building = threading.Lock()

for _module in _FORMULAS:
    for _function in vars(_module).values():
        if inspect.isfunction(_function) and _function.__module__ == _module.__name__:
            register_jitable(forceinline=True, **_OPTIONS)(_function)


@intrinsic
def _popcount(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@overload(np.bitwise_count)
def _bitwise_count(word):  # type: ignore[no-untyped-def]  # Numba wants both signatures alike
    return lambda word: _popcount(word)


@register_jitable(fastmath=_MATH | {"reassoc"})
def _sum(values: np.ndarray, count: int, total: Any) -> Any:
    for j in range(count):
        total += values[j]
    return total


@register_jitable(forceinline=True)
def _four(cells: np.ndarray, at: int) -> tuple[Any, Any, Any, Any]:
    """One row's cells in four neighbouring columns. Unsigned indexes spare the test for negative ones."""
    return (
        cells[np.uintp(at)],
        cells[np.uintp(at + PANEL)],
        cells[np.uintp(at + 2 * PANEL)],
        cells[np.uintp(at + 3 * PANEL)],
    )


def _strip_folder(term: Callable[..., Any], combine: Callable[..., Any], cell: type) -> Callable[..., None]:
    @register_jitable(forceinline=True, **_OPTIONS)
    def advance(totals: np.ndarray, at: int, a: Any, b: Any) -> None:
        total = combine(totals[np.uintp(at)], cell(term(a[0], b[0])))
        total = combine(total, cell(term(a[1], b[1])))
        total = combine(total, cell(term(a[2], b[2])))
        totals[np.uintp(at)] = combine(total, cell(term(a[3], b[3])))

    @register_jitable(**_OPTIONS)
    def fold_strip(totals: np.ndarray, a: np.ndarray, b: np.ndarray, top: int) -> None:
        for column in range(0, len(b), 4 * PANEL):
            for row in range(0, _STRIP, 4):
                at = column + top + row
                a0, a1, a2, a3 = _four(a, at), _four(a, at + 1), _four(a, at + 2), _four(a, at + 3)
                for j in range(PANEL):
                    across = _four(b, column + j)
                    advance(totals, row * PANEL + j, a0, across)
                    advance(totals, (row + 1) * PANEL + j, a1, across)
                    advance(totals, (row + 2) * PANEL + j, a2, across)
                    advance(totals, (row + 3) * PANEL + j, a3, across)

    return fold_strip


@register_jitable
def _skip(totals: np.ndarray, a: np.ndarray, b: np.ndarray, top: int) -> None:
    pass


@cache
def _kernel(fold: Fold, cell: type, code: type | None, real: type) -> Callable[..., None]:
    fold_cells = _strip_folder(fold.term, fold.combine, cell)
    count_codes = _strip_folder(np.not_equal, np.add, code) if code else _skip
    finish = fold.finish

    def tile(  # type: ignore[no-untyped-def]
        a, b, height, width, triangle, constants, totals, counts, values, strip_sums, row_sums, column_sums, out
    ):
        a_cells, a_codes, a_start, a_norms = a
        b_cells, b_codes, b_start, b_norms = b
        for p in range(len(a_cells)):
            for q in range(p if triangle else 0, len(b_cells)):
                across = min(PANEL, width - q * PANEL)
                starts, norms = b_start[q], b_norms[q]
                for top in range(0, min(PANEL, height - p * PANEL), _STRIP):
                    for row in range(_STRIP):
                        start = a_start[p, top + row]
                        for j in range(PANEL):
                            totals[row * PANEL + j] = start + starts[j]
                    fold_cells(totals, a_cells[p], b_cells[q], top)
                    if a_codes.shape[1]:
                        for j in range(_STRIP * PANEL):
                            counts[j] = 0
                        count_codes(counts, a_codes[p], b_codes[q], top)
                    for row in range(min(_STRIP, height - p * PANEL - top)):
                        i, norm = p * PANEL + top + row, a_norms[p, top + row]
                        for j in range(PANEL):
                            at = np.uintp(row * PANEL + j)
                            values[j] = finish(real(totals[at]), real(counts[at]), norm + norms[j], constants)
                        if len(out):
                            for j in range(across):
                                out[i, np.uintp(q * PANEL + j)] = values[j]
                        else:
                            row_sums[i] += _sum(values, across, real(0))
                            for j in range(PANEL):
                                strip_sums[j] += values[j]
                    # A panel against itself already counts each pair for both of its rows.
                    if not (triangle and p == q):
                        for j in range(PANEL):
                            column_sums[np.uintp(q * PANEL + j)] += strip_sums[j]
                    for j in range(PANEL):
                        strip_sums[j] = 0

    # Numba names cache files after the function. A name of its own keeps two processes that compile different
    # kernels from swapping files, and the digest notices a changed formula.
    digest = hashlib.sha256(b"".join(Path(inspect.getfile(module)).read_bytes() for module in _FORMULAS))
    parts = (fold.term, fold.combine, finish, cell, code or _skip, real)
    tile.__qualname__ = "_".join([*(part.__name__ for part in parts), digest.hexdigest()[:12]])
    return kernel_cache.compiled(tile, nogil=True, **_OPTIONS)


def _aligned(count: int, dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    length = count * np.dtype(dtype).itemsize
    memory = np.zeros(length + 64, np.uint8)
    offset = -memory.ctypes.data % 64
    return memory[offset : offset + length].view(dtype)


def _panels(array: np.ndarray | None, count: int, dtype: Any, multiple: int = 1) -> np.ndarray:
    source = np.zeros((int(multiple == 1), 0), dtype) if array is None else np.atleast_2d(array)
    columns = -(-len(source) // multiple) * multiple
    panels = _aligned(count * columns * PANEL, dtype).reshape(count, columns, PANEL)
    for number, panel in enumerate(panels):
        part = source[:, number * PANEL : (number + 1) * PANEL]
        panel[: len(source), : part.shape[1]] = part
    return panels.reshape(count, columns * PANEL)


def _packed(block: Rows) -> tuple[np.ndarray, ...]:
    if "panels" not in block.packed:
        count = -(-len(block) // PANEL)
        block.packed["panels"] = (
            _panels(block.cells, count, block.cells.dtype, 4),
            _panels(block.codes, count, np.uint16 if block.codes is None else block.codes.dtype, 4),
            _panels(block.start, count, block.cells.dtype),
            _panels(block.norms, count, type(block.constants[0])),
        )
    return block.packed["panels"]


def _run(a: Rows, b: Rows, triangle: bool, out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first, second = _packed(a), _packed(b)
    types: list[Any] = [first[0].dtype.type, first[1].dtype.type, type(a.constants[0])]
    cell, code, real = types
    with _building:
        tile = _kernel(a.fold, cell, None if a.codes is None else code, real)
    strips = _aligned(_STRIP * PANEL, cell), _aligned(_STRIP * PANEL, code)
    lines = _aligned(PANEL, real), _aligned(PANEL, real)
    row_sums, column_sums = np.zeros(len(a)), np.zeros(len(b) + PANEL)
    tile(first, second, len(a), len(b), triangle, a.constants, *strips, *lines, row_sums, column_sums, out)
    return row_sums, column_sums[: len(b)]


def values(a: Rows, b: Rows) -> np.ndarray:
    out = np.empty((len(a), len(b)))
    _run(a, b, False, out)
    return out


def sums(a: Rows, b: Rows | None) -> tuple[np.ndarray, np.ndarray]:
    """Row and column sums of the tile. With no `b`, the two add up to the row sums of `a` against itself."""
    return _run(a, a if b is None else b, b is None, np.empty((0, 0)))
