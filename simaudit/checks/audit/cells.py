"""Wrong cells, as one fault for each check and column."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from simaudit.checks.audit.subject import Subject
from simaudit.checks.cells.wrong import WrongCells
from simaudit.judging.limits import Fault
from simaudit.wording import around_difference, counted, quoted


def wrong_cells(check: str, subject: Subject) -> Iterator[Fault]:
    by_column = defaultdict(list)
    for wrong in subject.wrong_cells:
        if wrong.check == check:
            by_column[wrong.column].append(wrong)
    for column, found in by_column.items():
        found.sort(key=lambda wrong: -len(wrong.rows))
        rows = np.sort(np.concatenate([wrong.rows for wrong in found]))
        message = " ".join(_described(wrong, subject) for wrong in found)
        yield Fault.of_rows((column,), message, rows, subject.table.rows, is_of_one_column=True, stands_alone=True)


def _described(wrong: WrongCells, subject: Subject) -> str:
    at = wrong.typical
    value, suggestion = wrong.values[at].as_py(), subject.shown_suggestion(wrong, at)
    if value and suggestion:
        value, suggestion = around_difference(value, suggestion)
    example = f"{'a blank' if value is None else quoted(value)}{f' for {quoted(suggestion)}' if suggestion else ''}"
    where = f"in row {subject.table.origins.spelled(wrong.rows[at] + 1)}"
    joint = ":" if len(wrong.rows) == 1 else ", such as"
    return f"{counted(len(wrong.rows), 'cell')} {wrong.fault}{joint} {example} {where}. {wrong.remark}".rstrip()
