"""Arrow IPC files, also called Feather, and IPC streams."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from simaudit.runtime import in_order, thread_count
from simaudit.sources.arrow_source import ArrowSource
from simaudit.sources.options import ReadOptions
from simaudit.sources.stored import StoredFile
from simaudit.sources.unpacking import first_bytes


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
        # One reader leaves the cores idle while it fetches a batch, so each core takes a share of the file.
        shares = thread_count()
        return chain.from_iterable(in_order(lambda at: list(self.tables(fields, at, shares)), range(shares)))

    def tables(self, fields: Sequence[int], share: int = 0, shares: int = 1) -> Iterator[pa.RecordBatch]:
        options = pa.ipc.IpcReadOptions(included_fields=list(fields))
        with self._file.open() as stream:
            if self._is_stream:
                batches: Iterator[pa.RecordBatch] = iter(pa.ipc.open_stream(stream, options=options))
            else:
                reader = pa.ipc.open_file(stream, options=options)
                count = reader.num_record_batches
                batches = map(reader.get_batch, range(count * share // shares, count * (share + 1) // shares))
            for batch in batches:
                batch.validate(full=True)  # Arrow trusts the file's offsets, and a wrong one ends the process
                yield batch
