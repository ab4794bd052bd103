"""`--issues`, for the commands that have rows to fix."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

import pyarrow as pa

from simaudit.checks.issues import Issues, issue_table
from simaudit.table import Column
from simaudit.writers.files import Destination, check_destination
from simaudit.writers.tabular import TABLE_SUFFIXES, write_table

_ROWS_PER_PART = 100_000


# A file to write the issues to; None to keep them in the result only; False to keep none.
IssuesWanted: TypeAlias = Destination | Literal[False] | None


class IssueFile:
    def __init__(self, wanted: IssuesWanted, inputs: Iterable[object]) -> None:
        self.is_wanted = wanted is not False
        self._path = None if isinstance(wanted, bool | None) else check_destination(wanted, TABLE_SUFFIXES, inputs)

    def finish(self, found: Iterable[Issues], files: Sequence[Path], labels: Column | None = None) -> pa.Table | None:
        """`files` are those of the table, whose cells the issues hold."""
        if not self.is_wanted:
            return None
        table = issue_table(found, labels)
        if self._path:
            check_destination(self._path, None, files)  # a glob or a database names its files only once it is open
            starts = range(0, max(1, table.num_rows), _ROWS_PER_PART)
            write_table(self._path, (table.slice(at, _ROWS_PER_PART) for at in starts), no_more_readable_than=files)
        return table
