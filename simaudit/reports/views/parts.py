"""What the reports of several commands share."""

from collections.abc import Iterator, Sequence

from simaudit import results as r
from simaudit.reports.alarms import columns_of
from simaudit.reports.blocks import NOTE, PASS, Block, Grid, Line, Verdict
from simaudit.wording import amount, counted, shortened

MOST_ROWS = 40


def figure(value: float) -> str:
    return f"{value + 0.0:.4f}" if value == 0 or 0.001 <= abs(value) < 1e6 else f"{value:.4g}"


def cell_text(cell: r.Cell) -> str:
    return "missing" if cell is None else amount(cell, 8) if isinstance(cell, float) else shortened(cell)


def labelled(row: int, label: str | None) -> str:
    return f"{row} ({shortened(label, 16)})" if label and label != str(row) else str(row)


def with_origin(row: object, origin: r.Origin | None) -> str:
    return f"{row} [{origin}]" if origin else str(row)


def time_taken(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"


def with_size(described: r.Input) -> str:
    return f"{described.name} ({counted(described.rows, 'row')})"


def and_more(total: int, shown: int, noun: str) -> Iterator[Line]:
    if total > shown:
        yield Line(f"… and {counted(total - shown, 'more ' + noun)}; --format json lists all.", NOTE)


def verdict_word(result: r.Gate) -> tuple[str, str]:
    return ("PASS", PASS) if result.passed else ("FAIL", r.FAIL)


def tally_of(result: r.Gate, findings: Sequence[r.Finding]) -> str:
    failures = sum(finding.severity == r.FAIL for finding in findings)
    counts = (failures, "failure"), (len(findings) - failures + len(result.warnings), "warning")
    tally = [counted(count, noun) for count, noun in counts if count]
    tally += [f"{counted(len(result.not_run), 'check')} not run"] * bool(result.not_run)
    return ", ".join(tally)


def gate_blocks(result: r.Gate, subject: str) -> Iterator[Block]:
    (word, tone), tally = verdict_word(result), tally_of(result, result.findings)
    # Green would say that there is nothing below to read.
    yield Verdict(word, r.WARN if result.passed and tally else tone, f"{subject}: {tally or 'nothing found'}")
    yield from findings_blocks(result)


def not_run_lines(result: r.Gate) -> Iterator[Line]:
    return (Line(f"Could not run {entry.check}: {entry.reason}.", r.WARN) for entry in result.not_run)


def findings_blocks(result: r.Gate) -> Iterator[Block]:
    rows = [
        (f.severity, f.check, shortened(columns_of(f), 60), shortened(f.message, 600))
        for f in result.findings[:MOST_ROWS]
    ]
    if rows:
        yield Grid("", ("", "check", "column", "finding"), rows, is_toned=True)
    yield from and_more(len(result.findings), MOST_ROWS, "finding")
    yield from not_run_lines(result)
