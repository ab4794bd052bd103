"""Small steps on Arrow arrays."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def among(cells: pa.Array, words: tuple[str, ...]) -> pa.Array:
    return pc.is_in(cells, value_set=pa.array(words, cells.type))


def blanked(cells: pa.Array, mask: pa.Array) -> pa.Array:
    return pc.if_else(mask, pa.scalar(None, cells.type), cells) if pc.any(mask).as_py() else cells


def flags(mask: pa.Array) -> np.ndarray:
    return np.asarray(pc.fill_null(mask, False))


def floats(cells: pa.Array) -> np.ndarray:
    """A typed column as float64, with NaN for null."""
    if pa.types.is_decimal(cells.type):  # Arrow's direct cast can miss the nearest float, which a CSV would give
        cells = cells.cast(pa.string())
    return np.asarray(cells if cells.type == pa.float64() else cells.cast(pa.float64(), safe=False))


def as_text(cells: pa.Array) -> pa.Array:
    """Cells of any type, spelled so that different ones stay different."""
    held = cells.type
    if not (pa.types.is_nested(held) or "binary" in str(held) or isinstance(held, pa.BaseExtensionType)):
        return cells.cast(pa.large_string())

    def spelled(row: int) -> str:
        try:
            return str(cells[row].as_py())
        except (OverflowError, ValueError):  # it holds a time that Python's cannot
            return cells[row : row + 1].to_string(window=2**30, container_window=2**30, skip_new_lines=True)

    cells = whole(cells)
    return pa.array(
        [spelled(row) if valid else None for row, valid in enumerate(flags(cells.is_valid()))], pa.large_string()
    )


def whole(cells: pa.Array) -> pa.Array:
    if not isinstance(cells, pa.ChunkedArray):
        return cells
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
