"""PostgreSQL, through ADBC."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from simaudit.addresses import Address, secrets_in, without_secrets
from simaudit.cells.arrays import Cells
from simaudit.cells.numbers import EXACT_INTEGERS
from simaudit.errors import missing_extra
from simaudit.sources.databases.source import DatabaseSource

_BATCH_BYTES = 2**23  # small beside the memory that a stream may take
# Left alone, libpq waits minutes for a server that does not answer, and hours for one that falls silent.
_PATIENCE = {"connect_timeout": 5, "keepalives_idle": 5, "keepalives_interval": 2, "keepalives_count": 3}
_TYPE_KEYS = (b"POSTGRESQL:type", b"ADBC:postgresql:typname")
# The driver gives money in cents, and the others as bytes or not at all.
_CASTS = {"money": "numeric", "uuid": "text", "json": "text", "jsonb": "text", "record": "text", "bpchar": "text"}
_DRIVER_PREFIX = re.compile(r"^(?:[A-Z_]+: )?(?:\[libpq\] )?(?:Failed to \w+(?: query)?: )?(?:.*?(?:ERROR|FATAL):  )?")


class PostgresSource(DatabaseSource):
    relations_sql = (
        "select nspname::text, relname::text, pg_table_is_visible(c.oid) "
        "from pg_class c join pg_namespace n on n.oid = relnamespace "
        "where relkind in ('r', 'p', 'v', 'm', 'f') and nspname !~ '^(pg_|information_schema$)'"
    )
    is_query = True

    def __init__(self, address: Address) -> None:
        super().__init__(without_secrets(str(address)))
        try:
            from adbc_driver_postgresql import dbapi
        except ImportError:
            raise missing_extra("Reading from PostgreSQL", "postgres") from None
        self._driver, self.errors = dbapi, (*self.errors, dbapi.Error)
        self._uri = _with_patience(address.for_driver("postgresql"))
        self.reading = {"format": "PostgreSQL"}
        self.settle(address.rest.partition("#")[2])

    def explain(self, error: BaseException) -> str:
        text = without_secrets(str(error), secrets_in(self._uri))  # libpq quotes an address that it cannot parse
        cause = _DRIVER_PREFIX.sub("", text.strip().partition("\n")[0]).rstrip(".")
        if "password" in cause:
            remedy = "Check the user and the password, which PGPASSWORD or ~/.pgpass can also give"
        elif "Failed to connect" in text:
            remedy = "Check the address, and that the server is running"
        elif "read-only" in cause or "data-modifying" in cause:
            remedy = "simaudit only reads"
        else:
            remedy = "Nothing was judged. Check the server, and what follows the #"
        return f"Cannot read {self.name}: {cause}. {remedy}."

    @contextmanager
    def _cursor(self) -> Iterator[Any]:
        """In a transaction that is never committed."""
        with self._driver.connect(self._uri) as connection, connection.cursor() as cursor:
            settings = ["transaction read only", "local synchronize_seqscans = off"]  # or a scan may start midway
            if not self.is_query:
                settings.append("local enable_indexonlyscan = off")  # or the choice of columns may reorder the rows
            for setting in settings:
                cursor.adbc_statement.set_sql_query(f"set {setting}")
                cursor.adbc_statement.execute_update()
            with connection.cursor() as reading:
                reading.adbc_statement.set_options(**{"adbc.postgresql.batch_size_hint_bytes": str(_BATCH_BYTES)})
                yield reading

    def run(self, sql: str) -> Iterator[pa.RecordBatch]:
        with self._cursor() as cursor:
            cursor.execute(sql)
            yield from cursor.fetch_record_batch()

    def describe(self, sql: str) -> pa.Schema:
        with self._cursor() as cursor:
            schema: pa.Schema = cursor.adbc_execute_schema(sql)
        self._casts = [_cast_for(field) for field in schema]
        return pa.schema(
            field.with_type(pa.string()) if cast else field for field, cast in zip(schema, self._casts, strict=True)
        )

    def column(self, at: int) -> str:
        return f"c{at}::{self._casts[at]}" if self._casts[at] else f"c{at}"

    def plain(self, cells: Cells, is_as_written: bool) -> Cells:
        """The driver spells a numeric out. It becomes a number again, unless that would lose digits."""
        if getattr(cells.type, "type_name", None) != "numeric":
            return super().plain(cells, is_as_written)
        text = pa.chunked_array([chunk.storage for chunk in cells.chunks], pa.string())
        with suppress(pa.ArrowInvalid):
            numbers = text.cast(pa.float64())
            if not is_as_written and (pc.max(pc.abs(numbers)).as_py() or 0) < EXACT_INTEGERS:
                return numbers
        return text


def _cast_for(field: pa.Field) -> str | None:
    metadata = field.metadata or {}
    name = next((metadata[key].decode() for key in _TYPE_KEYS if key in metadata), "")
    is_unknown = isinstance(field.type, pa.OpaqueType) and name != "numeric"
    return _CASTS.get(name, "text" if is_unknown or pa.types.is_struct(field.type) else None)


def _with_patience(uri: str) -> str:
    """The user's own settings win."""
    given = uri.partition("?")[2] + ("&connect_timeout=" if "PGCONNECT_TIMEOUT" in os.environ else "")
    added = [f"{key}={value}" for key, value in _PATIENCE.items() if f"{key}=" not in given]
    return "&".join([uri, *added]) if "?" in uri else f"{uri}?{'&'.join(added)}"
