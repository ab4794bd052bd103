"""The report on duplicates."""

from collections.abc import Iterator, Sequence

from simaudit import results as r
from simaudit.reports.alarms import repeats_phrase
from simaudit.reports.blocks import PASS, PLAIN, Block, Grid, Line
from simaudit.reports.views.parts import and_more, cell_text, figure, labelled, with_origin, with_size
from simaudit.wording import listing, shortened

_MOST_GROUPS = 12


def _match(group: r.DuplicateGroup) -> str:
    if group.exact:
        return "exact"
    if group.probability is not None:
        return "over 0.99" if group.probability > 0.99 else f"{group.probability:.2f}"
    return "" if group.similarity is None else figure(group.similarity)


def group_grid(title: str, groups: Sequence[r.DuplicateGroup]) -> Grid:
    is_leak = groups[0].source_row is not None
    measure = "cot1" if any(group.probability is None for group in groups) else "probability"
    rows = []
    for group in groups:
        named = list(map(labelled, group.rows, group.labels or ())) or list(map(str, group.rows[:4]))
        named = list(map(with_origin, named, group.origins)) if group.origins else named
        differing = [
            f"{shortened(name)}: {' | '.join(map(cell_text, cells[:4]))}"
            for name, cells in (group.differences or {}).items()
        ]
        rows.append(
            (
                *[with_origin(group.source_row, group.source_origin)] * is_leak,
                listing(named, 4, len(group.rows)),
                _match(group),
                listing(differing, 3),
            )
        )
    return Grid(
        title,
        (*["first table's row"] * is_leak, "second table's rows" if is_leak else "rows", measure, "cells that differ"),
        rows,
    )


def duplicates_view(result: r.DuplicatesResult) -> Iterator[Block]:
    if not result.groups:
        none = f"No row of {with_size(result.other)} matches one of" if result.other else "No duplicates in"
        yield Line(f"{none} {with_size(result.input)}.", PASS)
        return
    yield Line(repeats_phrase(result) + ".", PLAIN)
    yield group_grid("", result.groups[:_MOST_GROUPS])
    yield from and_more(len(result.groups), _MOST_GROUPS, "group")
