"""Ranks and quantiles."""

import numpy as np

_FEW_TIES = 100  # up to here, looking each one up beats a pass over all the values


def average_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 0, with ties sharing their mean. NaN stays NaN."""
    order = np.argsort(values)
    ordered = values[order]
    in_order = np.arange(len(values), dtype=float)
    if len(tied := (ordered[1:] == ordered[:-1]).nonzero()[0]) > _FEW_TIES:
        starts = np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1])))
        lengths = np.diff(starts, append=len(values))
        in_order = np.repeat(starts + (lengths - 1) / 2, lengths)
    elif len(tied):
        value = ordered[tied]
        in_order[tied] = in_order[tied + 1] = (
            ordered.searchsorted(value) + ordered.searchsorted(value, "right") - 1
        ) / 2
    in_order[ordered.searchsorted(np.nan) :] = np.nan
    ranks = np.empty(len(values))
    ranks[order] = in_order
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
