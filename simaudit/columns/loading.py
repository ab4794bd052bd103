"""From a source to a table of typed columns, whole or in batches."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import pyarrow as pa

from simaudit.columns.choosing import check_names, hints_for, left_out, present
from simaudit.columns.deciding import Decision, Hints
from simaudit.columns.names import is_id_name
from simaudit.columns.reader import ColumnReader
from simaudit.errors import require
from simaudit.remarks import Remarks, warning
from simaudit.runtime import each, one_ahead, report_progress, require_memory
from simaudit.sources.opening import Data, open_source
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Batch, Source
from simaudit.table import Column, Kind, Meaning, Table, Tally
from simaudit.wording import counted, quoted

T = TypeVar("T")
Expected = Mapping[str, Meaning]

# Files estimated to take more memory than this are streamed by the commands that can.
STREAM_FROM_BYTES = 600 * 2**20
# A second pass may show a role that the first could not, once a column is read as text. A third finds nothing new.
_MOST_PASSES = 3


def is_large(source: Source) -> bool:
    return source.estimated_bytes > STREAM_FROM_BYTES


def _keeps_spelling(hints: Hints) -> bool:
    kind = hints.declared or (hints.expected and hints.expected.kind)
    return kind in (Kind.TEXT, Kind.ID) or (kind is None and is_id_name(hints.name))


class _Pass:
    """One reading of a source from start to end."""

    def __init__(
        self,
        source: Source,
        options: ReadOptions,
        expected: Expected,
        decided: Mapping[str, Decision],
        unneeded: Collection[str] = (),
    ) -> None:
        require_table(source)
        self.source, self.rows = source, 0
        self.key, self.excluded = present(options.id, source.names), left_out(options, source.names)
        self.excluded |= dict.fromkeys(unneeded, Meaning.excluded("not needed"))
        self.readers = {
            hints.name: ColumnReader(hints, source.is_typed, decided.get(hints.name))
            for hints in hints_for(source, options, expected)
            if hints.name not in self.excluded or hints.name in self.key
        }
        self.as_written = {name for name, reader in self.readers.items() if _keeps_spelling(reader.hints)}
        self.skipped = self.excluded.keys() - self.readers.keys()

    def table(self, batch: Batch, is_whole: bool = False) -> Table:
        source, names = self.source, self.source.names

        def read(position: int) -> Column | None:
            # Letting go of each raw column at once keeps the peak near one copy of the table.
            raw, batch.columns[position] = batch.columns[position], pa.nulls(0)
            reader = self.readers.get(names[position])
            return reader.read(raw, is_whole) if reader else None

        found = {
            column.name: column
            for column in each(read, range(len(names)), batch.rows * len(names))
            if column is not None
        }
        columns = [
            Column.blank(name, batch.rows, self.excluded[name]) if name in self.excluded else found[name]
            for name in names
        ]
        self.rows += batch.rows
        return Table(
            source.name,
            batch.rows,
            columns,
            [found[name] for name in self.key],
            source.reading,
            location=source.location,
            origins=source.origins,
        )

    def tables(self) -> Iterator[Table]:
        source = self.source
        for batch in one_ahead(source.batches(self.as_written, self.skipped)):
            yield self.table(batch)
            report_progress(f"Reading {source.name}", min(0.99, self.rows / max(1, source.estimated_rows)))
        report_progress(f"Reading {source.name}", 1)
        pa.default_memory_pool().release_unused()  # or a second pass would add its buffers to this one's

    def finish(self, warns_of_unreadable: bool = True) -> Remarks:
        remarks = self.source.remarks
        for name, reader in self.readers.items():
            reader.refuse_unclear_mark(self.source.name)
            if reader.unreadable.count and warns_of_unreadable:
                remarks += _unreadable_warning(self.source, name, reader.unreadable)
        return remarks


def _unreadable_warning(source: Source, column: str, tally: Tally) -> Remarks:
    return warning(
        f"{source.name}: column {column} has {counted(tally.count, 'unreadable cell')}, such as "
        f"{quoted(tally.example)} ({tally.where(source.origins)}), counted as missing."
    )


def read_table(
    source: Source, options: ReadOptions, expected: Expected | None = None, warns_of_unreadable: bool = True
) -> Table:
    """The whole table. Each column that `expected` names is read that way if its cells allow."""
    reading = _Pass(source, options, expected or {}, {})
    require_memory(
        source.estimated_bytes * len(reading.readers) / max(1, len(source.names)),
        f"Loading {source.name}",
        "drift, monitor, baseline and dataset-sim stream a file of any size; for the rest, split the file.",
    )
    table = reading.table(source.read(reading.as_written, reading.skipped), is_whole=True)
    return replace(table, remarks=reading.finish(warns_of_unreadable))


class Stream:
    """A table in parts if it is large, else whole. Either way, each column's kind follows from all its cells."""

    def __init__(
        self, source: Source, options: ReadOptions, expected: Expected | None = None, warns_of_unreadable: bool = True
    ) -> None:
        self.source, self.options, self.expected = source, options, expected or {}
        self.remarks, self._warns = Remarks(), warns_of_unreadable
        self._decided: dict[str, Decision] = {}

    def scan(self, consume: Callable[[Iterator[Table]], T]) -> T:
        """`consume` takes all the parts. It is called afresh if later ones overturn what the first suggested."""
        if not is_large(self.source):
            table = read_table(self.source, self.options, self.expected, self._warns)
            self.remarks = table.remarks
            return consume(iter([table]))
        for passes_left in reversed(range(_MOST_PASSES)):
            reading = _Pass(self.source, self.options, self.expected, self._decided)
            results = []  # lets go of the last pass's result before this one builds its own
            results.append(consume(reading.tables()))
            self._decided = {name: reader.final_decision() for name, reader in reading.readers.items()}
            if not passes_left or all(self._decided[name] == r.decision for name, r in reading.readers.items()):
                break
        self.remarks = reading.finish(self._warns)
        return results[0]

    def again(self, names: Sequence[str]) -> Iterator[Table]:
        """These columns of a large table once more, after a scan has settled their kinds. The others are blank."""
        unneeded = set(self.source.names).difference(names)
        return _Pass(self.source, self.options, self.expected, self._decided, unneeded).tables()


def require_table(source: Source) -> None:
    require(
        not source.is_baseline,
        f"{source.name} is a baseline, which can only be the reference of drift, audit or outliers. "
        "Pass the table itself.",
    )


def require_rows(name: str, rows: int) -> None:
    require(rows, f"{name} has no data rows. Check the export that wrote it.")


def load(data: Data | Source, options: ReadOptions) -> Table:
    source = open_source(data, options)
    check_names(options, source.names)
    table = read_table(source, options)
    require_rows(table.name, table.rows)
    return table


def meanings_of(columns: Sequence[Column]) -> dict[str, Meaning]:
    return {column.name: column.meaning for column in columns}
