"""A Parquet file, or a folder of them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from simaudit.errors import SimauditError
from simaudit.remarks import note
from simaudit.sources.frame import UNNAMED_INDEX, cells_of
from simaudit.sources.limits import check_unpacked
from simaudit.sources.options import ReadOptions
from simaudit.sources.parquet.folder import common_schema, conformed, find_files, partition_keys
from simaudit.sources.parquet.part import BATCH_BYTES, INDEX_PREFIX, Part, decoded_size
from simaudit.sources.source import Batch, Source, rows_per_batch

BASELINE_KEY = b"simaudit.baseline"
# The metadata is decoded in Python, so damage there raises Python's own errors.
_DAMAGE = (pa.ArrowException, OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError)


class ParquetSource(Source):
    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        super().__init__(name)
        self.reading = {"format": "Parquet"}
        self._is_folder = path.is_dir()
        self.paths = find_files(path, name) if self._is_folder else []
        self._parts = []
        for file in self.paths or [path]:
            with self._explained(file):
                self._parts.append(Part(file, partition_keys(file, path) if self._is_folder else {}))
        unpacked = sum(part.unpacked_bytes for part in self._parts)
        check_unpacked(name, unpacked, sum(part.path.stat().st_size for part in self._parts))
        with self._explained():
            decoded = sum(part.measure() for part in self._parts)
            self._settle_int96()
            self.schema = common_schema(self._parts, name) if self._is_folder else self._parts[0].schema()
            described = (self.schema.pandas_metadata or {}).get("columns", ())
            periods = {column["field_name"] for column in described if "period[" in str(column.get("numpy_type"))}
            # Whole numbers in an unnamed index are row positions, not data.
            names = self.schema.names
            self.kept = [
                at
                for at, name in enumerate(names)
                if not (name.startswith(INDEX_PREFIX) and pa.types.is_integer(self.schema.field(at).type))
            ]
            stored = [names[at] for at in self.kept]
        self._periods = [at for at, name in enumerate(stored) if name in periods]
        self.set_names(UNNAMED_INDEX if name.startswith(INDEX_PREFIX) else name for name in stored)
        self.is_baseline = BASELINE_KEY in (self.schema.metadata or {})
        self.estimated_rows = sum(part.rows for part in self._parts)
        self.estimated_bytes = decoded + 8 * self.estimated_rows * len(self.names)

    def _settle_int96(self) -> None:
        needs = {unit for part in self._parts for unit in part.int96_needs()}
        for part in self._parts:
            part.int96_unit = "us" if "us" in needs else "ns"
        self.rounds_times = len(needs) > 1
        if self.rounds_times:
            self.remarks += note(f"{self.name}: times are read to the microsecond, as some lie outside 1677 to 2262.")

    @contextmanager
    def _explained(self, file: Path | None = None) -> Iterator[None]:
        try:
            yield
        except (MemoryError, PermissionError):
            raise
        except _DAMAGE as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise SimauditError(
                f"{file if file and self._is_folder else self.name} is cut off, damaged or not Parquet ({cause}). "
                "Fetch or export it again."
            ) from None

    def _stored_names(self, skipped: Collection[str]) -> set[str] | None:
        """What the files call the other columns. None for all, also where a name would not tell two apart."""
        names = self.schema.names
        if not skipped or len(set(names)) < len(names):
            return None
        return {names[self.kept[at]] for at in self.positions_without(skipped)}

    def _conformed(self, table: pa.Table, part: Part, names: Collection[str] | None) -> pa.Table:
        if not self._is_folder:
            return table
        fields = [field for field in self.schema if names is None or field.name in names]
        return conformed(table, part, pa.schema(fields).with_metadata(self.schema.metadata or {}))

    def whole(self, names: Collection[str] | None = None) -> pa.Table:
        """The columns in their stored types: those named, or else all, also those that are not `kept` as data."""
        tables = []
        for part in self._parts:
            with self._explained(part.path):
                tables.append(self._conformed(part.read(names), part, names))
        return pa.concat_tables(tables) if len(tables) > 1 else tables[0]

    def _batch(self, table: pa.Table, names: Collection[str] | None) -> Batch:
        if names is None:
            positions = list(range(len(self.kept)))
            table = table.select(self.kept) if len(self.kept) < table.num_columns else table
        else:
            stored = self.schema.names
            positions = [at for at, place in enumerate(self.kept) if stored[place] in names]
            table = table.select([stored[self.kept[at]] for at in positions])
        batch = Batch.of_some(table, positions, len(self.names))
        for place, at in enumerate(positions):
            if at in self._periods:  # pandas stores a period as a plain count
                with self._explained():
                    batch.columns[at] = cells_of(table.select([place]).to_pandas().reset_index().iloc[:, -1])
        return batch

    def read(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Batch:
        names = self._stored_names(skipped)
        return self._batch(self.whole(names), names)

    def batches(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Iterator[Batch]:
        """Small files and row groups are joined into batches worth the overhead of handling each column."""
        wanted, names = rows_per_batch(len(self.names) - len(skipped)), self._stored_names(skipped)
        held: list[pa.Table] = []
        rows = size = 0
        for part in self._parts:
            with self._explained(part.path):
                for table in part.tables(wanted, names):
                    if rows >= wanted or size >= BATCH_BYTES / 2:
                        yield self._batch(pa.concat_tables(held), names)
                        held, rows, size = [], 0, 0
                    held.append(self._conformed(table, part, names))
                    rows, size = rows + table.num_rows, size + decoded_size(table)
        yield self._batch(pa.concat_tables(held) if held else self.schema.empty_table(), names)
