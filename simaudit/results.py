"""What the Python functions return. Each result's `to_dict()` is its command's JSON."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum, StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Final

import numpy as np

from simaudit.errors import SimauditError
from simaudit.wording import amount, counted, listing, shortened

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

SCHEMA_VERSION = 1
Cell = float | int | str | None
# What a finding expected or observed: a number, a string, or a small list or mapping of such.
Evidence = Cell | Sequence["Evidence"] | Mapping[str, "Evidence"]


class Severity(StrEnum):
    FAIL = "fail"
    WARN = "warn"


FAIL: Final = Severity.FAIL
WARN: Final = Severity.WARN


def as_plain(value: Any) -> Any:
    """The value in the types of strict JSON."""
    if isinstance(value, np.ndarray):
        return value.tolist() if np.isfinite(value).all() else as_plain(value.tolist())
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {as_plain(key): as_plain(item) for key, item in value.items()}
    if is_dataclass(value):
        return {f.name: as_plain(getattr(value, f.name)) for f in fields(value) if f.metadata.get("json", True)}
    return value


def python_only(default: Any) -> Any:
    return field(default=default, metadata={"json": False}, repr=False, compare=False)


@dataclass(frozen=True)
class Origin:
    """Where a row of a table in many files came from."""

    file: str
    row: int  # among that file's rows of data, from 1

    def __str__(self) -> str:
        return f"row {self.row} of {self.file}"


@dataclass(frozen=True)
class Input:
    name: str
    rows: int
    columns: tuple[str, ...]
    skipped: Mapping[str, str]
    reading: Mapping[str, str]
    location: str = python_only("")  # the absolute path; empty for a pipe or a table in memory


@dataclass(frozen=True, kw_only=True)
class Result:
    command: ClassVar[str]
    notes: tuple[str, ...] = ()  # the warnings come first
    warnings: tuple[str, ...] = ()

    def __init_subclass__(cls) -> None:
        # A dataclass writes a repr of every field, pages long here, unless its class has one of its own.
        cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        facts = self._facts()
        if self.warnings:
            facts.append(counted(len(self.warnings), "warning"))
        described: Input | None = getattr(self, "input", None)
        subject = f" of {shortened(described.name, 60)!r} ({counted(described.rows, 'row')})" if described else ""
        return f"<{type(self).__name__}{subject}{': ' if facts else ''}{', '.join(facts)}>"

    def _facts(self) -> list[str]:
        """What the repr says."""
        return []

    def _repr_html_(self) -> str:
        from simaudit.reports import formats

        return formats.for_notebook(self)

    def save(self, path: str | os.PathLike[str], *, verbose: bool = False) -> None:
        """Write the report to a file whose extension picks the format, as `--report` does."""
        from simaudit.reports import formats

        formats.save(self, path, verbose)

    def to_dict(self) -> dict[str, Any]:
        body = as_plain(self)
        remarks = {key: body.pop(key) for key in ("notes", "warnings")}
        return {"schema_version": SCHEMA_VERSION, "command": self.command, **body, **remarks}


@dataclass(frozen=True)
class PairValue:
    metric: str
    value: float
    direction: str


@dataclass(frozen=True)
class Difference:
    column: str
    a: Cell
    b: Cell
    difference: float


@dataclass(frozen=True, kw_only=True)
class PairwiseResult(Result):
    command = "pairwise"
    input: Input | None
    rows: tuple[int, ...]
    labels: tuple[str | None, ...]
    results: tuple[PairValue, ...]
    differences: tuple[Difference, ...]

    def _facts(self) -> list[str]:
        return _values(self.results)


@dataclass(frozen=True)
class ClosePair:
    a: str
    b: str
    value: float


@dataclass(frozen=True, kw_only=True)
class MatrixResult(Result):
    command = "matrix"
    input: Input
    other: Input | None
    metric: str
    direction: str
    axis: str
    labels: tuple[str, ...]
    column_labels: tuple[str, ...]
    values: np.ndarray | None = None  # None with `top` or `output`
    pairs: tuple[ClosePair, ...] | None = None
    output: str | None = None

    def _facts(self) -> list[str]:
        shape = f"{len(self.labels):,} × {len(self.column_labels):,}"
        return [self.metric, shape if self.pairs is None else counted(len(self.pairs), "pair")]


@dataclass(frozen=True)
class MethodValue:
    metric: str
    method: str
    value: float
    seconds: float
    interval: tuple[float, float] | None
    direction: str
    scores: np.ndarray | None = python_only(None)


@dataclass(frozen=True)
class ComparedValue(MethodValue):
    error_pct: float | None = None
    speed_up: float | None = None


@dataclass(frozen=True)
class Segment:
    """The rows that have `value` in `column`."""

    column: str
    value: Cell


@dataclass(frozen=True)
class Finding:
    check: str
    severity: Severity
    columns: tuple[str, ...]
    effect: float | None
    p_value: float | None
    message: str
    floor: float | None = None
    # Left out of the hash, so that a finding that holds a list can still go in a set.
    expected: Evidence = field(default=None, hash=False)
    observed: Evidence = field(default=None, hash=False)
    segment: Segment | None = None
    since: str | None = None  # the first batch of the episode
    # Of a rule: its name, how many rows break it, and the first of them.
    name: str | None = None
    count: int | None = None
    rows: tuple[int, ...] = ()


@dataclass(frozen=True)
class NotRun:
    check: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Gate(Result):
    """A result that passes or fails, and is true when it passed."""

    passed: bool
    findings: tuple[Finding, ...]
    checks: tuple[str, ...]
    not_run: tuple[NotRun, ...] = ()
    input: Input
    referenced: tuple[str, ...] = python_only(())  # the files that rules refer to

    @property
    def fails_the_run(self) -> bool:
        """Whether the command exits 1."""
        return not self.passed

    def __bool__(self) -> bool:
        return bool(self.passed)

    def _facts(self) -> list[str]:
        facts = ["passed" if self.passed else "failed"]
        if checks := dict.fromkeys(finding.check for finding in self.findings):
            facts.append(f"{counted(len(self.findings), 'finding')} ({listing(checks, 3)})")
        if self.not_run:
            facts.append(f"{counted(len(self.not_run), 'check')} not run")
        return facts


@dataclass(frozen=True, kw_only=True)
class GateWithIssues(Gate):
    issue_table: "pa.Table | None" = python_only(None)

    @cached_property
    def issues(self) -> "pd.DataFrame":
        """The cells to fix, in the order of their rows."""
        if self.issue_table is None:
            raise SimauditError("This result kept no issues. Run it again without issues=False.")
        return self.issue_table.to_pandas()


@dataclass(frozen=True)
class RuleOutcome:
    name: str
    columns: tuple[str, ...]
    passed: bool
    count: int  # of the rows that break it, tolerated or not


@dataclass(frozen=True, kw_only=True)
class CheckResult(GateWithIssues):
    command = "check"
    rules: tuple[RuleOutcome, ...]


@dataclass(frozen=True)
class SuggestedRule:
    rule: Mapping[str, Any]  # an entry of [[rules]]
    evidence: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class SuggestResult(Result):
    command = "suggest"
    input: Input
    rules: tuple[SuggestedRule, ...]
    toml: str  # the rules with their evidence, fit to be appended to a settings file

    @property
    def config(self) -> dict[str, Any]:
        """The rules as `config=` takes them."""
        return {"rules": [dict(draft.rule) for draft in self.rules]}

    def _facts(self) -> list[str]:
        return [counted(len(self.rules), "rule")]


@dataclass(frozen=True, kw_only=True)
class SimilarityResult(Gate):
    command = "dataset-sim"
    results: tuple[MethodValue, ...]

    def _facts(self) -> list[str]:
        return _values(self.results) + (super()._facts() if self.checks else [])


@dataclass(frozen=True, kw_only=True)
class ComparisonResult(Result):
    command = "compare"
    input: Input
    results: tuple[ComparedValue, ...]
    heat_map: "HeatMap | None" = python_only(None)

    def _facts(self) -> list[str]:
        return _values([found for found in self.results if found.method == "traverse"])


@dataclass(frozen=True)
class Distribution:
    """A column's shares per bin or category; `reference` is None for a single table."""

    column: str
    kind: str
    labels: tuple[str, ...]
    current: tuple[float, ...]
    reference: tuple[float, ...] | None = None


@dataclass(frozen=True)
class TableLikeness:
    metric: str
    within_reference: float
    within_current: float
    between: float


@dataclass(frozen=True)
class HeatMap:
    title: str
    values: np.ndarray
    labels: tuple[str, ...]
    column_labels: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class DriftResult(Gate):
    command = "drift"
    reference: Input
    similarity: tuple[TableLikeness, ...] = ()
    distributions: tuple[Distribution, ...] = python_only(())
    heat_map: HeatMap | None = python_only(None)


@dataclass(frozen=True)
class Verdict:
    """On one batch of a feed."""

    label: str
    time: str
    rows: int
    passed: bool
    findings: tuple[Finding, ...]
    accepted: bool = False
    title: str = python_only("")  # the label, with the time where the label does not show it


@dataclass(frozen=True)
class Trace:
    """One measurement over the batches around a failure. The band's ends are NaN or infinite where it has none."""

    batch: str
    column: str
    title: str
    labels: tuple[str, ...]
    values: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    failed: tuple[bool, ...]
    shown: tuple[str, ...]  # the values as text
    shown_failure: str


@dataclass(frozen=True, kw_only=True)
class MonitorResult(Gate):
    """`passed` and `findings` are those of the last batch."""

    command = "monitor"
    batches: tuple[Verdict, ...]
    history: str | None
    is_learning: bool
    timeline: tuple[Verdict, ...] = python_only(())  # the batches, after some that came before them
    episodes: tuple[Verdict, ...] = python_only(())  # the last batch of each run of failures, the latest first
    traces: tuple[Trace, ...] = python_only(())
    is_recorded: bool = python_only(False)
    is_only_shown: bool = python_only(False)  # no batch was judged in this run

    @property
    def fails_the_run(self) -> bool:
        return not self.is_only_shown and any(not batch.passed and not batch.accepted for batch in self.batches)

    def _facts(self) -> list[str]:
        return [*super()._facts(), counted(len(self.batches), "batch", "batches")]


@dataclass(frozen=True, kw_only=True)
class AcceptResult(Result):
    command = "accept"
    history: str
    batch: Verdict

    def _facts(self) -> list[str]:
        return [f"accepted {shortened(self.batch.title, 60)!r}"]


@dataclass(frozen=True, kw_only=True)
class BaselineResult(Result):
    command = "baseline"
    input: Input
    output: str
    sampled_rows: int
    bytes: int

    def _facts(self) -> list[str]:
        return [f"written to {shortened(self.output, 60)!r}"]


@dataclass(frozen=True)
class DuplicateGroup:
    rows: tuple[int, ...]
    similarity: float  # the lowest cot1 between the group's first row and another
    exact: bool
    labels: tuple[str | None, ...] | None = None
    differences: Mapping[str, tuple[Cell, ...]] | None = None  # for the first groups: each row's cells that differ
    source_row: int | None = None  # with two tables: the row of the first that `rows` of the second match
    origins: tuple[Origin, ...] | None = None  # of each of `rows`, if their table lies in many files
    source_origin: Origin | None = None


@dataclass(frozen=True, kw_only=True)
class DuplicatesResult(Result):
    command = "duplicates"
    input: Input
    other: Input | None
    threshold: float
    exact_repeats: int
    near_repeats: int
    groups: tuple[DuplicateGroup, ...]

    def _facts(self) -> list[str]:
        return [counted(self.exact_repeats, "exact repeat"), counted(self.near_repeats, "near repeat")]


@dataclass(frozen=True)
class OddValue:
    column: str
    value: Cell
    neighbours: Cell


@dataclass(frozen=True)
class Outlier:
    row: int
    score: float
    columns: tuple[str, ...]
    values: tuple[OddValue, ...]
    label: str | None = None
    origin: Origin | None = None  # if the table lies in many files


@dataclass(frozen=True, kw_only=True)
class OutliersResult(Result):
    command = "outliers"
    input: Input
    threshold: float
    flagged: int
    outliers: tuple[Outlier, ...]
    scores: np.ndarray = python_only(None)  # one for each row; NaN for a row with no values

    def _facts(self) -> list[str]:
        return [counted(self.flagged, "outlier")]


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


@dataclass(frozen=True, kw_only=True)
class AuditResult(GateWithIssues):
    command = "audit"
    profile: tuple[ColumnSummary, ...]
    results: tuple[MethodValue, ...]
    groups: tuple[DuplicateGroup, ...]
    outliers: tuple[Outlier, ...]
    drift: DriftResult | None
    seconds: Mapping[str, float]
    distributions: tuple[Distribution, ...] = python_only(())
    heat_map: HeatMap | None = python_only(None)


@dataclass(frozen=True)
class MetricInfo:
    metric: str
    formula: str
    range: str
    direction: str
    needs: str


@dataclass(frozen=True)
class Recommendation:
    metric: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class MetricsResult(Result):
    command = "metrics"
    input: Input | None
    metrics: tuple[MetricInfo, ...]
    recommended: tuple[Recommendation, ...]

    def _facts(self) -> list[str]:
        advised = listing((advice.metric for advice in self.recommended), 3)
        return [f"recommends {advised}" if advised else counted(len(self.metrics), "metric")]


def _values(results: Sequence[PairValue | MethodValue]) -> list[str]:
    return [listing((f"{found.metric} {amount(found.value)}" for found in results), 3)]
