"""The reports of drift, baseline and audit."""

from collections.abc import Iterator

from simaudit import results as r
from simaudit.reports.blocks import Bars, Block, Grid, Heat, Histograms, Line, sparkline
from simaudit.reports.views.duplicates import group_grid
from simaudit.reports.views.outliers import outlier_grid
from simaudit.reports.views.parts import MOST_ROWS, and_more, figure, gate_blocks, time_taken, with_size
from simaudit.reports.views.similarity import similarity_grid
from simaudit.wording import amount, counted, percent, shortened

_IN_AUDIT = 3


def _drift_details(result: r.DriftResult) -> Iterator[Block]:
    changed = {finding.columns[0] for finding in result.findings if finding.check in ("distribution", "range")}
    yield Histograms(
        "Distributions", result.distributions, min(8, sum(shown.column in changed for shown in result.distributions))
    )
    rows = [
        (s.metric, figure(s.within_reference), figure(s.within_current), figure(s.between)) for s in result.similarity
    ]
    if rows:
        yield Grid("Similarity of sampled rows", ("metric", "within reference", "within current", "between"), rows, 1)
    if result.heat_map:
        yield Heat(result.heat_map)


def drift_view(result: r.DriftResult) -> Iterator[Block]:
    yield from gate_blocks(result, f"{with_size(result.input)} against {with_size(result.reference)}")
    yield from _drift_details(result)


def baseline_view(result: r.BaselineResult) -> Iterator[Block]:
    yield Line(f"Wrote a baseline of {with_size(result.input)} to {result.output} ({result.bytes / 1024:,.0f} KiB).")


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


def audit_view(result: r.AuditResult) -> Iterator[Block]:
    shape = f"{result.input.name} ({counted(result.input.rows, 'row')}, {counted(len(result.input.columns), 'column')})"
    yield from gate_blocks(
        result, shape + (f" against {with_size(result.drift.reference)}" if result.drift is not None else "")
    )
    yield from _profile(result)
    if result.groups:
        yield group_grid("First duplicates", result.groups[:_IN_AUDIT])
    if result.outliers:
        yield outlier_grid("Worst outliers", result.outliers[:_IN_AUDIT])
    if result.results:
        yield similarity_grid("Dataset similarity", result.results)
    if result.drift is not None:
        yield from _drift_details(result.drift)
    else:
        yield Histograms("Distributions", result.distributions[:MOST_ROWS], 0)
        if result.heat_map:
            yield Heat(result.heat_map)
    yield Bars("Time", [(step, seconds, time_taken(seconds)) for step, seconds in result.seconds.items()])
