"""SQLite, DuckDB and PostgreSQL."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
import servers
from reading import cells

import simaudit
from simaudit import SimauditError
from simaudit.addresses import Address, without_secrets
from simaudit.columns.loading import load
from simaudit.runtime import using_threads
from simaudit.sources.opening import open_source
from simaudit.sources.options import ReadOptions

ODD_NAME = 'Select "all"; drop table shop; -- #1'
SETUP = [
    'create table shop (n integer, "The City" text)',
    "insert into shop values (1, 'Oslo'), (2, null), (3, 'Rome')",
    'create view "Select ""all""; drop table shop; -- #1" as select n from shop where n > 1',
]


def read(name, **options):
    return cells(load(name, ReadOptions(**options)))


def sqlite_file(*statements):
    with closing(sqlite3.connect("my shop?.db")) as connection:
        connection.executescript(";\n".join(statements))
    return "my shop?.db"


@pytest.fixture(params=["sqlite", "duckdb", "postgres"])
def database(request):
    if request.param == "sqlite":
        return sqlite_file(*SETUP)
    if request.param == "duckdb":
        with duckdb.connect("it's.duckdb") as connection:
            connection.execute(";\n".join(SETUP))
        return "it's.duckdb"
    postgres = request.getfixturevalue("postgres")
    postgres.execute("drop table if exists shop cascade", *SETUP)
    return postgres.address


def test_tables_views_and_queries(database):
    assert read(f"{database}#shop") == read(f"{database}#SHOP") == {"n": [1, 2, 3], "The City": ["Oslo", None, "Rome"]}
    assert read(f"{database}#{ODD_NAME}") == {"n": [2, 3]}
    query = "with s as (select * from shop) select n * 2 as m, '#?%@' as t from s order by n desc -- the last first"
    assert read(f"{database}#{query}") == {"m": [6, 4, 2], "t": ["#?%@"] * 3}
    assert list(read(f"{database}#select n, n from shop").values()) == [[1, 2, 3]] * 2


@pytest.mark.parametrize("most_at_once", [0, 2**40])
def test_duckdb_gives_each_row_once_when_long_texts_outgrow_its_cache(most_at_once, monkeypatch):
    monkeypatch.setattr("simaudit.sources.databases.duckdb._MOST_BYTES_AT_ONCE", most_at_once)
    monkeypatch.setattr("simaudit.sources.databases.duckdb._BATCH_ROWS", 10_000)
    note = "repeat(md5(n::text), case when n between 600_000 and 601_000 then 1500 else 1 end)"
    with duckdb.connect("notes.duckdb") as connection:
        connection.execute(f"create table notes as select n, {note} as note from range(620_000) as numbers(n)")
    source, queries = open_source("notes.duckdb", ReadOptions()), []
    run = source.run
    monkeypatch.setattr(source, "run", lambda sql, rows: queries.append(sql) or run(sql, rows))
    with using_threads(1):
        numbers = [number for batch in source.batches() for number in batch.columns[0].to_pylist()]
    assert numbers == list(range(620_000))
    assert len(queries) > 1 and ("offset" in queries[-1]) == (not most_at_once)
    assert [path.name for path in Path().iterdir()] == ["notes.duckdb"]


def test_duckdb_gives_the_rows_that_a_writer_left_in_its_log():
    with duckdb.connect("t.duckdb") as connection:
        connection.execute("pragma disable_checkpoint_on_shutdown; set checkpoint_threshold = '1GB'")
        connection.execute("create table t (n bigint primary key, x double, y double, z double)")
        for start in range(0, 600_000, 20_000):
            connection.execute(f"insert into t select n, n, n, n from range({start}, {start + 20_000}) r(n)")
    assert Path("t.duckdb.wal").stat().st_size > 2**24
    with using_threads(1):
        assert read("t.duckdb", columns=["x"])["x"] == list(range(600_000))


@pytest.mark.parametrize("wanted", ["", "#select * from t order by n"])
def test_a_duckdb_table_of_numbers_keeps_its_rows_and_nulls_across_batches(wanted):
    with duckdb.connect("t.duckdb") as connection:
        connection.execute("create table t as select n, if(n % 999 = 5, null, n / 4) as part from range(40_000) r(n)")
    parts = [None if n % 999 == 5 else n / 4 for n in range(40_000)]
    assert read("t.duckdb" + wanted) == {"n": list(range(40_000)), "part": parts}


@pytest.mark.parametrize(
    ("wanted", "words"),
    [
        ("", "several tables.*Add #NAME"),
        ("#shops", "Did you mean 'shop'"),
        ("#select nope from shop", "nope"),
        ("#select * frm shop", "(?i)syntax"),
        ("#select * from shop where n > 9", "no data rows"),
    ],
)
def test_a_wrong_table_or_query_names_the_cause(database, wanted, words):
    with pytest.raises(SimauditError, match=words):
        read(database + wanted)


@pytest.mark.parametrize(
    "query",
    [
        "delete from shop",
        "select 1; delete from shop",
        "select 1) select 1; commit; delete from shop; select (1",
        "with gone as (delete from shop returning n) select * from gone",
        "select 1; copy shop to 'copied.csv'",
    ],
)
def test_a_query_cannot_write(database, query):
    with pytest.raises(SimauditError):
        read(f"{database}#{query}")
    assert (read(f"{database}#shop")["n"], Path("copied.csv").exists()) == ([1, 2, 3], False)


def test_a_report_cannot_replace_the_database(cli):
    Path(sqlite_file(*SETUP)).rename("shop.json")
    assert "would overwrite an input" in cli("audit", "shop.json#shop", "--report", "shop.json").err


@pytest.mark.parametrize("batch_rows", [2, 100])
def test_sqlite_columns_of_mixed_types_lose_nothing(batch_rows, monkeypatch):
    monkeypatch.setattr("simaudit.sources.databases.sqlite._BATCH_ROWS", batch_rows)
    rows = "(1, null, 1.23456789012), (2, null, 1), (3, null, 2), (4, null, 3), (5.5, 'x', '')"
    name = sqlite_file("create table t (a, b, c)", f"insert into t values {rows}")
    assert read(name) == {"a": [1, 2, 3, 4, 5.5], "b": [None] * 4 + ["x"], "c": [1.23456789012, 1, 2, 3, None]}


def test_sqlite_rows_keep_their_order_beside_an_index():
    name = sqlite_file("create table t (a, b)", "insert into t values (2, 'x'), (1, 'y')", "create index i on t (a)")
    assert read(name, columns=["a"])["a"] == [2, 1]


def test_postgres_types_that_the_driver_does_not_know(postgres):
    query = (
        "select 1.5::money as paid, '10.0.0.1'::inet as host, '{\"a\": 1}'::jsonb as more, row('a', 2) as pair, "
        "123456789012345678901::numeric as account, 'NaN'::numeric as ratio, interval '90 minutes' as wait"
    )
    assert read(f"{postgres.address}#{query}", kind={"account": "text"}) == {
        "paid": [1.5],
        "host": ["10.0.0.1/32"],
        "more": ['{"a": 1}'],
        "pair": ["(a,2)"],
        "account": ["123456789012345678901"],
        "ratio": [None],
        "wait": [5_400],
    }


def test_a_function_cannot_write_to_postgres(postgres):
    postgres.execute("create sequence if not exists tickets")
    with pytest.raises(SimauditError, match="read-only"):
        read(f"{postgres.address}#select nextval('tickets')")


def test_a_connection_that_ends_midway_is_not_a_shorter_table(postgres):
    query = "select n, repeat('x', 100) as filler from generate_series(1, 1000000) as n"
    batches = open_source(f"{postgres.address}#{query}", ReadOptions()).batches()
    assert next(batches).rows
    postgres.execute("select pg_terminate_backend(pid) from pg_stat_activity where query like 'COPY (with simaudit%'")
    with pytest.raises(SimauditError, match="Cannot read postgresql://tester@"):
        list(batches)


def test_no_output_holds_the_password(postgres, cli, monkeypatch):
    monkeypatch.setenv("SIMAUDIT_DEBUG", "1")
    postgres.execute("create table if not exists sizes as select n % 9 as size from generate_series(1, 99) as n")
    in_options = f"postgresql://127.0.0.1:{postgres.port}/postgres?user=tester&password={servers.PASSWORD}#sizes"
    reports = [part for ending in ("json", "html", "md", "xml", "prom") for part in ("--report", f"report.{ending}")]
    for table in (f"{postgres.address}#sizes", in_options):
        runs = [
            (0, cli("audit", table, "--reference", table, "--verbose", *reports)),
            (0, cli("baseline", table, "-o", "baseline.parquet")),
            (0, cli("monitor", table, "--history", f"{len(table)}.history")),
            (2, cli("audit", table.replace("tester", "nobody"))),
            (2, cli("audit", table.replace(str(postgres.port), str(servers.free_port())))),
            (2, cli("audit", table.replace("127.0.0.1", "[127.0.0.1"))),
            (2, cli("audit", table.replace("postgresql", "mysql"))),
            (2, cli("audit", table, table)),
            (2, cli("audit", table, "--config", table)),
            (2, cli("baseline", table, "-o", table)),
        ]
        assert [run.code for _, run in runs] == [code for code, _ in runs]
        assert "password authentication failed" in runs[3][1].err and "refused" in runs[4][1].err
        written = [path.read_bytes().decode("latin-1") for path in Path().iterdir()]
        assert not [text for text in (*written, *(run.out + run.err for _, run in runs)) if servers.PASSWORD in text]


@pytest.mark.parametrize("password", ["plain", "p@ss", "a#b", "12#b", "a/b", "a?b", "a:b c", "50%z", "p@s#s"])
def test_a_password_may_be_pasted_unescaped(password):
    name = f"postgresql://me:{password}@host:5432/shop#select '@'"
    assert Address.of(name).password == password
    assert without_secrets(name) == "postgresql://me@host:5432/shop#select '@'"
    assert Address.of("postgresql://host:5432/shop#select '@'").password is None


@pytest.mark.parametrize(
    ("module", "name", "extra"),
    [("adbc_driver_postgresql", "postgresql://127.0.0.1:1/shop", "postgres"), ("deltalake", "delta", "delta")],
)
def test_a_missing_extra_gives_the_command_that_installs_it(module, name, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    Path("delta/_delta_log").mkdir(parents=True)
    with pytest.raises(SimauditError, match=rf'pip install "\.\[{extra}\]"'):
        simaudit.audit(name)
