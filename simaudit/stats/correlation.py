"""Rank correlations of many columns at once."""

from collections.abc import Sequence

import numpy as np

from simaudit.runtime import each
from simaudit.stats.ranks import average_ranks


def standard_ranks(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Each column's ranks, centred on 0. NaN stays NaN."""
    standard = np.empty((len(columns), len(columns[0])))

    def fill(at: int) -> None:
        ranks = average_ranks(columns[at])
        present = len(ranks) - int(np.count_nonzero(np.isnan(ranks)))
        np.divide(ranks - (present - 1) / 2, max(present, 1), out=standard[at])

    each(fill, range(len(columns)), 10 * standard.size)
    return standard


def correlations(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of columns: the correlation over the rows that have both (NaN if constant), and their number."""
    present = ~np.isnan(ranks)
    if present.all():
        products = ranks @ ranks.T
        rows, squares = np.full((1, 1), float(ranks.shape[1])), np.diag(products)[:, None]
    else:
        ranks, weights = np.where(present, ranks, 0), present.astype(float)
        rows, sums = weights @ weights.T, ranks @ weights.T
        products = ranks @ ranks.T - sums * sums.T / np.maximum(rows, 1)
        squares = (ranks * ranks) @ weights.T - sums * sums / np.maximum(rows, 1)
    squares = np.where(squares > 1e-9, squares, np.nan)
    scales = squares * squares.T
    products /= np.sqrt(scales, out=scales)
    return products, np.broadcast_to(rows, products.shape)
