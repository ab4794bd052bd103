"""save_baseline."""

from typing import Unpack

from simaudit.api.gating import input_of_profile, kinds_of, profile_of, time_hint, with_time_column
from simaudit.api.job import CommonOptions, start_job
from simaudit.columns.loading import require_rows
from simaudit.profiles.baseline import BASELINE_CELLS, write_baseline
from simaudit.profiles.building import REFERENCE
from simaudit.profiles.privacy import FEWEST_SHARING, for_baseline
from simaudit.profiles.profile import Profile
from simaudit.remarks import Remarks, note
from simaudit.results import BaselineResult
from simaudit.sources.opening import Data, open_source
from simaudit.wording import counted, listing
from simaudit.writers.files import Destination, check_destination


def save_baseline(
    data: Data, output: Destination, *, time: str | None = None, seed: int = 0, **keywords: Unpack[CommonOptions]
) -> BaselineResult:
    """Store a small stand-in for `data`, to use as the reference of drift, audit and outliers."""
    with start_job(keywords, seed) as job:
        job, path = job.as_gate(time=time), check_destination(output, None, [data])
        source = open_source(data, job.options)
        remarks = job.check_names(source.names)
        profile = profile_of(source, job, time_hint(job.settings), REFERENCE, sampled_cells=BASELINE_CELLS)
        require_rows(profile.name, profile.rows)
        with_time_column(job, kinds_of(profile), profile.name)
        stored = for_baseline(profile)
        write_baseline(stored, path, source.paths)
        remarks += profile.remarks + _what_it_holds(stored)
        return BaselineResult(
            input=input_of_profile(profile, profile),
            output=str(path),
            sampled_rows=stored.sample.rows,
            bytes=path.stat().st_size,
            **job.fields_of(remarks),
        )


def _what_it_holds(stored: Profile) -> Remarks:
    with_extremes = {name for name, column in stored.columns.items() if column.low is not None}
    names = [
        sampled.name
        for sampled in stored.sample.columns
        if not sampled.missing.all() or sampled.name in with_extremes or stored.columns[sampled.name].counts
    ]
    if not names:
        return note(
            "The baseline holds no values, only counts and how the cells are written. "
            f"It keeps no id or free text, and needs {FEWEST_SHARING} rows for a number, time or category."
        )
    extremes = ", and the extremes of numbers and times" if with_extremes else ""
    remarks = note(
        f"The baseline holds {counted(stored.sample.rows, 'row')} of {listing(names, 30)}, coarsened so that "
        f"{FEWEST_SHARING} or more rows share each value{extremes}. It holds no values of other columns."
    )
    if digested := [name for name in names if stored.columns[name].is_masked]:
        remarks += note(f"Text with many values is stored as digests: {listing(digested, 30)}.")
    return remarks
