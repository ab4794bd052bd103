"""SQLite, through ADBC.

Any cell of a SQLite column may have any type. The driver fixes each column's type on the first batch, rounding numbers
that it turns into text, and stops at a later cell that does not fit. So the types are looked up and stated.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
from adbc_driver_sqlite import StatementOptions, dbapi

from simaudit.sources.arrow_source import cause_of
from simaudit.sources.databases.source import DatabaseSource
from simaudit.sources.options import ReadOptions

_BATCH_ROWS = 8_192  # the first batch is read twice, and smaller ones cost more in Python
_LOCK_PATIENCE_MS = 5_000  # for a writer to commit
# From the narrowest type to the widest, each with a value that makes the driver choose it.
_EXAMPLES = {"integer": "0", "real": "0.0", "text": "''", "blob": "x'00'"}


class SqliteSource(DatabaseSource):
    errors = (dbapi.Error, pa.ArrowException, OSError)
    relations_sql = (
        "select 'main', name, 1 from sqlite_master where type in ('table', 'view') and substr(name, 1, 7) != 'sqlite_'"
    )
    scan_in_order = " not indexed"

    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        super().__init__(name)
        self._address = f"{path.absolute().as_uri()}?mode=ro"
        self.reading = {"format": "SQLite"}
        self.settle(options.table)

    def explain(self, error: BaseException) -> str:
        cause = cause_of(error).rpartition("[SQLite] ")[2].removeprefix("Failed to prepare query: ")
        remedy = "Try again once the writer is done" if "locked" in cause else "Check the file, and what follows the #"
        return f"Cannot read {self.name}: {cause}. {remedy}."

    def run(self, sql: str) -> Iterator[pa.RecordBatch]:
        with dbapi.connect(self._address, autocommit=True) as connection, connection.cursor() as cursor:
            cursor.execute(f"pragma busy_timeout = {_LOCK_PATIENCE_MS}")
            cursor.adbc_statement.set_options(**{StatementOptions.BATCH_ROWS.value: str(_BATCH_ROWS)})
            cursor.execute(sql)
            reader = cursor.fetch_record_batch()
            yield pa.RecordBatch.from_pylist([], reader.schema)  # so that no rows still give a schema
            for batch in reader:
                batch.validate(full=True)  # SQLite does not check that text is UTF-8
                yield batch

    def describe(self, sql: str) -> pa.Schema:
        return [*self.run(f"select * from ({sql}\n) limit 1")][-1].schema

    def _widest_types(self, fields: Sequence[int], rows: int) -> list[str]:
        """Among this many first rows, or among all for -1."""
        first = self.select([f"c{at}" for at in fields], f"limit {rows}")
        types = ", ".join(f"group_concat(distinct typeof(c{at}))" for at in fields)
        (found,) = self.rows_of(f"select {types} from ({first})")
        return [next((kind for kind in reversed(_EXAMPLES) if kind in (seen or "")), "integer") for seen in found]

    def _typed(self, fields: Sequence[int], types: Sequence[str], skipped_rows: int) -> Iterator[pa.RecordBatch]:
        cells = [
            f"cast(c{at} as {kind})" if kind in ("text", "blob") else f"c{at}"
            for at, kind in zip(fields, types, strict=True)
        ]
        examples = ", ".join(_EXAMPLES[kind] for kind in types)
        rows = self.select(cells, f"limit -1 offset {skipped_rows}" if skipped_rows else "")
        batches = filter(len, self.run(f"select {examples} union all select * from ({rows})"))
        yield next(batches).slice(1)
        yield from batches

    def tables(self, fields: Sequence[int]) -> Iterator[pa.RecordBatch]:
        done = 0
        try:
            for batch in self._typed(fields, self._widest_types(fields, _BATCH_ROWS), 0):
                done += len(batch)
                yield batch
        except OSError as error:
            if "Type mismatch" not in str(error):
                raise
            yield from self._typed(fields, self._widest_types(fields, -1), done)
