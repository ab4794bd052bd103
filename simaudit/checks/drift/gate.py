"""Runs the drift checks, and keeps the changes that are both real and large enough to matter."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from simaudit.checks.drift import structure
from simaudit.checks.drift.distribution import distribution
from simaudit.checks.drift.joint import joint
from simaudit.checks.drift.nulls import nulls
from simaudit.checks.drift.ranges import ranges
from simaudit.checks.drift.relationship import relationship
from simaudit.checks.drift.repeats import matches_by_chance, repeats
from simaudit.checks.drift.signals import NO_VALUES, CannotRun, Comparison, Signal
from simaudit.checks.drift.windows import find_windows, raised_floors
from simaudit.results import FAIL, WARN, Finding, NotRun
from simaudit.settings import DRIFT_CHECKS, FLOORS, OFF, Settings
from simaudit.wording import counted, listing

Check = Callable[[Comparison], Iterable[Signal]]
_COLUMN_CHECKS: dict[str, Check] = {"nulls": nulls, "distribution": distribution, "range": ranges}


def with_severities(findings: Iterable[Finding], settings: Settings) -> list[Finding]:
    """The findings as the settings grade them, failures first."""
    graded = [replace(finding, severity=settings.severity.get(finding.check, finding.severity)) for finding in findings]
    return sorted((finding for finding in graded if finding.severity != OFF), key=lambda found: found.severity != FAIL)


class DriftGate:
    def __init__(self, tables: Comparison) -> None:
        self.tables, self.settings = tables, tables.settings
        self.not_run: list[NotRun] = []
        self._floors: dict[Signal, float] = {}
        self._changed: set[str] = set()  # columns with a change of their own, whether or not it is tolerated
        self._windows = find_windows(tables) if tables.current.rows else None
        if self._windows:
            tables.current.remarks.note(self._windows.describe())

    def findings(self) -> list[Finding]:
        reference, current = self.tables.reference, self.tables.current
        found = [
            *structure.schema(reference, current),
            *structure.rows(reference, current, self._windows, isinstance(self.settings.time, str)),
        ]
        found += [*structure.keys(reference, current, self.settings.alpha), *structure.collapsed(reference, current)]
        if current.rows:
            found += sorted(self._measured(), key=lambda finding: (finding.check == "joint", -(finding.effect or 0)))
        else:
            self.not_run += [NotRun(check, "the current table has no rows") for check in DRIFT_CHECKS[2:]]
        self.not_run = [entry for entry in self.not_run if self.settings.severity.get(entry.check) != OFF]
        return with_severities(found, self.settings)

    def _measured(self) -> Iterator[Finding]:
        tables = self.tables
        of_columns = [signal for name, check in _COLUMN_CHECKS.items() for signal in self._counting(name, check)]
        yield from self._one_for_each_column(of_columns)
        # A column that changed on its own drags its correlations, and the share of chance matches, along with it.
        culprits = {
            signal.columns[0]
            for signal in of_columns
            if self.settings.severity.get(signal.check, FAIL) == FAIL and not signal.only_warns
        }
        yield from self._by_hub(
            [s for s in self._counting("relationship", relationship) if culprits.isdisjoint(s.columns)]
        )
        repeated = self._counting("duplicates", repeats)
        if repeated and not (culprits and matches_by_chance(tables.current, tables.current.rows)):
            yield self._finding(repeated[0])
        rest = [name for name in tables.numbers + tables.texts if name not in self._changed]
        if not tables.width:
            self.not_run.append(NotRun("joint", NO_VALUES))
        elif repeated:
            self.not_run.append(NotRun("joint", "the repeated rows would make any table look changed"))
        elif together := self._counting("joint", partial(joint, names=rest), rest):
            yield self._finding(together[0])

    def _counting(self, name: str, check: Check, columns: list[str] | None = None) -> list[Signal]:
        """The check's signals that pass their floor and alpha."""
        try:
            signals = list(check(self.tables))
        except CannotRun as reason:
            self.not_run.append(NotRun(name, str(reason)))
            return []
        counting = []
        for signal in signals:
            floor = signal.floor(self.settings)
            if signal.reaches(min(floor, signal.floor())) and signal.p_value <= self.settings.alpha:
                self._changed.update(signal.columns)
                if signal.reaches(floor):
                    self._floors[signal] = floor
                    counting.append(signal)
        if not counting or not self._windows:
            return counting
        names = (
            columns
            or [column for signal in counting for column in signal.columns]
            or list(self.tables.reference.hashed)
        )
        if name == "relationship":
            check = partial(relationship, pairs=[signal.columns for signal in counting])
        raised = raised_floors(self.tables, self._windows, counting, set(names), check)
        self._floors |= {signal: max(floor, self._floors[signal]) for signal, floor in raised.items()}
        return [signal for signal in counting if signal.effect > raised[signal] + 1e-9]

    def _finding(self, signal: Signal) -> Finding:
        severity = WARN if signal.only_warns else FAIL
        return Finding(
            signal.check,
            severity,
            signal.columns,
            signal.effect,
            signal.p_value,
            signal.describe(),
            self._floors[signal],
        )

    def _one_for_each_column(self, signals: list[Signal]) -> Iterator[Finding]:
        """Of a check's signals for a column, the one that says it best."""
        best: dict[tuple[str, str], Signal] = {}
        for signal in sorted(
            signals, key=lambda s: (s.only_warns, s.test != "constant", s.test not in ("shape", "mix"), -s.effect)
        ):
            best.setdefault((signal.check, signal.columns[0]), signal)
        for (_, column), signal in best.items():
            new = best.get(("range", column))
            # New categories change the mix by their own share, which is no second cause.
            is_same_news = (
                new
                and new.test == "new"
                and signal.check == "distribution"
                and signal.effect < new.effect + FLOORS["distribution"]
            )
            if not (is_same_news and "range" not in self.settings.severity):
                yield self._finding(signal)

    def _by_hub(self, signals: list[Signal]) -> Iterator[Finding]:
        """One finding for each column that several changed pairs have in common."""
        while signals:
            hub = Counter(column for signal in signals for column in signal.columns).most_common(1)[0][0]
            own = sorted((signal for signal in signals if hub in signal.columns), key=lambda signal: -signal.effect)
            signals = [signal for signal in signals if hub not in signal.columns]
            finding, advice = self._finding(own[0]), "Check for a flipped sign or misaligned rows."
            if len(own) > 1:
                partners = [column for signal in own for column in signal.columns if column != hub]
                advice = (
                    f"That of {hub} also changed with {counted(len(own) - 1, 'other column')} "
                    f"({listing(partners[1:], 3)}). Check {hub} first."
                )
                finding = replace(finding, columns=(hub, *partners))
            yield replace(finding, message=f"{finding.message} {advice}")
