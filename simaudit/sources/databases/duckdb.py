"""DuckDB files."""

from collections.abc import Iterator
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


class DuckDbSource(DatabaseSource):
    errors = (duckdb.Error, pa.ArrowException, OSError)
    relations_sql = (
        "select table_schema, table_name, table_schema = current_schema() from information_schema.tables "
        "where table_catalog = current_database()"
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

    def describe(self, sql: str) -> pa.Schema:
        with self._cursor(sql) as cursor:
            return cursor.sql(sql).limit(0).to_arrow_table().schema
