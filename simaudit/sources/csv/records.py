"""A delimited file seen line by line, through the csv module. It is slow, but knows where each record lies."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice, tee
from pathlib import Path
from typing import Any

import pyarrow as pa

from simaudit.errors import SimauditError
from simaudit.sources.limits import LARGEST_CELL, LONGEST_LINE

csv.field_size_limit(max(csv.field_size_limit(), LARGEST_CELL))


@dataclass
class TextFile:
    path: Path
    name: str
    encoding: str
    sep: str = ","
    lines_above: int = 0  # the first row of data

    def reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        if self.sep == " ":
            lines = (line.strip().replace("\t", " ") for line in lines)
        return csv.reader(lines, delimiter=self.sep, skipinitialspace=True, strict=strict)

    def _lines(self) -> Iterator[str]:
        with self.path.open(encoding=self.encoding, newline="") as file:
            yield from iter(lambda: file.readline(LONGEST_LINE), "")

    def title_lines(self) -> list[str]:
        return list(islice(self._lines(), self.lines_above))

    def records(self, is_record: Callable[[list[str]], bool]) -> Iterator[tuple[int, list[str], list[str]]]:
        """Each record as (its row number or 0 for none, its cells, its lines as they stand in the file)."""
        taken: list[str] = []

        def remembered(lines: Iterator[str]) -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield line.removeprefix("\ufeff")

        lines, number = self._lines(), 0
        yield 0, [], list(islice(lines, self.lines_above))
        for row in self.reader(remembered(lines)):
            counts = is_record(row)
            number += counts
            yield number * counts, row, taken.copy()
            taken.clear()

    def check_quotes(self, looks_like_a_row: Callable[[str], bool]) -> None:
        """A quote left open swallows the rows below it, and a lenient parser takes them for one cell."""
        lines, copies = tee(islice(self._lines(), self.lines_above, None))
        reader = self.reader(lines, strict=True)
        while True:
            before, fault = reader.line_num, ""
            try:
                next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                if reader.line_num > before + 1 or "end of data" in str(error):
                    fault = "is not closed properly, so the lines below it would be read as one cell"
            spanned = list(islice(copies, reader.line_num - before))
            if not fault and len(spanned) > 1 and all(map(looks_like_a_row, spanned)):
                fault = "joins several whole rows into one cell"
            if fault:
                raise SimauditError(
                    f"{self.name}: line {self.lines_above + before + 1} opens a quote that {fault}. "
                    "Close the quote, or double it inside a quoted cell."
                )

    def ending(self) -> tuple[bool, bool]:
        """Whether the last line has no line end, and whether it also stops inside a quote."""
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - 2**16))
            last = re.split(rb"[\r\n]", file.read().replace(b"\0", b""))[-1].decode("latin-1")
        is_open = last.count('"') % 2 and re.search(rf'(?:^|{re.escape(self.sep)}) ?"[^"]+$', last)
        return bool(last), bool(is_open)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the parsers' errors into ones that name the cause."""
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
        line = 1
        with suppress(UnicodeError), self.path.open(encoding=self.encoding, errors="replace") as file:
            line = next((number for number, text in enumerate(file, 1) if "\ufffd" in text), 1)
        return SimauditError(
            f"{self.name}: line {line} is not valid {self.encoding}. Name the file's encoding, as in --encoding cp1252."
        )
