"""What an audit says of a single table's columns."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from simaudit.cells.hashing import fingerprints
from simaudit.cells.patterns import cell_shape
from simaudit.cells.times import spelled_time
from simaudit.profiles import histograms
from simaudit.profiles.profile import count_categories, is_free_text
from simaudit.results import FAIL, WARN, ColumnSummary, Distribution, Finding
from simaudit.settings import Settings
from simaudit.stats.correlation import correlations, standard_ranks
from simaudit.stats.ranks import sorted_present
from simaudit.table import ID, NUMBER, OTHER, TEXT, TIME, Column, Extent, Table, shown
from simaudit.wording import counted, listing, percent, quoted

REDUNDANT_FROM = 0.98
MOST_PAIRED_COLUMNS = 4_000
_MOSTLY_MISSING = 0.5
_MOST_LISTED_APART = 5


def summarise(column: Column) -> tuple[ColumnSummary, Distribution | None]:
    name, missing = column.name, int(np.count_nonzero(column.missing))
    if column.kind == NUMBER:
        ordered = sorted_present(column.cells)
        if column.long_integers is None:
            distinct = int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(ordered))
        else:
            distinct = pc.count_distinct(column.long_integers).as_py()
        ends = (float(ordered[0]), float(ordered[-1])) if len(ordered) else (None, None)
        return ColumnSummary(name, NUMBER, missing, distinct, *ends), histograms.of_numbers(name, ordered)
    if column.kind == OTHER:
        return ColumnSummary(name, OTHER, missing, 0 if column.is_empty else None), None
    if column.kind == TEXT:
        distinct = len(column.categories[1])
        drawn = None if is_free_text(column) else histograms.of_categories(name, count_categories(column))
        return ColumnSummary(name, TEXT, missing, distinct), drawn
    words = np.sort(fingerprints(column.cells)[~column.missing])
    distinct = int(np.count_nonzero(words[1:] != words[:-1])) + bool(len(words))
    low, high, _ = Extent.of(column.seconds) if column.kind == TIME else (1, 0, True)
    span = (spelled_time(low), spelled_time(high)) if low <= high else (None, None)
    return ColumnSummary(name, column.kind, missing, distinct, *span), None


def graded(
    check: str, columns: tuple[str, ...], share: float, message: str, settings: Settings, usual: float = 0
) -> Iterator[Finding]:
    """A share warns above its usual limit. Once the user sets a limit, it fails above that and passes below."""
    limit = settings.own(check, columns)
    if share > (usual if limit is None else limit):
        over = "" if limit is None else f" The limit is {percent(limit)}."
        yield Finding(check, WARN if limit is None else FAIL, columns, share, None, message + over, limit)


def _warning(check: str, columns: tuple[str, ...], message: str, effect: float | None = None) -> Finding:
    return Finding(check, WARN, columns, effect, None, message)


def column_findings(table: Table, summaries: list[ColumnSummary], settings: Settings) -> Iterator[Finding]:
    found: dict[str, list[Finding]] = {}
    for summary in summaries:
        for finding in _of_column(table.by_name[summary.name], summary, table.rows, settings):
            found.setdefault(f"{finding.check} {finding.severity}", []).append(finding)
    for alike in found.values():
        if len(alike) <= _MOST_LISTED_APART:
            yield from alike
            continue
        worst = max(alike, key=lambda finding: finding.effect or 0)
        names = tuple(finding.columns[0] for finding in alike)
        message = f"{len(alike):,} columns, such as {worst.columns[0]}: {worst.message}"
        yield Finding(worst.check, worst.severity, names, worst.effect, None, message, worst.floor)


def _of_column(column: Column, summary: ColumnSummary, rows: int, settings: Settings) -> Iterator[Finding]:
    names, present = (column.name,), rows - summary.missing
    if not present and not column.name.startswith("Unnamed: "):
        yield _warning("empty", names, "It has no values.")
    if present or settings.own("missing", names) is not None:
        share = summary.missing / rows
        yield from graded(
            "missing", names, share, f"{percent(share)} of its values are missing.", settings, _MOSTLY_MISSING
        )
    if summary.distinct == 1 and present > 1 and column.kind in (NUMBER, TEXT, ID):
        yield _warning(
            "constant", names, f"Every value is {quoted(shown(column.value(int(np.argmin(column.missing)))))}."
        )
    if (stray := column.unreadable).count:
        message = f"{counted(stray.count, 'cell')} cannot be read, such as {quoted(stray.example)} ({stray.where()})."
        yield _warning("mixed", names, message, stray.count / rows)
    elif column.kind == TEXT and present:
        cells = column.cells.take(np.arange(0, rows, max(1, rows // 500))).drop_null().to_pylist()
        values = [cell for cell in cells if any(map(str.isdigit, cell)) and cell_shape(cell) == "value"]
        if len(values) > 0.1 * len(cells):
            message = (
                f"It is read as text, but {percent(len(values) / len(cells))} of its cells are numbers or dates, "
                f"such as {quoted(values[0])}."
            )
            yield _warning("mixed", names, message, len(values) / len(cells))


def key_findings(table: Table, summaries: list[ColumnSummary]) -> Iterator[Finding]:
    """An id that is nearly all distinct is meant as a key. One that repeats freely refers to another table."""
    for summary in summaries:
        present, distinct = table.rows - summary.missing, summary.distinct or 0
        is_key = (
            distinct >= 0.9 * present
            or table.by_name[summary.name] is table.label_column
            or summary.name.lower() == "id"
        )
        if summary.kind == ID and distinct < present and (is_key or present - distinct == 1):
            column = table.by_name[summary.name]
            rows = np.flatnonzero(~column.missing)
            first = np.unique(fingerprints(column.cells)[rows], return_index=True)[1]
            row = int(np.delete(rows, first)[0])
            message = (
                f"The key has {counted(present - distinct, 'repeat')}, "
                f"first {quoted(column.value(row))} in row {row + 1}."
            )
            yield _warning("keys", (summary.name,), message, (present - distinct) / table.rows)


def rank_correlations(columns: list[Column]) -> np.ndarray:
    step = -(-len(columns[0]) // int(np.clip(1_000_000 // len(columns), 2_000, 20_000)))
    found, rows = correlations(standard_ranks([column.cells[::step] for column in columns]))
    return np.where(rows >= 20, found, np.nan)  # fewer rows agree by chance


def redundant_findings(columns: list[Column], correlation: np.ndarray) -> Iterator[Finding]:
    """One finding for each set of columns that rise and fall with its first."""
    is_close = np.triu(np.abs(np.nan_to_num(correlation)) >= REDUNDANT_FROM, 1)
    is_listed = np.zeros(len(columns), bool)
    for at in np.flatnonzero(is_close.any(axis=1)):
        partners = np.flatnonzero(is_close[at] & ~is_listed)
        if len(partners) and not is_listed[at]:
            is_listed[partners] = True
            weakest = correlation[at, partners[np.argmin(np.abs(correlation[at, partners]))]]
            names = [columns[partner].name for partner in partners]
            message = (
                f"{columns[at].name} says nearly the same as {listing(names, 3)} (rank correlation {weakest:+.3f})."
            )
            yield _warning("redundant", (columns[at].name, *names), message, float(abs(weakest)))
