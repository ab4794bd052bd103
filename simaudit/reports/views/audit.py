"""The report of audit: what to fix, worst first, and then what the table holds."""

from collections import Counter
from collections.abc import Iterator, Sequence

from simaudit import results as r
from simaudit.reports.alarms import columns_of
from simaudit.reports.blocks import (
    NOTE,
    PASS,
    Bars,
    Block,
    Examples,
    Grid,
    Heat,
    Histograms,
    Line,
    ShownCell,
    Verdict,
    sparkline,
)
from simaudit.reports.views.duplicates import group_grid
from simaudit.reports.views.gates import changed_distributions, likeness_of_tables
from simaudit.reports.views.outliers import outlier_grid
from simaudit.reports.views.parts import (
    MOST_ROWS,
    and_more,
    cell_text,
    labelled,
    not_run_lines,
    tally_of,
    time_taken,
    with_origin,
    with_size,
)
from simaudit.reports.views.similarity import similarity_grid
from simaudit.wording import amount, around_difference, counted, percent, quoted, shortened

_ROWS_SHOWN = 3


def audit_view(result: r.AuditResult) -> Iterator[Block]:
    findings = _without_echoes(result.findings)
    subject = (
        f"{result.input.name} ({counted(result.input.rows, 'row')}, {counted(len(result.input.columns), 'column')})"
    )
    subject += "" if result.drift is None else f" against {with_size(result.drift.reference)}"
    tally = tally_of(result, findings)
    word, tone = ("FAIL", r.FAIL) if not result.passed else ("WARN", r.WARN) if tally else ("PASS", PASS)
    yield Verdict(word, tone, f"{subject}: {tally or 'nothing found'}")
    rows = [
        (
            f.severity,
            f.check,
            shortened(columns_of(f), 60),
            f"{f.count:,}" if f.count else "",
            shortened(f.message, 600),
        )
        for f in findings[:MOST_ROWS]
    ]
    if rows:
        yield Grid("What to fix, worst first", ("", "check", "column", "rows", "finding"), rows, 3, 4, is_toned=True)
    yield from and_more(len(findings), MOST_ROWS, "finding")
    yield from not_run_lines(result)
    if result.examples:
        yield _examples(result)
        hidden = " Ids and free text are hidden as •••." * any(
            c.is_hidden for row in result.examples for c in row.cells
        )
        yield Line(f"Every cell to fix is in the file that --issues writes.{hidden}", NOTE)
    if result.groups:
        yield group_grid("First duplicates", result.groups[:_ROWS_SHOWN])
    if result.outliers:
        yield outlier_grid("Worst outliers", result.outliers[:_ROWS_SHOWN])
    yield from _profile(result)
    if result.drift is None:
        yield Histograms("Distributions", result.distributions[:MOST_ROWS], 0)
    else:
        yield changed_distributions(result.drift)
    for found in result.results:
        if found.metric == "cot1":
            meaning = "how alike two rows' numbers are on average, from 0 (far apart) to 1 (the same)"
            yield Line(f"Similarity is {found.value:.2f} by cot1: {meaning}.")


def _without_echoes(findings: Sequence[r.Finding]) -> list[r.Finding]:
    """`mixed` counts a column's unreadable cells. That is no news where other findings list as many."""
    listed: Counter[tuple[str, ...]] = Counter()
    for finding in findings:
        if finding.check in ("pattern", "placeholder"):
            listed[finding.columns] += finding.count or 0
    return [
        finding
        for finding in findings
        if finding.check != "mixed"
        or finding.severity is r.FAIL
        or any(listed[name,] < (finding.count or 1) for name in finding.columns)
    ]


def audit_details(result: r.AuditResult) -> Iterator[Block]:
    if result.results:
        yield similarity_grid("Dataset similarity", result.results)
    if result.drift is not None:
        yield from likeness_of_tables(result.drift)
    elif result.heat_map:
        yield Heat(result.heat_map)
    yield Bars("Time", [(step, seconds, time_taken(seconds)) for step, seconds in result.seconds.items()])


def _examples(result: r.AuditResult) -> Examples:
    names = [shortened(cell.column) for cell in result.examples[0].cells]
    rows = [
        (with_origin(labelled(row.row, row.label), row.origin), list(map(_example_cell, row.cells)))
        for row in result.examples
    ]
    return Examples("Example rows", names, rows)


def _example_cell(cell: r.ExampleCell) -> ShownCell:
    if not cell.is_wrong:
        return ShownCell("•••" if cell.is_hidden else "" if cell.value is None else cell_text(cell.value))
    if cell.value is None:
        return ShownCell("blank", True, quoted(cell.suggestion) if cell.suggestion else "")
    value, suggestion = around_difference(str(cell.value), cell.suggestion or "")
    return ShownCell(quoted(value), True, suggestion and quoted(suggestion))


def _profile(result: r.AuditResult) -> Iterator[Block]:
    drawn = {shown.column: shown for shown in result.distributions}
    rows = []
    for column in result.profile[:MOST_ROWS]:
        shown = drawn.get(column.name)
        ends = [
            amount(end) if isinstance(end, float) else str(end)[:10]
            for end in (column.low, column.high)
            if end is not None
        ]
        values = " … ".join(ends) or (shortened(", ".join(shown.labels), 23) if shown else "")
        missing = percent(round(column.missing / result.input.rows, 5)) if column.missing else ""
        distinct = "" if column.distinct is None else f"{column.distinct:,}"
        rows.append(
            (
                shortened(column.name, 24),
                column.role if column.role in ("category", "free text") else column.kind,
                missing,
                distinct,
                sparkline(shown.current) if shown else "",
                values,
            )
        )
    if rows:
        yield Grid("Columns", ("column", "kind", "missing", "distinct", "histogram", "values"), rows, 2, 4)
    yield from and_more(len(result.profile), MOST_ROWS, "column")
