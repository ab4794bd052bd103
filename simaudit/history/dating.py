"""Which time a batch is of."""

import datetime
import re
from collections.abc import Iterable
from pathlib import PurePath

from simaudit.cells.times import DAY
from simaudit.errors import SimauditError

At = str | datetime.date
_CLOCK = r"(?:[-_T ]?([0-2]\d)(?:[-_:.h]?([0-5]\d)(?:[-_:.]?([0-5]\d))?)?)?(?!\d)"
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)([01]\d)\2([0-3]\d)" + _CLOCK)
_YEAR_LAST = re.compile(r"(?<!\d)([0-3]?\d)([-_.])([0-3]?\d)\2((?:19|20)\d\d)" + _CLOCK)
_NEAR = 3 * DAY  # a file is named for the day of its rows, or for that of its export
_MONTH = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?([01]\d)(?![-_.]?\d)")
_EPOCH = datetime.datetime(1970, 1, 1)


def _seconds(moment: datetime.datetime) -> float:
    """On the clock that it is written in."""
    return (moment.replace(tzinfo=None) - _EPOCH).total_seconds()


def now() -> float:
    return _seconds(datetime.datetime.now())


def given_time(at: At) -> float:
    try:
        return _seconds(datetime.datetime.fromisoformat(at if isinstance(at, str) else at.isoformat()))
    except (ValueError, AttributeError):
        raise SimauditError(f"--at cannot be '{at}'. Write it as in 2026-03-02 or 2026-03-02T14:00.") from None


def _moment(year: str, month: str, day: str, clock: Iterable[str | None]) -> float | None:
    for parts in ([int(part or 0) for part in clock], []):  # what follows a date may be a serial number
        try:
            return _seconds(datetime.datetime(int(year), int(month), int(day), *parts))  # type: ignore[arg-type]
        except ValueError:
            continue
    return None


def _times_in(text: str) -> dict[bool, float]:
    """The last date in a name, by whether the day is taken to come before the month where the year is last."""
    for match in reversed(list(_DATE.finditer(text))):
        year, _, month, day, *clock = match.groups()
        if (time := _moment(year, month, day, clock)) is not None:
            return {True: time, False: time}
    for match in reversed(list(_YEAR_LAST.finditer(text))):
        first, _, second, year, *clock = match.groups()
        either = {True: _moment(year, second, first, clock), False: _moment(year, first, second, clock)}
        if found := {day_first: time for day_first, time in either.items() if time is not None}:
            return found
    month_only = _MONTH.search(text)
    time = _moment(month_only[1], month_only[2], "1", ()) if month_only else None
    return {} if time is None else {True: time, False: time}


def _label_and_times(name: str) -> tuple[str, dict[bool, float]]:
    path = PurePath(name)
    folder, times = path.parent.name, _times_in(path.name)
    if not times and re.fullmatch(r"(?:\w+=)?[-\d_T]+", folder) and (times := _times_in(folder)):
        return f"{folder}/{path.name}", times
    return path.name or name, times


def label_and_time(name: str, day_first: bool | None = None) -> tuple[str, float | None]:
    """A file's label is its name, with its folder where that is named by the date."""
    label, times = _label_and_times(name)
    if len(set(times.values())) == 1:
        return label, next(iter(times.values()))
    return label, None if day_first is None else times.get(day_first)


def is_ambiguous(name: str) -> bool:
    """As 03-04-2026.csv is."""
    return len(set(_label_and_times(name)[1].values())) > 1


def order_shown(names: Iterable[tuple[str, float | None]]) -> bool | None:
    """Whether these names have the day first, if they show it. Each comes with about its time, if that is known."""
    shown = set[bool]()
    for name, about in names:
        times = _label_and_times(name)[1]
        fitting = [order for order, time in times.items() if about is None or abs(time - about) <= _NEAR]
        if len(fitting) == 1:
            shown.update(fitting)
    return shown.pop() if len(shown) == 1 else None
