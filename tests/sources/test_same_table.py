"""One table is the same table from every source."""

import json
import sqlite3
import tarfile
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import deltalake
import duckdb
import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pyarrow.dataset
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from raw_cells import rows_of

import simaudit
from simaudit.columns.loading import load
from simaudit.sources.opening import open_source
from simaudit.sources.options import ReadOptions

ROWS = 2_400
_random = np.random.default_rng(3)
TABLE = pa.table(
    {
        "order_id": np.arange(1, ROWS + 1),
        "weight": pa.array(_random.normal(50, 9, ROWS).round(3), mask=_random.random(ROWS) < 0.1),
        "price": pa.array(
            [Decimal(int(cents)) / 100 for cents in _random.integers(100, 90_000, ROWS)], pa.decimal128(9, 2)
        ),
        "count": pa.array(_random.integers(0, 9, ROWS), mask=_random.random(ROWS) < 0.1),
        "city": pa.array(_random.choice(["Köln", "Oslo, N", "Lima"], ROWS), mask=_random.random(ROWS) < 0.1),
        "zip": _random.choice(["00501", "10001", "02134"], ROWS),
        "is_paid": pa.array(_random.random(ROWS) < 0.7, mask=_random.random(ROWS) < 0.05),
        # Office hours, so that a zone that is lost or added would show.
        "placed_at": pa.array(
            pd.Timestamp("2026-01-05 09:00", tz="Asia/Tokyo")
            + pd.to_timedelta(np.sort(_random.integers(0, 6, ROWS) * 86_400 + _random.integers(0, 30_000, ROWS)), "s")
        ).cast(pa.timestamp("us", "Asia/Tokyo")),
    }
)
RECORDS = [row | {"price": float(row["price"]), "placed_at": row["placed_at"].isoformat()} for row in TABLE.to_pylist()]


def as_csv(name="t.csv", rows=slice(None)):
    TABLE[rows].to_pandas(integer_object_nulls=True).to_csv(name, index=False)
    return name


def as_parquet(name="t.parquet", rows=slice(None)):
    pq.write_table(TABLE[rows], name)
    return name


def as_json_lines(name="t.jsonl", rows=slice(None)):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in RECORDS[rows]))
    return name


def as_json():
    Path("t.json").write_text(json.dumps(RECORDS, indent=1))
    return "t.json"


def as_feather():
    pyarrow.feather.write_feather(TABLE, "t.arrow", chunksize=500)
    return "t.arrow"


def as_ipc_stream():
    polars.from_arrow(TABLE).write_ipc_stream("t.arrows")
    return "t.arrows"


def as_folder(*writers):
    Path("parts").mkdir()
    for at, write in enumerate(writers):
        write(f"parts/{at}.{write.__name__.replace('_', '')}", slice(at * 800, at * 800 + 800))
    return "parts"


def as_tar():
    with tarfile.open("t.tar.gz", "w:gz") as archive:
        archive.add(as_folder(as_csv, as_csv, as_csv))
    return "t.tar.gz"


def as_delta():
    deltalake.write_deltalake("delta", TABLE[:100])
    deltalake.write_deltalake("delta", TABLE, mode="overwrite")
    return "delta"


def as_sqlite():
    with closing(sqlite3.connect("t.sqlite")) as connection, connection:
        connection.execute(
            "create table t (order_id integer, weight real, price numeric, count int, city, zip text, "
            "is_paid boolean, placed_at datetime)"
        )
        connection.executemany("insert into t values (?, ?, ?, ?, ?, ?, ?, ?)", [list(row.values()) for row in RECORDS])
    return "t.sqlite"


def as_duckdb():
    with duckdb.connect("t.duckdb") as connection:
        connection.from_arrow(TABLE).create("t")
    return "t.duckdb#select * from t;"


SOURCES = {
    "csv": as_csv,
    "parquet": as_parquet,
    "json lines": as_json_lines,
    "json": as_json,
    "feather": as_feather,
    "ipc stream": as_ipc_stream,
    "csv folder": lambda: as_folder(as_csv, as_csv, as_csv),
    "mixed glob": lambda: as_folder(as_csv, as_parquet, as_json_lines) + "/*",
    "tar": as_tar,
    "delta": as_delta,
    "sqlite": as_sqlite,
    "duckdb": as_duckdb,
    "pyarrow": lambda: TABLE,
    "pyarrow dataset": lambda: pyarrow.dataset.dataset(as_parquet()),
    "arrow stream": lambda: TABLE.to_reader(700),
    "polars": lambda: polars.from_arrow(TABLE).with_columns(polars.col("city").cast(polars.Categorical)),
    "lazy polars": lambda: polars.from_arrow(TABLE).lazy(),
    "duckdb relation": lambda: duckdb.from_arrow(TABLE),
}
ON_SERVERS = {
    "postgres": lambda postgres: postgres.store("same", TABLE),
    "s3 parquet": lambda s3: s3.upload(as_parquet(), "same/t.parquet"),
    "s3 csv folder": lambda s3: s3.upload(as_folder(as_csv, as_csv, as_csv), "same/parts"),
    "s3 delta": lambda s3: s3.upload(as_delta(), f"same/{Path.cwd().name}"),
    "s3 sqlite": lambda s3: s3.upload(as_sqlite(), "same/t.sqlite") + "#t",
}


@pytest.fixture(params=[*SOURCES, *ON_SERVERS])
def source(request):
    if request.param in SOURCES:
        return open_source(SOURCES[request.param](), ReadOptions())
    return open_source(ON_SERVERS[request.param](request.getfixturevalue(request.param.split()[0])), ReadOptions())


def values_of(table):
    def values(column):
        if column.kind == "time":
            return column.seconds.tolist()
        return [column.value(row) for row in range(table.rows)]

    return {column.name: (column.meaning, values(column)) for column in table.columns}


def test_every_cell_and_kind_is_the_same(source):
    assert values_of(load(source, ReadOptions())) == values_of(load(TABLE.to_pandas(), ReadOptions()))


@pytest.mark.parametrize("is_streamed", [False, True])
def test_drift_is_silent_against_a_text_file_and_a_typed_one(source, is_streamed, streaming, request):
    if is_streamed:
        streaming()
    name = request.node.callspec.params["source"]
    text = as_json_lines("other.jsonl") if name in ("csv", "csv folder", "tar") else as_csv("other.csv")
    typed = as_feather() if name == "parquet" else as_parquet("other.parquet")
    for other in (text, typed):
        for pair in ((source, other), (other, source)):
            result = simaudit.detect_drift(*pair)
            assert (result.findings, result.warnings, result.not_run, result.input.rows) == ((), (), (), ROWS)


def test_the_same_table_from_the_same_kind_of_source_or_a_baseline_was_not_replaced(source):
    simaudit.save_baseline(TABLE.to_pandas(), "t.baseline")
    for reference in (source, "t.baseline"):
        (finding,) = simaudit.detect_drift(reference, source).findings
        assert "the same table as the reference" in finding.message


def test_one_column_can_be_read_alone(source):
    skipped = set(source.names) - {"zip"}
    for batches in ([source.read(skipped=skipped)], list(source.batches(skipped=skipped))):
        for batch in batches:
            batch.columns = [batch.columns[source.names.index("zip")]]
        assert rows_of(*batches) == [[code] for code in TABLE["zip"].to_pylist()]
