"""Rows that repeat, and rows that resemble no others."""

from collections.abc import Iterator

import numpy as np

from simaudit.checks.audit.subject import Subject
from simaudit.errors import require
from simaudit.judging.limits import Fault
from simaudit.wording import counted, listing, percent


def _share(subject: Subject, count: int, noun: str) -> str:
    return f"{counted(count, noun)} ({percent(count / subject.table.rows)} of rows)"


def _repeats(subject: Subject, rows: np.ndarray, models: np.ndarray, noun: str) -> Iterator[Fault]:
    if len(rows):
        row, model = (subject.table.origins.spelled(at + 1) for at in (rows[0], models[rows[0]]))
        message = f"{_share(subject, len(rows), noun)}, such as row {row} (of row {model})."
        yield Fault.of_rows((), message, rows, subject.table.rows)


def exact_repeats(subject: Subject) -> Iterator[Fault]:
    found = subject.duplicates
    yield from _repeats(subject, np.flatnonzero(found.is_exact_repeat), found.first_copy, "exact repeat")


def near_repeats(subject: Subject) -> Iterator[Fault]:
    found = subject.duplicates
    require(not found.too_dense, found.too_dense)
    members = found.members
    yield from _repeats(subject, members[~found.is_exact_repeat[members]], found.leader, "near repeat")


def outliers(subject: Subject) -> Iterator[Fault]:
    if (found := subject.outliers) and found.flagged:
        names = tuple(dict.fromkeys(outlier.columns[0] for outlier in found.listed))
        rows = tuple(outlier.row for outlier in found.listed[:5])
        worst = listing(map(subject.table.origins.spelled, rows), 3, found.flagged)
        message = f"{_share(subject, found.flagged, 'outlier')}, worst first: {worst}."
        yield Fault(names, message, found.flagged / subject.table.rows, count=found.flagged, rows=rows)
