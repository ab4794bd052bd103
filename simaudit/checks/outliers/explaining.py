"""The columns that account for a row's score, beside what other rows have there."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from simaudit.checks.outliers.ranking import centres
from simaudit.checks.outliers.robust_space import RobustSpace
from simaudit.results import Cell, OddValue
from simaudit.table import Column, Kind

_COLUMNS_NAMED = 3
_TYPICAL_OF = 200  # rows


def odd_values(
    space: RobustSpace,
    own: Sequence[Column],
    coordinates: np.ndarray,
    pool: Sequence[Column],
    known: np.ndarray,
    neighbours: np.ndarray,
    is_remote: np.ndarray,
) -> list[tuple[OddValue, ...]]:
    """A remote row resembles its neighbours, so it is set beside the whole table.

    `coordinates` place the `own` rows, and `known` the pool.
    """
    blame = space.blame(coordinates - centres(known, neighbours), len(own))
    if is_remote.any():
        blame[is_remote] = space.blame(coordinates[is_remote] - np.median(known, axis=0), len(own), is_related=False)
    blame[np.column_stack([column.missing & (column.kind is Kind.NUMBER) for column in own])] = -np.inf
    readers = [cache(column.value) for column in pool]
    overall = cache(lambda at: _typical(pool[at], readers[at], np.arange(0, len(known), 1 + len(known) // _TYPICAL_OF)))
    found = []
    for row, shares in enumerate(blame):
        order = np.argsort(-shares, kind="stable")[:_COLUMNS_NAMED].tolist()
        named = [at for at in order if at == order[0] or shares[at] > 0.33 * max(shares[order[0]], 0)]
        usual = [overall(at) if is_remote[row] else _typical(pool[at], readers[at], neighbours[row]) for at in named]
        found.append(
            tuple(OddValue(own[at].name, own[at].value(row), cell) for at, cell in zip(named, usual, strict=True))
        )
    return found


def _typical(column: Column, value: Callable[[int], Cell], rows: np.ndarray) -> Cell:
    cells = [cell for row in rows.tolist() if (cell := value(row)) is not None]
    if not cells:
        return None
    return sorted(cells)[len(cells) // 2] if column.kind is Kind.NUMBER else Counter(cells).most_common(1)[0][0]
