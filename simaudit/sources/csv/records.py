"""Splits lines into records with the csv module. It is slow, but takes any row and knows where each lies."""

import csv
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from simaudit.errors import SimauditError
from simaudit.sources.csv.dialect import Dialect
from simaudit.sources.csv.text_file import TextFile
from simaudit.sources.limits import LARGEST_CELL

csv.field_size_limit(max(csv.field_size_limit(), LARGEST_CELL))


class Record(NamedTuple):
    line: int  # its first, counted from 1
    cells: list[str]
    lines: list[bytes]  # several, if a quoted cell holds line ends


class RecordReader:
    """Reads blocks of lines. Between two records it can hand a whole block to another parser."""

    def __init__(self, file: TextFile, dialect: Dialect, block_bytes: int, skip_lines: int = 0) -> None:
        self.file, self.dialect = file, dialect
        self.blocks = file.blocks(block_bytes, skip_lines)
        self.next_line = skip_lines + 1

    def __iter__(self) -> Iterator[Record]:
        for block in self.blocks:
            yield from self.records_of(block)

    def records_of(self, block: bytes) -> Iterator[Record]:
        """The block's records. If the last runs on into the next block, that block's records too."""
        waiting = deque(block.splitlines(keepends=True))
        taken: list[bytes] = []

        def lines() -> Iterator[str]:
            while True:
                if not waiting:
                    waiting.extend(next(self.blocks, b"").splitlines(keepends=True))
                if not waiting:
                    return
                taken.append(waiting.popleft())
                text = self.file.decoded(taken[-1])
                # Files that were joined end to end have a byte order mark at each seam.
                yield text.removeprefix("\ufeff") if len(taken) == 1 else text

        rows = self.dialect.split(lines())
        while waiting:
            try:
                cells = next(rows)
            except csv.Error:
                raise SimauditError(
                    f"{self.file.name}: line {self.next_line} has a cell over the limit of {LARGEST_CELL // 2**20} "
                    "MiB, or a quote that is never closed. Shorten the cell or close the quote."
                ) from None
            record = Record(self.next_line, cells, taken.copy())
            self.next_line += len(taken)
            taken.clear()
            # A lenient parser takes the rows below an open quote for one cell.
            runs_on = len(record.lines) > 1 or (cells and cells[-1].endswith(("\n", "\r")))
            if runs_on and self.dialect.count_faults(text_lines(self.file, record)):
                raise quote_error(
                    self.file, record, "is not closed properly, so the lines below it would be read as one cell"
                )
            yield record


def text_lines(file: TextFile, record: Record) -> list[str]:
    return [file.decoded(line).removeprefix("\ufeff") for line in record.lines]


def quote_error(file: TextFile, record: Record, fault: str) -> SimauditError:
    return SimauditError(
        f"{file.name}: line {record.line} opens a quote that {fault}. "
        "Close the quote, or double it inside a quoted cell."
    )
