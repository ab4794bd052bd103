"""A table of typed columns."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import as_text, flags, whole
from simaudit.cells.numbers import EXACT_INTEGERS
from simaudit.cells.times import seconds_of
from simaudit.wording import amount, counted, listing, quoted

NUMBER, TEXT, ID, TIME, OTHER, EXCLUDED = "number", "text", "id", "time", "other", "excluded"
EMPTY_REASON = "empty"


@dataclass
class Remarks:
    """What a report should say besides its result. Warnings are what `--quiet` prints and `--strict` fails on."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def __add__(self, other: "Remarks") -> "Remarks":
        return Remarks([*dict.fromkeys(self.notes + other.notes)], [*dict.fromkeys(self.warnings + other.warnings)])


@dataclass
class Tally:
    """Counts the rows that share a fault, and remembers the first few."""

    count: int = 0
    rows: list[int] = field(default_factory=list)
    example: str = ""

    def add(self, rows: Sequence[int] | np.ndarray, count: int | None = None, example: str = "") -> None:
        self.count += len(rows) if count is None else count
        self.rows += [int(row) for row in rows[: 5 - len(self.rows)]]
        self.example = self.example or example

    def where(self) -> str:
        return f"{'row' if self.count == 1 else 'rows'} {listing(self.rows, total=self.count)}"


class Extent(NamedTuple):
    low: float  # above `high` when there are no values
    high: float
    is_complete: bool

    @classmethod
    def of(cls, values: np.ndarray) -> "Extent":
        low = values.min(initial=np.inf)
        if not np.isnan(low):
            return cls(float(low), float(values.max(initial=-np.inf)), True)
        return cls(float(np.fmin.reduce(values, initial=np.inf)), float(np.fmax.reduce(values, initial=-np.inf)), False)


@dataclass(eq=False)
class Column:
    """A number column's cells are float64 with NaN for missing; the others' are an Arrow array with nulls."""

    name: str
    kind: str
    cells: Any
    reason: str = ""  # why a column of this kind is set aside
    verbatim: pa.Array | None = None  # the cells as given, where reading them made different ones equal
    unreadable: Tally = field(default_factory=Tally)
    decimal: str | None = None

    @classmethod
    def blank(cls, name: str, rows: int, reason: str = EMPTY_REASON) -> "Column":
        return cls(name, OTHER, pa.nulls(rows), reason)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def is_empty(self) -> bool:
        return self.reason == EMPTY_REASON

    @cached_property
    def missing(self) -> np.ndarray:
        return np.isnan(self.cells) if self.kind == NUMBER else flags(self.cells.is_null())

    @cached_property
    def extent(self) -> Extent:
        return Extent.of(self.cells)

    @cached_property
    def categories(self) -> tuple[np.ndarray, pa.Array]:
        """Each row's code (-1 for missing) and the text of each code."""
        coded = pc.dictionary_encode(whole(self.cells))
        return np.asarray(pc.fill_null(coded.indices, -1)), coded.dictionary

    @cached_property
    def seconds(self) -> np.ndarray:
        return seconds_of(self.name, self.cells)

    @property
    def long_integers(self) -> pa.Array | None:
        """The cells as integers, where float64 cannot tell them all apart."""
        return self.verbatim if self.verbatim is not None and pa.types.is_integer(self.verbatim.type) else None

    def take(self, rows: np.ndarray) -> "Column":
        verbatim = None if self.verbatim is None else self.verbatim.take(rows)
        return replace(self, cells=self.cells.take(rows), verbatim=verbatim)

    def as_given(self, row: int) -> float | int | str | None:
        """Like `value`, but with a text's outer spaces, or the word that could not be read as a number."""
        if self.verbatim is not None and (self.kind != NUMBER or self.missing[row]):
            return Column(self.name, TEXT, self.verbatim[row : row + 1]).value(0)
        return self.value(row)

    def value(self, row: int) -> float | int | str | None:
        """One cell, fit for JSON."""
        if self.long_integers is not None:
            return self.long_integers[row].as_py()
        if self.missing[row]:
            return None
        if self.kind == NUMBER:
            cell = self.cells[row].item()
        elif self.kind == OTHER or pa.types.is_temporal(self.cells.type):
            cell = as_text(self.cells[row : row + 1])[0].as_py()
        else:
            cell = self.cells[row].as_py()
        if isinstance(cell, float) and np.isfinite(cell):
            return int(cell) if cell.is_integer() and abs(cell) < EXACT_INTEGERS else cell
        return cell if isinstance(cell, int | str) else str(cell)


def composed(cells: pa.Array) -> pa.Array:
    """Text with accents in one canonical form, so that words that look alike are equal."""
    if pc.all(pc.string_is_ascii(cells)).as_py() is not False:
        return cells
    coded = pc.dictionary_encode(whole(cells))
    labels = [unicodedata.normalize("NFC", label) for label in coded.dictionary.to_pylist()]
    return pa.array(labels, cells.type).take(coded.indices)


def stack_arrays(arrays: Sequence[pa.Array]) -> pa.Array:
    """Join arrays end to end: as numbers if all read as such, else as text, where their types differ."""
    types = {array.type for array in arrays if array.null_count < len(array)} or {pa.null()}
    shared = types.pop() if len(types) == 1 else pa.large_string()
    return pa.concat_arrays(
        [
            pa.nulls(len(array), shared)
            if array.null_count == len(array)
            else whole(array if array.type == shared else as_text(array))
            for array in arrays
        ]
    )


def stack_columns(parts: Sequence[Column]) -> Column:
    """The same column from several tables, end to end. An empty part takes the kind of the others."""
    model = next((part for part in parts if not part.is_empty), parts[0])
    if model.kind != NUMBER:
        return Column(parts[0].name, model.kind, stack_arrays([part.cells for part in parts]), model.reason)
    cells = np.concatenate([part.cells if part.kind == NUMBER else np.full(len(part), np.nan) for part in parts])
    integers = [part.long_integers for part in parts]
    verbatim = None
    if all(part is not None for part in integers) and len({part.type for part in integers if part is not None}) == 1:
        verbatim = stack_arrays(integers)
    return Column(parts[0].name, NUMBER, cells, verbatim=verbatim)


@dataclass(eq=False)
class Table:
    name: str
    rows: int
    columns: list[Column]
    remarks: Remarks = field(default_factory=Remarks)
    label_column: Column | None = None  # chosen with --id
    reading: dict[str, str] = field(default_factory=dict)  # what was settled about the file's format

    def of_kind(self, *kinds: str) -> list[Column]:
        return [column for column in self.columns if column.kind in kinds]

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def labels(self) -> Column | None:
        """The column that names the rows: the chosen one, or else the first id with no repeats."""
        if self.label_column is not None:
            return self.label_column
        return next((c for c in self.of_kind(ID) if pc.count_distinct(c.cells).as_py() == self.rows), None)

    def label(self, row: int) -> str | None:
        value = None if self.labels is None else self.labels.value(row)
        return None if value is None else str(value)

    def take(self, rows: np.ndarray) -> "Table":
        label = None if self.label_column is None else self.label_column.take(rows)
        return replace(self, rows=len(rows), columns=[column.take(rows) for column in self.columns], label_column=label)


def stack_tables(tables: Sequence[Table]) -> Table:
    """Tables with the same columns, end to end."""
    if len(tables) == 1:
        return tables[0]
    first, second = tables
    columns = [stack_columns(pair) for pair in zip(first.columns, second.columns, strict=True)]
    name, remarks = f"{first.name} and {second.name}", first.remarks + second.remarks
    return Table(name, first.rows + second.rows, columns, remarks, reading=first.reading)


def shown(value: object) -> str:
    if value is None:
        return "missing"
    return amount(value, 8) if isinstance(value, float) else str(value)


def unreadable_warning(table: str, column: str, tally: Tally) -> str:
    return (
        f"{table}: column {column} has {counted(tally.count, 'unreadable cell')}, such as {quoted(tally.example)} "
        f"({tally.where()}), counted as missing."
    )
