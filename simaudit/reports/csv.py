"""The report as CSV: the result's main list, at full precision."""

import csv
import io
import json
from collections.abc import Iterable, Sequence

from simaudit import results as r
from simaudit.writers.escaping import printable, spreadsheet_safe

Records = tuple[Sequence[str], Iterable[Sequence[object]]]


def _fields(items: Iterable[object], *names: str) -> Records:
    return names, ([getattr(item, name) for name in names] for item in items)


def _evidence(value: r.Evidence) -> object:
    plain = r.as_plain(value)
    return json.dumps(plain, ensure_ascii=False) if isinstance(plain, list | dict) else plain


def _segment(segment: r.Segment | None) -> str | None:
    if segment is None:
        return None
    return f"{segment.column}={'' if segment.value is None else segment.value}"


def _findings(result: r.Gate) -> Records:
    names, firsts = _fields(result.findings, "check", "severity", "columns", "effect", "p_value", "message")
    rows = [
        (*first, _evidence(finding.expected), _evidence(finding.observed), _segment(finding.segment))
        for first, finding in zip(firsts, result.findings, strict=True)
    ]
    rows += [(entry.check, "not run", (), None, None, entry.reason, None, None, None) for entry in result.not_run]
    return (*names, "expected", "observed", "segment"), rows


def _with_origins(records: Records, origins: Sequence[r.Origin]) -> Records:
    """A table in one file has none."""
    if not origins:
        return records
    names, rows = records
    return (*names, "file", "file_row"), ((*row, at.file, at.row) for row, at in zip(rows, origins, strict=True))


def _group_members(result: r.DuplicatesResult) -> Records:
    names = ["similarity", "exact", "source_row"] + ["probability"] * result.fuzzy
    members = (
        (number, row, *(getattr(group, name) for name in names))
        for number, group in enumerate(result.groups, 1)
        for row in group.rows
    )
    origins = [origin for group in result.groups for origin in group.origins or ()]
    return _with_origins((("group", "row", *names), members), origins)


def _records(result: r.Result) -> Records:
    match result:
        case r.PairwiseResult():
            return _fields(result.results, "metric", "value", "direction")
        case r.MatrixResult(pairs=tuple(pairs)):
            return _fields(pairs, "a", "b", "value")
        case r.MatrixResult() if result.values is not None:
            rows = zip(result.labels, result.values, strict=True)
            return ("label", *result.column_labels), ((label, *row.tolist()) for label, row in rows)
        case r.SimilarityResult() | r.ComparisonResult():
            extra = ("error_pct", "speed_up") if isinstance(result, r.ComparisonResult) else ()
            names, values = _fields(result.results, "metric", "method", "value", "seconds", "direction", *extra)
            intervals = (found.interval or (None, None) for found in result.results)
            return (*names, "low", "high"), ((*row, *interval) for row, interval in zip(values, intervals, strict=True))
        case r.Gate():
            return _findings(result)
        case r.DuplicatesResult():
            return _group_members(result)
        case r.OutliersResult():
            origins = [outlier.origin for outlier in result.outliers if outlier.origin]
            return _with_origins(_fields(result.outliers, "row", "label", "score", "columns"), origins)
        case r.SuggestResult():
            return ("rule", "evidence"), ((_evidence(draft.rule), " ".join(draft.evidence)) for draft in result.rules)
        case r.MetricsResult():
            reasons = {advice.metric: advice.reason for advice in result.recommended}
            names, listed = _fields(result.metrics, "metric", "formula", "range", "direction", "needs")
            return (*names, "recommended"), ((*row, reasons.get(str(row[0]))) for row in listed)
    return _fields([result], "output")


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        value = "; ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return printable(spreadsheet_safe(value)) if isinstance(value, str) else value


def render(result: r.Result) -> str:
    names, rows = _records(result)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, names))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()
