"""How many rows there are, and whether they are new: `rows` for drift, `volume` and `freshness` for monitor."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from simaudit.cells.times import spelled_time
from simaudit.judging.measurement import Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.profiles.clock import YEAR, clock_column, usual_times
from simaudit.profiles.profile import Profile
from simaudit.results import FAIL, WARN, Severity
from simaudit.table import Kind
from simaudit.wording import counted

FEWEST_ROWS = 30  # below this, the tests can show only gross changes
_HOLIDAY = 0.3  # the widest floor, so that even an uneven feed shows a file cut in half
_LONGEST_STEP = 2 * YEAR  # of a date such as the start of a financial year
_SURELY_FIXED = 28  # batches with the same count
_FIXED_FLOOR = 0.05  # a day has an hour fewer when the clocks change
VOLUME = Series("volume", "Rows", (), Scale.COUNT)
_SPREAD_OF_A_COUNT = 4  # standard deviations, were the rows to arrive at random


@dataclass
class Size(Measurement):
    rows: int

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        before, after = reference.rows, self.rows

        def change(test: str, severity: Severity, rest: str) -> Change:
            message = partial(str, f"{counted(before, 'row')} → {after:,}{rest}")
            return Change(test, (), abs(after / before - 1), message, before, after, severity=severity)

        if after == 0 or (after < FEWEST_ROWS and after < before / 2):
            yield change("size" if after else "empty", FAIL, ". Check that the export finished.")
            return
        if min(before, after) < FEWEST_ROWS:
            yield change("few", WARN, f": under {FEWEST_ROWS} are too few to judge any but gross changes.")
        if after <= before / 2 or after >= before * 2:
            yield change("size", WARN, f", ×{after / before:.2g}. Check for a partial or repeated load.")

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        counts = past.values(VOLUME)
        # A count that has never varied, such as one row for each shop, has no chance in it.
        is_fixed = len(counts) > 0 and (counts == counts[-1]).mean() > 0.5
        doubt = 0 if is_fixed else _SPREAD_OF_A_COUNT * self.rows**0.5
        # A feed with quiet days in its week has quiet holidays too, which no weekday foretells.
        usual = np.quantile(counts, [0.1, 0.9]) if len(counts) else np.ones(2)
        floor = scope.floor(
            "volume", (), float(np.clip(1.2 * (1 - usual[0] / max(usual[1], 1)), scope.floors["volume"], _HOLIDAY))
        )
        if len(counts) >= _SURELY_FIXED and np.ptp(counts[-_SURELY_FIXED:]) == 0:
            floor = scope.floor("volume", (), _FIXED_FLOOR)
        yield Reading(VOLUME, self.rows, floor, doubt=(doubt, doubt), advice="Check for a partial or repeated load.")


def floor_from_date(past: Memory, series: Series, usual: float) -> float:
    """A date that mostly stands still while the batches move on, such as a billing period, steps now and then."""
    steps = np.diff(past.values(series))
    return max(usual, _LONGEST_STEP) if len(steps) and np.median(steps) < -past.interval / 2 else usual


def _is_migration(before: Profile, now: Profile) -> bool:
    """Whether the tables come through different kinds of source, so that the user hopes to find them the same."""
    if before.reading.get("format", "").startswith("baseline"):  # it does not say where its table came from
        return False
    return any(before.reading.get(key) != now.reading.get(key) for key in ("format", "stored on"))


@dataclass
class Freshness(Measurement):
    profile: Profile

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        before, now = reference.profile, self.profile
        if (before.rows, before.digest) == (now.rows, now.digest):
            if not _is_migration(before, now):
                message = "This is the same table as the reference. Check that new data arrived."
                yield Change("same", (), 0, partial(str, message), severity=WARN)
            return
        latest = {
            name: (old, new)
            for name in scope.names
            if before.columns[name].kind is Kind.TIME and name not in scope.describing
            if (old := before.columns[name].high) is not None and (new := now.columns[name].high) is not None
        }
        if latest and all(new <= old for old, new in latest.values()):
            name = max(latest, key=latest.__getitem__)
            was, still = map(spelled_time, latest[name])
            message = f"The latest time has not advanced: {was} → {still}. Check that new data arrived."
            yield Change("stale", (name,), 0, partial(str, message), was, still, severity=WARN)

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        name = clock_column(self.profile, scope.settings.time)
        if name in scope.names and name and past.start is not None and len(times := usual_times(self.profile, name)):
            series = Series("freshness", "Latest time, from the batch's date", (name,), Scale.SECONDS)
            floor, advice = floor_from_date(past, series, 0.75 * past.interval), "Check that new data arrived."
            yield Reading(series, times[-1] - past.start, floor, direction=-1, advice=advice)


def measure_rows(profile: Profile, scope: Scope) -> Iterator[Measurement]:
    yield Size(profile.rows)
    if profile.rows:
        yield Freshness(profile)


def measure_volume(profile: Profile, scope: Scope) -> Iterator[Measurement]:
    yield Size(profile.rows)


def measure_freshness(profile: Profile, scope: Scope) -> Iterator[Measurement]:
    yield Freshness(profile)
