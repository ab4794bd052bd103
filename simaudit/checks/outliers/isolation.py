"""How far a row lies from its nearest neighbours. This alone decides whether it is flagged."""

from typing import NamedTuple

import numpy as np

from simaudit.runtime import in_order
from simaudit.similarity.engine.neighbours import Pool
from simaudit.similarity.engine.tiles import spans

NEIGHBOURS = 10  # so that a few outliers side by side cannot vouch for each other
_LEAST_MARGIN = 2.5  # standard deviations
# In a table of this many rows the margin is doubled, as a few rows give poor standard deviations.
_DOUBTFUL_ROWS = 12


class Isolated(NamedTuple):
    scores: np.ndarray
    neighbours: np.ndarray  # places in the pool


class Isolation:
    """A score is the mean distance to the neighbours, less how much sparser than usual their own surroundings are.

    Without that allowance, the thin tails of clean data would count as outliers.
    """

    def __init__(self, points: np.ndarray) -> None:
        self.pool = pool = Pool(points, min(NEIGHBOURS, len(points) // 2))
        steps = spans(len(points), pool.points_per_task)
        parts = in_order(lambda span: pool.nearest(points[span], np.arange(span.start, span.stop)), steps)
        distances, neighbours = map(np.concatenate, zip(*parts, strict=True))
        self._sparseness = np.maximum(distances - np.median(distances), 0)
        self.of_pool = self._allowing(distances, neighbours)
        # Rounding down keeps a small table's one wild row from setting its own threshold.
        middle, high = np.quantile(self.of_pool.scores, [0.5, 0.9], method="lower")
        # Far beyond the usual scores by their own spread, and by a few standard deviations of the data too.
        margin = max(_LEAST_MARGIN, 5 * (high - middle)) * (1 + (_DOUBTFUL_ROWS / len(points)) ** 2)
        self.threshold = float(middle + margin)

    def _allowing(self, distances: np.ndarray, neighbours: np.ndarray) -> Isolated:
        # The median ignores a few neighbours that are outliers themselves.
        around = np.sort(self._sparseness[neighbours], axis=1)[:, (neighbours.shape[1] - 1) // 2]
        return Isolated(np.maximum(distances - around, distances / 2), neighbours)

    def __call__(self, points: np.ndarray, places: np.ndarray) -> Isolated:
        """`places` are the points' own in the pool, or -1."""
        found, is_new = Isolated(*(part[places] for part in self.of_pool)), places < 0
        if is_new.any():
            nearest = self.pool.nearest(points[is_new], places[is_new])
            found.scores[is_new], found.neighbours[is_new] = self._allowing(*nearest)
        return found

    def flagged_scores(self, points: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Right above the threshold, and quicker: a point whose distance is known to be short is passed."""
        scores = self.pool.bound(points)
        unsettled = np.flatnonzero((scores > self.threshold) | (places >= 0))
        scores[unsettled] = self(points[unsettled], places[unsettled]).scores
        return scores
