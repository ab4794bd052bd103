"""Tables of other Python libraries: Polars, pyarrow, DuckDB, and whatever has the Arrow stream interface."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa

from simaudit.errors import SimauditError, require
from simaudit.sources.arrow_source import ArrowSource, cause_of
from simaudit.sources.ipc import IpcSource
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import MOST_HELD_BYTES, Source
from simaudit.sources.unpacking import TemporaryCopy


class TableSource(ArrowSource):
    def __init__(self, table: pa.Table, name: str) -> None:
        super().__init__(name)
        self.table = table
        self.set_schema(table.schema, table.num_rows, 0)
        self.estimated_bytes = 0  # it is loaded already

    def tables(self, fields: Sequence[int]) -> Iterator[pa.Table]:
        yield self.table.select(list(fields))


class DatasetSource(ArrowSource):
    """A pyarrow dataset, which can be scanned again and again."""

    def __init__(self, dataset: Any, name: str) -> None:
        super().__init__(name)
        self.dataset = dataset
        with self.explained():
            rows = dataset.count_rows()
        self.set_schema(dataset.schema, rows, rows * guessed_row_bytes(dataset.schema))

    def tables(self, fields: Sequence[int]) -> Iterator[pa.RecordBatch]:
        # Arrow would otherwise read 16 batches of each of four files ahead.
        yield from self.dataset.to_batches(columns=self._names_of(fields), batch_readahead=2, fragment_readahead=2)

    def all_tables(self, fields: Sequence[int]) -> Iterator[pa.Table]:
        yield self.dataset.to_table(columns=self._names_of(fields))

    def _names_of(self, fields: Sequence[int]) -> list[str]:
        return [self.dataset.schema.field(at).name for at in fields]


def guessed_row_bytes(schema: pa.Schema) -> int:
    return sum(8 if pa.types.is_primitive(kind) else 32 for kind in schema.types)  # 32 holds a name or a code


def open_object(data: Any, name: str, options: ReadOptions) -> Source:
    library, kind = type(data).__module__.lstrip("_").partition(".")[0], type(data).__name__
    is_dataset = library == "pyarrow" and kind.endswith("Dataset") and hasattr(data, "scanner")
    require(
        is_dataset or hasattr(data, "__arrow_c_stream__") or (library, kind) == ("polars", "LazyFrame"),
        f"Expected a path, an address, or a table of pandas, Polars, pyarrow or DuckDB, not {kind}.",
    )
    source: Source
    try:
        if is_dataset:
            source = DatasetSource(data, name)
        elif library == "polars":
            source = TableSource(pa.table(data.collect() if kind == "LazyFrame" else data), name)
        elif isinstance(data, pa.Table | pa.RecordBatch):
            source = TableSource(pa.table(data), name)
        else:
            source = _drained(pa.RecordBatchReader.from_stream(data), name, options)
    except (MemoryError, SimauditError):
        raise
    except Exception as error:  # each library has its own
        raise SimauditError(f"Cannot read {name}, a {kind}: {cause_of(error)}. Check that it is a table.") from error
    source.reading = {"format": f"{library} {kind}"}
    return source


def _drained(reader: pa.RecordBatchReader, name: str, options: ReadOptions) -> Source:
    """A stream may be readable only once, so it is kept: in memory, or in a temporary file if it is long."""
    held, size = [], 0
    for batch in reader:
        held.append(batch)
        if (size := size + batch.get_total_buffer_size()) > MOST_HELD_BYTES:
            break
    else:
        return TableSource(pa.Table.from_batches(held, reader.schema), name)
    copy = TemporaryCopy()
    with pa.ipc.new_stream(str(copy.path), reader.schema) as writer:
        for batch in chain(held, reader):
            writer.write_batch(batch)
    source = IpcSource(copy.path, name, options)
    source.temporary_files.append(copy)
    return source
