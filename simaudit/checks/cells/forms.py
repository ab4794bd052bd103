"""Numbers and dates that can be read, but are unlike the rest of their column."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from simaudit.cells.arrays import as_text, flags
from simaudit.cells.date_layouts import ISO_DATE
from simaudit.cells.spelling import NO_UNIT, Aspect
from simaudit.cells.times import spelled_time
from simaudit.checks.cells.wrong import PATTERN, WrongCells
from simaudit.table import Column

_USUAL = 0.8  # of the cells; with fewer in one form, the column has two, and neither is the wrong one


def _in_other_forms(column: Column, aspect: Aspect) -> tuple[str, np.ndarray]:
    """The column's usual form, and the rows that have another."""
    forms = column.spelling.forms().get(aspect) if column.spelling else None
    if column.spelling is None or forms is None or len(np.unique(forms.codes[forms.codes >= 0])) < 2:
        return "", np.zeros(0, int)
    of_rows = np.where(column.missing, -1, np.append(forms.codes, -1)[column.spelling.codes])
    counts = np.bincount(of_rows + 1, minlength=2)[1:]
    usual = int(counts.argmax())
    is_other = (of_rows >= 0) & (of_rows != usual) & (counts[usual] >= _USUAL * counts.sum())
    return forms.names[usual], np.flatnonzero(is_other)


def other_units(column: Column) -> Iterator[WrongCells]:
    """$5 among plain numbers, or a bare 5 among dollars. A zero needs no unit."""
    usual, rows = _in_other_forms(column, Aspect.UNIT)
    if len(rows := rows[column.cells[rows] != 0]):
        bare = pa.array(column.cells[rows], mask=np.full(len(rows), usual != NO_UNIT))
        fault = "with a unit that the others lack" if usual == NO_UNIT else f"not marked as {usual}"
        yield WrongCells(PATTERN, column.name, fault, rows, column.as_written(rows), as_text(bare))


def infinities(column: Column) -> Iterator[WrongCells]:
    """Every other check takes them for missing."""
    if column.verbatim is not None and column.is_verbatim is not None:
        rows = np.flatnonzero(column.is_verbatim & column.missing)
        rows = rows if column.is_unreadable is None else rows[~column.is_unreadable[rows]]
        values = as_text(column.verbatim.take(rows))
        if (is_infinite := flags(values.is_valid())).any():
            nothing = pa.nulls(len(rows), pa.large_string())
            yield WrongCells(PATTERN, column.name, "with an infinite value", rows, values, nothing).only(is_infinite)


def other_date_layouts(column: Column) -> Iterator[WrongCells]:
    usual, rows = _in_other_forms(column, Aspect.DATE_LAYOUT)
    if len(rows) and column.times is not None:
        is_iso, times = usual == f"as {ISO_DATE}", column.times
        # A time with a zone would lose it.
        seconds = np.where(times.local[rows] == times.universal[rows], times.local[rows], np.nan).tolist()
        suggested = [spelled_time(time) if is_iso and time == round(time, 0) else None for time in seconds]
        values, suggestions = column.as_written(rows), pa.array(suggested, pa.large_string())
        yield WrongCells(PATTERN, column.name, f"not written {usual}", rows, values, suggestions)
