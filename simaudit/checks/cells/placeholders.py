"""Values that stand in for a missing one."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import among, equal_to, flags, matching
from simaudit.cells.times import DAY
from simaudit.checks.cells.distinct import Distinct
from simaudit.checks.cells.wrong import PLACEHOLDER, WrongCells
from simaudit.columns.names import is_amount_name, name_words
from simaudit.table import Column, Extent

FAULT = "with a placeholder"
# "None", "other" and "not applicable" are answers, and a lone dash or dot is how many tables write a blank.
_WORDS = (
    *("unknown", "not known", "not available", "not provided", "not specified", "unspecified", "no data", "missing"),
    *("tbd", "tba", "todo", "placeholder", "???", "undefined", "null", "n/a", "n.a.", "(blank)", "(null)"),
    *("#value!", "#ref!", "#div/0!", "#name?", "#num!", "[object object]", "0000-00-00", "0000-00-00 00:00:00"),
)
_LONGEST_WORD = 2 + max(map(len, _WORDS))
_NINES = [*(10**digits - 1 for digits in range(2, 13)), 99.9, 99.99, 999.9, 999.99, 999.25, 9999.9, 9999.99, 99999.99]
_INTEGER_LIMITS = [-(2**15), 2**15 - 1, 2**16 - 1, -(2**31), 2**31 - 1, 2**32 - 1, -(2**63), 2**63]
_CUSTOMARY = np.array([-1, *_NINES, *np.negative(_NINES), *_INTEGER_LIMITS], float)
# A float32 column holds -999.9 only roughly.
_CUSTOMARY = np.union1d(_CUSTOMARY, _CUSTOMARY[np.abs(_CUSTOMARY) < 1e7].astype(np.float32))
_FILLER = r"^(?:-1|-9{2,}|\(?0{3}[-0 ()]*0|\(?9{3}[-9 ()]*9)$"  # in place of a code
# Day zero of .NET, SQL Server, spreadsheets and Unix, and the usual spellings of "never".
_FIRST_DAYS = ("0001-01-01", "1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01", "1970-01-01")
_LAST_DAYS = ("2099-01-01", "2099-12-31", "2999-12-31", "9999-01-01", "9999-12-31")
_DAYS = np.array((*_FIRST_DAYS, "1969-12-31", *_LAST_DAYS), "datetime64[D]").astype(np.int64)
_FEWEST_VALUES = 10  # fewer are a code list, in which 0, -1 and 99 mean what its author chose
# A zero that is commoner than this is part of the measure, as with rain, tips and calm days.
_RARE_ZEROS = 0.05
# Zeros pile up at the end of many scales, so only the name can tell that one next to small values is wrong.
_NEVER_ZERO = {"price", "unitprice", "fare", "salary"}
_GLANCED_AT = 20_000  # values, which show a column's usual range without a sort of them all


def placeholder_words(distinct: Distinct) -> list[int]:
    short = np.flatnonzero(np.asarray(pc.binary_length(distinct.texts)) <= _LONGEST_WORD)
    folded = pc.ascii_lower(pc.ascii_trim_whitespace(distinct.texts.take(short)))
    is_placeholder = flags(among(folded, _WORDS))
    is_negative, is_filler = matching(folded, "^-[0-9]"), matching(folded, _FILLER)
    if len(distinct.texts) >= _FEWEST_VALUES and not (is_negative & ~is_filler).any():
        for at in np.flatnonzero(is_filler):
            # A count of ids does pass through 9999, from 9998.
            before = re.sub("9(?=[^0-9]*$)", "8", word := folded[at].as_py())
            before = before if before != word else re.sub("0(?=[^0-9]*$)", "1", word)
            is_placeholder[at] = not equal_to(folded, before).any()
    return short[is_placeholder].tolist()


def could_hold_fillers(column: Column) -> bool:
    """Of a column of whole-number codes, without the cost of finding its distinct values."""
    if not pa.types.is_integer(column.cells.type):
        return True
    return any(re.match(_FILLER, str(end(column.cells).as_py())) for end in (pc.min, pc.max))


def placeholder_numbers(column: Column) -> list[WrongCells]:
    values, (low, high, _) = column.cells, column.extent
    if not low < high:
        return []
    found = np.zeros(len(values), bool)
    if low <= -1 or high >= 99:
        seen = np.append(_glance(values), (low, high))
        customary = np.intersect1d(seen, _CUSTOMARY)
        for value in sorted(customary.tolist(), key=abs, reverse=True):
            if _stands_apart(column.name, value, values[~found]):
                found |= values == value
    if low <= 0 < high and _is_zero_a_gap(column.name, values[~found] if found.any() else values):
        found |= values == 0
    return _cells(column, np.flatnonzero(found))


def _stands_apart(name: str, value: float, values: np.ndarray) -> bool:
    others = values[(values != value) & ~np.isnan(values)]
    if len(others) < 4:
        return False
    count, glanced = int(np.count_nonzero(values == value)), _glance(others)
    if value == -1:
        # The only negative value, and not the thin end of a run such as -1, 0, 1.
        is_spike = count > np.count_nonzero(others <= 1)
        return bool(others.min() >= 0 and is_spike and count > 1 and len(np.unique(glanced)) >= _FEWEST_VALUES)
    # One cell can be the end of a long tail, so it must lie further out than several.
    margin = 1.5 if count > 2 and (value < 0 or value > 1_000) else 3
    if value > 0 and (is_amount_name(name) or np.mean(np.floor(glanced) % 10 == 9) > 0.3):
        margin = 10  # prices do end in nines
    as_far_out = np.count_nonzero(others * np.sign(value) * margin > abs(value))
    return bool(as_far_out <= min(count / 5, len(others) / 100) and (count > 1 or abs(value) > 100))


def _is_zero_a_gap(name: str, values: np.ndarray) -> bool:
    zeros = int(np.count_nonzero(values == 0))
    if not 0 < zeros <= _RARE_ZEROS * len(values) or np.count_nonzero(values < 0) > 0.01 * zeros:
        return False
    positive = values[values > 0]
    glanced = _glance(positive)
    if len(np.unique(glanced)) < _FEWEST_VALUES:
        return False
    if not _NEVER_ZERO.isdisjoint(name_words(name)[-1:]):
        return True
    lower, upper = np.quantile(glanced, [0.25, 0.75])
    return zeros >= 3 and positive.min() > upper - lower > 0  # far below all the rest, as a blood pressure of 0 is


def _glance(values: np.ndarray) -> np.ndarray:
    return values[:: 1 + len(values) // _GLANCED_AT]


def placeholder_dates(column: Column) -> list[WrongCells]:
    if column.times is None:
        return []
    seconds = column.times.local
    low, high, _ = Extent.of(seconds)
    suspects = [day for day in _DAYS.tolist() if low - DAY < day * DAY <= high]
    if not suspects:
        return []
    days = np.floor(seconds / DAY)
    others = days[~np.isin(days, suspects) & ~np.isnan(days)]
    found = np.zeros(len(days), bool)
    for day in suspects:
        on_it = days == day
        # Yearly and monthly series do pass through 1 January 1970, with as many rows as on their other dates.
        nearby = np.unique(others[np.abs(others - day) <= 3_700], return_counts=True)[1]
        if np.count_nonzero(on_it) >= (5 if len(nearby) >= 5 else 2) * nearby.max(initial=0):
            found |= on_it
    rows = np.flatnonzero(found)
    return _cells(column, rows)


def _cells(column: Column, rows: np.ndarray) -> list[WrongCells]:
    if not len(rows):
        return []
    return [
        WrongCells(
            PLACEHOLDER, column.name, FAULT, rows, column.as_written(rows), pa.nulls(len(rows), pa.large_string())
        )
    ]
