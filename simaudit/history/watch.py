"""Judges one batch after another against a history, and records them."""

import time as wall_clock
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

import numpy as np

from simaudit.cells.times import DAY
from simaudit.checks.registry import FLOORS
from simaudit.history.batch import Batch, details_as_json
from simaudit.history.store import Store
from simaudit.judging.bands import FEWEST_BATCHES
from simaudit.judging.causes import Deviation, explain
from simaudit.judging.check import Check
from simaudit.judging.history import judge_against_past
from simaudit.judging.measurement import Scope
from simaudit.judging.past import Past
from simaudit.judging.reference import judge_against_reference
from simaudit.judging.scoping import scope_of
from simaudit.profiles.privacy import for_history
from simaudit.profiles.profile import Profile
from simaudit.results import FAIL, WARN, Finding, NotRun
from simaudit.settings import Settings
from simaudit.table import Kind, Meaning
from simaudit.wording import duration

# Four months of days show three month ends, and three weeks of hours show each weekend hour six times.
_REMEMBERED, _REMEMBERED_HOURS = 125, 3 * 7 * 24
_TIMES_FOR_AN_INTERVAL = 31
_ROWS_FOR_A_ROLE = 50


@dataclass(frozen=True)
class Arrival:
    profile: Profile
    label: str
    time: float  # on the feed's own clock
    is_dated: bool
    is_live: bool = False  # and not one of many old files, so the wall clock counts
    is_of_now: bool = False  # nothing else tells its time
    broken_rules: Sequence[Finding] = ()  # these are stored, so they quote no cell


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
    _schema: list[Check] = field(init=False)

    def __post_init__(self) -> None:
        self._schema = [check for check in self.checks if check.name == "schema"]

    def interval(self) -> float:
        """The usual seconds from one batch to the next."""
        if self.fixed_interval:
            return self.fixed_interval
        times = self.store.times(_TIMES_FOR_AN_INTERVAL)
        return float(np.median(np.diff(times))) if len(times) > 1 else DAY

    def _models(self, time: float) -> list[Batch]:
        """The batches whose schema is right: the last that passed, and a later one that was accepted."""
        passed, accepted = (self.store.last_good(time, is_accepted) for is_accepted in (False, True))
        is_open = accepted is not None and (
            passed is None or (passed.time, passed.number) < (accepted.time, accepted.number) <= (time, np.inf)
        )
        return [batch for batch in (accepted if is_open else None, passed) if batch is not None]

    def expected_meanings(self, time: float) -> dict[str, Meaning]:
        found: dict[str, Meaning] = {}
        for model in self._models(time):
            for name, column in model.outline.columns.items():
                # In a few rows any text is all distinct.
                is_settled = not column.is_free_text or column.present >= _ROWS_FOR_A_ROLE
                # A number or a time is only ever read as one if it is one, so that suits either model.
                if is_settled and (name not in found or column.kind in (Kind.NUMBER, Kind.TIME)):
                    found[name] = column.meaning
        return found

    def judge(self, arrival: Arrival) -> Outcome:
        store, profile, interval = self.store, arrival.profile, self.interval()
        copies = store.with_content(profile.digest, profile.rows)
        if retried := next((batch for batch in reversed(copies) if _is_retry(batch, arrival, interval)), None):
            return Outcome(retried, was_recorded_before=True)
        replaced = self._corrected(arrival, interval)
        most = _REMEMBERED_HOURS if interval < DAY / 4 else _REMEMBERED
        earlier = store.up_to(arrival.time, most, None if replaced is None else replaced.number)
        # A file from before the history began is judged by the batches that follow it.
        later = store.after(arrival.time, most)[::-1] if len(earlier) < FEWEST_BATCHES else []
        remembered = later if len(later) > len(earlier) else earlier
        start = arrival.time if arrival.is_dated else None
        past = Past(
            store.catalog, remembered, arrival.time, interval, start, self._categories(remembered), store.first_ranges
        )

        before, scope, deviations = self._against_schema(arrival)
        deviations += self._staleness(arrival, copies if profile.rows else [], earlier, interval)
        is_foreign = any(self._fails(deviation) for deviation in deviations)
        judgement = judge_against_past(self.checks, profile, past, scope)
        # Stale or foreign rows differ in any number of ways, which are beside the point.
        is_beside_the_point = is_foreign and (
            len(scope.names) < len(before.columns) / 2 or any(d.check == "freshness" for d in deviations)
        )
        deviations += [] if is_beside_the_point else judgement.deviations
        learned_from = sum(batch.rows > 0 for batch in remembered)
        deviations += _gaps(arrival, earlier, interval, learned_from)
        # A rule is the user's own word: no cause explains it away, and no accepted batch loosens it.
        explained = [Deviation(finding, "rule") for finding in arrival.broken_rules]
        explained += explain(deviations, before, profile, scope)

        failing = [deviation.finding for deviation in deviations if self._fails(deviation)]
        failing += [finding for finding in arrival.broken_rules if finding.severity is FAIL]
        columns = {name for finding in failing for name in finding.columns}
        is_all_wrong = is_foreign or any(finding.check == "freshness" for finding in failing)
        judgement.hold_back(
            past, None if is_all_wrong else columns, {"joint", *(f.check for f in failing)} if failing else ()
        )
        findings = [_in_episode(deviation.finding, earlier) for deviation in explained]
        charted = [deviation.series and store.catalog.number(deviation.series) for deviation in explained]
        new_categories = {name: sorted(set(digests) - store.categories[name]) for name, digests in past.offered.items()}
        held = {name: digests for name, digests in new_categories.items() if is_all_wrong or name in columns}
        outline = for_history(profile)
        batch = Batch(
            arrival.time,
            judgement.readings,
            label=arrival.label,
            is_dated=arrival.is_dated,
            rows=profile.rows,
            digest=profile.digest,
            passed=all(finding.severity is not FAIL for finding in findings),
            recorded_at=wall_clock.time(),
            details=details_as_json(findings, charted, outline, held),
        )
        batch.outline = outline
        if self.records:
            store.add(batch, replaced)
            if not is_all_wrong:
                self._learn(outline, past, columns)
        not_run = [entry for entry in judgement.not_run if self.settings.is_on(entry.check)]
        return Outcome(batch, not_run, deviations, learned_from, judgement.is_new_hour)

    def _fails(self, deviation: Deviation) -> bool:
        return self.settings.severity.get(deviation.check, deviation.finding.severity) == FAIL

    def _learn(self, outline: Profile, past: Past, failing: Collection[str]) -> None:
        for name, digests in past.offered.items():
            if name not in failing:
                self.store.learn_categories(name, digests)
        measures = (
            c for c in outline.columns.values() if c.kind is Kind.NUMBER and c.deciles and c.name not in failing
        )
        self.store.learn_ranges(
            {c.name: (c.deciles[0], c.deciles[-1]) for c in measures if c.deciles[0] < c.deciles[-1]}
        )

    def _categories(self, remembered: Sequence[Batch]) -> Mapping[str, Collection[str]]:
        """A category that came with an accepted batch is learned if the next batch has it too."""
        known = dict(self.store.categories)
        for batch in takewhile(lambda batch: not (batch.passed and batch.rows), reversed(remembered)):
            for name, digests in batch.new_categories.items() if batch.is_accepted else ():
                known[name] = {*known.get(name, ()), *digests}
        return known

    def _corrected(self, arrival: Arrival, interval: float) -> Batch | None:
        """The recorded batch that this one is a new version of."""
        if arrival.is_dated:
            found = self.store.labelled(arrival.label, arrival.time)
        else:
            found = self.store.last_recorded()
            is_same_period = (
                found is not None and found.label == arrival.label and abs(found.time - arrival.time) < interval / 2
            )
            if (
                found is None
                or not is_same_period
                or (found.passed and (arrival.is_of_now or not arrival.is_live or not _is_soon(found, interval)))
            ):
                return None
        return found if found is not None and found.digest != arrival.profile.digest else None

    def _against_schema(self, arrival: Arrival) -> tuple[Profile, Scope, list[Deviation]]:
        profile, tried = arrival.profile, []
        for before in [model.outline for model in self._models(arrival.time)] or [profile]:
            scope = scope_of(before, profile, self.settings, FLOORS, self.seed)
            tried.append((before, scope, judge_against_reference(self._schema, before, profile, scope)[0]))
        return min(tried, key=lambda found: sum(deviation.fails for deviation in found[2]))

    def _staleness(
        self, arrival: Arrival, copies: list[Batch], earlier: list[Batch], interval: float
    ) -> list[Deviation]:
        if not any(check.name == "freshness" for check in self.checks):
            return []
        if copies:
            return [
                _freshness(f"This is the same data as {copies[0].title}. Check that new data arrived.", copies[0].title)
            ]
        last = self.store.last_recorded()
        if arrival.is_dated or last is None or last.label != arrival.label or self._corrected(arrival, interval):
            return []
        # Where each file has so far been later than the one before, an earlier one under the same name is old data.
        recent = [batch for batch in self.store.up_to(np.inf, FEWEST_BATCHES) if batch.passed]
        has_advanced = len(recent) > 2 and all(
            a.time < b.time and (a.number or 0) < (b.number or 0) for a, b in pairwise(recent)
        )
        if has_advanced and arrival.time < recent[-1].time + interval / 10:
            return [
                _freshness(
                    f"Its rows are no newer than those of {recent[-1].title}. Check that new data arrived.",
                    recent[-1].title,
                )
            ]
        return []


def _freshness(message: str, observed: str) -> Deviation:
    return Deviation(Finding("freshness", FAIL, (), None, None, message, None, "new data", observed), "stale")


def _is_soon(batch: Batch, interval: float) -> bool:
    return wall_clock.time() - batch.recorded_at < interval / 2


def _is_retry(batch: Batch, arrival: Arrival, interval: float) -> bool:
    is_same = batch.label == arrival.label and (batch.time == arrival.time or not arrival.is_dated)
    return is_same and (not arrival.is_live or _is_soon(batch, interval))


def _gaps(arrival: Arrival, earlier: list[Batch], interval: float, learned_from: int) -> list[Deviation]:
    """A batch with no rows before anything is known, or a longer wait than the feed has had."""
    if not arrival.profile.rows and learned_from < FEWEST_BATCHES:
        return [
            Deviation(
                Finding(
                    "volume", WARN, (), None, None, "It has no rows. Check that the export finished.", None, None, 0
                ),
                "empty",
            )
        ]
    if len(earlier) <= FEWEST_BATCHES or interval < 600:
        return []
    *usual, wait = np.diff([*(batch.time for batch in earlier), arrival.time])
    if wait < max(usual) + 0.6 * interval:
        return []
    message = (
        f"It is {duration(wait)} since the batch before, and it was never over {duration(max(usual))}. "
        "Check for a missing delivery."
    )
    return [Deviation(Finding("freshness", WARN, (), None, None, message, None, float(max(usual)), float(wait)), "gap")]


def _in_episode(finding: Finding, earlier: list[Batch]) -> Finding:
    """A fault that the batch before had too has lasted since that one's start."""
    previous = next((batch for batch in reversed(earlier) if batch.rows or finding.check == "volume"), None)
    if finding.severity is not FAIL or previous is None or previous.passed or previous.is_accepted:
        return finding
    for old in previous.findings:
        is_same = not set(old.columns).isdisjoint(finding.columns) or (old.check, old.columns) == (
            finding.check,
            finding.columns,
        )
        if old.severity is FAIL and is_same:
            since = old.since or previous.title
            return replace(finding, since=since, message=f"{finding.message} It has failed since {since}.")
    return finding
