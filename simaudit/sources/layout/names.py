"""Whether a table's first row names its columns, and the names that several header rows make."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from simaudit.errors import SimauditError
from simaudit.sources.layout.rows import Row, count_shapes, filled, shape

_ROWS_COMPARED = 30  # few, as each is parsed in Python for every column


def joined_names(headers: Sequence[Row]) -> Row:
    """The first row's names, or a survey's questions. A name that spans columns is joined to those below it."""
    full = [row for row in headers if len(row) == len(headers[0])]
    upper, *rest = full[max(range(len(full)), key=lambda at: sum(cell.endswith("?") for cell in full[at])) :]
    if not rest:
        return upper
    groups, group = [], ""
    for name, lower in zip(upper, rest[0], strict=True):
        group = name or (group if lower else "")
        groups.append(group)
    sizes = Counter(groups)
    return [
        group if group and sizes[group] == 1 else f"{group} {lower}".strip()
        for group, lower in zip(groups, rest[0], strict=True)
    ]


def is_header(name: str, row: Row, below: Sequence[Row], typed: frozenset[int], line: int) -> bool:
    words, values = count_shapes(row, typed)
    if not words and not values:
        verdict = _are_names_among_words(row, [other for other in below if other != row])
    elif words >= values:
        verdict = True
    elif (verdict := _are_numbered_names(row, below, typed)) is False and (words or _tops_codes(row, below)):
        verdict = None
    if verdict is None:
        raise SimauditError(f"{name}: line {line} could be a header or data. Pass --header or --no-header.")
    return verdict


def _are_names_among_words(row: Row, below: Sequence[Row]) -> bool | None:
    """A name neither comes back in its own column nor is built like the codes there. None if one of them does."""
    repeats = [sum(other[at : at + 1] == [cell] for other in below) for at, cell in enumerate(row) if cell]
    if sum(map(bool, repeats)) > filled(row) / 2 or all(shape(cell) == "value" for cell in row):
        return False
    if any(_is_like_codes(cell, _column(below, at)) for at, cell in enumerate(row)):
        return False
    return None if len(row) > 1 and max(repeats, default=0) > 1 else True


def _tops_codes(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row starts with a plain word, and all below it with codes: store, m1, m2, m3."""
    codes = _column(below, 0)
    are_codes = len(codes) > 2 and all(shape(code) == "word" and re.search(r"\d", code) for code in codes)
    return are_codes and row[0].isalpha() and shape(row[0]) == "word"


def _column(rows: Sequence[Row], at: int) -> list[str]:
    return [row[at] for row in rows[:_ROWS_COMPARED] if at < len(row) and row[at]]


def _is_like_codes(cell: str, below: Sequence[str]) -> bool:
    """An address above addresses, or AB-1234 above CD-5678. Names have a digit or two at most."""
    if sign := next((sign for sign in ("@", "://") if sign in cell[1:]), None):
        return sum(sign in other for other in below) > len(below) / 2
    if sum(map(str.isdigit, cell)) < 3:
        return False
    build, *others = (re.sub(r"[^\W\d]+", "a", re.sub(r"\d", "9", text)) for text in [cell, *below])
    return others.count(build) > len(others) / 2


def _numbers(row: Row, positions: Sequence[int]) -> list[float]:
    try:
        return [float(row[position]) for position in positions]
    except (ValueError, IndexError):
        return []


def _is_ordered(numbers: Sequence[float]) -> bool:
    return all(a < b for a, b in pairwise(numbers)) or all(a > b for a, b in pairwise(numbers))


def _is_evenly_spaced(numbers: Sequence[float]) -> bool:
    return len(numbers) > 2 and len({b - a for a, b in pairwise(numbers)}) == 1


def _are_years(numbers: Sequence[float]) -> bool:
    return all(number.is_integer() and 1800 <= number <= 2200 for number in numbers)


def _are_numbered_names(row: Row, below: Sequence[Row], typed: frozenset[int]) -> bool | None:
    """Whether the values are years, dates, 0, 1, 2… or wavelengths used as column names. None if they may be."""
    positions = [at for at in sorted(typed) if at < len(row) and shape(row[at]) == "value"]
    cells = [row[at] for at in positions]
    if len(set(cells)) < len(cells):
        return False
    data = [numbers for other in below[:_ROWS_COMPARED] if (numbers := _numbers(other, positions))]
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
    if _is_evenly_spaced(names) and sum(map(_is_evenly_spaced, data)) < len(data) / 2:  # weeks, sizes or ages
        return (names[:2] == [1, 2] and len(names) > 4) or None
    return None if len(names) > 1 and are_whole and (are_far or (over_fractions and len(names) > 2)) else False


def _is_far(value: float, others: Sequence[float]) -> bool:
    low, high = min(others), max(others)
    return len(others) > 2 and max(low - value, value - high) > 10 * (high - low) > 0
