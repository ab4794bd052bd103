"""Runs the cell checks: each column on its own, and then the columns against each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.checks.cells.blame import blamed
from simaudit.checks.cells.columns import IsOn, wrong_measures, wrong_words
from simaudit.checks.cells.dependencies import dependency_of, likely_pairs
from simaudit.checks.cells.distinct import Distinct
from simaudit.checks.cells.placeholders import could_hold_fillers
from simaudit.checks.cells.wrong import DEPENDENCY, WrongCells, are_unlisted
from simaudit.remarks import Remarks
from simaudit.runtime import each
from simaudit.table import CellType, Column, Kind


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
        return _Searched(column, wrong_measures(column, is_on))
    if column.meaning.type is CellType.TEXT or could_hold_fillers(column):
        return _Searched(column, *wrong_words(column, is_on))
    return _Searched(column)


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


def _are_news(dispute: WrongCells, searched: _Searched) -> np.ndarray:
    are_news = are_unlisted(dispute.rows, searched.wrong)
    if searched.column.is_unreadable is not None:
        are_news &= ~searched.column.is_unreadable[dispute.rows]
    return are_news


def _lend_suggestions(dispute: WrongCells, others: list[WrongCells]) -> None:
    """A cell that is known to be wrong, but not how, takes the value of its key's other rows."""
    for at, wrong in enumerate(others):
        lent = dispute.suggestions.take(pc.index_in(pa.array(wrong.rows), value_set=pa.array(dispute.rows)))
        others[at] = replace(wrong, suggestions=pc.coalesce(wrong.suggestions, lent))
