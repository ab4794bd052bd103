"""The order of the rows that are not flagged: by isolation or by remoteness, whichever is the greater."""

from collections.abc import Sequence

import numpy as np

from simaudit.checks.outliers.isolation import Isolated, Isolation
from simaudit.checks.outliers.remoteness import Remoteness, standardiser
from simaudit.checks.outliers.robust_space import RobustSpace
from simaudit.table import Column

# Isolation is noisy among ordinary rows. At their 90th percentile it counts as much as a remoteness of 2.
_ISOLATION_SLOPE, _ISOLATION_OFFSET = 3, 1
_HALFWAY = 4  # the oddness that scores half the threshold


class Ranking:
    def __init__(
        self, space: RobustSpace, pool: Sequence[Column], known: np.ndarray, isolation: Isolation, landmarks: np.ndarray
    ) -> None:
        """`known` are the coordinates of the pool."""
        self._space, self._known, self._threshold = space, known, isolation.threshold
        self._remoteness = Remoteness(space.less_bent(pool, known), len(space.numbers), landmarks)
        self._of_score = standardiser(isolation.of_pool.scores, 0.9)
        self._of_cell = standardiser(self._worst_cell(known, isolation.of_pool), 0.9)

    def _worst_cell(self, coordinates: np.ndarray, isolated: Isolated) -> np.ndarray:
        return self._space.worst_misfit(coordinates - centres(self._known, isolated.neighbours))

    def __call__(
        self, columns: Sequence[Column], coordinates: np.ndarray, places: np.ndarray, isolated: Isolated
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's score, and whether that comes from its remoteness."""
        local = (self._of_score(isolated.scores) + self._of_cell(self._worst_cell(coordinates, isolated))) / 2
        local = _ISOLATION_SLOPE * local - _ISOLATION_OFFSET
        remote = self._remoteness(self._space.less_bent(columns, coordinates), places)
        below = self._threshold * (0.5 + np.arctan(np.maximum(local, remote) / _HALFWAY - 1) / np.pi)
        is_flagged = isolated.scores > self._threshold
        return np.where(is_flagged, isolated.scores, below), ~is_flagged & (remote > local)


def centres(known: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    total = known[neighbours[:, 0]]
    for column in neighbours.T[1:]:
        total += known[column]
    return total / neighbours.shape[1]
