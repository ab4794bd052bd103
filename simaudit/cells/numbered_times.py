"""Times that are written as one number: epoch times, YYYYMMDD and spreadsheet dates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from simaudit.cells.times import DAY, HOUR, TICKS_PER_SECOND, days_since_1970

_SERIAL_OF_1970 = 25_569
SERIAL, COMPACT_DATE = "spreadsheet days", "YYYYMMDD"


@dataclass(frozen=True)
class TimeNumbering:
    low: float  # numbers from `low` to `high` are plausible as such times
    high: float
    seconds: Callable[[np.ndarray], np.ndarray]

    def count(self, values: np.ndarray, repeats: np.ndarray | None = None) -> int:
        """How many cells are such times. Each value stands for one, or for its number of `repeats`."""
        is_plausible = (values >= self.low) & (values <= self.high)
        is_time = np.isfinite(self.seconds(values[is_plausible]))
        return int(np.count_nonzero(is_time) if repeats is None else repeats[is_plausible] @ is_time)


def _compact(values: np.ndarray, absent_digits: int) -> np.ndarray:
    """YYYYMMDDhhmmss, or its first digits."""
    values = np.where(values % 1 == 0, values, np.nan)
    date, clock = np.divmod(values * 10.0**absent_digits, 10**6)
    day = date % 100 + (absent_digits == 8)
    hour, minute, second = clock // 10_000, clock // 100 % 100, clock % 100
    seconds = days_since_1970(date // 10_000, date // 100 % 100, day) * DAY + hour * HOUR + minute * 60 + second
    return np.where((hour < 24) & (minute < 60) & (second < 60), seconds, np.nan)


def _serial(values: np.ndarray) -> np.ndarray:
    # Spreadsheets show whole seconds, and save the fraction of a day rounded either way.
    return np.round((values - _SERIAL_OF_1970) * DAY)


TIME_NUMBERINGS = {
    **{  # 1989 to 2103
        f"epoch {unit}": TimeNumbering(6e8 * ticks, 4.2e9 * ticks, partial(lambda t, values: values / t, ticks))
        for unit, ticks in TICKS_PER_SECOND.items()
    },
    **{
        name: TimeNumbering(
            1900 * 10.0 ** (10 - absent), 2101 * 10.0 ** (10 - absent), partial(_compact, absent_digits=absent)
        )
        for name, absent in (("YYYYMM", 8), (COMPACT_DATE, 6), ("YYYYMMDDhhmmss", 0))
    },
    SERIAL: TimeNumbering(_SERIAL_OF_1970, 60_000, _serial),  # 1970 to 2064
}
