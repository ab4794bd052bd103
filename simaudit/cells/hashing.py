"""64-bit hashes of cells and rows."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b

import numpy as np
import pyarrow as pa

from simaudit.cells.arrays import as_text, encoded, flags, matching
from simaudit.runtime import each
from simaudit.wording import name_key

_ROWS_PER_STEP = 50_000  # whose hashes stay in cache while every column is added


def mixed(words: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64, in place. No two words give the same result."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> shift
        words *= factor
    words ^= words >> 31
    return words


MISSING_FINGERPRINT = np.array(np.nan).view(np.uint64)[()]


def fingerprints(cells: np.ndarray | pa.Array) -> np.ndarray:
    """A 64-bit number for each cell that is the same in every batch and file. A whole number's is the same as text."""
    if isinstance(cells, np.ndarray):
        return np.where(np.isnan(cells), np.nan, cells + 0.0).view(np.uint64)  # one NaN, one zero
    words = np.full(len(cells), MISSING_FINGERPRINT)
    if pa.types.is_floating(cells.type):
        with suppress(pa.ArrowInvalid):
            cells = cells.cast(pa.int64())
    elif pa.types.is_timestamp(cells.type):
        cells = cells.cast(pa.int64())
    if pa.types.is_integer(cells.type):
        words[flags(cells.is_valid())] = np.asarray(cells.drop_null()).astype(np.uint64)
        return words
    codes, labels = encoded(as_text(cells))
    is_integer = matching(labels, "^(?:0|-?[1-9][0-9]{0,17})$")
    of_labels = np.full(len(labels) + 1, MISSING_FINGERPRINT)
    of_labels[:-1][is_integer] = fingerprints(labels.filter(is_integer).cast(pa.int64()))
    if not is_integer.all():
        import pandas as pd  # slow to import. Threads that enter it by a submodule can deadlock

        of_labels[:-1][~is_integer] = pd.util.hash_array(
            np.asarray(labels.filter(~is_integer), object), categorize=False
        )
    return of_labels[codes]


def hash_rows(columns: Iterable[tuple[str, np.ndarray]], rows: int) -> np.ndarray:
    """Named columns of floats or words as one hash a row. Their order, and missing cells, make no difference."""
    salted = [
        (np.frombuffer(blake2b(name_key(name).encode(errors="replace"), digest_size=8).digest(), np.uint64), cells)
        for name, cells in columns
    ]
    offset = mixed(np.array([salt[0] for salt, _ in salted], np.uint64) + MISSING_FINGERPRINT).sum()

    def of_span(at: int) -> np.ndarray:
        hashes = np.zeros(min(_ROWS_PER_STEP, rows - at), np.uint64)
        for salt, cells in salted:
            part = cells[at : at + _ROWS_PER_STEP]
            hashes += mixed((fingerprints(part) if part.dtype.kind == "f" else part.astype(np.uint64)) + salt)
        return hashes - offset

    return np.concatenate(each(of_span, range(0, max(rows, 1), _ROWS_PER_STEP), rows * len(salted)))
