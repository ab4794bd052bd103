"""Measures built on the dot product: cos, its centred forms, and tanimoto."""

from dataclasses import replace
from typing import Any

import numpy as np

from simaudit.similarity.measures.encoded_rows import Encoding, Fold, Rows

# Rounding leaves identical rows this close to 1, and they must give exactly 1.
_NEARLY_ONE = 1 - 1e-12


def _snapped(total: np.ndarray, ties: Any, norms: Any, constants: Any) -> np.ndarray:
    if total.max() > _NEARLY_ONE:
        total[total > _NEARLY_ONE] = 1
    if constants[0] < 0 and total.min() < -1:
        np.maximum(total, -1, out=total)
    return total


def _tanimoto(total: np.ndarray, ties: Any, norms: np.ndarray, constants: Any) -> np.ndarray:
    norms -= total
    if norms.min() == 0:
        both_zero = norms == 0
        total[both_zero] = norms[both_zero] = 1
    return _snapped(np.divide(total, norms, out=total), None, None, constants)


def inverse_lengths(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows, rescaled where squaring them would overflow or vanish, and 1 / length (0 for a zero row)."""
    with np.errstate(over="ignore"):
        squares = np.einsum("ij,ij->j", values, values)
    extreme = np.flatnonzero((squares < 1e-280) | (squares > 1e280))
    largest = np.abs(values[:, extreme]).max(axis=0)
    if largest.any():
        values = values.copy()
        values[:, extreme] /= np.where(largest > 0, largest, 1)
        squares[extreme] = np.square(values[:, extreme]).sum(axis=0)
    squares[extreme[largest == 0]] = np.inf
    return values, np.reciprocal(np.sqrt(squares, out=squares), out=squares)


def encode_cos(values: np.ndarray, how: Encoding) -> Rows:
    values, inverse = inverse_lengths(values)
    units = np.empty((len(values) + 1, values.shape[1]))
    np.multiply(values, inverse, out=units[:-1])
    # Zero rows point along an axis of their own: 1 with each other, 0 with the rest.
    units[-1] = inverse == 0
    lowest = 0.0 if how.unit_range else -1.0
    return _dots(Rows(Fold(np.multiply, np.add, _snapped), units, (lowest,)), np.ones(len(inverse)), how)


def _dots(rows: Rows, squared_lengths: np.ndarray, how: Encoding) -> Rows:
    return replace(rows, left=rows.cells, right=rows.cells, sizes=squared_lengths / 2, is_dot=True).roughened(how)


def cos_sums(values: np.ndarray) -> np.ndarray:
    values, inverse = inverse_lengths(values)
    sums = (values @ inverse) @ values * inverse
    sums[inverse == 0] = np.count_nonzero(inverse == 0)
    others = len(sums) - 1
    sums -= 1
    sums[np.abs(sums) < 1e-14] = 0
    sums[sums > others * _NEARLY_ONE] = others
    return np.maximum(sums, -others, out=sums)


def without_row_means(values: np.ndarray) -> np.ndarray:
    # Subtracting a member first makes a constant row exactly zero.
    centred = values - values[0]
    centred -= centred.mean(axis=0)
    return centred


def without_column_means(values: np.ndarray) -> np.ndarray:
    centred = values - values[:, :1]
    means = centred.mean(axis=1, keepdims=True)
    centred -= means
    # A row at the mean is left with rounding noise, which has no direction.
    noise = np.square(1e-14 * means).sum()
    with np.errstate(over="ignore"):
        centred[:, np.einsum("ij,ij->j", centred, centred) < noise] = 0
    return centred


def encode_tanimoto(values: np.ndarray, how: Encoding) -> Rows:
    norms = np.einsum("ij,ij->j", values, values)
    return _dots(Rows(Fold(np.multiply, np.add, _tanimoto), values, norms=norms), norms, how)
