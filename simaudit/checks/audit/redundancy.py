"""Number columns that say nearly the same."""

from collections.abc import Iterator

import numpy as np

from simaudit.checks.audit.subject import Subject
from simaudit.errors import require
from simaudit.judging.limits import Fault
from simaudit.stats.correlation import MOST_COLUMNS, correlations, standard_ranks
from simaudit.table import Kind
from simaudit.wording import listing

REDUNDANT_FROM = 0.98  # short of 1, as rounding blurs a column that was computed from another
_FEWEST_ROWS = 20  # fewer agree by chance
_RANKED_CELLS, _RANKED_ROWS = 1_000_000, (2_000, 20_000)  # a correlation near 1 is sharp on few rows


def redundant(subject: Subject) -> Iterator[Fault]:
    """One fault for each set of columns that rise and fall with its first."""
    columns = subject.table.of_kind(Kind.NUMBER)
    require(len(columns) <= MOST_COLUMNS, f"it is limited to {MOST_COLUMNS:,} number columns")
    if len(columns) < 2:
        return
    step = -(-len(columns[0]) // int(np.clip(_RANKED_CELLS // len(columns), *_RANKED_ROWS)))
    correlation, rows = correlations(standard_ranks([column.cells[::step] for column in columns]))
    is_close = np.triu((np.abs(correlation) >= REDUNDANT_FROM) & (rows >= _FEWEST_ROWS), 1)
    is_listed = np.zeros(len(columns), bool)
    for at in np.flatnonzero(is_close.any(axis=1)):
        partners = np.flatnonzero(is_close[at] & ~is_listed)
        if len(partners) and not is_listed[at]:
            is_listed[partners] = True
            weakest = correlation[at, partners[np.argmin(np.abs(correlation[at, partners]))]]
            names = [columns[partner].name for partner in partners]
            message = (
                f"{columns[at].name} says nearly the same as {listing(names, 3)} (rank correlation {weakest:+.3f})."
            )
            yield Fault((columns[at].name, *names), message, float(abs(weakest)))
