"""Findings, and the results that pass or fail on them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Final

from simaudit.errors import SimauditError
from simaudit.results.base import Cell, Evidence, Input, Result, python_only
from simaudit.wording import counted, listing

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


class Severity(StrEnum):
    FAIL = "fail"
    WARN = "warn"


FAIL: Final = Severity.FAIL
WARN: Final = Severity.WARN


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
    name: str | None = None  # of a rule
    # Of a finding that points at rows: how many, and the first of them.
    count: int | None = None
    rows: tuple[int, ...] = ()


def none_fail(findings: Iterable[Finding]) -> bool:
    return all(finding.severity is not FAIL for finding in findings)


def failures_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.severity is not FAIL))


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
