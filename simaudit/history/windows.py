"""Cuts rows into calendar windows."""

from dataclasses import dataclass

import numpy as np

from simaudit.cells.times import DAY, HOUR, spelled_time

LENGTHS = {"hour": HOUR, "day": DAY, "week": 7 * DAY, "month": 30.44 * DAY}
_FIRST_MONDAY = 4 * DAY  # 1970 began on a Thursday


@dataclass(frozen=True)
class Window:
    start: float
    rows: np.ndarray


def window_starts(seconds: np.ndarray, every: str) -> np.ndarray:
    if every == "month":
        return seconds.astype("datetime64[s]").astype("datetime64[M]").astype("datetime64[s]").astype(float)
    return seconds - (seconds - _FIRST_MONDAY) % LENGTHS[every]


def window_label(start: float, every: str) -> str:
    spelled = spelled_time(start)
    return (
        f"{spelled[:10]} {spelled[11:16] or '00:00'}" if every == "hour" else spelled[: 7 if every == "month" else 10]
    )


def cut(starts: np.ndarray) -> list[Window]:
    """`starts` has each row's window, or NaN."""
    order = np.argsort(starts, kind="stable")[: np.count_nonzero(~np.isnan(starts))]
    groups = np.split(order, np.flatnonzero(np.diff(starts[order])) + 1) if len(order) else []
    return [Window(float(starts[rows[0]]), rows) for rows in groups]


def complete(windows: list[Window], seconds: np.ndarray, length: float) -> list[Window]:
    """Without a first window that starts later than the others do, or a last one that ends earlier."""
    if len(windows) < 2:
        return windows
    firsts = [np.fmin.reduce(seconds[window.rows]) - window.start for window in windows]
    lasts = [np.fmax.reduce(seconds[window.rows]) - window.start for window in windows]
    inner, slack = slice(1, -1) if len(windows) > 2 else slice(None), 0.03 * length
    starts_late = firsts[0] > np.quantile(firsts[inner], 0.9, method="lower") + slack
    # February is three days short of the longest months.
    ends_early = lasts[-1] < np.quantile(lasts[inner], 0.1, method="higher") - slack - (
        3 * DAY if length > 8 * DAY else 0
    )
    return windows[int(starts_late) : len(windows) - int(ends_early)]
