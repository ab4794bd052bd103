"""A batch as it arrives: whether it is a retry, a correction, or data that should have been newer."""

import time as wall_clock
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from simaudit.history.batch import Batch
from simaudit.history.store import Store
from simaudit.judging.bands import FEWEST_BATCHES
from simaudit.judging.deviation import Deviation
from simaudit.profiles.profile import Profile
from simaudit.results import FAIL, WARN, Evidence, Finding, Severity
from simaudit.wording import duration

_ADVICE = "Check that new data arrived."
_SHORTEST_REAL_INTERVAL = 600  # batches closer than this are a test or a catch-up, whose gaps mean nothing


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
        return wall_clock.time() - batch.recorded_at < interval / 2

    def retried(self, copies: Sequence[Batch], interval: float) -> Batch | None:
        """Of the batches with this content, the one that this is the same delivery as."""
        for batch in reversed(copies):
            is_same = batch.label == self.label and (batch.time == self.time or not self.is_dated)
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
        if self.is_dated or last is None or last.label != self.label or self.corrected(store, interval):
            return
        # Where each file has so far been later than the one before, an earlier one under the same name is old data.
        recent = [batch for batch in store.up_to(np.inf, FEWEST_BATCHES) if batch.passed]
        are_in_order = all(a.time < b.time and a.recorded_at <= b.recorded_at for a, b in pairwise(recent))
        if len(recent) > 2 and are_in_order and self.time < recent[-1].time + interval / 10:
            message = f"Its rows are no newer than those of {recent[-1].title}. {_ADVICE}"
            yield _deviation("freshness", FAIL, message, "new data", recent[-1].title)

    def absences(self, earlier: Sequence[Batch], interval: float) -> Iterator[Deviation]:
        """No rows before anything is known of the volume, or a longer wait than the feed has had."""
        if not self.profile.rows and len(earlier) < FEWEST_BATCHES:
            yield _deviation("volume", WARN, "It has no rows. Check that the export finished.", None, 0)
        if len(earlier) > FEWEST_BATCHES and interval >= _SHORTEST_REAL_INTERVAL:
            *usual, wait = np.diff([*(batch.time for batch in earlier), self.time]).tolist()
            if wait >= max(usual) + 0.6 * interval:  # a little over half, as months differ in length
                message = (
                    f"It is {duration(wait)} since the batch before, and it was never over {duration(max(usual))}. "
                    "Check for a missing delivery."
                )
                yield _deviation("freshness", WARN, message, max(usual), wait)


def _deviation(check: str, severity: Severity, message: str, expected: Evidence, observed: Evidence) -> Deviation:
    return Deviation(Finding(check, severity, (), None, None, message, None, expected, observed), "arrival")
