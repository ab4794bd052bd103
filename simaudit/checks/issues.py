"""Rows to fix. Any check that can point at cells hands in `Issues`, and they all make one table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells, as_text, blanked, encoded, whole
from simaudit.table import Column, RowOrigins

_SCHEMA = pa.schema(
    [("row", pa.int64())]
    + [(name, pa.large_string()) for name in ("label", "column", "value", "check", "suggestion", "rule")]
)
_NEAR = 0.75  # difflib's ratio for one wrong or swapped letter in four
# Each pair takes difflib some microseconds. A part with more is a wrong column, and no list of typos.
_MOST_PAIRS_COMPARED = 50_000


@dataclass(frozen=True)
class Issues:
    """What one check found in one column. The arrays have an item for each of `rows`."""

    check: str
    column: str
    rows: np.ndarray  # from 0
    values: Cells
    suggestions: Cells | None = None
    labels: Cells | None = None
    rule: str | None = None


def joined_cells(columns: Sequence[Cells]) -> Cells:
    """The cells of several columns as one, as the label of a row with a longer key is written."""
    texts = [whole(as_text(cells)) for cells in columns]
    if len(texts) == 1:
        return texts[0]
    return pc.binary_join_element_wise(*texts, pa.scalar(",", pa.large_string()), null_handling="replace")


@lru_cache(maxsize=2**12)
def _nearest_word(cell: str, words: tuple[str, ...]) -> str | None:
    by_folded = {word.casefold(): word for word in words}
    folded = cell.strip().casefold()
    close = [folded] if folded in by_folded else get_close_matches(folded, by_folded, 2, _NEAR)
    return by_folded[close[0]] if len(close) == 1 else None


def nearest_words(cells: Cells, words: Sequence[str], is_wanted: np.ndarray) -> Cells | None:
    """For each cell, the word that it is a misspelling of, where there is just one."""
    codes, distinct = encoded(blanked(cells, pa.array(~is_wanted)))
    if len(distinct) * len(words) > _MOST_PAIRS_COMPARED:
        return None
    nearest = pa.array([_nearest_word(cell, tuple(words)) for cell in distinct.to_pylist()], pa.large_string())
    return nearest.take(pa.array(codes, mask=codes < 0))


def issue_table(found: Iterable[Issues], origins: RowOrigins, labels: Column | None = None) -> pa.Table:
    """In the order of the rows. `labels` name all the rows of a table that is in memory."""
    parts = [_SCHEMA.empty_table()]
    for issues in found:
        named = issues.labels if labels is None else labels.cells.take(issues.rows)
        texts = named, issues.column, issues.values, issues.check, issues.suggestions, issues.rule
        columns = [_text_column(text, len(issues.rows)) for text in texts]
        parts.append(pa.table([pa.array(issues.rows + 1, pa.int64()), *columns], schema=_SCHEMA))
    table = pa.concat_tables(parts).sort_by("row")
    return _with_files(table, origins) if origins.files else table


def _with_files(table: pa.Table, origins: RowOrigins) -> pa.Table:
    """A row of a table in many files is fixed in one of them."""
    rows, rows_before = np.asarray(table["row"]), np.array(origins.rows_before)
    files = np.searchsorted(rows_before, rows) - 1
    table = table.append_column("file", pa.array(origins.files, pa.large_string()).take(files))
    return table.append_column("file_row", pa.array(rows - rows_before[files]))


def _text_column(text: Cells | str | None, rows: int) -> Cells:
    if text is None or isinstance(text, str):
        return pa.repeat(pa.scalar(text, pa.large_string()), rows)
    return as_text(text)
