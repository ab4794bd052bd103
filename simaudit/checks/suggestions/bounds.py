"""Signs and natural bounds. The largest value seen is never one, as tomorrow's may well be larger."""

import datetime
from collections.abc import Iterator

import numpy as np

from simaudit.cells.times import DAY, spelled_time
from simaudit.checks.suggestions.draft import FEWEST_CELLS, Draft
from simaudit.columns.names import name_words
from simaudit.columns.raw import are_whole
from simaudit.table import Column, shown

# Such things may stay above zero for a season, and then cross it.
_SIGNED_WORDS = {"temp", "temperature", "delta", "change", "diff", "difference", "offset", "delay", "growth", "return"}
_SIGNED_WORDS |= {"balance", "profit", "margin", "net", "lat", "latitude", "lon", "lng", "longitude", "elevation"}
_SHARE_WORDS = {"pct", "percent", "percentage", "share", "fraction", "probability", "prob"}
# A bell curve has one value in 740 beyond three standard deviations, so a short table of it may show none.
_DEVIATIONS_OF_A_NEAR_MISS = 4
_MOST_SKEW_OF_A_BELL = 0.3  # a true one has none
# A wall shows only with enough values at it, and enough away from it.
_FEWEST_AT_A_CEILING = 20
_LEAST_SHARE_APART = 0.1
_FIRST_REAL_DAY = datetime.date(1971, 1, 1)  # after the placeholder 1970-01-01, in any zone


def of_numbers(column: Column) -> Iterator[Draft]:
    values = column.cells[~column.missing]
    words = set(name_words(column.name))
    low, high = float(values.min()), float(values.max())
    if low < 0 or not words.isdisjoint(_SIGNED_WORDS) or _could_cross_zero(values):
        yield Draft("kind", "number", f"All {len(values):,} values are numbers.")
        return
    yield Draft("min", 0, f"None of {len(values):,} numbers is negative; the lowest is {shown(low)}.")
    ceiling = 1 if high <= 1 else 100
    if high <= ceiling and _crowds_under(values, ceiling):
        yield Draft("max", ceiling, f"Values crowd up to {ceiling}, and none passes it.")
    elif 1 < high <= ceiling and not words.isdisjoint(_SHARE_WORDS):
        yield Draft("max", ceiling, f"It is named like a share, and the highest is {shown(high)}.")


def _could_cross_zero(values: np.ndarray) -> bool:
    """A quantity that cannot be negative leans away from zero as it nears it. An even bell curve just goes on."""
    mean, deviation = values.mean(), values.std()
    stops_at_zero = are_whole(values) or values.min() == 0
    if stops_at_zero or mean > _DEVIATIONS_OF_A_NEAR_MISS * deviation:
        return False
    scores = (values - mean) / deviation
    has_thin_tail = np.mean(scores < -2) > 0.01  # 2.3% for a bell curve, and none for an even spread
    return bool(has_thin_tail and abs(np.mean(scores**3)) < _MOST_SKEW_OF_A_BELL and values.min() < deviation)


def _crowds_under(values: np.ndarray, ceiling: float) -> bool:
    """A tail thins out as it nears its end. Values that are as dense there as lower down have met a wall."""
    if np.mean(values < 0.9 * ceiling) < _LEAST_SHARE_APART:
        return False  # such as the month, in a table of January
    if ceiling == 1 and are_whole(values):
        return bool(values.mean() >= _LEAST_SHARE_APART)  # a count with this many 1s would have shown a 2
    at_the_top = np.count_nonzero(values > 0.98 * ceiling)
    in_a_band_below = np.count_nonzero((values > 0.9 * ceiling) & (values <= 0.98 * ceiling)) / 4
    return bool(at_the_top >= max(_FEWEST_AT_A_CEILING, 0.005 * len(values), in_a_band_below / 2))


def of_times(column: Column) -> Iterator[Draft]:
    seconds = column.seconds[~column.missing]
    count = len(seconds)
    # Birth dates reach back further with every table. Events that span a small part of the time since 1970 do not.
    first_real = (_FIRST_REAL_DAY.year - 1970) * 365 * DAY
    if count >= FEWEST_CELLS and seconds.min() - first_real > 3 * np.ptp(seconds):
        evidence = f"The earliest is {spelled_time(seconds.min())[:10]}, so 1970-01-01 or before is a placeholder."
        yield Draft("min", _FIRST_REAL_DAY.isoformat(), evidence)
    else:
        yield Draft("kind", "time", f"All {count:,} values are dates or times.")
