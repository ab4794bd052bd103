"""Inputs whose columns come with types: Parquet and DataFrames."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from simaudit.errors import SimauditError, require
from simaudit.runtime import thread_count
from simaudit.sources.limits import check_unpacked, check_width
from simaudit.sources.source import Batch, Source, regrouped, rows_per_batch

BASELINE_KEY = b"simaudit.baseline"
_INDEX = "Unnamed: 0"  # as it reads back from a CSV
_NOT_DATA = {".md", ".txt", ".json", ".crc", ".yaml", ".yml", ".log"}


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
        # pandas stores an unnamed index under such a name. Whole numbers there are row positions, not data.
        fields = [(field.name.startswith("__index_level_"), field) for field in self.schema]
        self._kept = [
            at for at, (is_index, field) in enumerate(fields) if not (is_index and pa.types.is_integer(field.type))
        ]
        self.set_names(_INDEX if fields[at][0] else fields[at][1].name for at in self._kept)
        self.is_baseline = BASELINE_KEY in (self.schema.metadata or {})
        self.estimated_rows = sum(metadata.num_rows for metadata, _ in files)
        unpacked = sum(meta.row_group(at).total_byte_size for meta, _ in files for at in range(meta.num_row_groups))
        check_unpacked(name, unpacked, sum(size for _, size in files))
        self.estimated_bytes = unpacked + 8 * self.estimated_rows * len(self.names)

    def _open_folder(self) -> Any:
        import pyarrow.dataset as ds

        found = ds.dataset(self.path.absolute(), pa.schema([]), format="parquet").files
        files = [file for file in found if Path(file).suffix.lower() not in _NOT_DATA]
        require(files, f"{self.name} is a folder with no Parquet files. Name a file in it.")
        opened = partial(ds.dataset, files, format="parquet", partition_base_dir=str(self.path.absolute()))
        # Left alone, Arrow takes the first file's columns and drops any that later files add.
        schemas = [part.physical_schema for part in opened().get_fragments()]
        schema = pa.unify_schemas(schemas, promote_options="permissive")
        folders = (Path(file).relative_to(self.path.absolute()).as_posix() for file in files)
        spelled = dict.fromkeys(key for folder in folders for key in re.findall(r"([^/=]+)=[^/]*/", folder))
        # Where the files hold a key's column too, Arrow's own guess at its type would clash with theirs.
        keys = pa.schema((key, pa.string()) for key in spelled if key not in schema.names)
        return opened(pa.schema([*schema, *keys], schema.metadata), partitioning=ds.partitioning(keys, flavor="hive"))

    def _batch(self, table: pa.Table) -> Batch:
        batch = Batch.of(table.select(self._kept))
        described = (self.schema.pandas_metadata or {}).get("columns", ())
        for column in described:  # pandas stores a period as a plain count
            if str(column.get("numpy_type")).startswith("period[") and column["field_name"] in self.names:
                periods = table.select([column["field_name"]]).to_pandas().reset_index().iloc[:, -1]
                batch.columns[self.names.index(column["field_name"])] = _cells(periods)
        return batch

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

    def read(self, as_written: Collection[str] = ()) -> Batch:
        return self._batch(self.whole())

    def batches(self, as_written: Collection[str] = ()) -> Iterator[Batch]:
        if not self.estimated_rows:
            yield self.read()
            return
        rows = rows_per_batch(len(self.names))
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
                yield self._batch(table)


class FrameSource(Source):
    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        super().__init__(name)
        check_width(name, frame.shape[1])
        # An index is a column, unless it is only the rows' positions.
        if frame.index.names == [None] and frame.index.dtype.kind not in "iu" and len(frame):
            frame = frame.rename_axis(_INDEX)
        levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
        self.frame = frame.reset_index(levels) if levels else frame
        self.set_names(self.frame.columns)
        self.estimated_rows = len(frame)
        self.reading = {"format": "DataFrame"}

    def read(self, as_written: Collection[str] = ()) -> Batch:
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
