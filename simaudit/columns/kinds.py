"""Decides what kind each column is, and reads its cells as that kind."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells import patterns
from simaudit.cells.arrays import among, as_text, blanked, flags, floats, whole
from simaudit.cells.numbers import EXACT_INTEGERS, NumberStyle, read_numbers, read_plain
from simaudit.cells.times import TICKS_PER_SECOND, seconds_of_numbers
from simaudit.table import ID, NUMBER, OTHER, TEXT, TIME, Column, composed

DATA = "data"  # asked for by name: a number if it reads as one, else text or a time
SHORTEST_COUNTER = 50
_GLANCE = 200


@dataclass(frozen=True)
class CellRules:
    table: str
    style: NumberStyle
    na: tuple[str, ...] = ()
    first_row: int = 1


def are_few(unreadable: int, readable: int) -> bool:
    """Whether a column with this many unreadable cells is still of its kind."""
    return readable > unreadable and unreadable <= max(2, 0.1 * (readable + unreadable))


def read_column(name: str, raw: np.ndarray | pa.Array, rules: CellRules, kind: str | None = None) -> Column:
    """Read a column as `kind` as far as its cells allow, or else as the kind that its name and cells suggest."""
    if isinstance(raw, np.ndarray):
        return _from_numbers(name, raw, rules, kind)
    if pa.types.is_dictionary(raw.type):
        raw = pc.dictionary_decode(raw)
    held = raw.type
    if pa.types.is_binary(held) or pa.types.is_large_binary(held) or pa.types.is_string_view(held):
        with suppress(pa.ArrowInvalid):  # older writers store text as plain bytes
            raw = raw.cast(pa.large_string())
    if raw.null_count == len(raw):
        return _empty(name, len(raw), kind)
    if pa.types.is_string(raw.type) or pa.types.is_large_string(raw.type):
        return _from_text(name, raw, rules, kind)
    if pa.types.is_duration(held):
        raw = pc.divide(raw.cast(pa.int64()).cast(pa.float64(), safe=False), TICKS_PER_SECOND[held.unit])
    if any(test(raw.type) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)):
        return _from_numbers(name, raw, rules, kind)
    if pa.types.is_boolean(held):
        return _from_text(name, raw.cast(pa.string()), rules, kind) if kind == TEXT else _number(name, floats(raw))
    if pa.types.is_temporal(held):
        if kind == TEXT:
            return Column(name, TEXT, raw.cast(pa.string()))
        return Column(name, ID, raw, ID) if kind == ID else Column(name, TIME, raw, TIME)
    if kind == ID or patterns.is_id_name(name):
        return Column(name, ID, as_text(raw), "id")
    return Column(name, OTHER, raw, "nested values" if pa.types.is_nested(held) else "binary values")


def _number(name: str, values: np.ndarray) -> Column:
    return Column(name, NUMBER, values)


def _empty(name: str, rows: int, kind: str | None) -> Column:
    if kind == NUMBER:
        return _number(name, np.full(rows, np.nan))
    if kind in (TEXT, ID, TIME):
        return Column(name, kind, pa.nulls(rows, pa.string()), "" if kind == TEXT else kind)
    return Column.blank(name, rows)


def _arrow(raw: np.ndarray | pa.Array) -> pa.Array:
    cells = pa.array(raw) if isinstance(raw, np.ndarray) else raw
    if pa.types.is_floating(cells.type):
        cells = cells.cast(pa.float64())
        return blanked(cells, pc.is_nan(cells))
    return cells


def _from_numbers(name: str, raw: np.ndarray | pa.Array, rules: CellRules, kind: str | None) -> Column:
    values = raw.astype(np.float64, copy=False) if isinstance(raw, np.ndarray) else floats(raw)
    if kind == TEXT:
        return _from_text(name, _arrow(raw).cast(pa.string()), rules, kind)
    return _classify_numbers(name, values, raw, rules, kind)


def _classify_numbers(
    name: str, values: np.ndarray, raw: np.ndarray | pa.Array, rules: CellRules, kind: str | None
) -> Column:
    for marker in rules.na:
        with suppress(ValueError):
            values = np.where(values == float(marker), np.nan, values)
    column = _number(name, values)
    low, high, _ = column.extent
    if low > high:
        return _empty(name, len(values), kind)
    aside = None
    if kind == ID or (kind is None and patterns.is_id_name(name)):
        aside = ID, "id"
    elif (
        kind in (None, TIME) and (kind or patterns.is_time_name(name)) and seconds_of_numbers(name, values) is not None
    ):
        aside = TIME, "time"
    elif kind is None and _counts_up(values, high - low):
        aside = ID, "id (counts up by one)"
    if aside:
        return Column(name, aside[0], blanked(_arrow(raw), pa.array(np.isnan(values))), aside[1])
    if np.isinf(low) or np.isinf(high):
        column = Column(name, NUMBER, np.where(np.isinf(values), np.nan, values), verbatim=_arrow(raw))
        return _empty(name, len(values), kind) if column.missing.all() else column
    if max(-low, high) >= EXACT_INTEGERS:
        column.verbatim = _arrow(raw)
        with suppress(pa.ArrowInvalid):
            if pa.types.is_string(column.verbatim.type) or pa.types.is_large_string(column.verbatim.type):
                column.verbatim = column.verbatim.cast(pa.int64())
    return column


def _counts_up(values: np.ndarray, span: float) -> bool:
    """A counter stays one despite a few gaps or repeats. An hour of the day, which starts over, is none."""
    if len(values) < SHORTEST_COUNTER or span < 0.5 * len(values):
        return False
    head = values[:20]
    if np.count_nonzero(head[1:] == head[:-1] + 1) < 5:
        return False
    present = values[np.isfinite(values)]
    return len(present) >= SHORTEST_COUNTER and np.mean(np.diff(present) == 1) >= 0.9


def _glance(cells: pa.Array) -> pa.Array:
    """A few present cells from all over the column."""
    present = cells.drop_null()
    return whole(present.take(np.linspace(0, len(present) - 1, min(len(present), _GLANCE)).astype(int)))


def _from_text(name: str, raw: pa.Array, rules: CellRules, kind: str | None) -> Column:
    could_be_number = kind in (NUMBER, DATA) or (kind is None and not patterns.is_id_name(name))
    if could_be_number and (values := read_plain(raw, rules.style)) is not None:
        return _classify_numbers(name, values, raw, rules, kind)
    trimmed = pc.utf8_trim(raw, " \t\r\n\0\u00a0\u3000")

    def without_markers(cells: pa.Array) -> pa.Array:
        return blanked(cells, among(cells, patterns.MISSING_IN_NUMBERS + rules.na))

    glance = without_markers(_glance(trimmed)).drop_null()
    if len(glance) < _GLANCE / 2 < len(raw):  # a sparse column needs a closer look
        glance = _glance(without_markers(trimmed))
    if not len(glance) and kind != TEXT:
        return _empty(name, len(raw), kind)
    dated = int(_are_times(glance).sum())
    if kind not in (TEXT, ID) and are_few(len(glance) - dated, dated):
        return _from_times(name, without_markers(trimmed), rules)
    readable = sum(patterns.cell_shape(cell) == "value" for cell in glance.to_pylist())
    if kind == NUMBER or ((could_be_number or kind == TIME) and readable >= 0.3 * len(glance)):
        column = _try_numbers(name, without_markers(trimmed), rules, kind)
        if column is not None:
            return column
    text = blanked(trimmed, among(trimmed, _text_markers(glance) + rules.na))
    is_serial = patterns.is_serial_name(name) and pc.count_distinct(glance).as_py() >= max(20, 0.95 * len(glance))
    if kind == ID or (kind is None and (patterns.is_id_name(name) or is_serial)):
        return Column(name, ID, text, "id")
    changed = pc.sum(pc.binary_length(raw)) != pc.sum(pc.binary_length(trimmed))
    return Column(name, TEXT, composed(text), verbatim=blanked(raw, text.is_null()) if changed else None)


def _are_times(cells: pa.Array) -> np.ndarray:
    # Some databases write a missing date as zeros.
    return flags(pc.match_substring_regex(cells, patterns.TIME)) & ~flags(pc.starts_with(cells, "0000"))


def _from_times(name: str, cells: pa.Array, rules: CellRules) -> Column:
    column = Column(name, TIME, cells, TIME)
    with suppress(pa.ArrowInvalid):
        cells[:20].cast(pa.timestamp("ns"))
        cells.cast(pa.timestamp("ns"))
        return column
    is_unreadable = ~_are_times(cells) & flags(cells.is_valid())
    if len(failed := np.flatnonzero(is_unreadable)):
        column.cells, column.verbatim = blanked(cells, pa.array(is_unreadable)), cells
        column.unreadable.add(failed + rules.first_row, example=cells[int(failed[0])].as_py())
    return column


def _text_markers(glance: pa.Array) -> tuple[str, ...]:
    """Among two-letter codes, NA is Namibia or North America."""
    codes = flags(pc.match_substring_regex(glance, "^[A-Z]{2}$|^(?:EMEA|APAC|LATAM)$"))
    return tuple(word for word in patterns.MISSING_IN_TEXT if word != "NA" or not (len(codes) and codes.all()))


def _try_numbers(name: str, cells: pa.Array, rules: CellRules, kind: str | None) -> Column | None:
    if (values := read_plain(cells, rules.style)) is not None:
        return _classify_numbers(name, values, cells, rules, kind)
    values, mark = read_numbers(cells, rules.style, f"{rules.table}, column {name}")
    failed = np.flatnonzero(np.isnan(values) & flags(cells.is_valid()))
    readable = len(cells) - cells.null_count - len(failed)
    if kind != NUMBER and not are_few(len(failed), readable):
        # A word or two standing in for "missing", however often, among many different numbers.
        stand_ins = pc.count_distinct(cells.take(failed)).as_py() <= 3 and len(np.unique(values)) > 10
        if readable < len(failed) or not (stand_ins or kind == DATA):
            return None
    column = _classify_numbers(name, values, cells, rules, kind)
    column.decimal = mark
    if len(failed) and column.kind == NUMBER:
        column.unreadable.add(failed + rules.first_row, example=cells[int(failed[0])].as_py())
        column.verbatim = cells
    return column
