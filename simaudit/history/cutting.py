"""Turns the windows of one long table into batches."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from simaudit.cells.times import DAY
from simaudit.errors import require
from simaudit.history.windows import LENGTHS, Window, complete, cut, window_label, window_starts
from simaudit.profiles.clock import are_stray, describes_rows, usual_span
from simaudit.profiles.profile import ColumnProfile
from simaudit.remarks import Remarks, note
from simaudit.stats.ranks import sorted_present
from simaudit.table import Column, Kind, Table
from simaudit.wording import counted, listing

MOST_WINDOWS = 20_000  # two years of hours; each is judged against those before it
_UNBROKEN_WINDOWS = 14  # two weekends without a gap show that the feed has none


def time_column(table: Table, wanted: str | bool) -> Column:
    columns = [column for column in table.of_kind(Kind.TIME) if wanted in (True, column.name)]
    require(columns, f"--every needs a column of dates or times, and {table.name} has none. Name one with --time.")
    columns.sort(
        key=lambda column: (
            describes_rows(ColumnProfile(column.name, column.meaning), []),
            np.isnan(column.seconds).mean() > 0.05,
        )
    )
    require(
        not np.isnan(columns[0].seconds).all(),
        f"The times in column {columns[0].name} cannot be put in order. If they are dates such as 03/04/2025, "
        "pass --day-first or --month-first.",
    )
    return columns[0]


def windows_of(column: Column, every: str) -> tuple[list[Window], Remarks]:
    assert column.times is not None
    seconds, remarks = column.times.local, Remarks()
    is_placed = ~np.isnan(seconds) & ~are_stray(column.seconds, usual_span(sorted_present(column.seconds)))
    require(is_placed.any(), f"Column {column.name} holds only placeholder dates. Name another with --time.")
    # Leaving out the rows whose time is broken would hide the very fault.
    neighbours = np.maximum.accumulate(np.where(is_placed, np.arange(len(seconds)), is_placed.argmax()))
    if unplaced := int(np.count_nonzero(~is_placed)):
        remarks += note(f"{counted(unplaced, 'row')} with no usable {column.name} went with the row above.")
    windows = cut(window_starts(seconds[neighbours], every))
    require(
        len(windows) <= MOST_WINDOWS,
        f"--every {every} makes {len(windows):,} batches, over the limit of {MOST_WINDOWS:,}. Choose a longer window.",
    )
    whole = complete(windows, seconds[neighbours], LENGTHS[every])
    if partial := [
        window_label(end.start, every)
        for end in (windows[0], windows[-1])
        if not whole or not whole[0].start <= end.start <= whole[-1].start
    ]:
        remarks += note(f"Left out as incomplete: {listing(partial)}.")
    return list(_with_empty(whole, every)), remarks


def _with_empty(windows: list[Window], every: str) -> Iterator[Window]:
    """A feed that has never skipped a window gets a batch of no rows when it does. One with days off does not."""
    has_days_off, step = False, LENGTHS[every] + (2 * DAY if every == "month" else 0)
    yield from windows[:1]
    for seen, (previous, window) in enumerate(pairwise(windows), 1):
        following = float(window_starts(np.array([previous.start + step]), every)[0])
        if following < window.start:
            has_days_off = has_days_off or seen < (7 * 24 if every == "hour" else _UNBROKEN_WINDOWS)
            if not has_days_off:
                yield Window(following, window.rows[:0])
        yield window
