"""Reads one column batch after batch, and keeps the evidence that its kind rests on."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells, codes_of, encoded, floats, whole
from simaudit.cells.times import TICKS_PER_SECOND
from simaudit.columns.deciding import Decision, Hints, are_fractions_a_measure, decide, settle_mark
from simaudit.columns.evidence import Evidence
from simaudit.columns.raw import RawCells
from simaudit.columns.raw_numbers import RawNumbers
from simaudit.columns.raw_repeats import RawRepeats, is_repetitive
from simaudit.columns.raw_text import RawText
from simaudit.columns.raw_times import RawOther, RawTimes
from simaudit.errors import require
from simaudit.table import MEASURE, CellType, Column, Kind, Tally

_FLOAT = pa.float64()
_A_MEASURE = Decision(MEASURE)
_CODED_TEXT = pa.dictionary(pa.int32(), pa.large_string())  # roomy enough for all the chunks together


def _is_text(held: pa.DataType) -> bool:
    return pa.types.is_string(held) or pa.types.is_large_string(held)


def _is_coded_text(raw: Cells) -> bool:
    """Whether its dictionaries can be joined, and are less work than its cells."""
    if not _is_text(raw.type.value_type) or raw.null_count == len(raw):
        return False
    dictionaries = [chunk.dictionary for chunk in getattr(raw, "chunks", [raw])]
    return sum(map(len, dictionaries)) <= len(raw) and not any(values.null_count for values in dictionaries)


def _raw_text(raw: Cells, hints: Hints, so_far: Decision | None) -> RawCells:
    known = so_far.meaning if so_far else hints.expected
    if hints.declared is Kind.TEXT or (known and known.type is CellType.TEXT) or (so_far and so_far.mark == ","):
        return RawText(raw, hints, so_far)
    if pa.types.is_dictionary(raw.type):
        return RawRepeats.of_text(codes_of(raw), hints) or RawText(raw, hints, so_far)
    if is_repetitive(raw):
        text = encoded(raw)
        return RawRepeats.of_text(text, hints) or RawText(raw, hints, so_far, text)
    return RawNumbers.of_text(raw, hints) or RawTimes.of_text(raw, hints) or RawText(raw, hints, so_far)


def _raw_cells(raw: Cells, hints: Hints, is_typed: bool, so_far: Decision | None) -> RawCells:
    if not isinstance(raw, np.ndarray) and raw.type == _FLOAT and raw.null_count < len(raw):
        return RawNumbers(raw, floats(raw), hints, is_typed)  # spares each column of a wide table the tests below
    if isinstance(raw, np.ndarray):
        return RawNumbers(raw, raw.astype(np.float64, copy=False), hints, is_typed)
    if pa.types.is_dictionary(raw.type):
        if _is_coded_text(raw):
            return _raw_text(whole(raw.cast(_CODED_TEXT)), hints, so_far)
        raw = raw.cast(raw.type.value_type)
    held = raw.type
    if pa.types.is_binary(held) or pa.types.is_large_binary(held) or pa.types.is_string_view(held):
        with suppress(pa.ArrowInvalid):  # older writers store text as plain bytes
            raw = raw.cast(pa.large_string())
    if raw.null_count == len(raw):
        return RawOther(pa.nulls(len(raw)), hints)
    if _is_text(raw.type):
        return _raw_text(raw, hints, so_far)
    if pa.types.is_duration(held):
        raw = pc.divide(raw.cast(pa.int64()).cast(pa.float64(), safe=False), TICKS_PER_SECOND[held.unit])
    numeric = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean
    if any(test(raw.type) for test in numeric):
        return RawNumbers(raw, floats(raw), hints, is_typed)
    return RawTimes(raw, raw, hints) if pa.types.is_temporal(held) else RawOther(raw, hints)


class ColumnReader:
    """Without a `decision` from an earlier pass, the first batch makes one."""

    def __init__(self, hints: Hints, is_typed: bool, decision: Decision | None = None) -> None:
        self.hints, self.is_typed, self.decision = hints, is_typed, decision
        self.unreadable, self._rows = Tally(), 0
        self._seen: Evidence | None = None

    def read(self, raw: Cells, is_whole_column: bool = False) -> Column:
        cells = _raw_cells(raw, self.hints, self.is_typed, self.decision)
        # Gathering and weighing the evidence would take half of the time for a wide table.
        is_plain = is_whole_column and isinstance(cells, RawNumbers) and cells.has_fractions
        if is_plain and are_fractions_a_measure(self.hints):
            return cells.column(_A_MEASURE)
        seen = cells.evidence()
        if self.hints.declared in (Kind.NUMBER, Kind.TIME):  # the count of distinct cells only helps to find a kind
            seen.fingerprints = Evidence().fingerprints
        self._seen = seen if self._seen is None else self._seen + seen
        self.decision = self.decision or decide(self._seen, self.hints)
        if self.decision.meaning.kind is Kind.OTHER and not isinstance(cells, RawOther):
            column = Column.blank(self.hints.name, len(raw), self.decision.meaning)
        else:
            column = cells.column(self.decision)
        column.tally_unreadable(self.unreadable, self._rows)
        self._rows += len(raw)
        return column

    def final_decision(self) -> Decision:
        """What all the cells read so far call for."""
        assert self._seen is not None
        return decide(self._seen, self.hints)

    def refuse_unclear_mark(self, table: str) -> None:
        if self._seen is None or self.decision is None:
            return
        require(
            self.decision.meaning.kind is not Kind.NUMBER or settle_mark(self._seen, self.hints.style),
            f"{table}, column {self.hints.name}: '{self._seen.unclear_number}' could have a decimal mark or a "
            "thousands separator, and nothing in the file tells which. Pass --decimal . or --decimal ,",
        )
