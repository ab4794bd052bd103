"""What text files and sheets share: rows of text cells with a table somewhere among them."""

import re
import sys
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells import patterns
from simaudit.cells.arrays import flags, may_hold
from simaudit.cells.numbers import NumberStyle
from simaudit.errors import SimauditError, require
from simaudit.remarks import note, warning
from simaudit.sources.layout.footers import LONGEST_FOOTER, find_footer, fits_columns
from simaudit.sources.layout.header import Layout, find_layout
from simaudit.sources.layout.rows import LONGEST_VALUE, Row, filled, shape, stripped
from simaudit.sources.layout.text_tables import LENGTH, LINE, as_table, last_filled, rows_at
from simaudit.sources.layout.totals import count_summary_rows, ends_in_label
from simaudit.sources.limits import check_width
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Batch, Source, rows_per_batch
from simaudit.wording import counted, listing, quoted

HEAD_ROWS = 200  # room for titles and a header, with many rows of data below them
_SAMPLE_CELLS = 2_000  # each is matched in Python, so a wide table gives fewer rows
_CELLS_AS_OBJECTS = 200_000  # held as Python strings at a time
_SHOWS_MARK = {mark: re.compile(pattern) for mark, pattern in patterns.SHOWS_MARK.items()}


class _Places:
    """Counts the rows or lines that share a fault, and remembers the first few."""

    def __init__(self, noun: str) -> None:
        self.noun, self.count, self.first = noun, 0, list[int]()

    def add(self, numbers: np.ndarray) -> None:
        self.count += len(numbers)
        self.first += numbers[: 5 - len(self.first)].tolist()

    def __str__(self) -> str:
        return f"{self.noun}{'s' * (self.count > 1)} {listing(self.first, total=self.count)}"


class LaidOutSource(Source):
    layout: Layout
    is_typed = False
    place: str  # what a position in the file is called
    cut_line: int | None = None  # a last line that has no line end, and is short or stops inside a quote

    def __init__(self, name: str, options: ReadOptions) -> None:
        super().__init__(name)
        self.options = options

    @abstractmethod
    def text_tables(self, skipped: Collection[int] = ()) -> Iterator[pa.Table]:
        """Every row below the header, with its line and its length. Cells of `skipped` columns may be null."""

    def settle_layout(self, first_rows: Sequence[Row]) -> None:
        head = [stripped(row) for row in first_rows]
        require(any(map(filled, head)), f"{self.name} is empty. Check the export that wrote it.")
        check_width(self.name, max(map(len, head)))
        if markers := set(self.options.na):
            head = [["NA" if cell in markers else cell for cell in row] for row in head]
        layout = self.layout = find_layout(self.name, head, self.options.header, self.options.skip_rows is not None)
        self.set_names(range(1, layout.width + 1) if layout.names is None else layout.names)
        self.reading["header"] = "none" if layout.names is None else "yes"
        self._header_rows = [stripped(row) for row in first_rows[layout.top : layout.first_data]]
        self._note_skipped(head[: layout.top], "title line", "above the table")
        if len(further := [row for row in head[layout.top : layout.first_data] if filled(row)][1:]):
            self.remarks += note(
                f"{self.name}: took {counted(len(further), 'line')} below the header as part of it "
                f"({_excerpt(further[0])}). To read as data, pass --header with --skip-rows."
            )
        rows = (row for row in first_rows[layout.first_data :] if any(stripped(row)))
        self.sample_as_written = list(islice(rows, max(3, _SAMPLE_CELLS // layout.width)))
        self.sample = [stripped(row) for row in self.sample_as_written]

    def settle_mark(self, cells: Iterable[str], doubted: str = "") -> None:
        """Find the decimal mark in these cells. If none shows it, the `doubted` marks are not taken on trust."""
        digits = [
            patterns.digits_of(cell) for cell in cells if len(cell) <= LONGEST_VALUE and ("," in cell or "." in cell)
        ]
        point, comma = (sum(1 for cell in digits if _SHOWS_MARK[mark].search(cell)) for mark in ".,")
        if self.options.decimal:
            self.style = NumberStyle(self.options.decimal, is_certain=True)
        else:
            self.style = NumberStyle("," if comma > point else ".", doubted=doubted if point == comma else "")
        self.reading["decimal mark"] = repr(self.style.mark)

    def tables_of(self, rows: Iterator[tuple[int, list[str]]]) -> Iterator[pa.Table]:
        while part := list(islice(rows, max(100, _CELLS_AS_OBJECTS // self.layout.width))):
            yield as_table(part, self.layout.width)

    def read(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Batch:
        return Batch.of(self.whole_text(skipped))

    def batches(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Iterator[Batch]:
        for table in self._data_tables(rows_per_batch(self.layout.width - len(skipped)), skipped):
            yield Batch.of(table.drop_columns([LINE, LENGTH]))

    def whole_text(self, skipped: Collection[str] = ()) -> pa.Table:
        table = pa.concat_tables(self._data_tables(sys.maxsize, skipped))
        return table.drop_columns([LINE, LENGTH]).rename_columns(self.names)

    def data_lines(self) -> np.ndarray:
        """Where each row of data starts in the file."""
        return np.concatenate([table[LINE] for table in self._data_tables(rows_per_batch(self.layout.width))])

    def holds_only_data(self, table: pa.Table) -> bool:
        """Whether full rows, some of their cells parsed, can stand for the table with no closer look."""
        if not table.num_rows or self.options.skip_footer or self.may_repeat_header(table).any():
            return False
        (last,) = rows_at(table, [table.num_rows - 1], self.layout.width)
        if (
            not filled(last)
            or not fits_columns(last, self.layout.width, self.layout)
            or ends_in_label(table, self.layout)
        ):
            return False
        return not count_summary_rows(table, 0, list, self.layout, self.style.mark)

    def _data_tables(self, batch_rows: int, skipped: Collection[str] = ()) -> Iterator[pa.Table]:
        """The rows of data. Enough of the latest are held back to find the table's end among them."""
        width, done = self.layout.width, 0
        headers, short = _Places(self.place), _Places("row")
        held = [as_table([], width)]
        unread = {at for at, name in enumerate(self.names) if name in skipped} - self._header_words().keys()

        def all_but_the_latest() -> Iterator[pa.Table]:
            nonlocal held, done
            table = pa.concat_tables(held)
            cut = min(last_filled(table, width, 2 * LONGEST_FOOTER + (self.options.skip_footer or 0)), default=0)
            held = [table.slice(cut)]
            if len(rows := self._checked_rows(table.slice(0, cut), done, short)):
                done += len(rows)
                yield rows

        for part in self.text_tables(unread):
            if sum(map(len, held)) >= batch_rows and len(part) > 1:
                yield from all_but_the_latest()
            held.append(self._without_headers(part, headers))
        if unread:
            yield from all_but_the_latest()
            held = [self._with_every_cell(held[0])]
        rows = self._checked_rows(self._without_footer(pa.concat_tables(held), done), done, short)
        if headers.count:
            self.remarks += warning(
                f"{self.name}: the header comes again in {headers}, which was left out. "
                "Check whether several files were joined."
            )
        if short.count:
            self.remarks += note(
                f"{self.name}: {counted(short.count, 'row')} ended early ({short}); the absent fields count as missing."
            )
        yield rows

    def _with_every_cell(self, last_rows: pa.Table) -> pa.Table:
        """Footers and totals are told by whole rows, so that the choice of columns never changes the rows."""
        if not any(column.null_count for column in last_rows.columns):
            return last_rows
        return pa.concat_tables(self._read_again(pc.field(LINE) >= last_rows[LINE][0]))

    def _read_again(self, lines: pc.Expression) -> Iterator[pa.Table]:
        for part in self.text_tables():
            yield self._without_headers(part.filter(lines), _Places(self.place))

    def _checked_rows(self, table: pa.Table, rows_before: int, short: _Places) -> pa.Table:
        table, width = _without_blank_lines(table), self.layout.width
        lengths, lines = np.asarray(table[LENGTH]), np.asarray(table[LINE])
        if len(long := np.flatnonzero(lengths > width)):
            raise SimauditError(
                f"{self.name}: {self.place} {lines[long[0]]} has {counted(int(lengths[long[0]]), 'value')}, but the "
                f"table has {counted(width, 'column')}. Quote the values that hold the separator, "
                "or check --sep, --skip-rows and --skip-footer."
            )
        if len(lines) and lines[-1] == self.cut_line:
            self.remarks += warning(
                f"{self.name}: the last line (line {self.cut_line}) is cut off. Check that the file arrived whole."
            )
        ended_early = np.flatnonzero(lengths < width)
        short.add(rows_before + 1 + ended_early[lines[ended_early] != self.cut_line])
        return table

    def _header_words(self) -> dict[int, list[str]]:
        """Each header row's first word, by position. Numbers, or the word of a lone text column, could be data."""
        words: dict[int, list[str]] = {}
        for row in self._header_rows if self.layout.width > 1 or self.layout.typed else []:
            at = next((at for at, cell in enumerate(row[: self.layout.width]) if shape(cell) == "word"), None)
            if at is not None:
                words.setdefault(at, []).append(row[at])
        return words

    def may_repeat_header(self, table: pa.Table) -> np.ndarray:
        found = np.zeros(table.num_rows, bool)
        for at, words in self._header_words().items():
            for word in words if pa.types.is_string(table.column(at).type) else []:
                if may_hold(table.column(at), word):
                    found |= flags(pc.equal(pc.utf8_trim_whitespace(table.column(at)), pa.scalar(word)))
        return found

    def _without_headers(self, table: pa.Table, dropped: _Places) -> pa.Table:
        width, suspects = self.layout.width, np.flatnonzero(self.may_repeat_header(table)).tolist()
        if not suspects:
            return table
        headers = [[*row, *[""] * width][:width] for row in self._header_rows]
        is_header = np.zeros(table.num_rows, bool)
        is_header[suspects] = [row in headers for row in rows_at(table, suspects, width)]
        dropped.add(np.asarray(table[LINE])[is_header])
        return table.filter(~is_header)

    def _without_footer(self, table: pa.Table, rows_before: int) -> pa.Table:
        width, told = self.layout.width, self.options.skip_footer
        if told == 0:
            return table
        footer = last_filled(table, width, told) if told else find_footer(table, self.layout, self.cut_line)
        self._note_skipped(rows_at(table, footer, width), "footer line", "below the table")
        if footer or width > 1:
            table = _above(table, min(footer, default=table.num_rows), width)
        if told:
            return table
        table = _without_blank_lines(table)
        first_line = table[LINE][0].as_py() if len(table) else 0

        earlier = partial(self._read_again, pc.field(LINE) < first_line)
        if count := count_summary_rows(table, rows_before, earlier, self.layout, self.style.mark):
            self.remarks += note(
                f"{self.name}: skipped the last {'row, which holds' if count == 1 else f'{count} rows, which hold'} "
                "the sums or means of the rows above. --skip-footer 0 keeps every row."
            )
            return _above(table, table.num_rows - count, width)
        if ends_in_label(table, self.layout):
            self.remarks += note(
                f"{self.name}: kept the last row, as its numbers are not the sums or means of the rows above. "
                "If it is no data, pass --skip-footer 1."
            )
        return table

    def _note_skipped(self, rows: Sequence[Row], noun: str, where: str) -> None:
        if rows := [row for row in rows if filled(row)]:
            self.remarks += note(f"{self.name}: skipped {counted(len(rows), noun)} {where} ({_excerpt(rows[0])}).")


def _excerpt(row: Row) -> str:
    return quoted(" ".join(filter(None, row)))


def _without_blank_lines(table: pa.Table) -> pa.Table:
    is_row = np.asarray(table[LENGTH]) > 0
    return table if is_row.all() else table.filter(is_row)


def _above(table: pa.Table, end: int, width: int) -> pa.Table:
    """The rows before `end`, without the empty ones that close them."""
    return table.slice(0, max(last_filled(table.slice(0, end), width, 1), default=-1) + 1)
