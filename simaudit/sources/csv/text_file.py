"""A text file as blocks of whole lines."""

import codecs
import re
import weakref
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from simaudit.errors import SimauditError, require
from simaudit.remarks import Remarks
from simaudit.sources.csv.encoding import guess_encoding, stated_encoding
from simaudit.sources.limits import LONGEST_LINE

_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")


def _read_to_line_end(file: BinaryIO, size: int) -> bytes:
    """A chunk that ends with a line need not be copied to be cut."""
    start = file.tell()
    file.seek(start + size - 1)
    further = max(0, len(file.readline(size)) - 1)
    file.seek(start)
    return file.read(size + further)


class TextFile:
    def __init__(self, path: Path, name: str, encoding: str | None, on_guess: Callable[[str, Remarks], None]) -> None:
        self.path, self.name = path, name
        self._on_guess = weakref.WeakMethod(on_guess)  # or its source, and any temporary copy, would outlast their use
        with path.open("rb") as file:
            self._encoding = stated_encoding(name, file.read(4), encoding)  # None for as long as all is ASCII
        # Lines are split as bytes, so the likes of UTF-16 are turned into UTF-8 first.
        self._is_recoded = "\r\n".encode(self.encoding) != b"\r\n"

    @property
    def encoding(self) -> str:
        return self._encoding or "utf-8"

    def blocks(self, size: int, skip_lines: int = 0) -> Iterator[bytes]:
        """About `size` bytes at a time. `decoded` reads them, and `as_stored` gives back the file's own bytes."""
        for block in self._whole_lines(self._chunks(size, sets_header_apart=skip_lines == 1)):
            if self._encoding is None and not block.isascii():
                self._encoding, remarks = guess_encoding(self.name, block)
                if on_guess := self._on_guess():
                    on_guess(self._encoding, remarks)
            if skip_lines:
                ends = [found.end() for found in islice(_LINE.finditer(block), skip_lines)]
                block, skip_lines = block[max(ends, default=0) :], skip_lines - len(ends)
            if block:
                yield block

    def _whole_lines(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        rest = b""
        for chunk in chunks:
            # A last \r may be the first half of a line end.
            end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
            if end:
                yield chunk if end == len(chunk) and not rest else b"".join((rest, memoryview(chunk)[:end]))
            rest = chunk[end:] if end else rest + chunk
            require(
                len(rest) <= LONGEST_LINE,
                f"{self.name} has a line over the limit of {LONGEST_LINE // 2**20} MiB. Check that it is a table.",
            )
        yield rest

    def _chunks(self, size: int, sets_header_apart: bool) -> Iterator[bytes]:
        """Cutting a header off a chunk would copy it. One that is not ASCII stays, to help guess the encoding."""
        with self.path.open("rb") as file:
            header = file.readline(size) if sets_header_apart else b""
            if not header.isascii():
                header = b""
                file.seek(0)
            chunks = chain([header], iter(partial(_read_to_line_end, file, size), b""))
            try:
                yield from map(str.encode, codecs.iterdecode(chunks, self.encoding)) if self._is_recoded else chunks
            except UnicodeError:
                raise self._wrong_encoding() from None

    def decoded(self, lines: bytes) -> str:
        try:
            return lines.decode("utf-8" if self._is_recoded else self.encoding)
        except UnicodeError:
            raise self._wrong_encoding() from None

    def as_utf8(self, lines: bytes) -> bytes:
        return lines if self._is_recoded or self.encoding == "utf-8" else self.decoded(lines).encode()

    def as_stored(self, lines: bytes) -> bytes:
        return lines.decode().encode(self.encoding) if self._is_recoded else lines

    def _wrong_encoding(self) -> SimauditError:
        with self.path.open(encoding=self.encoding, errors="replace") as file:
            line = next((number for number, text in enumerate(file, 1) if "\ufffd" in text), 1)
        return SimauditError(
            f"{self.name}: line {line} is not valid {self.encoding}. Name the file's encoding, as in --encoding cp1252."
        )
