"""Two time columns that swapped. Both move on from table to table, so only their order within a row shows it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from simaudit.judging.measurement import Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.judging.naming import SWAP
from simaudit.profiles.profile import Profile

_FEWEST_ROWS = 20  # that all keep the wrong order by a chance of one in a million
_NEARLY_ALL = 0.95  # a swap reverses every row, but a few were out of order before
_MOSTLY = 0.6  # a baseline's coarse times blur the order of two that lie close
_LIKE_LAG = 3  # times; a storm makes every flight late, but by far more than they were early


@dataclass
class TimeOrder(Measurement):
    profile: Profile
    first: str
    second: str

    def __post_init__(self) -> None:
        self.key = self.first, self.second
        lags = self.profile.values(self.second) - self.profile.values(self.first)
        self.lags = lags[np.abs(lags) > 0]  # neither equal nor missing
        # Events pass a fixed date, such as a deadline, without any swap.
        self.fixed = {name for name in self.key if self.profile.columns[name].commonest == 1}

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        if min(len(self.lags), len(reference.lags)) < _FEWEST_ROWS or self.fixed & reference.fixed:
            return
        was, now = (float(np.median(side.lags)) for side in (reference, self))
        before, after = (float(np.mean(side.lags * was > 0)) for side in (reference, self))
        if before >= _MOSTLY and after <= 1 - _NEARLY_ALL and 1 / _LIKE_LAG < -now / was < _LIKE_LAG:
            yield Change(SWAP, self.key, before - after, lambda: "Their order is reversed.", before, after)

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        if len(self.lags) >= _FEWEST_ROWS and not self.fixed:
            series = Series("time", "Share of rows whose first time is the earlier", self.key, Scale.SHARE)
            floor = scope.floor("time", self.key, 2 * _NEARLY_ALL - 1)
            yield Reading(series, float(np.mean(self.lags > 0)), floor, len(self.lags), margin=0, test=SWAP)
