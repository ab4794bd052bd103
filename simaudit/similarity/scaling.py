"""Column scalers."""

from collections.abc import Callable

import numpy as np

from simaudit.stats.ranks import average_ranks


def _minmax(values: np.ndarray, low: float, high: float, out: np.ndarray) -> None:
    if high - low == np.inf:
        values, low, high = values / 2, low / 2, high / 2
    np.subtract(values, low, out=out)
    if high > low:
        out /= high - low


def _rank(values: np.ndarray, low: float, high: float, out: np.ndarray) -> None:
    ranks = average_ranks(values)
    _minmax(ranks, float(ranks.min()), float(ranks.max()), out)


def _zscore(values: np.ndarray, low: float, high: float, out: np.ndarray) -> None:
    _minmax(values, low, high, out)  # keeps the squares in range
    out -= out.mean()
    out /= out.std() or 1


def _none(values: np.ndarray, low: float, high: float, out: np.ndarray) -> None:
    out[:] = values


SCALERS: dict[str, Callable[[np.ndarray, float, float, np.ndarray], None]] = {
    "minmax": _minmax,
    "rank": _rank,
    "zscore": _zscore,
    "none": _none,
}
