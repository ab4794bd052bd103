"""cot1 and cot2.

Values are rounded to a grid whose size is a power of two, so that sums of differences are exact. Whether
two values differ is decided before that rounding.
"""

from typing import Any

import numpy as np

from simaudit.runtime import column_groups, each
from simaudit.similarity.measures.encoded_rows import Encoding, Fold, Rows, gap

# A least-squares fit that puts `_cotangent` within 1e-12 of the true curve.
_CURVE = (0.21460183660278287, -0.006272490151086024, 1.2145055874584337e-06, -0.2767138590765684, 0.006678475801324137)
_FINE_GRID = 2.0**40  # leaves 13 of float64's bits for exact sums over the columns
# Past this width, a grid whose sums fit in 32 bits is too coarse for the promised precision.
_WIDEST_IN_32_BITS = 2047
_FEWEST_SORTED_ROWS = 50  # fewer are quicker to compare in pairs than to sort
_MOST_SORTED_ROWS = 5_000  # of a longer table, NumPy only ever compares a sample of the pairs


def _cotangent(difference: Any, constants: Any) -> Any:
    """cot(π/4 + π/4 · difference), in a form that vectorises and is exact at 0 and 1."""
    one, _, _, p0, p1, p2, q1, q2 = constants
    t = one - difference
    u = t * t
    return t - t * (one - u) * (p0 + u * (p1 + u * p2)) / (one + u * (q1 + u * q2))


def cotangent_of(difference: np.ndarray) -> np.ndarray:
    return _cotangent(difference, _constants(np.float64, 1))


def difference_of(similarity: float) -> float:
    """The inverse of `cotangent_of`."""
    return max(0.0, 1 - 4 / np.pi * float(np.arctan(similarity)))


def best_cot1(gaps: np.ndarray) -> np.ndarray:
    return cotangent_of(np.minimum(gaps, 1).max(axis=0))  # codes of text can be farther apart than 1


def best_cot2(gaps: np.ndarray) -> np.ndarray:
    return cotangent_of(np.minimum(gaps, 1).mean(axis=0))  # at best, the rows differ in every column


def of_largest(total: Any, ties: Any, norms: Any, constants: Any) -> Any:
    one, grid_step = constants[0], constants[1]
    return _cotangent(np.minimum(total * grid_step, one), constants)


def of_mean(total: Any, ties: Any, norms: Any, constants: Any) -> Any:
    one, grid_step, width = constants[0], constants[1], constants[2]
    return _cotangent(np.minimum(total * grid_step / np.maximum(width - ties, one), one), constants)


def capped_gap(a: Any, b: Any) -> Any:
    return np.minimum(gap(a, b), _FINE_GRID)


def larger(a: Any, b: Any) -> Any:
    return np.maximum(a, b)


def _constants(real: type, grid: float, width: int = 0) -> tuple[Any, ...]:
    return tuple(real(value) for value in (1, 1 / grid, width, *_CURVE))


def _on_grid(values: np.ndarray, grid: float, dtype: type) -> np.ndarray:
    cells: np.ndarray = np.empty_like(values, dtype)

    def fill(group: slice) -> None:
        cells[group] = np.rint(values[group] * grid)

    each(fill, column_groups(*values.shape), values.size)
    return cells


def _coarse_grid(values: np.ndarray, how: Encoding) -> float | None:
    if not how.compiled or how.has_text or len(values) > _WIDEST_IN_32_BITS:
        return None
    return 2.0 ** min(24, int(np.log2((2**32 - 1) / len(values))))


def encode_cot1(values: np.ndarray, how: Encoding) -> Rows:
    fold = Fold(gap, np.maximum, of_largest)
    if grid := _coarse_grid(values, how):
        return Rows(fold, _on_grid(values, grid, np.int32), _constants(np.float32, grid), compiled=True)
    return Rows(fold, _on_grid(values, _FINE_GRID, np.float64), _constants(np.float64, _FINE_GRID), how.compiled)


def _with_ties(columns: np.ndarray) -> np.ndarray:
    """Without the columns in which no value repeats, where finding them costs less than comparing them."""
    if not _FEWEST_SORTED_ROWS <= columns.shape[1] <= _MOST_SORTED_ROWS:
        return columns
    ordered = np.sort(columns)
    return columns[(ordered[:, 1:] == ordered[:, :-1]).any(axis=1)]


def encode_cot2(values: np.ndarray, how: Encoding) -> Rows:
    codes = values[:0]  # for the kernel, the engine makes narrow ones
    if not how.compiled:
        codes = _with_ties(np.stack(how.originals) if how.originals else values)
    if grid := _coarse_grid(values, how):
        # |a - b| = 2·max(a, b) - a - b saves a third of the work, and wrapping integers keep it exact.
        cells = _on_grid(values, grid, np.int32).view(np.uint32)  # AVX2 converts only to signed integers
        start = -cells.sum(axis=0, dtype=np.uint32)
        cells *= 2
        return Rows(
            Fold(larger, np.add, of_mean), cells, _constants(np.float32, grid, len(values)), True, codes, start=start
        )
    fold = Fold(capped_gap if how.has_text else gap, np.add, of_mean)
    cells = _on_grid(values, _FINE_GRID, np.float64)
    return Rows(fold, cells, _constants(np.float64, _FINE_GRID, len(values)), how.compiled, codes)
