"""Recognises time columns, and turns them into seconds since 1970."""

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells import patterns
from simaudit.cells.arrays import floats, whole

TICKS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_DAY = 86_400
_EPOCH_SECONDS = (6e8, 4.2e9)  # 1989 to 2103
_SERIAL_DAYS = (25_569, 60_000)  # a spreadsheet's 1970 to 2064


def seconds_of_numbers(name: str, values: np.ndarray) -> np.ndarray | None:
    """The times that the numbers stand for, if they are epoch times, YYYYMMDD or spreadsheet dates."""
    present = values[np.isfinite(values)]
    if not len(present):
        return None
    low, high = present.min(), present.max()
    for per_second in TICKS_PER_SECOND.values():
        if _EPOCH_SECONDS[0] <= low / per_second and high / per_second <= _EPOCH_SECONDS[1]:
            return values / per_second
    for layout, unit in (("%Y%m", 10**2), ("%Y%m%d", 10**4), ("%Y%m%d%H%M%S", 10**10)):
        if low >= 1900 * unit and high < 2101 * unit and (present % 1 == 0).all():
            distinct, position = np.unique(np.nan_to_num(values, nan=0, posinf=0, neginf=0), return_inverse=True)
            spelled = distinct.astype(np.int64).astype(str)
            seconds = _seconds(pd.to_datetime(spelled, format=layout, errors="coerce", utc=True))[position]
            return seconds if np.isfinite(seconds).sum() >= 0.9 * len(present) else None
    if patterns.is_date_name(name) and _SERIAL_DAYS[0] <= low and high <= _SERIAL_DAYS[1]:
        return (values - _SERIAL_DAYS[0]) * _DAY
    return None


def _seconds(times: pd.DatetimeIndex) -> np.ndarray:
    return np.where(times.isna(), np.nan, times.as_unit("us").asi8 / 1e6)


def seconds_of(name: str, cells: pa.Array) -> np.ndarray:
    """NaN where the time is unknown: missing, a time of day, or a date that reads both day and month first."""
    unknown = np.full(len(cells), np.nan)
    if pa.types.is_date(cells.type):
        cells = cells.cast(pa.timestamp("ms"))
    if pa.types.is_timestamp(cells.type):
        return floats(cells.cast(pa.int64())) / TICKS_PER_SECOND[cells.type.unit]
    if pa.types.is_temporal(cells.type) or cells.null_count == len(cells):
        return unknown
    for spelled in (pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            typed = cells.cast(spelled, safe=False)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            continue
        seconds = seconds_of_numbers(name, floats(typed)) if spelled == pa.float64() else seconds_of(name, typed)
        return unknown if seconds is None else seconds
    coded = pc.dictionary_encode(whole(cells))
    return np.append(_read_spelled(coded.dictionary), np.nan)[np.asarray(pc.fill_null(coded.indices, -1))]


def _read_spelled(distinct: pa.Array) -> np.ndarray:
    unknown = np.full(len(distinct), np.nan)
    distinct = pc.replace_substring(pc.replace_substring_regex(distinct, "[年月]", "-"), "日", "")
    dated = distinct.filter(pc.match_substring_regex(distinct, patterns.TIME))
    dated = dated.filter(pc.invert(pc.match_substring_regex(dated, "^[0-9]{1,2}:")))
    if not len(dated):
        return unknown
    leading = pc.extract_regex(dated, r"^(?P<first>[0-9]{1,2})[-/.](?P<second>[0-9]{1,2})[-/.]").drop_null()
    day_first = False
    if len(leading):
        first, second = floats(leading.field("first")), floats(leading.field("second"))
        day_first = first.max() > 12 or (second.max() <= 12 and "." in dated[0].as_py()[:3])
        if not day_first and second.max() <= 12 and (first != second).any():
            return unknown
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas warns whenever it has to guess a format
        layout = pd.tseries.api.guess_datetime_format(dated[0].as_py(), dayfirst=day_first) or "mixed"
        parsed = pd.to_datetime(distinct.to_pylist(), format=layout, dayfirst=day_first, errors="coerce", utc=True)
    return _seconds(parsed)


def spelled_time(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00")
