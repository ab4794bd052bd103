"""Reads a delimited file on all cores, on the bet that all of it is like its head.

Each reader parses the number columns on the way, and gives None if it loses the bet.
"""

import warnings
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from simaudit.runtime import in_order, thread_count
from simaudit.sources.csv.records import TextFile

_BLOCK_BYTES = 2**20
_TEXT = pd.ArrowDtype(pa.string())  # twice as quick as "str"


def _separators(file: TextFile) -> int | None:
    """How many the rows of data hold; None if there are quotes or NULs, which make that count meaningless."""
    above = [line.encode() for line in file.title_lines()]
    if any(line.count(b'"') % 2 for line in above):
        return None
    raw, size = pa.OSFile(bytes(file.path)), file.path.stat().st_size

    def of_stretch(start: int) -> float:
        total = 0
        for at in range(start, min(start + 8 * _BLOCK_BYTES, size), _BLOCK_BYTES):
            block = raw.read_at(min(_BLOCK_BYTES, size - at), at)
            if b'"' in block or b"\0" in block:
                return np.nan
            total += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(file.sep)))
        return total

    total = sum(in_order(of_stretch, range(sum(map(len, above)), size, 8 * _BLOCK_BYTES)))
    return None if np.isnan(total) else int(total)


def read_unquoted(
    file: TextFile, names: Sequence[str], numbers: Collection[str], markers: list[str], decimal: str
) -> pa.Table | None:
    """pandas is the quicker, but pads short rows in silence. Counting the separators shows whether it did."""
    if file.encoding != "utf-8" or len(names) < 2 or (separators := _separators(file)) is None:
        return None
    are_all_numbers = len(numbers) == len(names)  # pandas is slow to look up many columns' own settings
    try:
        with pd.option_context("mode.max_threads", thread_count()), warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            frame = pd.read_csv(
                file.path.absolute(),
                sep=file.sep,
                decimal=decimal,
                header=None,
                names=names,
                index_col=False,
                skiprows=file.lines_above,
                compression=None,
                dtype=float if are_all_numbers else {name: float if name in numbers else _TEXT for name in names},
                na_values=markers if are_all_numbers else dict.fromkeys(numbers, markers),
                keep_default_na=False,
            )
    except (ValueError, pd.errors.ParserWarning):
        return None
    if separators != len(frame) * (len(names) - 1):
        return None
    return pa.table(
        [cells.to_numpy() if name in numbers else pa.array(cells) for name, cells in frame.items()], names=names
    )


def read_quoted(file: TextFile, options: dict[str, object]) -> pa.Table | None:
    try:
        return arrow_csv.read_csv(pa.OSFile(bytes(file.path)), **options)
    except (pa.ArrowInvalid, UnicodeError):
        return None
