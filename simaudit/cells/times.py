"""Reads dates and times out of text cells. A date that does not exist is no date."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells, encoded, equal_to, floats, matching
from simaudit.cells.date_layouts import ANY_TIME, LAYOUTS, MONTHS

HOUR, DAY = 3_600, 86_400
TICKS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
# Hours east of Greenwich. Other abbreviations are ambiguous, and are read as the clock shows them.
_ZONES = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "bst": 1}
_ZONES |= {"cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9}
_FIRST_YEAR_OF_TWO_DIGITS = 1969  # as in POSIX

LAYOUT_NAMES = tuple(LAYOUTS)


@dataclass
class SpelledTimes:
    """Arrays of two rows hold the reading with the day first, then that with the month first."""

    local: np.ndarray  # seconds since 1970 on the written clock; NaN where not a time, inf for a time of day alone
    offsets: np.ndarray  # seconds east of Greenwich
    layouts: np.ndarray  # positions in LAYOUT_NAMES; -1 for none


def parse_times(cells: Cells) -> SpelledTimes:
    """`cells` are trimmed text with no nulls."""
    found = SpelledTimes(np.full((2, len(cells)), np.nan), np.zeros(len(cells)), np.full(len(cells), -1, np.int8))
    left = np.flatnonzero(matching(cells, ANY_TIME))
    for number, pattern in enumerate(LAYOUTS.values()):
        if not len(left):
            break
        rest, pattern = pc.ascii_lower(cells.take(left)), f"^{pattern}$"
        if (fits := matching(rest, pattern)).any():
            parts: Cells = pc.extract_regex(rest.filter(fits), pattern)
            part, places = {field.name: parts.field(field.name) for field in parts.type}, left[fits]
            found.local[:, places] = _days(part) * DAY + _clock(part)
            found.offsets[places] = _each_distinct(part["zone"], _offset) if "zone" in part else 0
            found.layouts[places], left = number, left[~fits]
    return found


def _each_distinct(cells: Cells, read: Callable[[str], float]) -> np.ndarray:
    codes, labels = encoded(cells)
    return np.array([read(label) for label in labels.to_pylist()], float)[codes]


def _number(cells: Cells, absent: float = 0) -> np.ndarray:
    return floats(pc.if_else(pa.array(equal_to(cells, "")), pa.scalar(str(absent), cells.type), cells))


def _offset(zone: str) -> float:
    if written := re.fullmatch(r"([-+])(\d\d?):?(\d\d)?", zone):
        return int(written[1] + "1") * (int(written[2]) * HOUR + int(written[3] or 0) * 60)
    return _ZONES.get(zone, 0) * HOUR


def _days(part: dict[str, Cells]) -> np.ndarray:
    if "year" not in part:
        return np.full(len(part["hour"]), np.inf)
    year = _number(part["year"])
    is_short = np.asarray(pc.binary_length(part["year"])) == 2
    year = np.where(is_short, _FIRST_YEAR_OF_TWO_DIGITS + (year + 1900 - _FIRST_YEAR_OF_TWO_DIGITS) % 100, year)
    if "first" in part:
        first, then = _number(part["first"]), _number(part["then"])
        return np.stack([days_since_1970(year, then, first), days_since_1970(year, first, then)])
    if "name" in part:
        month = _each_distinct(part["name"], MONTHS.index) + 1
    else:
        month = _number(part["month"]) if "month" in part else 3 * _number(part["quarter"]) - 2
    return days_since_1970(year, month, _number(part["day"], 1) if "day" in part else np.ones(len(year)))


def days_since_1970(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """NaN for a date that does not exist."""
    months = np.nan_to_num(np.clip((year - 1970) * 12 + month - 1, -1e6, 1e6)).astype("datetime64[M]")
    start, end = ((months + step).astype("datetime64[D]").astype(float) for step in (0, 1))
    exists = (year >= 1) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1) & (start + day <= end)
    return np.where(exists, start + day - 1, np.nan)


def _clock(part: dict[str, Cells]) -> np.ndarray:
    hour, minute = _number(part["hour"]), _number(part["minute"])
    second = _number(pc.replace_substring(part["second"], ",", "."))
    if "half" in part:
        before, after = (equal_to(part["half"], half) for half in "ap")
        hour = np.where((before | after) & (hour <= 12), hour % 12 + 12 * after, hour)
    seconds = hour * HOUR + minute * 60 + second
    is_duration = "year" not in part  # 36:15 stands alone as hours and minutes
    return np.where((minute < 60) & (second < 61) & (is_duration | (seconds <= DAY)), seconds, np.nan)


def seconds_of_typed(cells: Cells) -> np.ndarray:
    if pa.types.is_date(cells.type):
        cells = cells.cast(pa.timestamp("ms"))
    if not pa.types.is_timestamp(cells.type):
        return np.full(len(cells), np.nan)
    return floats(cells.cast(pa.int64())) / TICKS_PER_SECOND[cells.type.unit]


def spelled_time(seconds: float) -> str:
    return str(np.datetime64(int(np.clip(seconds, -9e18, 9e18)), "s")).replace("T", " ").removesuffix(" 00:00:00")
