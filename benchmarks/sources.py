"""Loading from each source against its library's own call, daily files against one, and a stream from PostgreSQL."""

import os
import shutil
import sys
from functools import partial
from pathlib import Path

import adbc_driver_sqlite.dbapi as sqlite
import deltalake
import duckdb
import numpy as np
import polars
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.json
import pyarrow.parquet as pq
from timing import OUT, SIMAUDIT, best, duration, header, normal_file, process, row

from simaudit.columns.loading import load
from simaudit.runtime import using_threads
from simaudit.sources.options import ReadOptions

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import servers

ROWS, COLUMNS, DAYS, STREAMED_ROWS = 1_000_000, 20, 365, 10_000_000


def _table():
    return pq.read_table(normal_file(ROWS, COLUMNS, ".parquet")).replace_schema_metadata()


def _made(name, write):
    path = OUT / name
    if not path.exists():
        OUT.mkdir(exist_ok=True)
        draft = OUT / f"draft-{name}"
        write(_table(), str(draft))
        draft.rename(path)
    return str(path)


def _compare(name, data, theirs):
    # Taking turns gives both the same state of the machine.
    calls = partial(load, data, ReadOptions()), theirs
    with using_threads(None):  # as in every command
        ours, other = np.min([[best(call, 2) for call in calls] for _ in range(4)], axis=0)
    row(name, duration(ours), duration(other), f"{ours / other:.2f}")


def _fetched(connect):
    with connect() as connection, connection.cursor() as cursor:
        cursor.execute("select * from t")
        return cursor.fetch_arrow_table()


def _write_sqlite(table, path):
    with sqlite.connect(path) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest("t", table)
        connection.commit()


def _write_duckdb(table, path):
    with duckdb.connect(path) as connection:
        connection.from_arrow(table).create("t")


def _read_duckdb(path):
    with duckdb.connect(path, read_only=True) as connection:
        return connection.table("t").to_arrow_table()


def _write_days(write, suffix, table, folder):
    Path(folder).mkdir()
    for day, rows in enumerate(np.array_split(np.arange(ROWS), DAYS)):
        write(table.slice(rows[0], len(rows)), f"{folder}/{np.datetime64('2025-01-01') + day}{suffix}")


def files():
    path = _made("t.jsonl", lambda table, path: polars.from_arrow(table).write_ndjson(path))
    _compare("JSON Lines", path, partial(pyarrow.json.read_json, path))
    path = _made("t.arrow", pyarrow.feather.write_feather)
    _compare("Arrow IPC", path, partial(pyarrow.feather.read_table, path))
    delta = _made("delta", lambda table, path: deltalake.write_deltalake(path, table))
    _compare("Delta", delta, lambda: deltalake.DeltaTable(delta).to_pyarrow_table())
    path = _made("t.sqlite", _write_sqlite)
    _compare("SQLite", path, partial(_fetched, partial(sqlite.connect, path)))
    path = _made("t.duckdb", _write_duckdb)
    _compare("DuckDB", path, partial(_read_duckdb, path))
    frame = polars.from_arrow(_table())
    _compare("Polars, against to_pandas", frame, frame.to_pandas)


def on_servers():
    if servers.postgres_programs():
        with servers.postgres_server() as postgres:
            _compare("PostgreSQL", postgres.store("t", _table()), partial(_fetched, postgres.connect))
    if shutil.which("minio"):
        with servers.s3_server() as s3:
            os.environ.update(servers.s3_environment(s3.port))
            store = s3.files()
            address = s3.upload(normal_file(ROWS, COLUMNS, ".parquet"), "bench/t.parquet")
            _compare("Parquet on S3", address, partial(pq.read_table, "bench/t.parquet", filesystem=store))
            address = s3.upload(normal_file(ROWS, COLUMNS), "bench/t.csv")
            _compare("CSV on S3", address, lambda: pyarrow.csv.read_csv(store.open_input_stream("bench/t.csv")))


def daily_files():
    for suffix, write in ((".csv", pyarrow.csv.write_csv), (".parquet", pq.write_table)):
        folder = _made(f"days-{suffix[1:]}", partial(_write_days, write, suffix))
        _compare(suffix, folder, partial(load, normal_file(ROWS, COLUMNS, suffix), ReadOptions()))
    _compare(".parquet, against pyarrow on the same files", folder, partial(pq.read_table, folder))


def stream():
    with servers.postgres_server() as postgres:
        table = pa.concat_tables([_table()] * (STREAMED_ROWS // ROWS))
        seconds, peak = process(SIMAUDIT, "drift", *[postgres.store("t", table)] * 2)
        row(duration(seconds), f"{peak:,.0f}")


def main():
    header(f"Loading {ROWS:,} × {COLUMNS}", "Source", "simaudit", "Its library", "Ratio")
    files()
    on_servers()
    header(f"The same rows in {DAYS} daily files", "Files", f"{DAYS} files", "One file, or the peer", "Ratio")
    daily_files()
    if servers.postgres_programs():
        header(f"drift between two readings of {STREAMED_ROWS:,} × {COLUMNS} from PostgreSQL", "Time", "Peak MiB")
        stream()
