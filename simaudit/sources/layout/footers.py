"""Finds the notes below a table by their structure. What they say is no proof."""

from itertools import dropwhile

import numpy as np
import pyarrow as pa

from simaudit.sources.layout.header import Layout
from simaudit.sources.layout.rows import Row, filled, is_word, is_wordy, shape
from simaudit.sources.layout.text_tables import LENGTH, LINE, last_filled, rows_at

LONGEST_FOOTER = 100  # rows; a stream holds back twice as many


def find_footer(table: pa.Table, layout: Layout, cut_line: int | None) -> list[int]:
    """The positions of the footer's rows, in a table that ends where the file does."""
    positions = last_filled(table, layout.width, LONGEST_FOOTER)
    lengths = np.asarray(table[LENGTH])[positions].tolist()
    follows_blank = np.diff(positions, prepend=positions[:1]) > 1
    if follows_blank.sum() > max(3, len(positions) / 2):  # double spacing sets nothing apart
        follows_blank[:] = False
    # A line with no separator proves nothing if the table's own rows can be like that.
    own_lengths = list(dropwhile(lambda length: length == 1, reversed(lengths)))
    has_separators = bool(own_lengths) and 1 not in own_lengths
    start = len(positions)
    for at in range(len(positions) - 1, 0, -1):
        row, above = rows_at(table, [positions[at], positions[at - 1]], layout.width)
        if fits_columns(row, lengths[at], layout):
            break
        is_cut_row = (
            table[LINE][positions[at]].as_py() == cut_line and lengths[at - 1] > 1 and _could_start(row[0], above[0])
        )
        is_bare = lengths[at] == 1 and has_separators and not is_cut_row
        if follows_blank[at] or (is_bare and start == at + 1):
            start = at
    return positions[start:]


def fits_columns(row: Row, length: int, layout: Layout) -> bool:
    """`length` is the number of cells that were written."""
    first = next(filter(None, row), "")
    if length == 1 < layout.width:
        return 0 in layout.typed and shape(first) != "word" and " " not in first
    if length != layout.width or filled(row) == 1 < layout.width:
        return shape(first) != "word"
    return not is_wordy(row, layout.typed) and not (0 in layout.typed and is_word(row[0]))


def _could_start(cell: str, above: str) -> bool:
    """Whether a last line with no line end may be a row like the one above, cut off in its first cell."""
    return (
        cell.isprintable()
        and len(cell.split()) <= len(above.split())
        and (shape(above) != "value" or cell[0].isdigit())
    )
