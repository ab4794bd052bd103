"""The closest pairs of a job, without comparing blocks of rows that lie too far apart to hold one."""

from collections.abc import Iterator

import numpy as np

from simaudit.runtime import in_order, tracked
from simaudit.similarity.engine.tiles import TASK, Space, block_side, pack, spans, tile_values
from simaudit.similarity.measures.encoded_rows import Rows

_PRECISION = 1e-5  # of a single value, which a bound must allow for
_SAMPLED_ROWS = 256  # enough to tell which column varies most


def _neighbourhoods(points: np.ndarray, rows: np.ndarray, side: int) -> list[np.ndarray]:
    """The rows in groups of up to `side` that lie close together: the leaves of a k-d tree."""
    if len(rows) <= side:
        return [np.sort(rows)]
    column = points[:, rows[:: -(-len(rows) // _SAMPLED_ROWS)]].var(axis=1).argmax()
    ordered = rows[np.argsort(points[column, rows], kind="stable")]
    # Halves that share a value touch, so cut before or after the middle value, unless that leaves one of them small.
    cells, middle = points[column, ordered], len(rows) // 2
    ends = np.array([np.searchsorted(cells, cells[middle], end) for end in ("left", "right")])
    cut = ends[np.abs(ends - middle).argmin()]
    halves = np.split(ordered, [cut if abs(cut - middle) < len(rows) / 4 else middle])
    return [group for half in halves for group in _neighbourhoods(points, half, side)]


class _Blocks:
    """Some of a space's rows in blocks, and where it pays, the box that holds each block."""

    def __init__(self, space: Space, rows: Rows, numbers: np.ndarray, side: int, has_boxes: bool) -> None:
        """`numbers` are consecutive."""
        if has_boxes:
            self.numbers = _neighbourhoods(space.points, numbers, side)
            self.rows = [rows.take(group) for group in self.numbers]
            parts = (space.points.take(group, axis=1) for group in self.numbers)
            self.low, self.high = np.stack([(part.min(axis=1), part.max(axis=1)) for part in parts], axis=-1)
        else:
            self.numbers = [numbers[span] for span in spans(len(numbers), side)]
            self.rows = [rows.take(slice(group[0], group[-1] + 1)) for group in self.numbers]
        self.earliest = np.array([group[0] for group in self.numbers])
        pack(self.rows)


class _Search:
    """Pairs are ranked by a key, their value with the sign that makes the least the best, and then by their rows."""

    def __init__(self, space: Space, split: int | None, count: int) -> None:
        self.measure, self.count = space.measure, count
        self.sign = -1.0 if space.measure.direction == "similarity" else 1.0
        self.is_triangle = split is None and space.measure.symmetric
        everyone = np.arange(len(space))
        down, across = (everyone, everyone) if split is None else np.split(everyone, [split])
        rows = space.encode(len(down) * len(across) / 2)
        side = block_side(rows, keeps_values=True)
        # With more columns than rows, as when a table's columns are compared, the boxes cost more than they spare.
        self.best_across = space.measure.best_across if len(space) > len(space.points) else None
        self.down = _Blocks(space, rows, down, side, bool(self.best_across))
        self.across = self.down if split is None else _Blocks(space, rows, across, side, bool(self.best_across))
        self.best = np.empty((0, 3))
        # The key and first row of the last pair kept. It only falls, so a thread that reads a stale one does too much
        # work, never too little.
        self.cutoff = np.inf, np.inf

    def _least_keys(self, i: int) -> np.ndarray:
        """For each block across, a key that none of its pairs with block i is under."""
        down, across, ideal = self.down, self.across, self.sign * self.measure.identity
        if not self.best_across:
            return np.full(len(across.rows), ideal)
        gaps = np.maximum(np.maximum(across.low - down.high[:, [i]], down.low[:, [i]] - across.high), 0)
        keys = self.sign * self.best_across(gaps)
        return np.maximum(keys - _PRECISION * np.maximum(1, np.abs(keys)), ideal)

    def _tiles(self) -> Iterator[tuple[int, int]]:
        """First each block with its nearest, which brings the cutoff down, then whatever could still beat it."""
        blocks = range(len(self.down.rows))
        nearest = [i if self.across is self.down else int(self._least_keys(i).argmin()) for i in blocks]
        yield from enumerate(nearest)
        for i in tracked(TASK, blocks, len(blocks)):
            keys = self._least_keys(i)
            for j in np.flatnonzero(keys <= self.cutoff[0]).tolist():
                if j == nearest[i] or (self.is_triangle and j < i):
                    continue
                first = min(self.down.earliest[i], self.across.earliest[j] if self.is_triangle else np.inf)
                if (keys[j], first) <= self.cutoff:
                    yield i, j

    def _candidates(self, tile: tuple[int, int]) -> np.ndarray:
        i, j = tile
        values, (last_key, last_first) = tile_values(self.down.rows[i], self.across.rows[j]), self.cutoff
        is_good = values >= np.float64(-last_key) if self.sign < 0 else values <= np.float64(last_key)
        down, across = np.divmod(np.flatnonzero(is_good), values.shape[1])
        keys = self.sign * values[down, across].astype(np.float64)
        first, second = self.down.numbers[i][down], self.across.numbers[j][across]
        is_pair = first < second if self.is_triangle and i == j else first != second
        if self.is_triangle:
            first, second = np.minimum(first, second), np.maximum(first, second)
        found = np.flatnonzero(is_pair & ((keys < last_key) | (first <= last_first)))
        if len(found) > self.count:
            found = found[keys[found] <= np.partition(keys[found], self.count - 1)[self.count - 1]]
        return np.column_stack((keys[found], first[found], second[found]))

    def run(self) -> np.ndarray:
        for found in in_order(self._candidates, self._tiles(), len(self.down.rows) * len(self.across.rows) > 1):
            if len(found):
                best = np.vstack((self.best, found))
                self.best = best[np.lexsort(best.T[::-1])[: self.count]]
                if len(self.best) == self.count:
                    self.cutoff = self.best[-1, 0], self.best[-1, 1]
        return self.best


def closest_pairs(space: Space, split: int | None, count: int) -> np.ndarray:
    """The best `count` pairs as rows of (value, first, second), best first and ties in row order.

    With `split`, a pair is a row before it and a row from it on, and the second is counted from there.
    """
    search = _Search(space, split, count)
    return search.run() * (search.sign, 1, 1) - (0, 0, split or 0)
