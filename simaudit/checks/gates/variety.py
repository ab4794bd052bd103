"""Ids that shrink to a few values."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from simaudit.checks.gates.collapse import ADVICE
from simaudit.checks.gates.size import VOLUME
from simaudit.judging.measurement import Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.profiles.profile import ColumnProfile
from simaudit.wording import counted

_FAR_FEWER = 20  # times; a quiet day's few large orders stay well within this


@dataclass
class Variety(Measurement):
    """How many different ids there are. Fewer rows hold fewer, at worst in proportion."""

    column: ColumnProfile

    def __post_init__(self) -> None:
        self.key, self.distinct = (self.column.name,), self.column.present - (self.column.repeats or 0)

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        before, now = reference.distinct, self.distinct
        expected = before * min(1, self.column.present / reference.column.present)
        if reference.column.repeats is not None and 1 < now < expected / _FAR_FEWER:
            message = partial(str, f"{counted(before, 'different value')} → {now:,}. {ADVICE}")
            yield Change("variety", self.key, 1 - now / expected, message, before, now)

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        series = Series("distribution", "Different values", self.key, Scale.COUNT)
        known, rows = past.values(series), past.values(VOLUME)
        least = known.min() * min(1, self.column.present / max(rows.max(initial=0), 1)) if len(known) else 0
        yield Reading(series, self.distinct, band=(float(least) / _FAR_FEWER, np.inf), test="variety", advice=ADVICE)
