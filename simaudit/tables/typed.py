"""Inputs whose columns come with types: Parquet and DataFrames."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from simaudit.errors import SimauditError, require
from simaudit.runtime import thread_count
from simaudit.tables.limits import check_unpacked, check_width
from simaudit.tables.source import CELLS_PER_BATCH, Batch, Source, regrouped


class ParquetSource(Source):
    def __init__(self, path: Path, name: str) -> None:
        import pyarrow.parquet as pq

        super().__init__(name)
        self.path = path
        self.reading = {"format": "Parquet"}
        with self._explained():
            if path.is_dir():
                self._dataset = self._open_folder()
                self.schema = self._dataset.schema
                files = [(part.metadata, Path(part.path).stat().st_size) for part in self._dataset.get_fragments()]
            else:
                self._dataset = None
                self._file = pq.ParquetFile(pa.OSFile(bytes(path)), pre_buffer=False, buffer_size=2**20)
                self.schema = self._file.schema_arrow
                files = [(self._file.metadata, path.stat().st_size)]
        # pandas stores a filtered frame's row positions under these names. They are not data.
        self._kept = [at for at, column in enumerate(self.schema.names) if not column.startswith("__index_level_")]
        names = self.schema.names
        self.set_names(names[at] for at in self._kept)
        self.estimated_rows = sum(metadata.num_rows for metadata, _ in files)
        unpacked = sum(meta.row_group(at).total_byte_size for meta, _ in files for at in range(meta.num_row_groups))
        check_unpacked(name, unpacked, sum(size for _, size in files))
        self.estimated_bytes = unpacked + 8 * self.estimated_rows * len(self.names)

    def _open_folder(self) -> Any:
        import pyarrow.dataset as ds

        dataset = ds.dataset(self.path, format="parquet", partitioning="hive")
        require(dataset.files, f"{self.name} is a folder with no Parquet files. Name a file in it.")
        # Left alone, Arrow takes the first file's columns and drops any that later files add.
        schemas = [*(part.physical_schema for part in dataset.get_fragments()), dataset.schema]
        schema = pa.unify_schemas(schemas, promote_options="permissive")
        return ds.dataset(self.path, schema, format="parquet", partitioning="hive")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except (pa.ArrowException, OSError) as error:
            cause = str(error).strip().splitlines()[0].rstrip(".")
            raise SimauditError(
                f"{self.name} is cut off, damaged or not Parquet ({cause}). Fetch or export it again."
            ) from None

    def whole(self) -> pa.Table:
        with self._explained():
            table = self._dataset.to_table() if self._dataset else self._file.read(use_threads=thread_count() > 1)
        return table

    def read(self) -> Batch:
        return Batch.of(self.whole().select(self._kept))

    def batches(self) -> Iterator[Batch]:
        if not self.estimated_rows:
            yield self.read()
            return
        rows = max(2_000, CELLS_PER_BATCH // max(len(self.names), 10))
        with self._explained():
            if self._dataset:
                parts = (
                    batch
                    for part in self._dataset.get_fragments()
                    for group in part.split_by_row_group()
                    for batch in group.to_batches(self.schema, batch_size=rows, batch_readahead=0, use_threads=False)
                )
            else:
                parts = self._file.iter_batches(rows, use_threads=thread_count() > 1)
            for table in regrouped((pa.Table.from_batches([part]) for part in parts), len(self.names)):
                yield Batch.of(table.select(self._kept))


class FrameSource(Source):
    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        super().__init__(name)
        check_width(name, frame.shape[1])
        # A named index is a column; an unnamed one is only the rows' positions.
        levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
        self.frame = frame.reset_index(levels) if levels else frame
        self.set_names(self.frame.columns)
        self.estimated_rows = len(frame)
        self.reading = {"format": "DataFrame"}

    def read(self) -> Batch:
        frame = self.frame
        types = set(frame.dtypes)
        if frame.shape[1] > 100 and len(types) == 1 and _is_plain_number(types.pop()):
            return Batch(len(frame), list(frame.to_numpy().T))
        return Batch(len(frame), [_cells(series) for _, series in frame.items()])


def _is_plain_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _cells(series: pd.Series) -> np.ndarray | pa.Array:
    if _is_plain_number(series.dtype):
        return series.to_numpy()
    if isinstance(series.dtype, pd.SparseDtype):
        return _cells(pd.Series(np.asarray(series)))
    if isinstance(series.dtype, pd.PeriodDtype):
        return _cells(series.dt.to_timestamp())
    if not isinstance(getattr(series.dtype, "categories", series).dtype, pd.IntervalDtype):
        with suppress(pa.ArrowException, OverflowError, TypeError):
            return pa.array(series, from_pandas=True)
    # Bins, or numbers mixed with words, as pandas reads a column with a stray one.
    return pa.array(series.astype(object).map(str, na_action="ignore"), pa.large_string(), from_pandas=True)
