"""Ranks and quantiles."""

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


def quantiles(ordered: np.ndarray, shares: list[float]) -> np.ndarray:
    """Linear quantiles of sorted values."""
    positions = np.multiply(shares, len(ordered) - 1)
    below = positions.astype(int)
    lower, upper = ordered[below], ordered[np.minimum(below + 1, len(ordered) - 1)]
    return np.where(lower == upper, lower, lower * (1 - positions + below) + upper * (positions - below))


def sorted_present(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    return ordered[: np.searchsorted(ordered, np.nan)]
