"""The band that each reading of a batch is expected in."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from simaudit.cells.times import DAY
from simaudit.judging.forecast import forecast
from simaudit.judging.measurement import Reading, Scale
from simaudit.judging.past import Past, family_of

FEWEST_BATCHES = 7  # a daily feed has then shown every weekday
# Real feeds have heavier tails than any formula allows for, so a band also reaches well past the largest error yet.
_BEYOND_THE_LARGEST = 1.5
_MOST_SIGMAS = 10  # with few batches, Student's quantile would give a band that nothing can leave
_LARGEST_USUAL_LEAP = 0.25  # of a share, past all that it has been
_FAR_APART = 20  # times
_LEAST_SHARE = 0.002  # smaller shares count as nearly the same


class Bands(NamedTuple):
    expected: np.ndarray  # NaN for a series with no past
    low: np.ndarray
    high: np.ndarray
    batches: np.ndarray  # that it was learned from
    past_rows: np.ndarray  # in those batches
    levels: np.ndarray  # each reading's part of the run's false-alarm rate


class _Scales:
    """Shares swing evenly as log odds, and counts as logarithms."""

    def __init__(self, readings: Sequence[Reading], usual_rows: np.ndarray) -> None:
        self.is_share = np.array([reading.series.scale is Scale.SHARE for reading in readings])
        self.is_count = np.array([reading.series.scale is Scale.COUNT for reading in readings])
        self.least = np.maximum(0.5 / np.maximum(usual_rows, 1), _LEAST_SHARE)[self.is_share]

    def onto(self, values: np.ndarray) -> np.ndarray:
        scaled, shares = values.copy(), values[..., self.is_share]
        scaled[..., self.is_share] = np.log((shares + self.least) / (1 - shares + self.least))
        scaled[..., self.is_count] = np.log1p(values[..., self.is_count])
        return scaled

    def back(self, scaled: np.ndarray) -> np.ndarray:
        values, odds = scaled.copy(), np.exp(scaled[self.is_share].clip(-50, 50))
        values[self.is_share] = ((odds * (1 + self.least) - self.least) / (1 + odds)).clip(0, 1)
        values[self.is_count] = np.expm1(scaled[self.is_count].clip(0, 50))
        return values


def _sigmas(level: float, batches: int) -> float:
    """Student's two-sided quantile, by Wallace's approximation."""
    z, freedom = NormalDist().inv_cdf(level / 2), max(batches - 2, 2)
    return min(_MOST_SIGMAS, math.sqrt(freedom * math.expm1(min(50, z * z * (freedom - 1.5) / (freedom - 1) ** 2))))


def _without_early_incidents(values: np.ndarray) -> np.ndarray:
    """The first batches were learned unjudged. One that later shows as an incident must excuse nothing."""
    is_known = ~np.isnan(values)
    counts, ordered = is_known.sum(axis=0), np.sort(values, axis=0)
    low, high = (
        np.take_along_axis(ordered, (share * (counts - 1)).round().astype(int)[None], 0)[0] for share in (0.1, 0.9)
    )
    is_far = np.maximum(values - high, low - values) > np.maximum(high - low, 1e-9)
    return np.where(
        is_far & (is_known.cumsum(axis=0) <= FEWEST_BATCHES) & (counts >= 3 * FEWEST_BATCHES), np.nan, values
    )


def _early_faults(values: np.ndarray, scales: _Scales, days_ago: np.ndarray) -> np.ndarray:
    """Which of the first batches stand so grossly apart from all the others that it shows within days."""
    counts, ordered = np.count_nonzero(~np.isnan(values), axis=0), np.sort(values, axis=0)
    low, high = (
        np.take_along_axis(ordered, at.clip(0, len(values) - 1)[None], 0)[0]
        for at in (np.ones_like(counts), counts - 2)
    )
    is_other_share = np.maximum(values - high, low - values) > np.maximum(0.5, high - low)
    is_other_unit = (low > high / 2) & (low > 0) & ((values / _FAR_APART > high) | (values < low / _FAR_APART))
    is_gross = np.where(scales.is_share, is_other_share, is_other_unit & ~scales.is_count)
    # What was seen once a week ago may be this weekday's way.
    is_first_week = (np.arange(len(values)) < FEWEST_BATCHES) & (days_ago.round() % 7 != 0)
    return is_gross & is_first_week[:, None] & (counts >= FEWEST_BATCHES)


def _learned(readings: Sequence[Reading], past: Past) -> tuple[np.ndarray, np.ndarray]:
    places = [past.place(reading.series) for reading in readings]
    values, rows = past.learned[:, places], past.rows[:, places]
    is_patchy = np.isnan(past.raw[:, places]).any(axis=0).tolist()
    for at, reading in enumerate(readings):
        if reading.was_zero and reading.value and is_patchy[at]:
            family = [past.place(series) for series in past.catalog.families.get(family_of(reading.series), ())]
            is_zero = np.isnan(past.raw[:, places[at]]) & past.is_learned[:, family].any(axis=1)
            values[is_zero, at], rows[is_zero, at] = 0, np.fmax.reduce(past.rows[:, family], axis=1, initial=0)[is_zero]
    return values, np.where(np.isnan(values), 0, rows).sum(axis=0)


def expected_bands(readings: Sequence[Reading], past: Past, alpha: float, alpha_shares: Mapping[str, float]) -> Bands:
    tests = Counter(reading.series.check for reading in readings if reading.is_judged)
    checks = [reading.series.check for reading in readings]
    levels = np.array([alpha * alpha_shares[check] / max(1, tests[check]) for check in checks])
    values, past_rows = _learned(readings, past)
    batches = np.count_nonzero(~np.isnan(values), axis=0)
    if not batches.any():
        unknown = np.full(len(readings), np.nan)
        return Bands(unknown, unknown, unknown, batches, past_rows, levels)
    scales = _Scales(readings, past_rows / np.maximum(batches, 1))
    if len(values) < 3 * FEWEST_BATCHES:
        values[_early_faults(values, scales, (past.time - past.times) / DAY)] = np.nan
    scaled = scales.onto(values)
    lowest, highest = np.fmin.reduce(scaled, axis=0), np.fmax.reduce(scaled, axis=0)
    margins = np.array([reading.margin or 0 for reading in readings])
    latest = scaled[len(scaled) - 1 - np.argmax(~np.isnan(scaled[::-1]), axis=0), np.arange(len(readings))]
    expected, low, high = latest, lowest - margins, highest + margins

    is_forecast = np.array([r.margin is None and r.band is None and r.is_judged for r in readings]) & (batches > 2)
    if len(varied := np.flatnonzero(is_forecast & (lowest < highest))):
        usual = _without_early_incidents(scaled[:, varied])
        found = forecast(usual, np.append(past.times, past.time), past.interval)
        asked = list(zip(levels[varied].tolist(), batches[varied].tolist(), strict=True))
        sigmas = {pair: _sigmas(*pair) for pair in set(asked)}
        swing = found.sigma * [sigmas[pair] for pair in asked]
        expected[varied], highest[varied] = found.expected, np.fmax.reduce(usual, axis=0)
        fall, rise = (
            found.staleness * np.maximum(swing, _BEYOND_THE_LARGEST * largest)
            for largest in (found.largest_fall, found.largest_rise)
        )
        # After a few odd batches, a return to the level before them is no fault.
        low[varied] = np.minimum(found.expected - fall, found.settled - 2 * found.sigma)
        high[varied] = np.maximum(found.expected + rise, found.settled + 2 * found.sigma)
    expected, low, high = map(scales.back, (expected, low, high))
    high = np.where(scales.is_share, np.minimum(high, scales.back(highest) + _LARGEST_USUAL_LEAP), high)
    for at, reading in enumerate(readings):
        if reading.band:
            low[at], high[at] = reading.band
    return Bands(expected, low, high, batches, past_rows, levels)
