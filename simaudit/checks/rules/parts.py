"""Reads the columns that rules name, part by part.

A rule says how it needs its column: `min = 0` as numbers, a pattern as written. So its verdict is the same in every
command, and does not hang on the kind that a broken column would be taken for.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from simaudit.cells.arrays import Cells, taken
from simaudit.checks.rules.written import WrittenCells
from simaudit.columns.choosing import hints_for
from simaudit.columns.deciding import Decision
from simaudit.columns.loading import Expected, require_table
from simaudit.columns.reader import ColumnReader
from simaudit.runtime import one_ahead, report_progress
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Batch, Source
from simaudit.table import Column, Kind, RowOrigins

T = TypeVar("T")
Reading = tuple[str, Kind | None]  # a column, and the kind to read it as; None for its own

# One pass may find that a column's kind is needed, the second what it is, and the third its role as that kind.
_MOST_PASSES = 4


@dataclass(eq=False)
class Part:
    """Some rows. Each column is read in the ways that are asked for, once."""

    rows: int
    rows_before: int
    raw: Mapping[str, Cells]
    reader: "PartReader"
    _read: Callable[[Reading], Column]
    origins: RowOrigins = field(default_factory=RowOrigins)
    _columns: dict[Reading, Column] = field(default_factory=dict)
    _written: dict[str, WrittenCells] = field(default_factory=dict)

    def written(self, name: str) -> WrittenCells:
        if name not in self._written:
            self._written[name] = WrittenCells(self.raw[name], self.reader.source.style, self.reader.options.na)
        return self._written[name]

    def column(self, name: str, kind: Kind | None = None) -> Column:
        if (name, kind) not in self._columns:
            self._columns[name, kind] = self._read((name, kind))
        return self._columns[name, kind]

    def unreadable(self, name: str, kind: Kind | None = None) -> np.ndarray:
        column = self.column(name, kind)
        found = np.zeros(self.rows, bool) if column.is_unreadable is None else column.is_unreadable
        # An infinite number is kept as a missing one, but must not slip past a `max`.
        return found if column.is_verbatim is None else found | (column.is_verbatim & column.missing)

    def missing(self, name: str, kind: Kind | None = None) -> np.ndarray:
        """An unreadable cell is there, so it is not missing."""
        if kind is None and name not in self.reader.needing_kind:
            if not self.written(name).has_doubtful_markers:
                return self.written(name).missing
            self.reader.needing_kind.add(name)
        return self.column(name, kind).missing & ~self.unreadable(name, kind)

    def take(self, rows: np.ndarray) -> "Part":
        """These rows as a table of their own, read as the whole was."""
        raw = {name: taken(cells, rows) for name, cells in self.raw.items()}
        return Part(len(rows), 0, raw, self.reader, lambda reading: self.column(*reading).take(rows))


class PartReader:
    def __init__(
        self, source: Source, options: ReadOptions, names: Collection[str], expected: Expected | None = None
    ) -> None:
        require_table(source)
        self.source, self.options, self.names = source, options, names
        self.needing_kind: set[str] = set()  # to tell which of their cells are missing
        # All that is taken from earlier tables is how to read 03/04/2025.
        dated = {name: meaning for name, meaning in (expected or {}).items() if meaning.kind is Kind.TIME}
        self.hints = {hints.name: hints for hints in hints_for(source, replace(options, columns=()), dated)}
        self._skipped = set(source.names) - set(names)
        self._readers: dict[Reading, ColumnReader] = {}
        self._decided: dict[Reading, Decision] = {}
        self._has_started_late = False

    def declared(self, name: str) -> Kind | None:
        """Where the user says that a column holds numbers or times, every rule on it reads it so."""
        kind = self.hints[name].declared
        return kind if kind in (Kind.NUMBER, Kind.TIME) else None

    def _part(self, batch: Batch, rows_before: int) -> Part:
        raw = {name: cells for name, cells in zip(self.source.names, batch.columns, strict=True) if name in self.names}

        def read(reading: Reading) -> Column:
            name, kind = reading
            if reading not in self._readers:
                hints = replace(self.hints[name], declared=kind or self.hints[name].declared)
                self._readers[reading] = ColumnReader(hints, self.source.is_typed, self._decided.get(reading))
                self._has_started_late |= rows_before > 0
            return self._readers[reading].read(raw[name])

        return Part(batch.rows, rows_before, raw, self, read, self.source.origins)

    def _parts(self) -> Iterator[Part]:
        source, rows = self.source, 0
        for batch in one_ahead(source.batches(self.names, self._skipped)):
            if batch.rows:
                yield self._part(batch, rows)
            rows += batch.rows
            report_progress(f"Checking {source.name}", min(0.99, rows / max(1, source.estimated_rows)))
        report_progress(f"Checking {source.name}", 1)

    def whole(self) -> Part:
        return self._part(self.source.read(self.names, self._skipped), 0)

    def scan(self, consume: Callable[[Iterator[Part]], T]) -> T:
        """`consume` takes all the parts. It is called afresh if later ones overturn how the first were read."""
        for _ in range(_MOST_PASSES):
            self._readers, self._has_started_late = {}, False
            result = consume(self._parts())
            self._decided |= {reading: reader.final_decision() for reading, reader in self._readers.items()}
            are_settled = all(reader.decision == self._decided[reading] for reading, reader in self._readers.items())
            if are_settled and not self._has_started_late:
                break
        self.refuse_unclear_marks()
        return result

    def refuse_unclear_marks(self) -> None:
        for reader in self._readers.values():
            reader.refuse_unclear_mark(self.source.name)
