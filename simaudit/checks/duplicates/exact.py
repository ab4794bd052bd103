"""Rows that are equal in every column."""

from collections.abc import Sequence

import numpy as np

from simaudit.cells.hashing import fingerprints, hash_rows
from simaudit.cells.numbers import EXACT_INTEGERS
from simaudit.runtime import each
from simaudit.table import Column, Kind, Table


def _as_given(column: Column) -> np.ndarray:
    """Floats or words that are equal only where the cells were, even cells that could not be read as numbers."""
    if column.verbatim is None:
        return column.cells if column.kind is Kind.NUMBER else fingerprints(column.cells)
    if column.kind is not Kind.NUMBER:
        return fingerprints(column.verbatim)
    words = fingerprints(column.cells)
    lossy = np.flatnonzero(
        ~(np.abs(column.cells) < EXACT_INTEGERS) if column.is_verbatim is None else column.is_verbatim
    )
    words[lossy] = fingerprints(column.verbatim.take(lossy))
    return words


def exact_fingerprints(parts: Sequence[Column], as_instants: bool = False) -> np.ndarray:
    """For one column of one table, or of two end to end."""
    if len(parts) == 1 and not as_instants:
        return _as_given(parts[0])
    is_time = all(part.kind is Kind.TIME and part.is_unreadable is None for part in parts)
    if is_time and all((np.isnan(part.seconds) == part.missing).all() for part in parts):
        return np.concatenate([part.seconds for part in parts])  # the tables may spell times differently
    return np.concatenate(
        [words if words.dtype.kind == "u" else fingerprints(words) for words in map(_as_given, parts)]
    )


def first_copies(tables: Sequence[Table]) -> np.ndarray:
    """For each row, the first row that equals it: itself, unless it is a repeat."""
    rows = sum(table.rows for table in tables)
    parts = [
        part for part in zip(*(table.columns for table in tables), strict=True) if part[0].kind is not Kind.EXCLUDED
    ]
    columns = each(exact_fingerprints, parts, rows * len(parts))
    hashes = hash_rows(((str(at), words) for at, words in enumerate(columns)), rows)
    order = np.argsort(hashes)
    starts = np.flatnonzero(np.append(True, np.diff(hashes[order]) != 0))
    first = np.empty(rows, np.int64)
    first[order] = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=rows))
    # Rows get deleted on this evidence, so equal hashes are not taken on trust.
    repeats = np.flatnonzero(first != np.arange(rows))
    for words in columns:
        own, model = words[repeats], words[first[repeats]]
        unlike = repeats[(own != model) & ((own == own) | (model == model))]
        first[unlike] = unlike
    return first
