"""The part of a table that similarity is computed on: its used columns, with missing values dealt with."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from simaudit.cells.arrays import floats
from simaudit.errors import SimauditError
from simaudit.remarks import Remarks, note
from simaudit.runtime import each
from simaudit.similarity.scaling import SCALERS
from simaudit.table import Column, Extent, Kind, Table, Tally
from simaudit.wording import counted, listing

MISSING_POLICIES = ("median", "drop", "error")


@dataclass(eq=False)
class Numeric:
    names: list[str]
    columns: list[np.ndarray]  # unscaled and complete; text as whole-number codes
    extents: list[Extent]
    positions: np.ndarray | None = None  # of these rows in the table, where some were left out
    text: frozenset[str] = frozenset()
    long_integers: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)  # offsets and ranks
    has_all_rows: bool = True  # false for a sample, or one batch of many
    _scaled: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.columns[0])

    def row_numbers(self, rows: np.ndarray) -> np.ndarray:
        return (rows if self.positions is None else self.positions[rows]) + 1

    @property
    def originals(self) -> list[np.ndarray]:
        """Columns whose values are equal exactly where the file's are."""
        exact = self.long_integers
        return [
            exact[name][1] if name in exact else cells for name, cells in zip(self.names, self.columns, strict=True)
        ]

    def scaled(self, scale: str) -> np.ndarray:
        """One array row per column. Text codes stay as they are."""
        if scale not in self._scaled:
            values = np.empty((len(self.names), len(self)))

            def fill(at: int) -> None:
                name, cells, extent = self.names[at], self.columns[at], self.extents[at]
                if name in self.long_integers and scale != "none":
                    cells = self.long_integers[name][0]
                    extent = Extent.of(cells)
                SCALERS["none" if name in self.text else scale](cells, extent.low, extent.high, values[at])

            each(fill, range(len(self.names)), values.size)
            self._scaled[scale] = values
        return self._scaled[scale]


def used_columns(table: Table, text: bool, takes_text: bool = True) -> list[Column]:
    used = table.of_kind(Kind.NUMBER, Kind.TEXT) if text else table.of_kind(Kind.NUMBER)
    if not used:
        kinds = listing(f"{name} ({reason})" for name, reason in skipped_columns(table.columns, []).items())
        remedy = (
            "Pass --text to compare text with cot1 and cot2"
            if takes_text and table.of_kind(Kind.TEXT)
            else "Name one with --columns"
        )
        raise SimauditError(f"{table.name} has no usable column: {kinds or 'it has none at all'}. {remedy}.")
    return used


def skipped_columns(columns: Sequence[Column], used: Sequence[Column]) -> dict[str, str]:
    names = {column.name for column in used}
    return {column.name: column.meaning.reason or column.kind for column in columns if column.name not in names}


def _is_complete(column: Column) -> bool:
    return column.extent.is_complete if column.kind is Kind.NUMBER else column.cells.null_count == 0


@dataclass
class MissingValues:
    """Applies the `--missing` policy, batch by batch, and keeps count."""

    policy: str
    left_out: Tally = field(default_factory=Tally)
    filled: dict[str, int] = field(default_factory=dict)

    def kept_rows(self, name: str, columns: list[Column], rows_before: int = 0) -> np.ndarray | None:
        """The rows to use, or None for all of them."""
        gappy = [column for column in columns if not _is_complete(column)]
        if gappy and self.policy == "error":
            column = gappy[0]
            raise SimauditError(
                f"{name}: column {column.name} has no value in row {rows_before + np.argmax(column.missing) + 1}. "
                "Pass --missing median to fill such cells, or --missing drop to leave their rows out."
            )
        gone = np.zeros(0, bool)
        if gappy and (self.policy == "drop" or len(gappy) == len(columns)):
            gone = gappy[0].missing.copy()
            for column in gappy[1:]:
                (np.logical_or if self.policy == "drop" else np.logical_and)(gone, column.missing, out=gone)
            self.left_out.add(np.flatnonzero(gone) + rows_before + 1)
        for column in gappy:
            if self.policy == "median" and column.kind is Kind.NUMBER:
                count = np.count_nonzero(column.missing) - np.count_nonzero(gone)
                self.filled[column.name] = self.filled.get(column.name, 0) + int(count)
        return np.flatnonzero(~gone) if gone.any() else None

    def remarks(self) -> Remarks:
        remarks = Remarks()
        if self.left_out.count:
            cause = "missing values" if self.policy == "drop" else "no value in any used column"
            remarks += note(f"Left out {counted(self.left_out.count, 'row')} with {cause} ({self.left_out.where()}).")
        if total := sum(self.filled.values()):
            where = listing(f"{name} ({count:,})" for name, count in self.filled.items() if count)
            remarks += note(f"Filled {counted(total, 'missing value')} with the column's median: {where}.")
        return remarks


def numeric_of(columns: list[Column], positions: np.ndarray | None, medians: dict[str, float] | None = None) -> Numeric:
    def complete(column: Column) -> tuple[np.ndarray, Extent]:
        if column.kind is Kind.TEXT:
            return column.categories[0] + 1.0, Extent(0, 1, True)
        if column.extent.is_complete:
            return column.cells, column.extent
        present = column.cells[~column.missing]
        middle = medians[column.name] if medians else np.median(present) if len(present) else 0.0
        extent = column.extent if len(present) else Extent(middle, middle, True)
        return np.where(column.missing, middle, column.cells), extent

    kept = columns if positions is None else [column.take(positions) for column in columns]
    parts = each(complete, kept, 0 if all(map(_is_complete, kept)) else len(kept) * len(kept[0]))
    return Numeric(
        [column.name for column in kept],
        [cells for cells, _ in parts],
        [extent for _, extent in parts],
        positions,
        frozenset(column.name for column in kept if column.kind is Kind.TEXT),
        {column.name: _exact_forms(column) for column in kept if column.long_integers is not None},
    )


def _exact_forms(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Integers past 2^53 as offsets from their smallest, and as ranks, both of which float64 holds better."""
    integers = column.long_integers
    assert integers is not None
    present = np.asarray(integers.drop_null())
    offsets, ranks = np.zeros(len(column)), np.zeros(len(column))
    if len(present):
        valid = ~np.isnan(floats(integers))
        offsets[valid] = (present - present.min()).view(f"u{present.itemsize}")
        ranks[valid] = np.unique(present, return_inverse=True)[1]
        offsets[~valid], ranks[~valid] = np.median(offsets[valid]), np.median(ranks[valid])
    return offsets, ranks
