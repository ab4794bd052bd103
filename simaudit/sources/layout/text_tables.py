"""Rows of text as Arrow tables that remember where each row lay and how many cells it had."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import flags
from simaudit.sources.layout.rows import Row, stripped

# These follow the cells, whose columns are named by position.
LINE, LENGTH = "line", "length"


def with_places(cells: pa.Table, first_line: int) -> pa.Table:
    """For full rows of one line each."""
    lines, lengths = np.arange(first_line, first_line + len(cells)), np.full(len(cells), cells.num_columns)
    return cells.append_column(LINE, pa.array(lines)).append_column(LENGTH, pa.array(lengths))


def as_table(rows: Sequence[tuple[int, list[str]]], width: int) -> pa.Table:
    """For rows of any length, each with its line. A blank line has length 0."""
    lengths, fitted = [], []
    for _, cells in rows:
        length = len(cells)
        if length > width and any(stripped(cells[width:])):
            cells = [*cells[: width - 1], " ".join(cells[width - 1 :])]  # an error, unless it proves a footer
        elif length != width:
            length = 0 if length == 1 and not cells[0].strip() else min(length, width)
            cells = (cells + [""] * (width - len(cells)))[:width]
        lengths.append(length if width > 1 else max(length, 1))  # in one column, a blank line is an empty cell
        fitted.append(cells)
    columns = zip(*fitted, strict=True) if rows else [()] * width
    table = pa.table([pa.array(cells, pa.string()) for cells in columns], names=[str(at) for at in range(width)])
    table = table.append_column(LINE, pa.array([line for line, _ in rows], pa.int64()))
    return table.append_column(LENGTH, pa.array(lengths, pa.int64()))


def rows_at(table: pa.Table, positions: Sequence[int], width: int) -> list[Row]:
    """Stripped cells, also of columns that were parsed."""
    if isinstance(positions, range) and positions.step == 1:
        columns = [table.column(at).slice(positions.start, len(positions)).to_pylist() for at in range(width)]
    else:
        columns = [[column[at].as_py() for at in positions] for column in table.columns[:width]]
    return [
        ["" if cell is None or cell != cell else str(cell).strip() for cell in row]
        for row in zip(*columns, strict=True)
    ]


def last_filled(table: pa.Table, width: int, count: int) -> list[int]:
    """The positions of the last rows that hold anything. Spreadsheets can leave a million empty ones below them."""
    window = 2 * count
    while True:
        start = max(0, table.num_rows - window)
        is_filled = np.zeros(table.num_rows - start, bool)
        for at in range(width):
            is_filled |= flags(pc.not_equal(pc.utf8_trim_whitespace(table.column(at).slice(start)), pa.scalar("")))
            if is_filled.all():
                break
        if start == 0 or is_filled.sum() >= count:
            return (start + np.flatnonzero(is_filled)[-count:]).tolist()
        window *= 16
