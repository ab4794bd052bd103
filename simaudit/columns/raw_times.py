"""Cells that are typed as times or are all written in ISO 8601, and cells that are neither numbers nor text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells, as_text, flags
from simaudit.cells.date_layouts import ISO_DATE
from simaudit.cells.spelling import UNPADDED, Aspect, uniform_spelling
from simaudit.cells.times import seconds_of_typed
from simaudit.columns.deciding import Decision, Hints
from simaudit.columns.evidence import Evidence
from simaudit.columns.raw import RawCells
from simaudit.columns.raw_text import RawText
from simaudit.table import CellType, Column, Kind, Times

_ISO_FORMS = {Aspect.DATE_LAYOUT: f"as {ISO_DATE}", Aspect.PADDING: UNPADDED}


class RawTimes(RawCells):
    def __init__(self, raw: Cells, typed: Cells, hints: Hints) -> None:
        self.raw, self.typed, self.hints = raw, typed, hints

    @classmethod
    def of_text(cls, raw: Cells, hints: Hints) -> "RawTimes | None":
        """None unless every cell is an ISO time with no zone, or every cell one in UTC."""
        first = (raw[0].as_py() or "") if len(raw) else ""
        is_utc = first.endswith("Z")
        if first[4:5] != "-" or hints.na or (is_utc and not pc.all(pc.ends_with(raw, "Z")).as_py()):
            return None
        try:
            return cls(raw, raw.cast(pa.timestamp("ns", "UTC" if is_utc else None)), hints)
        except pa.ArrowInvalid:
            return None

    def evidence(self, repeats: np.ndarray | None = None) -> Evidence:
        count = len(self.raw) - self.raw.null_count if repeats is None else int(repeats @ flags(self.raw.is_valid()))
        seen = Evidence(CellType.TIME if self.raw is self.typed else "", cells=count, times=count)
        seen.count_distinct = lambda: pc.count_distinct(self.typed).as_py()
        return seen

    def column(self, decision: Decision) -> Column:
        if decision.meaning.kind is not Kind.TIME:
            return RawText(as_text(self.raw), self.hints, decision).column(decision)
        local = seconds = seconds_of_typed(self.typed)
        if getattr(self.typed.type, "tz", None) not in (None, "UTC"):
            local = seconds_of_typed(pc.local_timestamp(self.typed))
        spelling = None if self.raw is self.typed else uniform_spelling(flags(self.raw.is_null()), _ISO_FORMS)
        return Column(self.hints.name, decision.meaning, self.raw, spelling, times=Times(seconds, local))


class RawOther(RawCells):
    """Nested or binary cells, or nothing but nulls."""

    def __init__(self, raw: Cells, hints: Hints) -> None:
        self.raw, self.hints = raw, hints

    def evidence(self) -> Evidence:
        count = len(self.raw) - self.raw.null_count
        held = "nested values" if pa.types.is_nested(self.raw.type) else "binary values"
        return Evidence(held if count else "", cells=count)

    def column(self, decision: Decision) -> Column:
        if decision.meaning.kind is Kind.OTHER:
            return Column(self.hints.name, decision.meaning, self.raw)
        return RawText(as_text(self.raw), self.hints, decision).column(decision)
