"""The batches that monitor is given, read and dated: one for each file, or for each window of a table."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from simaudit.api.gating import kinds_of, profile_of, time_hint, with_time_column
from simaudit.api.job import Job
from simaudit.checks.rules.freshness import Now
from simaudit.checks.rules.rulebook import Rulebook
from simaudit.checks.rules.tallying import Manner
from simaudit.columns.loading import read_table, require_rows
from simaudit.columns.pairing import named_like
from simaudit.errors import require
from simaudit.history import dating
from simaudit.history.arrival import Arrival
from simaudit.history.cutting import time_column, windows_of
from simaudit.history.model_batches import expected_meanings
from simaudit.history.store import Store
from simaudit.history.watch import Watch
from simaudit.history.windows import window_label
from simaudit.profiles.building import build_profile
from simaudit.profiles.clock import clock_column, describes_rows, usual_local_times
from simaudit.profiles.profile import Profile
from simaudit.remarks import Remarks, warning
from simaudit.runtime import tracked
from simaudit.sources.many.batches import batches_in
from simaudit.sources.opening import Data, open_source
from simaudit.sources.source import Source

_NAMES_RECALLED = 60  # two months of names hold a day past the 12th


def as_batches(tables: list[Data], job: Job) -> tuple[list[Data], Remarks]:
    listed = [batches_in(table, job.options, lambda name: dating.label_and_time(name, True)[1]) for table in tables]
    return [batch for batches, _ in listed for batch in batches], sum((remarks for _, remarks in listed), Remarks())


def _middle_time(profile: Profile, job: Job) -> float | None:
    name = clock_column(profile, job.settings.time)
    if name is None or (job.settings.time is True and describes_rows(profile.columns[name], profile.deciles(name))):
        return None
    seconds = usual_local_times(profile, name)
    return None if np.isnan(seconds).all() else float(np.nanmedian(seconds))


def _order_of_names(names: Sequence[str], store: Store, job: Job) -> bool | None:
    """Whether the day comes first in names such as 03-04-2026.csv."""
    if not any(map(dating.is_ambiguous, names)):
        return None
    recorded = ((batch.label, batch.time if batch.is_dated else None) for batch in store.up_to(np.inf, _NAMES_RECALLED))
    # The option is also for the cells, which may be written the other way.
    orders = dating.order_shown((name, None) for name in names), dating.order_shown(recorded), job.options.day_first
    return next((order for order in orders if order is not None), None)


def _name_of(table: Data | Source) -> str:
    return table.name if isinstance(table, Source) else os.fspath(table) if isinstance(table, str | os.PathLike) else ""


def _arrival(
    table: Data | Source,
    given: float | None,
    day_first: bool | None,
    watch: Watch,
    job: Job,
    is_live: bool,
    rulebook: Rulebook | None = None,
) -> Arrival:
    source = open_source(table, job.options)
    label, named = dating.label_and_time(source.name, day_first)
    said = named if given is None else given
    expected = expected_meanings(watch.store, np.inf if said is None else said)
    remarks = job.check_names([*source.names, *expected])
    profile = profile_of(source, job, expected or time_hint(job.settings))
    profile.remarks += remarks
    if not expected:
        require_rows(profile.name, profile.rows)
    # Where the time column has broken since, that is a finding.
    job = with_time_column(
        job, kinds_of(profile) | {name: known.kind for name, known in expected.items()}, profile.name
    )
    watch.settings = job.settings
    time = _middle_time(profile, job) if said is None else said
    if said is None and dating.is_ambiguous(source.name):
        about = dating.now() if time is None and is_live else time
        said = dating.label_and_time(source.name, dating.order_shown([(source.name, about)]))[1]
        if said is None:
            profile.remarks += warning(
                "A file name such as 03-04-2026 is ambiguous, so it was not taken as the batch's date. "
                "Pass --day-first or --month-first."
            )
        else:
            time = said
    arrival = Arrival(profile, label, dating.now() if time is None else time, said is not None, is_live, time is None)
    if rulebook is None:
        return arrival
    # An old file is fresh or not as of its own date. Without one, only a file that has just come can be judged.
    now = Now(said) if said is not None else Now.by_the_wall_clock() if is_live else None
    ruling = rulebook.judge(source, job.options, Manner(now, shows_cells=False), expected)
    profile.remarks += rulebook.remarks
    return replace(arrival, broken_rules=ruling.findings)


def of_files(
    tables: list[Data | Source], at: dating.At | None, watch: Watch, job: Job, rulebook: Rulebook
) -> Iterator[Arrival]:
    day_first = _order_of_names([_name_of(table) for table in tables], watch.store, job)
    if len(tables) == 1:
        given = None if at is None else dating.given_time(at)
        yield _arrival(tables[0], given, day_first, watch, job, is_live=True, rulebook=rulebook)
        return

    # A file with no date in its name is read twice. Only its rows can place it, and it is then judged with the kinds
    # of the batch before it, which is not known until all are placed.
    def time_of(table: Data | Source) -> float:
        named = dating.label_and_time(_name_of(table), day_first)[1]
        return _arrival(table, None, day_first, watch, job, is_live=False).time if named is None else named

    for table in tracked("Judging batches", sorted(tables, key=time_of), len(tables)):
        yield _arrival(table, None, day_first, watch, job, is_live=False, rulebook=rulebook)


def of_windows(source: Source, every: str, watch: Watch, job: Job, rulebook: Rulebook) -> Iterator[Arrival]:
    expected = expected_meanings(watch.store, np.inf)
    remarks = job.check_names([*source.names, *expected])
    table = named_like(list(expected), read_table(source, job.options, expected or time_hint(job.settings)))
    require_rows(table.name, table.rows)
    job = with_time_column(job, {column.name: column.kind for column in table.columns}, table.name)
    column = time_column(table, job.settings.time or True)
    watch.settings = replace(job.settings, time=column.name)
    windows, of_cutting = windows_of(column, every)
    require(windows, f"{table.name} does not cover one whole {every}. Choose a shorter --every.")
    groups = ((window.rows, Manner(Now(window.start), shows_cells=False)) for window in windows)
    rulings = rulebook.judge_each(source, job.options, groups, expected)
    # Taking rows from a column that is in pieces copies all of it, so that is done once and not for each window.
    table, end = table.take(np.concatenate([window.rows for window in windows])), 0
    for window, ruling in zip(tracked("Judging batches", windows, len(windows)), rulings, strict=True):
        start, end = end, end + len(window.rows)
        profile = build_profile([table.take(np.arange(start, end))], job.seed)
        profile.remarks = table.remarks + remarks + of_cutting
        yield Arrival(
            profile, window_label(window.start, every), window.start, is_dated=True, broken_rules=ruling.findings
        )
