"""A Profile as a Parquet file: the sampled rows as its data, the rest as JSON in its metadata."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import pyarrow as pa

from simaudit import __version__
from simaudit.cells.arrays import floats
from simaudit.errors import SimauditError, require
from simaudit.profiles.profile import ColumnProfile, Profile
from simaudit.sources.parquet import BASELINE_KEY, ParquetSource
from simaudit.sources.source import Source
from simaudit.table import NUMBER, TEXT, Column, Table
from simaudit.writers.files import replacing

FORMAT_VERSION = 1
BASELINE_CELLS = 500_000


def write_baseline(profile: Profile, path: Path) -> None:
    import pyarrow.parquet as pq

    kept = [column for column in profile.sample.columns if not profile.columns[column.name].is_free_text]
    columns = [replace(column, counts=None) if column.is_free_text else column for column in profile.columns.values()]
    described = {
        "format_version": FORMAT_VERSION,
        "written_by": f"simaudit {__version__}",
        "rows": profile.rows,
        "sampled_rows": profile.sample.rows,
        "columns": [asdict(column) for column in columns],
        "copies": sorted(profile.copies.items()),
        "hashed": profile.hashed,
        "digest": f"{profile.digest:016x}",
    }
    arrays = {c.name: pa.array(c.cells, from_pandas=True) if c.kind == NUMBER else c.cells for c in kept}
    table = pa.table(arrays, metadata={BASELINE_KEY: json.dumps(described, allow_nan=False)})
    with replacing(path) as file:
        pq.write_table(table, file, compression="zstd", use_dictionary=[c.name for c in kept if c.kind == TEXT])


def read_baseline(source: Source) -> Profile:
    assert isinstance(source, ParquetSource)
    table = source.whole()
    try:
        described = json.loads(source.schema.metadata[BASELINE_KEY])
        require(
            described["format_version"] <= FORMAT_VERSION,
            f"{source.name} is a baseline of format {described['format_version']}, from a newer simaudit. "
            "Upgrade simaudit.",
        )
        columns = {column["name"]: ColumnProfile(**column) for column in described["columns"]}
        sample = [
            Column(name, TEXT, cells) if columns[name].kind == TEXT else Column(name, NUMBER, floats(cells))
            for name, cells in zip(table.column_names, table.columns, strict=True)
        ]
        wanted = {name for name, column in columns.items() if column.kind in (NUMBER, TEXT) and not column.is_free_text}
        if not wanted <= set(table.column_names) or (sample and table.num_rows != described["sampled_rows"]):
            raise ValueError("its rows or columns were changed")
        return Profile(
            source.name,
            int(described["rows"]),
            columns,
            Table(source.name, described["sampled_rows"], sample),
            dict(described["copies"]),
            tuple(described["hashed"]),
            int(described["digest"], 16),
            reading={"format": f"baseline, version {described['format_version']}"},
        )
    except (KeyError, TypeError, ValueError) as error:
        raise SimauditError(
            f"{source.name} is a damaged baseline ({error}). Write it again with simaudit baseline."
        ) from None
