"""Placeholder and far-off dates, a collapse to one time, a shifted time of day, and dates that describe rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Self

import numpy as np

from simaudit.cells.times import DAY, HOUR, spelled_time
from simaudit.checks.gates.collapse import ADVICE, collapse_floor
from simaudit.checks.gates.numbers import Numbers, quantile_doubts
from simaudit.checks.gates.size import floor_from_date
from simaudit.checks.gates.time_order import TimeOrder
from simaudit.judging.forecast import SHORTEST_DAY
from simaudit.judging.measurement import Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.judging.shares import Share
from simaudit.profiles.clock import YEAR, are_stray, usual_span, usual_times
from simaudit.profiles.profile import Profile
from simaudit.stats.two_sample import chi_square, fisher_rise
from simaudit.table import Kind
from simaudit.wording import duration, percent

_ZONE_ADVICE = "Check for a change of time zone."
_PART_ADVICE = "Check for a load that was cut off, or for rows of another period."
_DATE_ADVICE = "Check the dates, and how they are written."
_LEAST_SHIFT = 2 * HOUR  # daylight saving time moves the hours by one
_MOST_BETWEEN_ZONES = 16 * HOUR  # a larger shift is put down to the dates, and not to the zone
_FAR_AHEAD, _FAR_BEHIND = 20 * YEAR, 50 * YEAR  # an earlier period is a fair thing to compare
_AS_MILLISECONDS = 60 * DAY  # any seconds since 1970, read in a smaller unit, come to less
_WIDE_GAP = YEAR / 2  # longer than any holiday, and shorter than a wrong year leaves
_APART = "Times far apart from the rest"
_MOST_PAIRED = 8  # time columns


def _clock(seconds: float) -> str:
    return spelled_time(seconds % DAY + 1)[11:16]


def _mean_time_of_day(seconds: np.ndarray) -> tuple[float, float]:
    """The mean around the clock, and how strongly the times gather there, from 0 to 1."""
    mean = np.exp(2j * np.pi * (seconds % DAY) / DAY).mean()
    return float(np.angle(mean) / (2 * np.pi) * DAY % DAY), float(abs(mean))


def _unbroken_span(times: np.ndarray) -> tuple[float, float]:
    """From the middle half of the sorted times outwards, up to the first wide gap on each side."""
    lower, upper = len(times) // 4, 3 * len(times) // 4
    gaps = np.flatnonzero(np.diff(times) > max(_WIDE_GAP, times[upper] - times[lower]))
    return times[gaps[gaps < lower].max(initial=-1) + 1], times[gaps[gaps >= upper].min(initial=len(times) - 1)]


@dataclass
class EventTimes(Measurement):
    profile: Profile
    name: str

    def __post_init__(self) -> None:
        self.key, self.column = (self.name,), self.profile.columns[self.name]
        self.times = usual_times(self.profile, self.name)

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        if not len(self.times) or not len(reference.times):
            return
        latest, middle = reference.times[-1], self.times[len(self.times) // 2]
        if middle - latest > _FAR_AHEAD:
            was, now = spelled_time(latest), spelled_time(middle)
            message = f"The times lie {duration(middle - latest)} ahead of the reference: {was} → {now}."
            yield Change("far", self.key, 1, partial(str, message), was, now)
        earliest, is_1970 = reference.times[0], 0 < middle < _AS_MILLISECONDS
        if earliest - middle > (YEAR if is_1970 else _FAR_BEHIND):
            was, now = spelled_time(earliest), spelled_time(middle)
            advice = "Check for seconds read as milliseconds." if is_1970 else _DATE_ADVICE
            message = f"The times lie {duration(earliest - middle)} before the reference: {was} → {now}. {advice}"
            yield Change("far", self.key, 1, partial(str, message), was, now)
        # In a small table a long tail has gaps, so the times must also reach twice as far as the reference's.
        (low, high), usual = _unbroken_span(self.times), reference.times[len(reference.times) // 2]
        apart = self._apart(min(low, middle - 2 * (usual - earliest)), max(high, middle + 2 * (latest - usual)))
        yield from apart.changes(reference._apart(earliest, latest), scope)
        yield from self._collapse(reference)
        yield from self._time_of_day(reference)

    def _apart(self, low: float, high: float) -> Share:
        found = self.times[(self.times < low) | (self.times > high)]
        advice = f"One is {spelled_time(found[len(found) // 2])[:10]}. Check for a wrong year." if len(found) else ""
        rows = partial(np.isin, self.profile.values(self.name), found)
        return Share("time", _APART, self.name, len(found), len(self.times), advice, True, rows)

    def _collapse(self, reference: Self) -> Iterator[Change]:
        before, now = reference.column, self.column
        old, new = before.commonest or 0, now.commonest or 0
        # One day's rows share a date, so a time must also hold far more rows than any did before.
        if new >= 0.25 and new >= 3 * old and new * now.present >= 3 * old * before.present:
            message = (
                f"One time now fills {percent(new)} of the rows, where the commonest filled {percent(old)}. {ADVICE}"
            )
            chance = partial(
                fisher_rise, round(old * before.present), before.present, round(new * now.present), now.present
            )
            yield Change("constant", self.key, new - old, partial(str, message), old, new, chance, 2)

    def _time_of_day(self, reference: Self) -> Iterator[Change]:
        if not (reference.column.hours and self.column.hours):
            return
        before, after = (np.array(side.column.hours) for side in (reference, self))
        flow = np.cumsum(after / after.sum() - before / before.sum())
        moved = float(np.abs(flow - np.median(flow)).sum()) * HOUR  # how far the rows must move around the clock
        # A level day with a peak moves only its peak, so the best turn of the clock counts too.
        misfits = [np.abs(np.roll(before / before.sum(), hours) - after / after.sum()).sum() for hours in range(24)]
        turn = (int(np.argmin(misfits)) + 12) % 24 - 12 if min(misfits) < misfits[0] / 2 else 0
        if max(moved, abs(turn) * HOUR) < _LEAST_SHIFT:
            return
        was, now = (_clock(int(np.argmax(side)) * HOUR) for side in (before, after))
        message = f"The time of day moved by about {duration(turn * HOUR)}" if turn else "The hours of the day changed"
        advice = _ZONE_ADVICE if turn else "Check for missing hours, or for a change in how the times are written."
        message += f": the busiest was {was} and is now {now} (UTC, if the times have a zone). {advice}"
        yield Change(
            "time of day",
            self.key,
            float(misfits[0]) / 2,
            partial(str, message),
            was,
            now,
            partial(chi_square, before, after),
            2,
            usual_floor=0.1,
        )

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        times, series = self.times, partial(Series, "time", columns=self.key)
        if not len(times):
            return
        yield from self._apart(*_unbroken_span(times)).readings(past, scope)
        commonest = series("Share of the commonest time", scale=Scale.SHARE)
        floor = scope.floor("time", self.key, collapse_floor(past, commonest))
        yield Reading(
            commonest,
            self.column.commonest or 0,
            floor,
            self.column.present,
            direction=1,
            test="constant",
            advice=ADVICE,
        )
        least = max(_LEAST_SHIFT, 0.05 * past.interval)
        names = {"Start of the times": 0.02, "Middle of the times": 0.5, "End of the times": 0.98}
        points = list(quantile_doubts(times, list(names.values()), 0))
        span = Reading(series("Span of the times", scale=Scale.SECONDS), points[-1][0] - points[0][0], is_judged=False)
        yield span
        # Another zone moves both ends alike.
        spans = past.values(span.series)
        is_whole = len(spans) > 0 and spans.min() - HOUR <= span.value <= spans.max() + HOUR
        advice = _ZONE_ADVICE if is_whole else _PART_ADVICE
        if past.start is not None:
            for name, (value, doubt) in zip(names, points, strict=True):
                own, offset = series(f"{name}, from the batch's date", scale=Scale.SECONDS), value - past.start
                if is_whole and len(known := past.values(own)) and abs(offset - known[-1]) > _MOST_BETWEEN_ZONES:
                    advice = _DATE_ADVICE
                floor = floor_from_date(past, own, least)
                yield Reading(own, offset, floor, doubt=doubt, test="time of day", advice=advice)
        mean, strength = _mean_time_of_day(times)
        if past.interval >= SHORTEST_DAY and strength > 0.2:
            own = series("Mean time of day", scale=Scale.SECONDS)
            usual = np.median(known) if len(known := past.values(own)) else DAY / 2
            doubt = 3 * DAY / (2 * np.pi * strength * np.sqrt(2 * len(times)))  # three standard errors
            value = usual + (mean - usual + DAY / 2) % DAY - DAY / 2
            yield Reading(own, value, _LEAST_SHIFT, doubt=(doubt, doubt), test="time of day", advice=advice)


def measure(profile: Profile, scope: Scope) -> Iterator[Measurement]:
    names = [name for name in scope.names if profile.columns[name].kind is Kind.TIME and len(profile.ordered(name))]
    yield from (TimeOrder(profile, *pair) for pair in combinations(sorted(names[:_MOST_PAIRED]), 2))
    for name in names:
        column, ordered = profile.columns[name], profile.ordered(name)
        span = usual_span(ordered)
        stray = ordered[are_stray(ordered, span)]
        advice = f"One is {spelled_time(stray[len(stray) // 2])[:10]}. Check for a default value." if len(stray) else ""
        rows = partial(are_stray, profile.values(name), span)
        yield Share("time", "Placeholder or far-off dates", name, len(stray), len(ordered), advice, True, rows)
        if name not in scope.describing:
            yield EventTimes(profile, name)
        elif len(usual := usual_times(profile, name)):
            yield Numbers("time", column, usual)
