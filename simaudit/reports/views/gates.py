"""The reports of drift and baseline."""

from collections.abc import Iterator

from simaudit import results as r
from simaudit.reports.blocks import Block, Grid, Heat, Histograms, Line
from simaudit.reports.views.parts import figure, gate_blocks, with_size


def changed_distributions(result: r.DriftResult) -> Histograms:
    changed = {finding.columns[0] for finding in result.findings if finding.check in ("distribution", "range")}
    return Histograms(
        "Distributions", result.distributions, min(8, sum(shown.column in changed for shown in result.distributions))
    )


def likeness_of_tables(result: r.DriftResult) -> Iterator[Block]:
    rows = [
        (s.metric, figure(s.within_reference), figure(s.within_current), figure(s.between)) for s in result.similarity
    ]
    if rows:
        yield Grid("Similarity of sampled rows", ("metric", "within reference", "within current", "between"), rows, 1)
    if result.heat_map:
        yield Heat(result.heat_map)


def drift_view(result: r.DriftResult) -> Iterator[Block]:
    yield from gate_blocks(result, f"{with_size(result.input)} against {with_size(result.reference)}")
    yield changed_distributions(result)
    yield from likeness_of_tables(result)


def baseline_view(result: r.BaselineResult) -> Iterator[Block]:
    yield Line(f"Wrote a baseline of {with_size(result.input)} to {result.output} ({result.bytes / 1024:,.0f} KiB).")
