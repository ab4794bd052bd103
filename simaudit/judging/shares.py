"""The commonest measurement: in how many of some rows something holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

from simaudit.judging.measurement import Change, FaultyRows, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.stats.two_sample import fisher, fisher_rise
from simaudit.wording import percent

Counts = tuple[int, int, int, int]  # the hits and rows of the reference, then those of the current table


def has_tripled(before: float, after: float) -> bool:
    """Or has fallen to a third; either the share or the rest."""
    return any(max(pair) >= 3 * min(pair) * (1 - 1e-9) for pair in ((before, after), (1 - before, 1 - after)))


def share_change(test: str, column: str, counts: Counts, what: str, advice: str = "", tests: float = 1) -> Change:
    before, after = counts[0] / counts[1], counts[2] / counts[3]
    return Change(
        test,
        (column,),
        abs(after - before),
        lambda: f"{what} {percent(before)} → {percent(after)}. {advice}".rstrip(),
        before,
        after,
        partial(fisher, *counts),
        tests,
        is_rare=has_tripled(before, after),
    )


@dataclass
class Share(Measurement):
    check: str
    what: str
    column: str
    hits: int
    rows: int
    advice: str = ""
    only_rises: bool = False
    faulty_rows: FaultyRows | None = None

    def __post_init__(self) -> None:
        self.key = self.what, self.column

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        if not (self.rows and reference.rows) or (self.hits == reference.hits == 0):
            return
        counts = reference.hits, reference.rows, self.hits, self.rows
        change = share_change(self.what, self.column, counts, self.what, self.advice)
        has_risen = change.observed > change.expected
        change.faulty_rows = self.faulty_rows if has_risen else None
        if self.only_rises:
            change.chance = partial(fisher_rise, *counts)
        if (change.expected, change.observed) == (0, 1):
            change.chance = None  # from none to all needs no test, however few the rows
        if has_risen or not self.only_rises:
            yield change

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        if self.rows:
            yield Reading(
                Series(self.check, self.what, (self.column,), Scale.SHARE),
                self.hits / self.rows,
                scope.floor(self.check, (self.column,)),
                self.rows,
                direction=int(self.only_rises),
                test=self.what,
                advice=self.advice,
                faulty_rows=self.faulty_rows,
            )
