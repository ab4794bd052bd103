"""The layouts in which compiled code reads a block of rows. Each is made once for a block, and padded with zeros."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

import numpy as np

from simaudit.similarity.engine.lanes import aligned
from simaudit.similarity.engine.tiles import PANEL
from simaudit.similarity.measures.encoded_rows import Rows

T = TypeVar("T")


def once_per_block(pack: Callable[[Rows], T]) -> Callable[[Rows], T]:
    name = f"{pack.__module__}.{pack.__name__}"

    @wraps(pack)
    def packed(block: Rows) -> T:
        if name not in block.packed:
            block.packed[name] = pack(block)
        return block.packed[name]

    return packed


def padded_length(count: int) -> int:
    return -(-count // PANEL) * PANEL


def padded(array: np.ndarray) -> np.ndarray:
    """A contiguous copy, with its first axis padded to whole panels."""
    copy = aligned((padded_length(len(array)), *array.shape[1:]), array.dtype)
    copy[: len(array)], copy[len(array) :] = array, 0
    return copy


def slivers(cells: np.ndarray, lanes: int) -> np.ndarray:
    """Indexed by (sliver, column, row in the sliver), so that one vector after another holds a column of its rows."""
    columns, count = cells.shape
    whole, rest = divmod(count, lanes)
    packed = aligned((padded_length(count) // lanes, columns, lanes), cells.dtype)
    if cells.strides[1] != cells.itemsize:
        cells = np.ascontiguousarray(cells)
    vector = np.dtype((np.void, lanes * cells.itemsize))  # moved whole, which is three times as fast as cell by cell
    packed[:whole].view(vector)[..., 0] = cells[:, : whole * lanes].view(vector).T
    packed[whole:] = 0
    if rest:
        packed[whole, :, :rest] = cells[:, whole * lanes :]
    return packed
