"""Cuts the pairs of a job into tiles, and evaluates one tile."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simaudit.similarity.measures.catalog import Measure
from simaudit.similarity.measures.encoded_rows import Encoding, Rows

# Finishing a pair costs about as much as this many columns.
PAIR_OVERHEAD = 6
# Below this many cell pairs, NumPy is done before Numba has loaded.
COMPILE_FROM = 1.1e8
_PANEL = 256
# About 40 ms of the kernel, which bounds the wait after Ctrl-C.
_WORK_PER_TILE = 2e9


@dataclass(frozen=True)
class Space:
    """A table's rows under one measure. `values` holds one table column per array row."""

    measure: Measure
    values: np.ndarray
    encoding: Encoding = Encoding()  # noqa: RUF009  (it is frozen)

    def __len__(self) -> int:
        return self.values.shape[1]

    @cached_property
    def points(self) -> np.ndarray:
        return self.measure.transform(self.values) if self.measure.transform else self.values

    def is_worth_compiling(self, pairs: float) -> bool:
        # The kernel pads a table to a whole panel, which a few long rows do not repay.
        padding = max(1, _PANEL / len(self)) ** 3
        return pairs * (len(self.values) + PAIR_OVERHEAD) >= COMPILE_FROM * padding

    def encode(self, pairs: float = 0, only: np.ndarray | None = None) -> Rows:
        """Encode the rows (or `only` some) in the way that suits a job of this many pairs."""
        how = replace(
            self.encoding,
            compiled=self.is_worth_compiling(pairs),
            unit_range=self.encoding.unit_range and not self.measure.transform,
        )
        if only is None:
            return self.measure.encoder(self.points, how)
        originals = [column[only] for column in how.originals or ()]
        return self.measure.encoder(self.points.take(only, axis=1), replace(how, originals=originals))


def block_side(rows: Rows, keeps_values: bool) -> int:
    """Rows per block. It depends on the job alone, never on the threads, so that sums add up in one order."""
    width = len(rows.cells) + PAIR_OVERHEAD
    if not rows.compiled and rows.left is None:
        return int(np.clip(np.sqrt(3e7 / width), 4, 200))
    side = min(np.sqrt(_WORK_PER_TILE / width), 512 if keeps_values else 256 if not rows.compiled else len(rows) / 4)
    return max(1, round(side / _PANEL)) * _PANEL


def spans(count: int, side: int) -> list[slice]:
    return [slice(at, min(at + side, count)) for at in range(0, count, side)]


def tile_values(a: Rows, b: Rows) -> np.ndarray:
    if not a.compiled:
        return a.against(b)
    from simaudit.similarity.engine import kernel

    return kernel.values(a, b)


def tile_sums(a: Rows, b: Rows | None) -> tuple[np.ndarray, np.ndarray]:
    """The sums that a tile adds to the rows of `a` and of `b`. With no `b`, the tile is `a` against itself."""
    if a.compiled:
        from simaudit.similarity.engine import kernel

        return kernel.sums(a, b)
    values = a.against(a if b is None else b).astype(np.float64, copy=False)
    return values @ np.ones(values.shape[1]), np.zeros(len(a)) if b is None else np.ones(len(a)) @ values


def warm_up(space: Space, pairs: float) -> None:
    """Compile or load the kernel that a job will use, so that this is not counted in the job's time."""
    if space.is_worth_compiling(pairs):
        # Only in a table this tall can the width of the tie codes, and so the kernel, depend on the rows.
        rows = space.encode(pairs, only=None if len(space) >= 2**16 else np.arange(2))
        tile_sums(rows.take(slice(1)), None)
