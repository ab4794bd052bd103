"""One number column in standard deviations that its outliers and its heavy tail do not stretch."""

from dataclasses import dataclass

import numpy as np

from simaudit.stats.ranks import quantiles, sorted_present

_FARTHEST = 1e5  # spreads, so that sums of squares stay finite
_LIGHT_BEND = 6  # standard deviations
_FAR_OUT = 10  # times the reach of nearly all values; no usual tail gets that far
_NORMAL_TAIL = 2.44  # how much further a normal's 95th percentile lies from its median than its 75th


@dataclass(frozen=True)
class Scale:
    centre: float
    spread: float
    bend: float = 0.0  # for a heavy tail: the distance from the centre at which the scale turns logarithmic
    bent_side: float = 0.0  # 1 or -1 where only that tail is heavy
    far: float = np.inf  # the distance past which even a heavy tail is not compressed

    def __call__(self, values: np.ndarray) -> np.ndarray:
        offsets = values - self.centre
        if not self.bend:
            return np.clip(offsets / self.spread, -_FARTHEST, _FARTHEST)
        scaled = np.arcsinh(offsets / self.bend) / self.spread
        if self.bent_side:
            # The light side bends too, but later, or a -1,000 would outrank a +80,000 on the heavy side.
            light = _LIGHT_BEND * np.arcsinh(offsets / (self.bend * self.spread * _LIGHT_BEND))
            scaled = np.where(offsets * self.bent_side < 0, light, scaled)
        beyond = offsets - np.clip(offsets, -self.far, self.far)
        return np.clip(scaled + beyond * (_FAR_OUT / self.far), -_FARTHEST, _FARTHEST)


def _spread(five: np.ndarray) -> float:
    """A standard deviation, from the 5th, 25th, 50th, 75th and 95th percentiles."""
    return max((five[3] - five[1]) / 1.349, (five[4] - five[0]) / 3.29)


def _within_ties(ordered: np.ndarray, value: float, share: float) -> float:
    """A quantile as if tied values were spread over their step. Else those of a count jump from sample to sample."""
    first, end = np.searchsorted(ordered, value), np.searchsorted(ordered, value, "right")
    if end - first < 2:
        return value
    step = min(value - ordered[first - 1] if first else np.inf, ordered[end] - value if end < len(ordered) else np.inf)
    return float(value + step * (np.clip((share * len(ordered) - first) / (end - first), 0, 1) - 0.5))


def fit_scale(values: np.ndarray) -> Scale:
    ordered = sorted_present(values)
    # In a small table no percentile may rest on the first or last value, or one wild value would set its own scale.
    tail = min(0.25, max(0.05, 1 / max(1, len(ordered) - 1)))
    shares = [tail, 0.25, 0.5, 0.75, 1 - tail]
    five = quantiles(ordered, shares) if len(ordered) else np.zeros(5)
    centre = float(five[2])
    if five[1] == five[3]:
        # One value fills the column, so the usual size of the other values is the unit.
        others = np.abs(ordered[ordered != centre] - centre)
        unit = float(np.median(others)) if len(others) >= 5 else min(abs(centre) or 1.0, others.min(initial=np.inf))
        is_heavy = len(others) >= 5 and others.max() > unit and np.quantile(others, 0.9) > 2 * unit
        return Scale(centre, 1.0, unit) if is_heavy else Scale(centre, unit)
    five = np.array([_within_ties(ordered, value, share) for value, share in zip(five, shares, strict=True)])
    centre = float(five[2])
    offsets = five - centre
    inner = max(offsets[3], -offsets[1])
    heaviness = max(offsets[4], -offsets[0]) / (_NORMAL_TAIL * inner)
    if heaviness <= 1.1:
        return Scale(centre, _spread(offsets))
    # No more bend than the tail needs, because a bend also curves straight relations between columns.
    bend = float(inner * max(1, 1 / (heaviness - 1)))
    side = 1 if offsets[4] > -1.5 * offsets[0] else -1 if -offsets[0] > 1.5 * offsets[4] else 0
    strays = max(1, len(ordered) // 1_000)
    far = _FAR_OUT * max(ordered[-1 - strays] - centre, centre - ordered[strays])
    bent = np.where(offsets * side < 0, offsets / bend, np.arcsinh(offsets / bend))
    return Scale(centre, _spread(bent), bend, side, float(far))


def fit_plain_scale(values: np.ndarray) -> Scale:
    ordered = sorted_present(values)
    if not len(ordered):
        return Scale(0, 1)
    tamed = np.clip(ordered, *quantiles(ordered, [0.005, 0.995]))
    return Scale(float(tamed.mean()), float(tamed.std() or ordered.std() or 1))
