"""A reference that spans many windows is a history: it shows how much one window differs from the next."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from simaudit.cells.times import DAY, HOUR
from simaudit.checks.registry import checks_of
from simaudit.history.arrival import Arrival
from simaudit.history.file import open_history
from simaudit.history.watch import Watch
from simaudit.history.windows import LENGTHS, Window, complete, cut, window_starts
from simaudit.judging.check import Check, Command
from simaudit.judging.deviation import Deviation
from simaudit.judging.measurement import Scope
from simaudit.profiles.building import build_profile
from simaudit.profiles.clock import clock_column, usual_local_times
from simaudit.profiles.profile import Profile
from simaudit.remarks import Remarks, note
from simaudit.results import WARN
from simaudit.table import CellType, Column, Meaning, Role, Table
from simaudit.wording import counted, duration

FEWEST_WINDOWS = 8  # one more than the batches that a band needs
_MOST_WINDOWS = 125  # as many as monitor remembers of a daily feed
_MOST_COLUMNS = 100  # of those that changed; more would fail the gate in any case
_PRESENT_OR_NOT = Meaning(CellType.OTHER, Role.NONE)


@dataclass(frozen=True)
class Windows:
    column: str
    length: float
    windows: list[Window]  # of the reference's sample
    start: float  # of the current table's window

    def nearest(self) -> list[Window]:
        earlier = [window for window in self.windows if window.start < self.start]
        return earlier[-_MOST_WINDOWS:] if len(earlier) >= FEWEST_WINDOWS else self.windows[:_MOST_WINDOWS]

    def remarks(self) -> Remarks:
        length = "a month" if self.length == LENGTHS["month"] else duration(self.length)
        return note(
            f"The reference spans {counted(len(self.windows), 'window')} of {length} ({self.column}), so each change "
            "was judged against the swing from one window to the next. --no-time turns this off."
        )


def find_windows(reference: Profile, current: Profile, scope: Scope) -> Windows | None:
    """Calendar windows as long as the current table: hours, whole days or months."""
    name = clock_column(reference, scope.settings.time)
    if name is None or name not in scope.names or (name in scope.describing and scope.settings.time is True):
        return None
    # A few timestamps from one export can span eight hours, but no history is about as small as one batch.
    if reference.rows < 3 * current.rows:
        return None
    before = usual_local_times(reference, name)
    now = (
        np.sort(found[~np.isnan(found)])
        if len(current.ordered(name)) and len(found := usual_local_times(current, name))
        else np.zeros(0)
    )
    if np.isnan(before).all():
        return None
    if not len(now):  # its dates cannot be put in order, so it is taken as the next window of its size
        span = (np.nanmax(before) - np.nanmin(before)) * current.rows / reference.rows
        now = np.nanmax(before) // DAY * DAY + DAY + np.array([0, max(span - DAY / 2, 2 * HOUR)])
    first, last = now[len(now) // 100], now[-1 - len(now) // 100]  # a few late rows do not make it longer
    hours = np.unique(before[~np.isnan(before)] // HOUR)
    days = int((last - first) // DAY) + 1
    if last - first < HOUR and len(hours) >= 4 * len(np.unique(hours // 24)):
        length, starts, start = float(HOUR), window_starts(before, "hour"), first // HOUR * HOUR
    elif 26 <= days <= 31 and np.ptp(window_starts(np.array([first, last]), "month")) == 0:
        length, start = LENGTHS["month"], float(window_starts(np.array([first]), "month")[0])
        starts = np.where(np.isnan(before), np.nan, window_starts(np.nan_to_num(before), "month"))
    else:
        length, start = days * DAY, first // DAY * DAY
        if last >= start + length:  # the feed's day begins at another hour than that of its zone
            start = (first - (length - (last - first)) / 2) // HOUR * HOUR
        starts = before - (before - start) % length
    windows = complete(cut(starts), before, length)
    return Windows(name, length, windows, start) if len(windows) >= FEWEST_WINDOWS else None


def _part(profile: Profile, rows: np.ndarray, names: Collection[str], seed: int) -> Profile:
    columns = [column.take(rows) for column in profile.sample.columns if column.name in names]
    for name in names:
        if name in profile.gaps:  # of an id or free text, the sample knows only where it is missing
            columns.append(Column(name, _PRESENT_OR_NOT, pa.array(gaps := profile.gaps[name][rows], mask=gaps)))
    part = build_profile([Table(profile.name, len(rows), columns)], seed)
    for column in part.columns.values():
        column.calendar_parts, column.rises = [], False
    return part


def judge_by_windows(
    found: Windows, reference: Profile, current: Profile, scope: Scope, deviations: Sequence[Deviation]
) -> list[Deviation]:
    """Of the changes from the whole reference, keep those that also stand out among its windows."""
    checks = [
        check
        for check in checks_of(Command.MONITOR)
        if not check.needs_every_row and check.name not in ("volume", "freshness")
    ]
    is_named = isinstance(scope.settings.time, str)
    judged = {check.name for check in checks}
    # A table far shorter than its reference may have been cut off, unless the user says that this is a history.
    sizes = [d for d in deviations if d.check == "rows" and d.test in ("size", "few")]
    hint = f" If the reference is a longer history, pass --time {found.column}."
    kept = [] if is_named else [d.amended(message=d.finding.message + hint * (d.test == "size")) for d in sizes]

    def can_be_judged(deviation: Deviation) -> bool:
        is_sampled = all(
            name in reference.sample.by_name or (name in reference.gaps and deviation.check == "nulls")
            for name in deviation.finding.columns
        )
        # No swing excuses what no tail explains, and the windows' sample is too thin to show it.
        return (
            deviation.check in judged
            and is_sampled
            and deviation.test != "wild"
            and not any(reference.columns[name].pooled_rows for name in deviation.finding.columns)
        )

    doubted = [deviation for deviation in deviations if can_be_judged(deviation)]
    kept += [deviation for deviation in deviations if deviation not in doubted and deviation not in sizes]
    if is_named:
        kept += _size(found, current.rows, reference.rows / reference.sample.rows, scope)
    if not doubted:
        return kept
    columns = dict.fromkeys(name for deviation in doubted for name in deviation.finding.columns)
    is_of_rows = any(deviation.check == "joint" for deviation in doubted)
    names = {*[*columns, *(scope.numbers(current) if is_of_rows else ())][:_MOST_COLUMNS], *scope.segmenting}
    parts = ((window.start, _part(reference, window.rows, names, scope.seed)) for window in found.nearest())
    whole = _part(current, np.arange(current.sample.rows), names, scope.seed)
    scope = replace(scope, settings=replace(scope.settings, by=tuple(scope.segmenting)))
    for deviation in _replayed(found, checks, scope, parts, whole):
        if (deviation.check == "joint" and is_of_rows) or not columns.keys().isdisjoint(deviation.finding.columns):
            kept.append(deviation)
    return kept


def _replayed(
    found: Windows, checks: Sequence[Check], scope: Scope, parts: Iterable[tuple[float, Profile]], current: Profile
) -> list[Deviation]:
    with open_history(None) as store:
        watch = Watch(store, checks, replace(scope.settings, severity={}), scope.seed, fixed_interval=found.length)
        for start, part in parts:
            batch = watch.judge(Arrival(part, "", start, is_dated=True)).batch
            if not batch.passed:  # nobody was there to accept it; if it lasted, it was a change for good
                store.accept(batch)
        deviations = watch.judge(Arrival(current, current.name, found.start, is_dated=True)).deviations
    return [deviation for deviation in deviations if deviation.series is not None]


def _size(found: Windows, rows: int, scale: float, scope: Scope) -> list[Deviation]:
    """The row count against those of the windows, of which the sample holds one in `scale`."""

    def sized(count: float) -> Profile:
        return Profile("the table", round(count), {}, Table("", 0, []))

    checks = [check for check in checks_of(Command.MONITOR) if check.name == "volume"]
    parts = ((window.start, sized(len(window.rows) * scale)) for window in found.nearest())
    scope = replace(scope, settings=replace(scope.settings, by=()))
    return [d.amended(check="rows", severity=WARN) for d in _replayed(found, checks, scope, parts, sized(rows))]
