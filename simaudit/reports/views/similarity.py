"""The reports of the similarity commands."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from simaudit import results as r
from simaudit.reports.blocks import NOTE, Bars, Block, Grid, Heat, Line, Verdict
from simaudit.reports.views.parts import (
    cell_text,
    figure,
    labelled,
    time_taken,
    verdict_word,
    with_size,
)
from simaudit.wording import amount, counted, listing, shortened


def pairwise_view(result: r.PairwiseResult) -> Iterator[Block]:
    a, b = [f"row {row}" for row in result.rows] or ("a", "b")
    named = " and ".join(map(labelled, result.rows, result.labels))
    title = f"Rows {named} of {result.input.name}" if result.input else "Vectors a and b"
    yield Grid(
        title, ("metric", "kind", "value"), [(v.metric, v.direction, figure(v.value)) for v in result.results], 2
    )
    rows = [(shortened(d.column), cell_text(d.a), cell_text(d.b), figure(d.difference)) for d in result.differences[:5]]
    yield Grid("Largest differences", ("column", a, b, "difference"), rows, 1) if rows else Line("No column differs.")


def matrix_view(result: r.MatrixResult) -> Iterator[Block]:
    between = f"of {result.input.name}" + (f" with those of {result.other.name}" if result.other else "")
    title = f"{result.metric} {result.direction} of the {result.axis} {between}"
    if result.output:
        size = (
            counted(len(result.pairs), "pair")
            if result.pairs
            else f"{len(result.labels):,} × {len(result.column_labels):,} values"
        )
        yield Line(f"Wrote {size} to {result.output}: {title}.")
    elif result.pairs is not None:
        yield Grid(
            f"Closest pairs by {title}",
            ("a", "b", result.metric),
            [(p.a, p.b, figure(p.value)) for p in result.pairs],
            2,
        )
    elif result.values is not None:
        yield Heat(r.HeatMap(title, result.values, result.labels, result.column_labels), in_text=True)


def similarity_grid(title: str, values: Sequence[r.MethodValue]) -> Grid:
    has_intervals = any(found.interval for found in values)
    rows = [
        (found.metric, found.direction, found.method, figure(found.value))
        + (f"{figure(found.interval[0])} to {figure(found.interval[1])}" if found.interval else "",) * has_intervals
        for found in values
    ]
    return Grid(title, ("metric", "kind", "method", "value") + ("95% interval",) * has_intervals, rows, 3)


def similarity_view(result: r.SimilarityResult) -> Iterator[Block]:
    if result.checks:
        message = " ".join(finding.message for finding in result.findings) or "The value is within its bounds."
        yield Verdict(*verdict_word(result), message)
    yield similarity_grid(f"Dataset similarity of {with_size(result.input)}", result.results)


def comparison_view(result: r.ComparisonResult) -> Iterator[Block]:
    timed: dict[str, dict[str, float]] = defaultdict(dict)
    for found in result.results:
        timed[found.metric][found.method] = found.seconds
    fastest = {metric: min(times, key=times.__getitem__) for metric, times in timed.items()}
    if exact := [metric for metric, method in fastest.items() if method == "traverse"]:
        yield Line(f"The exact method, traverse, is also the fastest for {listing(exact, 16)}: no estimate is needed.")

    def error(found: r.ComparedValue) -> str:
        return (
            "exact" if found.method == "traverse" else "n/a" if found.error_pct is None else f"{found.error_pct:.3f}%"
        )

    def speed(found: r.ComparedValue) -> str:
        return "" if found.speed_up is None else f"{amount(found.speed_up, 3 if found.speed_up >= 1 else 2)}×"

    rows = [(f.metric, f.direction, f.method, figure(f.value), error(f)) for f in result.results]
    yield Grid(f"Error on {with_size(result.input)}", ("metric", "kind", "method", "value", "error"), rows, 3)
    rows = [
        (f.metric, f.method, time_taken(f.seconds), speed(f), "fastest" * (fastest[f.metric] == f.method))
        for f in result.results
    ]
    yield Grid("Time, without loading or compiling", ("metric", "method", "time", "speed-up", ""), rows, 2, 4)
    yield Bars("Time", [(f"{f.metric} {f.method}", f.seconds, time_taken(f.seconds)) for f in result.results])
    yield Bars("Error", [(f"{f.metric} {f.method}", f.error_pct or 0, error(f)) for f in result.results])
    if result.heat_map:
        yield Heat(result.heat_map)


def metrics_view(result: r.MetricsResult) -> Iterator[Block]:
    if result.input:
        yield Grid(
            f"Suited to {with_size(result.input)}",
            ("metric", "why"),
            [(a.metric, a.reason) for a in result.recommended],
        )
    rows = [(m.metric, m.direction, m.range, m.formula) for m in result.metrics]
    yield Grid("Measures", ("metric", "kind", "range", "formula"), rows)
    yield Line("d is |a - b| in each column, k the number of columns that differ, and S the covariance.", NOTE)
    yield Line("A similarity is higher for closer rows; a distance is lower.", NOTE)
