"""The quick parsers. Each takes only text that it provably splits as the csv module does, and else gives None."""

import codecs
import warnings
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from simaudit.cells.arrays import text_bytes
from simaudit.runtime import in_order, thread_count
from simaudit.sources.csv.dialect import Dialect
from simaudit.sources.csv.text_file import TextFile

_SCAN_BYTES = 2**20  # stays in cache for the several looks at it
MOST_PANDAS_COLUMNS = 200  # each costs pandas a fixed time that Arrow does not need, and one of text the most


class Floats(NamedTuple):
    """The columns to parse as floats on the way, the markers of a missing one, and the decimal mark."""

    positions: Collection[int] = ()
    markers: Sequence[str] = ()
    mark: str = "."


NO_FLOATS = Floats()


def _count(block: bytes, sign: str) -> int:
    codes = np.frombuffer(block, np.uint8)
    return sum(
        int(np.count_nonzero(codes[at : at + _SCAN_BYTES] == ord(sign))) for at in range(0, len(codes), _SCAN_BYTES)
    )


def _count_lone_returns(block: bytes) -> int:
    """Line ends of one \\r, short of the last byte."""
    if b"\r" not in block:
        return 0
    codes = np.frombuffer(block, np.uint8)
    return int(np.count_nonzero((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))))


def _trips_parsers(block: bytes) -> bool:
    """A NUL ends a cell in pandas and loses rows in Arrow before 26. Both keep a byte order mark past the start."""
    return b"\0" in block or (codecs.BOM_UTF8[:1] in block and codecs.BOM_UTF8 in block)


def parse_block(
    block: bytes, dialect: Dialect, width: int, skipped: Collection[int] = (), floats: Floats = NO_FLOATS
) -> pa.Table | None:
    """UTF-8 lines as text cells, through Arrow, if each line is one full row. The `skipped` columns may be null."""
    if dialect.sep == " " or dialect.has_backslashes or (dialect.is_padded and b'"' in block) or _trips_parsers(block):
        return None
    names = [str(at) for at in range(width)]
    wanted = [name for at, name in enumerate(names) if at not in skipped or at == width - 1]
    types = {name: pa.float64() if int(name) in floats.positions else pa.string() for name in wanted}
    part_bytes = max(_SCAN_BYTES, len(block) // 4 + 1)  # a few parts for the cores, each of many rows
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(block),
            arrow_csv.ReadOptions(
                column_names=names, block_size=part_bytes, use_threads=thread_count() > 1 and len(block) > part_bytes
            ),
            # Allowing for cells of several lines costs half as much again. Arrow may lose one, which the count shows.
            arrow_csv.ParseOptions(delimiter=dialect.sep, ignore_empty_lines=width > 1),
            arrow_csv.ConvertOptions(
                column_types=types, include_columns=wanted, null_values=list(floats.markers), decimal_point=floats.mark
            ),
        )
    except pa.ArrowInvalid:
        return None
    lines = _count(block, "\n") + _count_lone_returns(block) + (not block.endswith(b"\n"))
    # Fewer rows mean a blank line or a cell of several lines. The last cell may also run on into the next block.
    if table.num_rows != lines or str(table[names[-1]][-1].as_py()).endswith(("\n", "\r")):
        return None
    if dialect.is_padded:
        table = pa.table(
            [pc.utf8_ltrim(cells, " ") if cells.type == pa.string() else cells for cells in table.columns], names=wanted
        )
    if len(wanted) < width:
        found, nulls = dict(zip(wanted, table.columns, strict=True)), pa.nulls(table.num_rows, pa.string())
        return pa.table([found.get(name, nulls) for name in names], names=names)
    return table


class _Signs(NamedTuple):
    separators: int
    lines: int | None  # counted only where there are quotes


def _count_signs(file: TextFile, start: int, sep: str) -> _Signs | None:
    """From this byte on; None if other signs there make the counts meaningless."""
    size, stretch = file.path.stat().st_size, 8 * _SCAN_BYTES

    def blocks(first: int) -> Iterator[bytes]:
        with file.path.open("rb", buffering=0) as raw:
            for at in range(first, min(first + stretch, size), _SCAN_BYTES):
                raw.seek(at)
                yield raw.read(_SCAN_BYTES + 2)  # a line end or a byte order mark may lie across the seam

    def count(block: bytes, sign: str) -> int:
        return _count(block, sign) - block[_SCAN_BYTES:].count(sign.encode())

    def of_stretch(first: int) -> tuple[float, float]:
        """Its separators, and its lines if it has quotes. NaN for what is not known."""
        separators, lines = 0, 0.0
        for block in blocks(first):
            if _trips_parsers(block) or _count_lone_returns(block) or (b'"' in block and not has_quotes):
                return np.nan, np.nan
            separators += count(block, sep)
            lines += count(block, "\n") if has_quotes else 0
        return separators, lines

    with file.path.open("rb") as raw:
        raw.seek(start)
        has_quotes = b'"' in raw.read(_SCAN_BYTES)  # counting lines would slow down the files that have none
        raw.seek(size - 1)
        is_last_line_open = raw.read(1) != b"\n"
    separators, lines = np.sum([(0, 0), *in_order(of_stretch, range(start, size, stretch))], axis=0)
    if np.isnan(separators) or (has_quotes and is_last_line_open):
        return None
    return _Signs(int(separators), int(lines) if has_quotes else None)


def _is_pandas_quick() -> bool:
    """Before 3.1, pandas reads on one core and can miss the nearest float, so Arrow does the job better."""
    import pandas as pd

    return "max_threads" in dir(pd.options.mode)


def parse_file(
    file: TextFile,
    dialect: Dialect,
    above: Sequence[bytes],
    width: int,
    wanted: Floats,
) -> pa.Table | None:
    """All that follows the lines `above`, through pandas, with the `wanted` columns as floats.

    pandas pads short rows in silence. Counting the separators outside the cells shows whether it did.
    """
    import pandas as pd  # `check` streams, and starts without it

    numbers, markers, decimal = wanted.positions, list(wanted.markers), wanted.mark
    if not _is_pandas_quick() or file.encoding != "utf-8" or width < 2 or dialect.sep == " " or dialect.has_backslashes:
        return None
    if width - len(numbers) > MOST_PANDAS_COLUMNS:
        return None
    if any(line.count(b'"') % 2 or line.endswith(b"\r") for line in above):  # pandas would skip other lines
        return None
    if (signs := _count_signs(file, sum(map(len, above)), dialect.sep)) is None:
        return None
    if signs.lines is not None and (dialect.is_padded or decimal == dialect.sep):  # a quoted float could hide one
        return None
    names = [str(at) for at in range(width)]
    floats = {names[at] for at in numbers}
    text = pd.ArrowDtype(pa.string())  # twice as quick as "str"
    are_all_floats = len(floats) == width  # then pandas is quicker to find the types than to be told
    # With skiprows, pandas takes twice as long on one core.
    is_plain_header = len(above) == 1 and above[0].count(dialect.sep.encode()) == width - 1
    try:
        with pd.option_context("mode.max_threads", thread_count()), warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            warnings.simplefilter("error", pd.errors.DtypeWarning)
            frame = pd.read_csv(
                file.path.absolute(),
                sep=dialect.sep,
                skipinitialspace=dialect.is_padded,
                decimal=decimal,
                header=0 if is_plain_header else None,
                names=names,
                index_col=False,
                skiprows=None if is_plain_header else len(above),
                compression=None,
                dtype=None if are_all_floats else {name: float if name in floats else text for name in names},
                na_values=markers if are_all_floats else dict.fromkeys(floats, markers),
                keep_default_na=False,
            )
    except (ValueError, pd.errors.ParserWarning, pd.errors.DtypeWarning):
        return None
    if not are_all_floats:
        columns = [cells.to_numpy() if name in floats else cells.array for name, cells in frame.items()]
    elif (frame.dtypes == np.float64).all():
        columns = list(frame.to_numpy().T)
    else:
        return None
    table = pa.table(list(map(pa.array, columns)), names)
    separators = signs.separators
    if signs.lines is not None:
        texts = (chunk for name in names if name not in floats for chunk in table[name].chunks)
        separators -= sum(int(np.count_nonzero(text_bytes(chunk)[0] == ord(dialect.sep))) for chunk in texts)
    # Fewer rows than lines mean a blank line or a cell of several lines, which take a closer look.
    return table if separators == len(frame) * (width - 1) and signs.lines in (None, len(frame)) else None
