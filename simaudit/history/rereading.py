"""What still holds of a history once the user leaves out other columns, or declares or accepts another kind."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from simaudit.checks.gates.schema import is_nearly_empty
from simaudit.columns.choosing import left_out, present
from simaudit.history.batch import Batch
from simaudit.judging.past import Catalog, PastBatch
from simaudit.profiles.profile import Profile
from simaudit.sources.options import ReadOptions
from simaudit.table import EMPTY, Kind

_OF_ALL_COLUMNS = ("duplicates", "joint")


def reread(before: Profile, now: Profile, options: ReadOptions) -> frozenset[str]:
    """The columns whose kinds differ because of the options."""
    declared = present([*options.kind, *options.usual_kind, *options.id], list(now.columns))
    return frozenset(
        name
        for name, column in now.columns.items()
        if (known := before.columns.get(name)) and known.kind is not column.kind
        if name in declared or Kind.EXCLUDED in (known.kind, column.kind)
    )


def outline_as_read_now(before: Profile, now: Profile, options: ReadOptions) -> Profile:
    columns = before.columns | {name: now.columns[name] for name in reread(before, now, options)}
    for name, meaning in left_out(options, list(columns)).items():
        columns[name] = replace(columns[name], meaning=meaning)
    return replace(before, columns=columns)


def without(readings: np.ndarray, catalog: Catalog, names: Collection[str]) -> np.ndarray:
    """All but the readings of these columns, and those of all the columns together."""
    lost = [
        number
        for number, series in enumerate(catalog.series)
        if any(name in names for name in series.columns) or (not series.columns and series.check in _OF_ALL_COLUMNS)
    ]
    return readings[~np.isin(readings["series"], lost)]


def _of_another_kind(before: Profile, now: Profile, names: Collection[str]) -> set[str]:
    return {
        name
        for name in names
        if (known := before.columns.get(name)) and known.kind is not now.columns[name].kind
        if EMPTY not in (known.meaning, now.columns[name].meaning)
        if not is_nearly_empty(before, name) and not is_nearly_empty(now, name)
    }


def as_read_now(
    batches: Sequence[Batch], catalog: Catalog, now: Profile, options: ReadOptions, fitting: Collection[str]
) -> Sequence[PastBatch]:
    """The batches, less what they measured under other options, or of a column that fits the schema as another kind."""

    def unlike(batch: Batch) -> frozenset[str]:
        return reread(batch.outline, now, options) | _of_another_kind(batch.outline, now, fitting)

    # Outlines are slow to load, and options and kinds seldom change.
    if not any(unlike(batch) for batch in (*batches[:1], *batches[-1:])):
        return batches
    found: list[PastBatch] = []
    for batch in batches:
        names = unlike(batch)
        readings = without(batch.readings, catalog, names) if names else batch.readings
        found.append(PastBatch(batch.time, readings, batch.is_accepted))
    return found
