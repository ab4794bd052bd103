"""Text cells of any spelling. Each distinct cell is looked at once."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells import patterns, spelling
from simaudit.cells.arrays import Cells, Encoded, among, blanked, count_codes, encoded, flags, matching
from simaudit.cells.hashing import fingerprints
from simaudit.cells.numbered_times import TIME_NUMBERINGS
from simaudit.cells.numbers import EXACT_INTEGERS, NOTATIONS, PERCENT, SpelledNumbers, parse_numbers, showing_mark
from simaudit.cells.spelling import Aspect, Forms, Spelling
from simaudit.cells.times import LAYOUT_NAMES, SpelledTimes, parse_times
from simaudit.columns import evidence as clue
from simaudit.columns.deciding import Decision, Hints, settle_mark
from simaudit.columns.evidence import Evidence, scrambled
from simaudit.columns.names import is_private_code_name
from simaudit.columns.raw import RawCells, number_evidence
from simaudit.table import CellType, Column, Extent, Kind, Role, Times

OUTER_SPACES = " \t\r\n\0\u00a0\u3000"
_REGION_CODE = "^[A-Z]{2}$|^(?:EMEA|APAC|LATAM)$"
_OCTET = "(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])"
_CONTACTS = (
    r"[^ @]+@[^ @]+\.[^ @]+",
    r"\+?(?:[-(). ]*[0-9]){9,}",
    rf"[1-9][0-9]{{1,2}}(?:\.{_OCTET}){{3}}(?:[:/][0-9]+)?",  # IPv4; 1.2.3.4 is more often a version
    r"(?i:(?:[0-9a-f]{1,4}[:-]){5,7}[0-9a-f]{1,4}|[0-9a-f]{4}[0-9a-f:]*::[0-9a-f:]*|::ffff:[0-9.]+)",  # MAC, IPv6
    r"[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]){7,26}(?: ?[0-9]){4}[A-Z0-9 ]{0,4}",  # IBAN
)
_CONTACT = f"^(?:{'|'.join(_CONTACTS)})$"
_FIVE_DIGITS = "(?:[0-9][^0-9]*){5}"
_EXPONENT_CODE = "^[0-9]+E[0-9]+$"  # programs write a sign or a point in a real exponent


class RawText(RawCells):
    def __init__(self, raw: Cells, hints: Hints, so_far: Decision | None = None, text: Encoded | None = None) -> None:
        """`text` is `encoded(raw)`, if the caller has it."""
        self.raw, self.hints, self.so_far = raw, hints, so_far
        self.codes, self.written = text or encoded(raw)
        self.trimmed = pc.utf8_trim(self.written, OUTER_SPACES)
        self.repeats = count_codes(self.codes, len(self.written))
        self._has_nulls = self.repeats.sum() < len(raw)
        self.is_padded = np.asarray(pc.binary_length(self.written)) != np.asarray(pc.binary_length(self.trimmed))
        self.is_marker = flags(among(self.trimmed, patterns.MISSING_IN_NUMBERS + hints.na))
        # A cached method would refer back to these cells, and a stream would keep every batch until a rare collection.
        self._numbers_by_mark: dict[str, SpelledNumbers] = {}

    def _numbers(self, mark: str) -> SpelledNumbers:
        if mark not in self._numbers_by_mark:
            self._numbers_by_mark[mark] = self._parse_numbers(mark)
        return self._numbers_by_mark[mark]

    def _parse_numbers(self, mark: str) -> SpelledNumbers:
        numbers = parse_numbers(self.trimmed, mark)
        numbers.values[self.is_marker] = np.nan
        for marker in self.hints.na:
            with suppress(ValueError):
                self.is_marker = self.is_marker | (numbers.values == float(marker))
        numbers.values[self.is_marker] = np.nan
        return numbers

    @cached_property
    def _classes(self) -> np.ndarray:
        return spelling.character_classes(self.trimmed)

    @cached_property
    def _times(self) -> SpelledTimes:
        times = parse_times(self.trimmed)
        times.local[:, self.is_marker] = np.nan
        return times

    @cached_property
    def _text(self) -> Cells:
        """With accents in one canonical form, so that words that look alike are equal."""
        if pc.all(pc.string_is_ascii(self.trimmed)).as_py() is not False:
            return self.trimmed
        return pa.array([unicodedata.normalize("NFC", cell) for cell in self.trimmed.to_pylist()], self.trimmed.type)

    def _count(self, is_counted: np.ndarray) -> int:
        return int(self.repeats[is_counted].sum())

    def _per_row(self, of_distinct: np.ndarray, null: float | bool) -> np.ndarray:
        return np.append(of_distinct, null).take(self.codes)

    def evidence(self) -> Evidence:
        has_digits = bool(spelling.have_digits(self._classes).any())
        marks = self._mark_evidence() if has_digits else Evidence()
        is_settled = self.so_far is not None and self.so_far.meaning.role is Role.MEASURE
        mark = self.so_far.mark if self.so_far and is_settled else settle_mark(marks, self.hints.style)
        seen = self._number_evidence(self._numbers(mark or self.hints.style.mark))
        seen.clues += marks.clues
        seen.unclear_number = marks.unclear_number
        is_marker = flags(among(self.trimmed, patterns.MISSING_IN_TEXT + self.hints.na))
        seen.clues[clue.WORD_FOR_MISSING] = self._count(self.is_marker & ~is_marker)
        if seen.numbers < seen.cells:
            self._add_text_evidence(seen, has_digits)
        present = cache(lambda: self._text.filter(~is_marker))
        are_distinct = self._text is self.trimmed and not self.is_padded.any()
        seen.count_distinct = cache(lambda: len(present() if are_distinct else pc.unique(present())))
        seen.fingerprints = lambda: scrambled(fingerprints(present()))
        return seen

    def _mark_evidence(self) -> Evidence:
        seen, doubted = Evidence(), self.hints.style.doubted
        for mark in ".,":
            seen.clues[mark] = self._count(showing_mark(self.trimmed, mark))
        if doubted and not any(seen.clues.values()):
            is_unclear = matching(self.trimmed, rf"^[^0-9.,]*[0-9]{{1,3}}[{doubted}][0-9]{{3}}[^0-9]*$")
            seen.clues[clue.UNCLEAR_MARK] = self._count(is_unclear)
            seen.clues[clue.SMALL_WHOLE] = self._count(matching(self.trimmed, "^-?[1-9][0-9]{0,2}$"))
            seen.unclear_number = self.trimmed[int(is_unclear.argmax())].as_py() if is_unclear.any() else ""
        return seen

    def _number_evidence(self, numbers: SpelledNumbers) -> Evidence:
        is_number = ~np.isnan(numbers.values)
        no_float = self._are_no_floats(numbers) if is_number.any() else is_number
        is_missing = self.is_marker | (np.isinf(numbers.values) & ~no_float)
        is_number &= ~is_missing
        values = np.where(is_number & ~no_float, numbers.values, np.nan)
        seen = number_evidence(values, Extent.of(values), self._count(is_number), self.hints, self.repeats)
        seen.cells = self._count(~is_missing)
        if seen.numbers:
            widths = np.asarray(pc.binary_length(self.trimmed))[is_number]
            seen.narrowest, seen.widest = int(widths.min()), int(widths.max())
            in_unit = np.bincount(numbers.units, self.repeats * is_number)
            seen.units = +Counter({numbers.unit_names[at]: int(in_unit[at]) for at in range(1, len(in_unit))})
            seen.clues[clue.NO_FLOAT], seen.clues[clue.ZERO] = self._count(no_float), self._count(values == 0)
            is_bare = is_number & (numbers.units == 0)
            seen.clues[clue.ZERO_PADDED] = self._count(is_bare & spelling.are_zero_padded(self.trimmed))
        others = self.trimmed.filter(~is_number & ~is_missing)
        seen.words = frozenset(others[: clue.MOST_STAND_INS + 1].to_pylist())
        return seen

    def _are_no_floats(self, numbers: SpelledNumbers) -> np.ndarray:
        """Whole numbers past 64 bits, and codes such as 50E0691."""
        is_huge = np.abs(numbers.values) >= 2**63
        return matching(self.trimmed, _EXPONENT_CODE) | (is_huge.any() and is_huge & matching(self.trimmed, "^[0-9]+$"))

    def _add_text_evidence(self, seen: Evidence, has_digits: bool) -> None:
        seen.clues[clue.REGION_CODE] = self._count(matching(self.trimmed, _REGION_CODE) & ~self.is_marker)
        seen.clues[clue.CONTACT] = self._count(matching(self.trimmed, _CONTACT))
        if has_digits and is_private_code_name(self.hints.name):
            seen.clues[clue.PRIVATE_CODE] = self._count(matching(self.trimmed, _FIVE_DIGITS))
        if has_digits:
            seen.clues[clue.LETTERS_AND_DIGITS] = self._count(spelling.are_letters_and_digits(self._classes))
            day_first, month_first = ~np.isnan(self._times.local)
            seen.times = self._count(day_first | month_first)
            seen.clues[clue.DAY_FIRST] = self._count(day_first & ~month_first)
            seen.clues[clue.MONTH_FIRST] = self._count(month_first & ~day_first)
            dotted = [at for at, name in enumerate(LAYOUT_NAMES) if name.startswith("{}.")]
            seen.clues[clue.DOTTED_DATE] = self._count(np.isin(self._times.layouts, dotted))

    def column(self, decision: Decision) -> Column:
        if decision.meaning.kind is Kind.NUMBER:
            return self._measure(decision)
        if decision.meaning.kind is Kind.TIME:
            return self._moments(decision)
        return self._words(decision)

    def _spelling(self, is_present: np.ndarray, forms: Callable[[], dict[Aspect, Forms]]) -> Spelling:
        codes = self.codes if is_present.all() else np.where(self._per_row(is_present, False), self.codes, -1)
        padding = spelling.padding_forms(self.is_padded)
        return Spelling(codes, cache(lambda: {**forms(), Aspect.PADDING: padding}))

    def _measure(self, decision: Decision) -> Column:
        numbers = self._numbers(decision.mark)
        names, values = numbers.unit_names, numbers.values
        is_bare = (numbers.units == 0) & ((values == 0) | (decision.unit != PERCENT))
        fits = is_bare | np.array([name == decision.unit for name in names])[numbers.units]
        is_unreadable = ~self.is_marker & (np.isnan(values) | ~fits)
        is_number = np.isfinite(values)
        forms = {
            Aspect.UNIT: Forms(numbers.units, [f"in {name}" if name else spelling.NO_UNIT for name in names]),
            Aspect.NOTATION: Forms(numbers.notations, NOTATIONS),
        }
        cells = self._per_row(np.where(is_number & fits, values, np.nan), np.nan)
        spelled = replace(self._spelling(is_number, lambda: forms), written=self.trimmed)
        column = Column(self.hints.name, decision.meaning, cells, spelled)
        if is_unreadable.any():
            column.is_unreadable = self._per_row(is_unreadable, False)
        is_lossy = is_unreadable | (np.abs(values) >= EXACT_INTEGERS) | spelling.are_zero_padded(self.trimmed)
        if is_lossy.any():
            column.verbatim = self._rows_of(blanked(self.trimmed, pa.array(self.is_marker)))
            column.is_verbatim = self._per_row(is_lossy, False)
            if np.nanmax(np.abs(values), initial=0) >= EXACT_INTEGERS:
                with suppress(pa.ArrowInvalid):
                    column.verbatim, column.is_verbatim = column.verbatim.cast(pa.int64()), None
        return column

    def _rows_of(self, distinct: Cells) -> Cells:
        return distinct.take(pa.array(self.codes, mask=self.codes < 0) if self._has_nulls else self.codes)

    def _moments(self, decision: Decision) -> Column:
        day_first, is_missing = decision.meaning.day_first, self.is_marker
        if decision.time_numbering:
            values = self._numbers(decision.mark).values
            is_missing = self.is_marker | np.isinf(values)
            local = TIME_NUMBERINGS[decision.time_numbering].seconds(np.where(is_missing, np.nan, values))
            offsets, layouts = np.zeros(len(local)), Forms(np.zeros(len(local), int), [f"as {decision.time_numbering}"])
        else:
            times = self._times
            local, offsets = times.local[int(day_first is False)], times.offsets
            if day_first is None:
                local = np.where(np.isnan(local) | (times.local[0] == times.local[1]), local, np.inf)
            order = {True: ("DD", "MM"), False: ("MM", "DD"), None: ("NN", "NN")}[day_first]
            layouts = Forms(times.layouts, [f"as {name.format(*order)}" for name in LAYOUT_NAMES])
        is_time = ~np.isnan(local)
        local = np.where(np.isinf(local), np.nan, local)
        column = Column(self.hints.name, decision.meaning, self._rows_of(blanked(self.trimmed, pa.array(~is_time))))
        column.spelling = self._spelling(is_time, lambda: {Aspect.DATE_LAYOUT: layouts})
        column.times = Times(self._per_row(local - offsets, np.nan), self._per_row(local, np.nan))
        if (is_unreadable := ~is_time & ~is_missing).any():
            column.is_unreadable = self._per_row(is_unreadable, False)
            column.verbatim = self._rows_of(blanked(self.trimmed, pa.array(is_missing)))
        return column

    def _words(self, decision: Decision) -> Column:
        meaning, text = decision.meaning, self._text
        markers = tuple(word for word in patterns.MISSING_IN_TEXT if word != "NA" or not decision.is_na_a_value)
        is_missing = flags(among(text, markers + self.hints.na))
        if meaning.type is CellType.NUMBER:
            is_missing = self.is_marker
            text = pc.replace_substring_regex(text, r"^\+|[.,]0*$", "")
        present = blanked(text, pa.array(is_missing))
        is_as_written = present.equals(self.written)
        is_raw = is_as_written and not pa.types.is_dictionary(self.raw.type)
        column = Column(self.hints.name, meaning, self.raw if is_raw else self._rows_of(present))
        is_prose = meaning.role is Role.FREE_TEXT
        column.spelling = self._spelling(~is_missing, lambda: spelling.text_forms(text, is_prose))
        if is_as_written:
            column.categories = self.codes, self.written
        if self.is_padded.any() and meaning.kind is Kind.TEXT:
            column.verbatim = self._rows_of(blanked(self.written, pa.array(is_missing)))
        return column
