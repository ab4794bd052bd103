"""The share of missing values in every column."""

from collections.abc import Iterator
from functools import partial

from simaudit.judging.measurement import Measurement, Scope
from simaudit.judging.shares import Share
from simaudit.profiles.profile import Profile


def measure(profile: Profile, scope: Scope) -> Iterator[Measurement]:
    for name in scope.names:
        column = profile.columns[name]
        advice = "Check the source or join that fills it."
        if column.unreadable:
            advice = f"{column.unreadable:,} of them are cells that do not read as a {column.kind}."
        missing = profile.rows - column.present
        yield Share("nulls", "Missing", name, missing, profile.rows, advice, faulty_rows=partial(profile.missing, name))
