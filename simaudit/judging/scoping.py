"""Settles what the checks of one run look at."""

from collections.abc import Mapping, Sequence

from simaudit.judging.measurement import Scope
from simaudit.profiles.clock import describes_rows, moving_columns
from simaudit.profiles.profile import Profile
from simaudit.profiles.segments import segmenting_columns
from simaudit.settings import Settings
from simaudit.table import EMPTY, Kind


def _describing(before: Profile, now: Profile, names: Sequence[str]) -> set[str]:
    found = set()
    for name in names:
        known, column = before.columns[name], now.columns[name]
        if known.kind is Kind.TIME and describes_rows(known, before.deciles(name)):
            # Years of events also span years, but the next table has moved on, or holds only the latest.
            old, new = before.deciles(name), now.deciles(name)
            has_moved_on = bool(old and new) and (new[-1] > (known.high or 0) or not describes_rows(column, new))
            if describes_rows(known, []) or not has_moved_on:
                found.add(name)
    return found


def scope_of(before: Profile, now: Profile, settings: Settings, floors: Mapping[str, float], seed: int) -> Scope:
    """`before` is the reference, or the outline of the last good batch."""
    names = [
        name
        for name, known in before.columns.items()
        if (column := now.columns.get(name)) and Kind.EXCLUDED not in (known.kind, column.kind)
        if known.kind is column.kind or EMPTY in (known.meaning, column.meaning)
    ]
    moving = moving_columns(before, now)
    segmenting = segmenting_columns(before if before.sample.rows else now, set(names) - moving, settings.by)
    return Scope(names, settings, floors, seed, moving, _describing(before, now, names), segmenting)
