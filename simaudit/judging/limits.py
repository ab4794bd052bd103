"""Judges what an audit finds in one table against the user's limits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from simaudit.results import FAIL, WARN, Finding
from simaudit.settings import Settings
from simaudit.wording import percent

_MOST_LISTED_APART = 5


@dataclass(frozen=True)
class Fault:
    columns: tuple[str, ...]
    message: str
    share: float | None = None  # of the rows, or another measure of its size
    usual_limit: float = 0.0
    is_of_one_column: bool = False  # then that column's own limit holds, and many such are listed as one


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
        if takes_limit:
            finding = replace(finding, expected=allowed, observed=fault.share)
        if fault.is_of_one_column:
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
