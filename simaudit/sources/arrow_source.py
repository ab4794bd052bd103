"""What the sources share whose library gives Arrow tables with one schema."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from simaudit.cells.arrays import Cells, flags, whole
from simaudit.cells.times import DAY
from simaudit.errors import SimauditError, require
from simaudit.sources.pieces import PiecedSource, joined
from simaudit.sources.source import NOT_READ, Batch

_BYTES_PER_CELL = 8  # of a typed column, beside the cells as read


def flattened(table: pa.Table) -> pa.Table:
    """Nested objects become a.b columns."""
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _flat_names(name: str, kind: pa.DataType) -> list[str]:
    if not isinstance(kind, pa.StructType):
        return [name]
    return [flat for field in kind for flat in _flat_names(f"{name}.{field.name}", field.type)]


def _seconds_of_intervals(cells: Cells) -> Cells:
    """Arrow has no cast for them. A month counts as 30 days, as in PostgreSQL and DuckDB."""
    layout = np.dtype([("months", "i4"), ("days", "i4"), ("nanoseconds", "i8")])
    parts = np.frombuffer(cells.buffers()[1] or b"", layout, len(cells), cells.offset * layout.itemsize)
    seconds = (parts["months"] * 30.0 + parts["days"]) * DAY + parts["nanoseconds"] / 1e9
    return pa.array(seconds, mask=flags(cells.is_null()))


def cause_of(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")


class ArrowSource(PiecedSource):
    errors: tuple[type[BaseException], ...] = (pa.ArrowException, OSError)  # what its library raises

    @abstractmethod
    def tables(self, fields: Sequence[int]) -> Iterator[pa.Table | pa.RecordBatch]:
        """Every row of the fields at these rising positions."""

    def all_tables(self, fields: Sequence[int]) -> Iterator[pa.Table | pa.RecordBatch]:
        """Like `tables`, for a caller that keeps them all. A source may then read ahead on every core."""
        return self.tables(fields)

    def explain(self, error: BaseException) -> str:
        return f"{self.name} is cut off or damaged ({cause_of(error)}). Fetch or export it again."

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except self.errors as error:
            raise SimauditError(self.explain(error)) from None

    def set_schema(self, schema: pa.Schema, rows: int, stored_bytes: float) -> None:
        flat = [(at, name) for at, field in enumerate(schema) for name in _flat_names(field.name, field.type)]
        require(flat, f"{self.name} has no columns. Check the export that wrote it.")
        self.schema, self._field_of = schema, [at for at, _ in flat]
        self.set_names(name for _, name in flat)
        self.estimated_rows = rows
        self.estimated_bytes = int(stored_bytes) + _BYTES_PER_CELL * rows * len(flat)

    def schema_of(self, fields: Sequence[int]) -> pa.Schema:
        return pa.schema(self.schema.field(at) for at in fields)

    def plain(self, cells: Cells, is_as_written: bool) -> Cells:
        """In a type that the reader of columns knows."""
        kind = cells.type
        if pa.types.is_floating(kind):
            return cells
        if isinstance(kind, pa.DictionaryType) and pa.types.is_string_view(kind.value_type):
            return cells.cast(pa.dictionary(kind.index_type, pa.large_string()))  # Arrow cannot decode views
        if pa.types.is_interval(kind):
            return _seconds_of_intervals(whole(cells))
        if pa.types.is_string_view(kind) or kind in (pa.json_(), pa.json_(pa.large_string())):
            return cells.cast(pa.large_string())
        return cells.cast(pa.large_binary()) if pa.types.is_binary_view(kind) else cells

    def read(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Batch:
        return joined(list(self.pieces(as_written, skipped, are_all_kept=True)), len(self.names))

    def pieces(
        self, as_written: Collection[str], skipped: Collection[str], are_all_kept: bool = False
    ) -> Iterator[Batch]:
        fields = {self._field_of[at] for at in self.positions_without(skipped)}
        positions = [at for at, field in enumerate(self._field_of) if field in fields]
        with self.explained():
            for part in (self.all_tables if are_all_kept else self.tables)(sorted(fields)):
                table = flattened(pa.Table.from_batches([part]) if isinstance(part, pa.RecordBatch) else part)
                batch = Batch.of_some(table, positions, len(self.names))
                for at in positions:
                    name = self.names[at]
                    batch.columns[at] = (
                        NOT_READ if name in skipped else self.plain(batch.columns[at], name in as_written)
                    )
                yield batch
