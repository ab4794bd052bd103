"""What each series should be next, from its own past: its level, trend and seasons, and its usual swing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simaudit.cells.times import DAY, HOUR

SHORTEST_DAY = 0.8 * DAY  # between daily batches, which do not arrive on the dot
# In batches. The first suits what wanders, like the weather; the second what scatters about a level.
_LEVEL_HALF_LIVES = (1.0, 8.0)
_TREND_HALF_LIFE = 15.0  # batches
_FEWEST_FOR_A_TREND = 14  # any shorter run of the weather looks like one
# A season or a trend is believed only if it cuts the error to this share. By chance it cuts a tenth or so.
_WORTHWHILE = 0.8
_FEWEST_CYCLES = 2  # other batches at the same place in a season, such as other Mondays
_SIGMAS_PER_MEAN_ERROR = 1.25  # as in a normal distribution


class Forecast(NamedTuple):
    expected: np.ndarray
    sigma: np.ndarray  # of the errors that the same forecast made in the past
    largest_fall: np.ndarray  # among those errors
    largest_rise: np.ndarray
    settled: np.ndarray  # where it would be, had the last few batches not moved it
    staleness: np.ndarray  # the factor by which the next error may be larger


def weekdays(times: np.ndarray) -> np.ndarray:
    """From Monday as 0."""
    return (times // DAY + 3) % 7


def hour_slots(times: np.ndarray) -> np.ndarray:
    """The hour of the day, apart for weekends."""
    return times % DAY // HOUR + 24 * (weekdays(times) >= 5)


def _seasons(times: np.ndarray, interval: float) -> Iterator[tuple[np.ndarray, float]]:
    """Each batch's place in a cycle, and the cycle's length."""
    if interval < SHORTEST_DAY:
        yield times % DAY // HOUR, DAY
        yield hour_slots(times), 7 * DAY
    elif interval < 5 * DAY:
        yield weekdays(times), 7 * DAY
    elif interval > 25 * DAY:
        yield times.astype("datetime64[s]").astype("datetime64[M]").astype(int) % 12, 365.25 * DAY


def _averages(weights: np.ndarray, values: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to average."""
    totals = weights @ is_known
    return weights @ values / np.where(totals > 0, totals, np.nan)


def forecast(past: np.ndarray, times: np.ndarray, interval: float) -> Forecast:
    """`past` has a row for each batch and a column for each series, NaN where unknown. `times` ends with the next."""
    centre = np.nanmean(past, axis=0)
    values = np.vstack((past - centre, np.full(past.shape[1], np.nan)))
    best = _level_and_trend(values, times / interval)
    is_known = (~np.isnan(values)).astype(float)
    for places, period in _seasons(times, interval):
        is_alike = (places[:, None] == places) & ~np.eye(len(times), dtype=bool)
        if np.median(is_alike.sum(axis=1)) < _FEWEST_CYCLES:
            continue
        # A triangle as wide as two cycles weighs each place in the cycle equally.
        smooth = _averages(
            np.maximum(0, 1 - np.abs(times[:, None] - times) / (2 * period)), np.nan_to_num(values), is_known
        )
        # Each batch's season is learned from the others, so that its error is an honest one.
        season = _averages(is_alike.astype(float), np.nan_to_num(values - smooth), is_known)
        seasonal = _level_and_trend(values - season, times / interval)
        seasonal = seasonal._replace(expected=seasonal.expected + season[-1], settled=seasonal.settled + season[-1])
        # A series that is often absent has shown fewer cycles than the batches have.
        seasonal.expected[is_known.sum(axis=0) < _FEWEST_CYCLES * len(np.unique(places))] = np.nan
        best = _chosen(~np.isnan(seasonal.expected) & (seasonal.sigma < _WORTHWHILE * best.sigma), seasonal, best)
    return best._replace(expected=best.expected + centre, settled=best.settled + centre)


def _chosen(is_first: np.ndarray, first: Forecast, second: Forecast) -> Forecast:
    return Forecast(*(np.where(is_first, one, other) for one, other in zip(first, second, strict=True)))


def _scored(predicted: np.ndarray, values: np.ndarray) -> Forecast:
    errors = values - predicted
    counts = np.count_nonzero(~np.isnan(errors), axis=0)
    errors = np.nan_to_num(errors, copy=False)
    sigma = np.where(counts > 0, _SIGMAS_PER_MEAN_ERROR * np.abs(errors).sum(axis=0) / np.maximum(counts, 1), np.inf)
    return Forecast(predicted[-1], sigma, -errors.min(axis=0), errors.max(axis=0), predicted[-1], np.ones(len(sigma)))


def _level_and_trend(values: np.ndarray, steps: np.ndarray) -> Forecast:
    """Predict every row from the rows above it, in several ways, and keep for each series the way that erred least."""
    is_known, filled = (~np.isnan(values)).astype(float), np.nan_to_num(values)
    ages = np.arange(len(values))[:, None] - np.arange(len(values))
    steps, recency = steps - steps[-1], 0.5 ** (ages[-1] / _TREND_HALF_LIFE)
    best = None
    for half_life in _LEVEL_HALF_LIVES:
        weights = np.where(ages > 0, 0.5 ** (np.maximum(ages, 0) / half_life), 0)
        totals = weights @ is_known
        totals[totals == 0] = np.nan
        level = weights @ filled / totals
        # A level lags behind a trend by the mean age of the batches that it was taken from.
        lags = steps[:, None] - (weights * steps) @ is_known / totals
        known_lags = np.nan_to_num(lags) * is_known
        slope = recency @ np.nan_to_num((values - level) * known_lags)
        slope /= np.maximum(recency @ np.square(known_lags), 1e-12)
        flat, sloped = _scored(level, values), _scored(level + slope * lags, values)
        has_trend = (is_known.sum(axis=0) >= _FEWEST_FOR_A_TREND) & (sloped.sigma < _WORTHWHILE * flat.sigma)
        found = _chosen(has_trend, sloped, flat)
        if best is None:
            # What wanders strays further, the longer it is since it was last learned.
            usual_lag = known_lags.sum(axis=0) / np.maximum(is_known.sum(axis=0) - 1, 1)
            best = found._replace(staleness=np.sqrt(np.fmax(lags[-1] / np.maximum(usual_lag, 1), 1)))
        else:
            best = _chosen(found.sigma <= best.sigma, found, best)._replace(settled=found.expected)
    assert best is not None
    return best
