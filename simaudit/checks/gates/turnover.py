"""Categories that keep replacing each other, as the coupon code of the week does."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from simaudit.judging.measurement import Memory, Scale, Series

_WHOLE_LIVES = 2  # so the third replacement passes, as any change does that was accepted twice
_LEAST_PEAK = 0.02  # a rarer category comes and goes by chance
_IN_USE = 0.25  # of its peak share; stragglers go on using an old code
_LEEWAY = 1.5  # times the usual life, or the largest share so far
_NEARLY_ALWAYS = 0.8  # a junk value now and then replaces nothing


class Turnover(NamedTuple):
    short_lived: Collection[str] = frozenset()
    most_share: float = 0.0  # that new categories may take in one batch


def share_series(column: str) -> Series:
    return Series("distribution", "Share of", (column,), Scale.SHARE)


def turnover(past: Memory, column: str, counts: Mapping[str, int]) -> Turnover:
    """Failed batches count as evidence, since the first replacements fail. Long-lived categories stay outside it."""
    series = share_series(column)
    labels, earlier = past.seen(series)
    if not labels or earlier[0].all():
        return Turnover()
    rows = sum(counts.values())
    shares = np.vstack((earlier, [counts.get(label, 0) / rows for label in labels]))
    peaks = shares.max(axis=0)
    is_in_use = shares >= _IN_USE * peaks
    starts, ends = is_in_use.argmax(axis=0), len(shares) - is_in_use[::-1].argmax(axis=0)
    is_whole_life = (starts > 0) & (ends < len(shares)) & (peaks >= _LEAST_PEAK)
    if len(np.unique(starts[is_whole_life])) < _WHOLE_LIVES:
        return Turnover()
    is_short = ends - starts <= _LEEWAY * np.median((ends - starts)[is_whole_life])
    # A lasting fault may write other junk each day, but none of that was ever learned.
    is_trusted = is_short & np.isin(labels, list(past.labels(series))) & (peaks >= _LEAST_PEAK)
    if not is_trusted.any():
        return Turnover()
    is_filled = is_in_use[starts[is_trusted].min() : -1, is_short].any(axis=1)
    if is_filled.sum() < _NEARLY_ALWAYS * len(is_filled):
        return Turnover()
    newest = counts.keys() - labels
    short_lived = {label for label, short in zip(labels, is_short, strict=True) if short} | newest
    return Turnover(short_lived, _LEEWAY * float(earlier[:, is_short].sum(axis=1).max()))
