"""`min` and `max`, for numbers and times."""

import datetime
from typing import NamedTuple

import numpy as np

from simaudit.cells.times import DAY
from simaudit.checks.rules.rule import Bound
from simaudit.table import Column

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


class Span(NamedTuple):
    """The values that equal a bound. A date stands for its whole day."""

    first: float
    last: float


def span_of(bound: Bound) -> Span:
    if isinstance(bound, datetime.datetime):
        seconds = (bound.replace(tzinfo=bound.tzinfo or datetime.UTC) - _EPOCH).total_seconds()
        return Span(seconds, seconds)
    if isinstance(bound, datetime.date):
        start = (bound - _EPOCH.date()).days * DAY
        return Span(start, float(np.nextafter(start + DAY, -np.inf)))
    return Span(bound, bound)


def comparable_with(bound: Bound, column: Column) -> np.ndarray:
    """A time with no zone is compared with each cell's own clock."""
    if column.times is None:
        return column.cells
    return column.times.universal if getattr(bound, "tzinfo", None) else column.times.local
