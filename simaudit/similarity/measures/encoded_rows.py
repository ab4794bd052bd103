"""Rows encoded for one measure, and that measure's value for any pairs of them under NumPy.

Every measure is a fold: a `term` for each column of a pair, `combine`d into a total, then `finish`ed.
The three are plain functions of ufuncs, so the compiled kernel runs the very same ones.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simaudit.runtime import each
from simaudit.stats.randomness import random_stream

Index = slice | np.ndarray

# Small enough for the temporaries of one step to stay in the processor's cache.
_CELLS_PER_STEP = 40_000
# A product that cancels to under this share of its terms has lost too many digits.
_CANCELLED = 1e-7
_ROUGH_CANCELLED = 0.2  # the same in float32, which has few digits to lose
_ROUGH_NEAR_ONE = 1e-4  # so that equal rows give exactly 1
_FEW = 0.004  # up to this share of a tile, repairs cost less than float64 would
_NARROWEST_ROUGH = 64  # columns; with fewer, the product is a small part of the time
_TRIAL_ROWS = 192  # their two halves make about 9,000 pairs, at a small part of one tile's cost


@dataclass(frozen=True)
class Fold:
    term: Callable[..., Any]
    combine: np.ufunc
    finish: Callable[..., Any]  # (total, equal codes, sum of the two norms, constants)


@dataclass(frozen=True)
class FarCells:
    centre: np.ndarray
    count: int  # of the cells above the centre that each row lists, and of those below


@dataclass(frozen=True)
class Rows:
    """Arrays hold one table row per position of their last axis."""

    fold: Fold
    cells: np.ndarray
    constants: tuple[Any, ...] = (1.0,)  # their type sets the precision of `finish`
    compiled: bool = False
    codes: np.ndarray | None = None  # compared for equality, to count the columns that are tied
    rare_codes: np.ndarray | None = None  # the same for columns with few ties; 0 equals nothing (kernel only)
    far: FarCells | None = None  # where given, the largest difference is sought in few cells (kernel only)
    norms: np.ndarray | None = None
    weights: np.ndarray | None = None  # how many rows each stands for in a sum
    start: np.ndarray | None = None  # each row's share of the total before the first column (kernel only)
    left: np.ndarray | None = None  # where given, total = left · right, which BLAS computes
    right: np.ndarray | None = None
    rough_left: np.ndarray | None = None
    rough_right: np.ndarray | None = None
    sizes: np.ndarray | None = None  # each row's part in how large the terms of that product are
    is_dot: bool = False  # the product peaks at the two sizes' sum for identical rows, where a distance is 0
    packed: dict[str, Any] = field(default_factory=dict, init=False, compare=False)

    def __len__(self) -> int:
        return self.cells.shape[1]

    @property
    def has_ties(self) -> bool:
        return any(codes is not None and len(codes) for codes in (self.codes, self.rare_codes))

    def copies(self) -> np.ndarray:
        return np.ones(len(self)) if self.weights is None else self.weights.astype(np.float64)

    def take(self, index: Index) -> "Rows":
        parts: dict[str, Any] = {
            k: v[..., index] if isinstance(index, slice) else v.take(index, axis=-1)
            for k, v in vars(self).items()
            if isinstance(v, np.ndarray)
        }
        return replace(self, **parts)

    def paired(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The value of each pair (first[k], second[k])."""
        return self._finish(self._totals(self, first, second), self, first, second)

    def against(self, other: "Rows") -> np.ndarray:
        """The value of each of these rows with each of the other's."""
        totals = self._totals(other, None, None) if self.left is None else self._products(other)
        return self._finish(totals, other, None, None)

    def _products(self, other: "Rows") -> np.ndarray:
        """The totals from BLAS, with the doubtful ones folded again column by column."""
        assert self.left is not None and other.right is not None
        if self.rough_left is not None and other.rough_right is not None:
            totals = self.rough_left.T @ other.rough_right
            first, second = self._doubtful(other, totals, _ROUGH_NEAR_ONE if self.is_dot else _ROUGH_CANCELLED)
            if len(first) <= _FEW * totals.size + len(totals):
                return self._repaired(other, totals, first, second)
        totals = self.left.T @ other.right
        return totals if self.is_dot else self._repaired(other, totals, *self._doubtful(other, totals, _CANCELLED))

    def _doubtful(self, other: "Rows", totals: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
        """The pairs whose distance is under this share of their sizes."""
        assert self.sizes is not None and other.sizes is not None
        if self.is_dot:
            suspects = totals >= float((1 - share) * (self.sizes.min() + other.sizes.min()))
        else:
            suspects = totals <= float(share * (self.sizes.max() + other.sizes.max()))
        first, second = np.divmod(np.flatnonzero(suspects), len(other))
        sizes, found = self.sizes[first] + other.sizes[second], totals[first, second]
        is_close = (sizes - found if self.is_dot else found) <= share * sizes
        return first[is_close], second[is_close]

    def _repaired(self, other: "Rows", totals: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        if len(first):
            totals = totals.astype(np.float64, copy=False)
            totals[first, second] = self._totals(other, first, second)
        return totals

    def roughened(self, how: "Encoding") -> "Rows":
        """These rows with float32 factors too, which BLAS multiplies twice as fast, if a trial shows it is safe."""
        if not (how.compiled and how.is_scaled and len(self.cells) >= _NARROWEST_ROUGH and len(self) >= _TRIAL_ROWS):
            return self
        assert self.left is not None and self.right is not None
        factors = [self.left] if self.right is self.left else [self.left, self.right]
        factors = each(lambda factor: factor.astype(np.float32), factors, self.left.size)
        rough = replace(self, rough_left=factors[0], rough_right=factors[-1])
        trial = rough.take(random_stream(0).permutation(len(self))[:_TRIAL_ROWS])
        some, others = trial.take(slice(len(trial) // 2)), trial.take(slice(len(trial) // 2, None))
        tried, exact = some.against(others), replace(some, rough_left=None).against(others)
        errors = (tried - exact) / np.maximum(1, np.abs(exact))
        is_safe = tried.dtype != exact.dtype or errors.any()  # else every pair needed float64 after all
        return rough if is_safe and abs(errors.mean()) < 1e-7 and np.abs(errors).max() < 2e-6 else self

    def _totals(self, other: "Rows", first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray:
        return _fold(self.fold.term, self.fold.combine, self.cells, other.cells, first, second)

    def _finish(
        self, totals: np.ndarray, other: "Rows", first: np.ndarray | None, second: np.ndarray | None
    ) -> np.ndarray:
        ties = norms = None
        if self.codes is not None and other.codes is not None:
            ties = _fold(np.equal, np.add, self.codes, other.codes, first, second) if len(self.codes) else 0
        if self.norms is not None and other.norms is not None:
            norms = np.add(*_sides(self.norms, other.norms, first, second))
        return self.fold.finish(totals, ties, norms, self.constants)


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
    is_scaled: bool = False  # unscaled input is always computed in float64
    has_text: bool = False  # some columns hold whole-number codes of text
    p: float = 3.0
    originals: Sequence[np.ndarray] | None = None  # the columns before scaling, which can round two values to one


def unchanged(total: Any, ties: Any, norms: Any, constants: Any) -> Any:
    return total


def gap(a: Any, b: Any) -> Any:
    return np.abs(np.subtract(a, b))
