"""Whole rows that show the worst findings."""

from collections.abc import Iterator, Sequence

import numpy as np

from simaudit.checks.audit.subject import Subject, is_private
from simaudit.checks.cells.wrong import CELL_CHECKS, WrongCells
from simaudit.checks.rules.rule import RULE
from simaudit.results import ExampleCell, ExampleRow, Finding
from simaudit.table import Column, Kind

_MOST_ROWS, _MOST_COLUMNS = 6, 30  # what a reader takes in at a glance


def example_rows(findings: Sequence[Finding], subject: Subject) -> tuple[ExampleRow, ...]:
    """One row for each of the first findings that point at cells, the one that its message names."""
    pointed: dict[int, set[str]] = {}
    for finding in findings:
        if len(pointed) == _MOST_ROWS:
            break
        if finding.check in CELL_CHECKS:
            found = (w for w in subject.wrong_cells if (w.check, (w.column,)) == (finding.check, finding.columns))
            wrong = max(found, key=lambda wrong: len(wrong.rows))
            pointed.setdefault(int(wrong.rows[wrong.typical]), set())
        elif finding.check == RULE and finding.rows:
            pointed.setdefault(finding.rows[0] - 1, set()).update(finding.columns)
    if not pointed:
        return ()
    reported = {(finding.check, finding.columns) for finding in findings}
    wrong_cells = [wrong for wrong in subject.wrong_cells if (wrong.check, (wrong.column,)) in reported]
    fixes = {row: dict(_fixes(row, wrong_cells, subject)) for row in pointed}
    marked = {name for row in pointed for name in (*pointed[row], *fixes[row])}
    shown = set(sorted(subject.columns, key=lambda column: column.name not in marked)[:_MOST_COLUMNS])
    columns, table = [column for column in subject.columns if column in shown], subject.table
    labels = subject.labels
    return tuple(
        ExampleRow(
            row + 1,
            None if labels is None or labels.missing[row] else str(labels.value(row)),
            table.origins.of(row + 1),
            tuple(fixes[row].get(c.name) or _cell(c, row, c.name in broken, c is labels) for c in columns),
        )
        for row, broken in pointed.items()
    )


def _fixes(row: int, wrong_cells: Sequence[WrongCells], subject: Subject) -> Iterator[tuple[str, ExampleCell]]:
    for wrong in wrong_cells:
        at = int(np.searchsorted(wrong.rows, row))
        if at < len(wrong.rows) and wrong.rows[at] == row:
            value, suggestion = wrong.values[at].as_py(), subject.shown_suggestion(wrong, at)
            yield wrong.column, ExampleCell(wrong.column, value, is_wrong=True, suggestion=suggestion)


def _cell(column: Column, row: int, is_wrong: bool, is_label: bool) -> ExampleCell:
    if is_private(column) and not (is_wrong or is_label or column.missing[row]):
        return ExampleCell(column.name, None, is_hidden=True)
    is_number = column.kind is Kind.NUMBER and not column.missing[row]
    value = column.as_written(np.array([row]))[0].as_py() if is_number else column.as_given(row)
    return ExampleCell(column.name, value, is_wrong=is_wrong)
