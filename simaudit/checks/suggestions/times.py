"""What the time columns suggest: their order, and the fewest rows that a day brings."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from simaudit.cells.times import DAY
from simaudit.checks.suggestions.draft import FEWEST_CELLS, Draft, rule_of
from simaudit.results import SuggestedRule
from simaudit.table import Column

_MOST_ORDERED = 12  # 132 pairs
_FEWEST_DAYS = 7  # so that a weekend is among them
_QUIET_DAY = 4  # a holiday may bring a fraction of the quietest day so far


def _sql_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def orders(times: Sequence[Column]) -> Iterator[SuggestedRule]:
    times, ordered = times[:_MOST_ORDERED], {}
    for earlier, later in permutations(times, 2):
        waits = later.seconds - earlier.seconds
        waits = waits[~np.isnan(waits)]
        if len(waits) >= FEWEST_CELLS and waits.min() >= 0 and waits.max() > 0:
            ordered[earlier.name, later.name] = len(waits)
    complete = [column.name for column in times if not column.missing.any()]
    for (first, last), count in ordered.items():
        if not any((first, between) in ordered and (between, last) in ordered for between in complete):
            draft = Draft("sql", f"{_sql_name(last)} >= {_sql_name(first)}", f"True of all {count:,} rows with both.")
            yield rule_of([draft], name=f"{last} is not before {first}")


def of_size(clock: Column | None) -> Draft:
    """The table may hold many deliveries, so its own length says nothing of the next one's."""
    if clock is not None and clock.times is not None:
        # The first and last day may be cut short.
        counts = np.unique(clock.times.local // DAY, return_counts=True)[1][1:-1]
        if len(counts) >= _FEWEST_DAYS and (fewest := int(counts.min()) // _QUIET_DAY) > 1:
            step = 10 ** (len(str(fewest)) - 1)
            evidence = (
                f"The quietest of {len(counts):,} days by {clock.name} has {counts.min():,} rows. "
                "Lower this if a table may hold less than a day."
            )
            return Draft("rows", {"min": fewest // step * step}, evidence)
    return Draft("rows", {"min": 1}, "An empty table would keep every other rule.")
