"""Cells that are typed as numbers, or are all written as plain ones."""

from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells import patterns
from simaudit.cells.arrays import Cells, among, blanked, floats, text_bytes, whole
from simaudit.cells.numbered_times import TIME_NUMBERINGS
from simaudit.cells.numbers import EXACT_INTEGERS, NOTATIONS, PLAIN
from simaudit.cells.spelling import (
    NO_UNIT,
    UNPADDED,
    Aspect,
    Spelling,
    are_zero_padded,
    integer_spelling,
    uniform_spelling,
)
from simaudit.columns import evidence as clue
from simaudit.columns.deciding import Decision, Hints
from simaudit.columns.evidence import Evidence, scrambled
from simaudit.columns.raw import RawCells, are_whole, number_evidence
from simaudit.columns.raw_text import RawText
from simaudit.table import CellType, Column, Extent, Kind, Times

_TYPED_FORMS = {Aspect.UNIT: NO_UNIT}
_WRITTEN_FORMS = {**_TYPED_FORMS, Aspect.NOTATION: NOTATIONS[PLAIN], Aspect.PADDING: UNPADDED}


def _plain_spelling(is_missing: np.ndarray, is_typed: bool) -> Spelling:
    return uniform_spelling(is_missing, _TYPED_FORMS if is_typed else _WRITTEN_FORMS)


# The columns of a batch share these two, which take no memory.
@lru_cache(maxsize=4)
def _none_of(rows: int) -> np.ndarray:
    return np.broadcast_to(False, rows)


@lru_cache(maxsize=4)
def _complete_spelling(rows: int, is_typed: bool) -> Spelling:
    return replace(_plain_spelling(_none_of(0), is_typed), codes=_none_of(rows).view(np.int8))


class RawNumbers(RawCells):
    def __init__(self, raw: Cells, values: np.ndarray, hints: Hints, is_typed: bool) -> None:
        for marker in hints.na:
            with suppress(ValueError):
                values = np.where(values == float(marker), np.nan, values)
        self.raw, self.hints, self.is_typed = raw, hints, is_typed
        self.extent, self.is_infinite = Extent.of(values), None
        if self.extent.low == -np.inf or self.extent.high == np.inf:
            self.is_infinite = np.isinf(values)
            values = np.where(self.is_infinite, np.nan, values)
            self.extent = Extent.of(values)
        self.values = values
        self.missing = _none_of(len(values)) if self.extent.is_complete else np.isnan(values)

    @classmethod
    def of_text(cls, raw: Cells, hints: Hints) -> "RawNumbers | None":
        """None unless every cell is a marker of a missing value, or a number that loses nothing as a float."""
        is_point_in_doubt = hints.style.mark != "." or "." in hints.style.doubted
        if is_point_in_doubt and pc.any(pc.match_substring(raw, ".")).as_py():
            return None
        markers = patterns.MISSING_IN_TEXT + hints.na
        try:
            head = raw[:20]
            blanked(head, among(head, markers)).cast(pa.float64())  # text fails here at once
            cells = whole(raw)
            try:
                values = floats(cells)
            except pa.ArrowInvalid:
                values = floats(blanked(cells, among(cells, markers)))
        except pa.ArrowInvalid:
            return None
        found = cls(raw, values, hints, is_typed=False)
        is_too_long = found.is_infinite is not None or max(-found.extent.low, found.extent.high) >= EXACT_INTEGERS
        could_be_codes = are_whole(values) and (text_bytes(cells)[0] == ord("E")).any()  # such as 12E3
        return None if is_too_long or could_be_codes or found.missing.all() or are_zero_padded(cells).any() else found

    @property
    def has_fractions(self) -> bool:
        return not are_whole(self.values)

    def evidence(self, repeats: np.ndarray | None = None) -> Evidence:
        if repeats is not None:
            count = int(repeats @ ~self.missing)
        else:
            count = len(self.values) - (0 if self.extent.is_complete else int(np.count_nonzero(self.missing)))
        seen = number_evidence(self.values, self.extent, count, self.hints, repeats)
        if not seen.are_whole:
            seen.clues[clue.SHOWS_POINT] = count
            seen.count_distinct = lambda: len(np.unique(self.values[~self.missing]))
            return seen
        integers = cache(lambda: np.asarray(self._integers().drop_null()).astype(np.uint64))
        seen.count_distinct = cache(lambda: _count_distinct(integers()))
        seen.fingerprints = lambda: scrambled(integers())
        if count:
            seen.narrowest, seen.widest = (len(f"{end:.0f}") for end in (max(seen.low, 0), seen.high))
            seen.clues[clue.SMALL_WHOLE] = int(seen.low < 1_000)
        return seen

    def _given(self) -> Cells:
        return blanked(pa.array(self.raw) if isinstance(self.raw, np.ndarray) else self.raw, pa.array(self.missing))

    def _integers(self) -> Cells:
        if max(-self.extent.low, self.extent.high) >= EXACT_INTEGERS:
            with suppress(pa.ArrowInvalid):
                given = self._given()
                return given if pa.types.is_integer(given.type) else given.cast(pa.int64())
        return pa.array(self.values, from_pandas=True).cast(pa.int64(), safe=False)

    def column(self, decision: Decision) -> Column:
        name, meaning = self.hints.name, decision.meaning
        if meaning.kind is Kind.NUMBER:
            return self._measure(decision)
        if meaning.kind is Kind.TIME and decision.time_numbering:
            return self._times(decision)
        if meaning.type is CellType.NUMBER:
            cells = self._integers() if meaning.kind is Kind.ID else self._integers().cast(pa.string())
            return Column(name, meaning, cells, integer_spelling(self.values))
        return RawText(self._given().cast(pa.large_string()), self.hints, decision).column(decision)

    def _measure(self, decision: Decision) -> Column:
        if self.extent.is_complete:
            spelling = _complete_spelling(len(self.values), self.is_typed)
        else:
            spelling = _plain_spelling(self.missing, self.is_typed)
        column = Column(self.hints.name, decision.meaning, self.values, spelling)
        column.extent = self.extent
        if self.is_infinite is not None:
            column.verbatim, column.is_verbatim = pa.array(np.asarray(self.raw, float)), self.is_infinite
        elif max(-self.extent.low, self.extent.high) >= EXACT_INTEGERS:
            column.verbatim = self._given()
        return column

    def _times(self, decision: Decision) -> Column:
        seconds = TIME_NUMBERINGS[decision.time_numbering].seconds(self.values)
        is_unknown, given = np.isnan(seconds), self._given()
        forms = {} if self.is_typed else {Aspect.DATE_LAYOUT: f"as {decision.time_numbering}", Aspect.PADDING: UNPADDED}
        column = Column(self.hints.name, decision.meaning, blanked(given, pa.array(is_unknown)))
        column.spelling, column.times = uniform_spelling(is_unknown, forms), Times(seconds, seconds)
        if (is_unreadable := is_unknown & ~self.missing).any():
            column.verbatim, column.is_unreadable = given.cast(pa.string()), is_unreadable
        return column


def _count_distinct(integers: np.ndarray) -> int:
    if (integers[1:] > integers[:-1]).all():  # as counters mostly come
        return len(integers)
    ordered = np.sort(integers)
    return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
