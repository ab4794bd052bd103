"""What needs someone's attention: all that `--quiet` prints, and all that `--strict` fails on."""

from simaudit.results import DuplicatesResult, Finding, Gate, OutliersResult, Result
from simaudit.wording import counted, listing


def columns_of(finding: Finding) -> str:
    return listing(finding.columns, 3)


def finding_line(finding: Finding) -> str:
    return f"{finding.check}{' ' + columns_of(finding) if finding.columns else ''}: {finding.message}"


def alarms(result: Result) -> list[str]:
    lines = []
    if isinstance(result, Gate):
        lines += [f"{finding.severity} {finding_line(finding)}" for finding in result.findings]
        lines += [f"not run {entry.check}: {entry.reason}." for entry in result.not_run]
    if isinstance(result, DuplicatesResult) and result.groups:
        lines.append(f"warn duplicates: {repeats_phrase(result)}.")
    if isinstance(result, OutliersResult) and result.flagged:
        worst = listing((outlier.row for outlier in result.outliers[: result.flagged]), total=result.flagged)
        lines.append(f"warn outliers: {counted(result.flagged, 'row')} of {result.input.name}, worst first: {worst}.")
    return lines + [f"warn {warning}" for warning in result.warnings]


def repeats_phrase(result: DuplicatesResult) -> str:
    if result.other:
        leaked = counted(result.exact_repeats + result.near_repeats, "row")
        return (
            f"{result.other.name} has {leaked} from {result.input.name}: {result.exact_repeats:,} exact, "
            f"{result.near_repeats:,} near"
        )
    return (
        f"{result.input.name} has {counted(result.exact_repeats, 'exact repeat')} and "
        f"{counted(result.near_repeats, 'near repeat')}, in {counted(len(result.groups), 'group')}"
    )
