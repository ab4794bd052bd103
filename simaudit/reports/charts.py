"""A measurement over time, as SVG paths in a box of 100 by 100."""

from dataclasses import dataclass

import numpy as np

from simaudit.results import Trace

_ROOM_FOR_THE_BAND = 0.15  # of the values' own range, on each side


@dataclass(frozen=True)
class Chart:
    line: str
    band: list[str]
    failures: str
    ticks: list[tuple[float, str]]


def chart_of(trace: Trace) -> Chart:
    unit = np.abs(trace.values).max() or 1  # so that differences of the largest floats do not overflow
    values = np.array(trace.values) / unit
    room = _ROOM_FOR_THE_BAND * (np.ptp(values) or abs(values[0]) or 1)
    bottom, top = values.min() - room, values.max() + room
    across = np.linspace(0, 100, len(values))

    def heights(numbers: object) -> np.ndarray:
        with np.errstate(over="ignore"):  # a band far off the chart
            return np.clip(100 * (top - np.array(numbers) / unit) / (top - bottom), 0, 100)

    def points(xs: np.ndarray, ys: np.ndarray) -> list[str]:
        return [f"{x:.1f} {y:.1f}" for x, y in zip(xs, ys, strict=True)]

    ys, low, high = heights(trace.values), heights(trace.low), heights(trace.high)
    judged = np.flatnonzero(~np.isnan(low))
    runs = np.split(judged, np.flatnonzero(np.diff(judged) > 1) + 1) if len(judged) else []
    band = [
        "M" + "L".join([*points(across[run], high[run]), *points(across[run], low[run])[::-1]]) + "z" for run in runs
    ]
    failed = np.flatnonzero(trace.failed)
    ends = dict.fromkeys((int(values.argmax()), int(values.argmin())))
    return Chart(
        "M" + "L".join(points(across, ys)),
        band,
        "".join(f"M{point}h0" for point in points(across[failed], ys[failed])),
        [(round(float(ys[at]), 1), trace.shown[at]) for at in ends],
    )
