"""One entry of [[rules]]."""

import datetime
from dataclasses import dataclass

from simaudit.checks.rules.sql import RowCondition
from simaudit.results import Severity
from simaudit.sources.opening import Data
from simaudit.table import Kind

RULE = "rule"
INTEGER = "integer"
Bound = float | datetime.date
Value = str | float | bool


@dataclass(frozen=True)
class Reference:
    table: Data
    column: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule:
    """It is about one column, a key of several, the number of rows, or a condition in SQL."""

    name: str
    place: str  # where it stands in the settings, for errors
    is_named: bool  # by the user
    severity: Severity
    tolerate: float = 0
    columns: tuple[str, ...] = ()
    read_as: Kind | None = None  # a number or a time, where its own keys call for one
    required: bool = False
    kind: str | None = None
    min: Bound | None = None
    max: Bound | None = None
    values: tuple[Value, ...] | None = None
    pattern: str | None = None
    min_length: int | None = None
    max_length: int | None = None
    references: Reference | None = None
    fresh: float | None = None  # seconds
    unique: bool = False
    rows: tuple[int | None, int | None] | None = None  # the fewest and the most
    sql: RowCondition | None = None

    @property
    def judges_values(self) -> bool:
        """And not only whether there is one."""
        limits = self.min_length, self.max_length
        return bool(self.read_as or self.values or self.pattern or self.references or limits != (None, None))
