"""`--issues`, for the commands that have rows to fix."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import pyarrow as pa

from simaudit.checks.issues import Issues, issue_table
from simaudit.sources.source import Source
from simaudit.table import Column
from simaudit.writers.files import Destination, check_destination
from simaudit.writers.tabular import TABLE_SUFFIXES, write_table

_ROWS_PER_PART = 100_000  # bounds the memory that writing takes


# A file to write the issues to; None to keep them in the result only; False to keep none.
IssuesWanted: TypeAlias = Destination | Literal[False] | None


class IssueFile:
    def __init__(self, wanted: IssuesWanted, inputs: Iterable[object]) -> None:
        self.is_wanted = wanted is not False
        self._path = None if isinstance(wanted, bool | None) else check_destination(wanted, TABLE_SUFFIXES, inputs)

    def finish(self, found: Iterable[Issues], source: Source, labels: Column | None = None) -> pa.Table | None:
        if not self.is_wanted:
            return None
        table = issue_table(found, source.origins, labels)
        if self._path:
            starts = range(0, max(1, table.num_rows), _ROWS_PER_PART)
            parts = (table.slice(at, _ROWS_PER_PART) for at in starts)
            write_table(self._path, parts, no_more_readable_than=source.paths)
        return table
