"""Judges measurements against those of a reference: a change counts if it is both real and large enough to matter."""

from collections.abc import Iterator, Sequence

from simaudit.judging.check import Check
from simaudit.judging.deviation import Deviation
from simaudit.judging.measurement import CannotRun, Change, Scope
from simaudit.profiles.profile import Profile
from simaudit.results import Finding, NotRun


def judge_against_reference(
    checks: Sequence[Check], reference: Profile, current: Profile, scope: Scope
) -> tuple[list[Deviation], list[NotRun]]:
    """Checks that are switched off are judged too, so that the later ones know which columns changed."""
    deviations: list[Deviation] = []
    not_run = []
    for check in checks:
        try:
            if not current.rows and not check.is_structural:
                raise CannotRun("the current table has no rows")
            deviations += _judge(check, reference, current, scope)
        except CannotRun as reason:
            not_run.append(NotRun(check.name, str(reason)))
    return deviations, not_run


def _reaches(change: Change, floor: float) -> bool:
    return change.effect > 0 and change.effect >= floor * (1 - 1e-9)


def _judge(check: Check, reference: Profile, current: Profile, scope: Scope) -> Iterator[Deviation]:
    assert check.measure is not None
    expected = {(type(found), found.key): found for found in check.measure(reference, scope)}
    pairs = [
        (found, known) for found in check.measure(current, scope) if (known := expected.get((type(found), found.key)))
    ]
    for measurement, known in pairs:
        for change in measurement.changes(known, scope):
            floor = None
            if check.floors and change.has_floor:
                asked = change.floor_name or check.name, change.columns, change.usual_floor, change.is_rare
                if not _reaches(change, scope.least_floor(*asked)):
                    continue
                floor = scope.floor(*asked)
            # Adjusted for every test of the run, so that it compares directly with alpha.
            p_value = min(1.0, change.raw_p * change.tests * len(pairs) / check.alpha_share)
            if p_value > scope.settings.alpha:
                continue
            if floor is not None:
                scope.changed_checks.add(check.name)
                scope.changed.update(change.columns[: 1 if change.segment else None])
            if floor is None or _reaches(change, floor):
                finding = Finding(
                    check.name,
                    change.severity,
                    change.columns,
                    change.effect or None,
                    p_value if change.chance else None,
                    change.describe(),
                    floor,
                    change.expected,
                    change.observed,
                    change.segment,
                )
                yield Deviation(finding, change.test, change.faulty_rows, rest_moved=change.rest_moved)
