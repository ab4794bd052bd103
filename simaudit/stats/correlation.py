"""Rank correlations of many columns at once."""

from collections.abc import Sequence

import numpy as np

from simaudit.runtime import column_groups, each
from simaudit.stats.ranks import average_ranks

# From here on the product takes most of a check's time. float32 halves that, and is right to five digits.
_MANY_COLUMNS = 500
PRECISION = 1e-5  # those five digits
MOST_COLUMNS = 4_000  # the matrix of their pairs then takes 128 MB


def standard_ranks(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Each column's ranks, centred on 0. NaN stays NaN."""
    standard = np.empty((len(columns), len(columns[0])))

    def fill(group: slice) -> None:
        ranks = average_ranks(np.stack(columns[group]))
        present = np.count_nonzero(ranks == ranks, axis=1, keepdims=True)
        np.divide(ranks - (present - 1) / 2, np.maximum(present, 1), out=standard[group])

    each(fill, column_groups(*standard.shape), 10 * standard.size)
    return standard


def correlations(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of columns: the correlation over the rows that have both (NaN if constant), and their number."""
    present = ~np.isnan(ranks)
    if present.all():
        return _of_complete(ranks), np.broadcast_to(float(ranks.shape[1]), (len(ranks), len(ranks)))
    ranks, weights = np.where(present, ranks, 0), present.astype(float)
    rows, sums = weights @ weights.T, ranks @ weights.T
    products = ranks @ ranks.T - sums * sums.T / np.maximum(rows, 1)
    squares = _unless_constant((ranks * ranks) @ weights.T - sums * sums / np.maximum(rows, 1))
    scales = squares * squares.T
    products /= np.sqrt(scales, out=scales)
    return products, rows


def _unless_constant(squares: np.ndarray) -> np.ndarray:
    return np.where(squares > 1e-9, squares, np.nan)


def _of_complete(ranks: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(_unless_constant(np.einsum("ij,ij->i", ranks, ranks)))
    units = np.empty(ranks.shape, np.float32 if len(ranks) >= _MANY_COLUMNS else np.float64)
    np.divide(ranks, lengths[:, None], out=units)
    products = units @ units.T
    return np.clip(products, -1, 1, out=products)
