"""Faults of single columns."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from simaudit.cells.patterns import cell_shape
from simaudit.checks.audit.subject import Subject
from simaudit.columns.names import is_code_name
from simaudit.judging.limits import Fault
from simaudit.table import Column, Kind, Role, Tally, shown
from simaudit.wording import counted, percent, quoted

_MOSTLY_MISSING = 0.5  # fewer gaps are usual in an optional column
_CELLS_GLANCED_AT = 500  # enough to tell a share to within a few percent


def _fault(column: Column, message: str, share: float | None = None, usual_limit: float = 0) -> Fault:
    return Fault((column.name,), message, share, usual_limit, is_of_one_column=True)


def empty(subject: Subject) -> Iterator[Fault]:
    for column, summary in subject.summarised:
        if summary.missing == len(column) and not column.name.startswith("Unnamed: "):
            yield _fault(column, "It has no values.")


def missing(subject: Subject) -> Iterator[Fault]:
    for column, summary in subject.summarised:
        share = summary.missing / len(column)
        if share < 1 or subject.settings.own("missing", [column.name]) is not None:
            yield _fault(column, f"{percent(share)} of its values are missing.", share, _MOSTLY_MISSING)


def constant(subject: Subject) -> Iterator[Fault]:
    for column, summary in subject.summarised:
        if (
            summary.distinct == 1
            and len(column) - summary.missing > 1
            and column.kind in (Kind.NUMBER, Kind.TEXT, Kind.ID)
        ):
            yield _fault(column, f"Every value is {quoted(shown(column.value(int(np.argmin(column.missing)))))}.")


def _holds_codes(column: Column) -> bool:
    """Those are meant to be digits."""
    return bool(column.meaning.reason) or is_code_name(column.name)


def mixed(subject: Subject) -> Iterator[Fault]:
    for column in subject.columns:
        if (stray := column.tally_unreadable(Tally())).count:
            where = stray.where(subject.table.origins)
            message = f"{counted(stray.count, 'cell')} cannot be read, such as {quoted(stray.example)} ({where})."
            yield replace(_fault(column, message, stray.count / len(column)), count=stray.count, rows=tuple(stray.rows))
        elif column.kind is Kind.TEXT and not _holds_codes(column):
            cells = (
                column.cells.take(np.arange(0, len(column), max(1, len(column) // _CELLS_GLANCED_AT)))
                .drop_null()
                .to_pylist()
            )
            values = [cell for cell in cells if any(map(str.isdigit, cell)) and cell_shape(cell) == "value"]
            values = [cell for cell in values if cell.count(".") < 3]  # not an IP address
            if len(values) > 0.1 * len(cells):
                example = "." if column.meaning.role is Role.FREE_TEXT else f", such as {quoted(values[0])}."
                share = len(values) / len(cells)
                message = f"It is read as text, but {percent(share)} of its cells are numbers or dates"
                yield _fault(column, message + example, share)
