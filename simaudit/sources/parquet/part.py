"""One Parquet file: its rows, with the columns that are kept outside its pages, and their size once decoded."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.runtime import thread_count
from simaudit.sources.source import BATCH_BYTES
from simaudit.sources.stored import StoredFile

if TYPE_CHECKING:
    import pyarrow.parquet as pq

INDEX_PREFIX = "__index_level_"  # pandas stores an unnamed index under such a name
_PROBED_ROWS = 16  # of each row group; also the fewest that are worth a step
_SHORT_TEXT = 64  # bytes a cell, up to which the longest value may stand for all
_PLAIN_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())
_TEXT_TYPES = (*_PLAIN_TEXT_TYPES, pa.binary(), pa.large_binary(), pa.binary_view())
# Writers give up on a dictionary at about 1 MiB, so a longer one is a sign of values that never repeat.
_MOST_CODED_VALUES = 2**15
_MOST_MEASURED = 2**30  # bytes, which is enough to know that a file must be streamed


class _Fields:
    """What follows from a file's schema. It takes longer to work out than a small file takes to read."""

    def __init__(self, metadata: "pq.FileMetaData", schema: pa.Schema) -> None:
        self._stored, self.schema = metadata.schema, schema
        leaves = map(self._stored.column, range(len(self._stored)))
        self.int96 = [leaf.path for leaf in leaves if leaf.physical_type == "INT96"]
        others = [field for field in schema if not pa.types.is_primitive(field.type)]
        self.of_any_size = [field.name for field in others]
        self.texts = [field.name for field in others if field.type in _TEXT_TYPES]
        self.plain_texts = [field.name for field in others if field.type in _PLAIN_TEXT_TYPES]

    def suit(self, metadata: "pq.FileMetaData", schema: pa.Schema) -> bool:
        """Parquet's own comparison misses the names of nested columns, and Arrow's misses INT96."""
        return schema.equals(self.schema, check_metadata=True) and metadata.schema.equals(self._stored)


class Part:
    def __init__(self, stored_file: StoredFile, keys: Mapping[str, str | None], like: "Part | None" = None) -> None:
        """`keys` are the columns that its folders' names hold. It may have the schema of the part that it is `like`."""
        self.file, self.int96_unit = stored_file, "ns"
        self.keys = keys
        self._step = _PROBED_ROWS  # how many rows are safe to decode at once, until `measure` knows better
        self.metadata: pq.FileMetaData | None = None
        with self.opened() as file:
            self.metadata = metadata = file.metadata
            groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
            self.unpacked_bytes = sum(group.total_byte_size for group in groups)
            self._group_rows = [group.num_rows for group in groups]
            self.rows = sum(self._group_rows)  # some writers leave the file's own count at 0
            schema = file.schema_arrow
            self._fields: _Fields = (
                like._fields if like and like._fields.suit(metadata, schema) else _Fields(metadata, schema)
            )
        # The text columns that hold few different values, as far as `measure` has seen.
        self.repeating = set(self._fields.plain_texts)
        self._index = _range_index(self._fields.schema, self.rows)

    @contextmanager
    def opened(
        self, read_dictionary: list[str] | None = None, int96_unit: str = "", reads_all: bool = False
    ) -> Iterator["pq.ParquetFile"]:
        import pyarrow.parquet as pq  # slow to import

        with self.file.open() as stream:
            yield pq.ParquetFile(
                stream,
                metadata=self.metadata,
                read_dictionary=read_dictionary,
                pre_buffer=reads_all and self.file.is_remote,  # fetches columns side by side, and keeps them
                buffer_size=2**20,
                coerce_int96_timestamp_unit=int96_unit or self.int96_unit,
                page_checksum_verification=True,
            )

    def schema(self) -> pa.Schema:
        schema = self._fields.schema
        if self.int96_unit != "ns":
            with self.opened() as file:
                schema = file.schema_arrow
        if self._index:
            schema = _with_stored_index(schema, self._index[0])
        return schema

    def _stored(self, names: Collection[str] | None) -> list[str] | None:
        """Those of these columns that lie in its pages. None stands for all."""
        stored = self._fields.schema.names
        return None if names is None else [name for name in stored if name in names] or stored[:1]

    def read(
        self, names: Collection[str] | None = None, coded: Collection[str] = (), threaded: bool = True
    ) -> pa.Table:
        """At least the columns with these names, as far as it has them. The `coded` may come as dictionaries."""
        with self.opened(list(coded), reads_all=True) as file:
            try:
                table = file.read(self._stored(names), use_threads=threaded and thread_count() > 1)
            except OSError:
                if coded:  # a writer may go over to a delta encoding midway, which has no dictionary
                    return self.read(names)
                raise
        self._check_rows(table.num_rows)
        return self._completed(table, 0)

    def tables(self, most_rows: int, names: Collection[str] | None = None) -> Iterator[pa.Table]:
        done, step = 0, min(most_rows, self._step)
        with self.opened() as file:
            for batch in file.iter_batches(step, columns=self._stored(names), use_threads=thread_count() > 1):
                yield self._completed(pa.Table.from_batches([batch]), done)
                done += batch.num_rows
        self._check_rows(done)

    def _check_rows(self, found: int) -> None:
        if found != self.rows:
            raise pa.ArrowInvalid(f"it has {found:,} rows where its footer says {self.rows:,}")

    def _completed(self, table: pa.Table, rows_before: int) -> pa.Table:
        for name in self._fields.of_any_size:
            for at in table.schema.get_all_field_indices(name):
                table.column(at).validate(full=True)  # Arrow decodes text without checking that it is UTF-8
        if self._index:
            name, labels = self._index
            labels = labels[rows_before : rows_before + table.num_rows]
            table = table.append_column(name, pa.array(np.arange(labels.start, labels.stop, labels.step)))
            return table.replace_schema_metadata(self.schema().metadata)
        return table

    def is_empty(self, name: str) -> bool:
        with self.opened() as file:
            return all(batch[0].null_count == len(batch) for batch in file.iter_batches(self._step, columns=[name]))

    def int96_needs(self) -> set[str]:
        """The units that its times of Spark's old kind need: "ns" for their digits, "us" for years beyond 2262."""
        names = self._fields.int96
        if names and not set(names) <= set(self._fields.schema.names):
            return {"us"}  # nested ones are Spark's, which has no nanoseconds
        needs = set()
        for name in names:
            with self.opened(int96_unit="us") as coarse, self.opened(int96_unit="ns") as fine:
                for pair in zip(coarse.iter_batches(columns=[name]), fine.iter_batches(columns=[name]), strict=True):
                    micros, nanos = (np.asarray(batch[0].drop_null().cast(pa.int64())) for batch in pair)
                    needs |= {"us"} if (np.abs(micros) >= 2**63 // 1000).any() else set()
                    needs |= {"ns"} if (micros * 1000 != nanos).any() else set()  # both wrap alike
        return needs

    def measure(self) -> int:
        """Its bytes once decoded. The stored size says little, as a repeated text is stored once."""
        names = self._fields.of_any_size
        row_bytes = [self._longest_row(group) if names else 0 for group in range(len(self._group_rows))]
        self._step = max(_PROBED_ROWS, BATCH_BYTES // max([1, *row_bytes]))
        bound = sum(size * rows for size, rows in zip(row_bytes, self._group_rows, strict=True))
        if bound >= 2**31:  # decoded in one piece, its text could overflow Arrow's offsets
            self.repeating.clear()
        if bound <= max(2 * self.unpacked_bytes, _SHORT_TEXT * len(names) * self.rows):
            return max(bound, self.unpacked_bytes)
        size = rows = 0
        with self.opened() as file:
            for batch in file.iter_batches(self._step, columns=names):
                size, rows = size + decoded_size(batch), rows + batch.num_rows
                if size > _MOST_MEASURED:
                    break
        return self.unpacked_bytes + size * self.rows // max(1, rows)

    def _longest_row(self, group: int) -> int:
        """Read as a dictionary, a column's first rows bring all the values that it repeats in the row group."""

        def first_rows(coded: list[str] | None) -> pa.RecordBatch | None:
            with self.opened(read_dictionary=coded) as file:
                return next(file.iter_batches(_PROBED_ROWS, [group], self._fields.of_any_size, use_threads=False), None)

        # Trying is safer than asking for the encodings: Arrow ends the process on a column's damaged metadata.
        try:
            first = first_rows(self._fields.texts)
        except OSError:  # a delta encoding has no dictionary
            first = first_rows(None)
        if not first:
            return 0
        columns = zip(first.schema.names, first.columns, strict=True)
        self.repeating -= {name for name, cells in columns if not _repeats(cells, self._group_rows[group])}
        return sum(map(_longest_cell, first.columns))


def decoded_size(table: pa.Table | pa.RecordBatch) -> int:
    """In bytes, once each row has its own copy of the text that categories and views share."""
    size = table.get_total_buffer_size()
    for at, kind in enumerate(table.schema.types):
        if isinstance(kind, pa.DictionaryType):
            size += table.column(at).cast(kind.value_type).nbytes
        elif pa.types.is_string_view(kind):
            size += table.column(at).cast(pa.large_string()).nbytes
    return size


def _repeats(first: pa.Array, rows: int) -> bool:
    """With no dictionary in the file, Arrow makes one of just these first cells."""
    if not isinstance(first, pa.DictionaryArray) or len(first.dictionary) == len(first):
        return False
    return len(first.dictionary) <= min(_MOST_CODED_VALUES, rows // 2)


def _longest_cell(cells: pa.Array) -> int:
    values = cells.dictionary if isinstance(cells, pa.DictionaryArray) else cells
    if isinstance(values, pa.StringArray | pa.BinaryArray | pa.LargeStringArray | pa.LargeBinaryArray):
        return pc.max(pc.binary_length(values)).as_py() or 0
    return cells.get_total_buffer_size() // len(cells)


def _range_index(schema: pa.Schema, rows: int) -> tuple[str, range] | None:
    """pandas keeps an index of evenly spaced numbers in the metadata only."""
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["kind"] == "range":
            labels = range(index["start"], index["stop"], index["step"])
            # A tool that filtered the rows leaves the metadata stale.
            if len(labels) == rows and (index["name"] is not None or labels != range(rows)):
                is_free = index["name"] is not None and str(index["name"]) not in schema.names
                return str(index["name"]) if is_free else f"{INDEX_PREFIX}0__", labels
    return None


def _with_stored_index(schema: pa.Schema, field_name: str) -> pa.Schema:
    """With the index as a column, described so that pandas makes an index of it again."""
    described = schema.pandas_metadata
    assert described and schema.metadata
    name = described["index_columns"][0]["name"]
    described["index_columns"] = [field_name]
    described["columns"].append(
        {"name": name, "field_name": field_name, "pandas_type": "int64", "numpy_type": "int64", "metadata": None}
    )
    metadata = {**schema.metadata, b"pandas": json.dumps(described).encode()}
    return schema.append(pa.field(field_name, pa.int64())).with_metadata(metadata)
