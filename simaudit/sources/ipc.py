"""Arrow IPC files, also called Feather, and IPC streams."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa

from simaudit.runtime import in_order
from simaudit.sources.arrow_source import ArrowSource
from simaudit.sources.options import ReadOptions
from simaudit.sources.pouring import poured
from simaudit.sources.stored import StoredFile
from simaudit.sources.unpacking import first_bytes

_MOST_READINGS = 20  # each goes through the metadata of every batch


class IpcSource(ArrowSource):
    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        super().__init__(name)
        self.reading = {"format": "Arrow IPC"}
        self._file, self._is_stream = StoredFile(name, path), not first_bytes(path).startswith(b"ARROW1")
        with self.explained(), self._file.open() as stream:
            reader = pa.ipc.open_stream(stream) if self._is_stream else pa.ipc.open_file(stream)
            if isinstance(reader, pa.ipc.RecordBatchFileReader):
                first, batches = [reader.get_batch(0)] if reader.num_record_batches else [], reader.num_record_batches
            else:
                first = list(islice(reader, 1))
                batches = round(self._file.size() / stream.tell())
        # Batches may be packed, so the first stands for them all.
        rows, size = sum(map(len, first)), sum(batch.get_total_buffer_size() for batch in first)
        self.set_schema(reader.schema, rows * batches, max(size * batches, self._file.size()))

    def all_tables(self, fields: Sequence[int]) -> Iterator[pa.Table | pa.RecordBatch]:
        if self._is_stream:
            return self.tables(fields)
        step = -(-len(fields) // _MOST_READINGS)
        parts = list(in_order(self._joined, (fields[at : at + step] for at in range(0, len(fields), step))))
        columns = [column for part in parts for column in part.columns]
        return iter([pa.Table.from_arrays(columns, [name for part in parts for name in part.column_names])])

    def _joined(self, fields: Sequence[int]) -> pa.Table:
        """A few whole columns, whose pieces are small enough to stay in cache."""
        return poured(self.schema_of(fields), self.tables(fields, use_threads=False), self.estimated_rows)

    def tables(self, fields: Sequence[int], use_threads: bool = True) -> Iterator[pa.RecordBatch]:
        options = pa.ipc.IpcReadOptions(included_fields=list(fields), use_threads=use_threads)
        with self._file.open() as stream:
            if self._is_stream:
                batches: Iterator[pa.RecordBatch] = iter(pa.ipc.open_stream(stream, options=options))
            else:
                reader = pa.ipc.open_file(stream, options=options)
                batches = map(reader.get_batch, range(reader.num_record_batches))
            for batch in batches:
                batch.validate(full=True)  # Arrow trusts the file's offsets, and a wrong one ends the process
                yield batch
