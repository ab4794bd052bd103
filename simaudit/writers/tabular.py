"""Writes a table of results, part by part, as CSV or Parquet."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.csv as arrow_csv

from simaudit.runtime import in_order
from simaudit.writers.escaping import spreadsheet_safe
from simaudit.writers.files import replacing

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")


def _defused(table: pa.Table) -> pa.Table:
    columns = [
        pa.array([cell and spreadsheet_safe(cell) for cell in column.to_pylist()], column.type)
        if column.type in (pa.string(), pa.large_string())
        else column
        for column in table.columns
    ]
    return pa.table(columns, names=[spreadsheet_safe(name) for name in table.column_names])


def write_table(
    path: Path,
    parts: Iterable[pa.Table],
    defuse: bool = True,
    compress: bool = True,
    no_more_readable_than: Iterable[Path] = (),
) -> None:
    """`defuse` keeps text in a CSV from running as a spreadsheet formula."""
    suffix = path.suffix.lower()

    def as_text(numbered: tuple[int, pa.Table]) -> pa.Buffer:
        number, part = numbered
        options = arrow_csv.WriteOptions(include_header=number == 0, delimiter="\t" if suffix == ".tsv" else ",")
        sink = pa.BufferOutputStream()
        arrow_csv.write_csv(_defused(part) if defuse else part, sink, options)
        return sink.getvalue()

    with replacing(path, no_more_readable_than) as file, ExitStack() as stack:
        if suffix != ".parquet":
            for text in in_order(as_text, enumerate(parts)):
                file.write(text)
            return
        import pyarrow.parquet as pq

        writer = None
        for part in parts:
            writer = writer or stack.enter_context(
                pq.ParquetWriter(file, part.schema, use_dictionary=compress, write_statistics=compress)
            )
            writer.write_table(part)
