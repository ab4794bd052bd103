"""Ranks and quantiles."""

import numpy as np

_FEW_TIES = 0.05  # of the values; up to here, mending their places beats a pass over all


def average_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 0 along the last axis, with ties sharing their mean. NaN stays NaN."""
    if not values.size:
        return np.empty(values.shape)
    length = values.shape[-1]
    order = np.argsort(values)
    if values.ndim > 1:
        order += np.arange(0, values.size, length)[:, None]
    order = order.ravel()
    ordered = values.take(order)
    is_first = np.ones(len(order) + 1, bool)  # of a run of equal values, and one more to end the last
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:-1])
    is_first[::length] = True
    in_order = np.empty(len(order))
    in_order.reshape(-1, length)[:] = np.arange(length)
    if ties := len(is_first) - np.count_nonzero(is_first):
        places = np.flatnonzero(~(is_first[:-1] & is_first[1:])) if ties < _FEW_TIES * len(order) else slice(len(order))
        starts, of_places = np.flatnonzero(is_first[places]), in_order[places]
        lengths = np.diff(starts, append=len(of_places))
        in_order[places] = np.repeat(of_places[starts] + (lengths - 1) / 2, lengths)
    if np.isnan(ordered[length - 1 :: length]).any():
        in_order[np.isnan(ordered)] = np.nan
    ranks = np.empty(len(order))
    ranks[order] = in_order
    return ranks.reshape(values.shape)


def quantiles(ordered: np.ndarray, shares: list[float]) -> np.ndarray:
    """Linear quantiles of sorted values."""
    positions = np.multiply(shares, len(ordered) - 1)
    below = positions.astype(int)
    lower, upper = ordered[below], ordered[np.minimum(below + 1, len(ordered) - 1)]
    return np.where(lower == upper, lower, lower * (1 - positions + below) + upper * (positions - below))


def sorted_present(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    return ordered[: np.searchsorted(ordered, np.nan)]
