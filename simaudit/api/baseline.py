"""save_baseline."""

from typing import Unpack

from simaudit.api.gating import input_of_profile, kinds_of, profile_of, time_hint, with_time_column
from simaudit.api.job import CommonOptions, start_job
from simaudit.columns.loading import require_rows
from simaudit.profiles.baseline import BASELINE_CELLS, write_baseline
from simaudit.profiles.building import REFERENCE
from simaudit.profiles.privacy import FEWEST_SHARING, for_baseline
from simaudit.remarks import note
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
        names = [column.name for column in stored.sample.columns]
        remarks += profile.remarks + note(
            f"The baseline holds {counted(stored.sample.rows, 'row')} of {listing(names, 30) or 'no column'}, "
            f"coarsened so that {FEWEST_SHARING} or more rows share each value. It holds no values of other columns."
        )
        if digested := [name for name in names if stored.columns[name].is_masked]:
            remarks += note(f"Text with many values is stored as digests: {listing(digested, 30)}.")
        return BaselineResult(
            input=input_of_profile(profile, profile),
            output=str(path),
            sampled_rows=stored.sample.rows,
            bytes=path.stat().st_size,
            **job.fields_of(remarks),
        )
