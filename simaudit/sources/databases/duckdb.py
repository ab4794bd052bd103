"""DuckDB files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from simaudit.errors import require
from simaudit.runtime import thread_count
from simaudit.sources.arrow_source import cause_of
from simaudit.sources.databases.source import DatabaseSource
from simaudit.sources.options import ReadOptions
from simaudit.sources.pouring import can_be_poured, poured

_BATCH_ROWS = 122_880  # one of DuckDB's row groups
_POURED_ROWS = 16_384  # few enough to stay in cache, and enough to outweigh the calls for each column
_MOST_BYTES_AT_ONCE = 2**29  # a table that would not be streamed anyway is fetched whole, on all the cores
# DuckDB keeps all that it reads until most of the machine's memory is full. A scan needs up to four of its blocks for
# each column on each thread. Reusing those is also quicker than taking fresh memory.
_LEAST_CACHE_BYTES, _CACHE_BYTES_PER_COLUMN = 2**24, 2**20
_CACHE_GROWTH = (1, 8, 64)  # long texts need more, which only trying shows


class DuckDbSource(DatabaseSource):
    errors = (duckdb.Error, pa.ArrowException, OSError)
    relations_sql = (
        "select schema_name, name, schema_name = current_schema(), is_stored from ("
        "select database_name, schema_name, table_name as name, true as is_stored from duckdb_tables() union all "
        "select database_name, schema_name, view_name, false from duckdb_views() where not internal"
        ") where database_name = current_database()"
    )

    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        super().__init__(name)
        self.reading = {"format": "DuckDB"}
        # Without extensions, a view or a query cannot reach the network.
        settings = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        with self.explained():
            self._connection = duckdb.connect(config={**settings, "threads": thread_count()})
            # Attached under a name of its own, as a file called main.duckdb would clash with its schema.
            literal = str(path.absolute()).replace("'", "''")
            self._connection.execute(f"attach '{literal}' as simaudit_file (type duckdb, read_only)")
        self.settle(options.table)

    def explain(self, error: BaseException) -> str:
        cause = cause_of(error)
        remedy = "Close the program that writes to it" if "lock" in cause else "Check the file, and what follows the #"
        return f"Cannot read {self.name}: {cause}. {remedy}."

    def _cursor(self, sql: str) -> duckdb.DuckDBPyConnection:
        cursor = self._connection.cursor()
        # A read-only database would still let COPY write a file.
        kinds = [statement.type for statement in cursor.extract_statements(sql)]
        require(kinds == [duckdb.StatementType.SELECT], f"{self.name}: simaudit only reads. Give one select statement.")
        # In UTC, as PostgreSQL gives them, times do not depend on the machine's zone.
        cursor.execute("use simaudit_file; set TimeZone = 'UTC'; set enable_progress_bar = false")
        return cursor

    def run(self, sql: str, batch_rows: int | None = None) -> Iterator[pa.RecordBatch]:
        with self._cursor(sql) as cursor:
            if batch_rows is None and self.estimated_bytes <= _MOST_BYTES_AT_ONCE:
                yield from cursor.sql(sql).to_arrow_table().to_batches()
            else:
                yield from cursor.sql(sql).to_arrow_reader(batch_rows or _BATCH_ROWS)

    def all_tables(self, fields: Sequence[int]) -> Iterator[pa.Table | pa.RecordBatch]:
        schema = self.schema_of(fields)
        # A piece of another type would hold on to its whole batch, and is quicker to fetch on all the cores.
        if not all(map(can_be_poured, schema.types)):
            return self.tables(fields)
        return iter([poured(schema, self.tables(fields, _POURED_ROWS), self.estimated_rows)])

    def tables(self, fields: Sequence[int], batch_rows: int | None = None) -> Iterator[pa.RecordBatch]:
        selected = list(map(self.column, fields))
        # A view or a query may need any amount of memory, and need not give its rows in the same order twice.
        if self.relation is None or not self.relation.is_stored:
            yield from self.run(self.select(selected), batch_rows)
            return
        least, done = max(_LEAST_CACHE_BYTES, _CACHE_BYTES_PER_COLUMN * len(fields) * thread_count()), 0
        for limit in [*(f"'{least * growth}B'" for growth in _CACHE_GROWTH), "default"]:
            try:
                # Even this fails, if the rows that a writer left in its log take more.
                self._connection.execute(f"set temp_directory = ''; set memory_limit = {limit}")
                for batch in self.run(self.select(selected, f"offset {done}" if done else ""), batch_rows):
                    done += len(batch)
                    yield batch
                return
            except self.errors as error:
                if limit == "default" or "Out of Memory" not in str(error):  # through Arrow, it is a plain OSError
                    raise

    def describe(self, sql: str) -> pa.Schema:
        with self._cursor(sql) as cursor:
            return cursor.sql(sql).limit(0).to_arrow_table().schema
