"""Each number column's distribution, each category column's mix, and ids or free text that collapse."""

from collections.abc import Iterator

from simaudit.checks.gates.categories import Mix
from simaudit.checks.gates.collapse import Collapse
from simaudit.checks.gates.numbers import Numbers
from simaudit.checks.gates.totals import Total
from simaudit.checks.gates.variety import Variety
from simaudit.judging.measurement import Measurement, Scope
from simaudit.profiles.profile import Profile
from simaudit.table import Kind


def measure(profile: Profile, scope: Scope) -> Iterator[Measurement]:
    for name in scope.numbers(profile):
        yield Numbers("distribution", profile.columns[name], profile.ordered(name))
        yield Total(profile, name)
    for name in scope.categories(profile):
        yield Mix(profile.columns[name], profile.counts(name))
    for name in scope.names:
        column = profile.columns[name]
        if column.kind is Kind.ID or column.is_free_text or (name in scope.moving and column.rises):
            yield Collapse(column)
        if column.kind is Kind.ID and column.present:
            yield Variety(column)
