"""Judges a batch's readings against their own past."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from simaudit.judging.bands import FEWEST_BATCHES, expected_bands
from simaudit.judging.check import Check
from simaudit.judging.deviation import Deviation
from simaudit.judging.forecast import SHORTEST_DAY, hour_slots
from simaudit.judging.measurement import CannotRun, Reading, Scale, Scope
from simaudit.judging.past import READINGS, Past, Status, is_multiplied
from simaudit.judging.precedents import BATCHES_TO_CONFIRM, accepted_extent, accepted_precedent, recurring_precedents
from simaudit.judging.sentences import describe_reading, plain_value
from simaudit.profiles.profile import Profile
from simaudit.results import FAIL, Finding, NotRun, Segment
from simaudit.stats.two_sample import fisher

_MOST_OF_THEM = 2  # of three sightings
_LIKE_A_SHARE = 0.1  # how far a share may lie from an accepted one
_SAME_AT_ANY_HOUR = ("format", "nulls", "duplicates", "freshness")


@dataclass(slots=True)
class _Expectation:
    reading: Reading
    expected: float
    low: float
    high: float
    past_rows: float
    level: float

    def limits(self, stretch: float = 1) -> tuple[float, float]:
        """The band, with the reading's own doubt and floor. `stretch` is the factor of a change of unit."""
        reading = self.reading
        if reading.band:
            return reading.band
        floor = reading.floor * (self.expected if reading.series.scale is Scale.COUNT else 1 / stretch)
        # A low value could have been higher by its upper doubt, and the reverse.
        below = max(floor, math.hypot(self.expected - self.low, reading.doubt[1] / stretch))
        above = max(floor, math.hypot(self.high - self.expected, reading.doubt[0] / stretch))
        return (
            -math.inf if reading.direction > 0 else self.expected - below,
            math.inf if reading.direction < 0 else self.expected + above,
        )

    def limits_of_the_past(self) -> tuple[float, float]:
        """A broken batch's own doubt is as wild as its values, and says nothing of what was expected."""
        return (self.low, self.high) if any(self.reading.doubt) else self.limits()

    def allows(self, value: float, stretch: float = 1) -> bool:
        low, high = self.limits(stretch)
        slack = 1e-9 * abs(value) + 1e-12
        if low - slack <= value <= high + slack:
            return True
        rows, past_rows = self.reading.rows, round(self.past_rows)
        if not rows or not past_rows:
            return False
        chance = fisher(round(self.expected * past_rows), past_rows, round(min(max(value, 0), 1) * rows), rows)
        return chance > self.level

    def is_like(self, past: Past, at: int, place: int) -> bool:
        """Whether the reading deviates as that of an earlier batch did."""
        value, scale = self.reading.value, self.reading.series.scale
        was, expected = past.raw[at, place], past.expected[at, place]
        if np.isnan(expected):  # it was learned unjudged
            expected = self.expected
        if (was - expected) * (value - self.expected) < 0 or (
            scale is Scale.SHARE and abs(was - expected) < abs(value - self.expected) / 2
        ):
            return False
        if scale is Scale.SHARE:
            rows = max(self.reading.rows, 1)
            noise = 4 * math.sqrt(2 * was * (1 - was) / rows)
            return abs(value - was) <= max(noise, min(_LIKE_A_SHARE, abs(was - expected)))
        if is_multiplied(scale, expected, was) and was:
            return self.allows(value * expected / was, was / expected if scale is Scale.AMOUNT else 1)
        return self.allows(value - (was - expected))


@dataclass
class Judgement:
    deviations: list[Deviation]
    not_run: list[NotRun]
    readings: np.ndarray
    is_ordinary: list[bool]  # well inside its band, so untouched by whatever failed
    is_new_hour: bool  # of a feed with several batches a day, so that little could be judged

    def hold_back(self, past: Past, columns: Collection[str] | None, checks: Collection[str]) -> None:
        """What failed teaches nothing: these columns, or with None the whole batch. What only warned does."""
        series, status = (past.catalog.series[number] for number in self.readings["series"]), self.readings["status"]
        for at, found in enumerate(series):
            is_failing = (
                columns is None
                or not set(columns).isdisjoint(found.columns)
                or (bool(checks) and not found.columns and found.check in {*checks, "joint"})
            )
            if (
                is_failing
                and not (columns is not None and self.is_ordinary[at])
                and status[at] in (Status.LEARNED, Status.NEW_LEVEL)
            ):
                status[at] = Status.HELD_BACK if status[at] == Status.LEARNED else Status.LIKE_ACCEPTED


def _status(expectation: _Expectation, past: Past) -> Status:
    if expectation.allows(expectation.reading.value):
        return Status.LEARNED
    place = past.place(expectation.reading.series)
    if (precedent := accepted_precedent(past, place)) and expectation.is_like(past, precedent[0], place):
        return Status.NEW_LEVEL if precedent[1] + 1 >= BATCHES_TO_CONFIRM else Status.LIKE_ACCEPTED
    move = expectation.reading.value - expectation.expected
    if (extent := accepted_extent(past, place, np.sign(move))) and abs(move) <= extent:
        return Status.HELD_BACK
    for earlier in recurring_precedents(past, place):
        if sum(expectation.is_like(past, at, place) for at in earlier) >= _MOST_OF_THEM:
            return Status.HELD_BACK
    return Status.FAILED


def _deviation(expectation: _Expectation) -> Deviation:
    reading, series, expected = expectation.reading, expectation.reading.series, expectation.expected
    low, high = expectation.limits_of_the_past()
    gap = abs(reading.value - expected)
    # Shares and scores differ by their own measure. The rest are put from 0 to 1 by their band, which is at 0.5.
    reach = high - expected if reading.value > expected else expected - low
    effect = gap if series.scale in (Scale.SHARE, Scale.SCORE) else gap / (gap + abs(reach))
    finding = Finding(
        series.check,
        FAIL,
        series.columns,
        effect,
        None,
        describe_reading(reading, expected, low, high),
        None,
        plain_value(series.scale, expected),
        plain_value(series.scale, reading.value),
        series.segment and Segment(*series.segment),
    )
    return Deviation(finding, reading.test, reading.faulty_rows, series, reading.rest_moved)


def judge_against_past(checks: Sequence[Check], profile: Profile, past: Past, scope: Scope) -> Judgement:
    readings: list[Reading] = []
    not_run = []
    for check in checks:
        if check.measure is not None and (profile.rows or check.is_structural):
            try:
                readings += [
                    reading for found in check.measure(profile, scope) for reading in found.readings(past, scope)
                ]
            except CannotRun as reason:
                not_run.append(NotRun(check.name, str(reason)))
    readings = [reading for reading in readings if math.isfinite(reading.value)]
    bands = expected_bands(readings, past, scope.settings.alpha, {check.name: check.alpha_share for check in checks})
    is_hourly = 600 < past.interval < SHORTEST_DAY
    is_new_hour = is_hourly and hour_slots(np.array(past.time)) not in hour_slots(past.times)
    deviations, rows, are_ordinary = [], [], []
    for reading, expected, low, high, batches, past_rows, level in zip(
        readings, *(part.tolist() for part in bands), strict=True
    ):
        check_name, status, limits = reading.series.check, Status.LEARNED, (np.nan, np.nan)
        is_ready = batches >= (1 if reading.is_from_first else FEWEST_BATCHES)
        if reading.is_judged and is_ready and (not is_new_hour or check_name in _SAME_AT_ANY_HOUR):
            expectation = _Expectation(reading, expected, low, high, past_rows, level)
            limits = expectation.limits()
            if not limits[0] <= reading.value <= limits[1]:
                status = _status(expectation, past)
            if status is Status.FAILED:
                deviations.append(_deviation(expectation))
                limits = expectation.limits_of_the_past()
                if scope.settings.severity.get(check_name, FAIL) != FAIL:
                    status = Status.LEARNED
        is_forecast = reading.margin is None and reading.band is None and not math.isnan(limits[0])
        are_ordinary.append(is_forecast and (low + expected) / 2 <= reading.value <= (high + expected) / 2)
        rows.append((past.catalog.number(reading.series), status, reading.rows, reading.value, expected, *limits))
    return Judgement(deviations, not_run, np.array(rows, READINGS), are_ordinary, is_new_hour)
