"""Writes a table again without its repeats, and with nothing else changed.

The search for duplicates only names suspects. A row is removed after it is compared with a copy that is kept, in the
very cells that are being written, so that no disagreement between two readings can cost a row.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from simaudit.cells.arrays import as_text
from simaudit.errors import SimauditError, require
from simaudit.sources.csv.source import DelimitedSource
from simaudit.sources.frame import FrameSource
from simaudit.sources.many.source import FilesSource
from simaudit.sources.parquet import ParquetSource
from simaudit.sources.pieces import PiecedSource, stacked
from simaudit.sources.source import Source
from simaudit.sources.workbook import SheetSource
from simaudit.writers.files import replacing
from simaudit.writers.tabular import write_table


def write_without_repeats(source: Source, first_copy: np.ndarray, compared: Sequence[int], path: Path) -> int:
    """Gives the number of rows removed.

    `first_copy` has, for each row, the first row with the same values in the columns at `compared`.
    """
    suffix = path.suffix.lower()
    if (
        isinstance(source, DelimitedSource)
        and suffix != ".parquet"
        and (suffix != ".tsv" or source.dialect.sep == "\t")
    ):
        return _copy_lines(source, first_copy, compared, path)
    try:
        table, positions = _as_stored(source)
        _require_same_rows(source, table.num_rows, first_copy)
        is_kept = ~_are_repeats([table.column(positions[at]) for at in compared], first_copy)
        columns = [_filtered(column, is_kept) for column in table.columns]
        if suffix == ".parquet":
            kept = pa.Table.from_arrays(columns, schema=table.schema)
        else:
            kept = pa.table([_without_views(column) for column in columns], names=table.column_names)
        write_table(path, [kept], defuse=False, no_more_readable_than=source.paths)
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise SimauditError(
            f"{path} cannot hold this table's values unchanged ({error}). Try another format."
        ) from None
    return table.num_rows - kept.num_rows


def _require_same_rows(source: Source, rows: int, first_copy: np.ndarray) -> None:
    require(
        rows == len(first_copy),
        f"{source.name} had {len(first_copy):,} rows, and has {rows:,} on a second reading. "
        "Check that nothing is writing to it.",
    )


def _suspects(first_copy: np.ndarray) -> np.ndarray:
    """Which rows share their values with another."""
    return np.bincount(first_copy)[first_copy] > 1


def _copy_lines(source: DelimitedSource, first_copy: np.ndarray, compared: Sequence[int], path: Path) -> int:
    lines = source.data_lines()
    _require_same_rows(source, len(lines), first_copy)
    suspects = set(lines[_suspects(first_copy)].tolist())
    width, dialect = len(source.names), source.dialect
    # These dialects drop signs from a cell, so equal cells need not have been written alike.
    compares_lines = (dialect.is_padded or dialect.has_backslashes) and len(compared) == width
    kept: set[bytes | tuple[str, ...]] = set()
    removed = 0
    with replacing(path, source.paths) as file:
        file.write(source.file.as_stored(b"".join(source.lines_above())))
        for record in source.records():
            text = b"".join(record.lines)
            if record.line in suspects:
                cells = record.cells + [""] * (width - len(record.cells))
                written = text.rstrip(b"\r\n") if compares_lines else tuple(cells[at] for at in compared)
                if written in kept:
                    removed += 1
                    continue
                kept.add(written)
            file.write(source.file.as_stored(text))
    return removed


def _as_stored(source: Source) -> tuple[pa.Table, Sequence[int]]:
    """The table to write, and where each of the source's columns lies in it."""
    if isinstance(source, ParquetSource):
        require(
            not source.rounds_times,
            f"{source.name} has INT96 times that neither microseconds nor nanoseconds can all hold, so they "
            "would change. Export it with its times in one of those units.",
        )
        return source.whole(), source.kept
    if isinstance(source, FrameSource):
        table = pa.Table.from_pandas(source.frame, preserve_index=False)
    elif isinstance(source, SheetSource):
        table = source.whole()
    elif isinstance(source, DelimitedSource):
        table = source.whole_text()
    elif isinstance(source, PiecedSource) and not (isinstance(source, FilesSource) and source.respells):
        table = pa.table(
            [stacked([cells]) for cells in source.read(as_written=source.names).columns], names=source.names
        )
    else:
        raise SimauditError(f"--dedupe cannot write {source.name} back unchanged. Export it as CSV or Parquet first.")
    return table, range(table.num_columns)


def _are_repeats(columns: Sequence[pa.ChunkedArray], first_copy: np.ndarray) -> np.ndarray:
    """Which rows repeat an earlier one to the letter. Versions 1.1 and 1.10 are equal only as numbers."""
    is_repeat = _suspects(first_copy)
    rows = np.flatnonzero(is_repeat)
    if len(rows):
        keys = np.column_stack([first_copy[rows], *(_codes(_filtered(column, is_repeat)) for column in columns)])
        is_repeat[rows[np.unique(keys, axis=0, return_index=True)[1]]] = False
    return is_repeat


def _codes(cells: pa.ChunkedArray) -> np.ndarray:
    """Numbers that are equal only where the cells are. No hash is taken on trust."""
    if isinstance(cells.type, pa.DictionaryType):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_timestamp(cells.type):
        cells = cells.cast(pa.int64())  # spelling it would take a database of time zones
    spelled = [as_text(chunk) for chunk in cells.chunks]
    return np.asarray(pa.concat_arrays(spelled).dictionary_encode("encode").indices)


def _filtered(cells: pa.ChunkedArray, is_kept: np.ndarray) -> pa.ChunkedArray:
    try:
        return cells.filter(pa.array(is_kept))
    except pa.ArrowNotImplementedError:  # for string_view, at any depth
        edges = np.flatnonzero(np.diff(is_kept, prepend=False, append=False)).reshape(-1, 2)
        runs = [chunk for start, end in edges for chunk in cells[start:end].chunks]
        return pa.chunked_array([pa.concat_arrays(runs)] if runs else [], cells.type)


def _without_views(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return cells.cast(pa.large_string()) if cells.type in (pa.string_view(), pa.binary_view()) else cells
