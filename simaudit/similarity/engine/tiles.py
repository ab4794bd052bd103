"""Cuts the pairs of a job into tiles, and evaluates one tile."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simaudit.runtime import each
from simaudit.similarity.measures.catalog import Measure
from simaudit.similarity.measures.encoded_rows import Encoding, Rows

TASK = "Comparing rows"
# Finishing a pair costs about as much as this many columns.
PAIR_OVERHEAD = 6
# Below this many cell pairs, NumPy is done before Numba has loaded.
COMPILE_FROM = 1.1e8
# Compiled code pads a block to a multiple of this many rows, which all its strips and vectors divide.
PANEL = 192
# A tile's counts of ties stay in cache, and a row's place in its block fits 16 bits.
_SIDE_WITH_TIES = 8 * PANEL
# A whole value for each pair stays in cache.
_SIDE_WITH_VALUES = 3 * PANEL
# A larger tile takes fresh pages from the system each time. At a power of two, a tile's columns share their places
# in the cache, and transposing it crawls.
_PRODUCT_SIDE = 312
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
        padding = max(1, PANEL / len(self)) ** 3
        return pairs * (len(self.values) + PAIR_OVERHEAD) >= COMPILE_FROM * padding

    def _encoding(self, pairs: float) -> Encoding:
        is_unit = self.encoding.unit_range and not self.measure.transform
        return replace(self.encoding, compiled=self.is_worth_compiling(pairs), unit_range=is_unit)

    def encode(self, pairs: float = 0, only: np.ndarray | None = None) -> Rows:
        """Encode the rows (or `only` some) in the way that suits a job of this many pairs."""
        points, how = self.points, self._encoding(pairs)
        if only is not None:
            points = points.take(only, axis=1)
            how = replace(how, originals=[column[only] for column in how.originals or ()])
        rows = self.measure.encoder(points, how)
        if not rows.compiled:
            return rows
        from simaudit.similarity.engine import kernel

        return kernel.prepared(rows, how.originals or list(points), pairs)

    def probe(self) -> Rows:
        """Two rows as a large job would encode them, to tell its cost. This does not load Numba."""
        return self.measure.encoder(self.points[:, :2], replace(self._encoding(np.inf), originals=None))


def block_side(rows: Rows, keeps_values: bool) -> int:
    """Rows per block. It depends on the job alone, never on the threads, so that sums add up in one order."""
    width = len(rows.cells) + PAIR_OVERHEAD
    if not rows.compiled and rows.left is None:
        return int(np.clip(np.sqrt(3e7 / width), 4, 200))
    if not rows.compiled:
        return _PRODUCT_SIDE
    side = np.sqrt(_WORK_PER_TILE / width)
    if not keeps_values:
        side = min(side, len(rows) / 4)
    if keeps_values or rows.far:
        side = min(side, _SIDE_WITH_VALUES)
    elif rows.has_ties:
        side = min(side, _SIDE_WITH_TIES)
    return max(1, round(side / PANEL)) * PANEL


def spans(count: int, side: int) -> list[slice]:
    return [slice(at, min(at + side, count)) for at in range(0, count, side)]


def pack(blocks: list[Rows]) -> None:
    if blocks[0].compiled:
        from simaudit.similarity.engine import kernel

        each(kernel.pack, blocks, sum(block.cells.size for block in blocks))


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
    other = a if b is None else b
    values = a.against(other).astype(np.float64, copy=False)
    return values @ other.copies(), np.zeros(len(a)) if b is None else a.copies() @ values


@contextmanager
def timing_compilation(space: Space, pairs: float, report: Callable[[float], None]) -> Iterator[None]:
    """Load Numba if the job needs it, and on leaving report the seconds spent compiling or loading kernels, if any."""
    if not (space.is_worth_compiling(pairs) and space.probe().compiled):
        yield
        return
    from numba.core.event import install_timer

    from simaudit.similarity.engine import kernel  # noqa: F401

    with install_timer("numba:compiler_lock", report):
        yield
