"""Which time a batch is of."""

import datetime
import re
from pathlib import PurePath

from simaudit.errors import SimauditError

At = str | datetime.date
_DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_.]?)([01]\d)\2([0-3]\d)"
    r"(?:[-_T ]?([0-2]\d)(?:[-_:.h]?([0-5]\d)(?:[-_:.]?([0-5]\d))?)?)?(?!\d)"
)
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


def time_in(text: str) -> float | None:
    """The last date in a name, year first."""
    for match in reversed(list(_DATE.finditer(text))):
        year, _, month, day, *clock = match.groups()
        for parts in ([int(part or 0) for part in clock], []):  # what follows a date may be a serial number
            try:
                return _seconds(datetime.datetime(int(year), int(month), int(day), *parts))  # type: ignore[arg-type]
            except ValueError:
                continue
    month_only = _MONTH.search(text)
    if month_only and 1 <= int(month_only[2]) <= 12:
        return _seconds(datetime.datetime(int(month_only[1]), int(month_only[2]), 1))
    return None


def label_and_time(name: str) -> tuple[str, float | None]:
    """A file's label is its name, with its folder where that is named by the date."""
    path = PurePath(name)
    folder = path.parent.name
    if (
        time_in(path.name) is None
        and re.fullmatch(r"(?:\w+=)?[-\d_T]+", folder)
        and (time := time_in(folder)) is not None
    ):
        return f"{folder}/{path.name}", time
    return path.name or name, time_in(path.name)
