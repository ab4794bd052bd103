"""A reading and its band, in words."""

import math

from simaudit.cells.times import spelled_time
from simaudit.judging.measurement import Reading, Scale, Series
from simaudit.wording import amount, duration, factor, percent, quoted


def plain_value(scale: Scale, value: float) -> float | str:
    return spelled_time(value) if scale is Scale.MOMENT else value


def shown_value(scale: Scale, value: float) -> str:
    if scale is Scale.SHARE:
        return percent(round(min(max(value, 0), 1), 6))
    if scale is Scale.COUNT:
        return f"{max(value, 0):,.0f}"
    if scale is Scale.SCORE:
        return f"{min(max(value, -1), 1):.2f}"
    if scale is Scale.SECONDS:
        return duration(value)
    return spelled_time(value)[:10] if scale is Scale.MOMENT else amount(value)


def title_of(series: Series) -> str:
    name = series.name
    if series.check == "format" and series.label:  # the aspect in brackets only keeps series apart
        name = f"{name.partition(' (')[0]} {series.label}"
    elif series.label:
        name = f"{name} {quoted(series.label)}"
    elif len(series.columns) > 1:
        name = f"{name} ({', '.join(series.columns)})"
    if series.segment and not series.label:
        name = f"{name} where {series.segment[0]} is {quoted(series.segment[1])}"
    return name


def describe_reading(reading: Reading, expected: float, low: float, high: float) -> str:
    scale, value = reading.series.scale, reading.value
    usual, edge = shown_value(scale, expected), high if value > expected else low
    limit = f" ({'at most' if value > expected else 'at least'} {shown_value(scale, edge)})"
    limit = "" if not math.isfinite(edge) or shown_value(scale, edge) == usual else limit
    hint = ""
    if (
        scale in (Scale.AMOUNT, Scale.COUNT)
        and value * expected > 0
        and low * high > 0
        and not 0.7 < (ratio := value / expected) < 1.4
    ):
        is_unit = reading.test == "shape" and not 1 / 8 < ratio < 8
        hint = f" That is about {factor(ratio)}.{' Check for a change of unit.' * is_unit}"
    sentence = f"{title_of(reading.series)}: {shown_value(scale, value)}, where about {usual} was expected{limit}."
    return f"{sentence}{hint} {reading.advice}".rstrip()
