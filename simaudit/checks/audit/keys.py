"""Keys that repeat."""

from collections.abc import Iterator, Sequence

import numpy as np

from simaudit.checks.audit.subject import NEARLY_UNIQUE, Subject
from simaudit.checks.duplicates.exact import first_copies
from simaudit.judging.limits import Fault
from simaudit.table import Column, RowOrigins, Table
from simaudit.wording import counted, quoted


def _repeats(key: Sequence[Column], origins: RowOrigins) -> Iterator[Fault]:
    rows = len(key[0])
    first = first_copies([Table("", rows, key)])
    is_absent = np.logical_and.reduce([column.missing for column in key])
    if len(repeats := np.flatnonzero((first != np.arange(rows)) & ~is_absent)):
        row = int(repeats[0])
        value = ",".join(str(column.value(row)) for column in key)
        where = f"rows {origins.spelled(first[row] + 1)} and {origins.spelled(row + 1)}"
        message = f"The key has {counted(len(repeats), 'repeat')}, first {quoted(value)} in {where}."
        yield Fault.of_rows(tuple(column.name for column in key), message, repeats, rows)


def repeated_keys(subject: Subject) -> Iterator[Fault]:
    """An id that is nearly all distinct is meant as a key. One that repeats freely refers to another table."""
    chosen = subject.table.key
    if chosen:
        yield from _repeats(chosen, subject.table.origins)
    for column, summary in subject.summarised:
        present, distinct = len(column) - summary.missing, summary.distinct or 0
        is_id = column.meaning.is_identifier and column not in chosen
        is_key = distinct >= NEARLY_UNIQUE * present or column.name.lower() == "id" or present - distinct == 1
        if is_id and is_key and distinct < present:
            yield from _repeats([column], subject.table.origins)
