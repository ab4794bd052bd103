"""Sources that arrive in pieces of any size, whose types may differ from piece to piece."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from simaudit.cells.arrays import Cells, as_text
from simaudit.sources.source import BATCH_BYTES, NOT_READ, Batch, Source, rows_per_batch


class PiecedSource(Source):
    @abstractmethod
    def pieces(self, as_written: Collection[str], skipped: Collection[str]) -> Iterator[Batch]:
        """Every row, or else an error. A reading must never just stop."""

    def read(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Batch:
        return joined(list(self.pieces(as_written, skipped)), len(self.names))

    def batches(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Iterator[Batch]:
        return self.regrouped(self.pieces(as_written, skipped), skipped)

    def regrouped(self, pieces: Iterable[Batch], skipped: Collection[str]) -> Iterator[Batch]:
        """Small pieces are joined into batches worth the overhead of handling each column, and large ones are cut."""
        width, wanted = len(self.names), rows_per_batch(len(self.names) - len(skipped))
        held: list[Batch] = []
        rows = size = 0
        for piece in pieces:
            for start in range(0, piece.rows, wanted):
                part = Batch(
                    min(wanted, piece.rows - start), [cells[start : start + wanted] for cells in piece.columns]
                )
                if held and (rows + part.rows > wanted or size >= BATCH_BYTES):
                    yield joined(held, width)
                    held, rows, size = [], 0, 0
                held.append(part)
                rows, size = rows + part.rows, size + sum(cells.nbytes for cells in part.columns)
        yield joined(held, width)


def joined(pieces: Sequence[Batch], width: int) -> Batch:
    pieces = [piece for piece in pieces if piece.rows] or pieces[:1]
    if len(pieces) == 1:
        return pieces[0]
    columns: list[Cells] = [
        stacked([piece.columns[at] for piece in pieces]) if pieces else NOT_READ for at in range(width)
    ]
    return Batch(sum(piece.rows for piece in pieces), columns)


def stacked(parts: Sequence[Cells]) -> pa.ChunkedArray:
    """End to end, in the narrowest type that loses nothing. That is text if no other will do."""
    parts = [pa.array(part) if isinstance(part, np.ndarray) else part for part in parts]
    chunks = [chunk for part in parts for chunk in (part.chunks if isinstance(part, pa.ChunkedArray) else [part])]
    if all(chunk.type == parts[0].type for chunk in chunks):
        return pa.chunked_array(chunks, parts[0].type)
    chunks = [chunk.dictionary_decode() if isinstance(chunk, pa.DictionaryArray) else chunk for chunk in chunks]
    # A writer has to make up the type of a column with no values.
    schemas = [pa.schema([("", chunk.type)]) for chunk in chunks if chunk.null_count < len(chunk)]
    with suppress(pa.ArrowException):
        shared: Any = pa.unify_schemas(schemas, promote_options="permissive").types[0] if schemas else pa.null()
        return pa.chunked_array(
            [chunk.cast(shared) if chunk.null_count < len(chunk) else pa.nulls(len(chunk), shared) for chunk in chunks]
        )
    return pa.chunked_array([as_text(chunk) for chunk in chunks])
