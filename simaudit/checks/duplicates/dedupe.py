"""Writes a table again without some of its rows, and with nothing else changed."""

import io
from pathlib import Path

import numpy as np
import pyarrow as pa

from simaudit.cells.hashing import fingerprints
from simaudit.errors import SimauditError
from simaudit.sources.csv.source import DelimitedSource
from simaudit.sources.parquet import FrameSource, ParquetSource
from simaudit.sources.source import Source
from simaudit.writers.files import replacing
from simaudit.writers.tabular import write_table


def _raw_cells(source: Source) -> list[np.ndarray | pa.Array]:
    return source.read(as_written=source.names).columns


def spelled_alike(source: Source, first_copy: np.ndarray, compared: list[int]) -> np.ndarray:
    """Which rows repeat an earlier one to the letter. Versions 1.1 and 1.10 are equal only as numbers."""
    repeats = np.flatnonzero(first_copy != np.arange(len(first_copy)))
    is_repeat = np.zeros(len(first_copy), bool)
    if len(repeats):
        rows, raw = np.union1d(repeats, first_copy[repeats]), _raw_cells(source)
        cells = [
            pa.array(column) if isinstance(column, np.ndarray) else column
            for column in (raw[at].take(rows) for at in compared)
        ]
        keys = np.column_stack([first_copy[rows].astype(np.uint64), *map(fingerprints, cells)])
        is_repeat[np.delete(rows, np.unique(keys, axis=0, return_index=True)[1])] = True
    return is_repeat


def write_without(source: Source, is_dropped: np.ndarray, path: Path) -> None:
    suffix = path.suffix.lower()
    if isinstance(source, DelimitedSource) and suffix != ".parquet" and (suffix != ".tsv" or source.file.sep == "\t"):
        dropped = set((np.flatnonzero(is_dropped) + 1).tolist())
        with replacing(path) as file, io.TextIOWrapper(file, source.file.encoding, newline="") as text:
            for number, _, lines in source.records():
                if number not in dropped:
                    text.writelines(lines)
        return
    try:
        if isinstance(source, ParquetSource):
            table = source.whole()
        elif isinstance(source, FrameSource):
            table = pa.Table.from_pandas(source.frame, preserve_index=False)
        else:
            table = pa.table(_raw_cells(source), names=source.names)
        is_kept = np.append(~is_dropped, np.ones(table.num_rows - len(is_dropped), bool))  # a row of sums stays
        write_table(path, [table.filter(is_kept)], defuse=False)
    except (pa.ArrowException, ValueError) as error:
        raise SimauditError(
            f"{path} cannot hold this table's values unchanged ({error}). Try another format."
        ) from None
