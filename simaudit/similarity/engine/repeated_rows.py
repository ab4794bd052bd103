"""Lets one row stand for all its copies. Narrow tables of counts and prices are mostly copies."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simaudit.cells.hashing import mixed
from simaudit.similarity.engine.tiles import Space
from simaudit.similarity.measures.encoded_rows import Rows

# From here on, looking for copies costs under a fiftieth of comparing all pairs.
FEWEST_ROWS = 20_000


def _groups(columns: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """One row of each group of equal rows, in order, and each row's group."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes = mixed(hashes + column.astype(np.float64).view(np.uint64))
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    stands_for = firsts[groups]
    copies = np.flatnonzero(stands_for != np.arange(len(hashes)))
    for column in columns:  # a hash alone proves nothing
        unlike = copies[column[copies] != column[stands_for[copies]]]
        stands_for[unlike] = unlike
    return np.unique(stands_for, return_inverse=True)


def distinct_rows(space: Space, pairs: float) -> tuple[Rows, np.ndarray]:
    """The rows encoded for a job of this many pairs, weighted by their copies, and where among them each row is."""
    if len(space) >= FEWEST_ROWS:
        kept, places = _groups(space.encoding.originals or list(space.points))
        if len(kept) < len(space):
            rows = space.encode(pairs * (len(kept) / len(space)) ** 2, only=kept)
            return replace(rows, weights=np.bincount(places)), places
    return space.encode(pairs), np.arange(len(space))


def some_of(rows: Rows, places: np.ndarray) -> tuple[Rows, np.ndarray]:
    """As `distinct_rows`, for those at the given places."""
    kept, places, counts = np.unique(places, return_inverse=True, return_counts=True)
    return replace(rows.take(kept), weights=counts), places
