"""A Profile as a Parquet file: the sampled rows as its data, the rest as JSON in its metadata."""

import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from simaudit import __version__
from simaudit.cells.arrays import floats
from simaudit.errors import SimauditError, require
from simaudit.profiles.clock import mark_clock_followers
from simaudit.profiles.profile import Profile, RowRepeats
from simaudit.profiles.repeats import commonest_share
from simaudit.profiles.stored_columns import column_as_json, column_from_json, column_of_format_1
from simaudit.sources.parquet import BASELINE_KEY, ParquetSource
from simaudit.sources.source import Source
from simaudit.table import CATEGORY, MEASURE, Column, Kind, Table
from simaudit.writers.files import replacing

FORMAT_VERSION = 2
BASELINE_CELLS = 500_000  # keeps the file to a few megabytes, so that it can be committed
_CHECKSUM_KEY = b"simaudit.checksum"


def _checksum(described: bytes, sample: Sequence[Column]) -> bytes:
    """Parquet has none for its metadata, and one changed digit would change verdicts in silence."""
    total = zlib.crc32(described)
    for column in sample:
        is_number = column.kind is Kind.NUMBER
        cells = (
            np.nan_to_num(column.cells, nan=np.inf).astype("<f8").tobytes()
            if is_number
            else json.dumps(column.cells.to_pylist()).encode()
        )
        total = zlib.crc32(cells, total)
    return b"%08x" % total


def write_baseline(profile: Profile, path: Path, inputs: Sequence[Path]) -> None:
    import pyarrow.parquet as pq

    sample, repeats = profile.sample.columns, profile.repeats
    described = {
        "format_version": FORMAT_VERSION,
        "written_by": f"simaudit {__version__}",
        "rows": profile.rows,
        "sampled_rows": profile.sample.rows,
        "columns": [column_as_json(column) for column in profile.columns.values()],
        "copies": sorted(repeats.copies.items()),
        "hashed": repeats.hashed,
        "chance_of_match": repeats.chance_of_match,
        "share_if_independent": repeats.share_if_independent,
        "key": profile.key,
        "key_repeats": profile.key_repeats,
        "digest": f"{profile.digest:016x}",
    }
    text = json.dumps(described, allow_nan=False).encode()
    arrays = {c.name: pa.array(c.cells, from_pandas=True) if c.kind is Kind.NUMBER else c.cells for c in sample}
    table = pa.table(arrays).replace_schema_metadata({BASELINE_KEY: text, _CHECKSUM_KEY: _checksum(text, sample)})
    with replacing(path, inputs) as file:
        pq.write_table(table, file, compression="zstd")


def read_baseline(source: Source) -> Profile:
    assert isinstance(source, ParquetSource)
    table, metadata = source.whole(), source.schema.metadata or {}
    try:
        described = json.loads(metadata[BASELINE_KEY])
        version = described["format_version"]
        require(
            version <= FORMAT_VERSION,
            f"{source.name} is a baseline of format {version}, from a newer simaudit. Upgrade simaudit.",
        )
        if version == 1:
            described["columns"] = [column_of_format_1(column) for column in described["columns"]]
        profile = _profile_of(source.name, described, table)
        if version == 1:
            _fill_in_from_exact_rows(profile)
        elif metadata[_CHECKSUM_KEY] != _checksum(metadata[BASELINE_KEY], profile.sample.columns):
            raise ValueError("its checksum does not match")
        return profile
    except (KeyError, TypeError, ValueError, pa.ArrowException) as error:
        raise SimauditError(
            f"{source.name} is a damaged baseline ({error}). Write it again with simaudit baseline."
        ) from None


def _profile_of(name: str, described: dict[str, Any], table: pa.Table) -> Profile:
    columns = {column.name: column for column in map(column_from_json, described["columns"])}
    sample = [
        Column(label, CATEGORY, cells.cast(pa.string()))
        if columns[label].is_category
        else Column(label, MEASURE, floats(cells))
        for label, cells in zip(table.column_names, table.columns, strict=True)
    ]
    rows, sampled_rows, hashed = int(described["rows"]), int(described["sampled_rows"]), tuple(described["hashed"])
    wanted = {label for label, column in columns.items() if column.kind is Kind.NUMBER or column.is_category}
    is_whole = wanted <= set(table.column_names) and set(hashed) <= set(columns)
    fits = all(column.present + column.unreadable <= rows for column in columns.values()) and 0 < sampled_rows <= rows
    if not (is_whole and fits) or (sample and table.num_rows != sampled_rows):
        raise ValueError("its rows or columns were changed")
    copies = {int(size): float(count) for size, count in described["copies"]}
    return Profile(
        name,
        rows,
        columns,
        Table(name, sampled_rows, sample),
        RowRepeats(copies, hashed, described.get("chance_of_match"), described.get("share_if_independent")),
        int(described["digest"], 16),
        key=tuple(described.get("key", ())),
        key_repeats=described.get("key_repeats"),
        reading={"format": f"baseline, version {described['format_version']}"},
    )


def _fill_in_from_exact_rows(profile: Profile) -> None:
    for sampled in profile.sample.of_kind(Kind.NUMBER):
        profile.columns[sampled.name].commonest = commonest_share(profile.ordered(sampled.name))
    mark_clock_followers(profile)
