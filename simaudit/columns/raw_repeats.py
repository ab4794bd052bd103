"""Numbers or times written as text that repeats, as most real columns do. Each distinct cell is parsed once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells, Encoded
from simaudit.columns.deciding import Decision, Hints
from simaudit.columns.evidence import Evidence
from simaudit.columns.raw import RawCells
from simaudit.columns.raw_numbers import RawNumbers
from simaudit.columns.raw_times import RawTimes
from simaudit.table import Column, Kind

_FEWEST_ROWS = 8_000  # a shorter column is parsed in less time than it takes to look for repeats
_PROBED_ROWS = 8_000  # enough for the minutes of a day to come round again


def is_repetitive(cells: Cells) -> bool:
    """Whether text seems to repeat enough to pay for finding its distinct cells."""
    if len(cells) < _FEWEST_ROWS:
        return False
    first = cells[: min(_PROBED_ROWS, len(cells) // 8)]
    return 2 * len(pc.unique(first)) < len(first)


class RawRepeats(RawCells):
    def __init__(self, distinct: RawNumbers | RawTimes, codes: np.ndarray, repeats: np.ndarray) -> None:
        self.distinct, self.codes, self.repeats, self.hints = distinct, codes, repeats, distinct.hints

    @classmethod
    def of_text(cls, text: Encoded, hints: Hints) -> "RawRepeats | None":
        """None unless the cells are plain numbers or ISO times. The codes need not stand for different cells."""
        codes, cells = text[0].astype(np.intp), text[1]
        if codes.min() < 0:
            codes[codes < 0], cells = len(cells), pa.concat_arrays([cells, pa.nulls(1, cells.type)])
        repeats = np.bincount(codes, minlength=len(cells))
        if not (is_used := repeats > 0).all():
            codes, cells, repeats = (np.cumsum(is_used) - 1).take(codes), cells.filter(is_used), repeats[is_used]
        distinct = RawNumbers.of_text(cells, hints) or RawTimes.of_text(cells, hints)
        return cls(distinct, codes, repeats) if distinct else None

    def evidence(self) -> Evidence:
        return self.distinct.evidence(self.repeats)

    def column(self, decision: Decision) -> Column:
        distinct = self.distinct.column(decision)
        column = distinct.take(self.codes)
        if column.kind is Kind.NUMBER:
            column.extent = distinct.extent
        return column
