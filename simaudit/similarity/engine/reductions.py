"""What can be made of all the tiles of a job: sums or the matrix."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from simaudit.runtime import in_order, tracked
from simaudit.similarity.engine.tiles import TASK, block_side, pack, spans, tile_sums, tile_values
from simaudit.similarity.measures.encoded_rows import Rows

Tile = tuple[int, int]
Sums = tuple[np.ndarray, np.ndarray]


class _Grid:
    """The tiles of `a` against `b`; with no `b`, those of `a` against itself on and above the diagonal."""

    def __init__(self, a: Rows, b: Rows | None, side: int) -> None:
        self.triangle = b is None
        self.down = spans(len(a), side)
        self.across = self.down if b is None else spans(len(b), side)
        self.left = [a.take(span) for span in self.down]
        self.right = self.left if b is None else [b.take(span) for span in self.across]
        self.shape = len(a), len(a if b is None else b)
        rows, columns = len(self.down), len(self.across)
        self.count = rows * (rows + 1) // 2 if self.triangle else rows * columns

    def __iter__(self) -> Iterator[Tile]:
        return ((i, j) for i in range(len(self.down)) for j in range(i if self.triangle else 0, len(self.across)))

    def on_diagonal(self, tile: Tile) -> bool:
        return self.triangle and tile[0] == tile[1]

    def sums(self, tile: Tile) -> Sums:
        return tile_sums(self.left[tile[0]], None if self.on_diagonal(tile) else self.right[tile[1]])

    def values(self, tile: Tile) -> np.ndarray:
        return tile_values(self.left[tile[0]], self.right[tile[1]])

    def map(self, work: Callable[[Tile], Sums | None]) -> Iterable:
        pack(self.left if self.triangle else self.left + self.right)
        return tracked(TASK, in_order(work, self, self.count > 1), self.count)

    def merge(self, parts: Iterable[Sums]) -> Sums:
        down, across = np.zeros(self.shape[0]), np.zeros(self.shape[1])
        for (i, j), (of_rows, of_columns) in zip(self, parts, strict=True):
            down[self.down[i]] += of_rows
            across[self.across[j]] += of_columns
        return down, across


# (blocks, tiles) -> each tile's sums, in order
Runner = Callable[[list[Rows], list[Tile]], Iterable[Sums]]


def row_sums(rows: Rows, runner: Runner | None = None) -> np.ndarray:
    """Each row's sum over all rows, itself included, for a symmetric measure. Each pair is computed once."""
    grid = _Grid(rows, None, block_side(rows, keeps_values=False))
    parts = tracked(TASK, runner(grid.left, list(grid)), grid.count) if runner else grid.map(grid.sums)
    return np.add(*grid.merge(parts))


def cross_sums(a: Rows, b: Rows) -> Sums:
    grid = _Grid(a, b, block_side(max(a, b, key=len), keeps_values=False))
    return grid.merge(grid.map(grid.sums))


def full_matrix(a: Rows, b: Rows | None) -> np.ndarray:
    """All values. With no `b` the measure is symmetric, and each pair is computed once and mirrored."""
    grid = _Grid(a, b, block_side(a, keeps_values=True))
    matrix = np.empty(grid.shape)

    def fill(tile: Tile) -> None:
        values, down, across = grid.values(tile), grid.down[tile[0]], grid.across[tile[1]]
        if grid.on_diagonal(tile):
            matrix[down, across] = np.minimum(values, values.T)
            return
        matrix[down, across] = values
        if grid.triangle:
            matrix[across, down] = values.T

    for _ in grid.map(fill):
        pass
    return matrix


def matrix_bands(a: Rows, b: Rows) -> Iterator[np.ndarray]:
    """The matrix from top to bottom, a few rows at a time."""
    side = block_side(a, keeps_values=True)
    blocks = [b.take(span) for span in spans(len(b), side)]
    bands = spans(len(a), int(np.clip(4_000_000 // len(b), 16, side)))
    for span in tracked(TASK, bands, len(bands)):
        band = a.take(span)
        yield np.hstack(list(in_order(lambda block, band=band: tile_values(band, block), blocks)), dtype=float)  # type: ignore[misc]
