"""The rank correlation of each pair of number columns."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from simaudit.checks.drift.signals import CannotRun, Comparison, Signal
from simaudit.stats.correlation import correlations, standard_ranks
from simaudit.stats.two_sample import chernoff

MOST_COLUMNS = 4_000
_MOST_ROWS = 20_000
_PAIRS_TESTED = 300
_FEWEST_ROWS = 10


def relationship(tables: Comparison, pairs: Sequence[tuple[str, ...]] | None = None) -> Iterator[Signal]:
    """Signals for the pairs that changed most, or for the given ones."""
    names = tables.numbers
    if pairs is None and len(names) < 2:
        raise CannotRun("it needs two number columns with values in both tables")
    if len(names) > MOST_COLUMNS:
        raise CannotRun(f"it is limited to {MOST_COLUMNS:,} number columns")
    if len(names) < 2:
        return
    sides = []
    for side in (0, 1):
        step = -(-len(tables.values(names[0])[side]) // _MOST_ROWS)
        sides.append(standard_ranks([tables.values(name)[side][::step] for name in names]))
    (before, rows_before), (after, rows_after) = map(correlations, sides)
    change = np.abs(after - before)
    change[np.isnan(change) | (np.minimum(rows_before, rows_after) < _FEWEST_ROWS)] = 0
    if pairs is None:
        # Only a change that is large for its number of rows can turn out significant.
        weight = rows_before * rows_after / np.maximum(rows_before + rows_after, 1)
        with np.errstate(invalid="ignore"):
            noise = np.maximum(1 - np.square((before + after) / 2), 0.05)
            surprise = np.triu(np.nan_to_num(change * np.sqrt(weight) / noise), 1).ravel()
        likely = np.flatnonzero(surprise > 2.5)
        likely = likely[
            np.argsort(-change.ravel()[likely] * np.minimum(surprise[likely], 6), kind="stable")[:_PAIRS_TESTED]
        ]
        chosen = [divmod(int(at), len(names)) for at in likely]
    else:
        position = {name: at for at, name in enumerate(names)}
        chosen = [(position[first], position[second]) for first, second in pairs if {first, second} <= position.keys()]
    for i, j in chosen:
        if change[i, j]:
            yield Signal(
                "relationship",
                "correlation",
                (names[i], names[j]),
                float(change[i, j]),
                partial(_p_value, sides[0][[i, j]], sides[1][[i, j]], (before[i, j] + after[i, j]) / 2),
                len(names) * (len(names) - 1) / 2,
                partial(
                    "Rank correlation of {} and {}: {:+.2f} → {:+.2f}.".format,
                    names[i],
                    names[j],
                    before[i, j],
                    after[i, j],
                ),
            )


def _p_value(before: np.ndarray, after: np.ndarray, correlation: float) -> float:
    """Could reshuffling the rows between the tables move this much of their influence on the correlation?"""
    influences = []
    for pair in (before, after):
        pair = pair[:, ~np.isnan(pair).any(axis=0)]
        x, y = (pair - pair.mean(axis=1, keepdims=True)) / pair.std(axis=1, keepdims=True)
        influences.append(x * y - correlation * (x * x + y * y) / 2)
    pooled = np.concatenate(influences)
    pooled -= pooled.mean()
    observed = float(pooled[len(influences[0]) :].sum())
    share = len(influences[1]) / len(pooled)
    return min(1.0, 2 * chernoff(pooled * np.sign(observed), math.log(share), abs(observed)))
