"""Memory that a thread uses again from tile to tile.

An allocator may hand a large array's pages back to the system at once, as Dask sets up its workers to. Taking them
afresh for each tile then costs several times the tile's own work.
"""

import math
import threading
from typing import Any

import numpy as np

from simaudit.similarity.engine.lanes import aligned

_held = threading.local()


def scratch(purpose: str, shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Unfilled and aligned. It is good until this thread next asks for the same purpose."""
    length, held = math.prod(shape) * np.dtype(dtype).itemsize, vars(_held)
    if purpose not in held or len(held[purpose]) < length:
        held[purpose] = aligned((length,), np.uint8)
    return held[purpose][:length].view(dtype).reshape(shape)
