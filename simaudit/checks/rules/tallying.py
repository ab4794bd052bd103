"""Counts the rows that break one rule, part by part, and words what it found."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from simaudit.cells.arrays import Cells
from simaudit.checks.issues import Issues, joined_cells, nearest_words
from simaudit.checks.rules import breaches
from simaudit.checks.rules.breaches import Breach
from simaudit.checks.rules.freshness import Newest, Now, newest_of
from simaudit.checks.rules.keys import KnownKeys, Repeats, keys_of
from simaudit.checks.rules.parts import Part
from simaudit.checks.rules.rule import RULE, Rule
from simaudit.checks.rules.sql import CannotEvaluate
from simaudit.results import Evidence, Finding
from simaudit.table import RowOrigins, Tally
from simaudit.wording import counted, duration, percent, quoted


@dataclass(frozen=True)
class Manner:
    """What a command wants of its rules."""

    now: Now | None  # None where the age of the rows cannot be judged
    keeps_issues: bool = False
    labels: Sequence[str] = ()  # the columns that name the issues' rows
    shows_cells: bool = True  # false for findings that will be stored


@dataclass(eq=False)
class RuleTally:
    rule: Rule
    names: Sequence[str]  # of its columns, as the table spells them
    manner: Manner
    known: KnownKeys | None = None
    repeats: Repeats | None = None  # without it, keys are only collected
    rows: int = 0
    broken: Tally = field(default_factory=Tally)
    issues: list[Issues] = field(default_factory=list)
    keys: list[np.ndarray] = field(default_factory=list)
    _ways: Counter[str] = field(default_factory=Counter)
    _origins: RowOrigins | None = None
    _newest: Newest | None = None
    _error: CannotEvaluate | None = None

    def add(self, part: Part) -> None:
        self.rows, self._origins = self.rows + part.rows, part.origins
        found: dict[str, np.ndarray] = {}
        try:
            for how, is_broken in self._breaches(part):
                if is_broken.any():
                    found[how] = is_broken | found.get(how, False)
        except CannotEvaluate as error:
            self._error = self._error or error
        if found:
            self._record(part, found)
        if self.rule.fresh and self.manner.now and (newest := newest_of(part, self.names[0], self.manner.now)):
            self._newest = min(newest, self._newest or newest)

    def _breaches(self, part: Part) -> Iterator[Breach]:
        if self.rule.sql:
            yield from breaches.of_sql(self.rule, part, self.names)
        elif len(self.names) == 1:
            yield from breaches.of_column(self.rule, part, self.names[0], self.known)
        if self.rule.unique:
            yield from self._of_key(part)

    def _of_key(self, part: Part) -> Iterator[Breach]:
        is_whole = np.ones(part.rows, bool)
        for name in self.names:
            kind = self.rule.read_as or part.reader.declared(name)
            is_whole &= ~part.missing(name, kind)
            if kind and not self.rule.judges_values:
                yield Breach(breaches.UNREADABLE, part.unreadable(name, kind))
        keys = keys_of(part, self.names)[is_whole]
        if self.repeats is None:
            self.keys.append(keys)
            return
        is_repeat = np.zeros(part.rows, bool)
        is_repeat[is_whole] = self.repeats.among(keys)
        yield Breach("with the key of an earlier row", is_repeat)

    def _record(self, part: Part, found: dict[str, np.ndarray]) -> None:
        self._ways.update({how: int(np.count_nonzero(is_broken)) for how, is_broken in found.items()})
        rows = np.flatnonzero(np.logical_or.reduce(list(found.values())))
        with_values = rows[~found[breaches.MISSING][rows]] if breaches.MISSING in found else rows
        example = _cells(part, self.names, with_values[:1])[0].as_py() if len(with_values) else ""
        self.broken.add(rows + part.rows_before + 1, example or "")
        if not self.manner.keeps_issues:
            return
        values = _cells(part, self.names, rows)
        labels = _cells(part, self.manner.labels, rows) if self.manner.labels else None
        suggestions = None
        if self.rule.values and breaches.UNLISTED in found:
            words = [value for value in self.rule.values if isinstance(value, str)]
            suggestions = nearest_words(values, words, found[breaches.UNLISTED][rows])
        column = ",".join(self.names)
        self.issues.append(Issues(RULE, column, rows + part.rows_before, values, suggestions, labels, self.rule.name))

    def findings(self) -> Iterator[Finding]:
        if self._error:
            reason = f" ({self._error})" if self.manner.shows_cells else ""
            yield self.finding(f"Its SQL does not suit these cells{reason}. Check the columns' kinds.")
        elif self.broken.count and self.broken.count / self.rows > self.rule.tolerate:
            share = self.broken.count / self.rows
            yield self.finding(self._of_broken_rows(), self.broken, share, self.rule.tolerate, share)
        if self.rule.rows:
            yield from self._of_size(*self.rule.rows)
        if self.rule.fresh and self.manner.now:
            yield from self._of_age(self.rule.fresh)

    def finding(
        self,
        message: str,
        broken: Tally | None = None,
        effect: float | None = None,
        expected: Evidence = None,
        observed: Evidence = None,
    ) -> Finding:
        rule, broken = self.rule, broken or Tally()
        return Finding(
            RULE,
            rule.severity,
            tuple(self.names),
            effect,
            None,
            f"{rule.name}: {message}" if rule.is_named or rule.sql else message,
            floor=rule.tolerate or None,
            expected=expected,
            observed=observed,
            name=rule.name,
            count=broken.count,
            rows=tuple(broken.rows),
        )

    def _of_broken_rows(self) -> str:
        broken, ways = self.broken, self._ways.most_common()
        hows = f" {ways[0][0]}" if len(ways) == 1 else ": " + ", ".join(f"{count:,} {how}" for how, count in ways)
        example = f", such as {quoted(broken.example)}" if broken.example and self.manner.shows_cells else ""
        message = f"{counted(broken.count, 'row')} ({percent(broken.count / self.rows)}){hows}{example}"
        tolerated = f" Up to {percent(self.rule.tolerate)} may." if self.rule.tolerate else ""
        return f"{message} ({broken.where(self._origins)}).{tolerated}"

    def _of_size(self, fewest: int | None, most: int | None) -> Iterator[Finding]:
        size = f"The table has {counted(self.rows, 'row')}"
        if fewest is not None and self.rows < fewest:
            yield self.finding(f"{size}, and must have {fewest:,} or more.", expected=fewest, observed=self.rows)
        if most is not None and self.rows > most:
            yield self.finding(f"{size}, and may have {most:,} at most.", expected=most, observed=self.rows)

    def _of_age(self, allowed: float) -> Iterator[Finding]:
        if (newest := self._newest) is None:
            yield self.finding("It holds no dates, so nothing shows that it is fresh.", expected=allowed)
        elif newest.age > allowed:
            cell = f", {quoted(newest.cell)}," if self.manner.shows_cells else ""
            message = (
                f"The newest time{cell} is {duration(newest.age)} old (row {newest.row + 1}), "
                f"and may be {duration(allowed)} at most."
            )
            yield self.finding(message, Tally(1, [newest.row + 1]), expected=allowed, observed=round(newest.age))

    def stale_issues(self) -> list[Issues]:
        """The newest row stands for a table that is too old."""
        newest, allowed = self._newest, self.rule.fresh
        if newest is None or allowed is None or newest.age <= allowed:
            return []
        return [Issues(RULE, self.names[0], np.array([newest.row]), pa.array([newest.cell]), rule=self.rule.name)]


def _cells(part: Part, names: Sequence[str], rows: np.ndarray) -> Cells:
    return joined_cells([part.written(name).at(rows) for name in names])
