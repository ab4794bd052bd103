"""Judges what an audit finds in one table against the user's limits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from simaudit.results import FAIL, WARN, Finding
from simaudit.settings import Settings
from simaudit.wording import percent

_MOST_LISTED_APART = 5  # more findings that are alike make one
_ROWS_NAMED = 5


@dataclass(frozen=True)
class Fault:
    columns: tuple[str, ...]
    message: str
    share: float | None = None  # of the rows, or another measure of its size
    usual_limit: float = 0.0
    is_of_one_column: bool = False  # then that column's own limit holds, and many such are listed as one
    stands_alone: bool = False  # even then
    count: int | None = None  # of the rows to fix
    rows: tuple[int, ...] = ()  # the first of them, from 1

    @classmethod
    def of_rows(cls, columns: tuple[str, ...], message: str, rows: np.ndarray, total: int, **options: bool) -> Self:
        """`rows` count from 0."""
        first = tuple((rows[:_ROWS_NAMED] + 1).tolist())
        return cls(columns, message, len(rows) / total, count=len(rows), rows=first, **options)


def judge_against_limits(
    check: str, takes_limit: bool, faults: Iterable[Fault], settings: Settings
) -> Iterator[Finding]:
    """A fault warns above its usual limit. Once the user sets a limit, it fails above that and passes below."""
    alike: dict[str, list[Finding]] = {}
    for fault in faults:
        limit = settings.own(check, fault.columns if fault.is_of_one_column else ()) if takes_limit else None
        allowed = fault.usual_limit if limit is None else limit
        if fault.share is not None and fault.share <= allowed:
            continue
        message = fault.message + ("" if limit is None else f" The limit is {percent(limit)}.")
        finding = Finding(check, WARN if limit is None else FAIL, fault.columns, fault.share, None, message, limit)
        finding = replace(finding, count=fault.count, rows=fault.rows)
        if takes_limit:
            finding = replace(finding, expected=allowed, observed=fault.share)
        if fault.is_of_one_column and not fault.stands_alone:
            alike.setdefault(finding.severity, []).append(finding)
        else:
            yield finding
    for findings in alike.values():
        if len(findings) <= _MOST_LISTED_APART:
            yield from findings
            continue
        worst = max(findings, key=lambda finding: finding.effect or 0)
        message = f"{len(findings):,} columns, such as {worst.columns[0]}: {worst.message}"
        yield replace(worst, columns=tuple(finding.columns[0] for finding in findings), message=message)
