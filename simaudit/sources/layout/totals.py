"""Proves by arithmetic that a table's last rows hold the sums or means of the rows above."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import encoded, flags, float_columns, whole
from simaudit.cells.patterns import PLAIN_NUMBER
from simaudit.sources.layout.header import Layout
from simaudit.sources.layout.rows import shape
from simaudit.sources.layout.text_tables import rows_at

MOST_SUMMARY_ROWS = 3  # such as a subtotal, a total and a mean
_NEIGHBOURS = 30  # rows, which show whether the last one stands out
_MOST_COLUMNS = 12  # more would add time and no certainty
_SMALL_CELLS = 1_000_000  # a larger table is added up only if a last row stands out, as a stream must be read again
# A row is dropped when data would match so well less often than this. A label alone proves nothing, but it helps.
_CHANCE, _CHANCE_IF_LABELLED = 1e-4, 0.1
_LABEL = re.compile(r"(?i)(?:grand |sub)?(?:total[es]?|sum|summe|gesamt\w*|average|avg|mean|合计|总计|合計|平均)\b:?")


class Totals:
    """Of one column."""

    def __init__(self, count: int = 0, total: float = 0.0) -> None:
        self.count, self.sum, self.low, self.high = count, total, math.inf, -math.inf

    def add(self, values: np.ndarray) -> None:
        values = values[~np.isnan(values)]
        self.count += len(values)
        self.sum += float(values.sum())
        self.low, self.high = float(values.min(initial=self.low)), float(values.max(initial=self.high))

    def add_one(self, value: float) -> None:
        if not math.isnan(value):
            self.count, self.sum = self.count + 1, self.sum + value
            self.low, self.high = min(self.low, value), max(self.high, value)

    def _slack(self, value: float) -> float:
        """A sum of rounded fractions drifts from their rounded sum."""
        return 1e-9 * abs(value) + (0 if value.is_integer() else _step(value) * math.sqrt(self.count) / 2)

    def is_near_sum(self, value: float) -> bool:
        return self.count >= 2 and abs(value - self.sum) <= max(self._slack(value), 1e-9)

    def is_near_mean(self, value: float) -> bool:
        slack = min(1, _step(value)) * 0.501 + 1e-9 * abs(value)
        return self.count >= 2 and abs(value - self.sum / self.count) <= slack

    def chance_as_sum(self, value: float) -> float | None:
        """Roughly how often a value of the data would be this near the sum. None if it is not near."""
        if not self.is_near_sum(value):
            return None
        largest = max(-self.low, self.high)
        if not value or abs(value) in (largest, 2 * largest):  # as among zeros, or in a series that doubles
            return 1
        # Every digit has to match, and data is seldom several times larger than all the rest.
        return min(1, max(_step(value), 2 * self._slack(value)) / abs(value)) * min(1, largest / abs(value)) ** 4

    def chance_as_mean(self, value: float) -> float | None:
        if not self.is_near_mean(value):
            return None
        # Values crowd around their mean, about five times as thick as if they were spread evenly.
        return min(1, 5 * _step(value) / (self.high - self.low)) if self.high > self.low else 1


@lru_cache(MOST_SUMMARY_ROWS * _MOST_COLUMNS)  # each of many files asks several times about the same values
def _step(value: float) -> float:
    """The place of the last digit that is not zero."""
    return 10.0 ** int(Decimal(repr(value)).normalize().as_tuple().exponent)


def _numbers(cells: pa.ChunkedArray, mark: str) -> np.ndarray:
    """NaN where there is none. Currencies, units and thousands separators are passed over."""
    values = None
    if mark == "." or not pa.types.is_string(cells.type):
        with suppress(pa.ArrowInvalid):
            values = np.asarray(whole(cells if cells.type == pa.float64() else cells.cast(pa.float64())))
    if values is None:
        codes, cells = encoded(cells)
        signs = np.where(flags(pc.match_substring_regex(cells, r"^[^0-9]*[-−(]|-\s*$")), -1, 1)
        bare = pc.replace_substring_regex(cells, r"^[^0-9.,]+|[^0-9]+$|[ '’\x{a0}\x{202f}]", "")
        bare = pc.replace_substring(pc.replace_substring(bare, "," if mark == "." else ".", ""), mark, ".")
        is_number = pc.match_substring_regex(bare, PLAIN_NUMBER["."])
        values = np.full(len(cells), np.nan)
        values[flags(is_number)] = np.asarray(bare.filter(is_number).cast(pa.float64()))
        values = np.append(values * signs, np.nan)[codes]
    return np.where(np.abs(values) < 1e100, values, np.nan)  # whose sums cannot overflow


def _is_summary(values: Sequence[float], totals: Sequence[Totals], is_labelled: bool) -> bool:
    pairs = [(value, column) for value, column in zip(values, totals, strict=True) if not math.isnan(value)]
    as_sums = [column.chance_as_sum(value) for value, column in pairs]
    as_either = [chance or column.chance_as_mean(value) for chance, (value, column) in zip(as_sums, pairs, strict=True)]
    if pairs and all(as_either):
        return is_labelled or math.prod(filter(None, as_either)) < _CHANCE
    # Beside its sums, a row of totals may hold a ratio or a year.
    chance = math.prod(filter(None, as_sums))
    return as_either.count(None) <= len(pairs) / 2 and chance < (_CHANCE_IF_LABELLED if is_labelled else _CHANCE)


def _could_sum_up(totals: Totals, last_values: list[float]) -> bool:
    """Whether a column's last value is near the sum or mean of the rows above any of these."""
    last = last_values[-1]
    for value in last_values:
        if math.isnan(last) or totals.is_near_sum(last) or totals.is_near_mean(last):
            return True
        totals.add_one(value)
    return False


def _is_last_row_far(table: pa.Table, columns: Sequence[int], most: int, mark: str) -> bool:
    """Whether most of its numbers are near no sum or mean. That clears most files at little cost."""
    parsed = [at for at in columns if table.field(at).type == pa.float64()]
    written = (_numbers(table.column(at), mark)[None] for at in columns if at not in parsed)
    misses = 0
    for values in chain([float_columns(table, parsed)] if parsed else [], written):
        above = values[:, :-most]
        is_present = above == above
        counts, sums = np.count_nonzero(is_present, axis=1), above.sum(axis=1, where=is_present)
        for count, total, last_values in zip(counts.tolist(), sums.tolist(), values[:, -most:].tolist(), strict=True):
            if (misses := misses + (not _could_sum_up(Totals(count, total), last_values))) > len(columns) / 2:
                return True
    return False


def _labels(table: pa.Table, layout: Layout) -> list[str]:
    """Each row's first word or value. It may stand beside an empty id or two."""
    return [next(filter(None, row), "") for row in rows_at(table, range(table.num_rows), min(3, layout.width))]


def ends_in_label(table: pa.Table, layout: Layout) -> bool:
    """Whether the last row, and none near it, is called something like Total."""
    (last,) = _labels(table.slice(max(0, table.num_rows - 1)), layout) or [""]
    if not (layout.typed and _LABEL.fullmatch(last)):
        return False
    return last not in _labels(table.slice(max(0, table.num_rows - _NEIGHBOURS)), layout)[:-1]


def count_summary_rows(
    table: pa.Table, rows_before: int, earlier: Callable[[], Iterable[pa.Table]], layout: Layout, mark: str
) -> int:
    """How many of the last rows are sums or means. `earlier` reads the rows before `table` again."""
    most = min(MOST_SUMMARY_ROWS, table.num_rows - 2)
    if most < 1:
        return 0
    near = table.slice(max(0, table.num_rows - _NEIGHBOURS))
    (last,) = rows_at(near, [near.num_rows - 1], layout.width)
    columns = [at for at in sorted(layout.typed) if at < layout.width and shape(last[at]) == "value"][:_MOST_COLUMNS]
    is_small = (rows_before + table.num_rows) * layout.width <= _SMALL_CELLS
    if not columns or (is_small and not rows_before and _is_last_row_far(table, columns, most, mark)):
        return 0
    values = np.column_stack([_numbers(near.column(at), mark) for at in columns])
    labels = _labels(near, layout)
    is_labelled = [bool(_LABEL.match(label)) and label not in labels[:at] for at, label in enumerate(labels)]
    if not is_small:
        is_huge = np.fmax.reduce(np.abs(values[-most:])) > np.nansum(np.abs(values[:-most]), axis=0)
        if not (is_labelled[-1] or is_huge.any() or shape(labels[-1]) not in map(shape, labels[:-most])):
            return 0

    totals = [Totals() for _ in columns]
    for part in chain(earlier() if rows_before else [], [table.slice(0, table.num_rows - most)]):
        for at, column in zip(columns, totals, strict=True):
            column.add(_numbers(part.column(at), mark))
    for count in range(most, 0, -1):
        if all(_is_summary(values[at].tolist(), totals, is_labelled[at]) for at in range(-1, -count - 1, -1)):
            return count
        for value, column in zip(values[-count].tolist(), totals, strict=True):
            column.add_one(value)
    return 0
