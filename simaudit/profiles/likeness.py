"""Whether two columns hold the same sort of values, as after a swap or a new name."""

from collections.abc import Mapping

import numpy as np

from simaudit.cells.spelling import Aspect
from simaudit.profiles.profile import DECILES, Profile
from simaudit.table import Kind

_NUMERIC_SHAPES = ("of digits", "of digits and '.'", "of digits and '-'", "of digits, '-' and '.'")


def _mix_distance(first: Mapping[str, int], second: Mapping[str, int]) -> float:
    totals = sum(first.values()) or 1, sum(second.values()) or 1
    return sum(abs(first.get(key, 0) / totals[0] - second.get(key, 0) / totals[1]) for key in {*first, *second}) / 2


def _number_distance(first: list[float], second: list[float]) -> float:
    """From 0 to 1. It allows for the swing from one day to the next: what counts is the level, beside the spread."""
    if not first or not second:
        return 1.0
    gap = float(np.median(np.abs(np.subtract(first, second))))
    middle = len(DECILES) // 2
    size = min(side[-1] - side[0] + 0.25 * abs(side[middle]) for side in (first, second))
    return gap / (gap + size) if gap else 0.0


def distance(before: Profile, old: str, now: Profile, new: str) -> float:
    """From 0, for the same values, to 1."""
    first, second = before.columns[old], now.columns[new]
    measured = [column.kind in (Kind.NUMBER, Kind.TIME) for column in (first, second)]
    if Kind.TIME in (first.kind, second.kind):
        # Times move on, so two time columns are told apart by nothing.
        return 0.25 if first.kind is second.kind else 1.0
    if all(measured):
        return _number_distance(before.deciles(old), now.deciles(new))
    if any(measured):  # numbers that arrive in a text column are read as text
        shapes = (second if measured[0] else first).forms.get(Aspect.SHAPE)
        return 1 - 0.75 * sum(shapes[shape] for shape in _NUMERIC_SHAPES) / shapes.total() if shapes else 1.0
    if all(column.counts and column.has_few_values for column in (first, second)):
        return _mix_distance(before.counts(old), now.counts(new))
    if not first.forms or not second.forms:
        return 1.0
    aspects = Aspect.SHAPE, Aspect.LENGTH
    return max(_mix_distance(first.forms.get(aspect, {}), second.forms.get(aspect, {})) for aspect in aspects)
