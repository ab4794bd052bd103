"""Small steps on Arrow arrays."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Cells come in any Arrow type, whole or in chunks, and which is known only at run time.
Cells: TypeAlias = Any
Encoded: TypeAlias = tuple[np.ndarray, Cells]

# So many cells are joined in the time that it takes to sort one row into its chunk, or to visit one chunk.
_JOINED_PER_ROW, _JOINED_PER_CHUNK = 20, 2_000


def among(cells: Cells, words: tuple[str, ...]) -> Cells:
    return pc.is_in(cells, value_set=pa.array(words, cells.type))


def blanked(cells: Cells, mask: Cells) -> Cells:
    return pc.if_else(mask, pa.scalar(None, cells.type), cells) if pc.any(mask).as_py() else cells


def flags(mask: Cells) -> np.ndarray:
    return np.asarray(mask.fill_null(False))


def floats(cells: Cells) -> np.ndarray:
    """A typed column as float64, with NaN for null."""
    if pa.types.is_decimal(cells.type):  # Arrow's direct cast can miss the nearest float, which a CSV would give
        cells = cells.cast(pa.string())
    return np.asarray(whole(cells if cells.type == pa.float64() else cells.cast(pa.float64(), safe=False)))


def float_columns(table: pa.Table, positions: Sequence[int]) -> np.ndarray:
    """These float64 columns as the rows of one array. Short ones would cost a thread its turn at every step."""
    if len(positions) == 1:  # it may be long, and needs no copy
        return floats(table.column(positions[0]))[None]
    (batch,) = table.select(list(positions)).combine_chunks().to_batches()
    return np.asarray(batch.to_tensor(null_to_nan=True, row_major=False)).T


def as_text(cells: Cells) -> Cells:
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


def whole(cells: Cells) -> Cells:
    if not isinstance(cells, pa.ChunkedArray):
        return cells
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def taken(cells: Cells, rows: np.ndarray) -> Cells:
    """As `cells.take(rows)`, which would first join all the chunks, however few the rows."""
    chunks = getattr(cells, "num_chunks", 1)
    if chunks < 2 or not len(rows) or len(cells) < _JOINED_PER_ROW * len(rows) + _JOINED_PER_CHUNK * chunks:
        return cells.take(rows)
    starts, order = np.cumsum([0, *map(len, cells.chunks)]), np.argsort(rows)
    ordered = rows[order]
    cuts = np.searchsorted(ordered, starts)
    holders = np.flatnonzero(np.diff(cuts)).tolist()
    pieces = [cells.chunk(at).take(ordered[cuts[at] : cuts[at + 1]] - starts[at]) for at in holders]
    return pa.chunked_array(pieces, cells.type).take(np.argsort(order))


def equal_to(cells: Cells, text: str) -> np.ndarray:
    return flags(pc.equal(cells, pa.scalar(text, cells.type)))


def matching(cells: Cells, pattern: str) -> np.ndarray:
    # Compiling a pattern costs more than matching a few hundred cells.
    return flags(pc.match_substring_regex(cells, pattern)) if len(cells) else np.zeros(0, bool)


def encoded(cells: Cells) -> tuple[np.ndarray, Cells]:
    """Each cell's code (-1 for null), and the distinct cells that the codes stand for, as they first appear."""
    if pa.types.is_dictionary(cells.type):
        return _recoded(whole(cells))
    # Chunks share one dictionary, and their codes are quicker to join than their text.
    return codes_of(whole(pc.dictionary_encode(cells if len(cells) else whole(cells))))


def codes_of(coded: Cells) -> Encoded:
    """Of a dictionary array, as they are."""
    return np.asarray(coded.indices.fill_null(-1) if coded.null_count else coded.indices), coded.dictionary


def _recoded(coded: Cells) -> Encoded:
    """A dictionary that came with the cells may be in any order, and hold repeats and unused values."""
    of_rows, used = encoded(coded.indices)
    of_used, distinct = encoded(coded.dictionary.take(used))
    return of_rows if len(distinct) == len(used) else np.append(of_used, np.int32(-1))[of_rows], distinct


def count_codes(codes: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(np.add(codes, 1, dtype=np.intp), minlength=size + 1)[1:]


def text_bytes(cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """A text array's UTF-8 bytes, and where each cell starts in them. The last position is the end."""
    _, offsets, data = cells.buffers()
    width = np.int64 if pa.types.is_large_string(cells.type) else np.int32
    starts = np.frombuffer(offsets, width, len(cells) + 1, cells.offset * width().itemsize)
    return np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]], starts - starts[0]


def may_hold(cells: Cells, word: str) -> bool:
    """False only if no cell has this word in it. One search of all the bytes is far quicker than one for each cell."""
    texts = (text_bytes(chunk)[0].tobytes() for chunk in cells.chunks if len(chunk))
    wanted = word.encode()
    # Single bytes are quicker still to look for, and most columns lack one of the word's.
    return any(all(byte in text for byte in set(wanted)) and wanted in text for text in texts)


def stack_arrays(arrays: Sequence[Cells]) -> Cells:
    """Join arrays end to end, as text where their types differ."""
    types = {array.type for array in arrays if array.null_count < len(array)} or {pa.null()}
    shared = types.pop() if len(types) == 1 else pa.large_string()

    def converted(array: Cells) -> Cells:
        if array.null_count == len(array):
            return pa.nulls(len(array), shared)
        return whole(array if array.type == shared else as_text(array))

    return pa.concat_arrays([converted(array) for array in arrays])
