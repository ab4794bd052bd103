"""Runs the cell checks in order. Each sees the column as the ones before have mended it, so a cell is listed once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells
from simaudit.checks.cells import placeholders
from simaudit.checks.cells.blame import blamed
from simaudit.checks.cells.dependencies import dependency_of, likely_pairs
from simaudit.checks.cells.distinct import Distinct
from simaudit.checks.cells.forms import other_date_layouts, other_units
from simaudit.checks.cells.shapes import off_pattern, with_stray_signs
from simaudit.checks.cells.typos import typos
from simaudit.checks.cells.unreadable import unreadable_values
from simaudit.checks.cells.variants import case_and_space_variants, garbled, unit_variants
from simaudit.checks.cells.wrong import DEPENDENCY, PATTERN, PLACEHOLDER, SPELLING, WrongCells
from simaudit.remarks import Remarks
from simaudit.runtime import each
from simaudit.table import CellType, Column, Kind

IsOn = Callable[[str], bool]


@dataclass
class _Searched:
    column: Column
    wrong: list[WrongCells] = field(default_factory=list)
    mended: Distinct | None = None


def find_wrong_cells(columns: Sequence[Column], is_on: IsOn, seed: int) -> tuple[list[WrongCells], Remarks]:
    columns = [column for column in columns if column.kind is not Kind.OTHER]
    cells = sum(map(len, columns))
    searched = {found.column.name: found for found in each(lambda column: _search(column, is_on), columns, cells)}
    pairs, remarks = likely_pairs(columns, seed) if is_on(DEPENDENCY) and len(columns) > 1 else ([], Remarks())
    disagreeing = _disagreeing(searched, pairs)
    for dispute in disagreeing:
        _lend_suggestions(dispute, searched[dispute.column].wrong)
    news = (dispute.only(_are_news(dispute, searched[dispute.column])) for dispute in disagreeing)
    wrong_cells = [wrong for found in searched.values() for wrong in found.wrong]
    return wrong_cells + [new for new in news if len(new.rows)], remarks


def _search(column: Column, is_on: IsOn) -> _Searched:
    if column.kind in (Kind.NUMBER, Kind.TIME):
        return _Searched(column, _of_measure(column, is_on))
    return _of_text(column, is_on) if column.meaning.type is CellType.TEXT else _Searched(column)


def _of_measure(column: Column, is_on: IsOn) -> list[WrongCells]:
    is_number, wrong = column.kind is Kind.NUMBER, []
    if is_on(PLACEHOLDER):
        wrong += placeholders.placeholder_numbers(column) if is_number else placeholders.placeholder_dates(column)
    if is_on(PATTERN):
        other_forms = other_units(column) if is_number else other_date_layouts(column)
        unlisted = (found.only(_are_unlisted(found.rows, wrong)) for found in other_forms)
        wrong += [found for found in unlisted if len(found.rows)]
    if column.is_unreadable is None:
        return wrong
    unreadable = Distinct.of_unreadable(column)
    if is_on(PLACEHOLDER):
        words = placeholders.placeholder_words(unreadable)
        wrong += unreadable.flagged(PLACEHOLDER, placeholders.FAULT, dict.fromkeys(words))
        unreadable = unreadable.without(words)
    if is_on(PATTERN):
        fault = "unlike the column's other values" if is_number else "that cannot be a date"
        wrong += unreadable.flagged(PATTERN, fault, unreadable_values(unreadable))
    return wrong


def _of_text(column: Column, is_on: IsOn) -> _Searched:
    distinct, wrong = Distinct.of(column), []
    if is_on(PLACEHOLDER):
        words = placeholders.placeholder_words(distinct)
        wrong += distinct.flagged(PLACEHOLDER, placeholders.FAULT, dict.fromkeys(words))
        distinct = distinct.without(words)
    if is_on(SPELLING):
        for fault, respell in (
            ("with garbled encoding", garbled),
            ("with another spelling of the unit", unit_variants),
        ):
            respelled = respell(distinct)
            wrong += distinct.flagged(SPELLING, fault, respelled)
            right: Cells = pc.index_in(pa.array(respelled.values(), pa.large_string()), value_set=distinct.texts)
            distinct = distinct.mended(dict(zip(respelled, right.fill_null(-1).to_pylist(), strict=True)))
        for fault, match in (("in another case or spacing", case_and_space_variants), ("misspelled", typos)):
            meant = match(distinct)
            wrong += distinct.flagged(SPELLING, fault, distinct.spelled(meant))
            distinct = distinct.mended(meant)
    if is_on(PATTERN):
        meant = with_stray_signs(distinct)
        wrong += distinct.flagged(PATTERN, "with stray signs", distinct.spelled(meant))
        distinct = distinct.mended(meant)
        pattern, odd = off_pattern(distinct)
        wrong += distinct.flagged(PATTERN, f"off the pattern {pattern}", dict.fromkeys(odd))
        distinct = distinct.without(odd)
    return _Searched(column, wrong, distinct)


def _disagreeing(searched: dict[str, _Searched], pairs: list[tuple[str, str]]) -> list[WrongCells]:
    involved = {name for pair in pairs for name in pair}
    needed = [found for name, found in searched.items() if name in involved]
    rows = len(needed[0].column) if needed else 0
    distinct = {found.column.name: found for found in each(_mended, needed, rows * len(needed))}
    found = each(lambda pair: dependency_of(distinct[pair[0]], distinct[pair[1]]), pairs, rows * len(pairs))
    return list(blamed([dependency for dependency in found if dependency], list(searched)))


def _mended(searched: _Searched) -> Distinct:
    if searched.mended:
        return searched.mended
    distinct = Distinct.of(searched.column)
    return distinct.without(
        value for wrong in searched.wrong for value in np.unique(distinct.codes[wrong.rows]) if value >= 0
    )


def _are_unlisted(rows: np.ndarray, listed: Sequence[WrongCells]) -> np.ndarray:
    return ~np.isin(rows, np.concatenate([rows[:0], *(wrong.rows for wrong in listed)]))


def _are_news(dispute: WrongCells, searched: _Searched) -> np.ndarray:
    are_news = _are_unlisted(dispute.rows, searched.wrong)
    if searched.column.is_unreadable is not None:
        are_news &= ~searched.column.is_unreadable[dispute.rows]
    return are_news


def _lend_suggestions(dispute: WrongCells, others: list[WrongCells]) -> None:
    """A cell that is known to be wrong, but not how, takes the value of its key's other rows."""
    for at, wrong in enumerate(others):
        lent = dispute.suggestions.take(pc.index_in(pa.array(wrong.rows), value_set=pa.array(dispute.rows)))
        others[at] = replace(wrong, suggestions=pc.coalesce(wrong.suggestions, lent))
