"""A list of a category's values, once it has stopped growing."""

from collections.abc import Iterator

import numpy as np

from simaudit.cells.arrays import count_codes
from simaudit.checks.suggestions.draft import Draft
from simaudit.columns.names import is_id_name
from simaudit.table import Column, Role

_MOST_VALUES = 30  # more than anyone would review
# Where some values are rare, rarer ones have yet to turn up.
_FEWEST_ROWS, _LEAST_SHARE = 10, 0.005


def of_values(column: Column, clock: Column | None) -> Iterator[Draft]:
    if column.meaning.role is not Role.CATEGORY or is_id_name(column.name):
        return
    codes, values = column.categories
    counts = count_codes(codes, len(values))
    # One value alone may be the file's own label, such as its month.
    if not 2 <= len(values) <= _MOST_VALUES or counts.min() < max(_FEWEST_ROWS, _LEAST_SHARE * counts.sum()):
        return
    evidence = f"The rarest of its {len(values)} values has {counts.min():,} rows"
    if clock is not None and (is_early := clock.seconds <= np.nanmedian(clock.seconds)).mean() < 0.9:
        if not all(count_codes(codes[half], len(values)).all() for half in (is_early, ~is_early)):
            return  # values come and go, as months and campaigns do
        evidence += f", and each is in both the earlier and the later half by {clock.name}"
    yield Draft("values", sorted(values.to_pylist()), evidence + ".")
