"""CSV and its relatives. Arrow splits the rows; the csv module takes the few that Arrow cannot."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice, takewhile, tee
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from simaudit.errors import SimauditError
from simaudit.runtime import thread_count
from simaudit.tables import spelling
from simaudit.tables.dialect import find_separator, read_head
from simaudit.tables.grid import HEAD_ROWS, GridSource, stripped
from simaudit.tables.layout import votes
from simaudit.tables.limits import LARGEST_CELL, LONGEST_LINE
from simaudit.tables.numbers import EXACT_INTEGERS
from simaudit.tables.options import ReadOptions
from simaudit.tables.source import Batch

csv.field_size_limit(max(csv.field_size_limit(), LARGEST_CELL))
_MOST_TITLES = 10
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*')


class DelimitedSource(GridSource):
    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        super().__init__(name, options)
        self.path = path
        with self._explained():
            text, self.encoding, is_whole = read_head(path, name, options.encoding)
            lines = list(islice(io.StringIO(text, newline=""), (options.skip_rows or 0) + 5 * HEAD_ROWS))
            skipped = options.skip_rows or 0
            told = _SEPARATOR_LINE.fullmatch(lines[skipped]) if len(lines) > skipped else None
            skipped += told is not None
            comments = sum(1 for _ in takewhile(lambda line: line.startswith("#"), lines[skipped:]))
            if _MOST_TITLES < comments < len(lines) - skipped and options.skip_rows is None:
                self.remarks.note(f"{name}: skipped the comment lines above the table.")
                skipped += comments - 1  # the last may name the columns
            lines = lines[skipped:]
            self.sep = options.sep or (told[1] if told else find_separator(name, "".join(lines[:HEAD_ROWS])))
            reader = self._reader(lines)
            records = [(stripped(row), reader.line_num) for row in islice(reader, HEAD_ROWS)]
        if not is_whole and 2 < len(records) < HEAD_ROWS:
            records.pop()  # the head may end inside it
        self.reading = {"format": "CSV", "encoding": self.encoding, "separator": repr(self.sep)}
        self.settle([row for row, _ in records])
        # Semicolons and tabs are also written where the decimal mark is a comma.
        doubted = {";": ".,", ",": "", " ": ""}.get(self.sep, ",")
        self.settle_mark((row[at] for row in self.sample for at in self.layout.typed if at < len(row)), doubted)
        self._last_line = self._unended_last_line()
        self.lacks_line_end = bool(self._last_line)
        self.lines_above = skipped + (records[self.layout.first_data - 1][1] if self.layout.first_data else 0)
        body = "".join(lines[self.lines_above - skipped :])
        self._has_quotes = '"' in body
        # Arrow knows neither runs of spaces as a separator nor a space before a quote.
        self._needs_csv_module = self.sep == " " or f'{self.sep} "' in body
        self._is_padded = bool(body) and body.count(self.sep + " ") >= 0.9 * body.count(self.sep) > 0
        self._quotes_checked = False
        self.reading["data from line"] = str(self.lines_above + 1)
        size = path.stat().st_size
        self.estimated_rows = int(size * len(lines) / max(1, sum(map(len, lines))))
        self.estimated_bytes = size + 16 * self.estimated_rows * self.layout.width

    def _reader(self, lines: Any, strict: bool = False) -> Any:
        if self.sep == " ":
            lines = (line.strip().replace("\t", " ") for line in lines)
        return csv.reader(lines, delimiter=self.sep, skipinitialspace=True, strict=strict)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (UnicodeError, pa.ArrowInvalid, csv.Error) as error:
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                raise self._wrong_encoding() from None
            if "straddl" in str(error) or "field limit" in str(error):
                raise SimauditError(
                    f"{self.name} has a cell over the limit of {LARGEST_CELL // 2**20} MiB, or a quote that is never "
                    "closed. Shorten the cell or close the quote."
                ) from None
            raise SimauditError(f"{self.name} cannot be read as CSV ({error}). Check --sep and --encoding.") from None

    def _wrong_encoding(self) -> SimauditError:
        encoding = self.options.encoding or getattr(self, "encoding", "utf-8")
        line = 1
        with suppress(UnicodeError), self.path.open(encoding=encoding, errors="replace") as file:
            line = next((number for number, text in enumerate(file, 1) if "\ufffd" in text), 1)
        return SimauditError(
            f"{self.name}: line {line} is not valid {encoding}. Name the file's encoding, as in --encoding cp1252."
        )

    def _lines(self) -> Iterator[str]:
        with self.path.open(encoding=self.encoding, newline="") as file:
            yield from iter(lambda: file.readline(LONGEST_LINE), "")

    def _is_record(self, row: list[str]) -> bool:
        """In a table of one column, a blank line is a missing value."""
        return self.layout.width == 1 or len(row) > 1 or bool(row and row[0].strip())

    def records(self) -> Iterator[tuple[int, list[str], list[str]]]:
        """Each record as (its row number or 0 for none, its cells, its lines as they stand in the file)."""
        taken: list[str] = []

        def remembered(lines: Iterator[str]) -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield line.removeprefix("\ufeff")

        lines, number = self._lines(), 0
        yield 0, [], list(islice(lines, self.lines_above))
        for row in self._reader(remembered(lines)):
            is_record = self._is_record(row)
            number += is_record
            yield number * is_record, row, taken.copy()
            taken.clear()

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
                skip_rows=self.lines_above,
                encoding=self.encoding,
                block_size=block,
                # Only on one thread does Arrow know the number of a row that it cannot split.
                use_threads=handler is None and thread_count() > 1,
            ),
            "parse_options": arrow_csv.ParseOptions(
                delimiter=self.sep,
                newlines_in_values=self._has_quotes or handler is not None,
                ignore_empty_lines=self.layout.width > 1,
                invalid_row_handler=handler,
            ),
            "convert_options": arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(self.names, pa.string()) | types,
                null_values=[*spelling.MISSING_IN_NUMBERS, *self.options.na],
                decimal_point=self.style.mark,
            ),
        }

    def read(self) -> Batch:
        return (self.sample and not self._needs_csv_module and self._read_regular()) or super().read()

    def _read_regular(self) -> Batch | None:
        """Read on all cores, parsing numbers on the way, on the bet that the whole file is like its head."""
        plain = re.compile(spelling.PLAIN_NUMBER[self.style.mark])
        types, integers = {}, []
        for at in self.layout.typed & set(range(len(self.names))):
            cells = [row[at] for row in self.sample if at < len(row) and row[at] not in spelling.MISSING_IN_NUMBERS]
            # Ids and codes keep their spelling.
            is_code = spelling.is_id_name(self.names[at]) or any(
                cell[0] == "0" and cell[1:2].isdigit() for cell in cells
            )
            if (
                "." not in self.style.doubted
                and all(map(plain.match, cells))
                and not is_code
                and self.names[at] not in self.as_text
            ):
                types[self.names[at]] = pa.float64()
                integers += [self.names[at]] * all(cell.lstrip("-").isdigit() for cell in cells)
        try:
            table = arrow_csv.read_csv(pa.OSFile(bytes(self.path)), **self._arrow_options(types))
        except (pa.ArrowInvalid, UnicodeError):
            return None
        for name in integers:
            if any(abs(end or 0) >= EXACT_INTEGERS for end in pc.min_max(table[name]).as_py().values()):
                return None
        with self._explained():
            table = self.without_footer(self._checked(table))
            self.check_end(table.num_rows)
        return Batch.of(table)

    def _checked(self, table: pa.Table) -> pa.Table:
        texts = [at for at, held in enumerate(table.schema.types) if held == pa.string()]
        if not self._quotes_checked and any(_holds_line_end(table.column(at)) for at in texts):
            self._check_quotes()
        if not self._is_padded:
            return table
        columns = table.columns
        for at in texts:
            columns[at] = pc.utf8_ltrim(columns[at], " ")
        return pa.table(columns, names=self.names)

    def _check_quotes(self) -> None:
        """A quote left open swallows the rows below it, and a lenient parser takes them for one cell."""
        self._quotes_checked = True
        lines, copies = tee(islice(self._lines(), self.lines_above, None))
        reader = self._reader(lines, strict=True)
        while True:
            before = reader.line_num
            try:
                next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                if reader.line_num > before + 1 or "end of data" in str(error):
                    raise SimauditError(
                        f"{self.name}: line {self.lines_above + before + 1} opens a quote that is not closed properly, "
                        "so the lines below it would be read as one cell. Close or double the quote."
                    ) from None
            spanned = list(islice(copies, reader.line_num - before))
            if len(spanned) > 1 and self.layout.typed and all(map(self._looks_like_a_row, spanned)):
                raise SimauditError(
                    f"{self.name}: line {self.lines_above + before + 1} opens a quote that joins several whole rows "
                    "into one cell. Double the quote, and put its cell in quotes."
                )

    def _looks_like_a_row(self, line: str) -> bool:
        cells = stripped(line.split(self.sep))
        return len(cells) == self.layout.width and votes(cells, self.layout.typed) == (0, len(self.layout.typed))

    def text_tables(self) -> Iterator[pa.Table]:
        with self._explained():
            if self._needs_csv_module or not self.sample:
                tables = self.tables_of(row for number, row, _ in self.records() if number)
            else:
                tables = self._arrow_tables()
            yield from map(self._checked, tables)

    def _arrow_tables(self) -> Iterator[pa.Table]:
        odd: deque[tuple[int, str]] = deque()

        def keep_for_later(row: Any) -> str:
            odd.append((row.number - self.lines_above, row.text))
            return "skip"

        seen = kept = 0

        def with_odd_rows(table: pa.Table, is_last: bool) -> pa.Table:
            nonlocal seen, kept
            positions: list[int] = []
            rows, blanks = list[list[str]](), 0
            while odd and (is_last or odd[0][0] <= seen + table.num_rows + len(rows) + blanks):
                number, text = odd.popleft()
                if "\n" in text and not self._quotes_checked:
                    self._check_quotes()
                row: list[str] = next(self._reader(io.StringIO(text, newline="")), [])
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

        with arrow_csv.open_csv(pa.OSFile(bytes(self.path)), **self._arrow_options({}, keep_for_later)) as reader:
            for batch in reader:
                yield with_odd_rows(pa.Table.from_batches([batch]), is_last=False)
        yield with_odd_rows(self.as_table([]), is_last=True)

    def _unended_last_line(self) -> str:
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - 2**16))
            return re.split(rb"[\r\n]", file.read().replace(b"\0", b""))[-1].decode("latin-1")

    def check_end(self, last_row: int) -> None:
        ends_in_quote = self._last_line.count('"') % 2 and re.search(
            rf'(?:^|{re.escape(self.sep)}) ?"[^"]+$', self._last_line
        )
        if self.lacks_line_end and (self.short_rows.pop(last_row, 0) or ends_in_quote):
            self.remarks.warn(
                f"{self.name}: the last line ({self.place(last_row)}) is cut off. Check that the file arrived whole."
            )


def _holds_line_end(column: pa.ChunkedArray) -> bool:
    buffers = (chunk.buffers()[2] for chunk in column.chunks)
    return any(b"\n" in text or b"\r" in text for text in (buffer.to_pybytes() for buffer in buffers if buffer))
