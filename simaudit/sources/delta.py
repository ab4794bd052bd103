"""The current version of a Delta table."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from simaudit.errors import missing_extra, require
from simaudit.sources.arrow_source import ArrowSource, cause_of
from simaudit.sources.objects import DatasetSource, guessed_row_bytes

LOG = "_delta_log"


class DeltaSource(ArrowSource):
    def __init__(self, folder: Path, name: str, remote_files: Any = None) -> None:
        """`folder` holds the log. The data lies there too, or else in the pyarrow file system `remote_files`."""
        super().__init__(name)
        try:
            from deltalake import DeltaTable
            from deltalake.exceptions import DeltaError, DeltaProtocolError
        except ImportError:
            raise missing_extra(f"{name} is a Delta table. Reading it", "delta") from None
        from pyarrow import dataset, fs

        self.errors = (*self.errors, DeltaError)
        with self.explained():
            self._table = DeltaTable(folder.resolve())
            try:
                # Arrow's own file system is quicker than deltalake's, which calls back into Python.
                files = remote_files or fs.SubTreeFileSystem(str(folder.resolve()), fs.LocalFileSystem())
                options = dataset.ParquetReadOptions(None, coerce_int96_timestamp_unit="us")
                found = self._table.to_pyarrow_dataset(filesystem=files, parquet_read_options=options)
                self._dataset: DatasetSource | None = DatasetSource(found, name)
                self._schema, rows = found.schema, self._dataset.estimated_rows
            except DeltaProtocolError as error:
                # Deletion vectors and renamed columns take deltalake's own engine, which keeps no order of rows.
                require(remote_files is None, f"Cannot read {name} from S3 ({cause_of(error)}). Download it first.")
                self._dataset, self._schema = None, pa.RecordBatchReader.from_stream(self._table.scan()).schema
                rows = sum(map(len, self.tables([0])))
        self.set_schema(self._schema, rows, rows * guessed_row_bytes(self._schema))
        self.reading = {"format": "Delta", "version": str(self._table.version())}

    def tables(self, fields: Sequence[int]) -> Iterator[pa.RecordBatch]:
        if self._dataset:
            return self._dataset.tables(fields)
        names = [self._schema.field(at).name for at in fields]
        return iter(pa.RecordBatchReader.from_stream(self._table.scan(columns=names)))

    def all_tables(self, fields: Sequence[int]) -> Iterator[pa.Table | pa.RecordBatch]:
        return self._dataset.all_tables(fields) if self._dataset else self.tables(fields)
