"""Cells among numbers or dates that are neither: 0.09% among plain numbers, or 30 February."""

import re

import numpy as np

from simaudit.cells.arrays import matching
from simaudit.checks.cells.distinct import Distinct
from simaudit.checks.cells.shapes import BOUND
from simaudit.columns.raw import are_whole
from simaudit.table import Kind

_FEWEST_MARKS, _MARKED_SHARE = 5, 0.01  # a word that fills so many cells is a convention, and no slip
_DRESSED = re.compile(r"[^0-9.,+-]{0,3}(-?[0-9]+(?:\.[0-9]+)?)[^0-9]{0,8}")


def unreadable_values(unreadable: Distinct) -> dict[int, str | None]:
    """Each with its bare number, where that is the size of the column's others."""
    column, counts = unreadable.column, unreadable.counts
    # A mark that keeps coming, such as "s" for suppressed or "4 or less", is the table's own convention.
    is_mark = matching(unreadable.texts, "^[^0-9]+$| [a-z]+ [a-z]")
    is_mark &= counts >= max(_FEWEST_MARKS, _MARKED_SHARE * len(column))
    values = np.flatnonzero(~is_mark & ~matching(unreadable.texts, BOUND) & (counts > 0))
    found: dict[int, str | None] = dict.fromkeys(values.tolist())
    if column.kind is Kind.NUMBER and len(values) and len(readable := column.cells[~column.missing]):
        has_fractions = not are_whole(readable)
        low, high = np.quantile(readable, [0.001, 0.999])
        for value, text in zip(values.tolist(), unreadable.words(values), strict=True):
            # Another unit, such as 500 g among kilograms, takes more than dropping it.
            match = None if _is_word(text) else _DRESSED.fullmatch(text)
            if match and low <= float(match[1]) <= high and (has_fractions or float(match[1]).is_integer()):
                found[value] = match[1]
    return found


def _is_word(text: str) -> bool:
    return any(sign.isalpha() or sign in "$€£¥" for sign in text)
