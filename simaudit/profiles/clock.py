"""Which columns only follow the clock, and which times describe their rows."""

import numpy as np

from simaudit.cells.times import DAY, HOUR
from simaudit.columns.names import name_words
from simaudit.profiles.calendar_labels import could_be_part, is_calendar_name, part_named, spelled_parts
from simaudit.profiles.profile import ColumnProfile, Profile
from simaudit.table import Column, Kind

YEAR = 365.25 * DAY
_NAMED, _HOUR = "named", "hour"
_PERHAPS = "perhaps "  # before a part that a column may equal by accident, as 1 is the quarter until April
_DESCRIBING_WORDS = {"birth", "birthday", "birthdate", "dob", "born", "geburtsdatum", "naissance", "nacimiento"}
_EARLIEST, _LATEST = (np.datetime64(day, "s").astype(float) for day in ("1900-01-02", "2099-01-01"))
_ROWS_COMPARED = 300  # a column that follows the clock does so in all of them
_FEWEST_TELLING = 5  # rows
# A column of local dates differs from times in UTC for the hours between the zones.
_MOSTLY = 0.6


def usual_span(ordered: np.ndarray) -> tuple[float, float]:
    """Times outside it are years from the bulk, or are those that programs write for "unknown"."""
    plausible = ordered[np.searchsorted(ordered, _EARLIEST) : np.searchsorted(ordered, _LATEST)]
    if not len(plausible):
        return _EARLIEST, _LATEST
    lower, upper = plausible[len(plausible) // 4], plausible[3 * len(plausible) // 4]
    margin = 5 * YEAR + 5 * (upper - lower)  # late and backdated rows stay inside; a mistyped decade does not
    return max(_EARLIEST, lower - margin), min(_LATEST, upper + margin)


def are_stray(seconds: np.ndarray, span: tuple[float, float]) -> np.ndarray:
    return (seconds < span[0]) | (seconds >= span[1]) | (np.abs(seconds) < DAY)  # 0 is 1 January 1970, in any zone


def _without_strays(ordered: np.ndarray) -> np.ndarray:
    return ordered[~are_stray(ordered, usual_span(ordered))]


def usual_times(profile: Profile, name: str) -> np.ndarray:
    return _without_strays(profile.ordered(name))


def describes_rows(column: ColumnProfile, deciles: list[float]) -> bool:
    """A birth date describes its row. The time of an event, which moves on from file to file, does not."""
    if not _DESCRIBING_WORDS.isdisjoint(name_words(column.name)):
        return True
    return bool(deciles) and deciles[-2] - deciles[1] > 2 * YEAR


def clock_column(profile: Profile, wanted: str | bool = True) -> str | None:
    """The time column that says when the rows happened: the named one, or else the fullest with the shortest span."""
    if not isinstance(wanted, bool):
        return wanted if len(profile.ordered(wanted)) else None
    found = [
        column
        for column in profile.columns.values()
        if wanted and column.kind is Kind.TIME and len(profile.ordered(column.name)) >= profile.sample.rows / 2 > 0
        if not describes_rows(column, [])
    ]
    is_long = {column.name: describes_rows(column, profile.deciles(column.name)) for column in found}
    return (
        min(found, key=lambda column: (is_long[column.name], column.present < 0.95 * profile.rows)).name
        if found
        else None
    )


def local_times(profile: Profile, name: str) -> np.ndarray:
    local = profile.local_times.get(name)
    return profile.values(name) + profile.columns[name].zone_offset if local is None else local


def usual_local_times(profile: Profile, name: str) -> np.ndarray:
    """NaN for the stray ones."""
    is_stray = are_stray(profile.values(name), usual_span(profile.ordered(name)))
    return np.where(is_stray, np.nan, local_times(profile, name))


def _calendar(seconds: np.ndarray) -> dict[str, np.ndarray]:
    days = np.clip(seconds // DAY, -1e6, 3e6).astype("datetime64[D]")
    months, years = days.astype("datetime64[M]"), days.astype("datetime64[Y]")
    weekday, year, month = (days.astype(int) + 3) % 7, years.astype(int) + 1970, months.astype(int) % 12 + 1
    thursday = days - weekday + 3  # an ISO week belongs to the year of its Thursday
    return {
        "year": year,
        "quarter": (month + 2) // 3,
        "month": month,
        "year and month": year * 100 + month,
        "week": (thursday - thursday.astype("datetime64[Y]")).astype(int) // 7 + 1,
        "day": (days - months).astype(int) + 1,
        "day of the year": (days - years).astype(int) + 1,
        "weekday from Monday as 0": weekday,
        "weekday from Monday as 1": weekday + 1,
        "weekday from Sunday as 0": (weekday + 1) % 7,
        "weekday from Sunday as 1": (weekday + 1) % 7 + 1,
        _HOUR: seconds % DAY // HOUR,
    }


def mark_clock_followers(profile: Profile) -> None:
    """Fill in each column's `calendar_parts` and `rises`."""
    rows = np.arange(0, profile.sample.rows, max(1, profile.sample.rows // _ROWS_COMPARED))
    clock, parts, days, in_time = clock_column(profile), {}, None, rows
    if clock:
        seconds = local_times(profile, clock)
        rows = rows[~np.isnan(seconds[rows])]
        in_time = rows[np.argsort(seconds[rows], kind="stable")]
        parts, days = _calendar(seconds[in_time]), seconds[in_time] // DAY
    names, table = list(parts), np.array(list(parts.values()))
    for sampled in profile.sample.columns:
        column = profile.columns[sampled.name]
        if column.kind is Kind.TIME or not column.present or not len(rows):
            continue
        named = None if describes_rows(column, []) else part_named(column.name)
        if column.kind is Kind.NUMBER:
            values = sampled.cells[in_time]
            column.rises = _rises(sampled.cells[rows]) or (clock is not None and _rises(values))
            equal = np.flatnonzero((table == values).mean(axis=1) >= _MOSTLY) if names else ()
            matched = {names[at]: values for at in equal}
        else:
            values = sampled.categories[0][in_time]
            matched = _spelled_matches(sampled, values, parts)
        for part, numbers in matched.items():
            if _moves_with(numbers, parts[part]):
                column.calendar_parts.append(part)
            elif _steps(values) <= 1 + _steps(parts[part]):
                column.calendar_parts.append(part if named or column.kind is Kind.TEXT else _PERHAPS + part)
        if is_calendar_name(column.name):
            is_label = not (values % 1 > 0).any() and (days is None or bool(matched) or _is_set_by(days, values))
        elif not named or named == _HOUR or len(values) < _FEWEST_TELLING or _steps(values) > 1:
            is_label = False
        else:  # the month that is billed need not be the month of the rows
            is_label = column.kind is Kind.TEXT or could_be_part(values, named)
        if is_label:
            column.calendar_parts.append(_NAMED)


def _spelled_matches(sampled: Column, codes: np.ndarray, parts: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The parts that the labels with these codes mostly spell, with the numbers that they spell."""
    distinct, position = np.unique(codes, return_inverse=True)
    if not parts or distinct[-1] < 0:
        return {}
    labels = sampled.categories[1].take(np.maximum(distinct, 0)).to_pylist()
    spelled = {part: np.where(codes < 0, np.nan, numbers[position]) for part, numbers in spelled_parts(labels).items()}
    return {part: numbers for part, numbers in spelled.items() if np.mean(numbers == parts[part]) >= _MOSTLY}


def _moves_with(values: np.ndarray, part: np.ndarray) -> bool:
    """Whether they agree in far more rows than they would if shuffled. Beside a constant, nothing does."""
    by_chance, agreeing = np.count_nonzero(values[:, None] == part) / len(part), np.count_nonzero(values == part)
    return bool(agreeing - by_chance >= max(_FEWEST_TELLING, (len(part) - by_chance) / 2))


def _steps(values: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(values[values >= 0])))  # neither NaN nor the code of a missing label


def _rises(values: np.ndarray) -> bool:
    steps = np.diff(values)
    ups = np.count_nonzero(steps > 0)
    # Eight steps up and none down are no accident. A few late rows are allowed for.
    return bool(ups >= 8 and np.count_nonzero(steps < 0) <= 0.1 * ups)


def _is_set_by(days: np.ndarray, values: np.ndarray) -> bool:
    _, first, day_of_row = np.unique(days, return_index=True, return_inverse=True)
    return bool(np.mean(values == values[first][day_of_row]) >= _MOSTLY)


def hours_of_whole_days(ordered: np.ndarray) -> list[int]:
    """How many of the sorted times lie in each hour of the day. Part of a day would tilt that, so it is left out."""
    ordered = _without_strays(ordered)
    # Two hours may be lacking, as when the last of 24 hourly rows is at 23:00.
    if not len(ordered) or not (days := (ordered[-1] - ordered[0] + 2 * HOUR) // DAY):
        return []
    return np.bincount((ordered[ordered < ordered[0] + days * DAY] % DAY // HOUR).astype(int), minlength=24).tolist()


def moving_columns(before: Profile, now: Profile) -> set[str]:
    """The columns whose values are expected to differ between two tables, because time has passed.

    What the pair proves is noted in `now`, so that a history remembers it until the month next turns.
    """
    clock = clock_column(now)
    # Over a working day or more, the hours have a distribution of their own.
    is_brief = clock is not None and bool(np.ptp(now.ordered(clock)) < 6 * HOUR)
    moving = set()
    for name, column in now.columns.items():
        if (known := before.columns.get(name)) is not None:
            column.calendar_parts = [_settled(part, known, column) for part in column.calendar_parts]
            matched = {part.removeprefix(_PERHAPS) for part in known.calendar_parts}
            parts = matched & {*column.calendar_parts, _NAMED}
            if parts - {_HOUR} or (parts and is_brief) or _carries_on(known, column):
                moving.add(name)
    return moving


def _settled(part: str, before: ColumnProfile, now: ColumnProfile) -> str:
    """A match is no accident if it was none before, or if the value has changed and matches again."""
    sure, has_moved = part.removeprefix(_PERHAPS), before.low != now.low and before.high != now.high
    has_moved = has_moved and before.low is not None and part in before.calendar_parts
    return sure if has_moved or sure in before.calendar_parts else part


def _carries_on(before: ColumnProfile, now: ColumnProfile) -> bool:
    """A table that is sorted by price rises too, but covers the same range again or another by a factor."""
    if (
        not (before.rises and now.rises)
        or before.low is None
        or before.high is None
        or now.low is None
        or now.high is None
    ):
        return False
    spans = before.high - before.low, now.high - now.low
    overlap = min(before.high, now.high) - max(before.low, now.low)
    step_ratio = spans[1] / now.present / (spans[0] / before.present)
    return overlap <= 0.1 * min(spans) and 0.1 < step_ratio < 10
