"""Two tables whose columns match by name."""

from collections.abc import Sequence
from dataclasses import replace

from simaudit.columns.choosing import check_names
from simaudit.columns.loading import meanings_of, read_table, require_rows
from simaudit.errors import require
from simaudit.remarks import warning
from simaudit.sources.opening import Data, open_source
from simaudit.sources.options import ReadOptions, match_names
from simaudit.sources.source import Source
from simaudit.table import Kind, Table
from simaudit.wording import listing


def open_pair(first: Data, second: Data, options: ReadOptions, labels: tuple[str, str]) -> tuple[Source, Source]:
    both_piped = all(isinstance(data, str) and data == "-" for data in (first, second))
    require(not both_piped, "Only one table can come from standard input. Name a file for the other.")
    return open_source(first, options, labels[0]), open_source(second, options, labels[1])


def named_like(names: Sequence[str], table: Table) -> Table:
    """The table with its columns' names spelled as in `names`."""
    matches = match_names(names, [column.name for column in table.columns])
    renames = {own: name for name, own in matches.items() if own != name}
    if not renames:
        return table
    return replace(table, columns=[replace(c, name=renames[c.name]) if c.name in renames else c for c in table.columns])


def load_pair(first: Data, second: Data, options: ReadOptions) -> tuple[Table, Table]:
    """Two tables with the same columns under the same names. The first fixes each column's kind."""
    sources = open_pair(first, second, options, ("the first table", "the second table"))
    check_names(options, sources[0].names + sources[1].names)
    one = read_table(sources[0], options)
    other = named_like(sources[0].names, read_table(sources[1], options, meanings_of(one.columns)))
    require(
        one.by_name.keys() & other.by_name.keys(),
        f"{one.name} and {other.name} have no column name in common. Check their headers.",
    )
    for table in (one, other):
        require_rows(table.name, table.rows)
    shared = {
        column.name: (column, twin)
        for column in one.columns
        if (twin := other.by_name.get(column.name)) is not None
        and (twin.kind is column.kind or twin.is_empty or column.is_empty)
    }
    unmatched = {
        c.name: None for c in (*one.columns, *other.columns) if c.name not in shared and c.kind is not Kind.EXCLUDED
    }
    remarks = one.remarks
    if unmatched:
        remarks += warning(f"Left out, as the tables do not both have them as one kind: {listing(unmatched)}.")
    return (
        replace(one, columns=[pair[0] for pair in shared.values()], remarks=remarks),
        replace(other, columns=[pair[1] for pair in shared.values()]),
    )
