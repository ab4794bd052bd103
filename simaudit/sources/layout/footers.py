"""Tells the notes and totals below a table from its last rows."""

import re
from collections.abc import Sequence

from simaudit.cells.patterns import cell_shape
from simaudit.sources.layout.header import Layout, Row, filled, votes

_SUMMARY = re.compile(
    r"(?i)(?:(?:grand |sub)?total[es]?(?: g[eé]\w+)?|sum|summe|gesamt\w*|average|mean|median|合计|总计|合計|平均):?"
)
_REMARK = re.compile(
    r"(?i)^(?:(?:data )?sources?|notes?|quelle|fuente|generated|exported|copyright|end of|last updated)\b"
    r"|^[#*`©注]|来源|(?:\S+ ){5}\S"
)
_ROW_COUNT = re.compile(r"(?i)\(?\d+ (?:rows?|records?)\b.*")


class Footers:
    def __init__(self, layout: Layout, first_rows: Sequence[Row]) -> None:
        self.layout = layout
        # What the table's own rows look like is no sign of a footer.
        earlier = first_rows[: max(1, len(first_rows) - 3)]
        self._has_summaries = any(_SUMMARY.fullmatch(next(filter(None, row))) for row in earlier)
        self._has_remarks = 0 not in layout.typed and any(_REMARK.search(row[0]) for row in earlier)

    def include(self, row: Row, may_be_cut: bool = False) -> bool:
        """`may_be_cut` says that the row has no line end, so that it could be the start of a row of data."""
        layout = self.layout
        first, is_short = next(filter(None, row)), len(row) < layout.width
        if first.startswith("```") or (filled(row) == 1 and _ROW_COUNT.fullmatch(first)):
            return True
        if _SUMMARY.fullmatch(first):
            words = [cell for cell in row if cell_shape(cell) == "word" and cell.lower() not in ("all", "total")]
            return bool(layout.typed) and words in ([], [first]) and not self._has_summaries
        if not row[0] or cell_shape(first) != "word":
            return False
        is_remark = bool(_REMARK.search(first)) and not self._has_remarks
        if len(row) != layout.width and (is_remark or re.match(r"\D+[:：]\s*\D", first)) and not self._has_remarks:
            return True
        if (may_be_cut and is_short) or filled(row) > max(1, layout.width // 2) or votes(row, layout.typed)[1]:
            return False
        is_alone = layout.width > 1 and filled(row) == 1
        is_sentence = is_short and len(first.split()) > 2 and not self._has_remarks
        return (is_remark and bool(layout.typed)) or is_sentence or (is_alone and 0 in layout.typed)
