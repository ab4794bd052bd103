"""CSV and its relatives. pandas or Arrow splits the rows; the csv module takes the few that they cannot."""

import io
import re
from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from simaudit.cells import patterns
from simaudit.cells.numbers import EXACT_INTEGERS
from simaudit.remarks import note, warning
from simaudit.runtime import thread_count
from simaudit.sources.csv.dialect import find_separator, read_head
from simaudit.sources.csv.quick_parsers import read_quoted, read_unquoted
from simaudit.sources.csv.records import TextFile
from simaudit.sources.layout.header import votes
from simaudit.sources.layout.source import HEAD_ROWS, LaidOutSource, stripped
from simaudit.sources.limits import LARGEST_CELL
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Batch

_LARGE_BYTES = 2**22
_WIDE_HEAD, _WIDE_HEAD_ROWS = 500_000, 30  # long rows tell as much in fewer
_ZERO_PADDED = re.compile(r"0\d")
_MOST_TITLES = 10
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*')


class DelimitedSource(LaidOutSource):
    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        super().__init__(name, options)
        file = self.file = TextFile(path, name, options.encoding or "utf-8")
        with file.explained():
            text, file.encoding, is_whole = read_head(path, name, options.encoding)
            lines = list(islice(io.StringIO(text, newline=""), (options.skip_rows or 0) + 5 * HEAD_ROWS))
            skipped, told = self._preamble(lines)
            lines = lines[skipped:]
            sep = file.sep = options.sep or told or find_separator(name, "".join(lines[:HEAD_ROWS]))
            reader = file.reader(lines)
            wanted = HEAD_ROWS if len("".join(lines[:HEAD_ROWS])) < _WIDE_HEAD else _WIDE_HEAD_ROWS
            records = [(stripped(row), reader.line_num) for row in islice(reader, wanted)]
        if not is_whole and 2 < len(records) < wanted:
            records.pop()  # the head may end inside it
        self.reading = {"format": "CSV", "encoding": file.encoding, "separator": repr(sep)}
        self.settle([row for row, _ in records])
        # Semicolons and tabs are also written where the decimal mark is a comma.
        doubted = {";": ".,", ",": "", " ": ""}.get(sep, ",")
        self.settle_mark((row[at] for row in self.sample for at in self.layout.typed if at < len(row)), doubted)
        self.lacks_line_end, self._ends_in_quote = file.ending()
        file.lines_above = skipped + (records[self.layout.first_data - 1][1] if self.layout.first_data else 0)
        body = "".join(lines[file.lines_above - skipped :])
        self._has_quotes = '"' in body
        # Arrow knows neither runs of spaces as a separator nor a space before a quote.
        self._needs_csv_module = sep == " " or f'{sep} "' in body
        self._is_padded = bool(body) and body.count(sep + " ") >= 0.9 * body.count(sep) > 0
        self._quotes_checked = False
        self._markers = [*patterns.MISSING_IN_NUMBERS, *options.na]
        self.reading["data from line"] = str(file.lines_above + 1)
        size = path.stat().st_size
        self.estimated_rows = int(size * len(lines) / max(1, sum(map(len, lines))))
        self.estimated_bytes = size + 16 * self.estimated_rows * self.layout.width

    def _preamble(self, lines: list[str]) -> tuple[int, str | None]:
        """How many lines to pass over before looking for the table, and the separator if one of them names it."""
        skipped = self.options.skip_rows or 0
        told = _SEPARATOR_LINE.fullmatch(lines[skipped]) if len(lines) > skipped else None
        skipped += told is not None
        comments = sum(1 for _ in takewhile(lambda line: line.startswith("#"), lines[skipped:]))
        if _MOST_TITLES < comments < len(lines) - skipped and self.options.skip_rows is None:
            self.remarks += note(f"{self.name}: skipped the comment lines above the table.")
            skipped += comments - 1  # the last may name the columns
        return skipped, told[1] if told else None

    def _is_record(self, row: list[str]) -> bool:
        """In a table of one column, a blank line is a missing value."""
        return self.layout.width == 1 or len(row) > 1 or bool(row and row[0].strip())

    def records(self) -> Iterator[tuple[int, list[str], list[str]]]:
        return self.file.records(self._is_record)

    def place(self, number: int) -> str:
        line = 1
        for found, _, lines in self.records():
            if found == number:
                break
            line += len(lines)
        return f"line {line}"

    def _arrow_options(self, types: dict[str, Any], handler: Any = None) -> dict[str, Any]:
        # Small blocks stay in cache, but a block must hold the largest cell, and many rows of a wide table.
        smallest, largest = (2**20, 2**26) if handler is None else (LARGEST_CELL, 2**24)
        block = int(np.clip(self.layout.width * 4_096, smallest, largest))
        return {
            "read_options": arrow_csv.ReadOptions(
                column_names=self.names,
                skip_rows=self.file.lines_above,
                encoding=self.file.encoding,
                block_size=block,
                # Only on one thread does Arrow know the number of a row that it cannot split.
                use_threads=handler is None and thread_count() > 1,
            ),
            "parse_options": arrow_csv.ParseOptions(
                delimiter=self.file.sep,
                newlines_in_values=self._has_quotes or handler is not None,
                ignore_empty_lines=self.layout.width > 1,
                invalid_row_handler=handler,
            ),
            "convert_options": arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(self.names, pa.string()) | types,
                null_values=self._markers,
                decimal_point=self.style.mark,
            ),
        }

    def read(self, as_written: Collection[str] = ()) -> Batch:
        return (self.sample and not self._needs_csv_module and self._read_regular(as_written)) or super().read()

    def _plain_numbers(self, as_written: Collection[str]) -> dict[str, bool]:
        """The columns that hold only plain numbers in the head, and whether those are whole."""
        plain, found = re.compile(patterns.PLAIN_NUMBER[self.style.mark]), {}
        for at, name in enumerate(self.names):
            cells = [row[at] for row in self.sample if at < len(row) and row[at] not in patterns.MISSING_IN_NUMBERS]
            # Ids and codes keep their spelling.
            is_code = name in as_written or patterns.is_id_name(name) or any(map(_ZERO_PADDED.match, cells))
            if (
                at in self.layout.typed
                and "." not in self.style.doubted
                and not is_code
                and all(map(plain.match, cells))
            ):
                found[name] = all(cell.lstrip("-").isdigit() for cell in cells)
        return found

    def _read_regular(self, as_written: Collection[str]) -> Batch | None:
        numbers = self._plain_numbers(as_written)
        with self.file.explained():
            table = None
            if not self._has_quotes and self.file.path.stat().st_size > _LARGE_BYTES:
                table = read_unquoted(self.file, self.names, numbers, self._markers, self.style.mark)
            if table is None:
                table = read_quoted(self.file, self._arrow_options(dict.fromkeys(numbers, pa.float64())))
            # Parsing has lost what would tell a footer or a blank row from data, or long integers apart.
            if table is None or not self.is_data(self.row_of(table.columns, table.num_rows - 1)):
                return None
            extremes = (pc.min_max(table[name]).as_py().values() for name, is_whole in numbers.items() if is_whole)
            if any(abs(end or 0) >= EXACT_INTEGERS for ends in extremes for end in ends):
                return None
            table = self._checked(table)
            self.check_end(table.num_rows)
        return Batch.of(table)

    def _checked(self, table: pa.Table) -> pa.Table:
        texts = [at for at, held in enumerate(table.schema.types) if held != pa.float64()]
        if not self._quotes_checked and any(_holds_line_end(table.column(at)) for at in texts):
            self._check_quotes()
        if not self._is_padded:
            return table
        columns = table.columns
        for at in texts:
            columns[at] = pc.utf8_ltrim(columns[at], " ")
        return pa.table(columns, names=self.names)

    def _check_quotes(self) -> None:
        if not self._quotes_checked:
            self._quotes_checked = True
            self.file.check_quotes(self._looks_like_a_row)

    def _looks_like_a_row(self, line: str) -> bool:
        cells = stripped(line.split(self.file.sep))
        typed = self.layout.typed
        return bool(typed) and len(cells) == self.layout.width and votes(cells, typed) == (0, len(typed))

    def text_tables(self) -> Iterator[pa.Table]:
        with self.file.explained():
            if self._needs_csv_module or not self.sample:
                tables = self.tables_of(row for number, row, _ in self.records() if number)
            else:
                tables = self._arrow_tables()
            yield from map(self._checked, tables)

    def _arrow_tables(self) -> Iterator[pa.Table]:
        odd: deque[tuple[int, str]] = deque()

        def keep_for_later(row: Any) -> str:
            odd.append((row.number - self.file.lines_above, row.text))
            return "skip"

        seen = kept = 0

        def with_odd_rows(table: pa.Table, is_last: bool) -> pa.Table:
            nonlocal seen, kept
            positions: list[int] = []
            rows, blanks = list[list[str]](), 0
            while odd and (is_last or odd[0][0] <= seen + table.num_rows + len(rows) + blanks):
                number, text = odd.popleft()
                if "\n" in text:
                    self._check_quotes()
                row: list[str] = next(self.file.reader(io.StringIO(text, newline="")), [])
                if self._is_record(row):
                    positions.append(number - seen - blanks - 1 - len(rows))
                    rows.append(self.fitted(row, kept + number - seen - blanks))
                else:
                    blanks += 1
            if rows:
                regular = table.num_rows
                order = np.insert(np.arange(regular), positions, np.arange(regular, regular + len(rows)))
                table = pa.concat_tables([table, self.as_table(rows)]).take(order)
            seen += table.num_rows + blanks
            kept += table.num_rows
            return table

        with arrow_csv.open_csv(pa.OSFile(bytes(self.file.path)), **self._arrow_options({}, keep_for_later)) as reader:
            for batch in reader:
                yield with_odd_rows(pa.Table.from_batches([batch]), is_last=False)
        yield with_odd_rows(self.as_table([]), is_last=True)

    def check_end(self, last_row: int) -> None:
        if self.lacks_line_end and (self.short_rows.pop(last_row, 0) or self._ends_in_quote):
            self.remarks += warning(
                f"{self.name}: the last line ({self.place(last_row)}) is cut off. Check that the file arrived whole."
            )


def _holds_line_end(column: pa.ChunkedArray) -> bool:
    buffers = (chunk.buffers()[2] for chunk in column.chunks)
    return any(b"\n" in text or b"\r" in text for text in (buffer.to_pybytes() for buffer in buffers if buffer))
