"""Ids and free text are expected to move, but not to turn into one value."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

from simaudit.judging.measurement import Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.profiles.profile import ColumnProfile
from simaudit.results import FAIL, WARN
from simaudit.stats.two_sample import fisher_rise
from simaudit.wording import percent

ADVICE = "Check for a stuck default."
_NOTICED_FROM = 0.25  # one large order or busy customer can fill less


def commonest_series(name: str, check: str = "distribution") -> Series:
    return Series(check, "Share of the commonest value", (name,), Scale.SHARE)


def collapse_floor(past: Memory, series: Series) -> float:
    """Where rows come in clumps, one large order can fill half a day."""
    return 0.5 if past.values(series).max(initial=0) > _NOTICED_FROM / 2 else _NOTICED_FROM


@dataclass
class Collapse(Measurement):
    column: ColumnProfile

    def __post_init__(self) -> None:
        self.key = (self.column.name,)

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        before, now = reference.column, self.column
        old, new = before.commonest, now.commonest
        if old is None or new is None or now.present < 2 or new < _NOTICED_FROM or new < min(1, 3 * old):
            return
        state = "Every row now has the same value" if new == 1 else f"One value now fills {percent(new)} of the rows"
        yield Change(
            "constant",
            (now.name,),
            new - old,
            partial(str, f"{state}, where the commonest filled {percent(old)}. {ADVICE}"),
            old,
            new,
            partial(fisher_rise, round(old * before.present), before.present, round(new * now.present), now.present),
            usual_floor=0,
            severity=FAIL if new >= 0.5 else WARN,
        )

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        column = self.column
        if column.commonest is not None:
            series = commonest_series(column.name)
            floor = scope.floor("distribution", series.columns, collapse_floor(past, series))
            yield Reading(series, column.commonest, floor, column.present, direction=1, test="constant", advice=ADVICE)
