"""Writes a table again without some of its rows, and with nothing else changed."""

import io
from pathlib import Path

import numpy as np
import pyarrow as pa

from simaudit.errors import SimauditError
from simaudit.tables.delimited import DelimitedSource
from simaudit.tables.source import Source
from simaudit.tables.typed import FrameSource, ParquetSource
from simaudit.writers.files import replacing
from simaudit.writers.tabular import write_table


def write_without(source: Source, is_dropped: np.ndarray, path: Path) -> None:
    suffix = path.suffix.lower()
    if isinstance(source, DelimitedSource) and suffix != ".parquet" and (suffix != ".tsv" or source.sep == "\t"):
        dropped = set((np.flatnonzero(is_dropped) + 1).tolist())
        with replacing(path) as file, io.TextIOWrapper(file, source.encoding, newline="") as text:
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
            source.as_text = set(source.names)
            table = pa.table(source.read().columns, names=source.names)
        write_table(path, [table.filter(~is_dropped)], defuse=False)
    except (pa.ArrowException, ValueError) as error:
        raise SimauditError(
            f"{path} cannot hold this table's values unchanged ({error}). Try another format."
        ) from None
