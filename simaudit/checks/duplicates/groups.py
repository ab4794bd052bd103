"""Groups of rows that repeat or nearly repeat, within one table or from one table into another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simaudit.checks.duplicates.exact import first_copies
from simaudit.checks.duplicates.near import Nearness
from simaudit.errors import require
from simaudit.remarks import Remarks
from simaudit.results import Cell, DuplicateGroup
from simaudit.similarity.engine.near_pairs import MOST_PAIRS, TooDense
from simaudit.table import Kind, Table

GROUPS_DETAILED = 100  # the details are read cell by cell, and no report shows more
ROWS_DETAILED = 10
_COLUMNS_DETAILED = 20


@dataclass
class Duplicates:
    tables: Sequence[Table]
    leader: np.ndarray  # for each row of the tables end to end, the first row of its group
    is_exact_repeat: np.ndarray
    similarity: np.ndarray  # of each row with its leader; NaN where the match is fuzzy
    first_copy: np.ndarray
    too_dense: str
    remarks: Remarks
    probability: np.ndarray | None = None  # after a fuzzy search: that each row is the same thing as its leader
    ignored: Sequence[str] = ()  # the columns that a fuzzy search set aside

    @property
    def members(self) -> np.ndarray:
        return np.flatnonzero(self.leader != np.arange(len(self.leader)))

    @property
    def exact_repeats(self) -> int:
        return int(np.count_nonzero(self.is_exact_repeat))

    @property
    def near_repeats(self) -> int:
        return len(self.members) - self.exact_repeats

    def groups(self, most: int | None = None) -> tuple[DuplicateGroup, ...]:
        """In order of their first rows."""
        members = self.members
        members = members[np.argsort(self.leader[members], kind="stable")]
        if not len(members):
            return ()
        starts = np.flatnonzero(np.diff(self.leader[members], prepend=-1))
        leaders = self.leader[members[starts]].tolist()
        lowest, weakest = (_lowest(values, members, starts) for values in (self.similarity, self.probability))
        is_exact = np.logical_and.reduceat(self.first_copy[members] == self.leader[members], starts).tolist()
        table, is_leak = self.tables[-1], len(self.tables) > 1
        offset = len(self.leader) - table.rows
        numbers, bounds = (members - offset + 1).tolist(), [*starts.tolist(), len(members)]
        groups = []
        for at, leader in enumerate(leaders[:most]):
            rows = (*([] if is_leak else [leader + 1]), *numbers[bounds[at] : bounds[at + 1]])
            labels = differences = None
            if at < GROUPS_DETAILED:
                places = [(self.tables[0], leader)] * is_leak + [(table, row - 1) for row in rows[:ROWS_DETAILED]]
                labels = None if table.labels is None else tuple(table.label(row - 1) for row in rows[:ROWS_DETAILED])
                differences = {} if is_exact[at] else _differences(places, self.ignored)
            origins = tuple(filter(None, map(table.origins.of, rows))) if table.origins.files else None
            source_row = leader + 1 if is_leak else None
            source_origin = self.tables[0].origins.of(leader + 1) if is_leak else None
            groups.append(
                DuplicateGroup(
                    rows, lowest[at], is_exact[at], labels, differences, source_row, origins, source_origin, weakest[at]
                )
            )
        return tuple(groups)


def _lowest(values: np.ndarray | None, members: np.ndarray, starts: np.ndarray) -> list[float | None]:
    """For each group. None if a member has no value."""
    if values is None:
        return [None] * len(starts)
    return [None if math.isnan(low) else low for low in np.minimum.reduceat(values[members], starts).tolist()]


def _differences(places: list[tuple[Table, int]], ignored: Sequence[str]) -> dict[str, tuple[Cell, ...]]:
    found: dict[str, tuple[Cell, ...]] = {}
    for at, column in enumerate(places[0][0].columns):
        if column.kind is not Kind.EXCLUDED and column.name not in ignored and len(found) < _COLUMNS_DETAILED:
            cells = tuple(table.columns[at].as_given(row) for table, row in places)
            if len(set(cells)) > 1:
                found[column.name] = cells
    return found


def check_threshold(threshold: float) -> None:
    require(0 < threshold <= 1, "--threshold must be above 0 and at most 1.")


def require_comparable(tables: Sequence[Table], threshold: float) -> None:
    check_threshold(threshold)
    require(
        any(column.kind is not Kind.EXCLUDED for column in tables[0].columns),
        "Every column is left out, so there is nothing to compare. Review --exclude and --columns.",
    )


def find_groups(tables: Sequence[Table], threshold: float) -> Duplicates:
    require_comparable(tables, threshold)
    first = first_copies(tables)
    everyone = np.arange(len(first))
    split = None if len(tables) == 1 else tables[0].rows
    nearness, too_dense = Nearness(tables, threshold), ""
    try:
        pairs = nearness.pairs(np.flatnonzero(first == everyone), split)
    except TooDense:
        pairs = np.zeros((0, 2), int)
        too_dense = f"the table is too dense (over {MOST_PAIRS:,} near pairs, or too many to search); raise --threshold"
    leader = everyone.copy()
    if split is None:
        joined: dict[int, int] = {}
        for earlier, later in pairs.tolist():
            if later not in joined and earlier not in joined:
                joined[later] = earlier
        leader[list(joined)] = list(joined.values())
        leader, is_exact = leader[first], first != everyone
    else:
        leaked, earliest = np.unique(pairs[:, 1], return_index=True)
        leader[leaked] = pairs[earliest, 0]
        leader = np.where((everyone >= split) & (leader[first] < split), leader[first], everyone)
        is_exact = (everyone >= split) & (first < split)
    similarity, members = np.ones(len(first)), np.flatnonzero(leader != first)
    similarity[members] = nearness.similarity(members, leader[members])
    return Duplicates(tables, leader, is_exact, similarity, first, too_dense, nearness.remarks)
