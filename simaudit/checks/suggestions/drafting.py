"""All the drafts for one table."""

from collections.abc import Iterator, Sequence

import numpy as np

from simaudit.cells.arrays import count_codes
from simaudit.checks.rules.parts import Part
from simaudit.checks.suggestions import bounds, keys, lists, patterns, times
from simaudit.checks.suggestions.draft import FEWEST_CELLS, Draft, rule_of
from simaudit.results import SuggestedRule
from simaudit.table import CellType, Column, Kind


def draft_rules(part: Part, columns: Sequence[Column], chosen_key: Sequence[str]) -> Iterator[SuggestedRule]:
    dated = [c for c in columns if c.kind is Kind.TIME and not part.unreadable(c.name).any() and _has_dates(c)]
    # Events are recent and close together, while birth dates are spread over decades.
    clock = min((c for c in dated if not c.missing.any()), key=lambda c: float(np.ptp(c.seconds)), default=None)
    yield rule_of([times.of_size(clock)])
    for draft in keys.of_key(part, columns, chosen_key):
        yield rule_of([draft])
    for column in columns:
        if drafts := list(_of_column(part, column, clock)):
            yield rule_of(drafts, column=column.name)
    yield from times.orders(dated)


def _has_dates(column: Column) -> bool:
    return bool((np.isnan(column.seconds) == column.missing).all())


def _of_column(part: Part, column: Column, clock: Column | None) -> Iterator[Draft]:
    name = column.name
    if np.count_nonzero(~column.missing) < FEWEST_CELLS:
        return
    if not (column.missing & ~part.unreadable(name)).any():
        yield Draft("required", True, f"None of {part.rows:,} rows lacks it.")
    if part.unreadable(name).any() or column.kind is Kind.OTHER:
        return
    if column.kind is Kind.NUMBER:
        yield from bounds.of_numbers(column)
        return
    if column.meaning.type is CellType.NUMBER and column.kind is Kind.ID:  # a pattern would tell 17850.0 from 17850
        yield Draft("kind", "integer", "All are whole numbers.")
        return
    cells = part.written(name)
    codes = cells.per_row(np.arange(len(cells.distinct)), -1)[~column.missing]
    distinct = cells.distinct.filter(count_codes(codes, len(cells.distinct)) > 0)
    if column.kind is Kind.TIME:
        yield from bounds.of_times(column)
        if not part.reader.source.is_typed:
            yield from patterns.of_dates(distinct)
        return
    choices = lists.of_values(column, clock), patterns.of_codes(distinct), patterns.of_prose(distinct)
    yield from next(filter(None, map(list, choices)), [])
