"""What each command's report holds, in reading order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import singledispatch

from simaudit import results as r
from simaudit.reports.alarms import columns_of, repeats_phrase
from simaudit.reports.blocks import NOTE, PASS, PLAIN, Bars, Block, Grid, Heat, Histograms, Line, Verdict, sparkline
from simaudit.wording import amount, counted, listing, percent, shortened

_MOST_ROWS = 40
_MOST_GROUPS = 12
_IN_AUDIT = 3


def blocks_of(result: r.Result, verbose: bool = False) -> list[Block]:
    blocks = list(_view(result))
    blocks += [Line(f"Warning: {warning}", r.WARN) for warning in result.warnings[:_MOST_ROWS]]
    inputs = [found for name in ("reference", "input", "other") if (found := getattr(result, name, None))]
    if inputs:
        blocks += _columns_used(result.input, verbose)  # type: ignore[attr-defined]
    for described in inputs * verbose:
        settled = ", ".join(f"{key} {value}" for key, value in described.reading.items())
        blocks.append(Line(f"Read {described.name} as: {settled}.", NOTE))
    return blocks + [Line(note, NOTE) for note in result.notes[len(result.warnings) :]]


def _columns_used(described: r.Input, verbose: bool) -> Iterator[Line]:
    most = 2_000 if verbose else 12
    names = listing(map(shortened, described.columns), most)
    yield Line(f"Used {counted(len(described.columns), 'column')}{': ' if names else ''}{names}.", NOTE)
    by_reason = defaultdict(list)
    for name, reason in described.skipped.items():
        by_reason[reason].append(shortened(name))
    if by_reason:
        yield Line(
            "Set aside: " + "; ".join(f"{listing(names, most)} ({why})" for why, names in by_reason.items()) + ".", NOTE
        )


def _value(value: float) -> str:
    return f"{value + 0.0:.4f}" if value == 0 or 0.001 <= abs(value) < 1e6 else f"{value:.4g}"


def _cell(cell: r.Cell) -> str:
    return "missing" if cell is None else amount(cell, 8) if isinstance(cell, float) else shortened(cell)


def _labelled(row: int, label: str | None) -> str:
    return f"{row} ({shortened(label, 16)})" if label else str(row)


def _seconds(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"


def _shape(described: r.Input) -> str:
    return f"{described.name} ({counted(described.rows, 'row')})"


def _more(total: int, shown: int, noun: str) -> Iterator[Line]:
    if total > shown:
        yield Line(f"… and {counted(total - shown, 'more ' + noun)}; --format json lists all.", NOTE)


@singledispatch
def _view(result: r.Result) -> Iterator[Block]:
    raise NotImplementedError(type(result))


@_view.register
def _pairwise(result: r.PairwiseResult) -> Iterator[Block]:
    a, b = [f"row {row}" for row in result.rows] or ("a", "b")
    named = " and ".join(map(_labelled, result.rows, result.labels))
    title = f"Rows {named} of {result.input.name}" if result.input else "Vectors a and b"
    yield Grid(
        title, ("metric", "kind", "value"), [(v.metric, v.direction, _value(v.value)) for v in result.results], 2
    )
    rows = [(shortened(d.column), _cell(d.a), _cell(d.b), _value(d.difference)) for d in result.differences[:5]]
    yield Grid("Largest differences", ("column", a, b, "difference"), rows, 1) if rows else Line("No column differs.")


@_view.register
def _matrix(result: r.MatrixResult) -> Iterator[Block]:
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
            [(p.a, p.b, _value(p.value)) for p in result.pairs],
            2,
        )
    elif result.values is not None:
        yield Heat(r.HeatMap(title, result.values, result.labels, result.column_labels), in_text=True)


def _similarities(title: str, values: Sequence[r.MethodValue]) -> Grid:
    has_intervals = any(found.interval for found in values)
    rows = [
        (found.metric, found.direction, found.method, _value(found.value))
        + (f"{_value(found.interval[0])} to {_value(found.interval[1])}" if found.interval else "",) * has_intervals
        for found in values
    ]
    return Grid(title, ("metric", "kind", "method", "value") + ("95% interval",) * has_intervals, rows, 3)


@_view.register
def _similarity(result: r.SimilarityResult) -> Iterator[Block]:
    if result.checks:
        message = " ".join(finding.message for finding in result.findings) or "The value is within its bounds."
        yield Verdict(*_verdict_word(result), message)
    yield _similarities(f"Dataset similarity of {_shape(result.input)}", result.results)


@_view.register
def _comparison(result: r.ComparisonResult) -> Iterator[Block]:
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

    rows = [(f.metric, f.direction, f.method, _value(f.value), error(f)) for f in result.results]
    yield Grid(f"Error on {_shape(result.input)}", ("metric", "kind", "method", "value", "error"), rows, 3)
    rows = [
        (f.metric, f.method, _seconds(f.seconds), speed(f), "fastest" * (fastest[f.metric] == f.method))
        for f in result.results
    ]
    yield Grid("Time, without loading or compiling", ("metric", "method", "time", "speed-up", ""), rows, 2, 4)
    yield Bars("Time", [(f"{f.metric} {f.method}", f.seconds, _seconds(f.seconds)) for f in result.results])
    yield Bars("Error", [(f"{f.metric} {f.method}", f.error_pct or 0, error(f)) for f in result.results])
    if result.heat_map:
        yield Heat(result.heat_map)


def _verdict_word(result: r.Gate) -> tuple[str, str]:
    return ("PASS", PASS) if result.passed else ("FAIL", r.FAIL)


def _gate(result: r.Gate, subject: str) -> Iterator[Block]:
    failures = sum(finding.severity == r.FAIL for finding in result.findings)
    counts = (failures, "failure"), (len(result.findings) - failures + len(result.warnings), "warning")
    tally = [counted(count, noun) for count, noun in counts if count]
    tally += [f"{counted(len(result.not_run), 'check')} not run"] * bool(result.not_run)
    yield Verdict(*_verdict_word(result), f"{subject}: {', '.join(tally) or 'nothing found'}")
    rows = [
        (f.severity, f.check, shortened(columns_of(f), 60), shortened(f.message, 600))
        for f in result.findings[:_MOST_ROWS]
    ]
    if rows:
        yield Grid("", ("", "check", "column", "finding"), rows, is_toned=True)
    yield from _more(len(result.findings), _MOST_ROWS, "finding")
    yield from (Line(f"Could not run {entry.check}: {entry.reason}.", r.WARN) for entry in result.not_run)


def _drift_details(result: r.DriftResult) -> Iterator[Block]:
    changed = {finding.columns[0] for finding in result.findings if finding.check in ("distribution", "range")}
    yield Histograms(
        "Distributions", result.distributions, min(8, sum(shown.column in changed for shown in result.distributions))
    )
    rows = [
        (s.metric, _value(s.within_reference), _value(s.within_current), _value(s.between)) for s in result.similarity
    ]
    if rows:
        yield Grid("Similarity of sampled rows", ("metric", "within reference", "within current", "between"), rows, 1)
    if result.heat_map:
        yield Heat(result.heat_map)


@_view.register
def _drift(result: r.DriftResult) -> Iterator[Block]:
    yield from _gate(result, f"{_shape(result.input)} against {_shape(result.reference)}")
    yield from _drift_details(result)


@_view.register
def _baseline(result: r.BaselineResult) -> Iterator[Block]:
    yield Line(f"Wrote a baseline of {_shape(result.input)} to {result.output} ({result.bytes / 1024:,.0f} KiB).")


def _groups(title: str, groups: Sequence[r.DuplicateGroup]) -> Grid:
    is_leak = groups[0].source_row is not None
    rows = []
    for group in groups:
        named = list(map(_labelled, group.rows, group.labels or ()))
        differing = [
            f"{shortened(name)}: {' | '.join(map(_cell, cells[:4]))}"
            for name, cells in (group.differences or {}).items()
        ]
        match = "exact" if group.exact else _value(group.similarity)
        rows.append(
            (
                *[str(group.source_row)] * is_leak,
                listing(named or group.rows, 4, len(group.rows)),
                match,
                listing(differing, 3),
            )
        )
    return Grid(
        title,
        (*["first table's row"] * is_leak, "second table's rows" if is_leak else "rows", "cot1", "cells that differ"),
        rows,
    )


@_view.register
def _duplicates(result: r.DuplicatesResult) -> Iterator[Block]:
    if not result.groups:
        none = f"No row of {_shape(result.other)} matches one of" if result.other else "No duplicates in"
        yield Line(f"{none} {_shape(result.input)}.", PASS)
        return
    yield Line(repeats_phrase(result) + ".", PLAIN)
    yield _groups("", result.groups[:_MOST_GROUPS])
    yield from _more(len(result.groups), _MOST_GROUPS, "group")


def _outlier_grid(title: str, outliers: Sequence[r.Outlier]) -> Grid:
    rows = [
        (
            _labelled(outlier.row, outlier.label),
            f"{outlier.score:,.1f}",
            ", ".join(
                f"{shortened(odd.column)} {_cell(odd.value)} ({_cell(odd.neighbours)})" for odd in outlier.values
            ),
        )
        for outlier in outliers
    ]
    return Grid(title, ("row", "score", "column, its value (and the neighbours')"), rows, 0, 2)


@_view.register
def _outliers(result: r.OutliersResult) -> Iterator[Block]:
    found = counted(result.flagged, "outlier") if result.flagged else "No outliers"
    yield Line(
        f"{found} in {_shape(result.input)}; a score above {result.threshold:.1f} counts.",
        PLAIN if result.flagged else PASS,
    )
    if result.outliers:
        yield _outlier_grid("", result.outliers[:_MOST_ROWS])
    yield from _more(len(result.outliers), _MOST_ROWS, "row")


def _profile(result: r.AuditResult) -> Iterator[Block]:
    drawn = {shown.column: shown for shown in result.distributions}
    rows = []
    for column in result.profile[:_MOST_ROWS]:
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
                column.kind,
                missing,
                distinct,
                sparkline(shown.current) if shown else "",
                values,
            )
        )
    if rows:
        yield Grid("Columns", ("column", "kind", "missing", "distinct", "histogram", "values"), rows, 2, 4)
    yield from _more(len(result.profile), _MOST_ROWS, "column")


@_view.register
def _audit(result: r.AuditResult) -> Iterator[Block]:
    shape = f"{result.input.name} ({counted(result.input.rows, 'row')}, {counted(len(result.input.columns), 'column')})"
    yield from _gate(result, shape + (f" against {_shape(result.drift.reference)}" if result.drift else ""))
    yield from _profile(result)
    if result.groups:
        yield _groups("First duplicates", result.groups[:_IN_AUDIT])
    if result.outliers:
        yield _outlier_grid("Worst outliers", result.outliers[:_IN_AUDIT])
    if result.results:
        yield _similarities("Dataset similarity", result.results)
    if result.drift:
        yield from _drift_details(result.drift)
    else:
        yield Histograms("Distributions", result.distributions[:_MOST_ROWS], 0)
        if result.heat_map:
            yield Heat(result.heat_map)
    yield Bars("Time", [(step, seconds, _seconds(seconds)) for step, seconds in result.seconds.items()])


@_view.register
def _metrics(result: r.MetricsResult) -> Iterator[Block]:
    if result.input:
        yield Grid(
            f"Suited to {_shape(result.input)}", ("metric", "why"), [(a.metric, a.reason) for a in result.recommended]
        )
    rows = [(m.metric, m.direction, m.range, m.formula) for m in result.metrics]
    yield Grid("Measures", ("metric", "kind", "range", "formula"), rows)
    yield Line("d is |a - b| in each column, k the number of columns that differ, and S the covariance.", NOTE)
    yield Line("A similarity is higher for closer rows; a distance is lower.", NOTE)
