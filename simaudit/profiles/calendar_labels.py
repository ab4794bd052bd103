"""Names and labels that stand for a part of the calendar."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from simaudit.columns.names import name_words

_CALENDAR_NAME = re.compile(
    r"(?:fiscal|iso|calendar|report|is)?(?:year|yr|quarter|qtr|season|month|mnth|mon|week|wk|day|weekday|weekend|"
    r"workingday|workday|holiday|dow|dom|doy|(?:day|week|month)of(?:week|month|year))(?:name|no|number|num)?"
)
_RANGES = {
    **dict.fromkeys(("year", "yr", "fy"), (1900, 2100)),
    **dict.fromkeys(("quarter", "qtr", "season"), (1, 4)),
    **dict.fromkeys(("month", "mnth"), (1, 12)),
    **dict.fromkeys(("week", "wk"), (1, 53)),
    **dict.fromkeys(("weekday", "dow"), (0, 7)),
    "day": (1, 31),
    **dict.fromkeys(("hour", "hr"), (0, 23)),
}
_LABEL_WORDS = {"name", "label", "no", "nr", "number", "num", "code", "abbr"}
_MEASURE_WORDS = {"per", "last", "this", "next", "prev", "previous", "avg", "total", "max", "min"}
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_WORDS = {
    word[:length]: (part, number)
    for part, words in (("month", _MONTHS), ("weekday from Monday as 1", _WEEKDAYS))
    for number, word in enumerate(words.split(), 1)
    for length in (3, 4, len(word))
}
_NUMBERED = {"w": "week", "wk": "week", "week": "week", "cw": "week", "kw": "week", "q": "quarter", "m": "month"}
_LABEL = re.compile(r"(?:(?:fy)?[0-9]{2,4}[-/ ]?)?([a-z]+)[-. ]?([0-9]{1,2})?(?:[-/, ]*[0-9]{4}|[-/ ][0-9]{2})?")


def is_calendar_name(name: str) -> bool:
    """One that says nothing else, such as `day_of_week`."""
    return _CALENDAR_NAME.fullmatch("".join(name_words(name))) is not None


def part_named(name: str) -> str | None:
    """The "month" of `billing_month` or `month_label`. `sales_per_month` has none."""
    words = [word for word in name_words(name) if word not in _LABEL_WORDS]
    if not words or words[-1] not in _RANGES or not _MEASURE_WORDS.isdisjoint(words):
        return None
    return "hour" if words[-1] == "hr" else words[-1]


def could_be_part(values: np.ndarray, named: str) -> bool:
    (low, high), present = _RANGES[named], values[~np.isnan(values)]
    return len(present) > 0 and bool(np.isin(present, np.arange(low, high + 1)).all())


def spelled_parts(labels: Sequence[str]) -> dict[str, np.ndarray]:
    """For each part that labels such as `March`, `Tue` or `2025-W07` spell, every label's number or NaN."""
    found: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(labels), np.nan))
    for at, label in enumerate(labels):
        if match := _LABEL.fullmatch(label.lower()):
            word, digits = match.groups()
            if word in _WORDS:
                part, number = _WORDS[word]
                found[part][at] = number
            elif digits and word in _NUMBERED:
                found[_NUMBERED[word]][at] = int(digits)
    return found
