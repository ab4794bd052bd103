"""Totals that have only ever grown, as those of a snapshot of running counts do."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simaudit.judging.measurement import Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.profiles.profile import Profile

_SURELY_GROWING = 32  # batches: by then a total that starts over each month has done so
_FEWEST_ROWS = 10  # a total of fewer would give their values away
_ADVICE = "It has never fallen before. Check for old numbers or lost rows."


@dataclass
class Total(Measurement):
    profile: Profile
    name: str

    def __post_init__(self) -> None:
        self.key = (self.name,)

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        ordered, column = self.profile.ordered(self.name), self.profile.columns[self.name]
        series = Series("distribution", "Total", (self.name,), Scale.AMOUNT)
        known = past.values(series)
        steps = np.diff(known)
        if len(ordered) != column.present or len(ordered) < _FEWEST_ROWS or ordered[0] < 0 or (steps < 0).any():
            return
        is_growing = len(known) >= _SURELY_GROWING and bool(np.median(steps) > 0)
        # One that has grown in every batch must not stand still either.
        band = (float(known[-1] + 0.01 * steps.min()), np.inf) if is_growing else None
        is_judged = is_growing and scope.settings.own("distribution", series.columns) is None
        with np.errstate(over="ignore"):
            total = float(f"{ordered.sum():.9g}")  # so that one stray account number is not kept whole
        yield Reading(series, total, band=band, is_judged=is_judged, test="total", advice=_ADVICE)
