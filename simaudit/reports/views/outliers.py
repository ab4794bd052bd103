"""The report on outliers."""

from collections.abc import Iterator, Sequence

from simaudit import results as r
from simaudit.reports.blocks import PASS, PLAIN, Block, Grid, Line
from simaudit.reports.views.parts import MOST_ROWS, and_more, cell_text, labelled, with_origin, with_size
from simaudit.wording import counted, shortened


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
