"""What text files and sheets share: rows of text cells with a table somewhere among them."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells import patterns
from simaudit.cells.arrays import flags
from simaudit.cells.numbers import NumberStyle
from simaudit.errors import SimauditError, require
from simaudit.remarks import note
from simaudit.sources.layout.footers import Footers
from simaudit.sources.layout.header import Layout, Row, filled, find_layout
from simaudit.sources.limits import check_width
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Batch, Source, regrouped
from simaudit.table import Tally
from simaudit.wording import counted, quoted

HEAD_ROWS = 200
_LONGEST_FOOTER = 30
_SHOWS_MARK = {mark: re.compile(pattern) for mark, pattern in patterns.SHOWS_MARK.items()}


def stripped(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row]


class LaidOutSource(Source):
    layout: Layout
    is_typed = False
    lacks_line_end = False

    def __init__(self, name: str, options: ReadOptions) -> None:
        super().__init__(name)
        self.options = options
        self.short_rows: dict[int, int] = {}  # row number -> its length, for the latest such rows
        self.short = Tally()
        self.overlong: dict[int, list[str]] = {}

    @abstractmethod
    def text_tables(self) -> Iterator[pa.Table]:
        """The rows from the first data row on, as text."""

    def settle(self, head: Sequence[Row]) -> None:
        """Find the header in the first rows."""
        require(any(map(filled, head)), f"{self.name} is empty. Check the export that wrote it.")
        check_width(self.name, max(map(len, head)))
        if markers := set(self.options.na):
            head = [["NA" if cell in markers else cell for cell in row] for row in head]
        layout = self.layout = find_layout(self.name, head, self.options.header, self.options.skip_rows is not None)
        self.set_names(range(1, layout.width + 1) if layout.names is None else layout.names)
        self._note_skipped([row for row in head[: layout.top] if filled(row)], "title line", "above the table")
        self._note_skipped(
            [row for row in head[layout.top + 1 : layout.first_data] if filled(row)], "line", "below the header"
        )
        rows = [row for row in head[layout.first_data :] if filled(row)]
        self.footers, self.sample = Footers(layout, rows), rows[: max(3, 2_000 // layout.width)]
        self.reading["header"] = "none" if layout.names is None else "yes"

    def settle_mark(self, cells: Iterable[str], doubted: str = "") -> None:
        """Find the decimal mark in these cells. If none shows it, the `doubted` marks are not taken on trust."""
        digits = [patterns.digits_of(cell) for cell in cells if "," in cell or "." in cell]
        point, comma = (sum(1 for cell in digits if _SHOWS_MARK[mark].search(cell)) for mark in ".,")
        if self.options.decimal:
            self.style = NumberStyle(self.options.decimal, is_certain=True)
        else:
            self.style = NumberStyle("," if comma > point else ".", doubted=doubted if point == comma else "")
        self.reading["decimal mark"] = repr(self.style.mark)

    def _note_skipped(self, rows: Sequence[Row], noun: str, where: str) -> None:
        if rows:
            example = quoted(" ".join(cell for cell in rows[0] if cell))
            self.remarks += note(f"{self.name}: skipped {counted(len(rows), noun)} {where} ({example}).")

    def fitted(self, row: list[str], number: int) -> list[str]:
        """Data row `number` with exactly one cell for each column."""
        width = self.layout.width
        if len(row) < width:
            self.short_rows[number] = len(row)
            return row + [""] * (width - len(row))
        if any(cell.strip() for cell in row[width:]):
            if self.footers.include(stripped(row)):  # an error after all, unless it turns out to be at the end
                self.overlong[number] = row
                return [" ".join(row)] + [""] * (width - 1)
            raise self.too_many_values(row, number)
        return row[:width]

    def too_many_values(self, row: list[str], number: int) -> SimauditError:
        return SimauditError(
            f"{self.name}: {self.place(number)} has {counted(len(row), 'value')}, but the table has "
            f"{counted(self.layout.width, 'column')}. Quote the values that hold the separator, "
            "or check --sep and --skip-rows."
        )

    def place(self, number: int) -> str:
        return f"row {number}"

    def tables_of(self, rows: Iterable[list[str]]) -> Iterator[pa.Table]:
        fitted = (self.fitted(row, number) for number, row in enumerate(rows, 1))
        while part := list(islice(fitted, max(100, 200_000 // self.layout.width))):
            yield self.as_table(part)

    def as_table(self, rows: Sequence[Sequence[str]]) -> pa.Table:
        columns = zip_longest(*rows) if rows else [()] * self.layout.width
        return pa.table([pa.array(cells, pa.string()) for cells in columns], names=self.names)

    def batches(self, as_written: Collection[str] = ()) -> Iterator[Batch]:
        self.short_rows, self.short, self.overlong = {}, Tally(), {}
        done, held = 0, self.as_table([])
        for table in regrouped(self.text_tables(), self.layout.width):
            if held.num_rows:
                done += held.num_rows
                self._account_for(done)
                yield Batch.of(held)
            held = table
        held = self.without_footer(held, done)
        self.check_end(done + held.num_rows)
        self._account_for(done + held.num_rows)
        if self.short.count:
            self.remarks += note(
                f"{self.name}: {counted(self.short.count, 'row')} ended early ({self.short.where()}); "
                "the absent fields count as missing."
            )
        yield Batch.of(held)

    def _account_for(self, last_row: int) -> None:
        for number, row in self.overlong.items():
            if number <= last_row:
                raise self.too_many_values(row, number)
        settled = [number for number in list(self.short_rows) if number <= last_row]
        self.short.add(settled)
        for number in settled:
            del self.short_rows[number]

    def check_end(self, last_row: int) -> None:
        """A format that can be cut off midway says so here."""

    def read(self, as_written: Collection[str] = ()) -> Batch:
        parts = list(self.batches())
        columns = zip(*(part.columns for part in parts), strict=True)
        return Batch(
            sum(part.rows for part in parts),
            [
                pa.chunked_array([chunk for piece in pieces for chunk in piece.chunks], pa.string())
                for pieces in columns
            ],
        )

    def row_of(self, columns: Sequence[pa.Array], position: int) -> list[str]:
        cells = (column[position].as_py() for column in columns)
        return ["" if cell is None or cell != cell else str(cell).strip() for cell in cells]

    def is_data(self, row: Row) -> bool:
        return filled(row) > 0 and not self.footers.include(row)

    def without_footer(self, table: pa.Table, rows_before: int = 0) -> pa.Table:
        end, footer = table.num_rows, list[Row]()
        columns = table.columns
        while end and len(footer) < _LONGEST_FOOTER:
            row = self.row_of(columns, end - 1)[: self.short_rows.get(rows_before + end)]
            if not filled(row):
                end = _last_filled(table.slice(0, end))
            elif self.footers.include(row, self.lacks_line_end and end == table.num_rows) and rows_before + end > 1:
                footer.insert(0, row)
                end -= 1
            else:
                break
        self._note_skipped(footer, "footer line", "below the table")
        return table.slice(0, end)


def _last_filled(table: pa.Table) -> int:
    """The number of the last row that is not blank. Spreadsheets can leave a million blank ones."""
    end = 0
    for column in table.columns:
        present = pc.not_equal(pc.utf8_trim_whitespace(column.slice(end)), "")
        positions = np.flatnonzero(flags(present))
        end += int(positions[-1]) + 1 if len(positions) else 0
    return end
