"""CSV and its relatives. pandas loads a plain file and Arrow splits plain blocks; the csv module takes the rest."""

import copy
import re
from collections.abc import Collection, Iterator
from itertools import chain, compress, islice, takewhile
from pathlib import Path

import numpy as np
import pyarrow as pa

from simaudit.cells import patterns
from simaudit.cells.arrays import float_columns
from simaudit.cells.numbers import EXACT_INTEGERS
from simaudit.errors import require
from simaudit.remarks import Remarks, note
from simaudit.runtime import column_groups, each
from simaudit.sources.csv.bulk_parsers import MOST_PANDAS_COLUMNS, Floats, parse_block, parse_file
from simaudit.sources.csv.dialect import find_dialect
from simaudit.sources.csv.records import Record, RecordReader, quote_error, text_lines
from simaudit.sources.csv.text_file import TextFile
from simaudit.sources.layout.rows import LONGEST_VALUE, count_shapes, stripped
from simaudit.sources.layout.source import HEAD_ROWS, LaidOutSource
from simaudit.sources.layout.text_tables import with_places
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Batch
from simaudit.sources.stored import StoredFile
from simaudit.sources.unpacking import first_bytes

BLOCK_BYTES = 2**22  # split among the cores at a time
_HEAD_BYTES = 2**20  # read at a time until the layout is known, and seldom needed twice
_TAIL_BYTES = 2**20  # every column of these is read, to find a footer without a second pass
_SKIPPED_SHARE = 0.5  # from here on, splitting out some columns beats loading them all
_TWIN_BYTES = 2**12  # of a file's start, which show whether it is written like another
_FEWEST_HEAD_LINES = 12  # however long they are
_LARGE_BYTES = 2**22  # below this, parsing numbers on the way saves no time worth their spelling
_LARGE_WIDE_BYTES = 2**26  # from here on, a wide file has the rows to repay what pandas spends on each column
_WIDE_HEAD, _WIDE_HEAD_ROWS = 500_000, 30  # long rows tell as much in fewer
_MOST_TITLES = 10  # more comment lines than this would crowd the table out of the head
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*')
_PADDED_NUMBER = re.compile(r"\+|-?0\d")
# Three digits after the sign could be thousands, and a second point makes a date.
_SHOWN_MARKS = re.compile(rb"\d,(?:\d\d?|\d{4,})(?![\d.,])"), re.compile(rb"(?<![\d.])\d+\.(?:\d\d?|\d{4,})(?![\d.,])")
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1f]")


class DelimitedSource(LaidOutSource):
    place = "line"

    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        super().__init__(name, options)
        self.file = TextFile(path, name, options.encoding, self._note_encoding)
        lines = self._first_lines(options.skip_rows or 0)
        skipped, told_sep = self._preamble(lines)
        lines, skipped = lines[skipped:], skipped + (options.skip_rows or 0)
        self.dialect = find_dialect(name, lines, options.sep or told_sep)
        self.reading = {"format": "CSV", "encoding": self.file.encoding, "separator": repr(self.dialect.sep)}

        wanted = HEAD_ROWS if sum(map(len, lines[:HEAD_ROWS])) < _WIDE_HEAD else _WIDE_HEAD_ROWS
        head = list(islice(RecordReader(self.file, self.dialect, _HEAD_BYTES, skipped), wanted))
        self.settle_layout([record.cells for record in head])
        self._lines_above = skipped + sum(len(record.lines) for record in head[: self.layout.first_data])
        self.reading["data from line"] = str(self._lines_above + 1)
        # Semicolons and tabs are also written where the decimal mark is a comma.
        doubted = {";": ".,", ",": "", " ": ""}.get(self.dialect.sep, ",")
        self.settle_mark((row[at] for row in self.sample for at in self.layout.typed if at < len(row)), doubted)

        self._line_bytes = max(1, sum(map(len, lines))) / max(1, len(lines))
        self._estimate_size()
        self.table_bytes = self._size  # with the other files of its table, if there are any
        self._fractions: set[int] | None = None
        self._start: tuple[bytes, tuple[bool, ...]] | None = None

    def _estimate_size(self) -> None:
        self._size = self.file.path.stat().st_size
        self.estimated_rows = int(self._size / self._line_bytes)
        self.estimated_bytes = self._size + 16 * self.estimated_rows * self.layout.width

    def _habits(self, start: bytes) -> tuple[bool, ...]:
        """Whether a file's start escapes quotes, and which decimal marks it shows."""
        marks = [bool(shown.search(start)) for shown in _SHOWN_MARKS] if self.dialect.sep != "," else []
        return b'\\"' in start, *marks

    def twin(self, file: StoredFile) -> "DelimitedSource | None":
        """Another file that starts with the very same header. Settling its layout afresh would outlast reading it."""
        if self._start is None:
            self._start = b"".join(self.lines_above()), self._habits(first_bytes(self.file.path, _TWIN_BYTES))
            self._fraction_columns(())
        (above, habits), start = self._start, first_bytes(file.local_path(), len(self._start[0]) + _TWIN_BYTES)
        is_model = self.layout.names is not None and len(self.sample) > 1 and self.layout.top == 0
        if not (
            is_model
            and above.endswith(b"\n")
            and start.startswith(above)
            and self._habits(start[:_TWIN_BYTES]) == habits
        ):
            return None
        twin = copy.copy(self)
        twin.name, twin.remarks, twin.reading, twin.cut_line = file.name, Remarks(), dict(self.reading), None
        twin.temporary_files = [file]
        twin.file = TextFile(file.local_path(), file.name, self.options.encoding, twin._note_encoding)
        twin._estimate_size()
        return twin

    def _note_encoding(self, encoding: str, remarks: Remarks) -> None:
        self.reading["encoding"] = encoding
        self.remarks += remarks

    def _first_lines(self, skip_lines: int) -> list[str]:
        lines, has_escapes = list[bytes](), False
        for block in self.file.blocks(_HEAD_BYTES, skip_lines):
            lines += block.splitlines(keepends=True)
            has_escapes |= b"\\" in block and b'\\"' in block  # one byte is far quicker to look for
            if len(lines) >= _FEWEST_HEAD_LINES:
                break
        _require_a_table(self.name, b"".join(lines[:HEAD_ROWS])[:4096].decode("utf-8-sig", "replace"))
        # Quotes can first turn up anywhere, so their lines are kept beyond the first rows too.
        kept = lines if has_escapes else lines[: 5 * HEAD_ROWS]
        return [self.file.decoded(line).removeprefix("\ufeff") for line in kept]

    def _preamble(self, lines: list[str]) -> tuple[int, str | None]:
        """How many lines to pass over before looking for the table, and the separator if one of them names it."""
        told = _SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
        skipped = int(told is not None)
        comments = sum(1 for _ in takewhile(lambda line: line.startswith("#"), lines[skipped:]))
        if _MOST_TITLES < comments < len(lines) - skipped and self.options.skip_rows is None:
            self.remarks += note(f"{self.name}: skipped the comment lines above the table.")
            skipped += comments - 1  # the last may name the columns
        return skipped, told[1] if told and told[1].isascii() and told[1] != '"' else None

    def lines_above(self) -> list[bytes]:
        """All that comes before the first row of data."""
        lines = chain.from_iterable(block.splitlines(keepends=True) for block in self.file.blocks(2**16))
        return list(islice(lines, self._lines_above))

    def records(self) -> RecordReader:
        """All that follows `lines_above`, footers and blank lines too."""
        # Each block costs a step for every column, so it must hold many rows of a wide table.
        block_bytes = BLOCK_BYTES * min(6, 1 + self.layout.width // 400)
        return RecordReader(self.file, self.dialect, block_bytes, self._lines_above)

    def text_tables(self, skipped: Collection[int] = ()) -> Iterator[pa.Table]:
        reader, bytes_left = self.records(), self._size
        for block in reader.blocks:
            table, bytes_left = None, bytes_left - len(block)
            if block.endswith((b"\n", b"\r")):  # else it may be cut off, which takes a closer look
                table = self._parsed(self.file.as_utf8(block), skipped if bytes_left > _TAIL_BYTES else ())
            if table is None:
                yield from self.tables_of(map(self._checked, reader.records_of(block)))
            else:
                yield with_places(table, reader.next_line)
                reader.next_line += table.num_rows

    def _parsed(self, block: bytes, skipped: Collection[int]) -> pa.Table | None:
        table = parse_block(block, self.dialect, self.layout.width, skipped)
        if skipped and table is not None and self.may_repeat_header(table).any():
            return parse_block(block, self.dialect, self.layout.width)  # it takes the whole row to tell
        return table

    def _checked(self, record: Record) -> tuple[int, list[str]]:
        if len(record.lines) > 1 and all(map(self._looks_like_a_row, text_lines(self.file, record))):
            raise quote_error(self.file, record, "joins several whole rows into one cell")
        if not record.lines[-1].endswith((b"\n", b"\r")):
            (text,) = text_lines(self.file, record)[-1:]
            (cells,) = self.dialect.split([text + "\n"])
            stops_in_quote = len(record.lines) == 1 and bool(cells) and cells[-1].endswith("\n")
            if stops_in_quote or len(record.cells) < self.layout.width:
                self.cut_line = record.line
        return record.line, record.cells

    def _looks_like_a_row(self, line: str) -> bool:
        cells, typed = stripped(line.split(self.dialect.sep)), self.layout.typed
        return bool(typed) and len(cells) == self.layout.width and count_shapes(cells, typed) == (0, len(typed))

    def read(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Batch:
        if len(skipped) > _SKIPPED_SHARE * len(self.names):
            return super().read(as_written, skipped)
        is_large = self.table_bytes > _LARGE_BYTES
        table = self._load(self._fraction_columns(as_written) if is_large else set()) if self.sample else None
        return (
            Batch.of(table) if table is not None and self.holds_only_data(table) else super().read(as_written, skipped)
        )

    def _fraction_columns(self, as_written: Collection[str]) -> set[int]:
        """The columns whose first cells are plain numbers, some with a fraction."""
        if "." in self.style.doubted:
            return set()
        plain, missing = re.compile(patterns.PLAIN_NUMBER[self.style.mark]), set(patterns.MISSING_IN_NUMBERS)

        def holds_fractions(at: int) -> bool:
            cells = [row[at] for row in self.sample_as_written if at < len(row) and row[at] not in missing]
            return any(self.style.mark in cell for cell in cells) and all(
                len(cell) <= LONGEST_VALUE and plain.match(cell) and not _PADDED_NUMBER.match(cell) for cell in cells
            )

        if self._fractions is None:
            self._fractions = {at for at in self.layout.typed if at < self.layout.width and holds_fractions(at)}
        return {at for at in self._fractions if self.names[at] not in as_written}

    def _parse_all(self, floats: Floats) -> pa.Table | None:
        width = self.layout.width
        # pandas parses faster, but its import and its cost for each column outweigh that in a small or wide file.
        # Many files are read side by side, where its global options would clash.
        most_for_arrow = _LARGE_WIDE_BYTES if width > MOST_PANDAS_COLUMNS else _LARGE_BYTES
        if most_for_arrow < self._size == self.table_bytes:
            return parse_file(self.file, self.dialect, self.lines_above(), width, floats)
        body = b"".join(self.file.blocks(self._size + 1, self._lines_above))
        if not body.endswith(b"\n") and b'"' in body:  # it may be cut off inside a quote
            return None
        table = parse_block(self.file.as_utf8(body), self.dialect, width, (), floats)
        return None if table is None else table.combine_chunks()

    def _load(self, numbers: set[int]) -> pa.Table | None:
        markers = [*patterns.MISSING_IN_NUMBERS, *self.options.na]
        table = self._parse_all(Floats(numbers, markers, self.style.mark))
        if table is None or not table.num_rows:
            return None
        exact = _exact_floats(table, sorted(numbers))
        return table if exact == numbers else self._load(exact)


def _exact_floats(table: pa.Table, positions: list[int]) -> set[int]:
    """A float that is infinite or huge was a code such as 50E0691, or has lost digits."""

    def exact_among(group: list[int]) -> Iterator[int]:
        values = float_columns(table, group)
        if np.einsum("ij,ij", values, values) < float(EXACT_INTEGERS) ** 2:  # one quick pass, if none is missing
            return iter(group)
        sizes = np.maximum(np.fmax.reduce(values, axis=1, initial=0), -np.fmin.reduce(values, axis=1, initial=0))
        return compress(group, sizes < EXACT_INTEGERS)

    groups = [positions[span] for span in column_groups(len(positions), table.num_rows)]
    return set(chain.from_iterable(each(exact_among, groups, table.num_rows * len(positions))))


def _require_a_table(name: str, start: str) -> None:
    controls = _CONTROL.findall(start)
    # Text has a stray control character or uses one as its separator. UTF-16 has NULs, and binary data all sorts.
    require(
        controls.count("\0") <= len(start) / 5 and len(set(controls)) < 8,
        f"{name} is not a table in a known format or encoding. If it is text, pass --encoding.",
    )
    start = start.lstrip().lower()
    require(
        not re.match(r"<(?:!doctype|html|head|body|\?xml|!--|error|title|h1)", start),
        f"{name} is an HTML or XML page, not a table. Check the download that wrote it.",
    )
