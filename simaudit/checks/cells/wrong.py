"""What a cell check finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simaudit.cells.arrays import Cells, encoded, flags
from simaudit.checks.issues import Issues

CELL_CHECKS = SPELLING, PATTERN, DEPENDENCY, PLACEHOLDER = "spelling", "pattern", "dependency", "placeholder"


@dataclass(frozen=True, eq=False)
class WrongCells:
    """Cells of one column with one fault. The arrays have an item for each of `rows`."""

    check: str
    column: str
    fault: str  # it completes "12 cells …"
    rows: np.ndarray  # from 0, rising
    values: Cells
    suggestions: Cells
    remark: str = ""  # a sentence more

    @cached_property
    def typical(self) -> int:
        """The position of the cell to show: the first with the commonest value, among those that have a suggestion."""
        codes = encoded(self.values)[0] + 1
        return int(np.argmax(np.bincount(codes)[codes] + len(codes) * flags(self.suggestions.is_valid())))

    def issues(self) -> Issues:
        return Issues(self.check, self.column, self.rows, self.values, self.suggestions)

    def only(self, is_kept: np.ndarray) -> "WrongCells":
        values, suggestions = self.values.filter(is_kept), self.suggestions.filter(is_kept)
        return replace(self, rows=self.rows[is_kept], values=values, suggestions=suggestions)


def are_unlisted(rows: np.ndarray, listed: Sequence[WrongCells]) -> np.ndarray:
    return ~np.isin(rows, np.concatenate([rows[:0], *(wrong.rows for wrong in listed)]))
