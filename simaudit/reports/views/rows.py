"""The reports on duplicates and outliers."""

from collections.abc import Iterator, Sequence

from simaudit import results as r
from simaudit.reports.alarms import repeats_phrase
from simaudit.reports.blocks import PASS, PLAIN, Block, Grid, Line
from simaudit.reports.views.parts import MOST_ROWS, and_more, cell_text, figure, labelled, with_origin, with_size
from simaudit.wording import counted, listing, shortened

_MOST_GROUPS = 12


def group_grid(title: str, groups: Sequence[r.DuplicateGroup]) -> Grid:
    is_leak = groups[0].source_row is not None
    rows = []
    for group in groups:
        named = list(map(labelled, group.rows, group.labels or ())) or list(map(str, group.rows[:4]))
        named = list(map(with_origin, named, group.origins)) if group.origins else named
        differing = [
            f"{shortened(name)}: {' | '.join(map(cell_text, cells[:4]))}"
            for name, cells in (group.differences or {}).items()
        ]
        match = "exact" if group.exact else figure(group.similarity)
        rows.append(
            (
                *[with_origin(group.source_row, group.source_origin)] * is_leak,
                listing(named, 4, len(group.rows)),
                match,
                listing(differing, 3),
            )
        )
    return Grid(
        title,
        (*["first table's row"] * is_leak, "second table's rows" if is_leak else "rows", "cot1", "cells that differ"),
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


def outlier_grid(title: str, outliers: Sequence[r.Outlier]) -> Grid:
    rows = [
        (
            with_origin(labelled(outlier.row, outlier.label), outlier.origin),
            f"{outlier.score:,.1f}",
            ", ".join(
                f"{shortened(odd.column)} {cell_text(odd.value)} ({cell_text(odd.neighbours)})"
                for odd in outlier.values
            ),
        )
        for outlier in outliers
    ]
    return Grid(title, ("row", "score", "column, its value (and the neighbours')"), rows, 0, 2)


def outliers_view(result: r.OutliersResult) -> Iterator[Block]:
    found = counted(result.flagged, "outlier") if result.flagged else "No outliers"
    yield Line(
        f"{found} in {with_size(result.input)}; a score above {result.threshold:.1f} counts.",
        PLAIN if result.flagged else PASS,
    )
    if result.outliers:
        yield outlier_grid("", result.outliers[:MOST_ROWS])
    yield from and_more(len(result.outliers), MOST_ROWS, "row")
