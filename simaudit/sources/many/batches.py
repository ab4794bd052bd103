"""A folder or glob as the batches of a feed."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from simaudit.addresses import Address, exists, has_wildcards, readings_of, split_glob
from simaudit.remarks import Remarks
from simaudit.sources.files import are_parquet, data_among, explaining_access
from simaudit.sources.many.listing import files_at, in_natural_order
from simaudit.sources.many.remarks import passed_over
from simaudit.sources.opening import Data, files_matching, is_delta, matches_of
from simaudit.sources.options import ReadOptions
from simaudit.sources.stored import StoredFile

TimeIn = Callable[[str], float | None]


def batches_in(data: Data, options: ReadOptions, time_in: TimeIn) -> tuple[list[Data], Remarks]:
    """Each file is a batch, but a Delta table or a Parquet dataset is one. `time_in` finds the date in a name."""
    if not isinstance(data, str | os.PathLike) or (name := os.fspath(data)) == "-":
        return [data], Remarks()
    if (address := Address.of(name)) and address.scheme != "s3":
        return [data], Remarks()
    with explaining_access(name):
        files, is_glob = _listed_on_s3(name) if address else _listed_here(name)
        if files is None:
            return [data], Remarks()
        files, others = data_among(files, name, options)
        if not is_glob and _is_dataset(files, time_in):
            return [data], Remarks()
    return [file.name for file in files], passed_over(name, others)


def _listed_on_s3(name: str) -> tuple[list[StoredFile] | None, bool]:
    from simaudit.sources.s3 import Location

    location = Location(name)
    return None if location.file or location.is_delta else location.files(), location.is_glob


def _listed_here(name: str) -> tuple[list[StoredFile] | None, bool]:
    """Its files, if it is a folder or a glob, and whether it is a glob."""
    if any(exists(place) for place, _ in readings_of(name)) or not has_wildcards(name.partition("#")[0]):
        path = Path(name).expanduser() if exists(name) else None
        return files_at([path], path, name) if path and path.is_dir() and not is_delta(path) else None, False
    matches = matches_of(name)
    if "**" not in split_glob(name)[1] and all(path.is_dir() for path in matches):  # a folder for each batch
        return in_natural_order(StoredFile(str(path), path) for path in matches), True
    return files_matching(name), True


def _is_dataset(files: Sequence[StoredFile], time_in: TimeIn) -> bool:
    """Parquet files are parts of one table, unless each is named by a date of its own."""
    times = {time_in(file.name) for file in files}
    are_dated = None not in times and len(times) == len(files) and not any(file.partition_keys() for file in files)
    return not are_dated and are_parquet(files)
