"""Joins batches as they arrive. Each is copied while it is in cache, and leaves its memory to the next."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from simaudit.cells.arrays import Cells


def can_be_poured(kind: pa.DataType) -> bool:
    return pa.types.is_floating(kind) or pa.types.is_integer(kind)


class _Numbers:
    def __init__(self, kind: pa.DataType, expected_rows: int) -> None:
        self._kind, self._rows, self._width = kind, 0, kind.bit_width // 8
        self._values: Any = pa.allocate_buffer(expected_rows * self._width, resizable=True)
        self._gaps: list[tuple[int, np.ndarray]] = []  # of the pieces with nulls: where each starts, and what is valid

    def append(self, piece: Cells) -> None:
        if piece.type != self._kind:
            raise pa.ArrowInvalid("a column changed its type while it was read")
        start, size = self._rows * self._width, len(piece) * self._width
        if start + size > self._values.size:
            self._values.resize(2 * (start + size))
        given = np.frombuffer(piece.buffers()[1], np.uint8, size, piece.offset * self._width)
        np.frombuffer(self._values, np.uint8, size, start)[:] = given
        if piece.null_count:
            self._gaps.append((self._rows, np.asarray(piece.is_valid())))
        self._rows += len(piece)

    def whole(self) -> Cells:
        validity = None
        if self._gaps:
            is_valid = np.ones(self._rows, bool)
            for start, of_piece in self._gaps:
                is_valid[start : start + len(of_piece)] = of_piece
            validity = pa.py_buffer(np.packbits(is_valid, bitorder="little").data)
        return pa.Array.from_buffers(self._kind, self._rows, [validity, self._values])


def poured(schema: pa.Schema, batches: Iterable[pa.RecordBatch], expected_rows: int) -> pa.Table:
    """A column of numbers comes in one piece, and the others in the pieces that they had."""
    columns: list[Any] = [_Numbers(kind, expected_rows) if can_be_poured(kind) else [] for kind in schema.types]
    for batch in filter(len, batches):
        for column, piece in zip(columns, batch.columns, strict=True):
            column.append(piece)
    arrays = [
        pa.chunked_array(column, kind) if isinstance(column, list) else column.whole()
        for column, kind in zip(columns, schema.types, strict=True)
    ]
    return pa.Table.from_arrays(arrays, schema.names)
