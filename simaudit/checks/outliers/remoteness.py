"""How far a row lies from the bulk of the table. Odd rows that come in groups vouch for each other as neighbours."""

from collections.abc import Callable

import numpy as np

from simaudit.similarity.engine.tiles import spans

LANDMARKS = 256  # so few that a small cluster of outliers has hardly any of its own
_NEAREST_SHARE = 0.2  # a group smaller than this share of the table is remote from the rest
_BINS_PER_DEVIATION, _WIDEST_BIN = 1.5, 40  # coarse, so that a small table fills its bins
_RARITY_WEIGHT = 0.3  # chosen on the ADBench tables; distance has the larger say
_CELLS_PER_STEP = 2**16  # stays in the cache


class Remoteness:
    """In typical deviations above the median row. Coordinates keep their correlation here, which marks out groups."""

    def __init__(self, known: np.ndarray, numbers: int, landmarks: np.ndarray) -> None:
        """`landmarks` are places among the `known` coordinates. Their axes after the first `numbers` are categories."""
        self._numbers = numbers
        # A rare flag weighs more than a common one, but only by the root of its spread, or it would outweigh the rest.
        self._weights = 1 / np.sqrt(np.maximum(np.clip(known, -6, 6).std(axis=0), 0.05))
        self._axes = np.ascontiguousarray((known[landmarks] * self._weights).T, np.float32)
        self._nearest = min(len(landmarks) - 1, max(3, int(_NEAREST_SHARE * len(landmarks))))
        counts = np.bincount(self._bins(known).ravel(), minlength=known.shape[1] * (2 * _WIDEST_BIN + 1))
        self._surprise = np.log(len(known) / np.maximum(counts, 1))
        self._is_landmark = np.zeros(len(known) + 1, bool)
        self._is_landmark[landmarks] = True
        some = np.arange(0, len(known), 1 + len(known) // 2_000)
        self._of_distance = standardiser(self._distances(known[some], some))
        self._of_rarity = standardiser(self._rarity(known[some]))

    def __call__(self, coordinates: np.ndarray, places: np.ndarray) -> np.ndarray:
        distance, rarity = self._distances(coordinates, places), self._rarity(coordinates)
        return (1 - _RARITY_WEIGHT) * self._of_distance(distance) + _RARITY_WEIGHT * self._of_rarity(rarity)

    def _distances(self, coordinates: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The mean city-block distance to the nearest landmarks but the row itself. One wild cell counts for less."""
        points, found = (coordinates * self._weights).astype(np.float32), np.empty(len(coordinates))
        for span in spans(len(points), _CELLS_PER_STEP // self._axes.shape[1]):
            ordered = np.sort(city_block(points[span], self._axes, self._numbers), axis=1)
            with_next = ordered[:, self._nearest] * self._is_landmark[places[span]]  # in place of its own zero
            found[span] = ordered[:, : self._nearest].sum(axis=1) + with_next
        return found / self._nearest

    def _bins(self, coordinates: np.ndarray) -> np.ndarray:
        bins = np.clip(np.floor(coordinates * self._weights * _BINS_PER_DEVIATION), -_WIDEST_BIN, _WIDEST_BIN)
        return bins.astype(np.intp) + _WIDEST_BIN + (2 * _WIDEST_BIN + 1) * np.arange(coordinates.shape[1])

    def _rarity(self, coordinates: np.ndarray) -> np.ndarray:
        """How seldom the row's values occur, each in its own column."""
        return self._surprise[self._bins(coordinates)].sum(axis=1)


def city_block(points: np.ndarray, axes: np.ndarray, numbers: int) -> np.ndarray:
    """From each point to each column of `axes`, as |a - b| = a + b - 2 min(a, b), which saves a pass.

    An axis after the first `numbers` holds zero or one positive value, so its minima are a matrix product.
    """
    total = points[:, numbers:] @ (axes[numbers:] > 0).astype(axes.dtype)
    smaller = np.empty_like(total)
    for own, theirs in zip(points.T[:numbers], axes, strict=False):
        total += np.minimum(own[:, None], theirs, out=smaller)
    total *= -2
    total += points.sum(axis=1)[:, None]
    total += axes.sum(axis=0)
    return total


def standardiser(usual: np.ndarray, upto: float | None = None) -> Callable[[np.ndarray], np.ndarray]:
    """Counts from the median of `usual`, in their median deviation, or else in the way from there `upto` a quantile."""
    median = np.median(usual)
    spread = np.median(np.abs(usual - median)) if upto is None else np.quantile(usual, upto) - median
    # Where most rows are copies of a few, their scores have no spread.
    return lambda values: (values - median) / max(spread, 0.03 * median, 1e-6)
