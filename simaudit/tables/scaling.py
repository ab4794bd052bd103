"""Column scalers."""

from collections.abc import Callable

import numpy as np


def average_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 0, with ties sharing their mean. NaN stays NaN."""
    order = np.argsort(values)
    ordered = values[order]
    starts = np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1])))
    lengths = np.diff(starts, append=len(values))
    ranks = np.empty(len(values))
    ranks[order] = np.repeat(starts + (lengths - 1) / 2, lengths)[: len(values)]
    ranks[np.isnan(values)] = np.nan
    return ranks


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


def quantiles(ordered: np.ndarray, shares: list[float]) -> np.ndarray:
    """Linear quantiles of sorted values."""
    positions = np.multiply(shares, len(ordered) - 1)
    below = positions.astype(int)
    lower, upper = ordered[below], ordered[np.minimum(below + 1, len(ordered) - 1)]
    return np.where(lower == upper, lower, lower * (1 - positions + below) + upper * (positions - below))


def sorted_present(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    return ordered[: np.searchsorted(ordered, np.nan)]
