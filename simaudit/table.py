"""The data model: a table of columns, each with its values, its spelling and its unreadable cells."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells, as_text, encoded, flags, stack_arrays, taken
from simaudit.cells.numbers import EXACT_INTEGERS, spelled_numbers
from simaudit.cells.spelling import Spelling
from simaudit.remarks import Remarks
from simaudit.results import Origin
from simaudit.wording import amount, listing


class Kind(StrEnum):
    """How the checks treat a column. It follows from the column's type and role."""

    NUMBER = "number"
    TEXT = "text"
    ID = "id"
    TIME = "time"
    OTHER = "other"
    EXCLUDED = "excluded"


class CellType(StrEnum):
    NUMBER = "number"
    TEXT = "text"
    TIME = "time"
    OTHER = "other"


class Role(StrEnum):
    MEASURE = "measure"
    CATEGORY = "category"
    KEY = "key"
    FREE_TEXT = "free text"
    NONE = "none"


@dataclass(frozen=True)
class Meaning:
    type: CellType
    role: Role
    reason: str = ""  # why similarity sets such a column aside
    day_first: bool | None = None  # for dates such as 03/04/2025, where it is known
    is_excluded: bool = False

    @cached_property
    def kind(self) -> Kind:
        if self.is_excluded:
            return Kind.EXCLUDED
        if self.role is Role.MEASURE:
            return Kind.TIME if self.type is CellType.TIME else Kind.NUMBER
        return {Role.KEY: Kind.ID, Role.NONE: Kind.OTHER}.get(self.role, Kind.TEXT)

    @property
    def is_identifier(self) -> bool:
        """An id that only names something, as a code such as a phone number does not."""
        return self.kind is Kind.ID and self.reason != CODE

    @classmethod
    def excluded(cls, reason: str) -> Self:
        return cls(CellType.OTHER, Role.NONE, reason, is_excluded=True)


MEASURE = Meaning(CellType.NUMBER, Role.MEASURE)
CATEGORY = Meaning(CellType.TEXT, Role.CATEGORY)
MOMENT = Meaning(CellType.TIME, Role.MEASURE, "time")
EMPTY = Meaning(CellType.OTHER, Role.NONE, "empty")
# The reasons of keys. A code, such as a phone number, describes its row; the other two only name it.
NAMED_ID, COUNTER, CODE = "id", "id (counts up by one)", "id (a code)"
_ROWS_REMEMBERED = 5


@dataclass
class RowOrigins:
    """Which file each row came from. It is empty unless the table lies in many. Rows are numbered from 1."""

    files: list[str] = field(default_factory=list)
    rows_before: list[int] = field(default_factory=list)

    def add(self, file: str, rows_before: int) -> None:
        self.files.append(file)
        self.rows_before.append(rows_before)

    def of(self, row: int) -> Origin | None:
        at = bisect_left(self.rows_before, row) - 1
        return Origin(self.files[at], int(row) - self.rows_before[at]) if self.files else None

    def spelled(self, row: int) -> str:
        return f"{row} [{origin}]" if (origin := self.of(row)) else str(row)


@dataclass
class Tally:
    """Counts the rows that share a fault, and remembers the first few."""

    count: int = 0
    rows: list[int] = field(default_factory=list)
    example: str = ""

    def add(self, rows: Sequence[int] | np.ndarray, example: str = "") -> None:
        self.count += len(rows)
        self.rows += [int(row) for row in rows[: _ROWS_REMEMBERED - len(self.rows)]]
        self.example = self.example or example

    def where(self, origins: RowOrigins | None = None) -> str:
        rows = map((origins or RowOrigins()).spelled, self.rows)
        return f"{'row' if self.count == 1 else 'rows'} {listing(rows, total=self.count)}"


class Extent(NamedTuple):
    low: float  # above `high` when there are no values
    high: float
    is_complete: bool

    @classmethod
    def of(cls, values: np.ndarray) -> "Extent":
        low = values.min(initial=np.inf)
        if not math.isnan(low):
            return cls(float(low), float(values.max(initial=-np.inf)), True)
        return cls(float(np.fmin.reduce(values, initial=np.inf)), float(np.fmax.reduce(values, initial=-np.inf)), False)


class Times(NamedTuple):
    """Seconds since 1970. NaN for a missing time, a time of day alone, or a date whose day and month are in doubt."""

    universal: np.ndarray
    local: np.ndarray  # on the clock of the zone that each time is written in


@dataclass(eq=False)
class Column:
    """A number column's cells are float64 with NaN for missing; the others' are an Arrow array with nulls."""

    name: str
    meaning: Meaning
    cells: Any
    spelling: Spelling | None = None  # None where the source is typed
    verbatim: Cells | None = None  # the cells as given, where reading may have made different ones equal
    is_verbatim: np.ndarray | None = None  # of a number column: the rows that only `verbatim` tells apart
    is_unreadable: np.ndarray | None = None  # such cells count as missing
    times: Times | None = None

    @classmethod
    def blank(cls, name: str, rows: int, meaning: Meaning = EMPTY) -> "Column":
        return cls(name, meaning, pa.nulls(rows))

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def kind(self) -> Kind:
        return self.meaning.kind

    @property
    def is_empty(self) -> bool:
        return self.meaning == EMPTY

    @cached_property
    def missing(self) -> np.ndarray:
        return np.isnan(self.cells) if self.kind is Kind.NUMBER else flags(self.cells.is_null())

    @cached_property
    def extent(self) -> Extent:
        return Extent.of(self.cells)

    @cached_property
    def categories(self) -> tuple[np.ndarray, Cells]:
        """Each row's code (-1 for missing) and the text of each code."""
        return encoded(self.cells)

    @property
    def seconds(self) -> np.ndarray:
        return np.full(len(self), np.nan) if self.times is None else self.times.universal

    @property
    def long_integers(self) -> Cells | None:
        """The cells as integers, where float64 cannot tell them all apart."""
        return self.verbatim if self.verbatim is not None and pa.types.is_integer(self.verbatim.type) else None

    def tally_unreadable(self, tally: Tally, rows_before: int = 0) -> Tally:
        if self.is_unreadable is not None and len(rows := np.flatnonzero(self.is_unreadable)):
            tally.add(rows + rows_before + 1, str(self.as_given(int(rows[0]))))
        return tally

    def take(self, rows: np.ndarray) -> "Column":
        times = None
        if self.times is not None:
            universal, local = self.times
            times = Times(seconds := universal.take(rows), seconds if local is universal else local.take(rows))
        parts = self.cells, self.spelling, self.verbatim, self.is_verbatim, self.is_unreadable
        kept: list[Any] = [None if part is None else taken(part, rows) for part in parts]
        return Column(self.name, self.meaning, *kept, times=times)  # type: ignore[misc]

    def as_written(self, rows: np.ndarray) -> Cells:
        """The text of these readable cells. A number keeps its unit and separators, and yes stays yes."""
        if self.spelling is not None and self.spelling.written is not None:
            return as_text(self.spelling.written.take(self.spelling.codes[rows]))
        cells = self.cells if self.long_integers is None else self.long_integers
        return spelled_numbers(cells[rows]) if isinstance(cells, np.ndarray) else as_text(taken(cells, rows))

    def as_given(self, row: int) -> float | int | str | None:
        """Like `value`, but with a text's outer spaces, or the word that could not be read as a number."""
        if self.verbatim is not None and (self.is_verbatim is None or self.is_verbatim[row]):
            return Column(self.name, CATEGORY, self.verbatim[row : row + 1]).value(0)
        return self.value(row)

    def value(self, row: int) -> float | int | str | None:
        """One cell, fit for JSON."""
        if self.long_integers is not None:
            return self.long_integers[row].as_py()
        if self.missing[row]:
            return None
        if self.kind is Kind.NUMBER:
            cell = self.cells[row].item()
        elif self.kind is Kind.OTHER or pa.types.is_temporal(self.cells.type):
            cell = as_text(self.cells[row : row + 1])[0].as_py()
        else:
            cell = self.cells[row].as_py()
        if isinstance(cell, float) and np.isfinite(cell):
            return int(cell) if cell.is_integer() and abs(cell) < EXACT_INTEGERS else cell
        return cell if isinstance(cell, int | str) else str(cell)


def stack_columns(parts: Sequence[Column]) -> Column:
    """The values of one column of several tables, end to end. An empty part takes the kind of the others."""
    name, meaning = parts[0].name, next((part for part in parts if not part.is_empty), parts[0]).meaning
    if meaning.kind is not Kind.NUMBER:
        seconds = np.concatenate([part.seconds for part in parts]) if meaning.kind is Kind.TIME else None
        times = None if seconds is None else Times(seconds, seconds)
        return Column(name, meaning, stack_arrays([part.cells for part in parts]), times=times)
    cells = np.concatenate([part.cells if part.kind is Kind.NUMBER else np.full(len(part), np.nan) for part in parts])
    integers = [part.long_integers for part in parts if part.long_integers is not None]
    are_all_long = len(integers) == len(parts) and len({part.type for part in integers}) == 1
    return Column(name, meaning, cells, verbatim=stack_arrays(integers) if are_all_long else None)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    rows: int
    columns: Sequence[Column]
    key: Sequence[Column] = ()  # chosen with --id
    reading: Mapping[str, str] = field(default_factory=dict)  # what was settled about the file's format
    remarks: Remarks = field(default_factory=Remarks)
    location: str = ""  # the absolute path, for a file
    origins: RowOrigins = field(default_factory=RowOrigins)  # by the numbers that rows have in the whole table

    def of_kind(self, *kinds: Kind) -> list[Column]:
        return [column for column in self.columns if column.kind in kinds]

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def labels(self) -> Column | None:
        """What names the rows: the chosen key, or else the first id with no repeats."""
        if len(self.key) > 1:
            parts = [as_text(column.cells) for column in self.key]
            comma = pa.scalar(",", pa.large_string())
            joined = pc.binary_join_element_wise(*parts, comma, null_handling="replace")
            return Column(",".join(column.name for column in self.key), self.key[0].meaning, joined)
        ids = (column for column in self.columns if column.meaning.is_identifier)
        unique = (column for column in ids if pc.count_distinct(column.cells).as_py() == self.rows)
        return self.key[0] if self.key else next(unique, None)

    def label(self, row: int) -> str | None:
        value = None if self.labels is None else self.labels.value(row)
        return None if value is None else str(value)

    def take(self, rows: np.ndarray) -> "Table":
        columns, key = ([column.take(rows) for column in part] for part in (self.columns, self.key))
        return replace(self, rows=len(rows), columns=columns, key=key, origins=RowOrigins())


def stack_tables(tables: Sequence[Table]) -> Table:
    """One table, or two with the same columns end to end."""
    if len(tables) == 1:
        return tables[0]
    first, second = tables
    columns = [stack_columns(pair) for pair in zip(first.columns, second.columns, strict=True)]
    name, remarks = f"{first.name} and {second.name}", first.remarks + second.remarks
    return Table(name, first.rows + second.rows, columns, reading=first.reading, remarks=remarks)


def shown(value: object) -> str:
    if value is None:
        return "missing"
    return amount(value, 8) if isinstance(value, float) else str(value)
