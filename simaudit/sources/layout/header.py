"""Finds where the table starts among the rows of a text file or sheet: below titles, with a header or none."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from simaudit.cells.patterns import cell_shape
from simaudit.errors import SimauditError

Row = Sequence[str]

_LAST_HEADER_ROW = 60
_FAULT = re.compile(r"(?i)^#|err|fail|invalid|unknown|timeout")
_RULE = re.compile(r"[-=+: ]*")


@dataclass(frozen=True)
class Layout:
    """Positions count the rows given to `find_layout`, blank ones too."""

    top: int
    first_data: int
    names: Row | None
    width: int
    typed: frozenset[int]  # the columns that hold numbers or dates


def filled(row: Row) -> int:
    return len(row) - row.count("")


def _typed_columns(body: Sequence[Row]) -> frozenset[int]:
    balance = [0] * max(map(len, body), default=0)
    for row in body:
        for position, cell in enumerate(row):
            balance[position] += {"value": 1, "word": -1, "missing": 0}[cell_shape(cell)]
    return frozenset(position for position, votes in enumerate(balance) if votes > 0)


def votes(row: Row, typed: frozenset[int]) -> tuple[int, int]:
    """How many of the row's cells in typed columns are words, and how many are values."""
    shapes = [cell_shape(cell) for position, cell in enumerate(row) if position in typed]
    return shapes.count("word"), shapes.count("value")


def _is_wordy(row: Row, typed: frozenset[int]) -> bool:
    """Words alone above the numbers, and not those that a broken sensor or formula writes."""
    words, values = votes(row, typed)
    return words > 0 and values == 0 and not all(_FAULT.search(row[at]) for at in typed if at < len(row) and row[at])


def find_layout(name: str, rows: Sequence[Row], header: bool | None, starts_here: bool) -> Layout:
    """`rows` are the file's first rows with their cells stripped; at least one is not blank."""
    used = [index for index, row in enumerate(rows) if filled(row)]
    body = [rows[index] for index in used[len(used) // 2 :]]
    body = body[: max(3, 2_000 // len(body[0]))]
    typed = _typed_columns(body) if len(used) > 1 else frozenset()
    top = used[0] if starts_here else _first_table_row(rows, used, body, typed)
    following = [index for index in used if index > top]
    below = [rows[index] for index in following]
    usual = statistics.mode(len(row) for row in below or [rows[top]])
    is_told = starts_here and header is not None
    if header is None:
        header = _is_header(name, rows[top], below, typed, top + 1)
    if not header:
        return Layout(top, top, None, max(usual, len(rows[top])), typed)
    names, first_data = _aligned_names(rows[top], below, usual), top + 1
    for at, index in enumerate(following[: 0 if is_told else 2]):
        if not _is_under_header(rows[index], below[at + 1 :], typed):
            break
        first_data = index + 1
    return Layout(top, first_data, names, len(names), typed)


def _aligned_names(row: Row, below: Sequence[Row], usual: int) -> Row:
    if row[0] == "#" and len(row) == usual + 1:  # NumPy writes its header as a comment
        return row[1:]
    if len(row) == usual - 1 and all(other[0] == str(number) for number, other in enumerate(below[:5], 1)):
        return ["", *row] if len(below) > 1 else row  # R gives its row numbers no name
    return [row[0].removeprefix("# "), *row[1:]]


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
        words, values = votes(row, typed)
        return not (values and not words and len(row) == usual_length)

    candidates = (index for index in used[:_LAST_HEADER_ROW] if not is_title(rows[index]))
    start = previous = next(candidates, used[0])
    data_rows = 0
    for index in candidates:
        words, values = votes(rows[previous], typed)
        data_rows += values > words and values > min(1, len(typed) - 1) and (previous != start or not words)
        if data_rows > 2:
            break
        row, best, previous = rows[index], rows[start], index
        follows_gap = not filled(rows[index - 1])
        if not typed:
            start = index if follows_gap and len(row) > len(best) else start
        elif filled(row) >= usual_filled and row != best and _is_wordy(row, typed) and not _is_bracketed(row):
            # The names come after export details, group names, or a small table of its own above a gap.
            is_fuller = len(set(row) - {""}) > len(set(best) - {""})
            follows_details = all(votes(best, typed)) and len(set(row)) == len(row)
            start = index if follows_gap or (not data_rows and (is_fuller or follows_details)) else start
    return start


def _is_bracketed(row: Row) -> bool:
    return any(cell.startswith(("(", "[")) for cell in row)


def _is_under_header(row: Row, later: Sequence[Row], typed: frozenset[int]) -> bool:
    """A rule of dashes, or a row of units."""
    if any("---" in cell for cell in row) and all(map(_RULE.fullmatch, row)):
        return True
    if len(later) < 2 or not _is_wordy(row, typed):
        return False
    has_no_text = all(cell_shape(cell) == "missing" for at, cell in enumerate(row) if at not in typed)
    comes_back = any(
        row[at] and other[at : at + 1] == [row[at]] for other in later[2:] for at in typed if at < len(row)
    )
    return not comes_back and (_is_bracketed(row) or (has_no_text and len(row) > 1))


def _is_header(name: str, row: Row, below: Sequence[Row], typed: frozenset[int], line: int) -> bool:
    words, values = votes(row, typed)
    if not words and not values:
        # Among words only: a name does not come back as a value of its own column.
        repeats = sum(any(other[at : at + 1] == [cell] for other in below) for at, cell in enumerate(row) if cell)
        return repeats <= filled(row) / 2 and not all(cell_shape(cell) == "value" for cell in row)
    verdict = True if words >= values else _are_numbered_names(row, below, typed)
    if verdict is None or (words and not verdict):
        raise SimauditError(f"{name}: line {line} could be a header or data. Pass --header or --no-header.")
    return verdict


def _numbers(row: Row, positions: Sequence[int]) -> list[float]:
    try:
        return [float(row[position]) for position in positions]
    except (ValueError, IndexError):
        return []


def _is_ordered(numbers: Sequence[float]) -> bool:
    return all(a < b for a, b in pairwise(numbers)) or all(a > b for a, b in pairwise(numbers))


def _are_years(numbers: Sequence[float]) -> bool:
    return all(number.is_integer() and 1800 <= number <= 2200 for number in numbers)


def _are_numbered_names(row: Row, below: Sequence[Row], typed: frozenset[int]) -> bool | None:
    """Whether the values are years, dates, 0, 1, 2… or wavelengths used as column names. None if they may be."""
    positions = [at for at in sorted(typed) if at < len(row) and cell_shape(row[at]) == "value"]
    cells = [row[at] for at in positions]
    if len(set(cells)) < len(cells):
        return False
    data = [numbers for other in below[:30] if (numbers := _numbers(other, positions))]
    names = _numbers(row, positions)
    if not names:  # dates above plain numbers
        return len(cells) > 1 and bool(data) and not any(_numbers([cell], [0]) or "," in cell for cell in cells)
    if not data or not _is_ordered(names):
        return not data and len(names) > 1 and _are_years(names)
    columns = list(zip(*data, strict=True))
    are_whole = all(map(str.isdigit, cells))
    over_fractions = are_whole and all(sum(value % 1 != 0 for value in column) > len(column) / 2 for column in columns)
    are_far = all(_is_far(name, column) for name, column in zip(names, columns, strict=True))
    if are_whole and _are_years(names) and not all(map(_are_years, data)):
        return len(names) > 1 or over_fractions or are_far
    if cells == [str(number) for number in range(len(cells))]:  # as pandas names columns
        is_unlike_data = over_fractions or (len(names) > 3 and not all(map(_is_ordered, data)))
        if (not row[0] and below[0][0] == "0") or (len(names) > 1 and is_unlike_data):
            return True
    if len(names) >= 10 and not any(map(_is_ordered, data)):
        return True
    return None if len(names) > 1 and are_whole and (are_far or (over_fractions and len(names) > 2)) else False


def _is_far(value: float, others: Sequence[float]) -> bool:
    low, high = min(others), max(others)
    return len(others) > 2 and max(low - value, value - high) > 10 * (high - low) > 0
