"""Judges one batch after another against a history, and records them."""

import time as wall_clock
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from simaudit.cells.times import DAY
from simaudit.checks.registry import FLOORS
from simaudit.columns.choosing import left_out
from simaudit.history.arrival import Arrival
from simaudit.history.batch import Batch, details_as_json
from simaudit.history.model_batches import known_categories, model_batches
from simaudit.history.rereading import as_read_now, outline_as_read_now, reread, without
from simaudit.history.store import Store
from simaudit.judging.bands import FEWEST_BATCHES
from simaudit.judging.causes import explain
from simaudit.judging.check import Check
from simaudit.judging.deviation import Deviation
from simaudit.judging.history import judge_against_past
from simaudit.judging.measurement import Scope
from simaudit.judging.past import Past
from simaudit.judging.reference import judge_against_reference
from simaudit.judging.scoping import scope_of
from simaudit.profiles.privacy import for_history
from simaudit.profiles.profile import Profile
from simaudit.results import FAIL, Finding, NotRun
from simaudit.results.findings import none_fail
from simaudit.settings import Settings
from simaudit.sources.options import ReadOptions
from simaudit.table import Kind

# Four months of days show three month ends, and three weeks of hours show each weekend hour six times.
_REMEMBERED, _REMEMBERED_HOURS = 125, 3 * 7 * 24
_TIMES_FOR_AN_INTERVAL = 31  # the latest batches, whose median gap is the feed's interval


@dataclass
class Outcome:
    batch: Batch
    not_run: Sequence[NotRun] = ()
    deviations: Sequence[Deviation] = ()  # before their causes were sought
    learned_from: int = FEWEST_BATCHES
    is_new_hour: bool = False
    was_recorded_before: bool = False


@dataclass
class Watch:
    store: Store
    checks: Sequence[Check]
    settings: Settings
    seed: int = 0
    records: bool = True
    fixed_interval: float | None = None
    options: ReadOptions = field(default_factory=ReadOptions)

    def interval(self) -> float:
        """The usual seconds from one batch to the next."""
        if self.fixed_interval:
            return self.fixed_interval
        times = self.store.times(_TIMES_FOR_AN_INTERVAL)
        return float(np.median(np.diff(times))) if len(times) > 1 else DAY

    def judge(self, arrival: Arrival) -> Outcome:
        store, profile, interval = self.store, arrival.profile, self.interval()
        copies = store.with_content(profile.digest, profile.rows)
        if retried := arrival.retried(copies, interval):
            return Outcome(retried, was_recorded_before=True)
        replaced = arrival.corrected(store, interval)
        stale = list(arrival.staleness(store, copies, interval)) if self._runs("freshness") else []
        if self._failing(stale) and not arrival.is_dated:
            arrival, replaced = arrival.when_due(store, interval), None
        before, scope, deviations = self._against_schema(arrival)
        earlier, past = self._past(arrival, interval, replaced, scope)
        is_foreign = len(scope.names) < (len(before.columns) - len(left_out(self.options, list(before.columns)))) / 2
        judgement = judge_against_past(self.checks, profile, past, scope)
        # Stale or foreign rows differ in any number of ways, which are beside the point.
        deviations += stale if self._failing(stale) or (is_foreign and deviations) else stale + judgement.deviations
        deviations += arrival.absences(earlier, interval)
        # A rule is the user's own word: no cause explains it away, and no accepted batch loosens it.
        broken = [Deviation(finding, "rule") for finding in arrival.broken_rules]
        explained = broken + explain(deviations, before, profile, scope)

        failing = self._failing(deviations + broken)
        is_all_wrong = any(finding.check in ("schema", "freshness") for finding in failing)
        held = set(profile.columns) if is_all_wrong else {name for finding in failing for name in finding.columns}
        judgement.hold_back(past, None if is_all_wrong else held, {finding.check for finding in failing})
        batch = self._batch(arrival, judgement.readings, explained, earlier, past, held)
        if batch.passed and reread(before, profile, self.options):  # other options may be for one run only
            batch.readings = without(batch.readings, store.catalog, ())
        if self.records:
            store.add(batch, replaced)
            self._learn(batch.outline, past, held)
        not_run = [entry for entry in judgement.not_run if self.settings.is_on(entry.check)]
        return Outcome(batch, not_run, deviations, len(past.batches), judgement.is_new_hour)

    def _runs(self, name: str) -> bool:
        return any(check.name == name for check in self.checks)

    def _failing(self, deviations: Sequence[Deviation]) -> list[Finding]:
        findings = (deviation.finding for deviation in deviations)
        return [found for found in findings if self.settings.severity.get(found.check, found.severity) == FAIL]

    def _past(
        self, arrival: Arrival, interval: float, replaced: Batch | None, scope: Scope
    ) -> tuple[list[Batch], Past]:
        """The batches before this one, and those that it is judged by."""
        store, most = self.store, _REMEMBERED_HOURS if interval < DAY / 4 else _REMEMBERED
        earlier = store.up_to(arrival.time, most, None if replaced is None else replaced.number)
        # A file from before the history began is judged by the batches that follow it.
        later = store.after(arrival.time, most)[::-1] if len(earlier) < FEWEST_BATCHES else []
        remembered = later if len(later) > len(earlier) else earlier
        start, categories = arrival.time if arrival.is_dated else None, known_categories(store, remembered)
        alike = as_read_now(remembered, store.catalog, arrival.profile, self.options, scope.names)
        return earlier, Past(store.catalog, alike, arrival.time, interval, start, categories, store.first_ranges)

    def _against_schema(self, arrival: Arrival) -> tuple[Profile, Scope, list[Deviation]]:
        profile, checks, tried = arrival.profile, [check for check in self.checks if check.name == "schema"], []
        for model in [model.outline for model in model_batches(self.store, arrival.time)] or [profile]:
            before = outline_as_read_now(model, profile, self.options)
            scope = scope_of(before, profile, self.settings, FLOORS, self.seed)
            tried.append((model, scope, judge_against_reference(checks, before, profile, scope)[0]))
        return min(tried, key=lambda found: sum(deviation.fails for deviation in found[2]))

    def _batch(
        self,
        arrival: Arrival,
        readings: np.ndarray,
        explained: Sequence[Deviation],
        earlier: Sequence[Batch],
        past: Past,
        held: Collection[str],
    ) -> Batch:
        profile, store = arrival.profile, self.store
        findings = [_in_episode(deviation.finding, earlier) for deviation in explained]
        charted = [deviation.series and store.catalog.number(deviation.series) for deviation in explained]
        untaught = {
            name: sorted(set(past.offered[name]) - store.categories[name]) for name in past.offered if name in held
        }
        outline = for_history(profile)
        batch = Batch(
            arrival.time,
            readings,
            label=arrival.label,
            is_dated=arrival.is_dated,
            rows=profile.rows,
            digest=profile.digest,
            passed=none_fail(findings),
            recorded_at=wall_clock.time(),
            details=details_as_json(findings, charted, outline, untaught),
        )
        batch.outline = outline
        return batch

    def _learn(self, outline: Profile, past: Past, held: Collection[str]) -> None:
        for name, digests in past.offered.items():
            if name not in held:
                self.store.learn_categories(name, digests)
        deciles = {c.name: c.deciles for c in outline.columns.values() if c.kind is Kind.NUMBER and c.name not in held}
        self.store.learn_ranges({name: (own[0], own[-1]) for name, own in deciles.items() if own and own[0] < own[-1]})


def _in_episode(finding: Finding, earlier: Sequence[Batch]) -> Finding:
    """A fault that the batch before had too has lasted since that one's start."""
    previous = next((batch for batch in reversed(earlier) if batch.rows or finding.check == "volume"), None)
    if finding.severity is not FAIL or previous is None or previous.passed or previous.is_accepted:
        return finding
    for old in previous.findings:
        is_same = bool(set(old.columns) & set(finding.columns)) if finding.columns else old.check == finding.check
        if old.severity is FAIL and is_same:
            since = old.since or previous.title
            return replace(finding, since=since, message=f"{finding.message} It has failed since {since}.")
    return finding
