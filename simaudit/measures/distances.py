"""Minkowski distances and the Mahalanobis distance."""

from functools import partial
from typing import Any

import numpy as np

from simaudit.measures import bregman
from simaudit.measures.rows import Encoding, Fold, Rows, gap, unchanged
from simaudit.runtime import each

# Up to this width the kernel beats a matrix product.
_WIDEST_WITHOUT_BLAS = 24


def squared_gap(a: Any, b: Any) -> Any:
    difference = a - b
    return difference * difference


def cubed_gap(a: Any, b: Any) -> Any:
    return squared_gap(a, b) * gap(a, b)


def square_root(total: Any, differing: Any, norms: Any, constants: Any) -> Any:
    return np.sqrt(total)


def pth_root(total: Any, differing: Any, norms: Any, constants: Any) -> Any:
    return total ** constants[0] * constants[1]


def _powered_gap(a: np.ndarray, b: np.ndarray, p: float) -> np.ndarray:
    return gap(a, b) ** p


def _log_powered_gap(a: np.ndarray, b: np.ndarray, p: float) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return p * np.log(gap(a, b))


def _root_of_log(total: np.ndarray, differing: Any, norms: Any, constants: Any) -> np.ndarray:
    return np.exp(total * constants[0])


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
    return bregman.as_product(fold, values, bregman.square_parts)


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
    centred = values - values[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred))
    centred /= np.where(spread > 0, spread, 1)[:, None]
    if len(values) <= values.shape[1]:
        variances, axes = np.linalg.eigh(centred @ centred.T)
        # Squaring the table halves its digits, which only a well-conditioned one can spare.
        if variances[0] > 1e-7 * variances[-1]:
            return _project(axes * np.sqrt((values.shape[1] - 1) / variances), centred)
    axes, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    kept = lengths > 1e-10 * lengths[0]
    if not kept.any():
        return np.zeros((1, values.shape[1]))
    return _project(axes[:, kept] * np.sqrt(values.shape[1] - 1) / lengths[kept], centred)


def _project(axes: np.ndarray, centred: np.ndarray) -> np.ndarray:
    # BLAS may round two copies of a row differently, and copies must stay at distance 0.
    weights = np.random.default_rng(0).integers(1, 2**63, len(centred), dtype=np.uint64) | np.uint64(1)
    words = np.ascontiguousarray(centred).view(np.uint64)
    fingerprints = np.einsum("i,ij->j", weights, words ^ (words >> np.uint64(32)))
    _, first, copy_of = np.unique(fingerprints, return_index=True, return_inverse=True)
    projected = np.hstack(each(lambda part: axes.T @ part, np.array_split(centred, 4, axis=1), centred.size))
    return projected if len(first) == len(copy_of) else projected[:, first[copy_of]]
