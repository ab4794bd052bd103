"""The result of audit."""

from collections.abc import Mapping
from dataclasses import dataclass

from simaudit.results.base import Cell, Origin, python_only
from simaudit.results.duplicates import DuplicateGroup
from simaudit.results.findings import GateWithIssues
from simaudit.results.gates import Distribution, DriftResult
from simaudit.results.outliers import Outlier
from simaudit.results.similarity import HeatMap, MethodValue


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    kind: str
    missing: int
    distinct: int | None
    low: Cell = None
    high: Cell = None
    type: str = ""
    role: str = ""


@dataclass(frozen=True)
class ExampleCell:
    column: str
    value: Cell
    is_hidden: bool = False  # an id or free text that no finding points at; `value` is then None
    is_wrong: bool = False
    suggestion: str | None = None


@dataclass(frozen=True)
class ExampleRow:
    row: int
    label: str | None
    origin: Origin | None
    cells: tuple[ExampleCell, ...]


@dataclass(frozen=True, kw_only=True)
class AuditResult(GateWithIssues):
    command = "audit"
    profile: tuple[ColumnSummary, ...]
    results: tuple[MethodValue, ...]
    groups: tuple[DuplicateGroup, ...]
    outliers: tuple[Outlier, ...]
    drift: DriftResult | None
    seconds: Mapping[str, float]
    examples: tuple[ExampleRow, ...] = python_only(())
    distributions: tuple[Distribution, ...] = python_only(())
    heat_map: HeatMap | None = python_only(None)
