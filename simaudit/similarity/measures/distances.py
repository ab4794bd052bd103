"""Minkowski distances and the Mahalanobis distance."""

from functools import partial
from typing import Any

import numpy as np

from simaudit.runtime import each
from simaudit.similarity.measures import bregman
from simaudit.similarity.measures.encoded_rows import Encoding, Fold, Rows, gap, unchanged

# Up to this width the kernel beats a matrix product.
_WIDEST_WITHOUT_BLAS = 24


def squared_gap(a: Any, b: Any) -> Any:
    difference = a - b
    return difference * difference


def cubed_gap(a: Any, b: Any) -> Any:
    difference = gap(a, b)
    return difference * difference * difference


def square_root(total: Any, ties: Any, norms: Any, constants: Any) -> Any:
    return np.sqrt(total)


def pth_root(total: Any, ties: Any, norms: Any, constants: Any) -> Any:
    return total ** constants[0] * constants[1]


def _powered_gap(a: np.ndarray, b: np.ndarray, p: float) -> np.ndarray:
    return gap(a, b) ** p


def _log_powered_gap(a: np.ndarray, b: np.ndarray, p: float) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return p * np.log(gap(a, b))


def _root_of_log(total: np.ndarray, ties: Any, norms: Any, constants: Any) -> np.ndarray:
    return np.exp(total * constants[0])


def largest_gap(gaps: np.ndarray) -> np.ndarray:
    """No Minkowski distance is less."""
    return gaps.max(axis=0)


def squared_length(gaps: np.ndarray) -> np.ndarray:
    return np.square(gaps).sum(axis=0)


def encode_manhattan(values: np.ndarray, how: Encoding) -> Rows:
    return Rows(Fold(gap, np.add, unchanged), values, compiled=how.compiled)


def manhattan_sums(values: np.ndarray) -> np.ndarray:
    """In a sorted column, each step between neighbours counts once for every row on its far side."""
    count = values.shape[1]
    below = np.arange(1, count)

    def of_columns(columns: np.ndarray) -> np.ndarray:
        sums = np.zeros(count)
        for column in columns:
            order = np.argsort(column)
            steps = np.diff(column[order])
            sums[order] += steps @ (count - below) + np.concatenate(([0], np.cumsum(steps * (2 * below - count))))
        return sums

    return np.sum(each(of_columns, np.array_split(values, min(8, len(values))), values.size), axis=0)


def encode_chebyshev(values: np.ndarray, how: Encoding) -> Rows:
    real = np.float32 if how.compiled and how.unit_range else np.float64
    return Rows(Fold(gap, np.maximum, unchanged), values.astype(real, copy=False), (real(1),), how.compiled)


def _encode_squares(values: np.ndarray, how: Encoding, finish: Any) -> Rows:
    fold = Fold(squared_gap, np.add, finish)
    if len(values) <= _WIDEST_WITHOUT_BLAS:
        return Rows(fold, values, compiled=how.compiled)
    return bregman.as_product(fold, values, bregman.square_parts).roughened(how)


def encode_sqeuclidean(values: np.ndarray, how: Encoding) -> Rows:
    return _encode_squares(values, how, unchanged)


def encode_euclidean(values: np.ndarray, how: Encoding) -> Rows:
    return _encode_squares(values, how, square_root)


def encode_minkowski(values: np.ndarray, how: Encoding) -> Rows:
    p = float(how.p)
    named = {1.0: encode_manhattan, 2.0: encode_euclidean, np.inf: encode_chebyshev}
    if p in named:
        return named[p](values, how)
    if p == 3:
        return Rows(Fold(cubed_gap, np.add, pth_root), values, (1 / p, 1.0), how.compiled)
    # Dividing by the widest range rules out overflow. Where a gap that matters could still underflow, add logarithms.
    unit = 2.0 ** np.ceil(np.log2(np.ptp(values, axis=1).max() or 1))
    if unit * 10 ** (-300 / p) < 1e-9:
        return Rows(Fold(partial(_powered_gap, p=p), np.add, pth_root), values / unit, (1 / p, unit))
    return Rows(Fold(partial(_log_powered_gap, p=p), np.logaddexp, _root_of_log), values, (1 / p,))


def whitened(values: np.ndarray) -> np.ndarray:
    """Rows whose Euclidean distances are the Mahalanobis ones. Directions that do not vary are dropped."""
    width, count = values.shape
    centred = values - values[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    parts = np.array_split(centred, 4, axis=1)
    axes = _inverse_cholesky(parts) if width < count else None
    if axes is None:
        spread = np.sqrt(np.einsum("ij,ij->i", centred, centred))
        spread[spread == 0] = np.inf
        directions, lengths, _ = np.linalg.svd(centred / spread[:, None], full_matrices=False)
        kept = lengths > 1e-10 * lengths[0]
        axes = (directions[:, kept] / lengths[kept]).T / spread if kept.any() else np.zeros((1, width))
    axes *= np.sqrt(count - 1)
    projected = np.empty((len(axes), count))
    pieces = zip(parts, np.array_split(projected, 4, axis=1), strict=True)
    each(lambda piece: np.matmul(axes, piece[0], out=piece[1]), pieces, centred.size)
    # BLAS may round two copies of a row differently, and copies must stay at distance 0.
    alike = np.flatnonzero(_has_twin(centred[:: -(-width // 8)].sum(axis=0)))
    _, first, copy_of = np.unique(centred[:, alike], axis=1, return_index=True, return_inverse=True)
    projected[:, alike] = projected[:, alike[first[copy_of.ravel()]]]
    return projected


def _has_twin(values: np.ndarray) -> np.ndarray:
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[position] > 1


def _inverse_cholesky(parts: list[np.ndarray]) -> np.ndarray | None:
    """The quick way to whiten. Squaring the table halves its digits, which only a well-conditioned one can spare."""
    products = np.sum(each(lambda part: part @ part.T, parts, 4 * parts[0].size), axis=0)
    spread = np.sqrt(np.diag(products))
    if not spread.all():
        return None
    try:
        inverse = np.linalg.inv(np.linalg.cholesky(products / np.outer(spread, spread)))
    except np.linalg.LinAlgError:
        return None
    return inverse / spread if np.square(inverse).sum() < 1e7 else None
