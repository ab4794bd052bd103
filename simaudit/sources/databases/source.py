"""What the databases share: telling a table's name from a query, and selecting the wanted columns."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from simaudit.errors import SimauditError, require, unknown
from simaudit.sources.arrow_source import ArrowSource
from simaudit.sources.objects import guessed_row_bytes
from simaudit.sources.options import find_name
from simaudit.wording import listing

_QUERY = re.compile(
    r"(?:\s|\(|--[^\n]*\n|/\*.*?\*/)*(?:select|with|values|from|table)\b[^.]", re.IGNORECASE | re.DOTALL
)
_WRITING = re.compile(
    r"\s*(?:insert|update|delete|drop|create|alter|truncate|copy|attach|vacuum|pragma)\s", re.IGNORECASE
)
_SAMPLED_ROWS = 100  # to learn how long a table's texts are


class Relation(NamedTuple):
    """A table or view."""

    schema: str
    name: str
    is_visible: bool  # without its schema
    is_stored: bool = False  # known to be no view


def quoted_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class DatabaseSource(ArrowSource):
    is_database = True
    relations_sql: str  # gives the fields of each Relation
    scan_in_order = ""  # follows a table's name, so that the choice of columns does not change the order of rows

    @abstractmethod
    def run(self, sql: str) -> Iterator[pa.RecordBatch]:
        """On a connection of its own, which cannot write."""

    @abstractmethod
    def describe(self, sql: str) -> pa.Schema: ...

    def settle(self, wanted: str | None) -> None:
        """`wanted` is what follows the #."""
        with self.explained():
            self.relation = relation = self._find(wanted or "")
            self.is_query = relation is None
            if relation is None:
                self.query = (wanted or "").strip().rstrip("; \n")
            else:
                self.query = f"select * from {quoted_name(relation.schema)}.{quoted_name(relation.name)}"
                self.query += self.scan_in_order
                self.reading["table"] = relation.name
            self.schema = self.describe(self.query)
            require(len(self.schema), f"{self.name} has no columns. Select some.")
            ((rows,),) = self.rows_of(self.select(["count(*)"]))
            row_bytes: float = guessed_row_bytes(self.schema)
            if not self.is_query and row_bytes > 8 * len(self.schema):  # a query may be slow to give its first rows
                first = list(self.run(self.select(map(self.column, range(len(self.schema))), f"limit {_SAMPLED_ROWS}")))
                row_bytes = sum(batch.nbytes for batch in first) / max(1, sum(map(len, first)))
        self.set_schema(self.schema, rows, rows * row_bytes)

    def rows_of(self, sql: str) -> list[tuple]:
        return [row for batch in self.run(sql) for row in zip(*(c.to_pylist() for c in batch.columns), strict=True)]

    def _find(self, wanted: str) -> Relation | None:
        """None for a query. A name that exists wins, and only the catalogue's own spelling of it reaches SQL."""
        relations = sorted(Relation(*row) for row in self.rows_of(self.relations_sql))
        shown = [found.name if found.is_visible else f"{found.schema}.{found.name}" for found in relations]
        if not wanted:
            require(relations, f"{self.name} has no tables. Check that it is the right database.")
            require(
                len(relations) == 1, f"{self.name} has several tables: {listing(shown, 20)}. Add #NAME to pick one."
            )
            return relations[0]
        spellings: dict[str, Relation] = {}
        for found in relations:
            for name in (quoted_name(found.name), found.name):
                spellings |= {f"{schema}.{name}": found for schema in (quoted_name(found.schema), found.schema)}
        spellings |= {quoted_name(found.name): found for found in relations if found.is_visible}
        spellings |= dict(zip(shown, relations, strict=True))
        if spelling := find_name(wanted, spellings):
            return spellings[spelling]
        if _QUERY.match(wanted):
            return None
        require(not _WRITING.match(wanted), f"{self.name}: simaudit only reads. Start a query with select or with.")
        raise SimauditError(f"{self.name}: {unknown('table', wanted, shown or ['(it has none)'])}")

    def column(self, at: int) -> str:
        """What to select for the field at this position."""
        return f"c{at}"

    def select(self, expressions: Iterable[str], ending: str = "") -> str:
        """Columns are called by position, as a query may repeat a name. Its last line may be a comment."""
        names = ", ".join(f"c{at}" for at in range(len(self.schema)))
        rows = f"with simaudit_rows({names}) as ({self.query}\n)"
        return f"{rows} select {', '.join(expressions)} from simaudit_rows {ending}"

    def tables(self, fields: Sequence[int]) -> Iterator[pa.RecordBatch]:
        return self.run(self.select(map(self.column, fields)))
