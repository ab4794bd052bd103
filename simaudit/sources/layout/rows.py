"""What a row of text cells looks like."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from simaudit.cells.patterns import cell_shape

Row = Sequence[str]

LONGEST_VALUE = 100  # no number or date is longer, and patterns can be slow on long cells
# What a laboratory, a broken sensor or a formula writes where a number would be.
_STAND_IN = re.compile(
    r"(?i)[<>≤≥~]=? ?(?:-?[\d.,]+.{0,8}|[a-z]{2,3})|#\S+|n[./]?d\.?|bdl|bql|lo[dq]|trace|not .*|tbd|pending"
    r"|err(?:or)?\W?\d*|fail(?:ed|ure)?|invalid|unknown|timeout"
)
_short_shape = lru_cache(2**14)(cell_shape)  # the first rows are looked at several times, and cells repeat


def stripped(row: Row) -> list[str]:
    return list(map(str.strip, row))


def filled(row: Row) -> int:
    return len(row) - row.count("")


def shape(cell: str) -> str:
    """One of "missing", "value" and "word"."""
    return _short_shape(cell) if len(cell) <= LONGEST_VALUE else "word"


def is_word(cell: str) -> bool:
    """A word that does not stand in for a value, as <0.5 and ND do."""
    return shape(cell) == "word" and not _STAND_IN.fullmatch(cell[:LONGEST_VALUE])


def count_shapes(row: Row, typed: Collection[int]) -> tuple[int, int]:
    """How many of the row's cells in typed columns are words, and how many are values."""
    shapes = [shape(cell) for position, cell in enumerate(row) if position in typed]
    return shapes.count("word"), shapes.count("value")


def is_wordy(row: Row, typed: Collection[int]) -> bool:
    """Whether the row has words and no values where the table has numbers or dates."""
    words, values = count_shapes(row, typed)
    return not values and sum(is_word(row[at]) for at in typed if at < len(row)) > words / 2
