"""Rows as plain words: no case, accents or punctuation, and one way to write a date."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells, as_text, blanked, count_codes, encoded, equal_to, matching, stack_arrays
from simaudit.cells.hashing import hash_rows
from simaudit.cells.numbers import EXACT_INTEGERS
from simaudit.cells.times import DAY
from simaudit.checks.duplicates.fuzzy.overlap import without_overlap
from simaudit.runtime import each
from simaudit.table import Column, Kind, Table

MOST_CHARACTERS = 200  # a string distance costs the square of the length
_CELLS_LOOKED_AT = 1_000  # enough to tell what a column mostly holds
# A serial number leaves few gaps. Phone numbers and birth dates use far less than this share of their range.
_SERIAL_FILL = 0.2
_SERIAL = r"^\pL{0,8}[-_#]?\d{1,15}$"
_UUID = r"^(?i:[0-9a-f]{8}(?:-?[0-9a-f]{4}){4,6}[0-9a-f]{8})$"


class Content(Enum):
    WORDS = auto()  # seldom a digit or an @, as in a name or a town
    TEXT = auto()  # more letters than digits, as in an address
    CODE = auto()  # a phone number, a date or a whole number
    AMOUNT = auto()  # numbers with fractions

    @property
    def is_text(self) -> bool:
        return self in (Content.WORDS, Content.TEXT)


@dataclass
class Field:
    """One column. Its cells are places in the vocabulary that all fields share, with -1 for missing."""

    name: str
    content: Content
    cells: np.ndarray


@dataclass
class Records:
    fields: Sequence[Field]
    spaced: Cells  # the vocabulary, with a space between words
    joined: Cells  # the same without spaces. No two are equal
    first_alike: np.ndarray  # for each record, the first that equals it in every field
    columns: tuple[str, ...]  # those that were read, even if others hold all their words
    has_moments: bool  # a column of times of day was left out

    def __len__(self) -> int:
        return len(self.first_alike)

    @cached_property
    def distinct(self) -> np.ndarray:
        return np.flatnonzero(self.first_alike == np.arange(len(self)))

    def counts(self, field: Field) -> np.ndarray:
        """How many distinct records hold each cell of the vocabulary in this field. The last place is for missing."""
        return np.append(count_codes(field.cells[self.distinct], len(self.joined)), 0).astype(np.int32)


def _has_hours(parts: Sequence[Column]) -> bool:
    """Whether these are moments, and not dates. Dates that were shifted to another zone have an hour or two."""
    seconds = np.concatenate([np.zeros(0), *(part.times.local for part in parts if part.times)])
    return len(np.unique(seconds[np.isfinite(seconds)] % DAY)) > 3


def _written(column: Column) -> Cells:
    """A date that could be read is given year first. Any other cell is given as it stands."""
    if column.kind is Kind.NUMBER:
        # A phone number must come out the same whether it was read as a code or as a number: not as 4.4e+12 or 800.
        is_whole = (np.abs(column.cells) < EXACT_INTEGERS) & (column.cells == np.trunc(column.cells))
        wholes = pa.array(np.where(is_whole, column.cells, 0).astype(np.int64), mask=~is_whole)
        read = pc.coalesce(as_text(wholes), as_text(pa.array(column.cells, from_pandas=True)))
        if column.verbatim is not None:
            read = blanked(read, pa.array(~column.missing if column.is_verbatim is None else column.is_verbatim))
    elif column.times is not None:
        seconds = column.times.local
        is_known = np.isfinite(seconds)
        moments = pa.array(np.where(is_known, seconds, 0).astype(np.int64), pa.timestamp("s"), mask=~is_known)
        read = pc.coalesce(as_text(moments.cast(pa.date32(), safe=False)), as_text(column.cells))
    else:
        return as_text(column.cells)
    return read if column.verbatim is None else pc.coalesce(read, as_text(column.verbatim))


def _plain(cells: Cells, are_numbers: bool) -> Cells:
    cells = pc.utf8_lower(pc.utf8_slice_codeunits(cells, 0, MOST_CHARACTERS))
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        decomposed = pc.utf8_normalize(cells, "NFKD")
        cells = pc.replace_substring_regex(decomposed, r"[\x{300}-\x{36f}]", "")
    if are_numbers:
        return cells
    # 1.5 l is not 15 l, but 555.0101 is 555-0101: only beside letters does a point between digits count.
    cells = pc.replace_substring(cells, "_", " ")
    has_decimals = matching(cells, r"\d[.,]\d.*\pL|\pL.*\d[.,]\d")
    if has_decimals.any():
        marked = pc.replace_substring_regex(cells, r"(\d)[.,](\d)", r"\1_\2")
        cells = pc.if_else(pa.array(has_decimals, pa.bool_()), marked, cells)
    return pc.utf8_trim(pc.replace_substring_regex(cells, r"[^\pL\pM\pN_]+", " "), " ")


def _names_its_row(cells: Cells) -> bool:
    """Whether the cells are serial numbers, such as 1, 2, 3 or C-1001, C-1002, or UUIDs that never repeat."""
    if cells.null_count or not matching(cells[:1], f"{_SERIAL}|{_UUID}").all():
        return False
    if not matching(cells, _SERIAL).all():
        return bool(matching(cells, _UUID).all()) and pc.count_distinct(cells).as_py() == len(cells)
    numbers = np.sort(np.asarray(pc.replace_substring_regex(cells, r"\D", "").cast(pa.int64())))
    return bool(np.diff(numbers).all()) and len(numbers) >= _SERIAL_FILL * (numbers[-1] - numbers[0])


def _content(filled: Cells, are_numbers: bool) -> Content:
    drawn = filled.take(np.arange(0, len(filled), len(filled) // _CELLS_LOOKED_AT + 1))
    if are_numbers:
        return Content.AMOUNT if matching(drawn, r"\.").mean() > 0.2 else Content.CODE
    letters, digits = (np.asarray(pc.count_substring_regex(drawn, kind)).sum() for kind in (r"\pL", r"\pN"))
    if letters <= digits:
        return Content.CODE
    return Content.WORDS if matching(drawn, r"[\d@]").mean() < 0.2 else Content.TEXT


class _Plain(NamedTuple):
    name: str
    content: Content
    words: Cells  # of each row


def _read(parts: Sequence[Column], rows: np.ndarray) -> _Plain | None:
    own_rows = np.split(rows, np.searchsorted(rows, [len(part) for part in parts[:-1]]))
    starts = 0, len(parts[0])
    written = [_written(part).take(own - start) for part, own, start in zip(parts, own_rows, starts, strict=False)]
    cells = stack_arrays(written)
    if cells.null_count == len(cells) or all(_names_its_row(part) for part in written if len(part)):
        return None
    codes, distinct = encoded(cells)
    are_numbers = any(part.kind is Kind.NUMBER for part in parts)
    words = _plain(distinct, are_numbers)
    words = blanked(words, pa.array(equal_to(words, ""))).take(pa.array(codes, mask=codes < 0))
    return _Plain(parts[0].name, _content(cells.drop_null(), are_numbers), words)


def read_records(tables: Sequence[Table], rows: np.ndarray) -> Records:
    """These rows of the tables end to end, without the columns that only name the row or say when it was entered."""
    keys = {column.name for table in tables for column in table.key}
    parts = [
        part
        for part in zip(*(table.columns for table in tables), strict=True)
        if part[0].kind is not Kind.EXCLUDED and part[0].name not in keys
    ]
    moments = [part for part in parts if _has_hours(part)]
    parts = [part for part in parts if part not in moments]
    read = list(filter(None, each(lambda part: _read(part, rows), parts, len(rows) * len(parts))))
    reduced = without_overlap([column.words for column in read], [column.content.is_text for column in read])
    coded = each(encoded, reduced, len(rows) * len(reduced))
    spaced = pa.concat_arrays([pa.array([], pa.large_string()), *(words for _, words in coded)])
    places, joined = encoded(pc.replace_substring(spaced, " ", ""))
    fields, start = [], 0
    for column, (codes, words) in zip(read, coded, strict=True):
        if len(words):
            cells = np.append(places[start : start + len(words)], np.int32(-1))[codes]
            fields.append(Field(column.name, column.content, cells))
        start += len(words)
    # Of "ann marie" and "annmarie", the vocabulary keeps the spelling with more words.
    order = np.argsort(-np.asarray(pc.binary_length(spaced)), kind="stable")
    fullest = order[np.unique(places[order], return_index=True)[1]]
    hashes = hash_rows(((str(at), field.cells) for at, field in enumerate(fields)), len(rows))
    _, firsts, alike = np.unique(hashes, return_index=True, return_inverse=True)
    return Records(
        fields, spaced.take(fullest), joined, firsts[alike], tuple(column.name for column in read), bool(moments)
    )
