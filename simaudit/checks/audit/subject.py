"""The table under audit, and the work on it that several checks and the report share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from simaudit.cells.hashing import fingerprints
from simaudit.cells.times import spelled_time
from simaudit.checks.cells.wrong import WrongCells
from simaudit.checks.duplicates.groups import Duplicates, find_groups
from simaudit.checks.outliers.choosing import scored_columns
from simaudit.checks.outliers.scoring import Outliers, find_outlying_rows
from simaudit.profiles import histograms
from simaudit.profiles.profile import Profile, count_categories
from simaudit.remarks import Remarks
from simaudit.results import Cell, ColumnSummary, Distribution
from simaudit.runtime import each
from simaudit.settings import Settings
from simaudit.stats.ranks import sorted_present
from simaudit.table import Column, Extent, Kind, Role, Table

LISTED = 20
NEARLY_UNIQUE = 0.9  # an id with fewer distinct values is meant to repeat, as a customer's is among orders


def is_private(column: Column) -> bool:
    return column.meaning.role in (Role.KEY, Role.FREE_TEXT, Role.NONE)


def _count_distinct(ordered: np.ndarray) -> int:
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(ordered))


def _summarise(column: Column) -> tuple[ColumnSummary, Distribution | None]:
    name, meaning = column.name, column.meaning
    ends: tuple[Cell, Cell] = None, None
    drawn = None
    distinct: int | None
    if column.kind is Kind.NUMBER:
        ordered = sorted_present(column.cells)
        exact = column.long_integers
        distinct = _count_distinct(ordered) if exact is None else pc.count_distinct(exact).as_py()
        ends = (float(ordered[0]), float(ordered[-1])) if len(ordered) else ends
        drawn = histograms.of_numbers(name, ordered)
    elif column.kind is Kind.OTHER:
        distinct = 0 if column.is_empty else None
    elif column.kind is Kind.TEXT:
        distinct = len(column.categories[1])
        drawn = None if meaning.role is Role.FREE_TEXT else histograms.of_categories(name, count_categories(column))
    elif (
        column.kind is Kind.TIME
        and (extent := Extent.of(column.seconds)).low <= extent.high
        and (np.isnan(column.seconds) == column.missing).all()
    ):
        distinct, ends = (
            _count_distinct(sorted_present(column.seconds)),
            (spelled_time(extent.low), spelled_time(extent.high)),
        )
    else:
        distinct = _count_distinct(np.sort(fingerprints(column.cells)[~column.missing]))
    missing = int(np.count_nonzero(column.missing))
    return ColumnSummary(name, meaning.kind, missing, distinct, *ends, meaning.type, meaning.role), drawn


@dataclass(eq=False)
class Subject:
    table: Table
    reference: Profile | None
    settings: Settings
    threshold: float
    seed: int

    @cached_property
    def columns(self) -> list[Column]:
        return [column for column in self.table.columns if column.kind is not Kind.EXCLUDED]

    @cached_property
    def described(self) -> list[tuple[ColumnSummary, Distribution | None]]:
        return each(_summarise, self.columns, self.table.rows * len(self.columns))

    @cached_property
    def summarised(self) -> list[tuple[Column, ColumnSummary]]:
        return [(column, summary) for column, (summary, _) in zip(self.columns, self.described, strict=True)]

    @cached_property
    def labels(self) -> Column | None:
        """What names a row to fix. An id with a few repeats still helps to find it."""
        ids = (
            column
            for column, summary in self.summarised
            if column.meaning.is_identifier and (summary.distinct or 0) >= NEARLY_UNIQUE * len(column)
        )
        return self.table.labels or next(ids, None)

    @cached_property
    def duplicates(self) -> Duplicates:
        return find_groups([self.table], self.threshold)

    @cached_property
    def outliers(self) -> Outliers | None:
        """None where there is no column to score."""
        columns = scored_columns(self.table, self.reference)
        return find_outlying_rows(self.table, columns, self.seed, most=LISTED) if columns.own else None

    @cached_property
    def _cell_search(self) -> tuple[list[WrongCells], Remarks]:
        from simaudit.checks.cells.search import find_wrong_cells  # the gates start without RapidFuzz

        return find_wrong_cells(self.columns, self.settings.is_on, self.seed) if self.table.rows else ([], Remarks())

    @property
    def wrong_cells(self) -> list[WrongCells]:
        return self._cell_search[0]

    def shown_suggestion(self, wrong: WrongCells, at: int) -> str | None:
        """For a report. An id or free text that is suggested is another row's, so only the issues hold it."""
        return None if is_private(self.table.by_name[wrong.column]) else wrong.suggestions[at].as_py()

    def searched(self) -> tuple[Duplicates | None, Outliers | None, Remarks]:
        """What the checks that ran have found, without starting a search for duplicates or outliers."""
        duplicates, outliers = vars(self).get("duplicates"), vars(self).get("outliers")
        return (
            duplicates,
            outliers,
            sum((found.remarks for found in (duplicates, outliers) if found), self._cell_search[1]),
        )
