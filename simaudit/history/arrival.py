"""A batch as it arrives: whether it is a retry, a correction, or data that should have been newer."""

import math
import time as wall_clock
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from simaudit.cells.times import DAY, spelled_time
from simaudit.history.batch import Batch
from simaudit.history.store import Store
from simaudit.judging.bands import FEWEST_BATCHES
from simaudit.judging.deviation import Deviation
from simaudit.profiles.profile import Profile
from simaudit.results import FAIL, WARN, Evidence, Finding, Severity
from simaudit.wording import duration

_ADVICE = "Check that new data arrived."
_SHORTEST_REAL_INTERVAL = 600  # batches closer than this are a test or a catch-up, whose gaps mean nothing
# How far a feed's times may outrun the wall clock: by a holiday shutdown, or by more where old files are replayed.
_LONGEST_LEAP, _LONGEST_REPLAYED_LEAP = 21 * DAY, 180 * DAY


@dataclass(frozen=True)
class Arrival:
    profile: Profile
    label: str
    time: float  # on the feed's own clock
    is_dated: bool
    is_live: bool = False  # and not one of many old files, so the wall clock counts
    is_of_now: bool = False  # nothing else tells its time
    broken_rules: Sequence[Finding] = ()  # these are stored, so they quote no cell

    def _follows_at_once(self, batch: Batch, interval: float) -> bool:
        return abs(wall_clock.time() - batch.recorded_at) < interval / 2

    def retried(self, copies: Sequence[Batch], interval: float) -> Batch | None:
        """Of the batches with this content, the one that this is the same delivery as."""
        for batch in reversed(copies):
            is_same = batch.label == self.label and (batch.time == self.time or not (self.is_dated and batch.is_dated))
            if is_same and (not self.is_live or self._follows_at_once(batch, interval)):
                return batch
        return None

    def corrected(self, store: Store, interval: float) -> Batch | None:
        """The recorded batch that this one is a new version of."""
        found = store.labelled(self.label, self.time) if self.is_dated else store.last_recorded()
        if found is None or found.digest == self.profile.digest:
            return None
        if self.is_dated:
            return found
        is_same_period = found.label == self.label and abs(found.time - self.time) < interval / 2
        is_run_again = self.is_live and not self.is_of_now and self._follows_at_once(found, interval)
        return found if is_same_period and (is_run_again or not found.passed) else None

    def staleness(self, store: Store, copies: Sequence[Batch], interval: float) -> Iterator[Deviation]:
        if copies and self.profile.rows:
            yield _deviation(
                "freshness", FAIL, f"This is the same data as {copies[0].title}. {_ADVICE}", "new data", copies[0].title
            )
            return
        last = store.last_recorded()
        if self.is_dated or last is None or last.label != self.label:
            return
        if last.is_accepted if last.is_misdated else self.corrected(store, interval):
            return
        # Where each file has so far been later than the one before, an earlier one under the same name is old data.
        recent = _without_early_ones(store.last_passed(FEWEST_BATCHES))
        are_in_order = all(a.time < b.time and a.recorded_at <= b.recorded_at for a, b in pairwise(recent))
        if len(recent) <= 2 or not are_in_order:
            return
        latest, gaps = recent[-1], _gaps(recent, interval)
        # A batch that leapt ahead may itself be the misdated one, so the rows that it leapt over are still new.
        is_leapt_over = _is_long(gaps[-1], gaps[:-1], interval) and (
            recent[-2].time + interval / 2 < self.time < latest.time - interval / 2
        )
        if self.time < latest.time + interval / 10 and not is_leapt_over:
            message = f"Its rows are no newer than those of {latest.title}. {_ADVICE}"
            yield _deviation("freshness", FAIL, message, "new data", latest.title)
        elif self._outruns_the_wall_clock(recent, interval):
            now = spelled_time(self.time)[:10]
            message = (
                f"Its rows are of {now}, {duration(self.time - latest.time)} after those of {latest.title}. "
                "Check the dates, and how they are written."
            )
            yield _deviation("freshness", FAIL, message, spelled_time(latest.time + interval)[:10], now)

    def _outruns_the_wall_clock(self, recent: Sequence[Batch], interval: float) -> bool:
        if not self.is_live or self.is_of_now or recent[-1].label != self.label:
            return False
        is_replayed = np.median(np.diff([batch.recorded_at for batch in recent])) < interval / 2
        longest = max(_LONGEST_REPLAYED_LEAP if is_replayed else _LONGEST_LEAP, 3 * max(_gaps(recent, interval)))
        return self.time - recent[-1].time > longest + max(0, wall_clock.time() - recent[-1].recorded_at)

    def when_due(self, store: Store, interval: float) -> "Arrival":
        """A delivery of misdated rows takes the time that was due, so that it keeps its place among the batches."""
        last = store.last_recorded()
        if self.is_dated or self.is_of_now or not self.is_live or last is None or last.label != self.label:
            return self
        is_run_again = last.is_misdated and self._follows_at_once(last, interval)
        return replace(self, time=last.time if is_run_again else last.time + interval)

    def absences(self, earlier: Sequence[Batch], interval: float) -> Iterator[Deviation]:
        """No rows before anything is known of the volume, or a longer wait than the feed has had."""
        if not self.profile.rows and len(earlier) < FEWEST_BATCHES:
            yield _deviation("volume", WARN, "It has no rows. Check that the export finished.", None, 0)
        if len(earlier) > FEWEST_BATCHES and interval >= _SHORTEST_REAL_INTERVAL:
            *usual, wait = _gaps([*earlier, self], interval)
            if _is_long(wait, usual, interval):
                message = (
                    f"It is {duration(wait)} since the batch before, and it was never over {duration(max(usual))}. "
                    "Check for a missing delivery."
                )
                yield _deviation("freshness", WARN, message, max(usual), wait)


def _without_early_ones(batches: Sequence[Batch]) -> list[Batch]:
    """One that came after a gap, which others then filled, does not show that the feed keeps no order."""
    return [
        batch
        for at, batch in enumerate(batches)
        if all(earlier.recorded_at <= batch.recorded_at for earlier in batches[:at])
        or all(finding.check != "freshness" for finding in batch.findings)
    ]


def _gaps(batches: Sequence[Batch | Arrival], interval: float) -> list[float]:
    """A named date is the start of a period, and the time of the rows lies within one, so part of a gap is no wait."""
    gaps = []
    for before, after in pairwise(batches):
        gap = after.time - before.time
        if before.is_dated and not after.is_dated:
            # The window after the last of a long table may have been left out as incomplete.
            gap = interval * max(1, math.floor(gap / interval) - 1)
        elif after.is_dated and not before.is_dated:
            gap = interval * math.ceil(gap / interval)
        gaps.append(gap)
    return gaps


def _is_long(gap: float, usual: Sequence[float], interval: float) -> bool:
    return gap >= max(usual) + 0.6 * interval  # a little over half, as months differ in length


def _deviation(check: str, severity: Severity, message: str, expected: Evidence, observed: Evidence) -> Deviation:
    return Deviation(Finding(check, severity, (), None, None, message, None, expected, observed), "arrival")
