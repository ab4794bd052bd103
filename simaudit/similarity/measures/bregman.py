"""Bregman divergences.

With c the mean row, D(a, b) = D(a, c) + D(c, b) - (a - c)·(∇f(b) - ∇f(c)). That is a matrix product, it
sums in closed form, and measuring from c keeps large offsets from cancelling.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from simaudit.errors import require
from simaudit.runtime import each
from simaudit.similarity.measures.encoded_rows import Encoding, Fold, Rows

# (values, centre) -> the column sums of D(a, c), those of D(c, a), and ∇f(a) - ∇f(c)
Parts = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]
Elementwise = Callable[[np.ndarray], np.ndarray]


def _log_ratio(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """ln(a / b), with full precision also where the two are close."""
    difference = a - b
    return np.copysign(np.log1p(np.abs(difference) / np.minimum(a, b)), difference)


def _kl_term(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a * _log_ratio(a, b) - (a - b)


def _itakura_saito_term(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a - b) / b - _log_ratio(a, b)


def _custom_term(a: np.ndarray, b: np.ndarray, function: Elementwise, gradient: Elementwise) -> np.ndarray:
    return function(a) - function(b) - gradient(b) * (a - b)


def square_parts(values: np.ndarray, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    offsets = values - centre
    squares = np.einsum("ij,ij->j", offsets, offsets)
    return squares, squares, np.multiply(offsets, 2, out=offsets)


def kl_parts(values: np.ndarray, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    logs, offsets = _log_ratio(values, centre), values - centre
    return (values * logs - offsets).sum(axis=0), (offsets - centre * logs).sum(axis=0), logs


def itakura_saito_parts(values: np.ndarray, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    logs, offsets = _log_ratio(values, centre), values - centre
    relative = offsets / values
    return (offsets / centre - logs).sum(axis=0), (logs - relative).sum(axis=0), relative / centre


def _not_negative(total: np.ndarray, ties: Any, norms: Any, constants: Any) -> np.ndarray:
    return np.maximum(total, 0, out=total)


def as_product(fold: Fold, values: np.ndarray, parts: Parts) -> Rows:
    width, count = values.shape
    left, right = np.empty((width + 2, count)), np.empty((width + 2, count))
    step = max(1, 40_000 // count)

    def fill(at: int) -> np.ndarray:
        columns = slice(at, min(at + step, width))
        centre = values[columns].mean(axis=1, keepdims=True)
        to_centre, from_centre, right[columns] = parts(values[columns], centre)
        np.subtract(centre, values[columns], out=left[columns])
        return np.stack((to_centre, from_centre))

    left[width], right[width + 1] = sum(each(fill, range(0, width, step), values.size), np.zeros((2, count)))
    left[width + 1] = right[width] = 1
    return Rows(fold, values, left=left, right=right, sizes=np.abs(left[width]) + np.abs(right[width + 1]))


def closed_sums(values: np.ndarray, parts: Parts) -> np.ndarray:
    centre = values.mean(axis=1, keepdims=True)
    to_centre, from_centre, slopes = parts(values, centre)
    sums = values.shape[1] * to_centre + from_centre.sum() - slopes.sum(axis=1) @ (values - centre)
    return np.maximum(sums, 0)


def encode_kl(values: np.ndarray, how: Encoding) -> Rows:
    return as_product(Fold(_kl_term, np.add, _not_negative), values, kl_parts)


def encode_itakura_saito(values: np.ndarray, how: Encoding) -> Rows:
    return as_product(Fold(_itakura_saito_term, np.add, _not_negative), values, itakura_saito_parts)


def custom_parts(
    values: np.ndarray, centre: np.ndarray, function: Elementwise, gradient: Elementwise
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    there, back = _custom_term(values, centre, function, gradient), _custom_term(centre, values, function, gradient)
    slack = 1e-9 * (1 + np.abs(function(values)) + np.abs(function(centre)))
    require(
        (np.minimum(there, back) >= -slack).all(),
        "The divergence came out negative. Give a convex function, and its own derivative as the gradient.",
    )
    return there.sum(axis=0), back.sum(axis=0), gradient(values) - gradient(centre)


def encode_custom(values: np.ndarray, how: Encoding, function: Elementwise, gradient: Elementwise) -> Rows:
    fold = Fold(partial(_custom_term, function=function, gradient=gradient), np.add, _not_negative)
    return as_product(fold, values, partial(custom_parts, function=function, gradient=gradient))
