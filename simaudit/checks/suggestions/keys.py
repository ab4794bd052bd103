"""A key: one id, or a few columns that never repeat together though chance would have them do so."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import prod

import numpy as np

from simaudit.checks.rules.keys import keys_of, repeated_keys
from simaudit.checks.rules.parts import Part
from simaudit.checks.suggestions.draft import FEWEST_CELLS, Draft
from simaudit.columns.raw import are_whole
from simaudit.table import Column, Kind, Role

_MOST_CANDIDATES, _LONGEST_KEY = 16, 3  # 680 combinations
# Columns are seldom independent, so this asks for far more than the 5 that would make 0 repeats significant.
_FEWEST_EXPECTED_REPEATS = 30
_ROWS_TRIED_FIRST = 5_000  # a repeat among these rules a key out without a pass over all the rows


def _is_unique(part: Part, names: Sequence[str]) -> bool:
    return not len(repeated_keys([keys_of(part, names)]))


def _could_be_in_a_key(column: Column) -> bool:
    if column.kind is Kind.NUMBER:
        return are_whole(column.cells) and column.extent.low >= 0  # such as a line's number
    return column.kind in (Kind.ID, Kind.TIME) or column.meaning.role is Role.CATEGORY


def _chance_of_a_tie(part: Part, name: str) -> float:
    counts = np.unique(part.written(name).fingerprints, return_counts=True)[1].astype(float)
    return float(counts @ (counts - 1)) / part.rows / (part.rows - 1)


def of_key(part: Part, columns: Sequence[Column], chosen: Sequence[str]) -> Iterator[Draft]:
    """`chosen` is the key that the user named."""
    if part.rows < FEWEST_CELLS:
        return
    complete = [column for column in columns if not column.missing.any() and _could_be_in_a_key(column)]
    ids = [[column.name] for column in complete if column.meaning.is_identifier]
    # Only the first: a later id, such as the customer's, may just not have come up twice yet.
    for names in [list(chosen)] if chosen else ids[:1]:
        if _is_unique(part, names):
            yield Draft("unique", names, f"None of {part.rows:,} rows repeats this id.")
            return
    candidates = sorted(complete, key=lambda column: column.kind is Kind.NUMBER)[:_MOST_CANDIDATES]
    ties = {column.name: _chance_of_a_tie(part, column.name) for column in candidates}
    # Categories and small numbers alone run out of combinations as a table grows.
    open_ended = {column.name for column in candidates if column.kind in (Kind.ID, Kind.TIME)}
    first_rows = part.take(np.arange(min(part.rows, _ROWS_TRIED_FIRST)))
    for size in range(2, _LONGEST_KEY + 1):
        expected = {key: part.rows**2 / 2 * prod(map(ties.__getitem__, key)) for key in combinations(ties, size)}
        for key in sorted(expected, key=expected.__getitem__, reverse=True):
            is_worth_trying = expected[key] >= _FEWEST_EXPECTED_REPEATS and not open_ended.isdisjoint(key)
            if is_worth_trying and _is_unique(first_rows, key) and _is_unique(part, key):
                evidence = (
                    f"No two of {part.rows:,} rows share these; by chance about {expected[key]:,.0f} pairs would."
                )
                yield Draft("unique", list(key), evidence)
                return
