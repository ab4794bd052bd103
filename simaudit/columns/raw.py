"""One batch of a column's cells, as the source gave them."""

from abc import ABC, abstractmethod
from collections import Counter

import numpy as np

from simaudit.cells.numbered_times import COMPACT_DATE, SERIAL, TIME_NUMBERINGS
from simaudit.cells.times import DAY
from simaudit.columns import names
from simaudit.columns.deciding import Decision, Hints
from simaudit.columns.evidence import Evidence
from simaudit.table import Column, Extent

_FIRST_LOOK = 16  # values, which spare most columns of fractions a whole pass


class RawCells(ABC):
    """Each subclass is the quickest way through one sort of cells. All give the same column for the same cells."""

    hints: Hints

    @abstractmethod
    def evidence(self) -> Evidence: ...

    @abstractmethod
    def column(self, decision: Decision) -> Column: ...


def are_whole(values: np.ndarray) -> bool:
    # Most columns of fractions show one at once.
    if len(values) and values.item(0) % 1 > 0:
        return False
    return not any((np.floor(part) < part).any() for part in (values[:_FIRST_LOOK], values))


def number_evidence(
    values: np.ndarray, extent: Extent, count: int, hints: Hints, repeats: np.ndarray | None = None
) -> Evidence:
    """`values` are finite or NaN, and each stands for one cell or for its number of `repeats`."""
    seen = Evidence(cells=count, numbers=count, low=extent.low, high=extent.high, are_whole=are_whole(values))
    compact = TIME_NUMBERINGS[COMPACT_DATE]
    if hints.wants_time or names.is_time_name(hints.name) or compact.low <= extent.low <= extent.high <= compact.high:
        within = {name: it for name, it in TIME_NUMBERINGS.items() if it.low <= extent.high and extent.low <= it.high}
        seen.time_numberings = +Counter({name: found.count(values, repeats) for name, found in within.items()})
        if seen.time_numberings[SERIAL]:
            seen.has_three_decimals = bool((np.abs(values * 100 - np.round(values * 100)) > 1e-6).any())
            # A fraction of a day with six decimals or more is within a tenth of a second.
            seen.are_whole_seconds = not (np.abs(values * DAY - np.round(values * DAY)) > 0.1).any()
    return seen
