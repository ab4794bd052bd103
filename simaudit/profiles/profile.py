"""A Profile: all that the gates know of a table. A baseline is one saved, and a history keeps its outline."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from simaudit.cells.arrays import count_codes
from simaudit.cells.spelling import FormCounts
from simaudit.remarks import Remarks
from simaudit.stats.ranks import quantiles, sorted_present
from simaudit.table import Column, Kind, Meaning, Role, Table

MOST_PLAIN_CATEGORIES = 50  # a longer list is more likely one of people or products than of fixed choices
DECILES = [step / 10 for step in range(1, 10)]


@dataclass
class ColumnProfile:
    name: str
    meaning: Meaning
    present: int = 0
    unreadable: int = 0
    low: float | None = None  # for a time column, in seconds since 1970
    high: float | None = None
    negatives: int | None = None
    commonest: float | None = None  # the share of the present cells that hold the commonest value
    repeats: int | None = None  # for an id: how many rows repeat an earlier one's
    counts: dict[str, int] | None = None  # of each category, unless there are too many
    rare: list[int] = field(default_factory=list)  # stored: how many unnamed categories have 1, 2, 3 and 4 rows
    is_masked: bool = False  # stored: its categories are digests
    forms: FormCounts = field(default_factory=dict)
    deciles: list[float] = field(default_factory=list)  # stored in place of a sample
    calendar_parts: list[str] = field(default_factory=list)  # such as "month", if it holds that of the rows' times
    rises: bool = False  # from row to row or with time, as an invoice number does
    hours: list[int] = field(default_factory=list)  # for a time column: the sampled rows in each hour of the day
    zone_offset: float = 0.0  # for a time column: the usual seconds east of Greenwich

    @property
    def kind(self) -> Kind:
        return self.meaning.kind

    @property
    def is_free_text(self) -> bool:
        return self.meaning.role is Role.FREE_TEXT

    @property
    def is_category(self) -> bool:
        return self.meaning.role is Role.CATEGORY

    @property
    def has_few_values(self) -> bool:
        """Then its categories are a list of choices, and not names or addresses."""
        return (
            self.counts is not None
            and not self.is_masked
            and len(self.counts) + sum(self.rare) <= MOST_PLAIN_CATEGORIES
        )

    @property
    def pooled_rows(self) -> int:
        return sum(size * labels for size, labels in enumerate(self.rare, 1))


@dataclass
class RowRepeats:
    copies: dict[int, float] = field(default_factory=dict)  # how many different rows occur once, twice…
    hashed: tuple[str, ...] = ()  # the columns that were looked at: all but ids and times
    # Stored, because coarsened rows match more often than the real ones.
    chance_of_match: float | None = None
    share_if_independent: float | None = None


@dataclass(eq=False)
class Profile:
    name: str
    rows: int
    columns: dict[str, ColumnProfile]
    sample: Table  # numbers and categories, and times as numbers of seconds
    repeats: RowRepeats = field(default_factory=RowRepeats)
    digest: int = 0  # of all the cells, whatever the order of rows and columns
    gaps: Mapping[str, np.ndarray] = field(default_factory=dict)  # which sampled rows lack an id or free text
    key: tuple[str, ...] = ()  # chosen with --id
    key_repeats: int | None = None  # of a key of several columns
    local_times: Mapping[str, np.ndarray] = field(default_factory=dict)  # the sampled times on their written clocks
    remarks: Remarks = field(default_factory=Remarks)
    reading: Mapping[str, str] = field(default_factory=dict)
    location: str = ""
    _ordered: dict[str, np.ndarray] = field(default_factory=dict, init=False)

    def meanings(self) -> dict[str, Meaning]:
        return {name: column.meaning for name, column in self.columns.items()}

    def values(self, name: str) -> np.ndarray:
        return self.sample.by_name[name].cells

    def ordered(self, name: str) -> np.ndarray:
        """The sampled numbers or seconds, sorted, without the missing ones."""
        if name not in self._ordered:
            column = self.sample.by_name.get(name)
            is_measured = column is not None and column.kind is Kind.NUMBER
            self._ordered[name] = sorted_present(self.values(name)) if is_measured else np.zeros(0)
        return self._ordered[name]

    def deciles(self, name: str) -> list[float]:
        ordered = self.ordered(name)
        return quantiles(ordered, DECILES).tolist() if len(ordered) else self.columns[name].deciles

    def missing(self, name: str) -> np.ndarray | None:
        """Which sampled rows lack a value, where the sample shows it."""
        column = self.sample.by_name.get(name)
        return self.gaps.get(name) if column is None or self.columns[name].rare else column.missing

    def counts(self, name: str) -> dict[str, int]:
        exact = self.columns[name].counts
        if exact is None and name in self.sample.by_name:
            return count_categories(self.sample.by_name[name])
        return exact or {}

    @cached_property
    def repeated_share(self) -> float:
        copies = self.repeats.copies
        return 0.0 if set(copies) <= {1} else max(0.0, 1 - sum(copies.values()) / self.rows)

    def set_aside(self) -> dict[str, str]:
        """The columns whose values are not compared, with the reasons."""
        return {
            name: "free text" if column.is_free_text else column.meaning.reason
            for name, column in self.columns.items()
            if column.kind is not Kind.NUMBER and not column.is_category
        }


def count_categories(column: Column) -> dict[str, int]:
    codes, labels = column.categories
    return dict(zip(labels.to_pylist(), count_codes(codes, len(labels)).tolist(), strict=True))
