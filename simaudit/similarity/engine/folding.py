"""The innermost loop: a few rows of one block against one sliver of another, with every total in a register."""

from collections.abc import Callable
from typing import Any

from numba.extending import register_jitable

from simaudit.similarity.engine.kernel_cache import OPTIONS
from simaudit.similarity.engine.lanes import item, load, store, zeros

# Their totals take 12 of AVX2's 16 registers, and the rest is just enough for the cells.
FOLDED_ROWS = 6


def folder(term: Callable[..., Any], combine: Callable[..., Any], lanes: int) -> Callable[..., None]:
    @register_jitable(forceinline=True, **OPTIONS)
    def fold_rows(strips, top, slivers, left, start, stop, totals, at, stride):  # type: ignore[no-untyped-def]
        """Fold columns `start` to `stop` of the rows from `top` and from `left`, into rows of `totals` from `at`.

        `strips` are slivers of FOLDED_ROWS rows, whose cells the processor reaches with no sums of addresses.
        """
        width = strips.shape[1]
        t0 = t1 = t2 = t3 = t4 = t5 = zeros(totals, lanes)
        for column in range(start, stop):
            across, down = load(slivers, left * width + column * lanes, lanes), top * width + column * FOLDED_ROWS
            t0 = combine(t0, term(item(strips, down), across))
            t1 = combine(t1, term(item(strips, down + 1), across))
            t2 = combine(t2, term(item(strips, down + 2), across))
            t3 = combine(t3, term(item(strips, down + 3), across))
            t4 = combine(t4, term(item(strips, down + 4), across))
            t5 = combine(t5, term(item(strips, down + 5), across))
        store(totals, at, t0)
        store(totals, at + stride, t1)
        store(totals, at + 2 * stride, t2)
        store(totals, at + 3 * stride, t3)
        store(totals, at + 4 * stride, t4)
        store(totals, at + 5 * stride, t5)

    return fold_rows
