"""Values far outside the reference's range, and categories that it never had."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from simaudit.checks.drift.signals import Comparison, Signal
from simaudit.stats.two_sample import chernoff, fisher_rise
from simaudit.wording import amount, listing, percent, quoted

_FEWEST_FOR_A_TAIL = 30
_WILD = 5  # times the reference's own reach


def ranges(tables: Comparison) -> Iterator[Signal]:
    tables.require_values()
    for name in tables.numbers:
        yield from _far_values(tables, name)
    for name in tables.texts:
        yield from _new_categories(tables, name)


def _far_values(tables: Comparison, name: str) -> Iterator[Signal]:
    before, after = tables.ordered(name)
    known, seen = tables.reference.columns[name], tables.current.columns[name]
    assert known.low is not None and known.high is not None
    low, high, middle = known.low, known.high, float(before[len(before) // 2])
    # Far is half as far again from the median as the reference ever went on that side.
    reach = [max(side, 1e-6 * abs(middle), 1e-300) for side in (middle - low, high - middle)]
    far = np.concatenate((after[after < low - reach[0] / 2], after[after > high + reach[1] / 2]))
    if not len(far):
        return

    def describe() -> str:
        extreme = seen.low if np.mean(far < low) > 0.5 else seen.high
        return (
            f"{percent(len(far) / len(after))} of values lie far outside the reference's {amount(low)}…{amount(high)}, "
            f"out to {amount(extreme or 0)}. Check for a placeholder or a change of unit."
        )

    p_value = partial(fisher_rise, 0, known.present, len(far), len(after))
    signal = Signal("range", "far", (name,), len(far) / len(after), p_value, 2 * tables.width, describe)
    yield signal
    # A handful of values proves nothing by count alone. Yet under any tail lighter than a Pareto law of
    # index 1/2, k values lie r times beyond the rest with a chance of r^(-k/2). That assumption earns a warning.
    if len(before) < _FEWEST_FOR_A_TAIL or before[len(before) // 4] == before[3 * len(before) // 4]:
        return
    with np.errstate(over="ignore"):
        beyond = np.abs(far - middle) / (_WILD * max(reach))
    log_chance = -0.5 * float(np.log(np.clip(beyond, 1, 1e300)).sum())
    yield replace(signal, test="wild", test_p=lambda: p_value() * math.exp(log_chance), only_warns=True)


def _new_categories(tables: Comparison, name: str) -> Iterator[Signal]:
    labels, before, after = tables.categories(name)
    new = np.flatnonzero(before == 0)
    if not len(new):
        return
    pooled, rows = (before + after).astype(float), int(after.sum())
    # Reshuffled, a category lands wholly in the current table with this chance.
    log_chances = pooled * math.log(rows / pooled.sum())
    found, by_chance = float(after[new].sum()), float(pooled @ np.exp(log_chances))

    def describe() -> str:
        commonest = (quoted(labels[at]) for at in new[np.argsort(-after[new], kind="stable")][:3])
        return (
            f"{percent(found / rows)} of values are categories that the reference never had: "
            f"{listing(commonest, 3, len(new))}."
        )

    p_value = partial(chernoff, pooled, log_chances, found)
    yield Signal("range", "new", (name,), (found - by_chance) / rows, p_value, tables.width, describe, "categories")
