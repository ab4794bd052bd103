"""Which rows of a part break a rule on a column's cells, and how."""

import datetime
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import among, flags, matching
from simaudit.cells.numbers import NumberStyle, parse_numbers
from simaudit.checks.rules.bounds import comparable_with, span_of
from simaudit.checks.rules.keys import KnownKeys
from simaudit.checks.rules.parts import Part
from simaudit.checks.rules.rule import INTEGER, Bound, Rule, Value
from simaudit.checks.rules.written import WrittenCells, identities
from simaudit.table import Column, Kind, shown
from simaudit.wording import counted

MISSING, UNLISTED, UNREADABLE = "with no value", "with a value that is not listed", "with an unreadable cell"
_UNDATED = "with no certain date (--day-first or --month-first may settle it)"


class Breach(NamedTuple):
    how: str  # follows "3 rows"
    is_broken: np.ndarray


def of_column(rule: Rule, part: Part, name: str, known: KnownKeys | None) -> Iterator[Breach]:
    kind = rule.read_as or part.reader.declared(name)
    is_missing = part.missing(name, kind)
    if rule.required:
        yield Breach(MISSING, is_missing)
    if not rule.judges_values:
        return
    has_value = ~is_missing
    if kind:
        is_unreadable = part.unreadable(name, kind)
        yield Breach(f"with a cell that is not a {kind}", is_unreadable)
        has_value &= ~is_unreadable
        yield from _of_values(rule, part.column(name, kind))
    for how, is_broken in _of_text(rule, part.written(name), known):
        yield Breach(how, is_broken & has_value)


def of_sql(rule: Rule, part: Part, names: Sequence[str]) -> Iterator[Breach]:
    assert rule.sql is not None
    columns = {written: part.column(name) for written, name in zip(rule.columns, names, strict=True)}
    is_unreadable = np.logical_or.reduce([part.unreadable(name) for name in names])
    yield Breach(UNREADABLE, is_unreadable)
    dated = [c for c in columns.values() if c.kind is Kind.TIME and not pa.types.is_time(c.cells.type)]
    yield from map(_undated, dated)
    yield Breach("where it is false", rule.sql.is_false(columns) & ~is_unreadable)


def _undated(column: Column) -> Breach:
    """A time of day alone, or a date such as 03/04/2025 where no other tells the day from the month."""
    return Breach(_UNDATED, np.isnan(column.seconds) & ~column.missing)


def _written_bound(bound: Bound) -> str:
    return str(bound) if isinstance(bound, datetime.date) else shown(bound)


def _of_values(rule: Rule, column: Column) -> Iterator[Breach]:
    is_time = column.kind is Kind.TIME
    if is_time and (rule.min or rule.max or rule.fresh):
        yield _undated(column)
    if rule.kind == INTEGER:
        yield Breach("with a fraction", np.floor(column.cells) < column.cells)
    if rule.min is not None:
        how = f"{'before' if is_time else 'below'} {_written_bound(rule.min)}"
        yield Breach(how, comparable_with(rule.min, column) < span_of(rule.min).first)
    if rule.max is not None:
        how = f"{'after' if is_time else 'above'} {_written_bound(rule.max)}"
        yield Breach(how, comparable_with(rule.max, column) > span_of(rule.max).last)


def _of_text(rule: Rule, cells: WrittenCells, known: KnownKeys | None) -> Iterator[Breach]:
    if rule.values is not None:
        yield Breach(UNLISTED, cells.per_row(~_are_listed(cells, rule.values)))
    if rule.pattern is not None:
        yield Breach("not matching the pattern", cells.per_row(~matching(cells.distinct, rule.pattern)))
    if rule.min_length is not None:
        is_short = np.asarray(pc.utf8_length(cells.distinct)) < rule.min_length
        yield Breach(f"shorter than {counted(rule.min_length, 'character')}", cells.per_row(is_short))
    if rule.max_length is not None:
        is_long = np.asarray(pc.utf8_length(cells.distinct)) > rule.max_length
        yield Breach(f"longer than {counted(rule.max_length, 'character')}", cells.per_row(is_long))
    if known is not None:
        yield Breach(f"not found in {known.title}", ~known.hold(cells.fingerprints))


def _are_listed(cells: WrittenCells, values: Sequence[Value]) -> np.ndarray:
    """Words and whole numbers match by identity. Fractions, true and false match in any spelling."""
    amounts = [value for value in values if isinstance(value, bool | float)]
    codes = pa.array([str(value).strip() for value in values if not isinstance(value, bool | float)], pa.string())
    is_listed = flags(among(cells.identities, tuple(identities(codes, NumberStyle()).to_pylist())))
    if amounts:
        return is_listed | np.isin(parse_numbers(cells.trimmed, cells.style.mark).values, amounts)
    return is_listed
