"""Rows encoded for one measure, and that measure's value for any pairs of them under NumPy.

Every measure is a fold: a `term` for each column of a pair, `combine`d into a total, then `finish`ed.
The three are plain functions of ufuncs, so the compiled kernel runs the very same ones.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

Index = slice | np.ndarray

# Small enough for the temporaries of one step to stay in the processor's cache.
_CELLS_PER_STEP = 40_000
# A product that cancels to under this share of its terms has lost too many digits.
_CANCELLED = 1e-7


@dataclass(frozen=True)
class Fold:
    term: Callable[..., Any]
    combine: np.ufunc
    finish: Callable[..., Any]  # (total, differing codes, sum of the two norms, constants)


@dataclass(frozen=True)
class Rows:
    """Arrays hold one table row per position of their last axis."""

    fold: Fold
    cells: np.ndarray
    constants: tuple[Any, ...] = (1.0,)  # their type sets the precision of `finish`
    compiled: bool = False
    codes: np.ndarray | None = None  # compared for equality, to count the columns that differ
    norms: np.ndarray | None = None
    start: np.ndarray | None = None  # each row's share of the total before the first column (kernel only)
    left: np.ndarray | None = None  # where given, total = left · right, which BLAS computes
    right: np.ndarray | None = None
    sizes: np.ndarray | None = None  # how large the terms of that product are, where they can cancel
    packed: dict[str, Any] = field(default_factory=dict, init=False, compare=False)

    def __len__(self) -> int:
        return self.cells.shape[1]

    def take(self, index: Index) -> "Rows":
        parts: dict[str, Any] = {k: v[..., index] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **parts)

    def paired(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The value of each pair (first[k], second[k])."""
        return self._finish(self._totals(self, first, second), self, first, second)

    def against(self, other: "Rows") -> np.ndarray:
        """The value of each of these rows with each of the other's."""
        if self.left is None or other.right is None:
            return self._finish(self._totals(other, None, None), other, None, None)
        totals = self.left.T @ other.right
        if self.sizes is not None and other.sizes is not None:
            doubtful = np.flatnonzero(totals <= _CANCELLED * (self.sizes.max() + other.sizes.max()))
            first, second = np.divmod(doubtful, len(other))
            lost = totals[first, second] <= _CANCELLED * (self.sizes[first] + other.sizes[second])
            if lost.any():
                totals[first[lost], second[lost]] = self._totals(other, first[lost], second[lost])
        return self._finish(totals, other, None, None)

    def _totals(self, other: "Rows", first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray:
        return _fold(self.fold.term, self.fold.combine, self.cells, other.cells, first, second)

    def _finish(
        self, totals: np.ndarray, other: "Rows", first: np.ndarray | None, second: np.ndarray | None
    ) -> np.ndarray:
        differing = norms = None
        if self.codes is not None and other.codes is not None:
            differing = _fold(np.not_equal, np.add, self.codes, other.codes, first, second)
        if self.norms is not None and other.norms is not None:
            norms = np.add(*_sides(self.norms, other.norms, first, second))
        return self.fold.finish(totals, differing, norms, self.constants)


def _sides(
    a: np.ndarray, b: np.ndarray, first: np.ndarray | None, second: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    if first is None or second is None:
        return a[..., :, None], b[..., None, :]
    return a.take(first, axis=-1), b.take(second, axis=-1)


def _fold(
    term: Callable[..., Any],
    combine: np.ufunc,
    a: np.ndarray,
    b: np.ndarray,
    first: np.ndarray | None,
    second: np.ndarray | None,
) -> np.ndarray:
    step = max(1, _CELLS_PER_STEP // max(1, a.shape[1] * b.shape[1] if first is None else len(first)))
    totals = None
    for at in range(0, len(a), step):
        terms = term(*_sides(a[at : at + step], b[at : at + step], first, second))
        part = terms[0] if step == 1 else combine.reduce(terms, axis=0)
        if totals is None:
            totals = part if part.dtype.kind == "f" else part.astype(np.int32)
        else:
            combine(totals, part, out=totals, casting="unsafe")
    assert totals is not None
    return totals


@dataclass(frozen=True)
class Encoding:
    """What an encoder may need to know besides the values."""

    compiled: bool = False  # the job is large enough to repay loading Numba
    unit_range: bool = False  # every value lies in [0, 1]
    has_text: bool = False  # some columns hold whole-number codes of text
    p: float = 3.0
    originals: Sequence[np.ndarray] | None = None  # the columns before scaling, which can round two values to one


def unchanged(total: Any, differing: Any, norms: Any, constants: Any) -> Any:
    return total


def gap(a: Any, b: Any) -> Any:
    return np.abs(np.subtract(a, b))
