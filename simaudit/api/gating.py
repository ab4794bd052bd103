"""What the functions that take a reference or a history share."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from simaudit.api.job import Job
from simaudit.columns.choosing import left_out
from simaudit.columns.loading import Stream, require_rows
from simaudit.columns.pairing import named_like, open_pair
from simaudit.errors import require, unknown
from simaudit.profiles.baseline import read_baseline
from simaudit.profiles.building import CURRENT, REFERENCE, SAMPLED_CELLS, build_profile
from simaudit.profiles.profile import Profile
from simaudit.results import Input
from simaudit.settings import Settings
from simaudit.sources.opening import Data
from simaudit.sources.options import find_name
from simaudit.sources.source import Source
from simaudit.table import MOMENT, Kind, Meaning


def time_hint(settings: Settings) -> dict[str, Meaning]:
    return {settings.time: MOMENT} if isinstance(settings.time, str) else {}


def with_time_column(job: Job, kinds: Mapping[str, Kind], table: str) -> Job:
    """The job with the table's own spelling of the column that the user said holds the time, if they said."""
    if not isinstance(wanted := job.settings.time, str):
        return job
    if (name := find_name(wanted, kinds)) is None:
        raise unknown("column", wanted, kinds)
    require(kinds[name] is Kind.TIME, f"Column {name} of {table} holds no dates or times. Check --time.")
    return replace(job, settings=replace(job.settings, time=name))


def kinds_of(profile: Profile) -> dict[str, Kind]:
    return {name: column.kind for name, column in profile.columns.items()}


def profile_of(
    source: Source,
    job: Job,
    expected: Mapping[str, Meaning],
    side: int = CURRENT,
    hashed: Collection[str] | None = None,
    sampled_cells: int = SAMPLED_CELLS,
) -> Profile:
    """The columns that `expected` names take its spelling of their names."""
    stream, names = Stream(source, job.options, expected), list(expected) if side == CURRENT else []
    profile = stream.scan(
        lambda tables: build_profile(
            (named_like(names, table) for table in tables), job.seed, side, hashed, sampled_cells
        )
    )
    profile.remarks = stream.remarks
    return profile


def open_with_reference(reference: Data, data: Data, job: Job) -> tuple[Profile, Source, Job]:
    """The profile of a reference table or baseline, and the other table's source."""
    first, second = open_pair(reference, data, job.options, ("the reference", "the current table"))
    if first.is_baseline:
        profile = read_baseline(first)
        profile.remarks = job.check_names([*profile.columns, *second.names])
        for name, meaning in left_out(job.options, list(profile.columns)).items():
            profile.columns[name] = replace(profile.columns[name], meaning=meaning)
        kept = [column for column in profile.sample.columns if profile.columns[column.name].kind is not Kind.EXCLUDED]
        profile.sample = replace(profile.sample, columns=kept)
        if not job.options.id and len(profile.key) > 1:
            job = replace(job, options=replace(job.options, id=profile.key))
    else:
        remarks = job.check_names(first.names + second.names)
        profile = profile_of(first, job, time_hint(job.settings), REFERENCE)
        profile.remarks += remarks
        require_rows(profile.name, profile.rows)
    return profile, second, with_time_column(job, kinds_of(profile), "the reference")


def input_of_profile(profile: Profile, reference: Profile) -> Input:
    aside = reference.set_aside()
    skipped = {
        name: aside.get(name, "not in the reference")
        for name in profile.columns
        if name in aside or name not in reference.columns
    }
    skipped |= {name: column.meaning.reason for name, column in profile.columns.items() if column.kind is Kind.EXCLUDED}
    used = tuple(name for name in profile.columns if name not in skipped)
    return Input(profile.name, profile.rows, used, skipped, profile.reading, profile.location)
