"""Slow, literal versions of what simaudit computes. Nothing here imports simaudit."""
# ruff: noqa: B023  (each formula is called within its own turn of the loop)

import itertools
import math

import numpy as np


def minmax(table):
    table = np.asarray(table, float)
    span = table.max(axis=0) - table.min(axis=0)
    return (table - table.min(axis=0)) / np.where(span == 0, 1, span)


def cot(difference):
    return 1 / np.tan(np.pi / 4 + np.pi / 4 * difference)


def _ratio(top, bottom, both_zero):
    return np.where(both_zero, 1.0, top / np.where(bottom == 0, 1, bottom))


def _cos(a, others):
    lengths = np.linalg.norm(others, axis=1)
    return _ratio(others @ a, lengths * np.linalg.norm(a), (lengths == 0) & (not a.any()))


def _centred(rows):
    return np.where(np.ptp(rows, axis=-1, keepdims=True) == 0, 0, rows - rows.mean(axis=-1, keepdims=True))


def _tanimoto(a, others):
    bottom = a @ a + (others * others).sum(axis=1) - others @ a
    return _ratio(others @ a, bottom, bottom == 0)


UNSCALED = {"smc", "jaccard", "kl", "itakura-saito"}


def matrix(table, metric, scale=True, p=3.0):
    """Every pair, one row at a time, straight from the definitions."""
    raw = np.asarray(table, float)
    x = minmax(raw) if scale and metric not in UNSCALED else raw
    inverse = (
        np.linalg.pinv(np.atleast_2d(np.cov(x.T)), hermitian=True, rcond=1e-12) if metric == "mahalanobis" else None
    )
    rows = []
    for a, original in zip(x, raw, strict=True):
        d = np.abs(x - a)
        formulas = {
            "cos": lambda: _cos(a, x),
            "cot1": lambda: cot(d.max(axis=1)),
            "cot2": lambda: cot(d.sum(axis=1) / np.maximum((raw != original).sum(axis=1), 1)),
            "smc": lambda: (x == a).mean(axis=1),
            "jaccard": lambda: _ratio(np.minimum(x, a).sum(1), np.maximum(x, a).sum(1), np.maximum(x, a).sum(1) == 0),
            "tanimoto": lambda: _tanimoto(a, x),
            "pearson": lambda: _cos(_centred(a), _centred(x)),
            "adjusted-cos": lambda: _cos(a - x.mean(axis=0), x - x.mean(axis=0)),
            "manhattan": lambda: d.sum(axis=1),
            "euclidean": lambda: np.sqrt((d**2).sum(axis=1)),
            "chebyshev": lambda: d.max(axis=1),
            "minkowski": lambda: (d**p).sum(axis=1) ** (1 / p),
            "mahalanobis": lambda: np.sqrt(np.maximum((((x - a) @ inverse) * (x - a)).sum(axis=1), 0)),
            "sqeuclidean": lambda: (d**2).sum(axis=1),
            "kl": lambda: (a * np.log(a / x) - a + x).sum(axis=1),
            "itakura-saito": lambda: (a / x - np.log(a / x) - 1).sum(axis=1),
        }
        rows.append(formulas[metric]())
    return np.array(rows)


def scores(table, metric, **options):
    values = matrix(table, metric, **options)
    return (values.sum(axis=1) - np.diag(values)) / (len(values) - 1)


def _is_near(frame, threshold):
    numbers = frame.select_dtypes("number")
    spread = numbers.quantile(0.75) - numbers.quantile(0.25)
    spread = spread.where(spread > 0, numbers.max() - numbers.min()).replace(0, 1).to_numpy()
    values = numbers.to_numpy(float)
    texts = [
        [cell.strip().lower() if isinstance(cell, str) else None for cell in row]
        for row in frame.drop(columns=numbers.columns).to_numpy()
    ]

    def is_near(i, j):
        if texts[i] != texts[j] or (np.isnan(values[i]) != np.isnan(values[j])).any():
            return False
        largest = np.nan_to_num(np.abs(values[i] - values[j]) / spread).max()
        return largest < 1 and cot(largest) >= threshold - 1e-13

    return is_near


def duplicate_groups(frame, threshold):
    is_near, groups = _is_near(frame, threshold), []
    for row in range(len(frame)):
        group = next((group for group in groups if is_near(group[0], row)), None)
        if group is None:
            groups.append([row])
        else:
            group.append(row)
    return [tuple(row + 1 for row in group) for group in groups if len(group) > 1]


def leaks(both, split, threshold):
    """Each leaking row of the second table, with the earliest row of the first that it is near."""
    is_near = _is_near(both, threshold)
    found = {j: next((i for i in range(split) if is_near(i, j)), None) for j in range(split, len(both))}
    return {j - split + 1: i + 1 for j, i in found.items() if i is not None}


def near_pairs(table, reach):
    return [
        (i, j) for j in range(len(table)) for i in np.flatnonzero(np.abs(table[:j] - table[j]).max(axis=1) <= reach)
    ]


def neighbour_distances(points, count):
    distances = [sorted(math.dist(a, b) for j, b in enumerate(points) if i != j) for i, a in enumerate(points)]
    return np.array([np.mean(row[:count]) for row in distances])


def chance_of_sum(weights, chance, observed):
    total = 0.0
    for picks in itertools.product((0, 1), repeat=len(weights)):
        if np.dot(picks, weights) >= observed:
            total += chance ** sum(picks) * (1 - chance) ** (len(picks) - sum(picks))
    return total


def closest_pairs(values, count, largest, pairs):
    """The best of the given pairs of a matrix as (value, first, second), with ties in row order."""
    ranked = sorted(pairs, key=lambda pair: (-values[pair] if largest else values[pair], pair))
    return [(values[pair], *pair) for pair in ranked[:count]]
