"""A condition on a row, in DuckDB's SQL. It sees that row's cells, and no file, network or extension."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from simaudit.cells.arrays import Cells
from simaudit.errors import SimauditError, require
from simaudit.runtime import thread_count
from simaudit.table import CellType, Column, Kind
from simaudit.wording import name_key, shortened

_LOCKED_DOWN: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "lock_configuration": True,
}
_BEYOND_THE_ROW = {"SUBQUERY": "a subquery", "WINDOW": "a window function", "STAR": "*", "PARAMETER": "a parameter"}
# These parse as columns.
_CLOCKS = {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
_REMEDY = 'Write a condition on one row, as in sql = "shipped_at >= placed_at".'


class CannotEvaluate(Exception):
    """The condition does not suit the table's cells. The message may quote one of them."""


def _nodes(tree: object) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    for branch in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _nodes(branch)


def _names_in(tree: object) -> list[str]:
    return [node["column_names"][0] for node in _nodes(tree) if node.get("class") == "COLUMN_REF"]


def _first_line(error: Exception) -> str:
    return shortened(str(error).split("\n")[0].rstrip(".!"), 200)


class RowCondition:
    def __init__(self, text: str) -> None:
        import duckdb  # a tenth of a second, which only tables with such a rule need spend

        self._database = duckdb.connect(":memory:", config={"threads": thread_count(), **_LOCKED_DOWN})
        self._condition = f"({text}\n)"  # the text may end in a comment
        try:
            duckdb.SQLExpression(text)  # one expression, so it cannot close our brackets and go on
        except duckdb.Error as error:
            raise SimauditError(f"The SQL does not parse ({_first_line(error)}). {_REMEDY}") from None
        self.columns = self._named_columns()
        self._try_on_no_rows()

    def _named_columns(self) -> tuple[str, ...]:
        parsed = self._database.execute("select json_serialize_sql(?)", [f"select {self._condition}"]).fetchall()
        tree = json.loads(parsed[0][0])
        require(not tree["error"], f"The SQL does not parse ({tree.get('error_message')}). {_REMEDY}")
        not_columns = set(_CLOCKS)
        for node in _nodes(tree):
            beyond = _BEYOND_THE_ROW.get(node.get("class", ""))
            require(beyond is None, f"The SQL cannot hold {beyond}. {_REMEDY}")
            if node.get("class") == "LAMBDA":
                not_columns.update(map(name_key, _names_in(node["lhs"])))
        names = {name_key(name): name for name in _names_in(tree) if name_key(name) not in not_columns}
        require(names, f"The SQL names no column. Single quotes are for text, and double quotes for names. {_REMEDY}")
        return tuple(names.values())

    def _try_on_no_rows(self) -> None:
        """Finds the mistakes that do not depend on the columns' types."""
        import duckdb

        self._database.register("cells", pa.table({name: pa.nulls(0) for name in self.columns}))
        try:
            self._database.execute(f"select 1 from cells where {self._condition}").fetchall()
        except duckdb.Error as error:
            is_of_types = not isinstance(error, duckdb.CatalogException) and "WHERE clause" not in str(error)
            require(is_of_types, f"The SQL cannot run ({_first_line(error)}). {_REMEDY}")

    def is_false(self, columns: Mapping[str, Column]) -> np.ndarray:
        """For each row. A condition on a missing value is null, which is not false."""
        import duckdb

        self._database.register("cells", pa.table({name: _typed(column) for name, column in columns.items()}))
        try:
            query = f"select cast({self._condition} as boolean) is false as is_false from cells"
            return np.asarray(self._database.execute(query).fetchnumpy()["is_false"])
        except duckdb.Error as error:
            raise CannotEvaluate(_first_line(error)) from None
        finally:
            self._database.unregister("cells")


def _typed(column: Column) -> Cells:
    if column.long_integers is not None:
        return column.long_integers
    if column.kind is Kind.NUMBER:
        return pa.array(column.cells, from_pandas=True)
    if column.kind is Kind.TIME and not pa.types.is_time(column.cells.type):
        microseconds = pa.array(np.round(column.seconds * 1e6), from_pandas=True).cast(pa.int64(), safe=False)
        return microseconds.cast(pa.timestamp("us"))
    if column.meaning.type is CellType.NUMBER:  # codes that are all whole numbers
        try:
            return column.cells.cast(pa.int64())
        except pa.ArrowInvalid:
            return column.cells
    return column.cells
