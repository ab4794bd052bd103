"""Finds where the table starts among the rows of a text file or sheet: below titles, with a header or none."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from simaudit.sources.layout.names import is_header, joined_names
from simaudit.sources.layout.rows import Row, count_shapes, filled, is_wordy, shape

_LAST_HEADER_ROW = 60  # leaves most of the head to show what the table's rows are like
_MOST_FURTHER_HEADERS = 3  # a description, a unit and a type
_RULE = re.compile(r"[-=+: ]*")


@dataclass(frozen=True)
class Layout:
    """Positions count the rows given to `find_layout`, blank ones too."""

    top: int
    first_data: int
    names: Row | None
    width: int
    typed: frozenset[int]  # the columns that hold numbers or dates


def _typed_columns(body: Sequence[Row]) -> frozenset[int]:
    balance = [0] * max(map(len, body), default=0)
    for row in body:
        for position, cell in enumerate(row):
            balance[position] += {"value": 1, "word": -1, "missing": 0}[shape(cell)]
    return frozenset(position for position, votes in enumerate(balance) if votes > 0)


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
        header = is_header(name, rows[top], below, typed, top + 1)
    if not header:
        return Layout(top, top, None, max(usual, len(rows[top])), typed)
    headers, first_data = [_aligned_names(rows[top], below, usual)], top + 1
    for index in following[: 0 if is_told else _MOST_FURTHER_HEADERS]:
        if not _is_under_header(rows[index], headers[0], rows[index + 1 :], typed):
            break
        headers.append(rows[index])
        first_data = index + 1
    if top and not starts_here and _groups_names(rows[top - 1], headers[0]):
        top, headers = top - 1, [rows[top - 1], *headers]
    names = joined_names(headers)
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
        words, values = count_shapes(row, typed)
        return not (values and not words and len(row) == usual_length)

    candidates = (index for index in used[:_LAST_HEADER_ROW] if not is_title(rows[index]))
    start = previous = next(candidates, used[0])
    data_rows = 0
    for index in candidates:
        words, values = count_shapes(rows[previous], typed)
        data_rows += values > words and values > min(1, len(typed) - 1) and (previous != start or not words)
        if data_rows > 2:
            break
        row, best, previous = rows[index], rows[start], index
        follows_gap = not filled(rows[index - 1])
        if not typed:
            start = index if follows_gap and len(row) > len(best) else start
        elif filled(row) >= usual_filled and row != best and is_wordy(row, typed) and not _is_bracketed(row):
            # The names come after export details, group names, or a small table of its own above a gap.
            is_fuller = len(set(row) - {""}) > len(set(best) - {""})
            follows_details = all(count_shapes(best, typed)) and len(set(row)) == len(row)
            start = index if follows_gap or (not data_rows and (is_fuller or follows_details)) else start
    return start


def _is_bracketed(row: Row) -> bool:
    return any(cell.startswith(("(", "[")) for cell in row)


def _groups_names(row: Row, names: Row) -> bool:
    """Whether the row tells apart the names below it, as a survey's questions do its answers."""
    is_needed = len(set(names) - {""}) < filled(names) or any(cell.endswith("?") for cell in row)
    return len(row) == len(names) and filled(row) > 1 and is_needed


def _is_under_header(row: Row, names: Row, later: Sequence[Row], typed: frozenset[int]) -> bool:
    """A rule of dashes, or words above the typed columns: units, descriptions or a survey's answers."""
    if any("---" in cell for cell in row) and all(map(_RULE.fullmatch, row)):
        return True
    if sum(map(any, later)) < 2 or row == names or not is_wordy(row, typed):
        return False
    # What comes back further down is data. Under a question that spans columns, though, its answers do.
    watched = [at for at, cell in enumerate(row) if shape(cell) == "word" and (at in typed or all(names))]
    body = takewhile(any, later[2:])  # a legend below a blank line may say the same again
    if any(other[at : at + 1] == [row[at]] for other in body if other != row for at in watched):
        return False
    # One word beside other text is as likely a typing error.
    has_no_text = all(shape(cell) == "missing" for at, cell in enumerate(row) if at not in typed)
    return count_shapes(row, typed)[0] > 1 or _is_bracketed(row) or not all(names) or (has_no_text and len(row) > 1)
