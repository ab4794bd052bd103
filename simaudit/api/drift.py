"""detect_drift."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Unpack

from simaudit.api.gating import input_of_profile, open_with_reference, profile_of
from simaudit.api.job import CommonOptions, Job, start_job
from simaudit.checks.registry import FLOORS, checks_of, names_switched_on
from simaudit.errors import require
from simaudit.history.long_reference import FEWEST_WINDOWS, find_windows, judge_by_windows
from simaudit.judging.causes import explain
from simaudit.judging.check import Command
from simaudit.judging.reference import judge_against_reference
from simaudit.judging.scoping import scope_of
from simaudit.profiles import histograms
from simaudit.profiles.privacy import unbinned, unmasked
from simaudit.profiles.profile import Profile
from simaudit.profiles.sampled_rows import likeness
from simaudit.remarks import note
from simaudit.results import Distribution, DriftResult, Finding
from simaudit.results.findings import none_fail
from simaudit.sources.opening import Data
from simaudit.table import Kind
from simaudit.wording import listing

_MOST_HISTOGRAMS = 24  # a page of them; the columns with findings come first


def detect_drift(
    reference: Data,
    current: Data,
    *,
    alpha: float | None = None,
    floor: Mapping[str, float] | None = None,
    time: str | bool | None = None,
    by: str | Sequence[str] | None = None,
    seed: int = 0,
    **keywords: Unpack[CommonOptions],
) -> DriftResult:
    """Whether `current` changed from `reference` (a table or a baseline), where, and by how much.

    `config` is a settings file or a mapping of the same shape; `time=False` is `--no-time`.
    """
    with start_job(keywords, seed) as job:
        before, source, job = open_with_reference(reference, current, job.as_gate(floor, alpha=alpha, time=time, by=by))
        return drift_of(before, profile_of(source, job, before.meanings(), hashed=set(before.repeats.hashed)), job)


def drift_of(reference: Profile, current: Profile, job: Job) -> DriftResult:
    require(
        any(column.kind is not Kind.EXCLUDED for column in reference.columns.values()),
        "Every column of the reference is left out, so there is nothing to check. Review --exclude and --columns.",
    )
    reference = unmasked(
        unbinned(reference),
        lambda name: current.counts(name) if name in current.columns and current.columns[name].is_category else (),
    )
    settings, remarks = job.settings, reference.remarks + current.remarks
    scope = scope_of(reference, current, settings, FLOORS, job.seed)
    deviations, not_run = judge_against_reference(checks_of(Command.DRIFT), reference, current, scope)
    if windows := find_windows(reference, current, scope) if current.rows else None:
        deviations, remarks = (
            judge_by_windows(windows, reference, current, scope, deviations),
            remarks + windows.remarks(),
        )
    elif isinstance(settings.time, str):
        remarks += note(
            f"The reference does not span {FEWEST_WINDOWS} windows of {settings.time} as long as this table, "
            "so it was taken as one."
        )
    findings = tuple(deviation.finding for deviation in explain(deviations, reference, current, scope))
    if moving := [name for name in scope.names if name in scope.moving]:
        remarks += note(f"Expected to move with the clock: {listing(moving, 12)}.")
    if sampled := [side for side in (reference, current) if side.sample.rows < side.rows]:
        sizes = " and ".join(f"{side.sample.rows:,} rows of {side.name}" for side in sampled)
        remarks += note(f"Counts and ranges come from every row; distributions from a seeded sample of {sizes}.")
    known = {*scope.numbers(reference), *scope.categories(reference)}
    numbers, categories = (
        [name for name in names if name in known] for names in (scope.numbers(current), scope.categories(current))
    )
    similarity, heat_map = likeness((reference, current), numbers, job.seed)
    return DriftResult(
        passed=none_fail(findings),
        findings=findings,
        checks=names_switched_on(Command.DRIFT, settings),
        not_run=tuple(entry for entry in not_run if settings.is_on(entry.check)),
        input=input_of_profile(current, reference),
        reference=input_of_profile(reference, reference),
        similarity=similarity,
        distributions=tuple(_distributions((reference, current), numbers, categories, findings)),
        heat_map=heat_map,
        **job.fields_of(remarks),
    )


def _distributions(
    sides: tuple[Profile, Profile], numbers: list[str], categories: list[str], findings: Sequence[Finding]
) -> Iterator[Distribution]:
    """Those of the columns with findings, then of some others."""
    named = [finding.columns[0] for finding in findings if finding.check in ("distribution", "range")]
    for name in list(dict.fromkeys(named + numbers + categories))[:_MOST_HISTOGRAMS]:
        found = None
        if name in categories:
            found = histograms.of_categories(name, *(side.counts(name) for side in sides))
        elif name in numbers:
            found = histograms.of_numbers(name, *(side.ordered(name) for side in sides))
        if found:
            yield found
