"""Similarity among the sampled rows of two profiles."""

import numpy as np

from simaudit.profiles.profile import Profile
from simaudit.results import HeatMap, TableLikeness
from simaudit.runtime import each
from simaudit.similarity.engine.reductions import full_matrix
from simaudit.similarity.engine.tiles import Space
from simaudit.similarity.measures.catalog import DEFAULT_METRICS, MEASURES
from simaudit.similarity.measures.encoded_rows import Encoding
from simaudit.similarity.numeric import numeric_of
from simaudit.stats.randomness import random_stream
from simaudit.table import Column, stack_columns

_REPORTED_ROWS = 250  # of each table; the means are only shown, and never judged
_DRAWN_ROWS = 24  # of each table, so that the heat map fits a terminal
_ONE_TILE = 200  # rows; so few are not worth threads or a progress bar
_WIDE, _STRIP_ROWS = 300, 50  # from so many columns it pays to compute half the matrix, in strips, and mirror it
_AFFORDABLE_CELLS = 1.5e7  # pairs of rows times columns, which NumPy does in a moment


def draw_rows(sizes: tuple[int, ...], width: int, most: int, seed: int) -> list[np.ndarray]:
    rows = int(np.clip(np.sqrt(_AFFORDABLE_CELLS / width), min(most, 100), most))
    random = random_stream(seed, 2)
    return [np.sort(random.choice(size, min(rows, size), replace=False)) for size in sizes]


def pooled_column(sides: tuple[Profile, Profile], name: str, drawn: list[np.ndarray]) -> Column:
    return stack_columns([side.sample.by_name[name].take(rows) for side, rows in zip(sides, drawn, strict=True)])


def similarities(metric: str, values: np.ndarray) -> np.ndarray:
    """`values` has an array row for each column, from 0 to 1."""
    rows = Space(MEASURES[metric], values, Encoding(unit_range=True)).encode()
    if len(rows) > _ONE_TILE:
        return full_matrix(rows, None)
    if len(values) < _WIDE:
        return rows.against(rows)
    matrix = np.empty((len(rows), len(rows)))

    def fill(start: int) -> None:
        strip, rest = slice(start, start + _STRIP_ROWS), slice(start, None)
        matrix[strip, rest] = found = rows.take(strip).against(rows.take(rest))
        matrix[rest, strip] = found.T

    each(fill, range(0, len(rows), _STRIP_ROWS), values.size * len(rows))
    return matrix


def mean_similarities(matrix: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Within each side and between them, for each row of 0/1 memberships. The matrix's diagonal is 0."""
    first = float(members[0].sum())
    second = len(matrix) - first
    with_first = members @ matrix
    inside = np.einsum("ij,ij->i", with_first, members, dtype=float)
    across = with_first.sum(axis=1, dtype=float) - inside
    outside = matrix.sum(dtype=float) - inside - 2 * across
    return inside / (first * (first - 1)), outside / (second * (second - 1)), across / (first * second)


def likeness(
    sides: tuple[Profile, Profile], names: list[str], seed: int
) -> tuple[tuple[TableLikeness, ...], HeatMap | None]:
    """For the report: similarity within and between samples of the tables, on one min-max scale."""
    drawn = draw_rows(tuple(side.sample.rows for side in sides), max(1, len(names)), _REPORTED_ROWS, seed)
    if not names or min(map(len, drawn)) < 2:
        return (), None
    values = numeric_of([pooled_column(sides, name, drawn) for name in names], None).scaled("minmax")
    members = (np.arange(values.shape[1]) < len(drawn[0])).astype(float)[None]
    found = []
    for metric in DEFAULT_METRICS:
        matrix = similarities(metric, values)
        means = mean_similarities(matrix - np.eye(len(matrix)), members)
        found.append(TableLikeness(metric, *(float(mean[0]) for mean in means)))
    shown = min(_DRAWN_ROWS, *map(len, drawn))
    starts = 0, len(drawn[0])
    rows = np.concatenate(
        [start + np.arange(shown) * len(side) // shown for start, side in zip(starts, drawn, strict=True)]
    )
    labels = ("reference",) * shown + ("current",) * shown
    title = f"{metric} of sampled rows: the reference's, then the current table's"
    return tuple(found), HeatMap(title, matrix[np.ix_(rows, rows)], labels, labels)
