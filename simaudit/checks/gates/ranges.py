"""Values far outside those seen before, negatives where there were none, and new categories."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from simaudit.checks.gates.categories import NewCategories
from simaudit.checks.gates.numbers import may_be_dormant
from simaudit.judging.measurement import Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.profiles.privacy import blurred
from simaudit.profiles.profile import Profile
from simaudit.results import WARN
from simaudit.stats.two_sample import fisher_rise
from simaudit.table import Kind
from simaudit.wording import amount, counted, percent

_ADVICE = "Check for a placeholder or a change of unit."
_FEWEST_FOR_A_TAIL = 30  # fewer values do not show how far a column can go
_TAIL_VALUES = 20  # the farthest from the median, from which a tail's weight is estimated
_ODD = 5  # times the reference's own reach from its median
_WILD = 100  # real columns hold the odd value at some tens of times
_TESTS = 4  # negative, far, wild and odd, which share the column's false-alarm rate
_PLACEHOLDERS = {1.0 - 10**digits for digits in range(3, 10)}  # -999, -9999…: one among positive values is enough


def _tail_weight(distances: np.ndarray) -> float:
    """Hill's estimate of 1 / the Pareto index, doubled to allow for its error, and at most 2."""
    top = np.sort(distances[distances > 0])[-_TAIL_VALUES:]
    return min(2.0, 0.1 + 2 * float(np.log(top[1:] / top[0]).mean())) if len(top) > 2 else 2.0


@dataclass
class Reach(Measurement):
    profile: Profile
    name: str
    is_moving: bool

    def __post_init__(self) -> None:
        self.key, self.column, self.ordered = (
            (self.name,),
            self.profile.columns[self.name],
            self.profile.ordered(self.name),
        )
        self.low, self.high = self.column.low or 0.0, self.column.high or 0.0

    def _outside(self, low: float, high: float) -> np.ndarray:
        values = self.profile.values(self.name)
        return (values < low) | (values > high)

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        if reference.column.negatives == 0 and (count := self.column.negatives):
            share = count / self.column.present
            message = (
                f"{counted(count, 'value')} ({percent(share)}) now below zero, down to {amount(self.low)}; "
                "the reference had none. Check for a flipped sign or a placeholder."
            )
            chance = partial(fisher_rise, 0, reference.column.present, count, self.column.present)
            is_certain = self.low in _PLACEHOLDERS and reference.column.present >= _FEWEST_FOR_A_TAIL
            rows = partial(self._outside, 0, np.inf)
            yield Change(
                "negative",
                self.key,
                share,
                partial(str, message),
                0,
                share,
                None if is_certain else chance,
                _TESTS,
                usual_floor=0,
                faulty_rows=rows,
            )
        if not self.is_moving:
            yield from self._far_values(reference)

    def _far_values(self, reference: Self) -> Iterator[Change]:
        before, after = reference.ordered, self.ordered
        low, high, middle = reference.low, reference.high, float(before[len(before) // 2])
        # Far is half as far again from the median as the reference ever went on that side.
        reach = [max(side, 1e-6 * abs(middle), 1e-300) for side in (middle - low, high - middle)]
        bounds = low - reach[0] / 2, high + reach[1] / 2
        far = np.concatenate(
            (after[: np.searchsorted(after, bounds[0])], after[np.searchsorted(after, bounds[1], "right") :])
        )
        count = len(far)
        # The sample may have missed a single value, but the extremes are of every row.
        far = far if count else np.array([end for end in (self.low, self.high) if not bounds[0] <= end <= bounds[1]])
        if not len(far):
            return
        share = count / len(after) or len(far) / self.column.present
        extreme = self.low if np.mean(far < low) > 0.5 else self.high
        message = (
            f"{percent(share)} of values lie far outside the reference's {amount(low)}…{amount(high)}, "
            f"out to {amount(extreme)}. {_ADVICE}"
        )
        by_count = partial(fisher_rise, 0, reference.column.present, count, len(after))
        change = Change(
            "far", self.key, share, partial(str, message), [low, high], [self.low, self.high], by_count, _TESTS
        )
        change.faulty_rows = partial(self._outside, *bounds)
        yield change
        distances = np.abs(before[np.r_[:_TAIL_VALUES, -_TAIL_VALUES:0] % len(before)] - middle)
        if len(before) < 2 * _TAIL_VALUES:
            distances = np.abs(before - middle)
        if len(before) < _FEWEST_FOR_A_TAIL or low == high:
            return
        # A handful of values proves nothing by count alone. Yet in a Pareto tail of weight w, a value lies
        # r times beyond the rest with a chance of r^(-1/w).
        logs = np.log(np.clip(np.abs(far - middle) / max(reach), 1, 1e300))
        if logs.max() >= math.log(_WILD):
            weight = _tail_weight(distances)
            yield replace(change, test="wild", chance=lambda: math.exp(-logs.max() / weight), usual_floor=0)
        if before[len(before) // 4] < before[3 * len(before) // 4]:
            heaviest = -0.5 * float(np.maximum(logs - math.log(_ODD), 0).sum())
            yield replace(change, test="odd", chance=lambda: by_count() * math.exp(heaviest), severity=WARN)

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        column, ordered = self.column, self.ordered
        ends = [Series("range", name, self.key, Scale.AMOUNT) for name in ("Lowest value", "Highest value")]
        lows, highs = map(past.values, ends)
        (low,), (high,) = blurred(column, [self.low]), blurred(column, [self.high], np.ceil)
        is_known: bool = len(lows) > 2 and len(highs) > 2
        below = Reading(
            Series("range", "Share of values below zero", self.key, Scale.SHARE),
            (column.negatives or 0) / column.present,
            scope.floor("range", self.key, 0),
            0 if self.low in _PLACEHOLDERS else column.present,
            direction=1,
            is_judged=is_known and bool(lows.min() >= 0) and not _has_wandered_to(low, lows, highs),
            test="negative",
            advice="Check for a flipped sign or a placeholder.",
            faulty_rows=partial(self._outside, 0, np.inf),
        )
        yield below
        if self.is_moving:
            return
        far, wild = _bounds(lows, highs) if is_known else [(-np.inf, np.inf)] * 2
        outside = int(np.searchsorted(ordered, far[0]) + len(ordered) - np.searchsorted(ordered, far[1], "right"))
        yield Reading(
            Series("range", "Share of values far outside the past range", self.key, Scale.SHARE),
            outside / len(ordered),
            scope.floor("range", self.key),
            len(ordered),
            direction=1,
            is_judged=not may_be_dormant(past, self.name) or outside > len(ordered) / 2,
            test="far",
            advice=f"They reach {amount(low if low < far[0] else high)}. {_ADVICE}" if outside else "",
            faulty_rows=partial(self._outside, *far),
        )
        # However few they are, unless the user says how many matter.
        is_judged = outside / len(ordered) >= scope.floor("range", self.key, 0)
        for series, value in zip(ends, (low, high), strict=True):
            yield Reading(series, value, band=wild, is_judged=is_judged, test="wild", advice=_ADVICE)


def _has_wandered_to(low: float, lows: np.ndarray, highs: np.ndarray) -> bool:
    """A temperature whose daily lows swing will cross zero one day. The lowest price does not swing so."""
    step = float(np.abs(np.diff(lows[-30:])).mean())
    return bool(step > 0.1 * np.median(highs - lows) and low > lows[-7:].min() - 3 * step)


def _bounds(lows: np.ndarray, highs: np.ndarray) -> list[tuple[float, float]]:
    """Beyond the first pair values are far, and beyond the second no tail explains them."""
    low, high = float(lows.min()), float(highs.max())
    span = max(high - low, 1e-6 * abs(high))
    far = []
    for ends, end in ((lows, low), (highs, high)):
        # An end that is reached again and again is a limit, as 100 is for a percentage.
        is_limit = np.count_nonzero(ends == end) >= max(3, 0.05 * len(ends))
        far.append(
            span * (0.05 if is_limit and end else 0.25 + 5 / len(ends))
            + (0 if is_limit else 3 * np.abs(np.diff(ends)).mean())
        )
    usual = float(np.median(highs - lows))
    # The more the batches' own spans have varied, the heavier the tail.
    wild = _WILD * span * span / usual if usual else np.inf
    return [(low - far[0], high + far[1]), (low - wild, high + wild)]


def measure(profile: Profile, scope: Scope) -> Iterator[Measurement]:
    steady = set(scope.numbers(profile))
    for name in scope.names:
        if profile.columns[name].kind is Kind.NUMBER and len(profile.ordered(name)):
            yield Reach(profile, name, name not in steady)
    for name in scope.categories(profile):
        yield NewCategories(profile.columns[name], profile.counts(name))
