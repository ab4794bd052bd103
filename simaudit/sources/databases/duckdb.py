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

_BATCH_ROWS = 122_880  # one of DuckDB's row groups
_MOST_BYTES_AT_ONCE = 2**29  # a table that would not be streamed anyway is fetched whole, on all the cores
# DuckDB keeps all that it reads until most of the machine's memory is full. A scan needs about two of its blocks for
# each column on each thread. Reusing those is also quicker than taking fresh memory.
_LEAST_CACHE_BYTES, _CACHE_BYTES_PER_COLUMN = 2**24, 2**19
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

    def run(self, sql: str) -> Iterator[pa.RecordBatch]:
        with self._cursor(sql) as cursor:
            if self.estimated_bytes <= _MOST_BYTES_AT_ONCE:
                yield from cursor.sql(sql).to_arrow_table().to_batches()
            else:
                yield from cursor.sql(sql).to_arrow_reader(_BATCH_ROWS)

    def tables(self, fields: Sequence[int]) -> Iterator[pa.RecordBatch]:
        # A view or a query may need any amount of memory, and need not give its rows in the same order twice.
        if self.relation is None or not self.relation.is_stored:
            yield from super().tables(fields)
            return
        least, done = max(_LEAST_CACHE_BYTES, _CACHE_BYTES_PER_COLUMN * len(fields) * thread_count()), 0
        for limit in [*(f"'{least * growth}B'" for growth in _CACHE_GROWTH), "default"]:
            self._connection.execute(f"set temp_directory = ''; set memory_limit = {limit}")
            try:
                for batch in self.run(self.select(map(self.column, fields), f"offset {done}" if done else "")):
                    done += len(batch)
                    yield batch
                return
            except self.errors as error:
                if limit == "default" or "Out of Memory" not in str(error):  # through Arrow, it is a plain OSError
                    raise

    def describe(self, sql: str) -> pa.Schema:
        with self._cursor(sql) as cursor:
            return cursor.sql(sql).limit(0).to_arrow_table().schema
