"""Takes out of a column the words that other columns repeat, so that a full name beside its parts counts once."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pyarrow as pa

from simaudit.cells.arrays import Cells

_ROWS_LOOKED_AT = 200  # few, as every two columns are compared in Python
_NEARLY_ALWAYS = 0.85  # leaves room for typos in one of the two columns


def _word_sets(cells: Cells) -> list[set[str]]:
    return [set((cell or "").split()) for cell in cells.to_pylist()]


def _holds(whole: list[set[str]], part: list[set[str]]) -> bool:
    held = [bool(some) and some <= every for every, some in zip(whole, part, strict=True) if every]
    return len(held) >= 5 and sum(held) >= _NEARLY_ALWAYS * len(held)


def _without(whole: Cells, parts: Sequence[Cells]) -> Cells:
    left = []
    for cell, *others in zip(whole.to_pylist(), *(part.to_pylist() for part in parts), strict=True):
        repeated = " ".join(filter(None, others)).split()
        left.append(" ".join([word for word in (cell or "").split() if word not in repeated]) or None)
    return pa.array(left, whole.type)


def without_overlap(columns: Sequence[Cells], may_lose_words: Sequence[bool]) -> list[Cells]:
    """Each column is its plain words, row by row. Of two equal columns, the later is emptied."""
    drawn = [_word_sets(cells.take(np.arange(0, len(cells), len(cells) // _ROWS_LOOKED_AT + 1))) for cells in columns]
    sizes = [(sum(map(len, words)), at) for at, words in enumerate(drawn)]
    reduced = list(columns)
    for at in compress(range(len(columns)), may_lose_words):
        parts = [
            columns[other] for size, other in sizes if (size, other) < sizes[at] and _holds(drawn[at], drawn[other])
        ]
        if parts:
            reduced[at] = _without(columns[at], parts)
    return reduced
