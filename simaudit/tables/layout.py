"""Finds the table among the rows of a text file or sheet: titles, header, units and footers."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from simaudit.errors import SimauditError
from simaudit.tables.spelling import cell_shape

Row = Sequence[str]

_LAST_HEADER_ROW = 30
_TOTALS = re.compile(r"(?i)(?:(?:grand )?totals?|sum|summe|gesamt|totale|合计|总计|合計):?")
_REMARK = re.compile(r"[:：©]|^[#*(`-]|(?:\S+ ){5}\S|^(?i:end of\b|\d+ (?:rows?|records?)\b)")


@dataclass(frozen=True)
class Layout:
    """Positions count the rows given to `find_layout`, blank ones too."""

    header: int | None
    first_data: int
    width: int
    typed: frozenset[int]  # the columns that hold numbers or dates
    has_total_rows: bool  # "Total" is one of the table's own categories
    starts_with_remarks: bool  # the first column's own cells read like footers


def filled(row: Row) -> int:
    return len(row) - row.count("")


def _typed_columns(body: Sequence[Row]) -> frozenset[int]:
    balance = [0] * max(map(len, body), default=0)
    for row in body:
        for position, cell in enumerate(row):
            balance[position] += {"value": 1, "word": -1, "missing": 0}[cell_shape(cell)]
    return frozenset(position for position, votes in enumerate(balance) if votes > 0)


def _votes(row: Row, typed: frozenset[int]) -> tuple[int, int]:
    """How many of the row's cells in typed columns are words, and how many are values."""
    shapes = [cell_shape(cell) for position, cell in enumerate(row) if position in typed]
    return shapes.count("word"), shapes.count("value")


def _is_wordy(row: Row, typed: frozenset[int]) -> bool:
    words, values = _votes(row, typed)
    return words > 0 and values == 0


def find_layout(name: str, rows: Sequence[Row], header: bool | None, starts_here: bool) -> Layout:
    """`rows` are the file's first rows with their cells stripped; at least one is not blank."""
    used = [index for index, row in enumerate(rows) if filled(row)]
    body = [rows[index] for index in used[len(used) // 2 :]]
    body = body[: max(3, 2_000 // len(body[0]))]
    typed = _typed_columns(body) if len(used) > 1 else frozenset()
    start = used[0] if starts_here else _first_table_row(rows, used, body, typed)
    below = [rows[index] for index in used if index > start]
    if header is None:
        header = _is_header(name, rows[start], below, typed, start + 1)
    has_totals = sum(bool(_TOTALS.fullmatch(next(filter(None, row)))) for row in below) > 1
    has_remarks = 0 not in typed and any(_REMARK.search(row[0]) for row in below[: len(below) // 2])
    if not header:
        usual = statistics.mode(len(row) for row in [rows[start], *below])
        return Layout(None, start, max(usual, len(rows[start])), typed, has_totals, has_remarks)
    first_data = start + 1
    if len(below) > 2 and _is_units(below[0], rows[start], typed):
        first_data = next(index for index in used if index > start) + 1
    return Layout(start, first_data, len(rows[start]), typed, has_totals, has_remarks)


def _first_table_row(rows: Sequence[Row], used: list[int], body: list[Row], typed: frozenset[int]) -> int:
    usual_filled = statistics.median_high(filled(row) for row in body)
    usual_length = statistics.median_high(len(row) for row in body)

    def is_title(row: Row) -> bool:
        if row[0].startswith(("```", "# ")) and len(row) != usual_length:
            return True
        if not row[0] and filled(row) == len(row) - 1:  # names beside an unnamed index
            return False
        if filled(row) > usual_filled / 2 and (filled(row) > 1 or usual_length == 1):
            return False
        words, values = _votes(row, typed)
        return not (values and not words and len(row) == usual_length)

    candidates = (index for index in used[:_LAST_HEADER_ROW] if not is_title(rows[index]))
    start = previous = next(candidates, used[0])
    for index in candidates:
        if _votes(rows[previous], typed)[1] > max(1, len(typed) / 2):
            break  # the data has begun
        row, best, previous = rows[index], rows[start], index
        follows_gap = not filled(rows[index - 1])
        if not typed:
            start = index if follows_gap and len(row) > len(best) else start
        elif filled(row) >= max(usual_filled, filled(best)) and _is_wordy(row, typed) and row != best:
            # Fuller names follow export details or group names; so do equally full ones after a gap.
            is_fuller = len(set(row) - {""}) > len(set(best) - {""}) and not _is_bracketed(row)
            start = index if is_fuller or follows_gap else start
    return start


def _is_bracketed(row: Row) -> bool:
    return any(cell.startswith(("(", "[")) for cell in row)


def _is_units(row: Row, names: Row, typed: frozenset[int]) -> bool:
    words, values = _votes(row, typed)
    untyped_are_blank = not any(cell for position, cell in enumerate(row) if position not in typed)
    return not values and words > 0 and (words > 1 or (untyped_are_blank and len(names) > 1) or _is_bracketed(row))


def _is_header(name: str, row: Row, below: Sequence[Row], typed: frozenset[int], line: int) -> bool:
    words, values = _votes(row, typed)
    if not words and not values:
        # Among words only: a name does not come back as a value of its own column.
        repeats = sum(any(other[at : at + 1] == [cell] for other in below) for at, cell in enumerate(row) if cell)
        return repeats <= filled(row) / 2 and not all(cell_shape(cell) == "value" for cell in row)
    if words >= values or _are_numbered_names(row, below, typed):
        return True
    if not words:
        return False
    raise SimauditError(
        f"{name}: line {line} mixes words and numbers above columns of numbers, so it could be a header or data. "
        "Pass --header or --no-header."
    )


def _numbers(row: Row, positions: Sequence[int]) -> list[float]:
    try:
        return [float(row[position]) for position in positions]
    except (ValueError, IndexError):
        return []


def _is_ordered(numbers: Sequence[float]) -> bool:
    return all(a < b for a, b in pairwise(numbers)) or all(a > b for a, b in pairwise(numbers))


def _are_numbered_names(row: Row, below: Sequence[Row], typed: frozenset[int]) -> bool:
    """Years, dates, 0, 1, 2… or wavelengths used as column names."""
    positions = [at for at in sorted(typed) if at < len(row) and cell_shape(row[at]) == "value"]
    if len(positions) < 2 or len({row[at] for at in positions}) < len(positions):
        return False
    data = [numbers for other in below[:20] if (numbers := _numbers(other, positions))]
    names = _numbers(row, positions)
    if not names:  # dates above plain numbers
        return bool(data) and not any(_numbers(row, [at]) or "," in row[at] for at in positions)
    if not _is_ordered(names):
        return False

    def are_years(numbers: Sequence[float]) -> bool:
        return all(number.is_integer() and 1800 <= number <= 2200 for number in numbers)

    if are_years(names) and all(row[at].isdigit() for at in positions):
        return not data or not all(map(are_years, data))
    if [row[at] for at in positions] in ([str(n + first) for n in range(len(names))] for first in (0, 1)):
        has_fractions = any(not number.is_integer() for numbers in data for number in numbers)
        if has_fractions or not row[0] or (len(names) > 3 and not all(map(_is_ordered, data))):
            return True
    return len(names) >= 10 and bool(data) and not any(map(_is_ordered, data))


def is_footer(row: Row, layout: Layout) -> bool:
    """Whether a last row is a source note, a row count or a total, and not data."""
    first, is_short = next(cell for cell in row if cell), len(row) < layout.width
    if _TOTALS.fullmatch(first):
        is_labelled_sum = bool(layout.typed) and sum(cell_shape(cell) == "word" for cell in row) == 1
        return is_labelled_sum and not layout.has_total_rows
    if first.startswith("```"):
        return True
    if not row[0] or cell_shape(first) != "word":
        return False
    is_remark = bool(_REMARK.search(first)) and not layout.starts_with_remarks
    if is_remark and len(row) != layout.width:
        return True
    if filled(row) > max(1, layout.width // 2) or _votes(row, layout.typed)[1]:
        return False
    if layout.width == 1:
        return is_remark and bool(layout.typed)
    is_sentence = is_short and len(first.split()) > 2 and not layout.starts_with_remarks
    return (is_remark and bool(layout.typed)) or is_sentence or (0 in layout.typed and filled(row) == 1)
