"""`fresh`: how old a column's newest time is."""

import re
import time
from dataclasses import dataclass
from typing import Self

import numpy as np

from simaudit.cells.times import DAY
from simaudit.checks.rules.parts import Part
from simaudit.table import Kind

# Ends in a zone, or counts seconds or their fractions since 1970.
_IS_UNIVERSAL = re.compile(r":\d\d[\d.,]* ?(?:[ap]m ?)?(?:z|[-+]\d[\d:]*|[a-z]{3,4}[-+\d:]*)$|^\d{9,}", re.IGNORECASE)
_HAS_TIME_OF_DAY = re.compile(r":|^\d{9,}")


@dataclass(frozen=True)
class Now:
    """The moment that ages are counted to, in seconds since 1970."""

    local: float
    universal: float | None = None  # unknown for a batch, whose time is on the feed's own clock

    @classmethod
    def by_the_wall_clock(cls) -> Self:
        seconds = time.time()
        return cls(seconds + time.localtime(seconds).tm_gmtoff, seconds)


@dataclass(frozen=True, order=True)
class Newest:
    # No zone is a day ahead, so such a time is a plan or a placeholder. It counts only where there is no other.
    is_far_ahead: bool
    age: float
    row: int
    cell: str


def newest_of(part: Part, name: str, now: Now) -> Newest | None:
    times = part.column(name, Kind.TIME).times
    if times is None or np.isnan(times.local).all():
        return None
    has_come = times.local <= now.local + DAY
    row = int(np.nanargmax(np.where(has_come, times.universal, np.nan) if has_come.any() else times.universal))
    cell = part.written(name).at(np.array([row]))[0].as_py().strip()
    if now.universal is not None and _IS_UNIVERSAL.search(cell):
        age = now.universal - times.universal[row]
    else:
        is_whole_day = times.local[row] % DAY == 0 and not _HAS_TIME_OF_DAY.search(cell)
        age = now.local - times.local[row] - DAY * is_whole_day
    return Newest(not has_come.any(), float(age), part.rows_before + row, cell)
