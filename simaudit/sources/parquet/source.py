"""A Parquet file, or a folder of them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa

from simaudit.errors import SimauditError
from simaudit.remarks import note
from simaudit.runtime import in_order, thread_count
from simaudit.sources.arrow_source import cause_of
from simaudit.sources.limits import check_unpacked
from simaudit.sources.many.remarks import lacking_columns
from simaudit.sources.parquet.folder import common_schema, conformed
from simaudit.sources.parquet.part import INDEX_PREFIX, Part, decoded_size
from simaudit.sources.source import BATCH_BYTES, UNNAMED_INDEX, Batch, Source, rows_per_batch
from simaudit.sources.stored import StoredFile

BASELINE_KEY = b"simaudit.baseline"
_CODED_TEXT = pa.dictionary(pa.int32(), pa.string())
_FILES_PER_THREAD = 4  # from here on, whole files share out evenly, and more cheaply than their columns
# The metadata is decoded in Python, so damage there raises Python's own errors.
_DAMAGE = (pa.ArrowException, OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError)


class ParquetSource(Source):
    def __init__(self, files: Sequence[StoredFile], name: str, is_folder: bool = False) -> None:
        super().__init__(name)
        self.reading = {"format": "Parquet"}
        self._is_folder = is_folder
        first = self._part_of(files[0], None)
        # Only a wait for the network lets threads help here.
        self._parts = [first, *in_order(lambda file: self._part_of(file, first), files[1:], files[0].is_remote)]
        unpacked = sum(part.unpacked_bytes for part in self._parts)
        check_unpacked(name, unpacked, sum(part.file.size() for part in self._parts))
        with self._explained():
            decoded = sum(part.measure() for part in self._parts)
            self._settle_int96()
            self.schema = common_schema(self._parts) if self._is_folder else self._parts[0].schema()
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
        self._columns_by_file: dict[str, set[str]] = {}
        if is_folder:
            self._describe_files()

    def _part_of(self, file: StoredFile, like: Part | None) -> Part:
        with self._explained(file):
            return Part(file, file.partition_keys() if self._is_folder else {}, like)

    def _describe_files(self) -> None:
        self.reading["files"] = str(len(self._parts))
        rows = 0
        for part in self._parts:
            self.origins.add(part.file.name, rows)
            rows += part.rows
            if part.rows:
                self._columns_by_file[str(part.file.within)] = {*part.schema().names, *part.keys}

    def _warn_of_lacking(self, skipped: Collection[str]) -> None:
        stored = self.schema.names
        wanted = [stored[at] for at, name in zip(self.kept, self.names, strict=True) if name not in skipped]
        self.remarks += lacking_columns(self.name, wanted, self._columns_by_file)

    def _settle_int96(self) -> None:
        needs = {unit for part in self._parts for unit in part.int96_needs()}
        for part in self._parts:
            part.int96_unit = "us" if "us" in needs else "ns"
        self.rounds_times = len(needs) > 1
        if self.rounds_times:
            self.remarks += note(f"{self.name}: times are read to the microsecond, as some lie outside 1677 to 2262.")

    @contextmanager
    def _explained(self, file: StoredFile | None = None) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except _DAMAGE as error:
            name, cause = file.name if file else self.name, cause_of(error)
            if isinstance(error, PermissionError) or "AWS Error" in cause:
                raise SimauditError(
                    f"Cannot read {name}: {cause}. Check that it is still there, and its permissions."
                ) from None
            raise SimauditError(
                f"{name} is cut off, damaged or not Parquet ({cause}). Fetch or export it again."
            ) from None

    def _stored_names(self, skipped: Collection[str]) -> set[str] | None:
        """What the files call the other columns. None for all, also where a name would not tell two apart."""
        names = self.schema.names
        if not skipped or len(set(names)) < len(names):
            return None
        return {names[self.kept[at]] for at in self.positions_without(skipped)}

    def _schema_of(self, names: Collection[str] | None, coded: Collection[str] = ()) -> pa.Schema:
        if names is None and not coded:
            return self.schema
        fields = [field for field in self.schema if names is None or field.name in names]
        fields = [field.with_type(_CODED_TEXT) if field.name in coded else field for field in fields]
        return pa.schema(fields).with_metadata(self.schema.metadata or {})

    def _conformed(self, table: pa.Table, part: Part, schema: pa.Schema) -> pa.Table:
        return conformed(table, part, schema) if self._is_folder else table

    def whole(self, names: Collection[str] | None = None, coded: Collection[str] = ()) -> pa.Table:
        """The columns in their stored types: those named, or else all, also those that are not `kept` as data.

        The `coded` text columns may come as dictionaries.
        """
        schema = self._schema_of(names, coded)
        are_few = len(self._parts) < _FILES_PER_THREAD * thread_count()

        def rows_of(part: Part) -> pa.Table:
            with self._explained(part.file):
                return self._conformed(part.read(names, coded, threaded=are_few), part, schema)

        tables = list(in_order(rows_of, self._parts, threaded=self._is_folder))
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
                from simaudit.sources.frame import cells_of  # `check` starts without pandas

                with self._explained():
                    batch.columns[at] = cells_of(table.select([place]).to_pandas().reset_index().iloc[:, -1])
        return batch

    def read(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Batch:
        self._warn_of_lacking(skipped)
        names = self._stored_names(skipped)
        # Text that the file stores as a dictionary is ten times quicker to read as one.
        coded = set.intersection(*(part.repeating for part in self._parts))
        keeps_types = set(as_written) >= set(self.names)  # as for writing the rows out again
        return self._batch(self.whole(names, () if keeps_types else coded), names)

    def batches(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Iterator[Batch]:
        """Small files and row groups are joined into batches worth the overhead of handling each column."""
        self._warn_of_lacking(skipped)
        wanted, names = rows_per_batch(len(self.names) - len(skipped)), self._stored_names(skipped)
        held: list[pa.Table] = []
        schema, rows, size = self._schema_of(names), 0, 0
        for part in self._parts:
            with self._explained(part.file):
                for table in part.tables(wanted, names):
                    if rows >= wanted or size >= BATCH_BYTES / 2:
                        yield self._batch(pa.concat_tables(held), names)
                        held, rows, size = [], 0, 0
                    held.append(self._conformed(table, part, schema))
                    rows, size = rows + table.num_rows, size + decoded_size(table)
        yield self._batch(pa.concat_tables(held) if held else self.schema.empty_table(), names)
