"""Each point's nearest neighbours in a pool, by Euclidean distance."""

import numpy as np

from simaudit.similarity.engine.tiles import spans

_KEYS_PER_STEP = 400_000  # distances, which stay in cache from the product to the choice
_BOUNDING_DEPTH = 16  # members of each group: a small part of any pool, yet close enough to pass most rows


class Pool:
    """Points, one per array row, arranged for finding the `count` nearest of them."""

    def __init__(self, points: np.ndarray, count: int) -> None:
        self.points, self.count = points, count
        # The nearest `count` lie in the `count` groups with the nearest members, and a minimum is far cheaper
        # than a selection.
        self._groups = max(count + 1, int(np.sqrt(len(points) * count)))
        self._depth = -(-len(points) // self._groups)
        self._right = np.zeros((points.shape[1] + 1, self._depth * self._groups))
        self._right[-1] = np.finfo(float).max
        self._right[:, : len(points)] = np.vstack((-2 * points.T, np.einsum("ij,ij->i", points, points)))
        self.points_per_task = int(np.clip(4e8 / (len(points) * (points.shape[1] + 20)), 64, 10_000))

    def nearest(self, points: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's mean distance to its neighbours, and which they are. `own` is its place in the pool, or -1."""
        steps = spans(len(points), max(64, _KEYS_PER_STEP // len(self.points)))
        distances, places = zip(*(self._nearest(points[span], own[span]) for span in steps), strict=True)
        return np.concatenate(distances), np.concatenate(places)

    def bound(self, points: np.ndarray) -> np.ndarray:
        """No less than the mean distance of `nearest`, for points outside the pool, and several times quicker.

        It takes the nearest of each of `count` small groups, which are as many different neighbours.
        """
        depth = min(_BOUNDING_DEPTH, len(self.points) // self.count)
        members = np.linspace(0, len(self.points) - 1, depth * self.count).astype(int)
        right, found = self._right[:, members].T, np.empty(len(points))
        for span in spans(len(points), _KEYS_PER_STEP // (4 * len(members))):
            part = points[span]
            keys = right @ np.column_stack((part, np.ones(len(part)))).T
            squares = keys.reshape(depth, self.count, -1).min(axis=0) + np.einsum("ij,ij->i", part, part)
            found[span] = np.sqrt(np.maximum(squares, 0)).mean(axis=0)
        return found

    def _nearest(self, points: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        count, rows = self.count, np.arange(len(points))
        keys = (
            np.column_stack((points, np.ones(len(points)))) @ self._right
        )  # squared distances, less the point's square
        keys[rows[own >= 0], own[own >= 0]] = np.inf
        groups = np.argpartition(keys.reshape(len(points), self._depth, self._groups).min(axis=1), count - 1)[:, :count]
        places = (groups[:, None, :] + (np.arange(self._depth) * self._groups)[:, None]).reshape(len(points), -1)
        candidates = keys.take(places + (rows * keys.shape[1])[:, None])
        best = np.argpartition(candidates, count - 1)[:, :count] + (rows * places.shape[1])[:, None]
        squares = candidates.take(best) + np.einsum("ij,ij->i", points, points)[:, None]
        return np.sqrt(np.maximum(squares, 0)).mean(axis=1), places.take(best)
